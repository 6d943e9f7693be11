"""A collection's neighbour graph, in the space that suits the collection."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from imgmotif import _core, distance
from imgmotif.arrays import Array, Doubles, Indices
from imgmotif.descriptors.method import Method, as_measure
from imgmotif.distance import Measure, Neighbors
from imgmotif.ranking.nearest import EUCLIDEAN, nearest, spread
from imgmotif.ranking.whitening import MOST_SAMPLES, NEIGHBOURS, Whitening
from imgmotif.runtime import Job

REACH = 10
# As a share of the distance between unrelated images.
_NEAR_REPEAT, _ALL_ALIKE = 0.05, 0.2
_FEWEST_IN_CROWD = 5
# Fewer points, or longer descriptors, are too little to learn from.
_FEWEST_TO_LEARN, _LONGEST_TO_LEARN = 100, 2048
_DIMENSIONS = (176, 96)


class Graph:
    """Each step is worked out when it is first needed.

    Near repeats would fill each other's lists, so one of them, their leader, stands for all.
    A node is a leader, and `space` is where nodes are compared.
    """

    def __init__(self, points: Array, method: Method, job: Job) -> None:
        self.points, self.method, self.job = points, method, job
        self.measure = as_measure(method.measure)

    @cached_property
    def plain(self) -> Neighbors:
        """Each point's nearest others, by the method's own measure."""
        return nearest(None, self.points, self.measure, REACH, self.job)

    @cached_property
    def known_scale(self) -> float | None:
        """The method's word for the distance between unrelated images.

        A rough figure is used only for a collection that is all one thing, and so gives no clue.
        """
        if known := getattr(self.method, "unrelated_distance", None):
            return float(known)
        rough_for = getattr(self.method, "rough_distance", None)
        rough = rough_for and rough_for(self.points.shape[1])
        return float(rough) if rough and self._estimated_scale < _ALL_ALIKE * rough else None

    @property
    def scale(self) -> float:
        return self.known_scale or self._estimated_scale

    @cached_property
    def _estimated_scale(self) -> float:
        if len(self.points) < 2:
            return 1.0
        sample = self.points[spread(len(self.points), 200)]
        apart = distance.cdist(sample, None, self.measure, threads=self.job.threads)
        return float(np.quantile(apart[np.triu_indices(len(sample), 1)], 0.7)) or 1.0

    @cached_property
    def leader_of(self) -> Indices:
        own = np.arange(len(self.points))
        limit = _NEAR_REPEAT * self.scale
        first, rank = np.nonzero(self.plain.distances <= limit)
        leaders = components(len(own), first, self.plain.indices[first, rank])
        # A long chain of small steps, such as a film, is no crowd of repeats.
        for members in groups_by(leaders):
            rows = self.points[members]
            if (
                len(members) < _FEWEST_IN_CROWD
                or distance.cdist(rows[:1], rows, self.measure, threads=1).max() > 2.5 * limit
            ):
                leaders[members] = members
        return leaders

    @cached_property
    def leaders(self) -> Indices:
        return np.flatnonzero(self.leader_of == np.arange(len(self.points)))

    @cached_property
    def node_of(self) -> Indices:
        return np.searchsorted(self.leaders, self.leader_of)

    @cached_property
    def _learned(self) -> tuple[list[Whitening], Array]:
        space = self.points
        if (
            self.measure != EUCLIDEAN
            or len(self.leaders) < _FEWEST_TO_LEARN
            or space.shape[1] > _LONGEST_TO_LEARN
        ):
            return [], space
        steps: list[Whitening] = []
        space = self._single(space)
        sampled = spread(len(self.leaders), MOST_SAMPLES)
        # The second round learns from the better neighbours that the first one finds.
        for dimensions in _DIMENSIONS:
            nodes = self._of_leaders(space)
            if not steps and nodes is self.points:
                near = self.plain.part(np.s_[sampled, :NEIGHBOURS])
            else:
                found = nearest(nodes[sampled], nodes, EUCLIDEAN, NEIGHBOURS + 1, self.job)
                near = found.part(np.s_[:, 1:])
            steps.append(Whitening.fit(nodes[sampled], nodes, near, dimensions))
            space = steps[-1].apply(space)
        return steps, space

    @property
    def space(self) -> Array:
        """A row for each point."""
        return self._learned[1]

    @property
    def is_learned(self) -> bool:
        return bool(self._learned[0])

    @property
    def space_measure(self) -> Measure:
        return EUCLIDEAN if self.is_learned else self.measure

    def embed(self, descriptors: Array) -> Array:
        """Other descriptors, in `space`."""
        rows = self._single(descriptors) if self.is_learned else descriptors
        for step in self._learned[0]:
            rows = step.apply(rows)
        return rows

    @cached_property
    def lists(self) -> Neighbors:
        """Each node's nearest others in `space`."""
        nodes = self._of_leaders(self.space)
        if nodes is self.points:
            return self.plain
        return nearest(None, nodes, self.space_measure, REACH, self.job)

    @cached_property
    def unlikeness(self) -> Doubles:
        """The plain distance of each pair in `lists`, as a share of `scale`."""
        found = Neighbors(self.leaders[self.lists.indices], self.lists.distances)
        return self.plain_distances(self._of_leaders(self.points), found) / self.scale

    def plain_distances(self, queries: Array, found: Neighbors) -> Doubles:
        """The method's own distances, for neighbours that were found in `space`."""
        if not self.is_learned:
            return found.distances
        rows, points = self._single(queries), self._single(self.points)
        return self._unit * _core.listed_distances(rows, points, found.indices, self.job.threads)

    @cached_property
    def _unit(self) -> float:
        """A power of two that brings any caller's descriptors within single precision."""
        return 1.0 if 1e-3 < self.scale < 1e3 else float(2 ** np.round(np.log2(self.scale)))

    def _single(self, rows: Array) -> Array:
        return np.asarray(rows if self._unit == 1 else rows / self._unit, np.float32)

    def _of_leaders(self, rows: Array) -> Array:
        return rows if len(self.leaders) == len(rows) else rows[self.leaders]


def components(count: int, first: Indices, second: Indices) -> Indices:
    """For each of `count` points, the lowest one that the links connect it to."""
    roots = np.arange(count)
    while (roots[first] != roots[second]).any():
        a, b = roots[first], roots[second]
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while (roots != (roots := roots[roots])).any():
            pass
    return roots


def groups_by(labels: Indices) -> list[Indices]:
    """The indices that share each label, for labels from 0 up that more than one has."""
    shared = np.flatnonzero((np.bincount(labels + 1)[labels + 1] > 1) & (labels >= 0))
    order = shared[np.argsort(labels[shared], kind="stable")]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
