"""Find what recurs in a collection of images: no query, no labels, no neural network."""

from imgmotif import distance, wavelet
from imgmotif.api.describing import SkippedWarning, collect, describe
from imgmotif.api.motifs import find_motifs
from imgmotif.api.retrieval import neighbors
from imgmotif.descriptors.collection import Collection
from imgmotif.descriptors.cqtwp import CQTWP
from imgmotif.descriptors.method import Method
from imgmotif.distance import Measure
from imgmotif.files import Item, Skipped
from imgmotif.output.results import Group, Match, Motifs
from imgmotif.runtime import set_vector_level, vector_level, vector_levels

__version__ = "0.1.0"

__all__ = [
    "CQTWP",
    "Collection",
    "Group",
    "Item",
    "Match",
    "Measure",
    "Method",
    "Motifs",
    "Skipped",
    "SkippedWarning",
    "collect",
    "describe",
    "distance",
    "find_motifs",
    "neighbors",
    "set_vector_level",
    "vector_level",
    "vector_levels",
    "wavelet",
]
