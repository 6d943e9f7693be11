"""What makes a cluster a motif. bench/fit_grouping.py finds the values."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Rules:
    """Unlikeness is the distance to near members, as a share of that between unrelated images."""

    least_affinity: float = 0.00346
    """Clusters are judged by how long they last while affinity falls to this."""
    reach_bonus: float = 0.006
    """How much a longer reach is favoured where the evidence is close."""
    most_unlikeness: float = 0.63
    """The most for any motif."""
    majority_unlikeness: float = 0.55
    """The most for one that holds over half the collection."""
    whole_unlikeness: float = 0.4
    """The most for one that holds nearly all of it."""
    most_leak: float = 0.386
    """The share of a large motif's links that may lead outside."""
    least_gap: float = 0.07
    """How much nearer a small motif's members must be to each other than to outsiders."""
    gap_growth: float = 0.7
    """What each unit of unlikeness adds to that."""

    def tightened(self) -> Rules:
        return replace(self, least_affinity=self.least_affinity * 8, whole_unlikeness=0.25)

    def for_estimated_scale(self) -> Rules:
        """For descriptors whose unrelated distance is only guessed from the collection itself.

        In many dimensions even close neighbours lie at most of that distance.
        """
        return replace(
            self,
            most_unlikeness=0.66,
            majority_unlikeness=0.65,
            whole_unlikeness=0.0,
            gap_growth=self.gap_growth / 2,
        )


RULES = Rules()
