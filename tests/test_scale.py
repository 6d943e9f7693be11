"""What changes for large collections, tried at small sizes by lowering the thresholds."""

import os
import shutil
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster

import imgmotif
from imgmotif.index import database, shortlist
from imgmotif.index.sketches import Basis, Block
from imgmotif.ranking import cells, nearest, ranker
from pictures import save_all, scene


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    scenes = [scene(seed, (128, 96)) for seed in range(150)]
    save_all(folder, scenes + [image.crop((8, 6, 120, 90)) for image in scenes[:50]], ".jpg")
    return folder


def test_cells_find_nearly_all_neighbours_and_say_that_they_were_used(monkeypatch):
    monkeypatch.setattr(cells, "EXACT_LIMIT", 1000)
    monkeypatch.setattr(cells, "POINTS_PER_CELL", 32)
    monkeypatch.setattr(nearest, "_FEWEST_QUERIES", 1000)
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 16)).repeat(20, axis=0) + rng.normal(0, 0.3, (4000, 16))
    collection = imgmotif.Collection.from_descriptors(rows)
    quick, exact = (imgmotif.neighbors(collection, exact=exact) for exact in (False, True))
    assert (quick.indices == exact.indices).mean() > 0.99
    assert imgmotif.find_motifs(collection).settings["search"] == "approximate"
    assert imgmotif.find_motifs(collection, exact=True).settings["search"] == "exact"


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(cells, "EXACT_LIMIT", 100)
    monkeypatch.setattr(ranker, "_MOST_FOR_ONE_GRAPH", 100)
    for module in ("api.retrieval", "ranking.ranker"):
        monkeypatch.setattr(f"imgmotif.{module}.SURROUNDINGS", 16)
    monkeypatch.setattr(shortlist, "_IN_BLOCK", shortlist._IN_BLOCK.replace("16384", "64"))
    monkeypatch.setattr(shortlist, "BLOCK_IDS", 64)
    monkeypatch.setattr(database, "_SCHEMA", database._SCHEMA.replace("/ 16384", "/ 64"))


def test_a_large_index_that_is_out_of_date_answers_as_its_files_do(large, photos, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    index, query = imgmotif.Index(tmp_path / "large.imx"), scene(7, (128, 96))
    index.add(folder, methods="auto")

    def check(search):
        stored, fresh = (imgmotif.search(query, images) for images in (index, folder))
        assert stored.records() == fresh.records()
        assert stored.settings["search"] == search

    check("approximate")
    for hit in imgmotif.search(query, folder, top=20, rerank=False):
        hit.path.unlink()
    check("approximate")
    index.update()
    check("approximate")
    hits = imgmotif.search(query, folder, top=180, rerank=False)
    near, far = hits[0].path, hits[-1].path
    near.rename(tmp_path / "aside")
    far.rename(near)
    (tmp_path / "aside").rename(far)
    check("exact")
    folder.rename(tmp_path / "unplugged")
    assert "missing, empty or unreadable" in imgmotif.search(query, index).skipped[0].reason


@pytest.mark.parametrize("measure", ["manhattan", "euclidean", "canberra"])
def test_a_large_index_is_searched_by_any_measure(large, photos, tmp_path, measure):
    index = imgmotif.Index(tmp_path / "large.imx")
    index.add(photos, methods="mcm")
    stored, fresh = (
        imgmotif.search(photos / "007.jpg", images, top=5, method="mcm", measure=measure)
        for images in (index, photos)
    )
    assert stored.records() == fresh.records()


@pytest.mark.parametrize("exact", [False, True])
def test_a_large_index_is_searched_through_its_sketches(large, photos, tmp_path, exact):
    index = imgmotif.Index(tmp_path / "large.imx")
    index.add(photos, methods="auto")
    late = save_all(tmp_path / "late", [scene(500)])[0]
    index.add(late)
    for query in (photos / "007.jpg", late):
        stored, fresh = (
            imgmotif.search(query, images, top=5, rerank=False, exact=exact)
            for images in (index, [photos, late])
        )
        assert stored.records() == fresh.records()
        assert stored.images == 201
        assert stored.settings["search"] == ("exact" if exact else "approximate")
    # Removing leaves no sketch behind to be counted, or to take a live one's place.
    index.remove(sorted(photos.iterdir())[:60])
    for _ in ("unsketched", "sketched again"):
        stored = imgmotif.search(photos / "007.jpg", index, top=5, rerank=False, exact=exact)
        rest = [*sorted(photos.iterdir())[60:], late]
        assert stored.images == 141
        assert (
            stored.records()
            == imgmotif.search(photos / "007.jpg", rest, top=5, rerank=False).records()
        )
        index.update()


def test_sketches_are_no_further_apart_than_their_descriptors(level):
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(700, 100)) * 0.95 ** np.arange(100)).astype("f4")
    rows[:9, -1] += 3  # a kind of image that the basis has never seen
    basis = Basis.from_bytes(Basis.fit(rows[9:]).to_bytes(), 100)
    block = Block.from_bytes(Block.of(basis.project(rows)).to_bytes(), 700, 64)
    sketched = np.sqrt(block.squared_distances(basis.project(rows[:20])).clip(0))
    true = np.linalg.norm(rows[:20, None] - rows, axis=2)
    np.testing.assert_array_less(sketched, true + 0.05)
    np.testing.assert_array_less(0.9 * true - 0.05, sketched)


def test_thousands_of_files_of_one_picture_are_one_group(tmp_path):
    content = save_all(tmp_path, [scene(0, (48, 36))])[0].read_bytes()
    for number in range(2999):
        (tmp_path / f"copy-{number}.png").write_bytes(content)
    for job in (imgmotif.find_motifs, imgmotif.find_copies):
        assert [len(group) for group in job(tmp_path)] == [3000]


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("job", [imgmotif.find_motifs, imgmotif.find_copies])
def test_a_cluster_that_loses_a_worker_gives_the_local_result(client, photos, job):
    client.wait_for_workers(2)
    doomed = [min(client.run(os.getpid).values())]

    def kill_midway(stage, done, total):
        if doomed and done >= 20:
            os.kill(doomed.pop(), signal.SIGKILL)

    spread = job(photos, client=client, progress=kill_midway)
    assert not doomed
    assert len(spread) > 10
    assert spread.to_dict() == job(photos).to_dict()


def test_the_commands_take_a_scheduler(cli, client, photos, monkeypatch):
    def tasks_so_far():
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    monkeypatch.chdir(photos)
    before = tasks_so_far()
    built = cli.json("index", "all.imx", photos, "--scheduler", client.scheduler.address)
    assert built["described"] == 200
    assert tasks_so_far() > before
    assert cli.json("find", "--index", "all.imx") == cli.json("find", photos)
    # The workers were started in another folder.
    assert imgmotif.find_motifs(".", client=client).images == 200
