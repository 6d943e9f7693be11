"""Decides which connected marks on a sheet are specks, and which make one sign together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse, spatial

from imgmotif.arrays import Array, Doubles, Indices

_SMALLEST = 8  # pixels across
_SLIVER = 10  # times as long as wide
_OUTLINE_POINTS = 400


@dataclass(frozen=True)
class Parts:
    """Connected marks, without the specks and the edge of the page."""

    labels: Array
    numbers: Indices
    boxes: Indices
    thickness: Doubles
    """Of each part's strokes."""
    size: float
    """The longer side of a typical sign."""

    @classmethod
    def of(cls, labels: Array, numbers: Indices) -> Parts:
        windows = ndimage.find_objects(labels)
        spans = [windows[number - 1] for number in numbers]
        boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in spans], int).reshape(-1, 4)
        areas = np.bincount(labels[labels > 0], minlength=1)[numbers]
        # A stroke's area is its width times the length of one of its edges.
        edges = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
        rims = np.concatenate([labels[:, 1:][edges[0]], labels[1:][edges[1]]])
        thickness = (
            1.2 * areas / np.maximum(np.bincount(rims, minlength=len(windows) + 1)[numbers], 1)
        )
        sides = boxes[:, 2:] - boxes[:, :2]
        signs = sides.max(axis=1) >= _SMALLEST
        # A frame or a scanner's shadow spans the sheet and is nearly empty, or is thin.
        spanning = sides > 0.85 * np.array(labels.shape[::-1])
        furniture = spanning.any(axis=1) & (areas < 0.15 * labels.size)
        # A skewed page leaves slivers along the edges.
        at_edge = (boxes[:, :2] == 0) | (boxes[:, 2:] == labels.shape[::-1])
        furniture |= (at_edge & (sides[:, ::-1] > _SLIVER * sides)).any(axis=1)
        if (signs & ~furniture).sum() >= 4:
            signs &= ~furniture
        else:
            furniture[:] = False
        if not signs.any():
            return cls(labels, numbers[:0], boxes[:0], thickness[:0], 0)
        # Weighed by ink, many specks count for little; capped, one large blot does too.
        weights = np.minimum(areas[signs], np.sort(areas[signs])[-1 - min(signs.sum() // 8, 2)])
        size, area, stroke = (
            np.quantile(values[signs], 0.5, weights=weights, method="inverted_cdf")
            for values in (sides.max(axis=1), areas, thickness)
        )
        # A dot made with the same pen is about as wide as a stroke.
        kept = ~furniture & (areas >= min(0.6 * stroke**2, 0.05 * area, 150))
        return cls(labels, numbers[kept], boxes[kept], thickness[kept], float(size))


def join(parts: Parts) -> list[Indices]:
    """The parts of each object. Near parts join while the whole stays the size of a sign."""
    sides = (parts.boxes[:, 2:] - parts.boxes[:, :2]).max(axis=1)
    first, second, gaps = _gaps(parts)
    spacing = _spacing(first, second, gaps, sides >= parts.size / 2)
    # Strokes may lie well apart within a sign. Solid things, such as leaves, stand alone.
    solid = (parts.thickness > 0.14 * sides) & (sides >= parts.size / 2)

    owner = np.arange(len(sides))
    members = {part: [part] for part in range(len(sides))}
    boxes = parts.boxes.copy()
    for a, b, gap in zip(first, second, gaps, strict=True):
        a, b = owner[a], owner[b]
        if a == b:
            continue
        low, high = np.minimum(boxes[a, :2], boxes[b, :2]), np.maximum(boxes[a, 2:], boxes[b, 2:])
        side, larger = (high - low).max(), max(sides[a], sides[b], parts.size)
        inside = side <= 1.1 * max(sides[a], sides[b]) and side <= 2 * parts.size
        near = (
            gap <= min(0.35 * parts.size, 0.8 * spacing) and side <= 1.3 * larger < 2.6 * parts.size
        )
        if solid[a] and solid[b]:
            together = near and gap <= 0.2 * spacing < np.inf
        elif solid[a] or solid[b]:
            together = inside or near
        else:
            loose = gap <= min(0.6 * parts.size, 0.5 * spacing) and side <= 2.2 * parts.size
            together = inside or near or loose
        if not together:
            continue
        owner[members[b]] = a
        members[a] += members.pop(b)
        boxes[a], sides[a], solid[a] = (*low, *high), side, solid[a] or solid[b]
    smallest = max(_SMALLEST, min(0.25 * parts.size, 40))
    return [np.array(group) for head, group in members.items() if sides[head] >= smallest]


def _gaps(parts: Parts) -> tuple[Indices, Indices, Doubles]:
    """Pairs of neighbouring parts and the gap between their outlines, narrowest first."""
    outlines = []
    for number, (left, top, right, bottom) in zip(parts.numbers, parts.boxes, strict=True):
        mask = parts.labels[top:bottom, left:right] == number
        points = np.argwhere(mask & ~ndimage.binary_erosion(mask)) + np.array([top, left])
        step = max(len(points) // _OUTLINE_POINTS, min(int(parts.size) // 20, len(points) // 8), 1)
        outlines.append(points[::step])
    owners = np.repeat(np.arange(len(outlines)), [len(points) for points in outlines])
    points = np.concatenate(outlines)
    if len(outlines) < 2 or len(points) < 4:
        return owners[:0], owners[:0], np.empty(0)
    # The shortest link between two neighbours is always an edge of the triangulation.
    corners = spatial.Delaunay(points, qhull_options="QJ").simplices
    a, b = corners.ravel(), np.roll(corners, 1, axis=1).ravel()
    between = owners[a] != owners[b]
    a, b = a[between], b[between]
    lengths = np.hypot(*(points[a] - points[b]).T)
    order = np.argsort(lengths, kind="stable")
    pairs = np.sort([owners[a], owners[b]], axis=0)[:, order]
    shortest = np.sort(np.unique(pairs[0] * len(outlines) + pairs[1], return_index=True)[1])
    return pairs[0, shortest], pairs[1, shortest], lengths[order][shortest]


def _spacing(first: Indices, second: Indices, gaps: Doubles, large: Array) -> float:
    """The usual gap between signs: the wider links of the shortest tree over the large parts."""
    links = large[first] & large[second]
    if large.sum() < 6 or not links.any():
        return np.inf
    graph = sparse.coo_array((gaps[links], (first[links], second[links])), shape=(len(large),) * 2)
    return float(np.quantile(sparse.csgraph.minimum_spanning_tree(graph.tocsr()).data, 0.75))
