"""Nearest neighbours among points, for the stages that build on them."""

from __future__ import annotations

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Array
from imgmotif.distance import Measure, Neighbors
from imgmotif.runtime import Job

EUCLIDEAN = Measure("euclidean")


def nearest(queries: Array | None, points: Array, measure: Measure, k: int, job: Job) -> Neighbors:
    """Up to k points for each query or, without queries, up to k others for each point."""
    job.report("Comparing")
    rows, columns = (points, None) if queries is None else (queries, points)
    k = min(k, len(points) - (queries is None))
    if k < 1 or len(rows) == 0:
        return Neighbors(np.empty((len(rows), 0), np.int64), np.empty((len(rows), 0)))
    return distance.nearest(rows, columns, measure, k=k, threads=job.threads)
