"""Find what recurs in a collection of images: no query, no labels, no neural network."""

from importlib import import_module
from types import ModuleType

from imgmotif import distance, peano, sax, wavelet
from imgmotif.api.copies import find_copies
from imgmotif.api.describing import SkippedWarning, collect, describe
from imgmotif.api.evaluation import evaluate
from imgmotif.api.motifs import find_motifs
from imgmotif.api.retrieval import neighbors, search
from imgmotif.descriptors.auto import Auto
from imgmotif.descriptors.collection import Collection
from imgmotif.descriptors.cqtwp import CQTWP
from imgmotif.descriptors.method import Method
from imgmotif.descriptors.peano import MCM, QMS
from imgmotif.descriptors.profiles import ESAX, SAX
from imgmotif.distance import Measure
from imgmotif.files import Item, Skipped
from imgmotif.index.database import IndexFileError
from imgmotif.index.store import Index
from imgmotif.index.updating import Changes
from imgmotif.output.results import Copies, Copy, Evaluation, Group, Hit, Hits, Match, Motifs
from imgmotif.runtime import set_vector_level, vector_level, vector_levels
from imgmotif.scoring import Scores

__version__ = "0.1.0"


def __getattr__(name: str) -> ModuleType:
    # These two need extras, so they are imported only when asked for.
    if name in ("learn", "plot"):
        return import_module(f"imgmotif.{name}")
    raise AttributeError(f"module 'imgmotif' has no attribute {name!r}")


__all__ = [
    "CQTWP",
    "ESAX",
    "MCM",
    "QMS",
    "SAX",
    "Auto",
    "Changes",
    "Collection",
    "Copies",
    "Copy",
    "Evaluation",
    "Group",
    "Hit",
    "Hits",
    "Index",
    "IndexFileError",
    "Item",
    "Match",
    "Measure",
    "Method",
    "Motifs",
    "Scores",
    "Skipped",
    "SkippedWarning",
    "collect",
    "describe",
    "distance",
    "evaluate",
    "find_copies",
    "find_motifs",
    "neighbors",
    "peano",
    "sax",
    "search",
    "set_vector_level",
    "vector_level",
    "vector_levels",
    "wavelet",
]
