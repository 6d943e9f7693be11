"""Learns from a collection which differences between descriptors matter in it.

Near neighbours mostly show the same thing, so the directions in which they differ are noise.
Shrinking those directions leaves the ones that tell things apart.
"""

from __future__ import annotations

import functools
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from imgmotif.arrays import Array, Floats
from imgmotif.distance import Neighbors

NEIGHBOURS = 5
MOST_SAMPLES = 4000
_PART = 8192


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keeps sums in one order, so that results do not depend on the number of cores."""
    limit: AbstractContextManager[Any] = _blas().limit(limits=1, user_api="blas")
    return limit


@functools.cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class Whitening(NamedTuple):
    centre: Floats
    matrix: Floats

    @classmethod
    def fit(cls, samples: Floats, points: Floats, near: Neighbors, dimensions: int) -> Whitening:
        """From samples and their neighbours among the points."""
        squares = near.distances**2
        weights = np.exp(-squares / (squares.mean(axis=1, keepdims=True) + 1e-30)).astype("f4")
        centre = samples.mean(axis=0)
        with one_blas_thread():
            noise = np.zeros((samples.shape[1],) * 2)
            for rank in range(near.indices.shape[1]):
                gaps = (samples - points[near.indices[:, rank]]) * weights[:, rank, None]
                noise += gaps.T @ gaps
            # The fewer the samples, the less their estimate is trusted.
            caution = 0.0015 * (1 + 500 / len(samples))
            noise += (caution * np.trace(noise) + 1e-30) * np.eye(len(noise))
            shrink = _inverted(np.linalg.cholesky(noise / np.trace(noise))).T.astype("f4")
            white = (samples - centre) @ shrink
            _, axes = np.linalg.eigh((white.T @ white).astype(np.float64))
            return cls(centre, shrink @ axes[:, : -dimensions - 1 : -1].astype("f4"))

    def apply(self, rows: Array) -> Floats:
        """Unit vectors: how far out a point lies says little, and its direction much."""
        out = np.empty((len(rows), self.matrix.shape[1]), np.float32)
        with one_blas_thread():
            for at in range(0, len(rows), _PART):
                out[at : at + _PART] = unit((rows[at : at + _PART] - self.centre) @ self.matrix)
        return out


def _inverted(lower: Array) -> Array:
    """By halves, since NumPy's own inverse makes no use of a triangle's zeros."""
    if (half := len(lower) // 2) < 32:
        return np.linalg.inv(lower)
    top, bottom = _inverted(lower[:half, :half]), _inverted(lower[half:, half:])
    return np.block([[top, lower[:half, half:]], [-bottom @ lower[half:, :half] @ top, bottom]])


def unit(rows: Array) -> Floats:
    scaled: Floats = (rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-30)).astype("f4")
    return scaled
