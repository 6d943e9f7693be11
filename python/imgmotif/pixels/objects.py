"""Splits a sheet into the things on it."""

from __future__ import annotations

import functools
from dataclasses import replace

import numpy as np
from PIL import Image, ImageChops, ImageFilter
from scipy import ndimage

from imgmotif.arrays import Array, Bytes, Indices
from imgmotif.files import Box
from imgmotif.pixels.ground import ground_of, page_in
from imgmotif.pixels.loader import Picture
from imgmotif.pixels.parts import Parts, join

SHEET_SIZE = 3000
_MARGIN = 0.15
_FAINTEST = 12


def cut_out(sheet: Picture, *, as_one: bool = False) -> list[Picture]:
    """Each object alone on evenly lit ground, with its box, from the top of the sheet down."""
    # With nothing on it, what looked like a page is itself the object.
    if not as_one and (page := page_in(sheet.pixels)) and len(cuts := _cuts(sheet, page)) > 1:
        return cuts
    height, width = sheet.pixels.shape[:2]
    return _cuts(sheet, (0, 0, width, height), as_one)


def _cuts(sheet: Picture, page: Box, as_one: bool = False) -> list[Picture]:
    pixels = sheet.pixels[page[1] : page[3], page[0] : page[2]]
    image = Image.fromarray(pixels)
    ground = ground_of(image)
    parts = Parts.of(*_marks(image, ground))
    if len(parts.numbers) == 0:
        return []
    lighting = np.asarray(ground)
    tone = np.median(lighting[::16, ::16], axis=(0, 1))
    scale = np.divide(sheet.size, sheet.pixels.shape[1::-1])
    cuts = []
    for members in [np.arange(len(parts.numbers))] if as_one else join(parts):
        canvas = _cut(pixels, lighting, tone, parts, members)
        low, high = ((corner + page[:2]) * scale for corner in _corners(parts, members))
        box = np.concatenate([low, np.minimum(np.ceil(high), sheet.size)]).astype(int)
        item = replace(sheet.item, box=tuple(box.tolist()))
        cuts.append(Picture(item, canvas, (canvas.shape[1], canvas.shape[0])))
    return sorted(cuts, key=lambda cut: (cut.item.box or ())[1::-1])


def _corners(parts: Parts, members: Indices) -> tuple[Indices, Indices]:
    boxes = parts.boxes[members]
    return boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)


def _marks(image: Image.Image, ground: Image.Image) -> tuple[Array, Indices]:
    """Labels for what stands out from the ground, and the numbers of those that do so clearly."""
    difference = ImageChops.difference(image.filter(ImageFilter.BoxBlur(0.5)), ground)
    contrast = functools.reduce(ImageChops.lighter, difference.split())
    counts = np.array(contrast.histogram(), float)
    # The lower quartile is the ground's grain, unless objects cover nearly everything.
    grain = int(np.searchsorted(counts.cumsum(), counts.sum() / 4)) + 0.5
    floor = max(_FAINTEST, 9 * grain)
    inked = np.where(np.arange(256) > floor, counts, 0).cumsum()
    strength = np.searchsorted(inked, 0.7 * inked[-1])
    values = np.asarray(contrast)
    labels, _ = ndimage.label(values > max(0.7 * floor, 0.3 * strength), np.ones((3, 3)))
    clear = np.bincount(labels[values > max(floor, 0.4 * strength)])
    return labels, np.flatnonzero(clear >= 3)


def _cut(pixels: Bytes, lighting: Bytes, tone: Array, parts: Parts, members: Indices) -> Bytes:
    (left, top), (right, bottom) = _corners(parts, members)
    margin = 2 + round(_MARGIN * max(right - left, bottom - top))
    window = np.s_[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2]
    own = np.isin(parts.labels[window], parts.numbers[members])
    # Two more pixels keep the soft edge; whatever else is in the box becomes ground.
    kept = ndimage.maximum_filter(own, 5)
    lit = pixels[window] * ((tone + 32) / (lighting[window] + np.float32(32)))
    alone = np.where(kept if lit.ndim == 2 else kept[..., None], lit, tone)
    height, width = own.shape
    canvas = np.empty((height + 2 * margin, width + 2 * margin, *tone.shape), np.uint8)
    canvas[:] = np.rint(tone)
    canvas[margin:-margin, margin:-margin] = np.rint(alone).clip(0, 255)
    return canvas
