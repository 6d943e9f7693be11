"""Time, memory and accuracy as a collection grows. The pictures are drawn once, into WORK."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import imgmotif
import make_scenes
import score
import sets

SIZE, SMALL_SIZE = (192, 128), (64, 48)


def measured(*arguments: object) -> tuple[dict, float]:
    """Runs the command, and prints its time and peak memory."""
    command = [sys.executable, "-m", "imgmotif", *map(str, arguments), "--format", "json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    seconds, result = time.perf_counter() - start, json.loads(output)
    print(
        f"{arguments[0]}, {result['images']:,} images: {seconds:.2f} s, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:,.0f} MB",
        flush=True,
    )
    return result, seconds


def growth(args: argparse.Namespace) -> None:
    """The edited photographs, among more and more drawn pictures."""
    photos = sets.with_copies(args.data, args.work)
    truth = score.read_column(photos / "truth.csv", "group")
    drawn = make_scenes.build(args.work / "scenes", 98_000, SIZE)
    for command in ("find", "copies"):
        times = []
        for folders in (drawn[:8], drawn):
            result, seconds = measured(command, photos / "images", *folders)
            times.append(seconds)
            if command == "copies":
                groups = score.read_groups(result)
                singles = {path: str(path) for group in groups for path in group}
                print(" ", score.score_pairs(groups, singles | truth))
        print(f"  {times[1] / times[0]:.1f}× the time")


def repeats(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        picture = make_scenes.scene(0, SIZE)
        for count in (2000, 20_000):
            for number in range(count):
                picture.save(Path(folder, f"{number}.jpg"))
            for command in ("find", "copies"):
                groups = measured(command, folder)[0]["groups"]
                print("  groups of", [len(group["members"]) for group in groups])


def update(args: argparse.Namespace) -> None:
    folders = make_scenes.build(args.work / "scenes", 20_000, SIZE)
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "scenes.imx")
        built, updated = measured("index", index, *folders)[1], measured("index", index)[1]
        print(f"  the update is {built / updated:.0f}× faster; {index.stat().st_size:,} bytes")


def search(args: argparse.Namespace) -> None:
    index = imgmotif.Index(args.work / f"small-scenes-{args.stored}.imx")
    if not index.path.exists() or len(index) < args.stored:
        index.add(
            make_scenes.build(args.work / "small-scenes", args.stored, SMALL_SIZE), methods="auto"
        )
    seconds, shared = {False: [], True: []}, []
    for number in range(args.queries):
        # Each query is of a family of its own, which is the hard case.
        query, found = make_scenes.scene(10**9 + number * make_scenes.FAMILY, SMALL_SIZE), {}
        for exact in seconds:
            start = time.perf_counter()
            found[exact] = {hit.path for hit in imgmotif.search(query, index, exact=exact)}
            seconds[exact].append(time.perf_counter() - start)
        shared.append(len(found[False] & found[True]) / 10)
    quick, slow = np.median(seconds[False]), np.median(seconds[True])
    print(
        f"search, {args.stored:,} images: {quick:.3f} s, {slow / quick:.1f}× faster than the "
        f"exact scan, with {np.mean(shared):.1%} of its top 10"
    )


PARTS = {part.__name__: part for part in (growth, repeats, update, search)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--stored", type=int, default=1_000_000, help="images to search among")
    parser.add_argument("--queries", type=int, default=20)
    arguments = parser.parse_args()
    for part in arguments.only:
        PARTS[part](arguments)
