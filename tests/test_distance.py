import numpy as np
import pytest
import scipy.spatial
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq, Levenshtein

import imgmotif
from imgmotif import distance
from imgmotif.distance import Measure

seeds = st.integers(0, 2**32 - 1)
precisions = st.sampled_from([np.float32, np.float64])
EACH = [
    *map(Measure, ["euclidean", "manhattan", "canberra", "likelihood_ratio", "dtw"]),
    Measure("dtw", window=2),
    Measure("lcss", 0.3),
    Measure("edit", 0.3),
]
each_measure = pytest.mark.parametrize("measure", EACH, ids=lambda measure: measure.name)


def naive_dtw(a, b, window=None):
    table = np.full((len(a) + 1, len(b) + 1), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        behind, ahead = max(len(a) - len(b), 0), max(len(b) - len(a), 0)
        if window is None or -window - behind <= j - i <= window + ahead:
            step = min(table[i, j], table[i, j + 1], table[i + 1, j])
            table[i + 1, j + 1] = (float(a[i]) - float(b[j])) ** 2 + step
    return np.sqrt(table[-1, -1])


def naive_lcss(a, b, epsilon):
    table = np.zeros((len(a) + 1, len(b) + 1))
    for i, j in np.ndindex(len(a), len(b)):
        match = abs(a[i] - b[j]) <= epsilon
        table[i + 1, j + 1] = table[i, j] + 1 if match else max(table[i, j + 1], table[i + 1, j])
    return 1 - table[-1, -1] / min(len(a), len(b))


def naive_edit(a, b, epsilon):
    table = np.add.outer(np.arange(len(a) + 1), np.arange(len(b) + 1))
    for i, j in np.ndindex(len(a), len(b)):
        change = table[i, j] + (abs(a[i] - b[j]) > epsilon)
        table[i + 1, j + 1] = min(change, table[i, j + 1] + 1, table[i + 1, j] + 1)
    return table[-1, -1]


@given(seeds, st.integers(1, 70), st.integers(1, 70), st.integers(1, 40), precisions)
@pytest.mark.parametrize("name", ["euclidean", "canberra", "manhattan"])
def test_lockstep_measures_equal_scipy(level, name, seed, rows, columns, length, dtype):
    rng = np.random.default_rng(seed)
    a, b = (
        (rng.normal(size=(n, length)) * (rng.random((n, length)) < 0.7)).astype(dtype)
        for n in (rows, columns)
    )
    expected = scipy.spatial.distance.cdist(a, b, name.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(distance.cdist(a, b, name), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("name", "naive", "options"),
    [
        ("dtw", naive_dtw, {}),
        ("dtw", naive_dtw, {"window": 0}),
        ("dtw", naive_dtw, {"window": 3}),
        ("lcss", naive_lcss, {"epsilon": 0.25}),
        ("edit", naive_edit, {"epsilon": 0.25}),
    ],
)
def test_elastic_measures_equal_their_tables(level, name, naive, options, dtype):
    rng = np.random.default_rng(0)
    a = [rng.normal(size=n).astype(dtype) for n in (1, 9, 40)]
    b = [rng.normal(size=n).astype(dtype) for n in (1, 32, 33, 64, 65, 130, *range(2, 31))]
    expected = [[naive(x, y, **options) for y in b] for x in a]
    np.testing.assert_allclose(distance.cdist(a, b, name, **options), expected, 1e-5, 1e-7)


@given(st.lists(st.text("abc語😀", min_size=1, max_size=200), min_size=1, max_size=40))
def test_strings_equal_rapidfuzz(level, words):
    edits = [[Levenshtein.distance(a, b) for b in words] for a in words]
    shared = [[LCSseq.similarity(a, b) / min(len(a), len(b)) for b in words] for a in words]
    np.testing.assert_array_equal(distance.cdist(words, list(words), "edit"), edits)
    np.testing.assert_allclose(1 - distance.cdist(words, None, "lcss"), shared, atol=1e-12)


def test_the_papers_example():
    assert distance.pair("Hello", "Have", "edit") == 4


def test_likelihood_ratio_is_the_printed_formula_less_its_floor(level):
    x, y = np.random.default_rng(0).normal(size=(2, 65))
    a, b = (np.abs(np.fft.fft(series)[1:33]) ** 2 for series in (x, y))
    printed = 4 * (2 * np.log(a + b) - np.log(a) - np.log(b)).sum()
    assert distance.pair(x, y, "likelihood_ratio") == pytest.approx(printed - 8 * 32 * np.log(2))
    assert distance.pair(x, np.roll(x, 7), "likelihood_ratio") < 1e-9
    assert np.isfinite(distance.pair(x, np.zeros(65), "likelihood_ratio"))


@given(seeds, precisions)
@each_measure
def test_laws(measure, seed, dtype):
    a = np.random.default_rng(seed).normal(size=(12, 19)).astype(dtype)
    matrix = distance.cdist(a, a.copy(), measure)
    assert (matrix >= 0).all()
    assert not matrix.diagonal().any()
    np.testing.assert_array_equal(matrix, matrix.T)
    np.testing.assert_array_equal(matrix, distance.cdist(a, None, measure))
    if measure.name in ("euclidean", "manhattan", "canberra"):
        assert (matrix[:, None] <= matrix[:, :, None] + matrix + 1e-4).all()
    if measure.name == "dtw":
        assert (matrix <= distance.cdist(a) + 1e-5).all()


@each_measure
@pytest.mark.parametrize("threads", [1, 3])
def test_searches_agree_with_all_pairs(level, measure, threads):
    # Few different values, so that there are many exact ties.
    a = np.random.default_rng(1).integers(0, 4, (900, 6)).astype(np.float32) / 2
    matrix = distance.cdist(a, a.copy(), measure)
    radius = np.quantile(matrix, 0.02, method="lower")
    options = {"measure": measure, "threads": threads}

    found = distance.nearest(a[:50], a, k=7, **options)
    np.testing.assert_array_equal(found.indices, matrix[:50].argsort(kind="stable")[:, :7])
    counts = distance.count_within(a, radius=radius, **options)
    np.testing.assert_array_equal(counts, (matrix <= radius).sum(axis=1) - 1)
    pairs = distance.within(a, radius=radius, **options)
    expected = np.argwhere(np.triu(matrix <= radius, 1)).tolist()
    assert sorted(np.column_stack(pairs[:2]).tolist()) == expected
    np.testing.assert_array_equal(pairs.distances, matrix[pairs.rows, pairs.columns])

    np.fill_diagonal(matrix, np.inf)
    found = distance.nearest(a, k=7, **options)
    np.testing.assert_array_equal(found.indices, matrix.argsort(kind="stable")[:, :7])
    np.testing.assert_array_equal(found.distances, np.sort(matrix)[:, :7])
    first, second = np.unravel_index(matrix.argmin(), matrix.shape)
    assert distance.closest_pair(a, **options) == (first, second, matrix.min())


@each_measure
def test_every_vector_level_gives_the_same_bits(measure):
    a = np.random.default_rng(2).normal(size=(70, 45)).astype(np.float32)
    results = set()
    for level in imgmotif.vector_levels():
        imgmotif.set_vector_level(level)
        results.add(distance.cdist(a, None, measure).tobytes())
    assert len(results) == 1


AWKWARD = {
    "integers": lambda x: (x * 1000).astype(np.int64),
    "unsigned": lambda x: (x * 20 + 128).astype(np.uint8),
    "big-endian": lambda x: x.astype(">f8"),
    "half": lambda x: x.astype(np.float16),
    "strided": lambda x: np.asfortranarray(x)[::-1, ::2],
    "read-only": lambda x: np.broadcast_to(x, x.shape),
    "huge": lambda x: x * 1e120,
    "huge singles": lambda x: (x * 1e30).astype(np.float32),
    "tiny": lambda x: x * 1e-120,
    "far from zero": lambda x: (x + 1e4).astype(np.float32),
}


@pytest.mark.parametrize("make", AWKWARD.values(), ids=AWKWARD)
def test_awkward_values_equal_the_double_reference(make):
    a = make(np.random.default_rng(3).normal(size=(40, 20)))
    exact = a.astype(np.float64)
    for name in ("euclidean", "canberra"):
        expected = scipy.spatial.distance.cdist(exact, exact, name)
        np.testing.assert_allclose(distance.cdist(a, None, name), expected, rtol=1e-5)
        found = distance.nearest(a, a, name, k=3).distances
        np.testing.assert_allclose(found, np.sort(expected)[:, :3], rtol=1e-5)
    assert distance.pair(a[0], a[1], "dtw") == pytest.approx(naive_dtw(*exact[:2]), 1e-5, 0)


@each_measure
@pytest.mark.parametrize("bad", [[[1, np.nan]], [[np.inf, 1]], [], [[]], np.empty((0, 2)), [1, 2]])
def test_nan_infinity_and_nothing_are_refused(measure, bad):
    with pytest.raises(ValueError, match=r"^b"):
        distance.cdist([[1, 2]], bad, measure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distance.pair([1], [1], "cosine"), "one of euclidean.*not 'cosine'"),
        (lambda: distance.pair([1], [1, 2]), "one length, not 1 to 2"),
        (lambda: distance.pair([1], [1], "lcss", epsilon=-1), "epsilon.*not -1"),
        (lambda: distance.pair([1], [1], window=3), "window=3 is for dtw"),
        (lambda: distance.pair([1], [1], threads=0), "threads.*not 0"),
        (lambda: distance.nearest([[1], [2]], k=2), "k must be.*from 1 to 1, not 2"),
        (lambda: distance.within([[1]], radius=np.nan), "radius.*not nan"),
        (lambda: distance.cdist(np.zeros((10**5, 1))), "10,000,000,000 distances"),
    ],
)
def test_errors_name_the_argument_and_value(call, message):
    with pytest.raises(ValueError, match=message):
        call()
