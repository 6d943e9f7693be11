"""Descriptors in 64 bytes each, so that all those of a large index can be scanned quickly.

A sketch holds a descriptor's principal components, and the length of what they leave out. Two
sketches are then no further apart than their descriptors, so an unusual image is not missed.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Bytes, Floats
from imgmotif.ranking.whitening import one_blas_thread

COMPONENTS = 63


class Basis(NamedTuple):
    centre: Floats
    axes: Floats

    @classmethod
    def fit(cls, samples: Floats) -> Basis:
        centre = samples.mean(axis=0)
        with one_blas_thread():
            return cls(centre, np.linalg.svd(samples - centre, False).Vh[:COMPONENTS])

    def to_bytes(self) -> bytes:
        return np.vstack(self, dtype="<f4").tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes, length: int) -> Basis:
        rows = np.frombuffer(stored, "<f4").reshape(-1, length)
        return cls(rows[0], rows[1:])

    def project(self, rows: Floats) -> Floats:
        offsets = rows - self.centre
        with one_blas_thread():
            components = offsets @ self.axes.T
            rest = np.linalg.norm(offsets - components @ self.axes, axis=1)
        return np.column_stack([components, rest])


class Block(NamedTuple):
    """Projections rounded to bytes: each is about `lows + steps * codes[:, i]`."""

    lows: Floats
    steps: Floats
    squares: Floats
    """Of each one's distance from `lows`."""
    codes: Bytes

    @classmethod
    def of(cls, projections: Floats) -> Block:
        lows, steps = projections.min(axis=0), np.ptp(projections, axis=0) / 255 + 1e-30
        codes = np.rint((projections - lows) / steps).astype(np.uint8)
        return cls(lows, steps, np.square(codes * steps).sum(axis=1), codes.T)

    def to_bytes(self) -> bytes:
        return np.concatenate(self[:3], dtype="<f4").tobytes() + self.codes.tobytes()

    @classmethod
    def from_bytes(cls, stored: bytes, count: int, width: int) -> Block:
        reals = np.frombuffer(stored, "<f4", 2 * width + count)
        codes = np.frombuffer(stored, np.uint8, offset=reals.nbytes).reshape(width, count)
        return cls(reals[:width], reals[width : 2 * width], reals[2 * width :], codes)

    def squared_distances(self, projections: Floats) -> Array:
        offsets = projections - self.lows
        crossed = _core.weighted_rows(self.codes, -2 * offsets * self.steps)
        squared: Array = crossed + self.squares + np.square(offsets).sum(axis=1, keepdims=True)
        return squared
