"""The one neighbour search, which every method and every job shares."""

from __future__ import annotations

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Array, Indices
from imgmotif.descriptors.method import Method, as_measure
from imgmotif.distance import Neighbors
from imgmotif.ranking.distinct import Distinct
from imgmotif.runtime import Job


class Ranker:
    def __init__(self, distinct: Distinct, method: Method, job: Job) -> None:
        self.distinct, self.job = distinct, job
        self.measure = as_measure(method.measure)

    def neighbours(self, k: int, chosen: Indices | None = None) -> Neighbors:
        """Up to k points for each point, or each chosen one, itself first."""
        self.job.report("Comparing")
        points, threads = self.distinct.points, self.job.threads
        k = min(k, len(points))
        if chosen is not None:
            return distance.nearest(points[chosen], points, self.measure, k=k, threads=threads)
        own = Neighbors(np.arange(len(points))[:, None], np.zeros((len(points), 1)))
        if k < 2:
            return own
        found = distance.nearest(points, None, self.measure, k=k - 1, threads=threads)
        return Neighbors(*(np.hstack(pair) for pair in zip(own, found, strict=True)))

    def search(self, queries: Array, k: int, radius: float | None) -> list[Neighbors]:
        """For each query, up to k points, and none beyond the radius."""
        points, threads = self.distinct.points, self.job.threads
        if len(points) == 0:
            return [Neighbors(np.empty(0, np.int64), np.empty(0))] * len(queries)
        if radius is None:
            found = distance.nearest(
                queries, points, self.measure, k=min(k, len(points)), threads=threads
            )
            return [Neighbors(*row) for row in zip(*found, strict=True)]
        rows, *pairs = distance.within(
            queries, points, self.measure, radius=radius, threads=threads
        )
        ends = np.searchsorted(rows, np.arange(1, len(queries)))
        split = (np.split(values, ends) for values in pairs)
        return [Neighbors(a[:k], b[:k]) for a, b in zip(*split, strict=True)]
