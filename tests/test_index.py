"""An index gives the answers that its files would, through every change to them."""

import csv
import errno
import io
import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import imgmotif
from pictures import save_all, scene

FIXTURE = Path(__file__).parent / "fixtures" / "format-1"


@pytest.fixture
def photos(tmp_path):
    images = [scene(seed) for seed in range(8)]
    images += [images[0].crop((12, 8, 180, 136)), images[1].resize((144, 108))]
    return save_all(tmp_path / "archive" / "photos", images)


@pytest.fixture
def index(photos):
    index = imgmotif.Index(photos[0].parents[1] / "photos.imx")
    assert index.add(photos[0].parent).described == len(photos)
    return index


def answers(images, query):
    results = (
        imgmotif.find_motifs(images),
        imgmotif.find_copies(images),
        imgmotif.search(query, images, top=50),
    )
    assert len(results[2]) > 0
    return [(result.records(), list(result.notes)) for result in results]


def counts(changes):
    return {name: value for name, value in vars(changes).items() if value}


def test_answers_are_those_from_the_files(index, photos):
    assert answers(index, photos[0]) == answers(photos[0].parent, photos[0])
    assert len(imgmotif.find_copies(index)) == 2


def test_nothing_stored_is_described_again(index, monkeypatch):
    monkeypatch.setattr(imgmotif.Auto, "describe", lambda *_: pytest.fail("described again"))
    assert counts(index.update()) == {"unchanged": 10}
    assert imgmotif.find_motifs(index).images == 10


def test_an_update_describes_only_new_content(index, photos):
    folder = photos[0].parent
    scene(20).save(folder / "new.png")
    scene(21).save(photos[2])
    photos[3].rename(folder / "renamed.png")
    photos[4].unlink()
    stale = ["the index lacks 2 of its files by this method; update it"]
    assert answers(index, photos[0]) == [(rows, stale) for rows, _ in answers(folder, photos[0])]
    assert counts(index.update()) == {"described": 2, "reused": 1, "unchanged": 7, "removed": 2}
    assert answers(index, photos[0]) == answers(folder, photos[0])


@pytest.mark.parametrize("updated", [False, True])
def test_results_follow_content_when_look_alike_files_swap_names(tmp_path, updated):
    first, second, _ = save_all(tmp_path / "in", [scene(seed) for seed in range(3)], ".bmp")
    for path in (first, second):
        os.utime(path, ns=(10**18, 10**18))
    index = imgmotif.Index(tmp_path / "swap.imx")
    index.add(tmp_path / "in")
    first.rename(tmp_path / "aside")
    second.rename(first)
    (tmp_path / "aside").rename(second)
    if updated:
        assert index.update().described == 0
    assert imgmotif.search(scene(0), index)[0].path == second


@pytest.mark.parametrize("with_images", [True, False])
def test_it_survives_a_move(index, photos, tmp_path, with_images):
    folder = photos[0].parent
    if with_images:
        shutil.copytree(index.path.parent, tmp_path / "moved")
        shutil.rmtree(index.path.parent)
        folder = tmp_path / "moved" / "photos"
    else:
        (tmp_path / "moved").mkdir()
        index.path.rename(tmp_path / "moved" / "photos.imx")
    moved = imgmotif.Index(tmp_path / "moved" / "photos.imx")
    assert answers(moved, scene(0)) == answers(folder, scene(0))
    assert moved.update().described == 0
    assert len(moved) == 10


def test_what_is_removed_stays_out_until_it_is_added_again(index, photos):
    assert index.remove(photos[0]) == 1
    index.update()
    assert len(index) == 9
    assert photos[0].exists()
    index.add(photos[0])
    assert len(index) == 10
    with pytest.raises(ValueError, match="holds nothing at"):
        index.remove("elsewhere")


def test_an_index_survives_a_move_out_of_the_folder_that_it_holds(photos, tmp_path):
    inside = imgmotif.Index(photos[0].with_name("here.imx"))
    inside.add(photos[0].parent)
    save_all(tmp_path / "other", [scene(50)])
    moved = imgmotif.Index(inside.path.rename(tmp_path / "other" / "here.imx"))
    assert imgmotif.search(scene(0), moved)[0].path == photos[0]
    assert moved.update().unchanged == len(moved) == 10


def test_what_is_added_inside_a_removed_folder_stays_and_the_rest_stays_out(index, photos):
    folder = photos[0].parent
    save_all(folder / "private", [scene(20)])
    save_all(folder / "private" / "public", [scene(21), scene(22)])
    index.update()
    assert index.remove(folder / "private") == 3
    index.add(folder / "private" / "public")
    assert counts(index.update()) == {"unchanged": 12}
    aside = (folder / "private").rename(folder.parent / "aside")
    index.prune()
    aside.rename(folder / "private")
    index.update()
    assert len(index) == 10


def test_removing_leaves_no_thumbnail_behind(index, photos, tmp_path):
    save_all(tmp_path / "elsewhere", [scene(20)])
    photos[0].with_name("link").symlink_to(tmp_path / "elsewhere")
    photos[0].unlink()
    index.update()
    assert index.remove(photos[0].with_name("link")) == 1
    index.remove(photos[0].parent)
    with closing(sqlite3.connect(index.path)) as db:
        assert db.execute("SELECT count(*) FROM descriptions").fetchone() == (0,)


def test_rows_keep_their_order_in_an_index_that_is_out_of_date(index, photos, tmp_path):
    scene(20).save(photos[2])
    (first,) = save_all(tmp_path / "first", [scene(21)])
    np.testing.assert_array_equal(
        imgmotif.describe([first, index]), imgmotif.describe([first, *photos])
    )


def test_numpy_numbers_are_stored_as_plain_ones(photos, tmp_path):
    index = imgmotif.Index(tmp_path / "numpy.imx")
    index.add(photos, methods=imgmotif.CQTWP(scales=np.int64(1), size=np.int32(64)))
    hits = imgmotif.search(photos[0], index, top=np.int64(2))
    assert not hits.notes
    assert json.loads(json.dumps(hits.to_dict()))["settings"]["scales"] == 1


def test_a_parameter_applies_to_the_method_of_the_index(cli, photos):
    cli("index", "q.imx", photos[0].parent, "--method", "qms", "-p", "strata=3")
    done = cli("find", "--index", "q.imx", "-p", "credits=3,2,1", "--format", "json")
    assert json.loads(done.stdout)["settings"]["credits"] == [3, 2, 1]
    assert "lacks" not in done.stderr


def test_a_merge_describes_nothing(index, photos, tmp_path):
    more = save_all(tmp_path / "other" / "more", [scene(0), scene(30)], ".jpg")[0].parent
    other = imgmotif.Index(tmp_path / "other" / "more.imx")
    other.add(more)
    index.merge(other)
    assert counts(index.update()) == {"unchanged": 12}
    assert answers(index, photos[0]) == answers([photos[0].parent, more], photos[0])


@pytest.mark.parametrize("mount_point_left", [False, True])
def test_an_unplugged_folder_is_reported_and_kept_until_pruned(index, photos, mount_point_left):
    folder = photos[0].parent
    aside = folder.rename(folder.parents[1] / "aside")
    if mount_point_left:
        folder.mkdir()
    assert index.update().missing == 10
    found = imgmotif.find_motifs(index)
    assert found.images == 0
    assert "10 indexed files are in a folder that is missing, empty" in found.skipped[0].reason
    aside.rename(folder)
    assert index.update().described == 0
    shutil.rmtree(folder)
    assert (index.prune(), len(index)) == (10, 0)


def test_an_unreadable_folder_is_reported_and_kept(index, photos, monkeypatch):
    def refusing(call):
        def guarded(path, **options):
            if f"{path}/".startswith(f"{photos[0].parent}/"):
                raise PermissionError(errno.EACCES, "Permission denied")
            return call(path, **options)

        return guarded

    # Permissions do not bind the superuser, who often runs the tests.
    with monkeypatch.context() as patch:
        for name in ("stat", "scandir"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        assert index.update().missing == 10
        assert "unreadable" in imgmotif.find_motifs(index).skipped[0].reason
    assert counts(index.update()) == {"unchanged": 10}


@dataclass(frozen=True)
class MeanColour:
    version: int
    name = "mean-colour"
    measure = "euclidean"
    size = 32

    def describe(self, pixels):
        return pixels.mean(axis=(0, 1)) * self.version


class Brightness:
    measure = "euclidean"
    size = 32

    def __init__(self, gain):
        self.gain = gain

    def describe(self, pixels):
        return [pixels.mean() * self.gain]


def test_a_descriptor_that_is_not_a_number_is_refused_by_name(index, photos):
    with pytest.raises(ValueError, match=r"Brightness gave NaN or infinity for .*\.png"):
        index.add(photos[0].parent, methods=Brightness(np.nan))


def test_versions_and_parameters_of_a_method_are_never_mixed(index, photos):
    folder = photos[0].parent
    index.add(folder, methods=[MeanColour(1), Brightness(1), imgmotif.QMS(strata=2)])
    for method in (
        MeanColour(1),
        MeanColour(2),
        Brightness(2),
        imgmotif.QMS(strata=2),
        imgmotif.QMS(strata=3),
    ):
        stored, fresh = (imgmotif.collect(images, method=method) for images in (index, folder))
        np.testing.assert_array_equal(stored.descriptors, fresh.descriptors)
    assert not imgmotif.find_motifs(index, method=MeanColour(1)).notes
    assert not imgmotif.find_motifs(index, method=Brightness(1)).notes
    assert (
        "add the method mean-colour" in imgmotif.find_motifs(index, method=MeanColour(2)).notes[0]
    )


def test_pages_and_bad_files_are_as_from_the_files(index, photos):
    folder = photos[0].parent
    scene(40).save(folder / "book.tif", save_all=True, append_images=[scene(41), scene(0)])
    (folder / "cut.png").write_bytes(photos[0].read_bytes()[:900])
    (folder / "notes.txt").write_text("not a picture")
    Image.new("L", (50, 50), 255).save(folder / "blank.png")
    assert [entry.path.name for entry in index.update().skipped] == ["cut.png"]
    assert imgmotif.find_motifs(index).to_dict() == imgmotif.find_motifs(folder).to_dict()
    assert answers(index, photos[0]) == answers(folder, photos[0])


def test_the_commands_keep_awkward_names(cli, tmp_path):
    names = ['<b>"a",b', "=1+1", "図🙂 [x] #1", "two\nlines", "'; DROP TABLE files; --", "\udcff"]
    (tmp_path / "in").mkdir()
    for name in names:
        scene(0).save(tmp_path / "in" / f"{name}.png")
    assert cli.json("index", "all.imx", "in")["images"] == len(names)
    assert "6 unchanged" in cli("index", "all.imx").stdout
    for command in ("find", "copies"):
        stored = cli(command, "--index", "all.imx", "--format", "csv").stdout
        assert stored == cli(command, "in", "--format", "csv").stdout
        assert len([*csv.DictReader(io.StringIO(stored))]) == len(names)


def test_a_split_is_checked_for_leaks_from_an_index(cli, index, photos, tmp_path):
    save_all(tmp_path / "test", [scene(5).rotate(180), scene(50)], ".jpg")
    (group,) = cli.json("copies", "test", "--against", index.path)["groups"]
    assert {Path(member["path"]).name for member in group["members"]} == {"000.jpg", "005.png"}
    # Even before an update, a file that has come in since is no leak to miss.
    shutil.copy(tmp_path / "test" / "001.jpg", photos[0].with_name("zz.jpg"))
    done = cli("copies", "test", "--against", index.path, "--format", "json")
    assert "lacks 1 of its files" in done.stderr
    members = [m for group in json.loads(done.stdout)["groups"] for m in group["members"]]
    actions = {Path(member["path"]).name: member["action"] for member in members}
    assert (actions["zz.jpg"], actions["001.jpg"]) == ("keep", "redundant")


def test_an_index_of_format_1_opens_whole(tmp_path):
    shutil.copytree(FIXTURE, tmp_path / "old")
    index = imgmotif.Index(tmp_path / "old" / "scenes.imx")
    assert len(index) == 3
    assert answers(index, scene(0)) == answers(tmp_path / "old" / "scenes", scene(0))
    assert counts(index.update()) == {"reused": 3}
