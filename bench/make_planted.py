#!/usr/bin/env python3
"""Build the planted-motif experiment: 250 hands and 150 leaves among 1,802 other images.

It follows the layout of Torkamani and Lohweg's test, whose own images are not public.
A third of the planted images are shifted and resized. OUT/images holds the shuffled
files, OUT/truth.csv their motif (empty for the others).
"""

from __future__ import annotations

import argparse
import csv
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from make_copies import Edit, blur, gaussian_noise, grey, pictures, salt_pepper

PLANTED = {"hands": 250, "leaf": 150}
OTHERS = {"wang": 1000, "brodatz": 400, "mpeg7": 300, "glyphs": 102}
DISTORTIONS: dict[str, Edit] = {
    "none": lambda image, rng: image,
    "gaussian": gaussian_noise,
    "salt-pepper": salt_pepper,
    "blur": blur,
    "grey": grey,
}


def moved(image: Image.Image, rng: random.Random) -> Image.Image:
    """Shift by up to a tenth of each side, extending the edge pixels, and resize."""
    dx, dy = image.width // 10, image.height // 10
    padded = Image.fromarray(np.pad(image, ((dy, dy), (dx, dx), (0, 0)), mode="edge"))
    left, top = rng.randint(0, 2 * dx), rng.randint(0, 2 * dy)
    window = padded.crop((left, top, left + image.width, top + image.height))
    return ImageOps.scale(window, rng.uniform(0.7, 1.5))


def build(data: Path, out: Path, distortion: Edit, seed: int) -> None:
    rng = random.Random(seed)
    chosen = [
        (path, name if name in PLANTED else "")
        for name, count in (PLANTED | OTHERS).items()
        for path in rng.sample(pictures(data / name), count)
    ]
    rng.shuffle(chosen)
    (out / "images").mkdir(parents=True)
    with (out / "truth.csv").open("w", newline="") as truth:
        rows = csv.writer(truth)
        rows.writerow(["file", "motif"])
        for number, (path, motif) in enumerate(chosen):
            own = random.Random(f"{seed}/{number}")
            image = Image.open(path).convert("RGB")
            if motif and number % 3 == 0:
                image = moved(image, own)
            distortion(image, own).save(out / "images" / f"{number:04}.png", compress_level=1)
            rows.writerow([f"{number:04}.png", motif])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--distortion", choices=DISTORTIONS, default="none")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    build(args.data, args.out, DISTORTIONS[args.distortion], args.seed)
