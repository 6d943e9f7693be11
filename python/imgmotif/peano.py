"""Peano scans: Quadrant Motif Scan (QMS) and the motif co-occurrence matrix (MCM).

Arrays are grey, (height, width), or RGB, (height, width, 3), and are taken as they are.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import _core, checks
from imgmotif.arrays import Array, Bytes, Doubles
from imgmotif.distance.measure import MOST_STRATA

__all__ = ["SCANS", "mcm", "peaks", "qms"]

SCANS = {
    "Z": (0, 1, 2, 3),
    "N": (0, 2, 1, 3),
    "U": (0, 2, 3, 1),
    "C": (0, 1, 3, 2),
    "gamma": (0, 3, 1, 2),
    "alpha": (0, 3, 2, 1),
}
"""The order in which each scan visits the quadrants, which are numbered row by row."""

NO_PEAK = 255
_TALLEST_BYTES = 65536


def qms(array: ArrayLike, strata: int = 5, *, uniformity: float = 35) -> Bytes:
    """A code for each block, stratum by stratum and row by row.

    `code % 6` is its place in `SCANS`, and `code >= 6` says that its quadrants' means span less
    than `uniformity`. Compare codes with `Measure("quadrant", credits=...)`.
    """
    checks.whole_number("strata", strata, 1, MOST_STRATA)
    return _core.quadrant_scans(
        _image(array), strata, checks.non_negative("uniformity", uniformity)
    )


def peaks(array: ArrayLike, count: int = 10) -> Bytes:
    """Up to `count` peaks of the grey histogram, highest first, for values from 0 to 255."""
    image = _image(array)
    if image.dtype != np.uint8:
        image = np.rint(image).clip(0, 255).astype(np.uint8)
    found = _core.histogram_peaks(image, checks.whole_number("count", count, 0, 255))
    return found[: np.count_nonzero(found != NO_PEAK)]


def mcm(array: ArrayLike, distance: int = 1) -> Doubles:
    """How often each scan of a 2 × 2 cell is followed by each other, `distance` cells to its right.

    The shape is (planes, 6, 6), and the sum is 1, or 0 for an image too small to hold a pair.
    """
    checks.whole_number("distance", distance, 1, 2**31)
    counts = _core.scan_pairs(_image(array), distance).reshape(-1, len(SCANS), len(SCANS))
    return counts / max(int(counts.sum()), 1)


def _image(array: ArrayLike) -> Array:
    image = checks.numeric("array", array, (2, 3))
    if image.ndim == 3 and image.shape[2] != 3:
        raise ValueError(f"array must be grey or RGB, not of the shape {image.shape}")
    if image.dtype == np.uint8 and len(image) <= _TALLEST_BYTES:
        return np.ascontiguousarray(image)
    if checks.peak("array", image) > 1e280:
        raise ValueError("array holds values above 1e280, whose sums would overflow")
    return np.ascontiguousarray(image, np.float64)
