"""Tells solid colours and blank scans from pictures."""

from __future__ import annotations

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Bytes

# In grey levels: what paper grain and uneven light can span, and the faintest mark that counts.
_BLANK_RANGE = 56
_FAINTEST_MARK = 2.0
_CELLS = 24


def is_featureless(pixels: Bytes) -> bool:
    """Whether there is nothing here but one colour, faint noise and smooth shading."""
    channels = pixels.reshape(*pixels.shape[:2], -1)
    # Nearly every picture shows that it is one in a single row.
    row = channels[len(channels) // 2, :, 0].tobytes()[::8]
    if max(row) - min(row) > _BLANK_RANGE:
        return False
    if any(np.ptp(channels[..., c]) > _BLANK_RANGE for c in range(channels.shape[2])):
        return False
    height, width = (min(_CELLS, max(side // 4, 3), side) for side in pixels.shape[:2])
    if min(height, width) < 3:
        return bool(np.ptp(channels, axis=(0, 1)).max() <= _FAINTEST_MARK)
    cells = _core.resize_grey(pixels, height, width)
    bend = max(np.abs(np.diff(cells, 2, axis=axis)).max() for axis in (0, 1))
    # Smoothing leaves some of the grain, and more of it where cells are small.
    grain = np.median(np.abs(np.diff(channels[..., 0].astype(np.int16))))
    return bool(bend <= _FAINTEST_MARK + 8 * grain * np.sqrt(cells.size / channels[..., 0].size))
