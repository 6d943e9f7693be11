"""Which images are most like a given one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from imgmotif import checks
from imgmotif.api.describing import Inputs, Options, Run
from imgmotif.arrays import Indices
from imgmotif.descriptors.collection import Collection, Describer, External
from imgmotif.distance import Neighbors
from imgmotif.distance.measure import ELASTIC
from imgmotif.files import Images, Item, PathLike
from imgmotif.index.store import Index
from imgmotif.output.results import Hit, Hits
from imgmotif.ranking.cache import graph_of
from imgmotif.ranking.distinct import Distinct
from imgmotif.ranking.feedback import refine
from imgmotif.ranking.neighbours import item_neighbours
from imgmotif.ranking.ranker import SURROUNDINGS, Ranker

Marks = Item | PathLike | Iterable[Item | PathLike]


def search(
    query: Images | Collection,
    images: Inputs | Collection,
    *,
    top: int | None = None,
    radius: float | None = None,
    rerank: bool | None = None,
    relevant: Marks = (),
    irrelevant: Marks = (),
    **options: Unpack[Options],
) -> Hits:
    """The images most like a query, or like each of many: the `top` 10, or all within `radius`.

    `rerank` lets the collection's own neighbour graph improve the order, so that distances need
    not rise down the list. It is on for the method "auto", unless there is a radius.
    `relevant` and `irrelevant` are earlier hits, or their paths, and refine a search for one query.
    With `objects`, each query is taken as one object.
    """
    run = Run(**options)
    if top is not None:
        top = checks.whole_number("top", top, 1, 2**62)
    if radius is not None:
        radius = checks.non_negative("radius", radius)
    # The queries go first, so that a bad one is reported before the long part of the job.
    describer = run.describer(images)
    queries = _queries(run, query, describer)
    marks = _listed(relevant), _listed(irrelevant)
    if any(marks) and (len(queries) != 1 or radius is not None):
        raise checks.ArgumentError("relevant and irrelevant need a single query and no radius")
    near = None
    if isinstance(images, Index) and radius is None and not any(marks):
        near = images.read_near(
            queries.descriptors, max(2 * (top or 0), SURROUNDINGS), describer, run.job
        )
    collection = Collection.from_results(near[0], describer) if near else run.collect(images)
    lengths = queries.descriptors.shape[1], collection.descriptors.shape[1]
    if len(collection) and lengths[0] != lengths[1] and collection.measure.name not in ELASTIC:
        raise ValueError("the query has {} values, but each image has {}".format(*lengths))
    distinct, graph = graph_of(collection, run.job)
    ranker = Ranker(graph, rerank)
    limit = top or (10 if radius is None else len(collection))
    if any(marks):
        right, wrong = (_points_of(marked, collection, distinct) for marked in marks)
        found = [refine(ranker, queries.descriptors, right, wrong, limit)]
    else:
        found = ranker.search(queries.descriptors, limit, radius, excerpt=near is not None)
    hits = []
    for asked, (points, distances) in zip(queries.items, found, strict=True):
        items, positions = distinct.expand(points, limit)
        hits += [
            Hit(**collection.items[item].place(), distance=apart, rank=rank, query=asked)
            for rank, (item, apart) in enumerate(
                zip(items.tolist(), distances[positions].tolist(), strict=True), 1
            )
        ]
    return Hits(
        images=near[1] if near else len(collection),
        matches=tuple(hits),
        queries=queries.items,
        notes=run.job.notes,
        skipped=[*queries.skipped, *collection.skipped],
        settings=run.settings(collection.method) | {"top": top, "radius": radius},
    )


def _listed(marks: Marks) -> list[Item | PathLike]:
    return [marks] if isinstance(marks, Item | str | os.PathLike) else list(marks)


def _points_of(
    marked: list[Item | PathLike], collection: Collection, distinct: Distinct
) -> Indices:
    def key(item: Item) -> tuple[object, ...]:
        return item.path and os.path.abspath(item.path), item.index, item.page, item.box

    items = [entry if isinstance(entry, Item) else Item(path=Path(entry)) for entry in marked]
    names = {item.path.name for item in items if item.path}
    known = {
        key(item): number
        for number, item in enumerate(collection.items)
        if item.path is None or item.path.name in names
    }
    if missing := [item.label for item in items if key(item) not in known]:
        raise checks.ArgumentError(f"a marked image is not in the collection: {missing[0]}")
    return np.unique(distinct.point_of[[known[key(item)] for item in items]])


def _queries(run: Run, query: Images | Collection, describer: Describer) -> Collection:
    if isinstance(query, Collection):
        if len(query) == 0:
            raise ValueError("the query holds no image")
        is_external = isinstance(describer.method, External)
        return query if is_external else query.compared_by(describer.method)
    whole = replace(describer, objects="none" if describer.objects == "none" else "all")
    queries = Collection.from_results(run.results(query, whole), whole)
    if len(queries) == 0:
        causes = (f"the query {entry.label}: {entry.reason}" for entry in queries.skipped)
        raise ValueError(next(causes, f"the query holds no image: {query}"))
    return queries


def neighbors(
    images: Inputs | Collection,
    *,
    k: int | None = None,
    rerank: bool | None = None,
    **options: Unpack[Options],
) -> Neighbors:
    """Indices and distances, both (n, k), of each image's neighbours, with itself first.

    Rows and indices follow the order of `describe`. By default k is 10, or n if that is less.
    `rerank` is as for `search`.
    """
    run = Run(**options)
    if k is not None:
        checks.whole_number("k", k, 1)
    collection = run.collect(images, in_order=True)
    if k is None or len(collection) == 0:
        k = k or min(10, len(collection))
    else:
        checks.whole_number("k", k, 1, len(collection))
    distinct, graph = graph_of(collection, run.job)
    return item_neighbours(distinct, Ranker(graph, rerank).neighbours(k), k)
