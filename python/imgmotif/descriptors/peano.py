"""Lin and Hung's Quadrant Motif Scan, and the motif co-occurrence matrix that they compare."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from imgmotif import _core, checks, peano
from imgmotif.arrays import Bytes, Floats
from imgmotif.descriptors.method import measure_name, recipe_of
from imgmotif.distance import Measure
from imgmotif.distance.measure import MOST_STRATA
from imgmotif.pixels.loader import halved

_CREDIT = 4


@dataclass(frozen=True, kw_only=True)
class QMS:
    """The scan and uniformity of nested blocks, and the peaks of the grey histogram.

    `credits`, one for each stratum, can change without anything being described again.
    """

    name: ClassVar[str] = "qms"
    version: ClassVar[int] = 1
    measures: ClassVar[tuple[str, ...]] = ("quadrant",)

    measure: str | Measure = "quadrant"
    strata: int = 5
    credits: tuple[float, ...] | None = None
    uniformity: float = 35
    peaks: int = 10
    size: int | None = 256

    def __post_init__(self) -> None:
        measure_name(self.name, self.measure, self.measures)
        checks.whole_number("strata", self.strata, 1, MOST_STRATA)
        checks.non_negative("uniformity", self.uniformity)
        checks.whole_number("peaks", self.peaks, 0, 64)
        if self.size is not None:
            checks.whole_number("size", self.size, 2)
        inherited = getattr(self.measure, "credits", (_CREDIT,) * self.strata)
        measure = Measure("quadrant", credits=inherited if self.credits is None else self.credits)
        if len(measure.credits) != self.strata:
            raise checks.ArgumentError(
                f"credits must be {self.strata} numbers, one a stratum, not {measure.credits}"
            )
        object.__setattr__(self, "measure", measure)

    @property
    def recipe(self) -> dict[str, object]:
        return recipe_of(self, "credits") | {"uniformity": float(self.uniformity)}

    def describe(self, pixels: Bytes, /) -> Bytes:
        pixels = halved(pixels, self.size)
        codes = peano.qms(pixels, self.strata, uniformity=self.uniformity)
        if not self.peaks:
            return codes
        return np.concatenate([codes, _core.histogram_peaks(pixels, self.peaks)])


@dataclass(frozen=True, kw_only=True)
class MCM:
    """For each colour plane, how often the scans of nearby 2 × 2 cells occur together."""

    name: ClassVar[str] = "mcm"
    version: ClassVar[int] = 1
    measures: ClassVar[tuple[str, ...]] = ("manhattan", "euclidean", "canberra")

    measure: str | Measure = "manhattan"
    distance: int = 1
    size: int | None = 384

    def __post_init__(self) -> None:
        measure_name(self.name, self.measure, self.measures)
        checks.whole_number("distance", self.distance, 1, 2**31)
        if self.size is not None:
            checks.whole_number("size", self.size, 2)

    @property
    def recipe(self) -> dict[str, object]:
        return recipe_of(self)

    def describe(self, pixels: Bytes, /) -> Floats:
        planes = peano.mcm(halved(pixels, self.size), self.distance)
        if len(planes) == 1:
            planes = planes.repeat(3, axis=0) / 3
        return planes.astype(np.float32).ravel()
