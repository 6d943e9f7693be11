"""Whole jobs, from files to results, beside peers that only hash or decode the same files."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import imagehash
import numpy as np
import pdqhash
from PIL import Image

import imgmotif
import make_copies
import sets
from timing import Race, run

JOBS = {"find": imgmotif.find_motifs, "copies": imgmotif.find_copies}


def pdq(path: Path) -> object:
    return pdqhash.compute_dihedral(np.asarray(Image.open(path).convert("RGB")))


def dhash(path: Path) -> object:
    return imagehash.dhash(Image.open(path))


def decode(path: Path) -> object:
    return Image.open(path).load()


def decode_reduced(path: Path) -> object:
    """The least that any tool must do which looks at 128 × 128 pixels."""
    image = Image.open(path)
    image.draft(None, (128, 128))
    return image.load()


PEERS = {
    pdq: "PDQ, hashing only",
    dhash: "dHash, hashing only",
    decode: "Pillow, decoding only",
    decode_reduced: "Pillow, reduced decoding only",
}


def races(
    kind: str, paths: list[Path], peer: Callable[[Path], object], targets: tuple = (None, None)
) -> Iterator[Race]:
    for (command, job), target in zip(JOBS.items(), targets, strict=True):
        yield Race(
            f"`{command}`, {len(paths):,} {kind}",
            PEERS[peer],
            lambda: [peer(path) is None for path in paths],
            lambda threads, job=job: job(paths, threads=threads),
            target,
        )


def resaved(sources: list[Path], out: Path, convert: Callable, suffix: str) -> list[Path]:
    out.mkdir(parents=True, exist_ok=True)
    paths = [out / f"{number}{suffix}" for number in range(len(sources))]
    for source, path in zip(sources, paths, strict=True):
        if not path.exists():
            convert(Image.open(source)).save(path, **({"quality": 92} if suffix == ".jpg" else {}))
    return paths


def with_grain(image: Image.Image) -> Image.Image:
    """Enlarged to 16 megapixels, with grain, since decoding time follows the file's size."""
    pixels = np.asarray(image.resize((4896, 3264), Image.Resampling.BICUBIC), np.int16)
    grain = np.random.default_rng(0).integers(-6, 7, (*pixels.shape[:2], 1), np.int16)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))


def sixteen_bit(image: Image.Image) -> Image.Image:
    return Image.fromarray(np.asarray(image.convert("L").resize((1536, 1024)), np.uint16) * 257)


def all_races(data: Path, work: Path) -> Iterator[Race]:
    photos = make_copies.pictures(data / "wang")
    mixed = make_copies.pictures(sets.with_copies(data, work) / "images")
    yield from races("small JPEGs, with copies", mixed, pdq, (1, 2))
    yield from races("small JPEGs, with copies", mixed, decode_reduced)
    camera = make_copies.pictures(data / "camera")
    yield from races("camera JPEGs", camera, dhash, (4, 4))
    yield from races("camera JPEGs", camera, decode_reduced)
    grainy = resaved(photos[::63], work / "grainy", with_grain, ".jpg")
    yield from races("grainy 16-megapixel JPEGs", grainy, dhash)
    icons = resaved(photos, work / "icons", lambda image: image.resize((32, 32)), ".png")
    yield from races("32-pixel PNGs", icons, pdq)
    yield from races("PNGs", resaved(photos[::5], work / "png", Image.Image.copy, ".png"), decode)
    yield from races(
        "16-bit TIFFs", resaved(photos[::25], work / "tif", sixteen_bit, ".tif"), dhash
    )

    def start(*arguments: object) -> None:
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    yield Race(
        "The command `find`, 5 JPEGs",
        "Starting Python with NumPy and Pillow",
        lambda: start("-c", "import numpy, PIL.Image"),
        lambda threads: start("-m", "imgmotif", "find", *photos[:5], "--threads", threads),
        None,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, help="keep the built experiments here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(all_races(args.data, args.work or Path(scratch)), seconds=0)
