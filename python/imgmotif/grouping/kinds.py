"""The loose level: motifs that differ from the rest of the collection in the same way."""

from __future__ import annotations

import numpy as np

from imgmotif.arrays import Array, Indices
from imgmotif.ranking.nearest import EUCLIDEAN, nearest
from imgmotif.ranking.whitening import unit
from imgmotif.runtime import Job

# Between unit vectors that are 60° apart.
_WIDEST_CHORD = 1.0


def merge_kinds(coordinates: Array, labels: Indices, job: Job) -> Indices:
    """Merge motifs whose centres lie in one direction from the collection's; strays then join."""
    grouped = labels >= 0
    if not grouped.any():
        return labels
    offsets = coordinates - coordinates.mean(axis=0)
    kinds = np.unique(labels[grouped], return_inverse=True)[1]
    sums = np.zeros((kinds.max() + 1, offsets.shape[1]))
    np.add.at(sums, kinds, offsets[grouped])
    while len(sums) > 1:
        own = np.arange(len(sums))
        partner, chord = nearest(None, unit(sums), EUCLIDEAN, 1, job).part(np.s_[:, 0])
        absorbed = (partner[partner] == own) & (partner < own) & (chord <= _WIDEST_CHORD)
        if not absorbed.any():
            break
        sums[partner[absorbed]] += sums[absorbed]
        kinds = (np.cumsum(~absorbed) - 1)[np.where(absorbed, partner, own)][kinds]
        sums = sums[~absorbed]
    merged = labels.copy()
    merged[grouped] = kinds
    if not grouped.all():
        found = nearest(unit(offsets[~grouped]), unit(sums), EUCLIDEAN, 1, job)
        merged[~grouped] = np.where(found.distances <= _WIDEST_CHORD, found.indices, -1)[:, 0]
    return merged
