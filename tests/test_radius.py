import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import imgmotif
from imgmotif import Collection, distance


@given(st.integers(0, 999), st.integers(2, 700), st.sampled_from([0, 1, 2.5, 12, 40]))
def test_each_motif_is_the_free_image_with_the_most_matches(seed, count, radius):
    rows = np.random.default_rng(seed).integers(0, 30, (count, 2))
    matrix = distance.cdist(rows)
    free = np.ones(count, bool)
    motifs = imgmotif.find_motifs(Collection.from_descriptors(rows), radius=radius)
    for motif in motifs:
        matches = (matrix <= radius) & free & free[:, None]
        members = [member.index for member in motif]
        assert len(members) == matches.sum(axis=1).max()
        assert sorted(members) == np.flatnonzero(matches[members[0]]).tolist()
        assert [m.distance for m in motif] == sorted(matrix[members[0], members])
        free[members] = False
    assert ((matrix <= radius) & free & free[:, None]).sum(axis=1).max() <= 1
    np.fill_diagonal(matrix, np.inf)
    first, second = motifs.closest_pair
    assert second.distance == matrix[first.index, second.index] == matrix.min()


@pytest.mark.parametrize("k", [1, 3, 12, 60])
def test_neighbours_list_each_image_first_and_its_repeats_next(k):
    rows = np.random.default_rng(0).integers(0, 4, (60, 2))
    indices, distances = imgmotif.neighbors(Collection.from_descriptors(rows), k=k)
    matrix = distance.cdist(rows)
    assert indices[:, 0].tolist() == list(range(60))
    assert all(len(set(row)) == k for row in indices.tolist())
    np.testing.assert_array_equal(distances, np.sort(matrix)[:, :k])
    np.testing.assert_array_equal(distances, np.take_along_axis(matrix, indices, 1))
