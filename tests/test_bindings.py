"""Whatever the compiled core is given, it answers or refuses, and never crashes.

Each call starts from arguments that fit, so that it gets past the first check, and some are then
spoiled. `.ci/sanitized` runs this file under ASan and UBSan, which see what a crash would not.
"""

import ast
import contextlib
import dataclasses
import functools
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imgmotif import _core
from imgmotif.grouping.rules import RULES, Rules

# Either side of the vectors' and panels' widths.
SIDES = [1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 33, 64, 65]
ODD_REALS = [math.nan, math.inf, -math.inf, 0.0, -1.0, 5e-324, 1e-40, 3e38, -3e38, 1e308, -1e308]
# None is a size that is allowed but too large for memory.
ODD_INTEGERS = [0, -1, 1, 2, 3, 25, 256, 1025, -(2**31), 2**40, 2**63 - 1, -(2**63), 2**64 - 1]
DTYPES = ["?", "u1", "i1", "u2", "i4", "i8", "u8", "f2", "f4", "f8", ">f8", "c16", "O", "U1"]


class Maker:
    """Makes arguments that fit. NumPy draws them, as Hypothesis is slow to fill large arrays."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def whole(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def side(self):
        return self.pick(*SIDES)

    def flag(self):
        return self.pick(False, True)

    def threads(self):
        return self.pick(1, 1, 2)

    def reals(self, *shape, dtype=None):
        spread = self.rng.normal(size=shape)
        values = self.pick(spread, abs(spread), np.ones(shape), self.rng.integers(0, 5, shape))
        return values.astype(dtype or self.pick("f4", "f8"))

    def signal(self):
        return self.reals(*(self.side() for _ in range(self.whole(1, 2))))

    def pixels(self):
        shape = (self.side(), self.side(), 3)[: self.whole(2, 3)]
        if self.whole(0, 3) == 0:
            shape = self.pick((1, 700), (700, 2), (21, 400), (130, 97))
        return self.rng.integers(0, self.pick(1, 2, 256, 256), shape, dtype="u1")

    def image(self):
        return self.pixels().astype(self.pick("u1", "f8"))

    def indices(self, count, *shape):
        return self.rng.integers(0, count, shape)

    def lists(self):
        count = self.side() + 1
        width = self.whole(1, min(count - 1, 12))
        points = self.rng.normal(size=count) + 9 * self.indices(4, count)
        apart = abs(points - points[:, None]) + np.diag(np.full(count, np.inf))
        return np.argsort(apart)[:, :width], np.sort(apart)[:, :width] / 9

    def maps(self, count):
        error = self.pick(0, 0.01, 0.01, 0.3) * self.rng.normal(size=(count, 6))
        return np.array([1.0, 0, 0, 0, 1, 0]) + error

    def fingerprints(self):
        """Some with a few bytes changed, as in a damaged index."""
        rows = fingerprints().copy()
        if self.flag():
            # The keypoints and the sizes come before the thumbnail.
            rows[self.indices(len(rows), 400), self.indices(2070, 400)] = self.indices(256, 400)
        return rows

    def measure(self, length=1):
        kind = self.pick(*_core.MeasureKind)
        weights = self.rng.random(self.pick(0, self.whole(0, length))).tolist()
        return kind, self.pick(0.0, 0.5), self.pick(-1, 0, 1, 5, 100), weights

    def search(self, columns=None):
        length = self.pick(1, 2, 5, 17, 65)
        measure = self.measure(length)
        ragged = measure[0].name in ("dtw", "lcss", "edit") and self.flag()
        dtype = self.pick("f4", "f8")

        def packed(count):
            lengths = 1 + self.indices(length, count) if ragged else np.full(count, length)
            return self.reals(lengths.sum(), dtype=dtype), np.append(0, np.cumsum(lengths))

        columns = columns or self.side()
        sets = (packed(self.side()), packed(columns)) if self.flag() else (packed(columns), None)
        return *sets, Later(_core.Measure, measure), self.threads()


@dataclasses.dataclass
class Later:
    """An argument that is built at the call, so that its parts can be spoiled first."""

    build: type
    parts: tuple


def picture(seed, height=96, width=96):
    cells = np.random.default_rng(seed).integers(0, 256, (12, 12), dtype="u1")
    return _core.resize_grey(cells, height, width).astype("u1")


@functools.cache
def fingerprints():
    pictures = [picture(0), picture(0, 120, 110), picture(0)[9:, 5:], picture(1), picture(2, 1, 1)]
    return np.stack([_core.fingerprint(pixels) for pixels in pictures])


def listed_distances(make):
    rows, columns, length = make.side(), make.side(), make.side()
    sets = make.reals(rows, length, dtype="f4"), make.reals(columns, length, dtype="f4")
    return *sets, make.indices(columns, rows, make.side()), make.threads()


def find_groups(make):
    lists = make.lists()
    return lists, lists[1].copy(), Later(Rules, dataclasses.astuple(RULES))


def diffuse(make):
    lists, queries, width = make.lists(), make.whole(1, 3), make.side()
    seeds = make.reals(queries, make.whole(1, width))
    return lists, make.indices(len(lists[0]), queries, width), seeds, make.threads()


def compare_fingerprints(make):
    count = make.whole(1, 3)
    return make.fingerprints(), make.indices(5, count, 2), make.maps(count), 64.0, make.threads()


def compare_pixels(make):
    sides = [1, 2, 5, 21, 64, 97, 400]
    pair = [picture(make.pick(0, 0, 1), make.pick(*sides), make.pick(*sides)) for _ in range(2)]
    return *pair, make.maps(2), make.pick(20.0, 64.0, 200.0)


def residue(make):
    sides = [1, 2, 5, 21, 64, 97, 400]
    pair = [picture(make.pick(0, 1), make.pick(*sides), make.pick(*sides)) for _ in range(2)]
    return *pair, make.maps(1)[0].tolist(), make.pick(8.0, 64.0, 200.0)


def merge(make):
    shape = make.pick((2, make.side()), (4, make.side(), make.side()))
    return make.reals(*shape), make.whole(0, 1), make.whole(1, 5)


def band_statistics(make):
    query = make.whole(1, 3), make.pick(*_core.Cost), make.pick(0, 1, 16), 2.0
    return make.signal(), *query, make.threads()


def symbolise(make):
    series = make.signal()
    breakpoints = np.linspace(-1, 1, make.pick(0, 1, 3, 255)).tolist()
    segments = make.whole(1, series.shape[-1])
    return series, segments, breakpoints, make.flag(), make.flag(), make.threads()


def count_within(make):
    columns = make.side()
    return *make.search(columns), make.pick(0.0, 1.0, 9.0), make.indices(9, columns)


def row_costs(make):
    return make.signal().astype("f4"), make.pick(*_core.Cost), 3.0, make.side()


def weighted_rows(make):
    rows = make.indices(256, make.side(), make.side()).astype("u1")
    return rows, make.reals(make.side(), len(rows), dtype="f4")


CALLS = {
    "Cost": lambda make: (make.whole(0, 4),),
    "Measure": Maker.measure,
    "MeasureKind": lambda make: (make.whole(0, 7),),
    "all_pairs": Maker.search,
    "band_statistics": band_statistics,
    "compare_fingerprints": compare_fingerprints,
    "compare_pixels": compare_pixels,
    "count_within": count_within,
    "default_threads": lambda make: (),
    "diffuse": diffuse,
    "find_candidates": lambda make: (make.fingerprints(), make.indices(5, 4), make.threads()),
    "find_groups": find_groups,
    "fingerprint": lambda make: (make.pixels(),),
    "has_openmp": lambda make: (),
    "histogram_peaks": lambda make: (make.pixels(), make.pick(0, 3, 255)),
    "listed_distances": listed_distances,
    "merge": merge,
    "nearest": lambda make: (*make.search(), make.whole(1, 3)),
    "noise_level": lambda make: (make.pixels(),),
    "quadrant_scans": lambda make: (make.image(), make.whole(1, 6), 1.0),
    "resize_grey": lambda make: (make.pixels(), make.side(), make.side()),
    "row_costs": row_costs,
    "scan_pairs": lambda make: (make.image(), make.whole(0, 9)),
    "set_vector_level": lambda make: (make.pick(*_core.vector_levels()),),
    "similarity_blocks": lambda make: (make.pixels(), make.flag()),
    "similarity_layout": lambda make: (make.flag(),),
    "residue": residue,
    "symbolise": symbolise,
    "transform": lambda make: (make.signal(), make.whole(1, 3), make.threads()),
    "weighted_rows": weighted_rows,
    "vector_level": lambda make: (),
    "vector_levels": lambda make: (),
    "within": lambda make: (*make.search(), make.pick(0.0, 1.0, 9.0)),
}


def with_odd_values(array, make):
    if array.dtype.kind == "f":
        odd = ODD_REALS
    else:
        limits = np.iinfo(array.dtype)
        odd = [limits.min, limits.max, 0, array.max() + 1, array.min() - 1]
    array = array.copy()
    for _ in range(make.whole(1, 2)):
        array.flat[make.indices(array.size, make.pick(1, 3, array.size))] = make.pick(*odd)
    return array


def reshaped(array, make):
    shape = list(array.shape)
    axis = make.whole(0, array.ndim - 1)
    shape[axis] = make.pick(0, 0, 1, shape[axis] - 1, shape[axis] + 1)
    return np.resize(array, make.pick(shape, shape, shape, shape[1:], [*array.shape, 1], []))


def strided(array, make):
    misaligned = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)
    return make.pick(
        array[::-1],
        np.asfortranarray(array),
        np.repeat(array, 2, axis=-1)[..., ::2],
        np.broadcast_to(array[:1], array.shape),
        misaligned.reshape(array.shape),
    )


def retyped(array, make):
    return array.astype(make.pick(*DTYPES))


def spoiled(value, make):
    if isinstance(value, Later):
        return Later(value.build, spoiled(value.parts, make))
    if isinstance(value, tuple) and value:
        at = make.whole(0, len(value) - 1)
        return *value[:at], spoiled(value[at], make), *value[at + 1 :]
    if isinstance(value, np.ndarray):
        spoil = make.pick(with_odd_values, with_odd_values, reshaped, reshaped, strided, retyped)
        with np.errstate(all="ignore"):
            return spoil(value, make)
    if isinstance(value, list):
        return [make.pick(*ODD_REALS) for _ in range(make.pick(0, 1, 3, 256))]
    if isinstance(value, float):
        return make.pick(*ODD_REALS)
    if isinstance(value, int):
        return make.pick(*ODD_INTEGERS)
    return make.pick(None, "", "other", -1)


def call(name, arguments):
    built = [part.build(*part.parts) if isinstance(part, Later) else part for part in arguments]
    return getattr(_core, name)(*built)


@pytest.fixture
def _level_restored():
    before = _core.vector_level()
    yield
    _core.set_vector_level(before)


@pytest.mark.usefixtures("_level_restored")
@pytest.mark.parametrize("name", CALLS)
def test_a_call_returns_or_is_refused(name):
    returned = []

    @settings(max_examples=60)
    @given(st.integers(0, 2**32), st.sampled_from(_core.vector_levels()))
    def attempt(seed, level):
        _core.set_vector_level(level)
        make = Maker(seed)
        fitting = CALLS[name](make)
        odd = tuple(spoiled(argument, make) for argument in fitting)
        # None spoiled, each in turn, and then any mixture.
        trials = [fitting]
        trials += [(*fitting[:at], odd[at], *fitting[at + 1 :]) for at in range(len(odd))]
        trials.append(tuple(make.pick(*pair) for pair in zip(fitting, odd, strict=True)))
        returned.append(False)
        for arguments in trials:
            with contextlib.suppress(ValueError, TypeError):
                call(name, arguments)
                returned[-1] |= arguments is fitting

    attempt()
    assert np.mean(returned) > 0.5, "the arguments no longer fit, so only the checks are tested"


def test_every_public_name_is_tried_and_has_a_stub():
    public = {name for name in dir(_core) if not name.startswith("_")}
    stubs = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text()).body
    assert set(CALLS) == public
    assert {s.name for s in stubs if isinstance(s, ast.FunctionDef | ast.ClassDef)} == public
