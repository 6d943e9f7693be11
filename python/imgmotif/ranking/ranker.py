"""The one neighbour search, which every method and every job shares."""

from __future__ import annotations

import numpy as np

from imgmotif import _core, checks, distance
from imgmotif.arrays import Array, Doubles, Indices
from imgmotif.distance import Neighbors
from imgmotif.ranking.graph import REACH, Graph
from imgmotif.ranking.nearest import nearest, without

# How many candidates diffusion reorders; the rest follow in order of distance.
_DEPTH = 256
# In a larger collection, a search learns from the query's surroundings alone.
_MOST_FOR_ONE_GRAPH, SURROUNDINGS = 20_000, 800
_CANDIDATES_AT_ONCE = 2**22


class Ranker:
    """Ranks points by distance and, with `rerank`, by how the graph leads to them."""

    def __init__(self, graph: Graph, rerank: bool | None = None) -> None:
        self.graph, self.points, self.job = graph, graph.points, graph.job
        default = getattr(graph.method, "name", None) == "auto"
        self.rerank = default if rerank is None else checks.flag("rerank", rerank)

    def neighbours(self, k: int, chosen: Indices | None = None) -> Neighbors:
        """Up to k points for each point, or each chosen one, itself first."""
        own = np.arange(len(self.points)) if chosen is None else chosen
        if self.diffuses:
            found = self._reranked(self.points, self.graph.space, own, k, members=True)
        else:
            queries = None if chosen is None else self.points[chosen]
            found = nearest(
                queries, self.points, self.graph.measure, k - (chosen is None), self.job
            )
        return _led_by(own, found, min(k, len(self.points)))

    def search(
        self, queries: Array, k: int, radius: float | None = None, *, excerpt: bool = False
    ) -> list[Neighbors]:
        """For each query, up to k points, and none beyond the radius.

        An `excerpt` is the queries' surroundings in a large collection, and is ranked as that is.
        """
        if radius is not None and len(self.points):
            return self._within(queries, k, radius)
        if self.rerank and (excerpt or len(self.points) > _MOST_FOR_ONE_GRAPH):
            around = nearest(
                queries, self.points, self.graph.measure, max(k, SURROUNDINGS), self.job
            )
            return [self._among(*row, k) for row in zip(queries, around.indices, strict=True)]
        if self.diffuses:
            chosen = np.arange(len(queries))
            found = self._reranked(queries, self.graph.embed(queries), chosen, k, members=False)
        else:
            found = nearest(queries, self.points, self.graph.measure, k, self.job)
        return [Neighbors(*row) for row in zip(*found, strict=True)]

    @property
    def diffuses(self) -> bool:
        return self.rerank and len(self.graph.leaders) > REACH

    def _within(self, queries: Array, k: int, radius: float) -> list[Neighbors]:
        rows, *pairs = distance.within(
            queries, self.points, self.graph.measure, radius=radius, threads=self.job.threads
        )
        ends = np.searchsorted(rows, np.arange(1, len(queries)))
        split = (np.split(values, ends) for values in pairs)
        return [Neighbors(indices[:k], apart[:k]) for indices, apart in zip(*split, strict=True)]

    def _among(self, query: Array, chosen: Indices, k: int) -> Neighbors:
        near, far = np.sort(chosen[:SURROUNDINGS]), chosen[SURROUNDINGS:]
        (found,) = Ranker(Graph(self.points[near], self.graph.method, self.job), True).search(
            query[None], k
        )
        indices = np.concatenate([near[found.indices], far])[:k]
        apart = distance.cdist(query[None], self.points[indices], self.graph.measure, threads=1)
        return Neighbors(indices, apart[0])

    def _reranked(
        self, queries: Array, embedded: Array, chosen: Indices, k: int, *, members: bool
    ) -> Neighbors:
        graph, depth = self.graph, max(k, _DEPTH)
        parts = []
        for part in np.array_split(chosen, 1 + len(chosen) * depth // _CANDIDATES_AT_ONCE):
            found = nearest(embedded[part], graph.space, graph.space_measure, depth, self.job)
            apart = graph.plain_distances(queries[part], found)
            seeds = np.ones((len(part), 1)) if members else _seeds(found.distances, apart)
            head = graph.node_of[found.indices[:, :_DEPTH]]
            reached = _core.diffuse(graph.lists, head, seeds, self.job.threads)
            # Dividing by distance keeps a near copy ahead of the hubs of its motif.
            scores = (np.maximum(reached, 0) + 1e-6) / (apart[:, :_DEPTH] + 1e-30) ** 2
            order = np.argsort(-scores, axis=1, kind="stable")
            for values in (found.indices, apart):
                values[:, :_DEPTH] = np.take_along_axis(values[:, :_DEPTH], order, axis=1)
            parts.append((found.indices[:, :k].copy(), apart[:, :k].copy()))
        indices, distances = zip(*parts, strict=True)
        return Neighbors(np.concatenate(indices), np.concatenate(distances))


def _seeds(in_space: Doubles, plain: Doubles) -> Doubles:
    """An outside query starts from its nearest points, nearly all from one that it copies."""
    apart = in_space[:, :REACH] * plain[:, :REACH] + 1e-30
    seeds: Doubles = (apart.min(axis=1, keepdims=True) / apart) ** 3
    return seeds


def _led_by(own: Indices, found: Neighbors, k: int) -> Neighbors:
    """Rows of k that start with their own point, wherever the search put it."""
    if found.indices.shape[1] == k:
        found = without(own, found)
    return Neighbors(
        np.column_stack([own, found.indices]), np.column_stack([0.0 * own, found.distances])
    )
