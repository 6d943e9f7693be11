"""Statistics of the bands, pooled over phases so that a circular shift cannot change them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import _core, checks
from imgmotif.arrays import Doubles, Reals
from imgmotif.runtime import thread_count
from imgmotif.wavelet.basis import cost_kind, search
from imgmotif.wavelet.packet import TREES, checked_signal

FEATURES = ("mean", "variance", "skewness", "kurtosis", "energy")
MOST_VALUES = 2**24


def features(
    array: ArrayLike, scales: int = 2, *, cost: str | None = None, threads: int | None = None
) -> Doubles:
    """The five `FEATURES` of each band, as [tree, band, feature]. Energy is per coefficient.

    With a `cost`, only the best nodes are used: one that is kept fills its descendants' slots.
    """
    return band_values(checked_signal(array, scales), scales, cost, threads=thread_count(threads))


def histograms(
    array: ArrayLike,
    scales: int = 2,
    *,
    bins: int = 64,
    limit: float | None = None,
    cost: str | None = None,
    threads: int | None = None,
) -> Doubles:
    """Each band's normalised histogram, as [tree, band, bin].

    The bins cover `limit` on either side of the band's mean, and the outer two take whatever
    lies beyond. The default is half the signal's range. `cost` is as for `features`.
    """
    signal = checked_signal(array, scales)
    checks.whole_number("bins", bins, 2, 4096)
    if limit is None:
        limit = float(signal.max()) / 2 - float(signal.min()) / 2 or 1.0
    if checks.non_negative("limit", limit) == 0:
        raise checks.ArgumentError(f"limit must be above 0, not {limit!r}")
    return band_values(signal, scales, cost, bins, limit, thread_count(threads))


def band_values(
    signal: Reals, scales: int, cost: str | None, bins: int = 0, limit: float = 0, threads: int = 1
) -> Doubles:
    """Features, or histograms if there are `bins`, of a signal of any size."""
    children = 2**signal.ndim
    if TREES * children**scales * (bins or len(FEATURES)) > MOST_VALUES:
        raise checks.ArgumentError(f"scales={scales} would give more than {MOST_VALUES:,} values")
    kind = _core.Cost.none if cost is None else cost_kind(cost)
    values, costs = _core.band_statistics(signal, scales, kind, bins, limit, threads)
    if cost is None:
        return values
    ends = np.cumsum([children**scale for scale in range(1, scales)], dtype=int)
    splits, _ = search(np.split(costs[..., None], ends, axis=1), children)
    *coarser, kept = np.split(values, ends, axis=1)
    for own, split in zip(coarser[::-1], splits[:0:-1], strict=True):
        below = kept.reshape(*own.shape[:2], -1, own.shape[2])
        kept = np.where(split[..., None], below, own[:, :, None]).reshape(kept.shape)
    return kept
