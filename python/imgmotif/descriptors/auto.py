"""The default descriptor: colour, texture and form, weighed by what kind of picture it is."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from imgmotif import _core, checks
from imgmotif.arrays import Bytes, Floats
from imgmotif.descriptors.method import ORIENTATIONS, measure_name, recipe_of
from imgmotif.distance import Measure
from imgmotif.pixels.mat import without_mat

FORM = ("rings", "lobes", "lobe_pairs", "straightness", "upright_form")
WEIGHTS_FILE = Path(__file__).with_name("auto.json")


@dataclass(frozen=True, kw_only=True)
class Auto:
    """With `orientation="any"`, turning or mirroring an image does not change its descriptor.

    Distances are scaled so that unrelated images lie about 1 apart.
    """

    name: ClassVar[str] = "auto"
    version: ClassVar[int] = 1
    measures: ClassVar[tuple[str, ...]] = ("euclidean",)
    size: ClassVar[int] = 128
    unrelated_distance: ClassVar[float] = 1.0

    measure: str | Measure = "euclidean"
    orientation: str = "any"

    def __post_init__(self) -> None:
        measure_name(self.name, self.measure, self.measures)
        checks.one_of("orientation", self.orientation, ORIENTATIONS)

    @property
    def recipe(self) -> dict[str, object]:
        return recipe_of(self)

    def blocks(self, pixels: Bytes) -> Floats:
        """The descriptor before it is weighed."""
        upright = self.orientation == "upright"
        return _core.similarity_blocks(without_mat(pixels, straighten=not upright), upright)

    def describe(self, pixels: Bytes, /) -> Floats:
        return _fitted(self.orientation == "upright").apply(self.blocks(pixels))


def layout(upright: bool) -> dict[str, slice]:
    """Where each named block lies in a descriptor."""
    starts, size = _core.similarity_layout(upright)
    ends = [start for _, start in starts[1:]] + [size]
    return {name: slice(start, end) for (name, start), end in zip(starts, ends, strict=True)}


class Weighing:
    """Turns blocks into a descriptor, by the constants that bench/fit_similarity.py finds."""

    def __init__(self, constants: Mapping[str, Any], upright: bool) -> None:
        blocks = layout(upright)
        self._centre = np.concatenate([constants["centres"][name] for name in blocks], dtype="f4")
        # Each value's weight in a photograph, in a figure on a plain ground, and in a drawing.
        photo, figure, drawing = np.zeros((3, len(self._centre)), np.float32)
        for name, block in blocks.items():
            weight = (
                constants["weights"][name]
                * constants["scales"][upright]
                / constants["spreads"][name]
            )
            shares = constants["form"] if name in FORM else constants["appearance"]
            photo[block], figure[block], drawing[block] = (weight * share for share in shares)
        # How much of a figure it is changes by degrees within one motif, so it is no feature.
        photo[0] = figure[0] = drawing[0] = 0
        self._photo, self._figure, self._drawing = photo, figure - photo, drawing - figure

    def apply(self, blocks: Floats) -> Floats:
        weights = self._photo + blocks[..., :1] * self._figure + blocks[..., 1:2] * self._drawing
        return (blocks - self._centre) * weights


@functools.cache
def _fitted(upright: bool) -> Weighing:
    return Weighing(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")), upright)
