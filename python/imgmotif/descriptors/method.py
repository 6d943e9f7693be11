"""What a method is, and what the built-in ones share."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from imgmotif import checks
from imgmotif.arrays import Bytes
from imgmotif.distance import Measure

ORIENTATIONS = ("any", "upright")


@runtime_checkable
class Method(Protocol):
    """Any object with these three members works wherever `method=` is taken."""

    @property
    def size(self) -> int | None:
        """Larger images may be reduced, to no fewer than size × size pixels. None forbids it."""

    @property
    def measure(self) -> str | Measure:
        """How two descriptors are compared."""

    def describe(self, pixels: Bytes, /) -> ArrayLike:
        """A vector, of one length for all images, from (height, width) or (height, width, 3).

        It is called from several threads at once.
        """


def as_measure(measure: str | Measure) -> Measure:
    return measure if isinstance(measure, Measure) else Measure(measure)


def recipe_of(method: object, *unused: str) -> dict[str, object]:
    """A built-in method's parameters, less those that cannot change a descriptor."""
    return {key: value for key, value in vars(method).items() if key not in ("measure", *unused)}


def measure_name(method: str, measure: str | Measure, usable: Collection[str]) -> str:
    name = measure.name if isinstance(measure, Measure) else measure
    return checks.one_of(f"measure, for {method},", name, usable)
