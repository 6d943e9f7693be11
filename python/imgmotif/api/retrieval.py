"""Which images are most like a given one."""

from __future__ import annotations

from typing import Unpack

from imgmotif import checks
from imgmotif.api.describing import Options, Run
from imgmotif.descriptors.collection import Collection, Describer, External
from imgmotif.descriptors.method import Method
from imgmotif.descriptors.registry import settings_of
from imgmotif.distance import Neighbors
from imgmotif.files import Images
from imgmotif.output.results import Hit, Hits
from imgmotif.ranking.cache import graph_of
from imgmotif.ranking.neighbours import item_neighbours
from imgmotif.ranking.ranker import Ranker


def search(
    query: Images | Collection,
    images: Images | Collection,
    *,
    top: int | None = None,
    radius: float | None = None,
    rerank: bool | None = None,
    **options: Unpack[Options],
) -> Hits:
    """The images most like a query, or like each of many: the `top` 10, or all within `radius`.

    `rerank` lets the collection's own neighbour graph improve the order, so that distances need
    not rise down the list. It is on for the method "auto", unless there is a radius.
    With `objects`, each query is taken as one object.
    """
    run = Run(**options)
    if top is not None:
        checks.whole_number("top", top, 1)
    if radius is not None:
        radius = checks.non_negative("radius", radius)
    # The queries go first, so that a bad one is reported before the long part of the job.
    if isinstance(images, Collection):
        collection = run.collect(images)
        queries = _queries(run, query, collection.method, collection.objects)
    else:
        queries = _queries(run, query, run.method(), run.objects)
        collection = run.collect(images)
    distinct, graph = graph_of(collection, run.job)
    ranker = Ranker(graph, rerank)
    limit = top or (10 if radius is None else len(collection))
    hits = []
    for asked, (points, distances) in zip(
        queries.items, ranker.search(queries.descriptors, limit, radius), strict=True
    ):
        items, positions = distinct.expand(points, limit)
        hits += [
            Hit(**collection.items[item].place(), distance=apart, rank=rank, query=asked)
            for rank, (item, apart) in enumerate(
                zip(items.tolist(), distances[positions].tolist(), strict=True), 1
            )
        ]
    return Hits(
        images=len(collection),
        matches=tuple(hits),
        queries=queries.items,
        skipped=[*queries.skipped, *collection.skipped],
        settings=settings_of(collection.method) | {"top": top, "radius": radius},
    )


def _queries(run: Run, query: Images | Collection, method: Method, objects: bool) -> Collection:
    if isinstance(query, Collection):
        return query if isinstance(method, External) else query.compared_by(method)
    describer = Describer(method, "all" if objects else "none", run.max_pixels)
    queries = run.describe(query, describer, in_order=False)
    if len(queries) == 0:
        causes = (f"the query {entry.label}: {entry.reason}" for entry in queries.skipped)
        raise ValueError(next(causes, f"the query holds no image: {query}"))
    return queries


def neighbors(
    images: Images | Collection,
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
