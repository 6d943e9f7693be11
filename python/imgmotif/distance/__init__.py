"""Distances between sequences: for one pair, all pairs, the nearest, or all within a radius.

Every function takes a measure by name, with `epsilon` or `window`, or as a `Measure`.
Without `b`, the sequences of `a` are compared with each other, at half the cost.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import _core, checks
from imgmotif.arrays import Doubles, Indices
from imgmotif.distance.measure import MEASURES, Measure
from imgmotif.distance.operands import Packed, Sequences, prepare
from imgmotif.runtime import thread_count

__all__ = [
    "MEASURES",
    "Measure",
    "Neighbors",
    "Pairs",
    "cdist",
    "closest_pair",
    "count_within",
    "nearest",
    "pair",
    "within",
]

MOST_RESULTS = 2**31


class Options(TypedDict, total=False):
    epsilon: float
    window: int | None
    threads: int | None


class Neighbors(NamedTuple):
    indices: Indices
    distances: Doubles

    def part(self, where: Any) -> Neighbors:
        """Both arrays, indexed alike."""
        return Neighbors(self.indices[where], self.distances[where])


class Pairs(NamedTuple):
    rows: Indices
    columns: Indices
    distances: Doubles


def pair(
    a: ArrayLike, b: ArrayLike, measure: str | Measure = "euclidean", **options: Unpack[Options]
) -> float:
    """The distance between two sequences or strings."""
    return float(cdist([a], [b], measure, **options)[0, 0])


def cdist(
    a: Sequences,
    b: Sequences | None = None,
    measure: str | Measure = "euclidean",
    **options: Unpack[Options],
) -> Doubles:
    """The matrix of distances from each sequence of `a` to each of `b`."""
    call = _Call.of(a, None if b is a else b, measure, **options)
    call.require_room(call.width)
    return _core.all_pairs(*call)


def nearest(
    a: Sequences,
    b: Sequences | None = None,
    measure: str | Measure = "euclidean",
    *,
    k: int = 1,
    **options: Unpack[Options],
) -> Neighbors:
    """The `k` nearest of `b` for each of `a`, best first; the lower index wins a tie.

    Without `b`, a sequence is not its own neighbour.
    """
    call = _Call.of(a, b, measure, **options)
    call.require_room(checks.whole_number("k", k, 1, call.width - (b is None)))
    return Neighbors(*_core.nearest(*call, k))


def within(
    a: Sequences,
    b: Sequences | None = None,
    measure: str | Measure = "euclidean",
    *,
    radius: float,
    **options: Unpack[Options],
) -> Pairs:
    """The pairs no further apart than `radius`, by row and then by distance.

    Without `b`, each pair is given once, with its lower index as the row.
    """
    radius = checks.non_negative("radius", radius)
    return Pairs(*_core.within(*_Call.of(a, b, measure, **options), radius))


def count_within(
    a: Sequences,
    b: Sequences | None = None,
    measure: str | Measure = "euclidean",
    *,
    radius: float,
    weights: Indices | None = None,
    **options: Unpack[Options],
) -> Indices:
    """For each of `a`, how many of `b` lie within `radius`, each counting for its weight."""
    radius = checks.non_negative("radius", radius)
    call = _Call.of(a, b, measure, **options)
    counted = np.ones(call.width, np.int64) if weights is None else weights
    return _core.count_within(*call, radius, counted)


def closest_pair(
    a: Sequences, measure: str | Measure = "euclidean", **options: Unpack[Options]
) -> tuple[int, int, float]:
    """The indices of the two sequences that are nearest each other, and their distance."""
    call = _Call.of(a, None, measure, **options)
    if call.width < 2:
        raise ValueError("a must hold at least 2 sequences, not 1")
    indices, distances = _core.nearest(*call, 1)
    first = int(distances.argmin())
    return first, int(indices[first, 0]), float(distances[first, 0])


class _Call(NamedTuple):
    """The arguments that every search in the core starts with."""

    rows: Packed
    columns: Packed | None
    measure: _core.Measure
    threads: int

    @classmethod
    def of(
        cls,
        a: Sequences,
        b: Sequences | None,
        measure: str | Measure,
        *,
        epsilon: float = 0.0,
        window: int | None = None,
        threads: int | None = None,
    ) -> _Call:
        if not isinstance(measure, Measure):
            measure = Measure(measure, epsilon, window)
        elif epsilon or window is not None:
            raise checks.ArgumentError(f"epsilon and window belong inside {measure!r}")
        return cls(*prepare(a, b, measure), measure.for_core(), thread_count(threads))

    @property
    def width(self) -> int:
        return len((self.columns or self.rows).starts) - 1

    def require_room(self, per_row: int) -> None:
        results = (len(self.rows.starts) - 1) * per_row
        if results > MOST_RESULTS:
            raise ValueError(
                f"{results:,} distances are more than the limit of {MOST_RESULTS:,}; "
                "use nearest() with a small k, or within()"
            )
