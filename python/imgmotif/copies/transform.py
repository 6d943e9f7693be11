"""How a copy lies against its original."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from imgmotif.arrays import Array, Doubles


class Transform(NamedTuple):
    """From the representative to a copy: mirror left to right, then turn, then scale."""

    matrix: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    """(a, b, c, d, e, f), in pixels: x' = a x + b y + c and y' = d x + e y + f."""
    mirrored: bool = False
    angle: float = 0.0
    """In degrees, anticlockwise."""
    scale: float = 1.0
    stretch: float = 1.0
    """The longest scaling over the shortest."""
    negative: bool = False

    @classmethod
    def of(cls, matrix: Doubles, negative: bool) -> Transform:
        a, b, c, d, e, f = matrix.ravel().tolist()
        determinant = a * e - b * d
        flip = math.copysign(1, determinant)
        kept, lost = math.hypot(flip * a + e, b - flip * d), math.hypot(flip * a - e, b + flip * d)
        return cls(
            matrix=tuple(round(value, 5) + 0.0 for value in (a, b, c, d, e, f)),
            mirrored=determinant < 0,
            angle=round(math.degrees(math.atan2(b - flip * d, flip * a + e)), 1) + 0.0,
            scale=round(math.sqrt(abs(determinant)), 3),
            stretch=round((kept + lost) / (kept - lost), 3),
            negative=negative,
        )


def in_pixels(maps: Doubles, sizes: Array) -> Doubles:
    """From maps between pictures with sides of 1, given each pair's (width, height)."""
    inward = np.column_stack([1 / sizes[:, 0], np.ones(len(sizes))])
    matrices: Doubles = sizes[:, 1, :, None] * maps * inward[:, None, :]
    return matrices


def scalings(maps: Doubles, sizes: Array) -> Doubles:
    """The longest and the shortest scaling of each map, in pixels."""
    (a, b, _), (d, e, _) = in_pixels(maps, sizes).transpose(1, 2, 0)
    kept, lost = np.hypot(a + e, b - d), np.hypot(a - e, b + d)
    return np.column_stack([(kept + lost) / 2, np.abs(kept - lost) / 2 + 1e-12])
