"""The main job: what recurs in a collection."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from imgmotif import checks, distance
from imgmotif.api.describing import Inputs, Options, Run
from imgmotif.arrays import Indices
from imgmotif.descriptors.collection import Collection
from imgmotif.grouping.levels import LEVELS, motifs_of
from imgmotif.grouping.radius import motifs_within
from imgmotif.output.results import Group, Match, Motifs
from imgmotif.ranking.cache import graph_of
from imgmotif.ranking.distinct import Distinct
from imgmotif.ranking.graph import Graph


def find_motifs(
    images: Inputs | Collection,
    *,
    top: int | None = None,
    radius: float | None = None,
    grouping: str | None = None,
    **options: Unpack[Options],
) -> Motifs:
    """Groups of look-alike images, the largest first. No image is in two of them.

    `grouping` is "tight", "normal" (the default) or "loose"; each level's groups lie within the
    next one's. With a `radius` instead, a motif is an image and all within that distance of it.
    """
    run = Run(**options)
    if top is not None:
        checks.whole_number("top", top, 1)
    if radius is not None:
        radius = checks.non_negative("radius", radius)
        if grouping is not None:
            raise checks.ArgumentError(f"give radius={radius} or grouping={grouping!r}, not both")
    else:
        grouping = checks.one_of("grouping", "normal" if grouping is None else grouping, LEVELS)
    collection = run.collect(images)
    distinct, graph = graph_of(collection, run.job, featureless=False)
    if radius is None:
        found = motifs_of(graph, distinct.counts, str(grouping))
    else:
        found = list(motifs_within(distinct, collection.measure, radius, run.job.threads))
    return Motifs(
        images=len(collection),
        groups=tuple(
            Group(rank, _members(collection, distinct, points))
            for rank, points in enumerate(found[:top], 1)
        ),
        closest_pair=_closest_pair(collection, distinct, graph),
        featureless=[collection.items[i] for i in np.flatnonzero(collection.featureless).tolist()],
        notes=run.job.notes,
        skipped=collection.skipped,
        settings=run.settings(collection.method)
        | {"grouping": grouping, "radius": radius, "objects": collection.objects},
    )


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
    collection: Collection, distinct: Distinct, graph: Graph
) -> tuple[Match, Match] | None:
    if len(distinct.items) < 2:
        return None
    if distinct.counts.max() > 1:
        points = np.array([distinct.counts.argmax()])
    else:
        nearest = int(graph.plain.distances[:, 0].argmin())
        points = np.array([nearest, graph.plain.indices[nearest, 0]])
    first, second, *_ = _members(collection, distinct, points)
    return first, second
