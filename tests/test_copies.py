import csv
import io
import itertools
import random
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

import imgmotif
import make_copies
from pictures import indices, noisy, save_all, scene, silhouette

BICUBIC = Image.Resampling.BICUBIC
PHOTOS = [scene(seed, (384, 256)) for seed in range(12)]
P, Q = PHOTOS[:2]


def relation(original, copy):
    (group,) = imgmotif.find_copies([copy, Q, original])
    assert [member.index for member in group] == [2, 0]
    return group[1]


def actions(folder):
    return {m.path.name: m.action for group in imgmotif.find_copies(folder) for m in group}


@pytest.mark.parametrize(
    "edit", make_copies.EDITS + make_copies.HARD_EDITS, ids=lambda e: e.__name__
)
def test_each_edit_is_found(edit):
    copies = [edit(photo, random.Random(seed)) for seed, photo in enumerate(PHOTOS)]
    groups = indices(imgmotif.find_copies(PHOTOS + copies))
    assert all(group == [group[0], group[0] + 12] for group in groups)
    # Seven edits at once, on a small picture, leave little of it.
    assert len(groups) >= (6 if edit is make_copies.stacked else 11)


def test_the_transform_and_its_words_are_right():
    copy = ImageOps.mirror(P).rotate(12, BICUBIC).crop((50, 35, 334, 221)).resize((142, 93))
    found = relation(P, copy)
    assert found.description == "mirrored, turned 12° anticlockwise, cropped to 54%, reduced to 50%"
    assert found.overlap == pytest.approx(284 * 186 / (384 * 256), abs=0.02)
    assert (found.transform.mirrored, found.transform.angle) == (True, pytest.approx(12, abs=0.4))
    centre = np.reshape(found.transform.matrix, (2, 3)) @ [192, 128, 1]
    np.testing.assert_allclose(centre, [71, 46.5], atol=0.7)


WORSE = {
    "cropped to 51%": P.crop((0, 0, 280, 180)),
    "reduced to 50%": P.reduce(2),
    "enlarged to 175%": ImageOps.scale(P, 1.75),
    "enlarged to 200%": P.resize((768, 512), Image.Resampling.NEAREST),
    "tones changed": ImageEnhance.Contrast(P).enhance(1.7),
    "bordered": ImageOps.expand(P, 40, "white"),
    "set in a page": make_copies.screenshot(P, random.Random(0)),
    "grey": P.convert("L"),
    "noisy": noisy(P, 20),
    "softer": P.filter(ImageFilter.GaussianBlur(2.5)),
    "covered": make_copies.caption(P, random.Random(0)),
}


@pytest.mark.parametrize("words", WORSE)
def test_the_original_is_kept_and_the_edit_is_named(words):
    found = relation(P, WORSE[words])
    assert words in found.description
    assert (found.action == "redundant") == (words in ("cropped to 51%", "reduced to 50%", "grey"))


def test_same_bytes_and_same_pixels(tmp_path):
    P.save(tmp_path / "a.jpg")
    shutil.copy(tmp_path / "a.jpg", tmp_path / "b.jpg")
    with Image.open(tmp_path / "a.jpg") as decoded:
        decoded.save(tmp_path / "c.png")
        decoded.save(tmp_path / "d.bmp")
    Q.save(tmp_path / "e.png")
    shutil.copy(tmp_path / "e.png", tmp_path / "f.png")
    first, second = imgmotif.find_copies(tmp_path)
    assert {m.relation for m in first[1:]} <= {"same bytes", "same pixels"}
    assert [m.action for m in first] == ["keep", "redundant", "redundant", "redundant"]
    assert [m.relation for m in second] == ["representative", "same bytes"]


@pytest.mark.parametrize("size", [(384, 256), (3000, 2000)])
def test_a_copy_with_anything_of_its_own_is_never_redundant(tmp_path, size):
    original = scene(0, size)
    original.save(tmp_path / "original.png")
    small = original.reduce(2)
    small.save(tmp_path / "plain.png")
    ImageDraw.Draw(marked := small.copy()).text(
        (40, 40), "1987", "white", stroke_width=1, stroke_fill="black", font_size=9 + size[0] // 400
    )
    marked.save(tmp_path / "marked.png")
    Image.merge("RGB", small.split()[::-1]).save(tmp_path / "recoloured.png")
    Image.fromarray(np.asarray(small.convert("L")).astype("u2") * 257 + 3).save(
        tmp_path / "deep.png"
    )
    found = actions(tmp_path)
    assert [name for name, action in found.items() if action == "redundant"] == ["plain.png"]
    assert found["marked.png"] == found["deep.png"] == "review"


def test_a_palette_does_not_displace_the_full_colours(tmp_path):
    for number, photo in enumerate(PHOTOS):
        photo.save(tmp_path / f"{number}.jpg", quality=85)
        photo.save(tmp_path / f"{number}.gif")
    kept = [name for name, action in actions(tmp_path).items() if action == "keep"]
    assert sorted(kept) == sorted(f"{number}.jpg" for number in range(12))


def test_a_degraded_copy_in_a_larger_file_does_not_displace_its_original(tmp_path):
    P.save(tmp_path / "original.jpg", quality=92)
    make_copies.recompress(P, random.Random(1)).save(tmp_path / "degraded.png")
    assert actions(tmp_path)["original.jpg"] == "keep"


@pytest.mark.parametrize("suffix", [".gif", ".tif"])
def test_files_that_share_only_a_first_frame_are_not_redundant(tmp_path, suffix):
    for name, other in (("a", Q), ("b", PHOTOS[2])):
        P.copy().save(tmp_path / f"{name}{suffix}", save_all=True, append_images=[other.copy()])
    assert sorted(actions(tmp_path).values()) == ["keep", "review"]


def test_blanks_are_copies_only_when_equal():
    blanks = [Image.new("RGB", (64, 64), c) for c in ("red", "red", (255, 0, 1), "white")]
    blanks += [noisy(Image.new("L", (200, 200), 240), 2, seed) for seed in (0, 1, 1)]
    found = imgmotif.find_copies([*blanks, Image.new("L", (1, 1)), Image.new("L", (2, 2))])
    assert indices(found) == [[0, 1], [5, 6]]
    assert len(found.featureless) == 9


def watermarked(image):
    ImageDraw.Draw(image := image.copy()).text((20, 90), "SAMPLE", "white", font_size=80)
    return image


def framed(image):
    (frame := scene(99, (520, 400))).paste(image.resize((300, 200)), (110, 100))
    return frame


def split(image):
    tones = np.asarray(image) // 4
    return tones + np.where(np.arange(384) < 192, 0, 190).astype(np.uint8)[:, None]


SHARING = {
    "bars": lambda image: ImageOps.expand(image, (0, 120)),
    "a frame": framed,
    "a watermark": watermarked,
    "a plain background": lambda image: ImageOps.expand(image.reduce(4), 150, "white"),
    "a light and dark split": split,
    "a caption": lambda image: make_copies.caption(image, random.Random(0)),
}


@pytest.mark.parametrize("share", SHARING.values(), ids=SHARING)
def test_different_pictures_that_share_something_are_not_copies(share):
    assert indices(imgmotif.find_copies([share(photo) for photo in PHOTOS])) == []


def test_silhouettes_and_tiles_are_not_copies():
    y, x = np.mgrid[:512, :512]
    wander = np.asarray(scene(0, (512, 512)).convert("L").filter(ImageFilter.GaussianBlur(12))) / 40
    weave = noisy(
        Image.fromarray((128 + 80 * np.sin(x / 3 + wander) * np.sin(y / 4 - wander)).astype("u1")),
        8,
    )
    tiles = [
        weave.crop((left, top, left + 128, top + 128))
        for left in range(0, 512, 128)
        for top in range(0, 512, 128)
    ]
    assert indices(imgmotif.find_copies(tiles + [silhouette(seed) for seed in range(30)])) == []


@pytest.mark.parametrize(("size", "thing"), [((384, 256), 50), ((2400, 1600), 70)])
@pytest.mark.parametrize("flat", [False, True])
def test_two_shots_in_which_something_moved_are_not_copies(size, thing, flat):
    shots = [scene(0, size), scene(0, size)]
    for shot, across in zip(shots, (0.2, 0.6), strict=True):
        moving = Image.new("RGB", (thing, thing), "white") if flat else Q.resize((thing, thing))
        shot.paste(moving, (int(across * size[0]), size[1] // 2))
    assert indices(imgmotif.find_copies(shots)) == []


def page(seed, size, shared=0):
    """The first `shared` lines are the same on every page."""
    image = Image.new("L", size, 250)
    draw, unit = ImageDraw.Draw(image), size[0] / 100
    draw.text((8 * unit, 5 * unit), "Parish register", 20, font_size=6 * unit)
    draw.rectangle((6 * unit, 14 * unit, 94 * unit, 130 * unit), outline=20, width=2)
    for line in range(30):
        rng = random.Random(line if line < shared else f"{seed}/{line}")
        words = " ".join(
            "".join(rng.choices("etaoinshrdlu", k=2 + (n + line) % 6)) for n in range(13)
        )
        draw.text((8 * unit, (17 + 3.7 * line) * unit), words, 20, font_size=2.2 * unit)
    return image


@pytest.mark.parametrize("size", [(600, 840), (1700, 2380)])
def test_only_the_rescan_of_a_page_is_a_copy(size):
    pages = [page(0, size), page(1, size), page(2, size), page(3, size, 26), page(4, size, 26)]
    rescan = noisy(pages[0].rotate(1.5, BICUBIC, translate=(6, -4), fillcolor=250), 8)
    assert indices(imgmotif.find_copies([*pages, rescan])) == [[0, 5]]


def with_lights(colour):
    draw = ImageDraw.Draw(image := page(0, (600, 840)).convert("RGB"))
    for number in range(10):
        draw.circle((20, 150 + 30 * number), 7, colour if number == 3 else (0, 144, 0))
    return image


def lettered(image, words, fill="white", size=12):
    ImageDraw.Draw(image := image.copy(), "RGBA").text((60, 150), words, fill, font_size=size)
    return image


DIFFERING = {
    "one light's colour": (with_lights((0, 144, 0)), with_lights((255, 0, 0))),
    "one digit": (lettered(P, "Code 1300"), lettered(P, "Code 1800")),
    "a faint watermark": (P, lettered(P, "SAMPLE", (255, 255, 255, 50), 20)),
    "sharpening": (P, P.filter(ImageFilter.UnsharpMask(2, 100))),
}


@pytest.mark.parametrize("pair", DIFFERING.values(), ids=DIFFERING)
def test_neither_is_redundant_when_they_differ_in(pair):
    (group,) = imgmotif.find_copies(pair)
    assert [member.action for member in group] == ["keep", "review"]


@pytest.mark.parametrize("size", [(384, 256), (1500, 1000)])
def test_words_written_on_a_picture_leave_it_a_copy(size):
    photos = [scene(seed, size) for seed in range(6)]
    marked = [lettered(photo, "(c) Stock Photo", size=size[0] // 20) for photo in photos]
    groups = imgmotif.find_copies(photos + marked)
    assert [
        [member.index for member in group] for group in sorted(groups, key=lambda g: g[0].index)
    ] == [[n, n + 6] for n in range(6)]


def test_the_file_with_the_metadata_is_kept_and_not_a_link(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (exif := Image.Exif())[270] = "The east wall, photographed before it was restored. " * 3
    for number, photo in enumerate(PHOTOS[:6]):
        photo.save(folder / f"camera{number}.jpg", exif=exif)
        photo.save(folder / f"stripped{number}.jpg")
    shutil.copy(folder / "camera0.jpg", tmp_path / "outside.jpg")
    (folder / "a link.jpg").symlink_to(tmp_path / "outside.jpg")
    kept = {name for name, action in actions(folder).items() if action == "keep"}
    assert kept == {f"camera{number}.jpg" for number in range(6)}


def test_a_cross_fade_does_not_chain_its_ends():
    groups = indices(imgmotif.find_copies([Image.blend(P, Q, step / 30) for step in range(31)]))
    assert not any(0 in group and 30 in group for group in groups)


def test_a_crowd_of_near_copies_is_one_group():
    (group,) = imgmotif.find_copies([noisy(P, 3, seed) for seed in range(150)] + PHOTOS[1:])
    assert len(group) == 150


def test_order_threads_and_vector_level_change_nothing(tmp_path, level):
    images = [
        edit(photo, random.Random(0)) for photo in PHOTOS[:4] for edit in make_copies.EDITS[:8]
    ]

    def contents(name, ordered, threads):
        save_all(tmp_path / name, ordered)
        groups = imgmotif.find_copies(tmp_path / name, threads=threads)
        return [[(m.path.read_bytes(), m.action, m.description) for m in g] for g in groups]

    first = contents("a", images, 1)
    imgmotif.set_vector_level(imgmotif.vector_levels()[-1])
    assert first == contents("b", images[::-1], 3)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3, 3), (8, 8), (31, 17)])
def test_any_shape_is_taken(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert indices(imgmotif.find_copies(iter([image, P, image.copy()]))) == [[0, 2]]
    assert len(imgmotif.find_copies([])) == 0


def test_against_reports_only_what_leaked(cli, tmp_path):
    train = save_all(tmp_path / "data", [*PHOTOS[:6], PHOTOS[0].reduce(2)])
    save_all(
        tmp_path / "data" / "test", [*PHOTOS[6:], ImageOps.mirror(PHOTOS[3]), PHOTOS[6].reduce(2)]
    )
    (tmp_path / "data" / "test" / "link.png").symlink_to(train[5])
    result = cli.json("copies", "data", "--against", "data/test")
    assert result["leaks"] == {"images": 7, "images_leaked": 2, "against": 9, "against_leaked": 2}
    found = sorted(sorted(m["path"] for m in group["members"]) for group in result["groups"])
    assert found == [["data/003.png", "data/test/006.png"], ["data/005.png", "data/test/link.png"]]
    table = cli("copies", "data", "--against", "data/test", "--format", "csv").stdout
    rows = {row["path"]: row for row in csv.DictReader(io.StringIO(table))}
    assert {rows[path]["action"] for path in found[1]} == {"keep", "review"}
    assert [rows[path]["side"] for path in itertools.chain(*found)] == ["images", "against"] * 2


def test_a_leak_is_found_however_the_collections_overlap(tmp_path):
    train = save_all(tmp_path / "train", PHOTOS[:3])
    test = save_all(tmp_path / "test", PHOTOS[2:4])
    for images, against, leaked in (
        (tmp_path / "test", tmp_path, [test[0]]),
        ([train[0], test[1]], train, [train[0]]),
    ):
        groups = imgmotif.find_copies(images, against=against)
        assert [m.path for group in groups for m in group if m.side == "images"] == leaked
    assert [m.action for m in groups[0]] == ["keep", "review"]


def test_vivid_pictures_are_called_recoloured_only_when_they_are():
    def recoloured(edit):
        images = [scene(seed, (256, 192)) for seed in range(20)]
        groups = imgmotif.find_copies(images + [edit(image) for image in images])
        assert len(groups) == 20
        return sum("colours changed" in group[1].description for group in groups)

    assert recoloured(lambda image: image.rotate(180)) == 0
    assert recoloured(lambda image: image.crop((30, 20, 230, 170))) == 0
    assert recoloured(lambda image: ImageEnhance.Color(image).enhance(0.5)) >= 18
