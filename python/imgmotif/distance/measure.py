"""The distance measures and their parameters."""

from __future__ import annotations

from dataclasses import dataclass

from imgmotif import _core, checks

PAPER_MEASURES = ("euclidean", "canberra", "dtw", "lcss", "edit", "likelihood_ratio")
MEASURES = (*PAPER_MEASURES, "manhattan")
ELASTIC = ("dtw", "lcss", "edit")


@dataclass(frozen=True)
class Measure:
    """A measure by name, with its parameters.

    `epsilon` is how far two values may differ and still match, for lcss and edit.
    `window` is how far dtw may stray from the diagonal, beyond any difference in length.
    """

    name: str = "euclidean"
    epsilon: float = 0.0
    window: int | None = None

    def __post_init__(self) -> None:
        checks.one_of("measure", self.name, MEASURES)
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
        return _core.Measure(_core.MeasureKind[self.name], self.epsilon, window, ())
