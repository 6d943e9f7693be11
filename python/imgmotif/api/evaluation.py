"""Which method suits a collection, judged on folders whose classes are known."""

from __future__ import annotations

import dataclasses
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import checks, distance, scoring
from imgmotif.api.describing import Run
from imgmotif.arrays import Bytes, Doubles, Indices, Mask
from imgmotif.descriptors import registry
from imgmotif.descriptors.collection import Collection, Describer
from imgmotif.descriptors.method import Method
from imgmotif.distance import Measure
from imgmotif.files import PathLike
from imgmotif.grouping.levels import LEVELS, motifs_of
from imgmotif.output.results import Evaluation
from imgmotif.pixels.distortion import DISTORTIONS, distort
from imgmotif.pixels.loader import Loader
from imgmotif.ranking.distinct import Distinct
from imgmotif.ranking.graph import Graph
from imgmotif.ranking.ranker import Ranker
from imgmotif.runtime import Job, Running

MOST_QUERIES = 2000
_RANKED_AT_ONCE = 2**21


def evaluate(
    folder: PathLike,
    *,
    methods: str | Method | Iterable[str | Method] | None = None,
    measures: str | Measure | Iterable[str | Measure] | None = None,
    distortions: str | Iterable[str] = "none",
    k: int | None = None,
    grouping: str = "normal",
    orientation: str | None = None,
    objects: bool = False,
    **running: Unpack[Running],
) -> Evaluation:
    """Score methods on a folder whose subfolders are classes. Loose images belong to none.

    By default every built-in method runs with its own measure. Each of `measures` is tried with
    every method that can use it. `k` defaults to 20, or the largest class if that is smaller.
    """
    run = Run(objects=objects, **running)
    candidates = registry.build_each(
        _listed(methods) or list(registry.METHODS), _listed(measures), {}
    )
    candidates = [registry.oriented(method, orientation) for method in candidates]
    kinds = [checks.one_of("distortion", kind, DISTORTIONS) for kind in _listed(distortions)]
    if k is not None:
        checks.whole_number("k", k, 1)
    checks.one_of("grouping", grouping, LEVELS)
    if not kinds:
        raise checks.ArgumentError(f"distortions must not be empty, not {distortions!r}")

    scores: list[scoring.Scores] = []
    for kind in kinds:
        trials: list[tuple[scoring.Scores, Indices]] = []
        for method, collection, seconds in _described(run, folder, candidates, kind):
            names, classes = _classes(collection, folder)
            k = checks.whole_number("k", k or min(20, max(names.values())), 1, len(collection))
            if not trials:  # Every method answers the same queries.
                queries = _sample(collection, classes >= 0, MOST_QUERIES)
            trial = _Trial(collection, classes, queries, run.job, k * len(candidates))
            trials.append((trial.run(kind, method, k, grouping, seconds), trial.heads))
        if len(trials) > 1 and k:
            pooled = scoring.pooled_recalls([heads for _, heads in trials], k).mean(axis=1)
            trials = [
                (dataclasses.replace(row, pooled_recall=float(share)), heads)
                for (row, heads), share in zip(trials, pooled, strict=True)
            ]
        scores += [row for row, _ in trials]
    return Evaluation(
        images=len(collection),
        scores=tuple(scores),
        classes=names,
        skipped=collection.skipped,
        settings={"k": k, "grouping": grouping, "objects": objects},
    )


def _listed(values: object) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


@dataclass(frozen=True)
class _Distorted:
    """A method that sees each image after it has been damaged at its full size."""

    method: Method
    kind: str
    size: None = None

    @property
    def measure(self) -> str | Measure:
        return self.method.measure

    def describe(self, pixels: Bytes, /) -> ArrayLike:
        return self.method.describe(Loader(self.method.size).reduce(distort(pixels, self.kind)))


def _described(
    run: Run, folder: PathLike, methods: list[Method], kind: str
) -> Iterator[tuple[Method, Collection, float]]:
    """Each method's collection and how long it took; measures that can share one do."""
    signature = None
    for method in methods:
        if signature != (signature := registry.signature_of(method)):
            start = time.perf_counter()
            seen = method if kind == "none" else _Distorted(method, kind)
            describer = Describer(seen, "each" if run.objects else "none", run.max_pixels)
            collection = Collection.from_results(run.results(folder, describer), describer)
            seconds = time.perf_counter() - start
        yield method, dataclasses.replace(collection, method=method), seconds


def _classes(collection: Collection, folder: PathLike) -> tuple[dict[str, int], Indices]:
    places = [os.path.relpath(str(item.path), folder).split(os.sep) for item in collection.items]
    labels = [place[0] if len(place) > 1 else "" for place in places]
    names, classes, sizes = np.unique(["", *labels], return_inverse=True, return_counts=True)
    if len(names) < 2 or (len(names) == 2 and sizes[0] == 1):
        raise ValueError(f"{folder} must hold a subfolder of images for each of 2 or more classes")
    return dict(zip(names[1:].tolist(), sizes[1:].tolist(), strict=True)), classes[1:] - 1


class _Trial:
    """One method on one version of the images."""

    def __init__(
        self, collection: Collection, classes: Indices, queries: Indices, job: Job, depth: int
    ) -> None:
        self.collection, self.classes, self.queries = collection, classes, queries
        self.job, self.depth = job, depth
        self.distinct = Distinct.of(collection)
        self.point_of = self.distinct.point_of
        self.heads = np.empty((0, depth), np.int64)
        """The start of each query's ranking, for pooled recall."""

    def run(
        self, kind: str, method: Method, k: int, grouping: str, seconds: float
    ) -> scoring.Scores:
        start = time.perf_counter()
        ranker = Ranker(Graph(self.distinct.points, self.collection.method, self.job))
        groups = [
            self.distinct.expand(p)[0]
            for p in motifs_of(ranker.graph, self.distinct.counts, grouping)
        ]
        seconds += time.perf_counter() - start
        sensitivity, precision, f_measure = scoring.group_scores(groups, self.classes)
        means = self._retrieval(ranker, k)
        order = self.distinct.items
        error, projection = scoring.discriminate(
            self.collection.descriptors[order], self.classes[order]
        )
        return scoring.Scores(
            distortion=kind,
            method=registry.label_of(method),
            measure=self.collection.measure.name,
            precision_at_k=float(means[0]),
            recall_at_k=float(means[1]),
            mean_average_precision=float(means[2]),
            correct_rate=self._correct_rate(ranker),
            sensitivity=sensitivity,
            precision=precision,
            f_measure=f_measure,
            lda_error=error,
            pooled_recall=None,
            seconds=seconds,
            precision_by_recall=means[3:],
            projection=projection,
        )

    def _rankings(self, ranker: Ranker, queries: Indices) -> Iterator[tuple[int, Indices]]:
        """Each query with every item, best first and itself at the head."""
        step = max(1, _RANKED_AT_ONCE // len(self.distinct))
        for at in range(0, len(queries), step):
            self.job.report("Scoring", at, len(queries))
            part = queries[at : at + step]
            found = ranker.neighbours(len(self.distinct), self.point_of[part])
            for query, points in zip(part.tolist(), found.indices, strict=True):
                items, _ = self.distinct.expand(points)
                yield query, np.concatenate([[query], items[items != query]])

    def _retrieval(self, ranker: Ranker, k: int) -> Doubles:
        rows, heads = [], []
        for query, ranking in self._rankings(ranker, self.queries):
            rows.append(scoring.ranking_scores(self.classes[ranking] == self.classes[query], k))
            heads.append(ranking[: self.depth].copy())
        self.heads = np.array(heads)
        means: Doubles = np.mean(rows, axis=0)
        return means

    def _correct_rate(self, ranker: Ranker) -> float:
        """From each class's medoid, retrieve as many images as it has, and count the right ones."""
        medoids = []
        for label in range(self.classes.max() + 1):
            members = _sample(self.collection, self.classes == label, 500)
            rows = self.collection.descriptors[members]
            matrix = distance.cdist(rows, None, self.collection.measure, threads=self.job.threads)
            medoids.append(members[matrix.sum(axis=1).argmin()])
        sizes = np.bincount(self.classes[self.classes >= 0])
        rankings = enumerate(self._rankings(ranker, np.array(medoids)))
        right = sum((self.classes[items[: sizes[c]]] == c).sum() for c, (_, items) in rankings)
        return float(right / sizes.sum())


def _sample(collection: Collection, eligible: Mask, most: int) -> Indices:
    """Chosen by content, so that names and order cannot change it."""
    items = np.flatnonzero(eligible)
    return items[np.argsort(collection.facts["checksum"][items], kind="stable")[:most]]
