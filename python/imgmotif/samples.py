"""Draws the demo's collection: a few signs, pecked into rock again and again."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from imgmotif.arrays import Doubles

_SIDE = 256


def _arc(x: float, y: float, radius: float, start: float = 0, turns: float = 1) -> Doubles:
    angles = 2 * np.pi * np.linspace(start, start + turns, 48)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _line(*coordinates: float) -> Doubles:
    return np.reshape(np.array(coordinates, float), (-1, 2))


def _signs() -> dict[str, list[Doubles]]:
    """Strokes in a square from -1 to 1."""
    coil = np.linspace(0.02, 1, 160)
    rays = _arc(0, 0, 1)[np.linspace(0, 47, 9).round().astype(int)[:-1]]
    wave = np.linspace(-1, 1, 64)
    return {
        "spiral": [coil[:, None] * np.column_stack([np.cos(17 * coil), np.sin(17 * coil)])],
        "sun": [_arc(0, 0, 0.42), *(np.array([0.42 * ray, ray]) for ray in rays)],
        "hunter": [
            _arc(0, -0.8, 0.16),
            _line(0, -0.65, 0, 0.3),
            _line(-0.6, -0.7, -0.5, -0.3, 0.5, -0.3, 0.6, -0.7),
            _line(-0.5, 1, -0.4, 0.4, 0, 0.3, 0.4, 0.4, 0.5, 1),
        ],
        "ibex": [
            _line(-0.8, 0.8, -0.7, 0.1, 0.45, 0.1, 0.6, 0.8),
            _line(-0.45, 0.8, -0.45, 0.1, 0.2, 0.1, 0.25, 0.8),
            _line(0.45, 0.1, 0.62, -0.3, 0.95, -0.2),
            _arc(0.1, -0.3, 0.52, 0.53, 0.47),
        ],
        "snake": [np.column_stack([wave, 0.3 * np.sin(8 * wave)]), _arc(1, 0.3, 0.08)],
        "ladder": [
            *(_line(x, -1, x, 1) for x in (-0.4, 0.4)),
            *(_line(-0.4, y, 0.4, y) for y in (-0.75, -0.25, 0.25, 0.75)),
        ],
    }


def _rock(rng: np.random.Generator) -> Doubles:
    relief = np.zeros((_SIDE, _SIDE))
    for cells in (4, 16, 64, 128):
        noise = Image.fromarray(rng.normal(size=(cells, cells)).astype(np.float32))
        relief += np.asarray(noise.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    return 1 + 0.03 * relief


def _carve(strokes: list[Doubles], rng: np.random.Generator) -> Image.Image:
    reach, angle = _SIDE * rng.uniform(0.27, 0.36), rng.normal(0, 0.15)
    centre = _SIDE / 2 + rng.uniform(-1, 1, 2) * (_SIDE / 2 - 1.25 * reach)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    groove = Image.new("L", (_SIDE, _SIDE))
    for stroke in strokes:
        points = centre + reach * stroke @ turn
        ImageDraw.Draw(groove).line(points.ravel().tolist(), 255, round(reach / 7), "curve")
    depth = np.asarray(groove.filter(ImageFilter.GaussianBlur(1.3)))[..., None] / 255
    varnish = np.array([112, 76, 54]) + rng.normal(0, 3)
    colour = (varnish + depth * (np.array([222, 190, 150]) - varnish)) * _rock(rng)[..., None]
    side = int(rng.integers(180, 340))
    return Image.fromarray(colour.clip(0, 255).astype(np.uint8)).resize((side, side))


def carvings(seed: int = 0) -> Iterator[tuple[str, Image.Image]]:
    """Each sign several times, shifted, resized and slightly turned."""
    rng = np.random.default_rng(seed)
    for rank, (name, strokes) in enumerate(_signs().items()):
        for _ in range(12 - rank):
            yield name, _carve(strokes, rng)


def draw_collection(folder: Path) -> None:
    for number, (name, image) in enumerate(carvings(), 1):
        with (folder / f"{number:02}-{name}.jpg").open("xb") as file:
            image.save(file, quality=90)
