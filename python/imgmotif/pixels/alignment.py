"""Lays a figure along its major axis, so that turned and mirrored copies come out alike."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image

from imgmotif import _core
from imgmotif.arrays import Bytes, Doubles, Floats

_LONGEST_SIDE = 256
# The ground is plain if this much of the border is nearly one tone.
_PLAIN_SHARE = 0.6


def align(pixels: Bytes) -> Bytes | None:
    """The figure, light on black, turned and cropped; None if there is no plain ground."""
    scale = min(1, _LONGEST_SIDE / max(pixels.shape[:2]))
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    ink = _ink(_core.resize_grey(pixels, height, width))
    if ink is None:
        return None
    centre, axes = _frame(ink)
    rows, columns = np.nonzero(ink > 127)
    along = axes @ np.array([columns - centre[0], rows - centre[1]])
    low, high = along.min(axis=1) - 0.5, along.max(axis=1) + 0.5
    size = np.ceil(high - low)
    steps = axes.T * (high - low) / size
    corner = centre + axes.T @ low + 0.5
    turned = Image.fromarray(ink.astype(np.uint8)).transform(
        (int(size[0]), int(size[1])),
        Image.Transform.AFFINE,
        np.column_stack([steps, corner]).ravel().tolist(),
        Image.Resampling.BILINEAR,
    )
    return np.asarray(turned)


def _ink(grey: Floats) -> Floats | None:
    """How far each pixel is from the ground's tone, from 0 to 255."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    ground = np.partition(border, len(border) // 2)[len(border) // 2]
    contrast = max(grey.max() - ground, ground - grey.min())
    if contrast < 16 or np.mean(np.abs(border - ground) < contrast / 20) < _PLAIN_SHARE:
        return None
    # The ground's own grain is cut off, or its great area would outweigh the figure.
    ink: Floats = ((np.abs(grey - ground) / contrast - 0.1) * (255 / 0.9)).clip(0, 255)
    return ink


def _frame(ink: Floats) -> tuple[Doubles, Doubles]:
    """The centre (x, y), and the major and minor axes as rows, each pointing to the longer tail."""
    mass = ink.sum(dtype=np.float64)
    x, y = np.arange(ink.shape[1]), np.arange(ink.shape[0])
    centre = np.array([ink.sum(axis=0) @ x, ink.sum(axis=1) @ y]) / mass
    # moments[p, q] is the sum of x**p * y**q
    across = np.einsum("px,yx->py", np.vander(x - centre[0], 4, True).T.copy(), ink.astype(float))
    moments = across @ np.vander(y - centre[1], 4, True)
    angle = math.atan2(2 * moments[1, 1], moments[2, 0] - moments[0, 2]) / 2
    axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    for axis in axes:
        terms = (
            math.comb(3, p) * axis[0] ** p * axis[1] ** (3 - p) * moments[p, 3 - p]
            for p in range(4)
        )
        axis *= math.copysign(1, sum(terms))
    return centre, axes
