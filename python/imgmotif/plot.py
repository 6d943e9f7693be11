"""The papers' figures, drawn with Matplotlib. Each takes a path or an image."""

from __future__ import annotations

import string

import numpy as np

from imgmotif import _core, extras, peano, sax, wavelet
from imgmotif.arrays import Bytes, Floats
from imgmotif.descriptors.profiles import ESAX
from imgmotif.files import InMemory, PathLike, Skipped, gather
from imgmotif.pixels.loader import Loader

extras.require("plot", "imgmotif.plot")

from matplotlib import pyplot as plt  # noqa: E402
from matplotlib.collections import LineCollection  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.patches import Rectangle  # noqa: E402

__all__ = ["bands", "histograms", "profile", "scans"]

_ACCENT, _SECOND = "#d55e00", "#0072b2"


def bands(
    image: PathLike | InMemory, scales: int = 2, *, tree: int = 0, cost: str = "entropy"
) -> Figure:
    """One tree's bands in their quad-tree, with the best nodes outlined."""
    grey = _grey(image)
    packet = wavelet.cqtwp(grey, scales)
    figure, axes = plt.subplots(
        figsize=(7, 7 * grey.shape[0] / grey.shape[1]), layout="constrained"
    )
    for node in packet.nodes(tree, (0, 0)):
        left, top, side = _square(node)
        values = node.coefficients
        reach = np.quantile(np.abs(values), 0.99) or 1
        limits = (values.min(), values.max()) if node.band == 0 else (-reach, reach)
        extent = (left, left + side, top + side, top)
        axes.imshow(values, "gray", vmin=limits[0], vmax=limits[1], extent=extent, aspect="auto")
    for node in wavelet.best_nodes(grey, scales, cost=cost):
        if node.tree == tree:
            left, top, side = _square(node)
            axes.add_patch(
                Rectangle((left, top), side, side, fill=False, edgecolor=_ACCENT, linewidth=2)
            )
            axes.text(
                left + 0.008,
                top + 0.008,
                node.name,
                va="top",
                color="white",
                fontsize=8,
                backgroundcolor=_ACCENT,
            )
    axes.set(
        xlim=(0, 1),
        ylim=(1, 0),
        xticks=[],
        yticks=[],
        title=f"Tree {'AB'[tree]}: bands and best nodes",
    )
    return figure


def histograms(
    *images: PathLike | InMemory, scales: int = 2, tree: int = 0, limit: float = 32
) -> Figure:
    """Each band's normalised histogram. Several images are drawn over each other."""
    shares = [wavelet.histograms(_grey(image), scales, limit=limit)[tree] for image in images]
    side = 2**scales
    figure, grid = plt.subplots(side, side, sharex=True, figsize=(9, 7), layout="constrained")
    for band, axes in enumerate(grid.flat):
        for each in shares:
            axes.stairs(each[band], np.linspace(-limit, limit, each.shape[1] + 1))
        axes.set_title(wavelet.packet.band_name(band, scales, 2), fontsize=9)
    figure.supxlabel("coefficient, from the band's mean")
    figure.supylabel("share of coefficients")
    return figure


def profile(image: PathLike | InMemory, method: ESAX | None = None) -> Figure:
    """The normalised column or row means, with the breakpoints and each segment's ESAX symbols."""
    method = method or ESAX()
    profiles = method.profiles(_pixels(image))
    figure, grid = plt.subplots(
        len(profiles), squeeze=False, figsize=(9, 3.5 * len(profiles)), layout="constrained"
    )
    for series, axes in zip(profiles, grid.flat, strict=True):
        axes.plot(
            np.arange(len(series)) + 0.5,
            (series - series.mean()) / (series.std() or 1),
            color=_SECOND,
        )
        for level in sax.breakpoints(method.alphabet):
            axes.axhline(level, color="0.8", linewidth=0.6, zorder=0)
        edges = np.linspace(0, len(series), method.segments + 1)
        words = sax.esax(series, method.segments, method.alphabet).reshape(-1, 3)
        spelled = method.alphabet <= len(string.ascii_lowercase)
        labels = sax.letters(words) if spelled else ["\n".join(map(str, word)) for word in words]
        axes.set_xticks((edges[:-1] + edges[1:]) / 2, list(labels), family="monospace")
        axes.vlines(edges, 0, 1, transform=axes.get_xaxis_transform(), color="0.8", linewidth=0.6)
        axes.set(
            xlim=(0, len(series)),
            xlabel="maximum, mean and minimum of each segment",
            ylabel="z-score",
        )
    return figure


def scans(image: PathLike | InMemory, stratum: int = 3) -> Figure:
    """The Peano scan of each block of one stratum, over the image. Uniform blocks are in blue."""
    pixels = _pixels(image)
    side = 2 ** (stratum - 1)
    codes = peano.qms(pixels, stratum)[-(side**2) :]
    block = np.array(pixels.shape[1::-1]) / side
    quadrants = np.array([[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]])
    orders = list(peano.SCANS.values())
    paths = [
        (quadrants[list(orders[code % 6])] + np.array([at % side, at // side])) * block - 0.5
        for at, code in enumerate(codes.tolist())
    ]
    figure, axes = plt.subplots(layout="constrained")
    axes.imshow(pixels, "gray", vmin=0, vmax=255, alpha=0.7)
    colours = [_SECOND if code >= 6 else _ACCENT for code in codes]
    axes.add_collection(LineCollection(paths, colors=colours, linewidths=2))
    across, down = np.array(paths)[:, 0].T
    axes.scatter(across, down, s=14, c=colours)
    axes.set(xticks=[], yticks=[], title=f"Peano scans of stratum {stratum}")
    return figure


def _pixels(image: PathLike | InMemory) -> Bytes:
    for source in gather(image):
        for picture in Loader(384).load(source):
            if isinstance(picture, Skipped):
                raise ValueError(f"{picture.label}: {picture.reason}")
            return picture.pixels
    raise ValueError(f"there is no image in {image}")


def _grey(image: PathLike | InMemory) -> Floats:
    pixels = _pixels(image)
    return _core.resize_grey(pixels, *pixels.shape[:2])


def _square(node: wavelet.Node) -> tuple[float, float, float]:
    """A node's left, top and side in the unit square."""
    bits = f"{node.band:0{2 * node.scale}b}"
    side = 0.5**node.scale
    return int(bits[1::2], 2) * side, int(bits[::2], 2) * side, side
