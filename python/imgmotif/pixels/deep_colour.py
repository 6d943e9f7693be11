"""Colour with 16 bits a channel, of which Pillow keeps only the upper eight."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from PIL import Image

from imgmotif.pixels.tones import eight_bit

_TIFF_BITS = 258
_OPPOSITE = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def mend_planes(page: Any) -> None:
    """Pillow would read a TIFF's uncompressed 16-bit planes as 8-bit ones, which gives noise."""
    if page.format == "TIFF" and 16 in page.tag_v2.get(_TIFF_BITS, ()):
        depth = ";16L" if page.tag_v2.prefix == b"II" else ";16B"
        _change_raw_mode(page, lambda mode: mode + depth if len(mode) == 1 else mode)


def with_lower_bytes(page: Image.Image, file: IO[bytes]) -> Image.Image:
    """A loaded page of `file`, brightened if it uses 14 bits or fewer, as scanners often write."""
    if page.mode != "RGB" or page.format not in ("PNG", "TIFF"):
        return page
    if np.reshape(page.histogram(), (3, 256))[:, 64:].any():
        return page
    again = Image.open(file, formats=[page.format])
    again.seek(page.tell())
    mend_planes(again)
    # Told the wrong byte order, Pillow keeps the other byte.
    _change_raw_mode(again, lambda mode: re.sub("(?<=;16).", lambda m: _OPPOSITE[m[0]], mode))
    return Image.fromarray(eight_bit(np.asarray(page, np.uint16) << 8 | np.asarray(again)))


def _change_raw_mode(page: Any, change: Callable[[str], str]) -> None:
    for number, tile in enumerate(page.tile):
        mode, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        page.tile[number] = tile._replace(args=(change(mode), *rest))
