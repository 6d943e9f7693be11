"""Fits the grouping rules on whole sets, small motifs, and collections with no motif at all."""

from __future__ import annotations

import argparse
import dataclasses
from collections import defaultdict
from pathlib import Path

import numpy as np

import imgmotif
import sets
from imgmotif import _core
from imgmotif.grouping.rules import RULES, Rules
from imgmotif.ranking.graph import Graph, groups_by
from imgmotif.runtime import Job

# Classes, and images of each.
SHAPES = [(25, 2), (8, 3), (30, 4), (5, 5), (40, 6), (3, 10), (10, 10), (2, 3), (70, 3)]
WEIGHTS = {"whole": 2.0, "small": 1.3, "photos": 0.15, "unrelated": 0.6, "few copies": 0.25}


def collections(data):
    """Yields a kind of collection, its descriptors and its classes."""
    rng = np.random.default_rng(0)
    described = {name: sets.describe(data, name) for name in sets.FITTED}
    damaged, _ = sets.describe(data, "brodatz", edits=sets.DAMAGE)

    def pick(name, count, each):
        classes = described[name][1]
        chosen = rng.permutation(classes.max() + 1)[:count]
        return np.concatenate(
            [rng.permutation(np.flatnonzero(classes == c))[:each] for c in chosen]
        )

    def part(name, count, each):
        chosen = pick(name, count, each)
        return tuple(values[chosen] for values in described[name])

    for whole in described.values():
        yield "whole", *whole
    for _ in range(4):
        for name in sets.FITTED[1:]:
            yield from (("small", *part(name, *shape)) for shape in SHAPES)
        yield from (("photos", *part("wang", *shape)) for shape in ((4, 20), (10, 30), (2, 50)))
        singles = [part(*choice, 1) for choice in (("wang", 10), ("brodatz", 20), ("mpeg7", 20))]
        singles += [part("brodatz", 50, 1), part("brodatz", 112, 1), part("mpeg7", 50, 1)]
        for rows in [*(rows for rows, _ in singles), np.vstack([rows for rows, _ in singles[:3]])]:
            yield "unrelated", rows, np.arange(len(rows))
        chosen = pick("brodatz", 80, 1)
        rows = np.vstack([described["brodatz"][0][chosen], damaged[chosen[:8]]])
        yield "few copies", rows, np.r_[:80, :8]


def scores(graphs, rules):
    results = defaultdict(list)
    for kind, graph, classes in graphs:
        labels = _core.find_groups(graph.lists, graph.unlikeness, rules)[graph.node_of]
        groups = groups_by(np.where(labels < 0, len(labels) + graph.node_of, labels))
        alone = 1 - sum(map(len, groups)) / len(classes)
        results[kind].append(alone if kind == "unrelated" else sets.pair_f_measure(groups, classes))
    return {kind: np.mean(values) for kind, values in results.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    graphs = [
        (kind, Graph(rows, imgmotif.Auto(), Job()), classes)
        for kind, rows, classes in collections(parser.parse_args().data)
    ]
    fitted = sets.coordinate_search(
        dataclasses.asdict(RULES),
        lambda v: sum(WEIGHTS[kind] * score for kind, score in scores(graphs, Rules(**v)).items()),
        (1.5, 1.2, 1.08),
        least_gain=0.004,
    )
    print("For python/imgmotif/grouping/rules.py:", Rules(**fitted))
    print(*(f"{kind}: {score:.3f}" for kind, score in scores(graphs, Rules(**fitted)).items()))
