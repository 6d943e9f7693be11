"""Refines a search from results that were marked right or wrong, for any method."""

from __future__ import annotations

import numpy as np

from imgmotif import _core, distance
from imgmotif.arrays import Array, Doubles, Indices
from imgmotif.distance import Neighbors
from imgmotif.ranking.ranker import Ranker

_DEPTH = 400


def refine(ranker: Ranker, query: Array, right: Indices, wrong: Indices, k: int) -> Neighbors:
    """Points marked right come first, and those marked wrong are left out."""
    graph, threads = ranker.graph, ranker.job.threads
    wrong = np.setdiff1d(wrong, right)
    space, measure = graph.space, graph.space_measure

    def remoteness(examples: Array) -> Doubles:
        """Led by the nearest example, though each one counts."""
        apart = distance.cdist(space, examples, measure, threads=threads) / unit + 1e-6
        mean: Doubles = np.mean(apart**-4, axis=1) ** -0.25
        return mean

    embedded = graph.embed(query)
    unit = float(distance.cdist(space, embedded, measure, threads=threads).mean()) or 1.0
    costs = remoteness(np.concatenate([embedded, space[right]]))
    if len(wrong):
        costs /= np.sqrt(remoteness(space[wrong]))
    order = np.argsort(costs, kind="stable")
    order = order[~np.isin(order, np.concatenate([right, wrong]))]
    if ranker.diffuses and len(right):
        marked, head = np.concatenate([right, wrong]), order[:_DEPTH]
        seeds = np.where(np.arange(len(marked)) < len(right), 1.0, -1.0)[None]
        nodes = graph.node_of[np.concatenate([marked, head])][None]
        reached = _core.diffuse(graph.lists, nodes, seeds, threads)[0, len(marked) :]
        order[:_DEPTH] = head[
            np.argsort(-(np.maximum(reached, 0) + 1e-3) / costs[head] ** 4, kind="stable")
        ]
    chosen = np.concatenate([right[np.argsort(costs[right], kind="stable")], order])[:k]
    if len(chosen) == 0:
        return Neighbors(chosen, np.empty(0))
    return Neighbors(
        chosen, distance.cdist(query, graph.points[chosen], graph.measure, threads=1)[0]
    )
