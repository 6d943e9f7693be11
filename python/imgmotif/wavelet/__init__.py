"""The complex quad-tree wavelet packet (CQTWP) of a series or a grey image."""

from imgmotif.wavelet.basis import COSTS, Node, best_nodes
from imgmotif.wavelet.packet import Packet, cqtwp, inverse
from imgmotif.wavelet.statistics import FEATURES, features, histograms

__all__ = [
    "COSTS",
    "FEATURES",
    "Node",
    "Packet",
    "best_nodes",
    "cqtwp",
    "features",
    "histograms",
    "inverse",
]
