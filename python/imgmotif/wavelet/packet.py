"""The transform and its inverse."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import _core, checks
from imgmotif.arrays import Reals
from imgmotif.runtime import thread_count

TREES = 2
MOST_COEFFICIENTS = 2**31


@dataclass(frozen=True, eq=False)
class Node:
    """One phase of one band: the samples from `phase` on, in steps of 2**scale."""

    tree: int
    scale: int
    band: int
    phase: tuple[int, ...]
    coefficients: Reals = field(repr=False)

    @property
    def name(self) -> str:
        """The filters that lead here, a scale at a time: "LH.LL", or "H.L" for a series."""
        return band_name(self.band, self.scale, len(self.phase))


@dataclass(frozen=True, eq=False)
class Packet:
    """Every band of both trees at one scale, as `bands[tree, band]`.

    A band has the signal's own shape, because it interleaves all its even and odd phases.
    """

    bands: Reals = field(repr=False)
    scales: int

    @property
    def axes(self) -> int:
        return self.bands.ndim - 2

    @property
    def names(self) -> list[str]:
        return [band_name(band, self.scales, self.axes) for band in range(self.bands.shape[1])]

    def node(self, tree: int, band: int, phase: tuple[int, ...]) -> Node:
        """A view of one downsampled node. Each offset in `phase` is below 2**scales."""
        checks.whole_number("tree", tree, 0, TREES - 1)
        checks.whole_number("band", band, 0, self.bands.shape[1] - 1)
        if np.shape(phase) != (self.axes,):
            raise checks.ArgumentError(f"phase must have {self.axes} offsets, not {phase!r}")
        for offset in phase:
            checks.whole_number("phase", offset, 0, 2**self.scales - 1)
        samples = self.bands[tree, band][_samples(phase, self.scales)]
        return Node(tree, self.scales, band, tuple(phase), samples)

    def nodes(self, tree: int, phase: tuple[int, ...]) -> list[Node]:
        """All bands at one phase: an ordinary, orthonormal wavelet packet."""
        return [self.node(tree, band, phase) for band in range(self.bands.shape[1])]


def cqtwp(array: ArrayLike, scales: int = 2, *, threads: int | None = None) -> Packet:
    """Transform a series or a grey image of any size, extended periodically.

    Input that fits single precision is transformed in it; anything else in double.
    """
    signal = checked_signal(array, scales)
    if TREES * 2 ** (signal.ndim * scales) * signal.size > MOST_COEFFICIENTS:
        raise checks.ArgumentError(
            f"scales={scales} on the shape {signal.shape} would make more than "
            f"{MOST_COEFFICIENTS:,} coefficients; features() needs far less memory"
        )
    return Packet(_core.transform(signal, scales, thread_count(threads)), scales)


def inverse(transform: Packet | Iterable[Node]) -> Reals:
    """Rebuild the signal from a packet, or from the nodes of a basis.

    A packet inverts at any size. Nodes do when every side is a multiple of 2**scale.
    Where both trees are given, the result is the mean of the two.
    """
    if isinstance(transform, Packet):
        leaves = [
            {(transform.scales, band): values for band, values in enumerate(bands)}
            for bands in transform.bands
        ]
    else:
        leaves = _spread(list(transform))
    rebuilt = [_rebuild(bands, tree, 0, 0) for tree, bands in enumerate(leaves) if bands]
    mean: Reals = np.mean(rebuilt, axis=0)
    return mean


def checked_signal(array: ArrayLike, scales: int) -> Reals:
    signal = checks.reals("array", array, (1, 2))
    most = min(max(1, min(signal.shape).bit_length() - 1), 24 // signal.ndim)
    checks.whole_number(f"scales, for the shape {signal.shape},", scales, 1, most)
    return signal


def band_name(band: int, scale: int, axes: int) -> str:
    letters = f"{band:0{axes * scale}b}".replace("0", "L").replace("1", "H")
    return ".".join(letters[at : at + axes] for at in range(0, len(letters), axes))


def _samples(phase: tuple[int, ...], scale: int) -> tuple[slice, ...]:
    return tuple(slice(offset, None, 2**scale) for offset in phase)


def _spread(nodes: list[Node]) -> list[dict[tuple[int, int], Reals]]:
    """Put each node's samples back at their places in a band, with zeros between them."""
    shapes = {tuple(side << node.scale for side in node.coefficients.shape) for node in nodes}
    if len(shapes) != 1:
        raise ValueError("nodes must come from one signal whose sides are multiples of 2**scale")
    (shape,) = shapes
    leaves: list[dict[tuple[int, int], Reals]] = [{} for _ in range(TREES)]
    for node in nodes:
        band = np.zeros(shape, node.coefficients.dtype)
        band[_samples(node.phase, node.scale)] = node.coefficients * 2 ** (len(shape) * node.scale)
        leaves[node.tree][node.scale, node.band] = band
    return leaves


def _rebuild(leaves: dict[tuple[int, int], Reals], tree: int, scale: int, band: int) -> Reals:
    if (scale, band) in leaves:
        return leaves[scale, band]
    count = 2 ** next(iter(leaves.values())).ndim
    if scale >= max(leaves)[0]:
        raise ValueError(f"nodes lack band {band} of scale {scale} in tree {tree}")
    children = [_rebuild(leaves, tree, scale + 1, band * count + child) for child in range(count)]
    return _core.merge(checks.reals("coefficients", children, (2, 3)), tree, scale + 1)
