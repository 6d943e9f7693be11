"""The papers' methods in plain NumPy: the tests' references and the benchmarks' peers."""

from __future__ import annotations

import numpy as np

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
