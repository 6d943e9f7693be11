"""Estimates what a sheet would look like with nothing on it."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from imgmotif.arrays import Bytes, Doubles, Mask
from imgmotif.files import Box

_GRID = 160
_LEAST_GRAIN = 1.0
_PAGE_EDGE = 30  # grey levels


def ground_of(sheet: Image.Image) -> Image.Image:
    """A smooth surface through the commonest tone, bent to follow shadows and vignetting."""
    step = max(1, math.isqrt(sheet.width * sheet.height) // _GRID)
    size = (-(-sheet.width // step), -(-sheet.height // step))
    # Single pixels, not means: between close strokes they still show the bare ground.
    samples = np.atleast_3d(np.asarray(sheet.resize(size, Image.Resampling.NEAREST), float))
    ground, bare = _polynomial(samples)
    for _ in range(6):
        ground = ground + _fill(samples - ground, bare)
        bare = _bare(samples, ground, bare)
    tones = np.rint(ground).clip(0, 255).astype(np.uint8)
    small = Image.fromarray(tones[..., 0] if sheet.mode == "L" else tones)
    return small.resize(sheet.size, Image.Resampling.BILINEAR)


def page_in(pixels: Bytes) -> Box | None:
    """Where the page lies, if a scanner's lid or a table shows around it."""
    step = max(1, math.isqrt(pixels.shape[0] * pixels.shape[1]) // (2 * _GRID))
    tones = np.atleast_3d(pixels[::step, ::step]).mean(axis=2)
    height, width = tones.shape
    paper = np.median(tones[height // 4 : height - height // 4, width // 4 : width - width // 4])
    spans = []
    for profile in (np.median(tones, axis=0), np.median(tones, axis=1)):
        on_page = np.flatnonzero(np.abs(profile - paper) < _PAGE_EDGE)
        if len(on_page) < len(profile) / 2:
            return None
        ends, reach = [0, len(profile)], 1 + len(profile) // 100
        # Light that falls off towards a side makes no sharp edge.
        for side, (end, inward) in enumerate(((on_page[0], reach), (on_page[-1], -reach))):
            outside, inside = profile.take([end - inward, end + inward], mode="clip")
            if abs(outside - inside) > _PAGE_EDGE:
                ends[side] = int(end + inward)
        spans.append(ends)
    (left, right), (top, bottom) = spans
    page = np.abs(tones[top:bottom, left:right] - paper) < 2 * _PAGE_EDGE
    if page.shape == tones.shape or page.size == 0:
        return None
    rim = np.concatenate([page[0], page[-1], page[:, 0], page[:, -1]])
    return (left * step, top * step, right * step, bottom * step) if rim.mean() > 0.75 else None


def _polynomial(samples: Doubles) -> tuple[Doubles, Mask]:
    """Fits the closest half of the samples, by surfaces that are allowed to bend ever more."""
    height, width, channels = samples.shape
    y, x = (axis.ravel() for axis in np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j])
    values = samples.reshape(-1, channels)
    # The rim decides which tone is ground, even where objects cover most of the sheet.
    fitted = np.maximum(np.abs(x), np.abs(y)) > 0.9
    surface = np.broadcast_to(np.median(values[fitted], axis=0), values.shape)
    for number, degree in enumerate((1, 1, 2, 2, 2, 2, 4, 4)):
        error = np.abs(values - surface).max(axis=1)
        close = error <= (1 if number < 2 else 4) * np.median(error[fitted]) + _LEAST_GRAIN
        used = close & fitted if number < 2 else close
        fitted = fitted if number < 2 else close
        terms = np.array([x**p * y**q for p in range(degree + 1) for q in range(degree + 1 - p)])
        chosen = terms[:, used]
        # A little stiffness keeps the surface from swinging where it has no samples.
        stiffness = np.diag([1e-9] + [1e-4 * used.sum()] * (len(terms) - 1))
        surface = terms.T @ np.linalg.solve(chosen @ chosen.T + stiffness, chosen @ values[used])
    ground = surface.reshape(samples.shape)
    return ground, _bare(samples, ground, fitted.reshape(height, width))


def _bare(samples: Doubles, ground: Doubles, was_bare: Mask) -> Mask:
    error = np.abs(samples - ground).max(axis=2)
    bare: Mask = error <= 4 * np.median(error[was_bare]) + 3 * _LEAST_GRAIN
    return bare


def _fill(residual: Doubles, bare: Mask) -> Doubles:
    """The local mean of the residual over bare ground, fading to 0 far from any."""
    weight = ndimage.uniform_filter(bare.astype(float), 13)[..., None]
    total = ndimage.uniform_filter(residual * bare[..., None], (13, 13, 1))
    return total / (weight + 0.02)
