"""Composes scanned-looking sheets from a public set, and scores how `--objects` splits them."""

from __future__ import annotations

import argparse
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import imgmotif

CELL, GRID = 120, (8, 10)


def ink_of(path):
    """White on black, whichever way the file has it."""
    with Image.open(path) as file:
        grey = file.convert("L")
    return ImageOps.invert(grey) if path.parent.parent.name == "glyphs" else grey


def compose(paths, rng):
    """One sheet, with uneven light, grain and specks, and the box of each thing on it."""
    ink = Image.new("L", (CELL * (GRID[0] + 1), CELL * (GRID[1] + 1)))
    boxes = []
    for path, cell in zip(paths, np.ndindex(GRID), strict=False):
        side = round(105 * rng.uniform(0.85, 1.1))
        mark = ImageOps.contain(ink_of(path), (side, side))
        left, top = (round(CELL * (n + 0.5) + rng.uniform(-5, 5)) for n in cell)
        ink.paste(255, (left, top), mark)
        boxes.append(np.add(mark.point(lambda v: 255 * (v > 127)).getbbox(), (left, top) * 2))
    cover = np.asarray(ink) / 255
    for y, x in rng.integers(0, cover.shape, (200, 2)):
        cover[y : y + rng.integers(1, 3), x : x + rng.integers(1, 3)] = rng.uniform(0.4, 1)
    y, x = np.mgrid[-1 : 1 : ink.height * 1j, -1 : 1 : ink.width * 1j]
    light = (
        0.85 + rng.uniform(-0.12, 0.12) * x + rng.uniform(-0.12, 0.12) * y - 0.1 * (x * x + y * y)
    )
    tones = ((225 - 185 * cover) * light + rng.normal(0, 4, cover.shape))[..., None] * (
        1,
        0.96,
        0.86,
    )
    return Image.fromarray(tones.clip(0, 255).astype(np.uint8)), np.array(boxes)


def overlap(a, b):
    """Intersection over union, for each box of a with each of b."""
    low, high = np.maximum(a[:, None, :2], b[:, :2]), np.minimum(a[:, None, 2:], b[:, 2:])
    shared = (high - low).clip(0).prod(axis=2)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (a, b)]
    return shared / (areas[0][:, None] + areas[1] - shared)


def score(folder, sheets=5):
    paths = random.Random(0).sample(sorted(folder.glob("*/*")), sheets * GRID[0] * GRID[1])
    rng = np.random.default_rng(0)
    right = found = 0
    for number in range(sheets):
        sheet, boxes = compose(paths[number::sheets], rng)
        items = imgmotif.collect([sheet], method="sax", objects=True).items
        right += (overlap(boxes, np.array([item.box for item in items])).max(axis=1) >= 0.7).sum()
        found += len(items)
    return right / found, right / len(paths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    for name in ("glyphs", "mpeg7"):
        print("{}: precision {:.3f} recall {:.3f}".format(name, *score(args.data / name)))
