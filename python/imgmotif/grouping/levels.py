"""Motifs without a radius, at three levels that nest."""

from __future__ import annotations

import numpy as np

from imgmotif import _core, distance
from imgmotif.arrays import Array, Indices
from imgmotif.grouping.kinds import merge_kinds
from imgmotif.grouping.rules import RULES, Rules
from imgmotif.ranking.graph import Graph, groups_by
from imgmotif.ranking.nearest import spread

LEVELS = ("tight", "normal", "loose")
_MEDOID_SAMPLE = 128


def motifs_of(graph: Graph, counts: Indices, level: str, rules: Rules = RULES) -> list[Indices]:
    """Each motif's points, representative first; `counts` are the items at each point.

    Motifs with the most items come first, and then the tightest.
    """
    if len(graph.points) == 0:
        return []
    graph.job.report("Grouping")
    labels = _labels(graph, level, rules)
    # A node that is in no motif still makes one with its own repeats.
    labels = np.where(labels < 0, len(labels) + np.arange(len(labels)), labels)[graph.node_of]
    repeated = np.flatnonzero((np.bincount(labels)[labels] == 1) & (counts > 1))
    motifs = [_centred(graph, points) for points in groups_by(labels)]
    motifs += [(0.0, points) for points in repeated[:, None]]
    motifs.sort(key=lambda motif: (-counts[motif[1]].sum(), motif[0], motif[1][0]))
    return [points for _, points in motifs]


def _labels(graph: Graph, level: str, rules: Rules) -> Indices:
    """For each node, a number below their count that its motif shares, or -1."""
    if len(graph.leaders) < 2:
        return np.full(len(graph.leaders), -1)

    def find(chosen: Rules) -> Indices:
        fitting = chosen if graph.known_scale else chosen.for_estimated_scale()
        return _core.find_groups(graph.lists, graph.unlikeness, fitting)

    normal = find(rules)
    if level == "loose":
        return merge_kinds(_coordinates(graph), normal, graph.job)
    if level == "normal":
        return normal
    tight = find(rules.tightened())
    both = np.unique(normal * (len(normal) + 1) + tight, return_inverse=True)[1]
    return np.where((normal < 0) | (tight < 0), -1, both)


def _coordinates(graph: Graph) -> Array:
    """Nodes as vectors that can be averaged, whatever the measure."""
    nodes = graph.space[graph.leaders]
    if graph.space_measure.name == "euclidean":
        return nodes
    landmarks = nodes[spread(len(nodes), 64)]
    apart = distance.cdist(nodes, landmarks, graph.measure, threads=graph.job.threads)
    apart -= apart.mean(axis=1, keepdims=True)
    return apart


def _centred(graph: Graph, points: Indices) -> tuple[float, Indices]:
    """The mean distance to the medoid, and the points with the medoid first."""
    rows = graph.points[points]
    sample = rows[spread(len(rows), _MEDOID_SAMPLE)]
    means = distance.cdist(rows, sample, graph.measure, threads=1).mean(axis=1)
    return float(means.min()), np.roll(points, -int(means.argmin()))
