"""Each item's nearest neighbours."""

from __future__ import annotations

import numpy as np

from imgmotif.distance import Neighbors
from imgmotif.ranking.distinct import Distinct


def item_neighbours(distinct: Distinct, points: Neighbors, k: int) -> Neighbors:
    """From neighbouring points to k items for each item, itself first."""
    indices = np.empty((len(distinct.items), k), np.int64)
    distances = np.empty(indices.shape)
    first, counts = distinct.items[distinct.starts[:-1]], distinct.counts
    near = points.indices[:, :k]
    simple = (counts[near] == 1).all(axis=1)
    if simple.any():
        indices[first[simple]] = first[near[simple]]
        distances[first[simple]] = points.distances[simple, :k]
    for point in np.flatnonzero(~simple).tolist():
        row, positions = distinct.expand(near[point], k)
        repeats, _ = distinct.expand([point])
        indices[repeats], distances[repeats] = row, points.distances[point, positions]
        # Each repeat trades places with the first, or displaces it if the row is too short.
        listed = repeats[:k]
        indices[listed, np.arange(len(listed))] = row[0]
        indices[repeats, 0] = repeats
    return Neighbors(indices, distances)
