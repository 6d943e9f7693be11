"""The papers' methods in plain NumPy: the tests' references and the benchmarks' peers."""

from __future__ import annotations

from itertools import combinations, pairwise

import numpy as np
import scipy.special

A, B, C = 0.08838834764832, 0.69587998903400, 0.01122679215254
FIRST = [
    ([0, -A, A, B, B, A, -A, C, C, 0], [0, -C, C, A, A, -B, B, -A, -A, 0]),
    ([C, C, -A, A, B, B, A, -A, 0, 0], [0, 0, -A, -A, B, -B, A, A, C, -C]),
]
Q = np.array([
    0.003253142763653182, -0.00388321199915849, 0.03466034684485349, -0.03887280126882779,
    -0.11720388769911527, 0.27529538466888204, 0.7561456438925225, 0.5688104207121227,
    0.011866092033797, -0.1067118046866654, 0.023825384794920298, 0.01702522388155399,
    -0.005439475937274115, -0.004556895628475491,
])  # fmt: skip
Q_HIGH = Q[::-1] * (-1) ** np.arange(14)
LATER = [(Q, Q_HIGH), (Q[::-1], Q_HIGH[::-1])]


def filters(tree, scale):
    """The low-pass and high-pass filters that make a scale."""
    return np.array((FIRST if scale == 1 else LATER)[tree])


def spread_filters(tree, scale):
    """The same, with holes, for an undecimated band."""
    pair, step = filters(tree, scale), 2 ** (scale - 1)
    spread = np.zeros((2, (pair.shape[1] - 1) * step + 1))
    spread[:, ::step] = pair
    return spread


def cqtwp(signal, scales):
    def convolve(band, taps, axis):
        return sum(tap * np.roll(band, delay, axis) for delay, tap in enumerate(taps) if tap)

    trees = []
    for tree in (0, 1):
        bands = [np.asarray(signal, float)]
        for scale in range(1, scales + 1):
            for axis in range(bands[0].ndim):
                pair = spread_filters(tree, scale)
                bands = [convolve(band, taps, axis) for band in bands for taps in pair]
        trees.append(bands)
    return np.array(trees)


def moments(bands):
    """Mean, variance, skewness, kurtosis and energy along the last axis."""
    mean = bands.mean(axis=-1)
    centred = bands - mean[..., None]
    squares = centred * centred
    variance = squares.mean(axis=-1)
    third = np.vecdot(squares, centred) / bands.shape[-1]
    fourth = np.vecdot(squares, squares) / bands.shape[-1]
    skewness, kurtosis = third / variance**1.5, fourth / variance**2
    return np.stack([mean, variance, skewness, kurtosis, variance + mean**2], axis=-1)


def sax(series, segments, alphabet, *, normalize=True, extended=False):
    series = np.asarray(series, float)
    if normalize:
        series = (series - series.mean()) / series.std()
    # Repeating each sample lets every segment cover a whole number of them.
    parts = series.repeat(segments).reshape(segments, -1)
    means = parts.mean(axis=1)
    values = np.column_stack([parts.max(1), means, parts.min(1)]).ravel() if extended else means
    return np.searchsorted(scipy.special.ndtri(np.arange(1, alphabet) / alphabet), values - 1e-12)


SCANS = [(0, 1, 2, 3), (0, 2, 1, 3), (0, 2, 3, 1), (0, 1, 3, 2), (0, 3, 1, 2), (0, 3, 2, 1)]


def quadrants(plane):
    even = plane[: len(plane) // 2 * 2, : plane.shape[1] // 2 * 2]
    return np.array([even[::2, ::2], even[::2, 1::2], even[1::2, ::2], even[1::2, 1::2]])


def best_scans(q):
    steps = {frozenset(pair): np.abs(q[pair[0]] - q[pair[1]]) for pair in combinations(range(4), 2)}
    return np.argmin([sum(steps[frozenset(step)] for step in pairwise(s)) for s in SCANS], axis=0)


def overlaps(cells, side):
    """How much of each pixel lies in each cell, in 1/cells of a pixel."""
    starts = np.arange(cells + 1)[:, None] * side - np.arange(side) * cells
    return np.diff(starts.clip(0, cells), axis=0).astype(float)


def qms(image, strata=5, uniformity=35):
    planes = np.atleast_3d(image)
    total = sum(np.moveaxis(planes, 2, 0), np.zeros(planes.shape[:2]))
    sums = overlaps(2**strata, len(total)) @ total @ overlaps(2**strata, total.shape[1]).T
    codes = []
    for level in range(strata):
        q = quadrants(sums)
        codes.insert(
            0, best_scans(q) + 6 * (np.ptp(q, axis=0) < uniformity * planes.size * 4**level)
        )
        sums = q.sum(axis=0)
    return np.concatenate([stratum.ravel() for stratum in codes])


def mcm(image, distance=1):
    scans = best_scans(quadrants(np.atleast_3d(image).astype(np.int16)))
    pairs = scans[:, :-distance] * 6 + scans[:, distance:] + 36 * np.arange(scans.shape[2])
    counts = np.bincount(pairs.ravel(), minlength=36 * scans.shape[2])
    return counts.reshape(-1, 6, 6) / max(counts.sum(), 1)


def qms_distances(a, b, credits):
    weights = np.repeat(np.float32(credits), 4 ** np.arange(len(credits)))
    return 1 - np.array([(row == b) @ weights for row in a]) / weights.sum()
