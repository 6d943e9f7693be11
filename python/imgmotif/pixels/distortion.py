"""The damage under which the first paper tests its method."""

from __future__ import annotations

import zlib

import numpy as np
from PIL import Image, ImageFilter

from imgmotif.arrays import Bytes

DISTORTIONS = ("none", "gaussian", "salt-pepper", "blur")

# Peak signal-to-noise ratios of 20 dB and about 13 dB.
_NOISE_SIGMA = 25.5
_SPECKLED_SHARE = 0.15
_BLUR_PER_SIDE = 0.0055


def distort(pixels: Bytes, kind: str) -> Bytes:
    """The noise is seeded by the pixels, so it does not depend on names or order."""
    if kind == "blur":
        blur = ImageFilter.GaussianBlur(_BLUR_PER_SIDE * max(pixels.shape[:2]))
        return np.asarray(Image.fromarray(pixels).filter(blur))
    rng = np.random.default_rng(zlib.crc32(pixels.data))
    shape = pixels.shape[:2] + (1,) * (pixels.ndim - 2)
    if kind == "gaussian":
        noise = _NOISE_SIGMA * rng.standard_normal(shape, np.float32)
        return np.rint(pixels + noise).clip(0, 255).astype(np.uint8)
    draw = rng.random(shape, np.float32)
    specks = np.where(draw < _SPECKLED_SHARE / 2, np.uint8(0), np.uint8(255))
    return np.where(draw < _SPECKLED_SHARE, specks, pixels)
