#!/usr/bin/env python3
"""Score the groups in imgmotif's JSON, read from standard input, against the truth.

copies, classes: precision and recall over pairs of images that share a group.
planted: the same over images, taking for each motif the group that overlaps it best.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import sys
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

Groups = list[list[Path]]


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f_measure(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    def __str__(self) -> str:
        return f"precision {self.precision:.3f} recall {self.recall:.3f} F {self.f_measure:.3f}"


def read_groups(result: dict[str, Any]) -> Groups:
    groups = [[Path(m["path"]).resolve() for m in g["members"]] for g in result["groups"]]
    paths = [path for group in groups for path in group]
    if len(paths) != len(set(paths)):
        raise ValueError("an image is listed twice")
    return groups


def read_column(truth: Path, column: str) -> dict[Path, str]:
    images = truth.resolve().parent / "images"
    with truth.open(newline="") as rows:
        return {images / row["file"]: row[column] for row in csv.DictReader(rows)}


def read_folders(root: Path) -> dict[Path, str]:
    return {path.resolve(): path.parent.name for path in root.glob("*/*")}


def count_pairs(labels: Iterable[Hashable]) -> int:
    return sum(math.comb(size, 2) for size in Counter(labels).values())


def score_pairs(groups: Groups, truth: dict[Path, str]) -> Score:
    right = sum(count_pairs(truth[path] for path in group) for group in groups)
    claimed = sum(math.comb(len(group), 2) for group in groups)
    return Score(right / claimed if claimed else 1.0, right / count_pairs(truth.values()))


def score_planted(groups: Groups, truth: dict[Path, str]) -> Score:
    sizes = Counter(motif for motif in truth.values() if motif)
    right = claimed = 0
    for motif, size in sizes.items():
        overlaps = [(sum(truth[path] == motif for path in g), len(g)) for g in groups]
        hits, members = max(overlaps, key=lambda o: o[0] / (o[1] + size), default=(0, 0))
        right, claimed = right + hits, claimed + members
    return Score(right / claimed if claimed else 1.0, right / sizes.total())


def found_by_edit(groups: Groups, truth: Path) -> dict[str, float]:
    """For each edit, the share of its copies that are grouped with their original."""
    source, edit = read_column(truth, "group"), read_column(truth, "edit")
    found: Counter[str] = Counter()
    for group in groups:
        originals = {source[path] for path in group if edit[path] == "original"}
        found.update(edit[path] for path in group if source[path] in originals)
    totals = Counter(name for name in edit.values() if name != "original")
    return {name: found[name] / total for name, total in sorted(totals.items())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["copies", "planted", "classes"])
    parser.add_argument("truth", type=Path, help="truth.csv, or for classes the labelled folder")
    args = parser.parse_args()
    reported = read_groups(json.load(sys.stdin))
    if args.kind == "copies":
        print(
            *(f"{name}={share:.2f}" for name, share in found_by_edit(reported, args.truth).items())
        )
        print(score_pairs(reported, read_column(args.truth, "group")))
    elif args.kind == "planted":
        print(score_planted(reported, read_column(args.truth, "motif")))
    else:
        print(score_pairs(reported, read_folders(args.truth)))
