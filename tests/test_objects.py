import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import imgmotif
from pictures import noisy, silhouette

SIGNS = [
    [(0, 0, 0, 1), (0, 1, 0.8, 1)],
    [(0, 0.35, 1, 0.35), (0, 0.65, 1, 0.65)],  # two bars
    [(0.5, 0, 0.5, 0.08), (0.5, 0.3, 0.5, 1)],  # a dot over a stem
    [(0, 0, 1, 1), (0, 1, 1, 0)],
    [(0, 0, 0, 1), (0.3, 0, 0.3, 1), (0.6, 0, 0.6, 1)],  # three bars
]


def sheet(size=(900, 700), side=50, grid=(6, 4)):
    """Black signs on white, and the box of each."""
    rng = np.random.default_rng(0)
    image, boxes = Image.new("L", size, 255), []
    for number, cell in enumerate(np.ndindex(grid)):
        corner = (np.array(cell) + 0.3) * size / grid + rng.uniform(-8, 8, 2)
        ink = Image.new("L", size)
        for stroke in SIGNS[number % 5]:
            ends = corner + side * np.reshape(stroke, (2, 2))
            ImageDraw.Draw(ink).line(ends.ravel().tolist(), 255, max(side // 12, 2))
        image.paste(0, mask=ink)
        boxes.append(ink.getbbox())
    return image, boxes


def shaded(image):
    y, x = np.mgrid[-1 : 1 : image.height * 1j, -1 : 1 : image.width * 1j]
    light = 0.75 + 0.15 * x - 0.1 * y**2 - 0.2 * np.exp(-6 * ((x + 0.3) ** 2 + y**2))
    return noisy(Image.fromarray(((40 + 0.8 * np.asarray(image)) * light).astype(np.uint8)), 4)


def specked(image):
    image = image.copy()
    for x, y in np.random.default_rng(1).uniform(0, 1, (300, 2)) * image.size:
        ImageDraw.Draw(image).rectangle((x, y, x + 1, y + 1), 0)
    return image


def framed(image):
    image = image.copy()
    ImageDraw.Draw(image).rectangle((0, 0, image.width, image.height), outline=20, width=9)
    return image


def skewed(image):
    """The scanner's dark lid shows beside a page that lay askew."""
    image = image.copy()
    ImageDraw.Draw(image).polygon([0, 0, 400, 0, 0, 10], 40)
    ImageDraw.Draw(image).polygon([*image.size, image.width, 300, 888, image.height], 40)
    return image


def tinted(image):
    return ImageOps.colorize(image, (200, 60, 40), (40, 140, 60))  # of nearly one grey


def assert_boxes(image, expected, slack=4):
    found = np.array([item.box for item in imgmotif.collect([image], objects=True).items])
    assert len(found) == len(expected)
    assert np.abs(found[:, None] - expected).max(axis=2).min(axis=0).max() <= slack


@pytest.mark.parametrize(
    "wear", [Image.Image.copy, ImageOps.invert, shaded, specked, framed, skewed, tinted]
)
def test_each_sign_is_one_object(wear):
    image, boxes = sheet()
    assert_boxes(wear(image), boxes)


@pytest.mark.parametrize(("width", "tone"), [(30, 0), (40, 120), (200, 30)])
def test_the_lid_of_the_scanner_is_not_the_ground(width, tone):
    image, boxes = sheet()
    assert_boxes(ImageOps.expand(image, width, tone), np.add(boxes, width))


def test_small_signs_on_a_large_scan():
    image, boxes = sheet((7000, 5500), 36, (3, 2))
    assert_boxes(image, boxes)


def test_solid_things_that_lie_close_stay_apart():
    image, boxes = Image.new("L", (420, 420)), []
    for seed, cell in enumerate(np.ndindex(3, 3)):
        shape = silhouette(seed, 160)
        image.paste(255, (130 * cell[0], 130 * cell[1]), shape)
        boxes.append(np.add(shape.getbbox(), np.multiply(130, cell * 2)))
    assert_boxes(image, boxes)


@pytest.mark.parametrize("method", ["auto", "cqtwp", "esax", "qms", "mcm"])
def test_a_cropped_sign_finds_its_kind_on_the_sheet(method):
    image, boxes = sheet()
    query = image.crop(np.add(boxes[1], (-30, -30, 30, 30)).tolist())
    hits = imgmotif.search(query, [image], top=3, objects=True, method=method)
    assert all(np.abs(np.subtract(boxes[1::5], hit.box)).max(axis=1).min() <= 4 for hit in hits)


def test_a_blank_sheet_is_listed(cli, tmp_path):
    sheet()[0].save(tmp_path / "signs.png")
    noisy(Image.new("L", (300, 300), 230), 3).save(tmp_path / "blank.png")
    result = cli.json("find", ".", "--objects")
    assert result["skipped"] == [{"path": "blank.png", "reason": "no objects found"}]
    assert result["images"] == 24
    assert len(result["groups"][0]["members"][0]["box"]) == 4
