"""Keeps a collection's graph for as long as the collection lives, so later calls are quick."""

from __future__ import annotations

import weakref

import numpy as np

from imgmotif.descriptors.collection import Collection
from imgmotif.ranking.distinct import Distinct
from imgmotif.ranking.graph import Graph
from imgmotif.runtime import Job

_graphs: weakref.WeakKeyDictionary[Collection, dict[tuple[bool, bool], tuple[Distinct, Graph]]]
_graphs = weakref.WeakKeyDictionary()


def graph_of(
    collection: Collection, job: Job, *, featureless: bool = True
) -> tuple[Distinct, Graph]:
    """The collection's points and their graph, with or without its featureless items."""
    whole = featureless or not collection.featureless.any()
    known = _graphs.setdefault(collection, {})
    if (whole, job.exact) not in known:
        distinct = Distinct.of(
            collection, None if whole else np.flatnonzero(~collection.featureless)
        )
        known[whole, job.exact] = distinct, Graph(distinct.points, collection.method, job)
    distinct, graph = known[whole, job.exact]
    job.approximate |= graph.job.approximate
    graph.job = job
    return distinct, graph
