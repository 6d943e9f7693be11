"""The paper's motifs: the images with the most matches within a radius."""

from __future__ import annotations

import heapq
from collections.abc import Iterator

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Indices
from imgmotif.distance import Measure
from imgmotif.ranking.distinct import Distinct

# Match lists up to this long are kept, so memory stays linear; longer ones are found again.
_KEPT_MATCHES = 256


def motifs_within(
    distinct: Distinct, measure: Measure, radius: float, threads: int
) -> Iterator[Indices]:
    """Each motif's points, centre first. Later motifs are made of what earlier ones left."""
    if len(distinct) == 0:
        return
    points, weights = distinct.points, distinct.counts
    counts = weights + distance.count_within(
        points, None, measure, radius=radius, weights=weights, threads=threads
    )
    few = np.flatnonzero((counts > 1) & (counts <= _KEPT_MATCHES))
    kept: dict[int, Indices] = {}
    if len(few):
        pairs = distance.within(points[few], points, measure, radius=radius, threads=threads)
        lists = np.split(pairs.columns, np.searchsorted(pairs.rows, np.arange(1, len(few))))
        kept = dict(zip(few.tolist(), lists, strict=True))

    free = np.ones(len(points), bool)
    # Counts only fall, so one that is still the highest after a recount is the true highest.
    queue = [(-count, point) for point, count in enumerate(counts.tolist()) if count > 1]
    heapq.heapify(queue)
    while queue:
        _, centre = heapq.heappop(queue)
        if not free[centre]:
            continue
        matches = kept.get(centre)
        if matches is None:
            row = points[centre : centre + 1]
            matches = distance.within(points, row, measure, radius=radius, threads=threads).rows
        matches = matches[free[matches]]
        count = int(weights[matches].sum())
        if count < 2:
            continue
        if queue and (-count, centre) > queue[0]:
            heapq.heappush(queue, (-count, centre))
            continue
        free[matches] = False
        yield np.concatenate([[centre], matches[matches != centre]])
