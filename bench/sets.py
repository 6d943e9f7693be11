"""The labelled sets as descriptors, and the scores that the fitting scripts share."""

from __future__ import annotations

import random
import tempfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

import imgmotif
import make_copies
import make_signs

# The cut-off of each set's retrieval score.
TOP = {"wang": 20, "brodatz": 16, "mpeg7": 40, "signs": 15, "leaf": 10, "hands": 20, "glyphs": 20}
# leaf, hands and glyphs are never fitted to.
FITTED = ("wang", "brodatz", "mpeg7", "signs")
DAMAGE = (
    make_copies.gaussian_noise,
    make_copies.salt_pepper,
    make_copies.blur,
    make_copies.rescale,
)


@dataclass(frozen=True)
class Blocks:
    """The default method, stopping before its blocks are weighed."""

    size = imgmotif.Auto.size
    measure = "euclidean"

    def describe(self, pixels):
        return imgmotif.Auto(orientation="upright").blocks(pixels)


def with_copies(data: Path, work: Path, hard: bool = False) -> Path:
    """WANG with edited copies of 400 of its photographs, built once."""
    out = (work / ("hard-copies" if hard else "copies")).resolve()
    if not out.exists():
        listed = data / "wang-reshots.txt"
        reshots = listed.read_text().split() if listed.exists() else []
        sources = [path for path in make_copies.pictures(data / "wang") if path.name not in reshots]
        make_copies.build(
            sources, out, 400, 0, make_copies.HARD_EDITS if hard else make_copies.EDITS
        )
    return out


def edited(paths, edits):
    for path in paths:
        rng = random.Random(zlib.crc32(path.read_bytes()))
        with Image.open(path) as image:
            yield rng.choice(edits)(image.convert("RGB"), rng)


def describe(data: Path, name: str, method="auto", edits=()):
    """A set's descriptors and class numbers. "signs" is drawn, and needs no download."""
    with tempfile.TemporaryDirectory() as drawn:
        if name == "signs":
            make_signs.build(Path(drawn))
        paths = sorted((Path(drawn) if name == "signs" else data / name).glob("*/*"))
        rows = imgmotif.describe(edited(paths, edits) if edits else paths, method=method)
    return rows, np.unique([path.parent.name for path in paths], return_inverse=True)[1]


def collection_of(rows):
    return replace(imgmotif.Collection.from_descriptors(rows), method=imgmotif.Auto())


def retrieval(collection, classes, top, **options):
    """The share of its class that a query finds in its first `top`, or of `top` if that is less."""
    found = imgmotif.neighbors(collection, k=top, **options).indices
    right = (classes[found] == classes[:, None]).sum(axis=1)
    return float(np.mean(right / np.minimum(np.bincount(classes)[classes], top)))


def pair_f_measure(groups, classes):
    def pairs(sizes):
        return sum(size * (size - 1) // 2 for size in sizes)

    right = sum(pairs(np.bincount(classes[group])) for group in groups)
    return 2 * right / (pairs(map(len, groups)) + pairs(np.bincount(classes)))


def coordinate_search(values, score, factors, least_gain):
    """Scale each value up and down in turn, and keep what raises the score."""
    best = score(values)
    for factor in factors:
        for key in values:
            for trial in (values[key] * factor, values[key] / factor):
                candidate = values | {key: float(f"{trial:.3g}")}
                if (result := score(candidate)) > best + least_gain:
                    best, values = result, candidate
                    break
        print(f"{best:.4f} {values}", flush=True)
    return values
