"""Draws a labelled set of invented signs, each written several times by an unsteady pen."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SIDE = 420
T = np.linspace(0, 1, 40)[:, None]


def curve(points):
    a, b, c, d = points
    return (1 - T) ** 3 * a + 3 * T * (1 - T) ** 2 * b + 3 * T**2 * (1 - T) * c + T**3 * d


def invent(rng):
    """The control points of one to three strokes, most of which start on an earlier one."""
    strokes = [rng.uniform(-1.3, 1.3, (4, 2))]
    for _ in range(rng.integers(0, 3)):
        points = rng.uniform(-1, 1, (4, 2))
        if rng.random() < 0.8:
            points[0] = rng.choice(curve(strokes[0]))
        if rng.random() < 0.5:
            points = np.linspace(points[0], points[3], 4)
        strokes.append(points)
    extent = np.ptp(np.concatenate([curve(points) for points in strokes]), axis=0).max()
    return np.array(strokes) * 2 / extent


def write(sign, rng):
    lines = np.array([curve(points) for points in sign + rng.normal(0, 0.13, sign.shape)])
    lines = lines @ (np.eye(2) + rng.normal(0, 0.12, (2, 2)))
    lines -= (lines.min(axis=(0, 1)) + lines.max(axis=(0, 1))) / 2
    lines *= SIDE * rng.uniform(0.22, 0.38) / np.abs(lines).max()
    lines += SIDE * rng.uniform(0.43, 0.57, 2)
    image, pen = Image.new("L", (SIDE, SIDE), 255), int(rng.integers(12, 22))
    for line in lines:
        ImageDraw.Draw(image).line(line.ravel().tolist(), 0, pen, "curve")
    return image.reduce(4)


def build(out, classes=40, each=15, seed=0):
    rng = np.random.default_rng(seed)
    for number in range(classes):
        sign, folder = invent(rng), out / f"sign{number:02}"
        folder.mkdir(parents=True)
        for copy in range(each):
            write(sign, rng).save(folder / f"{copy:02}.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    build(parser.parse_args().out)
