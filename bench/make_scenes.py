"""Draws any number of distinct pictures, in families that share colours and a kind of shape."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

FAMILY = 50
PER_FOLDER = 1000


def scene(number: int, size: tuple[int, int]) -> Image.Image:
    family, rng = np.random.default_rng([0, number // FAMILY]), np.random.default_rng([1, number])
    palette = family.integers(0, 256, (5, 3))
    count, corners = family.integers(20, 45), family.integers(3, 7)
    reach = min(size) * family.uniform(0.05, 0.2, 2)

    def colours(*shape: int) -> np.ndarray:
        drawn = palette[rng.integers(0, len(palette), shape)] + rng.normal(0, 25, (*shape, 3))
        return drawn.clip(0, 255).astype(np.uint8)

    image = Image.fromarray(colours(3, 4)).resize(size, Image.Resampling.BILINEAR)
    shapes = rng.random((count, 1, 2)) * size + rng.normal(0, 1, (count, corners, 2)) * reach
    draw = ImageDraw.Draw(image)
    for shape, colour in zip(
        shapes.reshape(count, -1).tolist(), colours(count).tolist(), strict=True
    ):
        draw.polygon(shape, tuple(colour))
    return image


def build(out: Path, count: int, size: tuple[int, int]) -> list[Path]:
    """Folders of 1,000 pictures each. Those that are already there are kept."""
    folders = [out / f"{part:04}" for part in range(count // PER_FOLDER)]
    for part, folder in enumerate(folders):
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            unfinished.mkdir(parents=True, exist_ok=True)
            for number in range(part * PER_FOLDER, (part + 1) * PER_FOLDER):
                scene(number, size).save(unfinished / f"{number}.jpg", quality=85)
            unfinished.rename(folder)
    return folders


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--size", type=int, nargs=2, default=(192, 128))
    args = parser.parse_args()
    build(args.out, args.count, tuple(args.size))
