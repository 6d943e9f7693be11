"""Which of two copies is nearer the original."""

from __future__ import annotations

import numpy as np

from imgmotif.arrays import Array, Bytes, Doubles, Indices
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import FRAMED
from imgmotif.copies.transform import scalings
from imgmotif.copies.verdict import LARGE_SIDE, is_lettered
from imgmotif.runtime import Job

REASONS = (
    "most complete",
    "unmarked",
    "fullest tones",
    "in colour",
    "most real detail",
    "sharpest",
    "least noise",
    "least compressed",
    "has its metadata",
    "largest file",
)
# Power above the smaller copy's finest detail, as a share of that in the octave below it.
_ENLARGED = 0.048


def additions(evidence: Array) -> Doubles:
    """For both pictures of each pair, the share that is plainly a border, a page or a cover."""
    around = np.where(
        (evidence["shared"] < 0.95) & (evidence["framed"] > FRAMED), 1 - evidence["shared"], 0
    )
    added: Doubles = around + evidence["covered"] + evidence["filled"]
    return added * (added > 0.03)


def advantages(gallery: Gallery, pairs: Indices, evidence: Array, job: Job) -> Doubles:
    """How much better each pair's second is than its first, for each of `REASONS`."""

    def lead(values: Array) -> Doubles:
        return np.subtract(values[:, 1], values[:, 0], dtype=float)

    outside = np.where(evidence["shared"] < 0.98, 1 - evidence["shared"], 0)
    # What lies outside the other copy is more of the picture, unless it is a border or a page.
    extra = np.where(evidence["framed"] > FRAMED, -outside, outside)
    covers = evidence["covered"] + evidence["filled"]
    complete = 8 * lead(extra - 1.5 * covers)

    # Tones that were pushed to black or white, or into a palette, cannot be brought back.
    retoned = (evidence["tone_change"] > 6) & (covers == 0).all(axis=1)
    tones = -0.5 * np.tanh(100 * lead(evidence["clipped"])) * retoned
    tones -= 0.5 * lead(gallery.facts["paletted"][pairs])

    colours = gallery.colourfulness[pairs]
    colour = lead((colours > 0.5) & (colours > 4 * colours[:, ::-1]))

    stretches = scalings(evidence["map"], gallery.sizes[pairs])
    scale = np.log2(stretches.prod(axis=1)) / 2
    detail = np.where(np.abs(scale) > 0.03, 0.4 * scale.clip(-2, 2), 0)
    # Nobody enlarges fivefold, but a smooth picture beside its thumbnail can look so.
    doubtful = np.flatnonzero(
        (np.abs(scale) > 0.05) & (np.abs(scale) < 2.3) & (np.abs(complete) < 2 * np.abs(detail))
    )

    def is_enlarged(row: int) -> bool:
        larger = int(pairs[row, int(scale[row] > 0)])
        # Along one axis only, if it was stretched.
        factor = max(stretches[row, 0], 1 / stretches[row, 1])
        pixels = gallery.grey(larger, round(gallery.sides[larger] * min(1, 1.2 / factor)))
        finest = gallery.sides[larger] / factor
        limit = _ENLARGED * min(factor, 1.7)
        return pixels is not None and (
            _power_beyond(pixels, finest / np.sqrt(pixels.size)) < limit or _repeats_pixels(pixels)
        )

    enlarged = doubtful[np.array(list(job.map(is_enlarged, doubtful.tolist())), bool)]
    detail[enlarged] = -0.25 * np.sign(detail[enlarged])

    # These figures are of whole pictures, so they count only between copies of one frame and size.
    alike = (np.abs(scale) < 0.03) & (outside.max(axis=1) == 0)
    # Where two pictures differ in one place only, the one with more edges there was written on.
    spot = evidence["largest_gap"] > 6 + 8 * evidence["tone_change"]
    local = ((alike & spot) | is_lettered(evidence)) & (evidence["one_ink"] > 0.4)
    unmarked = -0.6 * np.tanh(3 * evidence["marked"]) * local
    noise = lead(gallery.noise[pairs])
    crisper = lead(gallery.crispness[pairs])
    # Blurring lowers the estimate of noise too, but far less than it lowers crispness.
    noisy = np.abs(noise) > 1.2 + 12 * np.abs(crisper)
    # A large picture's noise is averaged away in its thumbnail, yet makes the larger file.
    hidden = np.flatnonzero(
        alike & (gallery.sides[pairs[:, 0]] > LARGE_SIDE) & (np.abs(complete) < 0.2) & (colour == 0)
    )
    native = np.reshape(
        list(job.map(gallery.native_noise, pairs[hidden].ravel().tolist())), (-1, 2)
    )
    noise[hidden] = lead(native)
    noisy[hidden] = np.abs(noise[hidden]) > 4
    # Heavy compression draws edges of its own, which pass for crispness.
    blocks = lead(gallery.blockiness[pairs])
    blocky = alike & ~noisy & (np.abs(blocks) > 0.06 + 2 * np.abs(crisper))
    sharp = np.where(alike & ~noisy & ~blocky & ~local & (np.abs(crisper) > 0.02), crisper, 0)
    statuses = [gallery.file_status(index) for index in pairs.ravel().tolist()]
    sizes = np.reshape([status.st_size if status else 0 for status in statuses], (-1, 2))
    return np.column_stack([
        complete, unmarked, tones, colour, detail, 3 * sharp, -0.6 * np.sign(noise) * noisy,
        -0.2 * np.sign(blocks) * blocky,
        0.02 * lead(gallery.facts["tagged"][pairs]), 0.01 * np.tanh(lead(np.log1p(sizes))),
    ])  # fmt: skip


def _repeats_pixels(pixels: Bytes) -> bool:
    """Enlarging without interpolation makes steps between columns, and between rows, alternate."""
    for lines in (pixels, pixels.T):
        steps = np.abs(np.diff(lines[:: 1 + len(lines) // 48].astype(np.int16))).mean(axis=0)
        if (
            len(steps) < 8
            or np.median(np.abs(np.diff(steps)) / (steps[1:] + steps[:-1] + 1)) < 0.25
        ):
            return False
    return True


def _power_beyond(pixels: Bytes, limit: float) -> float:
    """`limit` is the smaller copy's finest detail, as a share of the finest that `pixels` holds."""
    shares = []
    for lines in (pixels, pixels.T):
        chosen = np.diff(lines[:: 1 + len(lines) // 24].astype(np.float32))
        power = (np.abs(np.fft.rfft(chosen * np.hanning(chosen.shape[1]))) ** 2).sum(axis=0)
        place = np.linspace(0, 1, len(power))
        power /= np.sin(np.maximum(place, 1e-3) * np.pi / 2) ** 2  # undoes the differencing
        above, below = (
            (place > low * limit) & (place < high * limit) for low, high in ((1, 1.3), (0.4, 0.7))
        )
        if above.any() and below.any():
            shares.append(power[above].mean() / (power[below].mean() + 1e-9))
    return float(min(shares, default=1))
