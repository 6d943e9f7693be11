"""Symbolic aggregate approximation (SAX) and its extended form (ESAX), for time series.

Symbols are numbers from 0, so words can be given to any function in `imgmotif.distance`.
"""

from __future__ import annotations

import functools
import string

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import _core, checks
from imgmotif.arrays import Array, Bytes
from imgmotif.runtime import thread_count

__all__ = ["breakpoints", "coarsen", "esax", "letters", "sax"]


def sax(
    series: ArrayLike,
    segments: int = 16,
    alphabet: int = 10,
    *,
    normalize: bool = True,
    threads: int | None = None,
) -> Bytes:
    """A symbol for the mean of each segment of a series, or of each row of a matrix.

    A value on a breakpoint takes the lower symbol. A constant series normalises to zeros,
    so its symbols are all (alphabet - 1) // 2.
    """
    return _words(series, segments, alphabet, normalize, False, threads)


def esax(
    series: ArrayLike,
    segments: int = 16,
    alphabet: int = 10,
    *,
    normalize: bool = True,
    threads: int | None = None,
) -> Bytes:
    """As `sax`, with three symbols for each segment: its maximum, mean and minimum."""
    return _words(series, segments, alphabet, normalize, True, threads)


def breakpoints(alphabet: int) -> tuple[float, ...]:
    """The values that cut the standard normal distribution into equally likely parts."""
    return _quantiles(checks.whole_number("alphabet", alphabet, 2, 256))


def coarsen(words: ArrayLike, alphabet: int, to: int) -> Bytes:
    """The words that a smaller alphabet would have given. Its size must divide `alphabet`."""
    symbols = _symbols(words, checks.whole_number("alphabet", alphabet, 2, 256))
    if alphabet % checks.whole_number("to", to, 2, alphabet):
        raise checks.ArgumentError(
            f"to must divide the alphabet of {alphabet}, or breakpoints differ; {to} does not"
        )
    return symbols // np.uint8(alphabet // to)


def letters(words: ArrayLike) -> str | list[str]:
    """A word spelled from "a", or a list of them for a matrix. Takes up to 26 symbols."""
    symbols = _symbols(words, len(string.ascii_lowercase)) + np.uint8(ord("a"))
    spelled = [row.tobytes().decode() for row in np.atleast_2d(symbols)]
    return spelled if symbols.ndim == 2 else spelled[0]


@functools.cache
def _quantiles(alphabet: int) -> tuple[float, ...]:
    from statistics import NormalDist

    return tuple(NormalDist().inv_cdf(part / alphabet) for part in range(1, alphabet))


def _words(
    series: ArrayLike,
    segments: int,
    alphabet: int,
    normalize: bool,
    extended: bool,
    threads: int | None,
) -> Bytes:
    values = checks.numeric("series", series, (1, 2))
    checks.whole_number("segments", segments, 1, values.shape[-1])
    checks.flag("normalize", normalize)
    # The core finds NaN as it goes, since a pass of our own would cost as much as the job.
    single = np.can_cast(values.dtype, np.float32)
    rows: Array = np.ascontiguousarray(values, np.float32 if single else np.float64)
    words = _core.symbolise(
        rows,
        segments,
        breakpoints(alphabet),
        normalize,
        extended,
        thread_count(threads),
    )
    return words if values.ndim == 2 else words[0]


def _symbols(words: ArrayLike, alphabet: int) -> Bytes:
    symbols = checks.numeric("words", words, (1, 2))
    if symbols.dtype.kind == "f" or symbols.min() < 0 or symbols.max() >= alphabet:
        raise ValueError(
            f"words must hold whole numbers from 0 to {alphabet - 1}, "
            f"not {symbols.dtype} from {symbols.min()} to {symbols.max()}"
        )
    return symbols.astype(np.uint8)
