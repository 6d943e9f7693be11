"""Abdul-Moneim's descriptor: an image's column or row means, as a SAX or ESAX word."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from imgmotif import _core, checks, sax
from imgmotif.arrays import Bytes, Doubles
from imgmotif.descriptors.method import ORIENTATIONS, as_measure, measure_name, recipe_of
from imgmotif.distance import Measure
from imgmotif.pixels.alignment import align

_ROWS, _COLUMNS = 192, 128
_AXES = {"caa": (0,), "raa": (1,), "both": (0, 1)}
# In grey levels. Normalising a flatter profile would only magnify rounding.
_FLAT = 0.01


@dataclass(frozen=True, kw_only=True)
class SAX:
    """A symbol for the mean of each segment of the profile.

    With `orientation="any"`, a figure on a plain ground is first laid along its major axis.
    """

    name: ClassVar[str] = "sax"
    version: ClassVar[int] = 1
    measures: ClassVar[tuple[str, ...]] = ("euclidean", "manhattan", "dtw", "lcss", "edit")
    size: ClassVar[int] = 192

    measure: str | Measure = "euclidean"
    profile: str = "caa"
    segments: int = 16
    alphabet: int = 10
    orientation: str = "any"

    def __post_init__(self) -> None:
        measure_name(self.name, self.measure, self.measures)
        checks.one_of("profile", self.profile, _AXES)
        checks.whole_number("segments", self.segments, 1, _COLUMNS)
        checks.whole_number("alphabet", self.alphabet, 2, 256)
        checks.one_of("orientation", self.orientation, ORIENTATIONS)

    @property
    def recipe(self) -> dict[str, object]:
        return recipe_of(self)

    def rough_distance(self, length: int) -> float | None:
        """Between random words."""
        euclidean = as_measure(self.measure).name == "euclidean"
        return math.sqrt(length * (self.alphabet**2 - 1) / 6) if euclidean else None

    def profiles(self, pixels: Bytes) -> list[Doubles]:
        """The column means (CAA), the row means (RAA), or both."""
        figure = align(pixels) if self.orientation == "any" else None
        grey = _core.resize_grey(pixels if figure is None else figure, _ROWS, _COLUMNS)
        means = [grey.mean(axis=axis, dtype=np.float64) for axis in _AXES[self.profile]]
        return [series if np.ptp(series) > _FLAT else 0 * series for series in means]

    def describe(self, pixels: Bytes, /) -> Bytes:
        word = sax.esax if isinstance(self, ESAX) else sax.sax
        return np.concatenate(
            [
                word(series, self.segments, self.alphabet, threads=1)
                for series in self.profiles(pixels)
            ]
        )


@dataclass(frozen=True, kw_only=True)
class ESAX(SAX):
    """As SAX, with symbols for the maximum, mean and minimum of each segment."""

    name: ClassVar[str] = "esax"
