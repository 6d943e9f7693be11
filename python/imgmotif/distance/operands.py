"""Turns callers' sequences into what the core compares."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import checks
from imgmotif.arrays import Array, Indices
from imgmotif.distance.measure import ELASTIC, Measure

Sequences: TypeAlias = Array | Iterable[ArrayLike]
"""A matrix with a sequence in each row, or any iterable of sequences or strings."""


class Packed(NamedTuple):
    """Sequences end to end, and the offsets at which they start and the last one ends."""

    values: Array
    starts: Indices


def prepare(a: Sequences, b: Sequences | None, measure: Measure) -> tuple[Packed, Packed | None]:
    given = {"a": a} if b is None else {"a": a, "b": b}
    sides = [_pack(name, sequences) for name, sequences in given.items()]
    magnitude = max(checks.peak(name, side.values) for name, side in zip(given, sides, strict=True))
    if measure.name not in ELASTIC:
        _require_one_length(sides, measure)
    if measure.name == "likelihood_ratio":
        sides = [_periodograms(side, magnitude or 1.0) for side in sides]
        dtype: type[np.floating] = np.float64
    else:
        if measure.name in ("lcss", "edit") and measure.epsilon == 0 and magnitude > 255:
            sides = _as_symbols(sides)
        dtype = _precision(sides, magnitude, measure)
    first, *second = (Packed(np.ascontiguousarray(s.values, dtype), s.starts) for s in sides)
    return first, second[0] if second else None


def _pack(name: str, sequences: Sequences) -> Packed:
    if isinstance(sequences, str):
        raise ValueError(f"{name} must be a list of sequences, not the string {sequences!r}")
    if hasattr(sequences, "__array__") and np.asarray(sequences).dtype.kind not in "OU":
        return _pack_rows(checks.numeric(name, np.asarray(sequences), (2,)))
    sequences = list(sequences)
    if sequences and all(isinstance(row, str) and row for row in sequences):
        return _pack_words(sequences)
    rows = [checks.numeric(f"{name}[{i}]", _codes(row), (1,)) for i, row in enumerate(sequences)]
    if not rows:
        raise ValueError(f"{name} is empty")
    return Packed(np.concatenate(rows), np.cumsum([0, *map(len, rows)], dtype=np.int64))


def _pack_words(words: list[Any]) -> Packed:
    starts = np.cumsum([0, *map(len, words)], dtype=np.int64)
    return Packed(np.asarray(_codes("".join(words))), starts)


def _pack_rows(matrix: Array) -> Packed:
    return Packed(matrix.ravel(), np.arange(0, matrix.size + 1, matrix.shape[1], dtype=np.int64))


def _codes(row: ArrayLike) -> ArrayLike:
    if isinstance(row, str):
        return np.frombuffer(row.encode("utf-32-le", "surrogatepass"), "<u4")
    return np.frombuffer(row, np.uint8) if isinstance(row, bytes) else row


def _require_one_length(sides: list[Packed], measure: Measure) -> None:
    lengths = np.concatenate([np.diff(side.starts) for side in sides])
    if lengths.min() != lengths.max():
        raise ValueError(
            f"{measure.name} needs sequences of one length, not {lengths.min()} to "
            f"{lengths.max()}; {', '.join(ELASTIC)} take any"
        )


def _as_symbols(sides: list[Packed]) -> list[Packed]:
    """Renumber whole numbers from 0: only equality matters, and small alphabets are quick."""
    if any(side.values.dtype.kind == "f" for side in sides):
        return sides
    _, symbols = np.unique(np.concatenate([side.values for side in sides]), return_inverse=True)
    split = np.split(symbols, [len(sides[0].values)])
    return [Packed(values, side.starts) for values, side in zip(split, sides, strict=False)]


def _precision(sides: list[Packed], magnitude: float, measure: Measure) -> type[np.floating]:
    dtype = np.result_type(*(side.values for side in sides))
    if measure.name == "edit" and dtype.kind != "f" and magnitude < 2**23:
        return np.float32
    if measure.name == "lcss" and dtype.kind != "f":
        return np.float64
    # Canberra's terms are ratios, so single precision does for any value that it can hold.
    if measure.name == "canberra" and magnitude < 1e36:
        tiny = any(((np.abs(s.values) < np.float32(1e-30)) & (s.values != 0)).any() for s in sides)
        return np.float64 if tiny else np.float32
    return checks.working_type(dtype, magnitude)


def _periodograms(side: Packed, unit: float) -> Packed:
    series = side.values.reshape(len(side.starts) - 1, -1).astype(np.float64)
    if series.shape[1] < 2:
        raise ValueError("likelihood_ratio needs sequences of at least 2 values, not 1")
    # Only huge values are rescaled, so that a pair's distance does not depend on the others.
    series /= unit if unit > 1e100 else 1
    power = np.abs(np.fft.rfft(series - series[:, :1])[:, 1:]) ** 2
    # An empty bin would make the ratio infinite.
    floor = np.maximum(1e-10 * power.mean(axis=1, keepdims=True), 1e-60)
    return _pack_rows(np.maximum(power, floor))
