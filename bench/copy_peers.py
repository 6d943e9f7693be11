"""Copy recall beside perceptual hashes, each of which is given its best threshold in hindsight."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import imagehash
import numpy as np
import pdqhash
from PIL import Image

import imgmotif
import score
import sets

PRECISION = 0.99
# Each gives one row of bits for each orientation that it tries.
HASHES = {
    "dHash": lambda image: [imagehash.dhash(image).hash.ravel()],
    "pHash": lambda image: [imagehash.phash(image).hash.ravel()],
    "PDQ, 8 orientations": lambda image: pdqhash.compute_dihedral(np.asarray(image))[0],
}


def best_score(bits: np.ndarray, groups: np.ndarray) -> score.Score:
    """The highest recall at the wanted precision."""
    signs = bits.astype(np.float32) * 2 - 1
    agreement = np.max([turn @ signs[:, 0].T for turn in signs.swapaxes(0, 1)], axis=0)
    pairs = np.triu_indices(len(groups), 1)
    agreement, same = np.maximum(agreement, agreement.T)[pairs], np.equal.outer(groups, groups)
    hits = (same[pairs][agreement >= threshold] for threshold in np.unique(agreement))
    scores = (score.Score(hit.mean(), hit.sum() / same[pairs].sum()) for hit in hits)
    return next((s for s in scores if s.precision >= PRECISION), score.Score(1, 0))


def compare(folder: Path) -> None:
    truth = score.read_column(folder / "truth.csv", "group")
    groups = np.unique(list(truth.values()), return_inverse=True)[1]
    for name, bits_of in HASHES.items():
        bits = np.array([bits_of(Image.open(path).convert("RGB")) for path in truth])
        print(f"{folder.name:12} {name:20} {best_score(bits, groups)}", flush=True)
    found = [[member.path for member in group] for group in imgmotif.find_copies(list(truth))]
    print(f"{folder.name:12} {'imgmotif':20} {score.score_pairs(found, truth)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, help="keep the built experiments here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for hard in (False, True):
            compare(sets.with_copies(args.data, args.work or Path(scratch), hard))
