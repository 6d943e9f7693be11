"""Torkamani and Lohweg's descriptor: statistics of the wavelet packet's bands."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from imgmotif import _core, checks, wavelet
from imgmotif.arrays import Bytes, Doubles, Floats
from imgmotif.descriptors.method import as_measure, measure_name, recipe_of
from imgmotif.distance import MEASURES, Measure
from imgmotif.wavelet.statistics import band_values

# For each feature, how near zero a value has to be before its changes stop counting in full.
# Canberra bounds each term, so it can afford less.
_SOFTNESS = np.array([1, 0.1, 0.5, 1, 1e-4])
_CANBERRA_SOFTNESS = np.array([1, 0.1, 0.1, 1, 1e-4])
_EPSILON = 0.25
_HISTOGRAM_LIMIT = 64
_COMMON_SIDE = 64


@dataclass(frozen=True, kw_only=True)
class CQTWP:
    """Five moments, or a histogram, of each band of both trees."""

    name: ClassVar[str] = "cqtwp"
    version: ClassVar[int] = 1
    measures: ClassVar[tuple[str, ...]] = MEASURES

    measure: str | Measure = "canberra"
    scales: int = 2
    nodes: str = "all"
    cost: str = "entropy"
    features: str = "moments"
    bins: int = 16
    size: int | None = 384

    def __post_init__(self) -> None:
        measure_name(self.name, self.measure, self.measures)
        if self.measure in ("lcss", "edit"):
            epsilon = _EPSILON if self.features == "moments" else _EPSILON / 10
            object.__setattr__(self, "measure", Measure(str(self.measure), epsilon))
        checks.whole_number("scales", self.scales, 1, 8)
        checks.one_of("nodes", self.nodes, ("all", "best"))
        checks.one_of("cost", self.cost, wavelet.COSTS)
        checks.one_of("features", self.features, ("moments", "histograms"))
        checks.whole_number("bins", self.bins, 2, 256)
        if self.size is not None:
            checks.whole_number("size", self.size, 2**self.scales)

    @property
    def recipe(self) -> dict[str, object]:
        measure = as_measure(self.measure).name
        form = measure if measure in ("canberra", "likelihood_ratio") else "logarithms"
        return recipe_of(self) | {"form": form}

    def rough_distance(self, length: int) -> float | None:
        """Between unrelated images, whose features differ by a factor of one and a half to two."""
        plain = as_measure(self.measure).name == "canberra" and self.features == "moments"
        return length / 4 if plain else None

    def describe(self, pixels: Bytes, /) -> Floats:
        measure = as_measure(self.measure).name
        if measure == "likelihood_ratio":
            return _low_pass_node(pixels)
        grey = _core.resize_grey(pixels, *self._working_shape(*pixels.shape[:2]))
        cost = self.cost if self.nodes == "best" else None
        if self.features == "histograms":
            shares = band_values(grey, self.scales, cost, self.bins, _HISTOGRAM_LIMIT)
            # The root evens out full and empty bins; the floor keeps Canberra off rare ones.
            values = np.sqrt(shares + 1e-3)
        else:
            moments = _relative(band_values(grey, self.scales, cost))
            if measure == "canberra":
                values = _lifted(moments, _CANBERRA_SOFTNESS)
            else:
                # A logarithm puts all features on one scale without consulting other images.
                values = np.log(_lifted(moments, _SOFTNESS))
        return values.astype(np.float32).ravel()

    def _working_shape(self, height: int, width: int) -> tuple[int, int]:
        if self.size is None or height * width <= self.size**2:
            return height, width
        factor = self.size / math.sqrt(height * width)
        return max(1, round(height * factor)), max(1, round(width * factor))


def _relative(features: Doubles) -> Doubles:
    """Puts skewness, kurtosis and energy each against its natural yardstick."""
    mean, variance, skewness, kurtosis, energy = np.moveaxis(features, -1, 0)
    # Skewness cannot pass the root of kurtosis, and its noise grows with it. A detail band's
    # plain energy would only repeat its variance.
    bounded = skewness / np.sqrt(np.maximum(kurtosis, 1))
    share = energy / (energy[:, 1:].sum(axis=1, keepdims=True) + 1)
    return np.stack([mean, variance, bounded, kurtosis - 3, share], axis=-1)


def _lifted(values: Doubles, softness: Doubles) -> Doubles:
    """Maps all numbers smoothly to positive ones, leaving large ones about as they are.

    Ratios of features near zero are noise, and would tell an image from its own shifted copy.
    """
    lifted: Doubles = softness / 2 * np.exp(np.arcsinh(values / softness))
    return lifted


def _low_pass_node(pixels: Bytes) -> Floats:
    """The likelihood ratio compares coefficients, and needs as many from every image."""
    grey = _core.resize_grey(pixels, _COMMON_SIDE, _COMMON_SIDE)
    return _core.transform(grey, 2, 1)[0, 0, ::4, ::4].ravel()
