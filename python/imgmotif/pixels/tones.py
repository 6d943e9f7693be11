"""Brings any depth, colour mode and transparency to eight-bit grey or RGB."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import Image

from imgmotif import checks
from imgmotif.arrays import Array, Bytes

_DEPTHS = (8, 10, 12, 14, 16, 24, 31, 32, 64)
_TIFF_PHOTOMETRIC, _TIFF_PLANES, _TIFF_SAMPLE_FORMAT = 262, 284, 339


def plain(image: Image.Image) -> Image.Image:
    """The image in mode L or RGB, as a viewer would see it."""
    if image.mode[0] in "IF":
        return Image.fromarray(_deep_grey(image))
    # Pillow loses the alpha of a grey TIFF that stores it as a plane, which would hide it all.
    if image.mode in ("LA", "La") and tags_of(image).get(_TIFF_PLANES) == 2:
        return image.getchannel(0)
    if image.has_transparency_data:
        straight = image.convert("LA") if image.mode == "La" else image
        return _flatten(straight.convert("RGBA"))
    if image.mode in ("L", "RGB"):
        return image
    palette = (image.getpalette() or []) if image.mode == "P" else None
    grey = image.mode == "1" or (palette and palette[::3] == palette[1::3] == palette[2::3])
    return image.convert("L" if grey else "RGB")


def tags_of(image: Image.Image) -> dict[int, Any]:
    """Those of a TIFF page's tags that bear on its tones."""
    tags = getattr(image, "tag_v2", None)
    wanted = (_TIFF_PHOTOMETRIC, _TIFF_PLANES, _TIFF_SAMPLE_FORMAT)
    return {tag: tags.get(tag) for tag in wanted} if tags else {}


def is_see_through(image: Image.Image) -> bool:
    return image.mode not in ("RGBA", "LA") or image.getchannel("A").getextrema()[0] != 255


def from_array(array: Array) -> Image.Image:
    """Takes grey, grey and alpha, RGB or RGBA, with channels last, of any numeric type."""
    array = checks.numeric("an image", array, (2, 3))
    if array.ndim == 2 or array.shape[2] == 1:
        return Image.fromarray(eight_bit(array.reshape(array.shape[:2])))
    if array.shape[2] > 4:
        raise ValueError(f"an image has up to 4 channels, last, not the shape {array.shape}")
    if array.shape[2] == 3:
        return Image.fromarray(eight_bit(array))
    return Image.fromarray(np.dstack([eight_bit(array[..., :-1]), eight_bit(array[..., -1])]))


def eight_bit(values: Array) -> Bytes:
    """Files rarely say how many of their bits are used, so the values have to tell."""
    if values.dtype == np.uint8:
        return values
    checks.peak("an image", values)
    low, high = float(values.min()), float(values.max())
    fractional = values.dtype.kind == "f"
    # Filtering leaves floats a little outside their range, so allow for some overshoot.
    if low >= -0.25 and high <= 1.25:
        return _rounded(values * np.float32(255))
    if fractional and low >= -64 and 16 < high <= 320:
        return _rounded(values)
    if low < 0 or high >= 2**63 or (fractional and high <= 16):
        return _rounded((values.astype(np.float64) - low) / ((high - low) or 1) * 255)
    whole = values.astype(np.int64) if fractional else values
    depth = next(depth for depth in _DEPTHS if high < 2**depth)
    # A dark picture that was widened from 8 bits to 16 would pass for a shallower one.
    if 8 < depth < 16 and not ((whole % 257).any() and (whole % 256).any()):
        depth = 16
    shifted: Bytes = (whole >> (depth - 8)).astype(np.uint8)
    return shifted


def _rounded(values: Array) -> Bytes:
    rounded: Bytes = np.rint(values).clip(0, 255).astype(np.uint8)
    return rounded


def _deep_grey(image: Image.Image) -> Bytes:
    values = np.asarray(image)
    tags = tags_of(image)
    # Pillow has only a signed 32-bit mode, which wraps the upper half of an unsigned file.
    if image.mode == "I" and tags and (tags[_TIFF_SAMPLE_FORMAT] or (1,))[0] == 1:
        values = values.view(np.uint32)
    grey = eight_bit(values)
    if tags.get(_TIFF_PHOTOMETRIC) == 0:
        grey = 255 - grey
    if "transparency" in image.info:
        grey = np.where(values == image.info["transparency"], np.uint8(255), grey)
    return grey


def _flatten(image: Image.Image) -> Image.Image:
    """Lay it on white, or on black if nearly all of it is too light to show on white."""
    alpha = image.getchannel("A")
    if alpha.getextrema()[0] == 255:
        return image.convert("RGB")
    visible = image.convert("L").histogram(alpha)
    light = sum(visible[208:]) > 0.95 * sum(visible)
    page = Image.new("RGB", image.size, "black" if light else "white")
    page.paste(image, mask=alpha)
    return page
