import enum
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_Real = TypeVar("_Real", bound=np.floating[Any])
_Reals: TypeAlias = NDArray[np.floating[Any]]
_Bytes: TypeAlias = NDArray[np.uint8]
_Floats: TypeAlias = NDArray[np.float32]
_Doubles: TypeAlias = NDArray[np.float64]
_Integers: TypeAlias = NDArray[np.int64]
_Packed: TypeAlias = tuple[_Reals, _Integers]

def vector_levels() -> list[str]: ...
def vector_level() -> str: ...
def set_vector_level(name: str, /) -> None: ...
def has_openmp() -> bool: ...
def default_threads() -> int: ...
def resize_grey(pixels: _Bytes, height: int, width: int, /) -> _Floats: ...
def similarity_blocks(pixels: _Bytes, upright: bool, /) -> _Floats: ...
def noise_level(pixels: _Bytes, /) -> float: ...
def similarity_layout(upright: bool, /) -> tuple[list[tuple[str, int]], int]: ...
def weighted_rows(rows: _Bytes, weights: _Floats, /) -> _Floats: ...
def listed_distances(
    rows: _Floats, columns: _Floats, indices: _Integers, threads: int, /
) -> _Doubles: ...
def find_groups(
    lists: tuple[_Integers, _Doubles], unlikeness: _Doubles, rules: object, /
) -> _Integers: ...
def diffuse(
    lists: tuple[_Integers, _Doubles], candidates: _Integers, seeds: _Doubles, threads: int, /
) -> _Doubles: ...
def fingerprint(pixels: _Bytes, /) -> _Bytes: ...
def find_candidates(
    fingerprints: _Bytes, chosen: _Integers, threads: int, /
) -> tuple[_Integers, _Doubles]: ...
def compare_fingerprints(
    fingerprints: _Bytes, pairs: _Integers, maps: _Doubles, side: float, threads: int, /
) -> _Doubles: ...
def compare_pixels(first: _Bytes, second: _Bytes, maps: _Doubles, side: float, /) -> _Doubles: ...

class Cost(enum.Enum):
    none = 0
    entropy = 1
    log_energy = 2
    l1 = 3
    threshold = 4

def transform(signal: NDArray[_Real], scales: int, threads: int, /) -> NDArray[_Real]: ...
def merge(children: NDArray[_Real], tree: int, scale: int, /) -> NDArray[_Real]: ...
def band_statistics(
    signal: _Reals, scales: int, cost: Cost, bins: int, limit: float, threads: int, /
) -> tuple[_Doubles, _Doubles]: ...
def row_costs(rows: _Floats, cost: Cost, energy: float, samples: int, /) -> _Doubles: ...
def symbolise(
    series: _Reals,
    segments: int,
    breakpoints: Sequence[float],
    normalise: bool,
    extended: bool,
    threads: int,
    /,
) -> _Bytes: ...
def quadrant_scans(image: _Bytes | _Doubles, strata: int, uniformity: float, /) -> _Bytes: ...
def scan_pairs(image: _Bytes | _Doubles, distance: int, /) -> _Integers: ...
def histogram_peaks(pixels: _Bytes, count: int, /) -> _Bytes: ...

class MeasureKind(enum.Enum):
    euclidean = 0
    manhattan = 1
    canberra = 2
    likelihood_ratio = 3
    dtw = 4
    lcss = 5
    edit = 6
    quadrant = 7

class Measure:
    def __init__(
        self, kind: MeasureKind, epsilon: float, window: int, weights: Sequence[float], /
    ) -> None: ...

def all_pairs(
    rows: _Packed, columns: _Packed | None, measure: Measure, threads: int, /
) -> _Doubles: ...
def nearest(
    rows: _Packed, columns: _Packed | None, measure: Measure, threads: int, k: int, /
) -> tuple[_Integers, _Doubles]: ...
def within(
    rows: _Packed, columns: _Packed | None, measure: Measure, threads: int, radius: float, /
) -> tuple[_Integers, _Integers, _Doubles]: ...
def count_within(
    rows: _Packed,
    columns: _Packed | None,
    measure: Measure,
    threads: int,
    radius: float,
    weights: _Integers,
    /,
) -> _Integers: ...
