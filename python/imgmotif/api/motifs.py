"""The main job: what recurs in a collection."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from imgmotif import checks, distance
from imgmotif.api.describing import Options, Run
from imgmotif.arrays import Indices
from imgmotif.descriptors.collection import Collection
from imgmotif.descriptors.registry import settings_of
from imgmotif.distance import Neighbors
from imgmotif.files import Images
from imgmotif.grouping.radius import motifs_within
from imgmotif.output.results import Group, Match, Motifs
from imgmotif.ranking.distinct import Distinct
from imgmotif.ranking.ranker import Ranker


def find_motifs(
    images: Images | Collection,
    *,
    top: int | None = None,
    radius: float | None = None,
    **options: Unpack[Options],
) -> Motifs:
    """Groups of look-alike images, the largest first. No image is in two of them.

    With a `radius`, a motif is an image and all those within that distance of it.
    """
    run = Run(**options)
    if top is not None:
        checks.whole_number("top", top, 1)
    if radius is not None:
        radius = checks.non_negative("radius", radius)
    collection = run.collect(images)
    distinct = Distinct.of(collection, np.flatnonzero(~collection.featureless))
    ranker = Ranker(distinct, collection.method, run.job)
    near = ranker.neighbours(2)
    found = motif_points(ranker, "normal", radius)
    return Motifs(
        images=len(collection),
        groups=tuple(
            Group(rank, _members(collection, distinct, points))
            for rank, points in enumerate(found[:top], 1)
        ),
        closest_pair=_closest_pair(collection, distinct, near),
        featureless=[collection.items[i] for i in np.flatnonzero(collection.featureless).tolist()],
        skipped=collection.skipped,
        settings=settings_of(collection.method) | {"radius": radius},
    )


def motif_points(ranker: Ranker, grouping: str, radius: float | None) -> list[Indices]:
    distinct = ranker.distinct
    if radius is None:
        radius = float(np.median(ranker.neighbours(6).distances[:, -1])) if len(distinct) else 0.0
    return list(motifs_within(distinct, ranker.measure, radius, ranker.job.threads))


def _members(collection: Collection, distinct: Distinct, points: Indices) -> tuple[Match, ...]:
    """The items at these points, by distance from the first."""
    rows = distinct.points[points]
    distances = distance.cdist(rows[:1], rows, collection.measure, threads=1)[0]
    order = np.concatenate([[0], 1 + np.lexsort((points[1:], distances[1:]))])
    items, positions = distinct.expand(points[order])
    return tuple(
        Match.of(collection.items[item], apart)
        for item, apart in zip(items.tolist(), distances[order][positions].tolist(), strict=True)
    )


def _closest_pair(
    collection: Collection, distinct: Distinct, near: Neighbors
) -> tuple[Match, Match] | None:
    if len(distinct.items) < 2:
        return None
    if distinct.counts.max() > 1:
        points = np.array([distinct.counts.argmax()])
    else:
        points = near.indices[near.distances[:, 1].argmin(), :2]
    first, second, *_ = _members(collection, distinct, points)
    return first, second
