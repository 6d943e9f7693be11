"""Merges equal descriptors, in an order that depends on nothing but their content."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from imgmotif.arrays import Array, Indices
from imgmotif.descriptors.collection import Collection


@dataclass(frozen=True, eq=False)
class Distinct:
    """The different descriptors of a collection, called points, and the items at each.

    Searches run on points. Repeats then cost nothing, and ties fall the same way for any
    order or naming of the files.
    """

    points: Array
    items: Indices
    """Those of point p are items[starts[p]:starts[p + 1]]."""
    starts: Indices

    @classmethod
    def of(cls, collection: Collection, chosen: Indices | None = None) -> Distinct:
        items = np.arange(len(collection)) if chosen is None else chosen
        if len(items) == 0:
            return cls(collection.descriptors[:0], items, np.zeros(1, np.int64))
        rows = np.ascontiguousarray(collection.descriptors)
        contents = rows.view(f"V{rows[0].nbytes}")[:, 0]
        order = np.argsort(contents)
        items = order if chosen is None else order[np.isin(order, chosen)]
        differs = np.ones(len(items) + 1, bool)
        for at in range(0, len(items), 4096):  # in parts, to copy little at a time
            part = contents[items[at : at + 4097]]
            differs[at + 1 : at + len(part)] = part[1:] != part[:-1]
        starts = np.flatnonzero(differs)
        for point in np.flatnonzero(np.diff(starts) > 1):
            repeats = items[starts[point] : starts[point + 1]]
            repeats[:] = sorted(repeats, key=lambda item: _tie_break(collection, item))
        return cls(rows[items[starts[:-1]]], items, starts)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def counts(self) -> Indices:
        return np.diff(self.starts)

    @property
    def point_of(self) -> Indices:
        """For each item, when all were chosen."""
        points = np.empty(len(self.items), np.int64)
        points[self.items] = np.repeat(np.arange(len(self)), self.counts)
        return points

    def expand(
        self, points: Iterable[int] | Indices, limit: int | None = None
    ) -> tuple[Indices, Indices]:
        """The items at these points, up to `limit`, and for each the position of its point."""
        points = np.asarray(points, np.int64)
        counts = self.starts[points + 1] - self.starts[points]
        if limit is not None:
            counts = np.diff(np.minimum(np.cumsum(counts), limit), prepend=0)
        positions = np.repeat(np.arange(len(points)), counts)
        offsets = np.arange(len(positions)) - (np.cumsum(counts) - counts)[positions]
        return self.items[self.starts[points][positions] + offsets], positions


def _tie_break(collection: Collection, index: int) -> tuple[int, str, int, int]:
    item = collection.items[index]
    return int(collection.facts["checksum"][index]), str(item.path), item.page or 0, int(index)
