"""Takes a picture out of its mat: a plain border, or the fill that turning it leaves."""

from __future__ import annotations

import itertools

import numpy as np
from PIL import Image

from imgmotif.arrays import Bytes, Doubles, Mask

_GRID = 128
_TOLERANCE = 6  # grey levels
_SLACK = 1.6  # cells of the grid


def without_mat(pixels: Bytes, *, straighten: bool) -> Bytes:
    """The rectangle of picture inside a flat surround, or the pixels as they are."""
    height, width = pixels.shape[:2]
    if min(height, width) < 32:
        return pixels
    colour = _corner_colour(pixels)
    if colour is None:
        return pixels
    step = -(-max(height, width) // _GRID)
    cells = np.atleast_3d(pixels[step // 2 :: step, step // 2 :: step])
    content = np.zeros(cells.shape[:2], bool)
    for channel, tone in enumerate(colour):
        content |= np.abs(cells[..., channel].astype(np.int16) - tone) > _TOLERANCE
    if not 0.2 < content.mean() < 0.99 or _is_two_tone(cells[..., -1][content]):
        return pixels
    rectangle = _rectangle(content, straighten)
    return pixels if rectangle is None else _cut(pixels, rectangle[0], step * rectangle[1])


def _corner_colour(pixels: Bytes) -> bytes | None:
    """A colour that is flat in two corners at least."""
    channels = pixels.size // (pixels.shape[0] * pixels.shape[1])
    flat = []
    for rows, columns in itertools.product((slice(2), slice(-2, None)), repeat=2):
        patch = pixels[rows, columns].tobytes()
        if patch == patch[:channels] * 4:
            flat.append(patch[:channels])
    for first, second in itertools.combinations(flat, 2):
        if max(abs(a - b) for a, b in zip(first, second, strict=True)) <= 2:
            return first
    return None


def _is_two_tone(tones: Bytes) -> bool:
    """A square silhouette is a shape, not a picture in a mat."""
    counts = np.bincount(tones >> 3)
    return bool(np.convolve(counts, (1, 1)).max() > 0.6 * len(tones))


def _rectangle(content: Mask, straighten: bool) -> tuple[Doubles, Doubles] | None:
    """Two axes as rows, and the content's low and high bounds along them, if those fit it."""
    outline, framed = [], []
    for lines, order in ((content, 1), (content.T, -1)):
        used = np.flatnonzero(lines.any(axis=1))
        last = lines.shape[1] - 1
        for ends in (lines[used].argmax(axis=1), last - lines[used, ::-1].argmax(axis=1)):
            outline.append(np.array([ends, used])[::order] + 0.5)
            framed.append((ends == 0) | (ends == last))
    points, free = np.hstack(outline), ~np.concatenate(framed)
    if free.sum() < 20:
        return None

    def fit(angles: Doubles) -> tuple[float, float, Doubles, Doubles]:
        cosine, sine = np.cos(angles), np.sin(angles)
        axes = np.array([[cosine, sine], [-sine, cosine]]).transpose(2, 0, 1)
        along = (axes @ points).astype(np.float32)
        low, high = along.min(axis=2, keepdims=True), along.max(axis=2, keepdims=True)
        gaps = np.minimum(along - low, high - along).min(axis=1)[:, free]
        best = np.minimum(gaps, 2 * _SLACK).sum(axis=1).argmin()
        bounds = np.array([low[best, :, 0], high[best, :, 0]], float)
        return float(np.mean(gaps[best] < _SLACK)), angles[best], axes[best], bounds

    share, angle, axes, bounds = fit(np.zeros(1))
    if straighten and share < 0.9:
        share, angle, axes, bounds = fit(np.radians(np.arange(-45.0, 45, 3)))
        if share > 0.3:
            share, angle, axes, bounds = fit(angle + np.radians(np.linspace(-1.5, 1.5, 13)))
    return (axes, bounds) if share >= 0.7 else None


def _cut(pixels: Bytes, axes: Doubles, bounds: Doubles) -> Bytes:
    low, high = bounds[0] + 0.01 * np.ptp(bounds, axis=0), bounds[1] - 0.01 * np.ptp(bounds, axis=0)
    width, height = np.maximum(np.rint(high - low), 1).astype(int).tolist()
    # Corners that the turn pushed out of the frame are made up by mirroring what is left.
    margin = min(pixels.shape[:2]) // 2
    padded = np.pad(pixels, [(margin, margin)] * 2 + [(0, 0)] * (pixels.ndim - 2), "symmetric")
    matrix = np.column_stack([axes.T, np.rint(axes.T @ low) + margin]).ravel().tolist()
    cut = Image.fromarray(padded).transform(
        (width, height), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
    )
    return np.asarray(cut)
