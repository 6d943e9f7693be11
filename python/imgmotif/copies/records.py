"""The core's fingerprints and evidence, as NumPy records. The fields are explained in the core."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Bytes, Doubles

THUMBNAIL_SIDE = 88
# Above this, what lies beyond the other picture is a border or a page.
FRAMED = 0.52

FINGERPRINT = np.dtype([
    ("keypoints", "V2048"), ("height", "u2"), ("width", "u2"), ("count", "u2"), ("noise", "u2"),
    ("blockiness", "u2"), ("crispness", "u2"), ("spare", "V4"), ("chroma", "i1", (8, 8, 2)),
    ("thumbnail", "u1", THUMBNAIL_SIDE**2),
])  # fmt: skip

_PAIRED = ("covered", "filled", "shared", "beyond", "framed", "clipped")
EVIDENCE = np.dtype([
    ("map", "f8", (2, 3)), ("negative", "f8"), ("bent", "f8"), ("agreement", "f8"),
    ("support", "f8"), ("matched", "f8"), ("cells", "f8"), ("conflict", "f8"), ("covered", "f8", 2),
    ("filled", "f8", 2), ("graphic", "f8"), ("paper", "f8"), ("shared", "f8", 2),
    ("beyond", "f8", 2), ("framed", "f8", 2), ("sharpness", "f8"),
    ("tone_change", "f8"), ("worst_cell", "f8"), ("largest_gap", "f8"), ("marked", "f8"),
    ("one_ink", "f8"), ("elongation", "f8"), ("clipped", "f8", 2),
])  # fmt: skip


@dataclass(frozen=True)
class Fingerprint:
    """Describes an image for finding its copies. Fingerprints have no distance."""

    name: ClassVar[str] = "copies"
    version: ClassVar[int] = 1
    size: ClassVar[int] = 128
    measure: ClassVar[str] = "euclidean"

    def describe(self, pixels: Bytes, /) -> Bytes:
        return _core.fingerprint(pixels)


def as_evidence(rows: Doubles) -> Array:
    return rows.view(EVIDENCE)[:, 0]


def square(maps: Doubles) -> Doubles:
    """Affine maps as 3 × 3 matrices, which can be multiplied and inverted."""
    return np.concatenate([maps, np.broadcast_to([0, 0, 1], (*maps.shape[:-2], 1, 3))], axis=-2)


def reversed_evidence(evidence: Array) -> Array:
    """The same findings, with the two pictures trading places."""
    other = evidence.copy()
    for name in _PAIRED:
        other[name] = evidence[name][:, ::-1]
    other["map"] = np.linalg.inv(square(evidence["map"]))[:, :2]
    other["sharpness"] *= -1
    other["marked"] *= -1
    return other
