"""The distance measures and their parameters."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from imgmotif import _core, checks

PAPER_MEASURES = ("euclidean", "canberra", "dtw", "lcss", "edit", "likelihood_ratio")
MEASURES = (*PAPER_MEASURES, "manhattan")
MOST_STRATA = 8
ELASTIC = ("dtw", "lcss", "edit")


@dataclass(frozen=True)
class Measure:
    """A measure by name, with its parameters.

    `epsilon` is how far two values may differ and still match, for lcss and edit.
    `window` is how far dtw may stray from the diagonal, beyond any difference in length.
    `credits` are the points for a matching block in each stratum, for quadrant (QMS).
    """

    name: str = "euclidean"
    epsilon: float = 0.0
    window: int | None = None
    credits: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        checks.one_of("measure", self.name, (*MEASURES, "quadrant"))
        given = self.credits if isinstance(self.credits, Iterable) else (self.credits,)
        credits = tuple(checks.non_negative("a credit", credit) for credit in given)
        object.__setattr__(self, "credits", credits)
        if self.name != "quadrant" and credits:
            raise checks.ArgumentError(f"credits={given!r} are for quadrant, not for {self.name}")
        if self.name == "quadrant" and not (any(credits) and len(credits) <= MOST_STRATA):
            raise checks.ArgumentError(
                f"credits must be 1 to {MOST_STRATA} numbers, not all 0, not {given!r}"
            )
        if checks.non_negative("epsilon", self.epsilon) and self.name not in ("lcss", "edit"):
            raise checks.ArgumentError(
                f"epsilon={self.epsilon!r} is for lcss and edit, not for {self.name}"
            )
        if self.window is not None:
            checks.whole_number("window", self.window, 0, 2**31 - 1)
            if self.name != "dtw":
                raise checks.ArgumentError(f"window={self.window} is for dtw, not for {self.name}")

    def for_core(self) -> _core.Measure:
        window = -1 if self.window is None else self.window
        # A power of two brings credits of any size into range without rounding them.
        _, exponent = math.frexp(max(self.credits, default=1))
        weights = [
            math.ldexp(credit, -exponent)
            for stratum, credit in enumerate(self.credits)
            for _ in range(4**stratum)
        ]
        return _core.Measure(_core.MeasureKind[self.name], self.epsilon, window, weights)
