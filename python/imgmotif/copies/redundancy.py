"""Whether a copy holds nothing that its original lacks.

Doubt counts against it: a user may delete whatever is called redundant.
"""

from __future__ import annotations

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Bytes, Doubles, Mask
from imgmotif.copies.families import Links
from imgmotif.copies.gallery import Gallery, grey
from imgmotif.copies.transform import scalings
from imgmotif.copies.verdict import LARGE_SIDE
from imgmotif.copies.verifier import PAGE_LIKE, PHOTO_GRID, compare_pixels
from imgmotif.runtime import Job

_FINEST_GRID = 1024
# In grey levels: more than ordinary JPEG compression leaves, and less than a pencil note.
_MOST_TONE, _MOST_COLOUR = 14, 24


def holds_nothing_more(
    gallery: Gallery, links: Links, recoloured: Mask, colour_gaps: Doubles, job: Job
) -> Mask:
    """`colour_gaps` are the largest differences between the cells of the fingerprints' colour."""
    pairs, evidence = links
    longest, shortest = scalings(evidence["map"], gallery.sizes[pairs]).T
    blocks, paletted = gallery.blockiness[pairs], gallery.facts["paletted"][pairs]
    crisper, noisier = (values[pairs] @ [-1, 1] for values in (gallery.crispness, gallery.noise))
    same_size = (longest > 0.9) & (evidence["shared"][:, 0] > 0.98)
    held: Mask = (
        (evidence["shared"][:, 1] > 0.995)
        & (longest < 1.01)
        & (longest < 1.04 * shortest)
        & (evidence["negative"] + evidence["bent"] + evidence["conflict"] == 0)
        & ((evidence["covered"] + evidence["filled"]).sum(axis=1) == 0)
        & (evidence["tone_change"] < 4)
        & (evidence["worst_cell"] < _MOST_TONE)
        & (noisier < 1.2)
        & ~recoloured
        & ~(same_size & ((crisper > 0.01) | (crisper < -0.04)))
        & ~(same_size & ((noisier > 0.4) | (blocks @ [1, -1] > 0.06)))
        & ~gallery.facts["deep"][pairs[:, 1]]
        & (paletted[:, 0] <= paletted[:, 1])
    )
    # A small photograph whose thumbnail matches this closely has no room to hide a mark.
    evident = (gallery.sides[pairs[:, 1]] <= LARGE_SIDE) & (evidence["paper"] < PAGE_LIKE)
    evident &= (evidence["largest_gap"] < 5) & (colour_gaps < 8) & ~(same_size & (crisper < -0.01))
    rows = np.flatnonzero(held & ~evident).tolist()

    def check(row: int) -> bool:
        return _matches_closely(gallery, pairs[row].tolist(), evidence[row], same_size[row])

    held[rows] = list(job.map(check, rows, batch=4))
    return held


def _matches_closely(gallery: Gallery, pair: list[int], found: Array, same_size: bool) -> bool:
    """Looks at the files themselves, in colour."""
    side = min(round(gallery.sides[pair[1]]), _FINEST_GRID)
    sizes = [None] * 2 if same_size else [round(side / np.sqrt(found["shared"][0])), side]
    original, copy = map(gallery.pixels, pair, sizes)
    if original is None or copy is None:
        return False
    # The softer of two may be the one that was never sharpened.
    if same_size and not 0.9 < _fine_detail(copy) / _fine_detail(original) < 1.25:
        return False
    if side > LARGE_SIDE:
        found = compare_pixels(grey(original), grey(copy), found["map"], PHOTO_GRID)
        if found["support"] == 0:
            return False
    tone, colour = _core.residue(original, copy, found["map"].ravel().tolist(), max(side, 8))
    return tone < _MOST_TONE and colour < _MOST_COLOUR


def _fine_detail(pixels: Bytes) -> float:
    green = np.atleast_3d(pixels)[..., pixels.ndim - 2]
    lines = (plane[:: 1 + len(plane) // 64].astype(np.int16) for plane in (green, green.T))
    return 0.5 + sum(float(np.abs(line[:, 2:] - line[:, :-2]).mean()) for line in lines)
