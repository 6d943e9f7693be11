"""The accuracy figures, at default settings. Exits with 1 if one is below its floor."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

import imgmotif
import make_copies
import make_planted
import score
import sets


class Figure(NamedTuple):
    name: str
    value: float
    floor: float | None = None


def retrieval(data: Path, work: Path) -> Iterator[Figure]:
    floors = {
        "auto": (0.85, 0.91, 0.89),
        "cqtwp": (0.58, 0.73, 0.55),
        "mcm": (0.525, 0.525, 0.265),
        "qms": (0.34, 0.22, 0.53),
        "esax": (0.24, 0.135, 0.46),
    }
    for method, row in floors.items():
        for name, floor in zip(sets.FITTED, row, strict=False):
            collection = imgmotif.collect(data / name, method=method)
            value = sets.retrieval(collection, classes_of(collection), sets.TOP[name])
            yield Figure(f"Retrieval, {name}, {method}", value, floor)


def classes_of(collection):
    return np.unique([item.path.parent.name for item in collection.items], return_inverse=True)[1]


def paths_of(groups):
    return [[member.path.resolve() for member in group] for group in groups]


def pair_f_measure(folder, collection):
    motifs = paths_of(imgmotif.find_motifs(collection))
    return score.score_pairs(motifs, score.read_folders(folder)).f_measure


def groups(data: Path, work: Path) -> Iterator[Figure]:
    for name, floor in (("wang", 0.60), ("brodatz", 0.87), ("mpeg7", 0.76)):
        yield Figure(f"Pair F-measure, {name}", pair_f_measure(data / name, data / name), floor)


def planted(data: Path, work: Path) -> Iterator[Figure]:
    for kind, distortion in make_planted.DISTORTIONS.items():
        out = (work / f"planted-{kind}").resolve()
        if not out.exists():
            make_planted.build(data, out, distortion, seed=0)
        motifs = paths_of(imgmotif.find_motifs(out / "images", grouping="loose"))
        value = score.score_planted(motifs, score.read_column(out / "truth.csv", "motif")).f_measure
        yield Figure(f"Planted F-measure, {kind}", value, 0.95)


def copies(data: Path, work: Path) -> Iterator[Figure]:
    for name, floor in (("", 0.99), ("hard ", 0.9)):
        out = sets.with_copies(data, work, hard=bool(name))
        found = imgmotif.find_copies(out / "images")
        result = score.score_pairs(paths_of(found), score.read_column(out / "truth.csv", "group"))
        yield Figure(f"Copies, {name}precision", result.precision, 0.99)
        yield Figure(f"Copies, {name}recall", result.recall, floor)
        edit = score.read_column(out / "truth.csv", "edit")
        chosen = [edit[group.representative.path] == "original" for group in found]
        yield Figure(f"Copies, {name}original chosen", np.mean(chosen))


def turned(image, rng):
    image = ImageOps.mirror(image) if rng.random() < 0.5 else image
    return image.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, rng.random() < 0.5)


def invariance(data: Path, work: Path) -> Iterator[Figure]:
    """Edited photographs as queries: how often the original comes first among all 1,000."""
    collection = imgmotif.collect(data / "wang")
    paths = [item.path for item in collection.items][::4]
    for edit in (turned, make_copies.border, *sets.DAMAGE):
        hits = imgmotif.search(sets.edited(paths, [edit]), collection, top=1)
        value = np.mean([hit.path == paths[hit.query.index] for hit in hits])
        yield Figure(f"Original first, {edit.__name__}", value, 0.9)


def unfitted(data: Path, work: Path) -> Iterator[Figure]:
    for name, orientation in (
        ("leaf", "any"),
        ("hands", "any"),
        ("glyphs", "any"),
        ("glyphs", "upright"),
    ):
        collection = imgmotif.collect(data / name, orientation=orientation)
        value = sets.retrieval(collection, classes_of(collection), sets.TOP[name])
        yield Figure(f"Retrieval, {name}, {orientation}", value)
        yield Figure(
            f"Pair F-measure, {name}, {orientation}", pair_f_measure(data / name, collection)
        )


def feedback(data: Path, work: Path) -> Iterator[Figure]:
    """Precision at 20 on WANG, before and after each of the first 20 is marked by its class."""
    for method in ("auto", "qms"):
        collection = imgmotif.collect(data / "wang", method=method)
        shares = []
        for query in (item.path for item in collection.items[::5]):
            first = imgmotif.search(query, collection, top=20)
            right = [hit for hit in first if hit.path.parent == query.parent]
            wrong = [hit for hit in first if hit not in right]
            second = imgmotif.search(query, collection, top=20, relevant=right, irrelevant=wrong)
            shares.append([len(right), sum(hit.path.parent == query.parent for hit in second)])
        before, after = np.mean(shares, axis=0) / 20
        yield Figure(f"Feedback, {method}, before", before)
        yield Figure(f"Feedback, {method}, after one round", after, before + 0.02)


PARTS = {
    part.__name__: part
    for part in (retrieval, groups, planted, copies, invariance, unfitted, feedback)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--work", type=Path, help="keep the built experiments here")
    args = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.only:
            for name, value, floor in PARTS[part](args.data, args.work or Path(scratch)):
                low = floor is not None and not value >= floor
                failures += low
                print(f"{name:46} {value:.3f}", f"BELOW {floor}" * low, flush=True)
    sys.exit(1 if failures else 0)
