"""Divides a large collection into cells, so that a search need look in only a few."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Array, Floats, Indices
from imgmotif.distance import Measure

# Below this many points, comparing everything is quicker.
EXACT_LIMIT = 30_000
# Each measure's space. Canberra compares ratios, as a difference of logarithms does.
MEASURES: dict[str, Callable[[Array], Array]] = {
    "euclidean": np.asarray,
    "manhattan": np.asarray,
    "canberra": lambda rows: np.arcsinh(rows * 1e6),
}
POINTS_PER_CELL = 256
SAMPLES_PER_CELL = 32
PROBES = 24


class Cells(NamedTuple):
    centres: Floats
    measure: Measure

    @classmethod
    def fit(cls, samples: Array, measure: Measure, count: int, threads: int) -> Cells:
        """By k-means, from a sample of the points."""
        import faiss
        from threadpoolctl import threadpool_limits

        means = faiss.Kmeans(samples.shape[1], count, niter=5, seed=0, min_points_per_centroid=1)
        with threadpool_limits(threads):
            means.train(coordinates(samples, measure))
        return cls(np.asarray(means.centroids, np.float32), measure)

    def nearest(self, rows: Array, probes: int, threads: int) -> Indices:
        """The cells to look in for each row, its own first."""
        places, k = coordinates(rows, self.measure), min(probes, len(self.centres))
        return distance.nearest(places, self.centres, k=k, threads=threads).indices


def coordinates(rows: Array, measure: Measure) -> Floats:
    """A space in which Euclidean distance roughly follows the measure."""
    return np.asarray(MEASURES[measure.name](rows), np.float32)
