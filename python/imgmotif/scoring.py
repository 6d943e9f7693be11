"""Scores for rankings, groups and descriptors, against known classes.

Classes are numbered from 0. An item of class -1 belongs to none, and can only be a wrong answer.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from imgmotif import extras
from imgmotif.arrays import Array, Doubles, Indices, Mask

RECALL_LEVELS = np.linspace(0.05, 1, 20)


class Projection(NamedTuple):
    """Labelled images on the two most discriminating axes."""

    points: Doubles
    classes: Indices


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One row of an evaluation. A query counts as its own first hit."""

    SUMMARY: ClassVar[tuple[str, ...]] = (
        *("distortion", "method", "measure", "precision_at_k", "recall_at_k"),
        *("mean_average_precision", "correct_rate", "sensitivity", "precision", "f_measure"),
        *("lda_error", "pooled_recall", "seconds"),
    )

    distortion: str
    method: str
    measure: str
    precision_at_k: float
    recall_at_k: float
    mean_average_precision: float
    correct_rate: float
    sensitivity: float
    precision: float
    f_measure: float
    lda_error: float | None
    pooled_recall: float | None
    seconds: float
    precision_by_recall: Doubles = field(repr=False, compare=False)
    """Interpolated, at each of `RECALL_LEVELS`."""
    projection: Projection | None = field(repr=False, compare=False)


def ranking_scores(relevant: Mask, k: int) -> Doubles:
    """Precision and recall at k, average precision, and then precision at each recall level.

    `relevant` says which places of one query's full ranking are right.
    """
    places = np.flatnonzero(relevant) + 1
    precisions = np.arange(1, len(places) + 1) / places
    envelope = np.maximum.accumulate(precisions[::-1])[::-1]
    curve = envelope[np.ceil(RECALL_LEVELS * len(places) - 1e-9).astype(int) - 1]
    hits = relevant[:k].sum()
    return np.concatenate([[hits / k, hits / len(places), precisions.mean()], curve])


def group_scores(groups: Iterable[Indices], classes: Indices) -> tuple[float, float, float]:
    """Sensitivity, precision and F-measure, matching each class with the group that fits best."""
    sizes = np.bincount(classes[classes >= 0])
    right, claimed = np.zeros((2, len(sizes)))
    for group in groups:
        hits = np.bincount(classes[group] + 1, minlength=len(sizes) + 1)[1:]
        better = hits / (len(group) + sizes) > right / np.maximum(claimed + sizes, 1)
        right[better], claimed[better] = hits[better], len(group)
    found, wanted, given = float(right.sum()), float(sizes.sum()), float(claimed.sum())
    return found / wanted, found / max(given, 1), 2 * found / (wanted + given)


def pooled_recalls(rankings: Sequence[Indices], k: int) -> Doubles:
    """Lin and Hung's recall, as [method, query], from each method's [query, place] rankings.

    The pool is the union of all methods' first k results. A method scores the share of the
    pool that is among as many of its own first results. No labels are needed.
    """
    recalls = np.empty((len(rankings), len(rankings[0])))
    for query, rows in enumerate(zip(*rankings, strict=True)):
        pool = {item for row in rows for item in row[:k].tolist()}
        recalls[:, query] = [
            len(pool.intersection(row[: len(pool)].tolist())) / len(pool) for row in rows
        ]
    return recalls


def discriminate(descriptors: Array, classes: Indices) -> tuple[float | None, Projection | None]:
    """The cross-validated error of linear discriminant analysis, and its projection.

    Both are None without scikit-learn, or without two classes of at least three images.
    """
    sizes = np.bincount(classes + 1)
    usable = (classes >= 0) & (sizes[classes + 1] >= 3)
    rows, classes = descriptors[usable].astype(float), classes[usable]
    if len(np.unique(classes)) < 2 or extras.missing("learn"):
        return None, None
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import StratifiedKFold

    # The jitter keeps features that are constant within a class from making the fit singular.
    rows = (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-12)
    rows += np.random.default_rng(0).normal(0, 1e-3, rows.shape)
    model = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.05)
    folds = StratifiedKFold(min(5, sizes[classes + 1].min()))
    wrong = sum(
        (model.fit(rows[train], classes[train]).predict(rows[test]) != classes[test]).sum()
        for train, test in folds.split(rows, classes)
    )
    axes = model.fit(rows, classes).scalings_[:, [0, min(1, rows.shape[1] - 1)]]
    return float(wrong / len(rows)), Projection(rows @ axes, classes)
