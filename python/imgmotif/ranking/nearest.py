"""Nearest neighbours among points: exactly or by cells, here or on a cluster."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Array, Indices
from imgmotif.distance import Measure, Neighbors
from imgmotif.ranking import cells
from imgmotif.runtime import Job

EUCLIDEAN = Measure("euclidean")
# Fewer queries than this do not repay the making of cells.
_FEWEST_QUERIES = 8192
_BLOCK = 4096

Block = tuple[Indices, Indices]


def nearest(queries: Array | None, points: Array, measure: Measure, k: int, job: Job) -> Neighbors:
    """Up to k points for each query or, without queries, up to k others for each point."""
    job.report("Comparing")
    rows, own = (points, True) if queries is None else (queries, False)
    k = min(k, len(points) - own)
    if k < 1 or len(rows) == 0:
        return Neighbors(np.empty((len(rows), 0), np.int64), np.empty((len(rows), 0)))
    large = len(points) > cells.EXACT_LIMIT and len(rows) >= _FEWEST_QUERIES
    if large and not job.exact and measure.name in cells.MEASURES and k <= cells.POINTS_PER_CELL:
        job.approximate = True
        blocks: Iterable[Block] = _cell_blocks(rows, points, measure, k + own, job)
    elif job.client is not None:
        blocks = itertools.product(_parts(len(rows)), _parts(len(points)))
    else:
        return distance.nearest(rows, None if own else points, measure, k=k, threads=job.threads)
    found = _search_blocks(rows, points, blocks, measure, k + own, job)
    return without(np.arange(len(rows)), found) if own else found


def without(own: Indices, found: Neighbors) -> Neighbors:
    """Each row less its own point, or less its last if that is not there."""
    order = np.argsort(found.indices == own[:, None], axis=1, kind="stable")[:, :-1]
    return found.part(np.s_[np.arange(len(own))[:, None], order])


def spread(count: int, most: int) -> Indices:
    """Up to `most` evenly spaced indices. Points are in order of content, so this is a sample."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)


def _parts(count: int) -> list[Indices]:
    return np.array_split(np.arange(count), -(-count // _BLOCK))


def _cell_blocks(rows: Array, points: Array, measure: Measure, k: int, job: Job) -> Iterator[Block]:
    count = len(points) // cells.POINTS_PER_CELL
    samples = points[spread(len(points), count * cells.SAMPLES_PER_CELL)]
    layout = cells.Cells.fit(samples, measure, count, job.threads)
    probed = layout.nearest(rows, cells.PROBES, job.threads)
    homes = probed[:, 0] if rows is points else layout.nearest(points, 1, job.threads)[:, 0]
    # A row whose cells hold too few points is compared with all of them.
    enough = np.bincount(homes, minlength=count)[probed].sum(axis=1) >= k
    if not enough.all():
        yield np.flatnonzero(~enough), np.arange(len(points))
    visitors = _by_cell(
        probed[enough].ravel(), np.flatnonzero(enough).repeat(probed.shape[1]), count
    )
    for block in zip(visitors, _by_cell(homes, np.arange(len(points)), count), strict=True):
        if all(map(len, block)):
            yield block


def _by_cell(cell_of: Indices, values: Indices, count: int) -> list[Indices]:
    ends = np.bincount(cell_of, minlength=count).cumsum()
    return np.split(values[np.argsort(cell_of, kind="stable")], ends[:-1])


def _search_blocks(
    rows: Array, points: Array, blocks: Iterable[Block], measure: Measure, k: int, job: Job
) -> Neighbors:
    """Each block is a task that carries its own data, so any worker can take it, or retake it."""
    best = Neighbors(np.full((len(rows), k), len(points)), np.full((len(rows), k), np.inf))
    tasks = ((asking, held, rows[asking], points[held], measure, k) for asking, held in blocks)
    for asking, found in job.spread(_search_block, tasks):
        improves = found.distances[:, 0] <= best.distances[asking, -1]
        asking, found = asking[improves], found.part(improves)
        indices = np.hstack([best.indices[asking], found.indices])
        distances = np.hstack([best.distances[asking], found.distances])
        order = np.s_[np.arange(len(asking))[:, None], np.lexsort((indices, distances))[:, :k]]
        best.indices[asking], best.distances[asking] = indices[order], distances[order]
    return best


def _search_block(
    task: tuple[Indices, Indices, Array, Array, Measure, int],
) -> tuple[Indices, Neighbors]:
    asking, held, rows, points, measure, k = task
    found = distance.nearest(rows, points, measure, k=min(k, len(points)), threads=1)
    return asking, Neighbors(held[found.indices], found.distances)
