"""An evaluation's curves and projections, as coordinates in a square of 100."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from imgmotif.output.results import Evaluation
from imgmotif.scoring import RECALL_LEVELS, Projection

_MOST_DOTS = 1200
_MOST_PROJECTIONS = 12


class Curve(NamedTuple):
    name: str
    points: str


class Scatter(NamedTuple):
    name: str
    dots: list[tuple[float, float, int]]
    left_out: int


def curves(evaluation: Evaluation) -> dict[str, list[Curve]]:
    """Precision against recall, for each distortion."""
    charts: dict[str, list[Curve]] = {}
    for row in evaluation:
        pairs = zip(RECALL_LEVELS, row.precision_by_recall, strict=True)
        points = " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in pairs)
        charts.setdefault(row.distortion, []).append(Curve(f"{row.method}, {row.measure}", points))
    return charts


def scatters(evaluation: Evaluation) -> list[Scatter]:
    """One for each method and distortion; measures share a descriptor."""
    projections = {
        row.method + f", {row.distortion}" * (row.distortion != "none"): row.projection
        for row in evaluation
        if row.projection is not None
    }
    return [_scatter(*entry) for entry in list(projections.items())[:_MOST_PROJECTIONS]]


def _scatter(name: str, projection: Projection) -> Scatter:
    step = -(-len(projection.classes) // _MOST_DOTS)
    points, classes = projection.points[::step], projection.classes[::step]
    x, y = (3 + 94 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-30)).round(1).T
    dots = list(zip(x.tolist(), y.tolist(), classes.tolist(), strict=True))
    return Scatter(name, dots, len(projection.classes) - len(dots))
