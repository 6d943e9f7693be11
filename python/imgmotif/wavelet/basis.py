"""The search for the nodes that hold a signal most compactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import _core, checks
from imgmotif.arrays import Doubles, Indices, Mask
from imgmotif.wavelet.packet import TREES, Node, Packet, checked_signal, cqtwp

__all__ = ["COSTS", "Node", "best_nodes"]

COSTS = ("entropy", "log_energy", "l1", "threshold")


def best_nodes(
    array: ArrayLike, scales: int = 2, *, cost: str = "entropy", threads: int | None = None
) -> list[Node]:
    """The cheapest basis of each tree, over all bands and phases down to `scales`."""
    kind = cost_kind(cost)
    signal = checked_signal(array, scales)
    # The largest packet comes first, so that one past the limit is refused at once.
    packets = [cqtwp(signal, scale, threads=threads) for scale in range(scales, 0, -1)][::-1]
    unit = checks.peak("array", signal) or 1.0
    energy = float(np.square(signal / unit, dtype=np.float64).sum())
    costs = [_phase_costs(packet, kind, unit, energy) for packet in packets]
    children = 2**signal.ndim
    splits, choices = search(costs, children)

    def descend(tree: int, scale: int, band: int, phase: int) -> Iterator[Node]:
        if scale == scales or not splits[scale][tree, band, phase]:
            yield packets[scale - 1].node(tree, band, _offsets(phase, scale, signal.ndim))
            return
        chosen = phase * children + int(choices[scale][tree, band, phase])
        for child in range(children):
            yield from descend(tree, scale + 1, band * children + child, chosen)

    return [node for tree in range(TREES) for node in descend(tree, 0, 0, 0)]


def cost_kind(cost: str) -> _core.Cost:
    return _core.Cost[checks.one_of("cost", cost, COSTS)]


def search(costs: Sequence[Doubles], children: int) -> tuple[list[Mask], list[Indices]]:
    """Prune from the bottom up, given each scale's costs as [tree, band, phase].

    For each scale from 0, says which nodes split, and into which of their phases.
    The signal itself always splits.
    """
    splits: list[Mask] = []
    choices: list[Indices] = []
    best = costs[-1]
    for own in [*costs[-2::-1], np.full((TREES, 1, 1), np.inf)]:
        trees, bands, phases = own.shape
        options = best.reshape(trees, bands, children, phases, -1).sum(axis=2)
        cheapest = options.min(axis=-1)
        # A gain within rounding is no gain; a shifted copy must make the same choice.
        splits.insert(0, cheapest + 1e-5 * np.abs(cheapest) + 1e-9 < own)
        choices.insert(0, options.argmin(axis=-1))
        best = np.where(splits[0], cheapest, own)
    return splits, choices


def _phase_costs(packet: Packet, kind: _core.Cost, unit: float, energy: float) -> Doubles:
    """Phases are numbered so that those of one parent are adjacent, as bands are."""
    count, *shape = packet.bands.shape[1:]
    step = 2**packet.scales
    offsets = np.array([_offsets(phase, packet.scales, packet.axes) for phase in range(count)])
    padded = np.zeros([-(-side // step) * step for side in shape], np.float32)
    blocks = padded.reshape([n for side in padded.shape for n in (side // step, step)])
    by_offset = np.moveaxis(blocks, range(1, blocks.ndim, 2), range(packet.axes))
    costs = np.empty((TREES, count, count))
    for tree, band in np.ndindex(TREES, count):
        padded[tuple(map(slice, shape))] = packet.bands[tree, band] / unit
        rows = by_offset[tuple(offsets.T)].reshape(count, -1)
        costs[tree, band] = _core.row_costs(rows, kind, energy, int(np.prod(shape)))
    return costs


def _offsets(phase: int, scale: int, axes: int) -> tuple[int, ...]:
    """A phase number holds each scale's even or odd choices, the first scale's highest."""
    bits = f"{phase:0{axes * scale}b}"
    return tuple(int(bits[axis::axes][::-1], 2) for axis in range(axes))
