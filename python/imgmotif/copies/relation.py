"""Says how an edited copy differs from its original, and whether it holds anything of its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from imgmotif.arrays import Array, Doubles, Mask
from imgmotif.copies.families import Links
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import square
from imgmotif.copies.transform import Transform, in_pixels, scalings
from imgmotif.copies.verifier import LARGE_SIDE, Verifier


class Relation(NamedTuple):
    name: str
    description: str
    redundant: bool
    distance: float = 0.0
    overlap: float = 1.0
    transform: Transform = Transform()


def edited(gallery: Gallery, links: Links, verifier: Verifier) -> list[Relation]:
    pairs, evidence = links
    recoloured = _colour_change(gallery, links) > 3
    redundant = _holds_nothing_more(gallery, links, verifier) & ~recoloured
    colours = gallery.colourfulness[pairs]
    # Outside the overlap, a border or a page has colours and grain of its own.
    within = evidence["shared"][:, 1] > 0.97
    noisy = (gallery.noise[pairs] @ [-1, 1] > 1.2) & (within | (evidence["beyond"][:, 1] < 0.4))
    recoloured &= within
    grey = (colours[:, 1] < 0.5) & (colours[:, 0] > 1)
    relations = []
    for row, matrix in enumerate(in_pixels(evidence["map"], gallery.sizes[pairs])):
        found = evidence[row]
        transform = Transform.of(matrix, bool(found["negative"]))
        resampled = transform.stretch > 1.04 or abs(transform.scale - 1) > 0.02
        words = [
            *_placement(found, transform),
            *_damage(found, grey[row], recoloured[row], noisy[row], resampled),
        ]
        distance = round(float(1 - found["agreement"] * found["matched"] * found["shared"][0]), 4)
        overlap = round(float(found["shared"][0]), 3)
        description = ", ".join(words) or "recompressed or retouched"
        relations.append(
            Relation(
                "edited", description, bool(redundant[row]), max(distance, 1e-4), overlap, transform
            )
        )
    return relations


def _placement(found: Array, transform: Transform) -> Iterator[str]:
    if transform.mirrored:
        yield "mirrored"
    if turn := round(transform.angle) if abs(transform.angle) >= 0.8 else 0:
        direction = "" if abs(turn) == 180 else " anticlockwise" if turn > 0 else " clockwise"
        yield f"turned {abs(turn)}°{direction}"
    shown, own = found["shared"].tolist()
    if shown < 0.97:
        shifted = own < 0.97 and turn % 90 == 0 and not found["bent"]
        yield f"shifted, showing {shown:.0%}" if shifted else f"cropped to {shown:.0%}"
    elif own < 0.97 and turn % 90 == 0:
        yield "set in a page" if found["beyond"][1] > 0.4 else "bordered"
    if abs(transform.scale - 1) > 0.02 + (transform.stretch - 1) * 0.6:
        yield f"{'enlarged' if transform.scale > 1 else 'reduced'} to {transform.scale:.0%}"
    if found["bent"]:
        yield "warped"
    elif transform.stretch > 1.04:
        yield f"stretched {transform.stretch - 1:.0%}"


def _damage(
    found: Array, grey: bool, recoloured: bool, noisy: bool, resampled: bool
) -> Iterator[str]:
    hidden = float(found["covered"][1] + found["filled"][1])
    if found["negative"]:
        yield "negative"
    elif grey:
        yield "grey"
    elif hidden < 0.01 and found["tone_change"] > 6 and not noisy:
        yield "tones changed"
    elif hidden < 0.01 and recoloured and not noisy:
        yield "colours changed"
    if hidden >= 0.01:
        yield f"{hidden:.0%} covered"
    if noisy:
        yield "noisy"
    elif found["sharpness"] < -0.06 and found["shared"].min() > 0.97 and not resampled:
        yield "softer"


def _colour_change(gallery: Gallery, links: Links) -> Doubles:
    """The colour that each copy has and its original has not, in the mean over their cells."""
    first, second = (gallery.chroma[side].astype(np.float32) for side in links.pairs.T)
    y, x = (np.indices((8, 8)).reshape(2, -1) + 0.5) / 8
    back = np.linalg.inv(square(links.evidence["map"]))[:, :2]
    columns, rows = (back @ np.array([x, y, np.ones(64)]) * 8 - 0.5).clip(0, 7).transpose(1, 0, 2)
    # Cells do not line up, so the colour may be anything between those of the cells around.
    pair = np.arange(len(first))[:, None]
    around = [
        first[pair, down(rows + sy).astype(int), across(columns + sx).astype(int)]
        for down, sy in ((np.floor, 0.1), (np.ceil, -0.1))
        for across, sx in ((np.floor, 0.1), (np.ceil, -0.1))
    ]
    own = second.reshape(-1, 64, 2)
    excess = np.maximum(own - np.max(around, axis=0), np.min(around, axis=0) - own).clip(0)
    change: Doubles = np.sqrt((excess**2).mean(axis=(1, 2))) * (np.abs(own).max(axis=(1, 2)) > 1)
    return change


def _holds_nothing_more(gallery: Gallery, links: Links, verifier: Verifier) -> Mask:
    """Doubt counts against: a user may delete whatever is called redundant."""
    pairs, evidence = links
    longest, _ = scalings(evidence["map"], gallery.sizes[pairs]).T
    blocks = gallery.blockiness[pairs]
    same_size = longest > 0.9
    plain = (
        (evidence["shared"][:, 1] > 0.995)
        & (longest < 1.01)
        & (evidence["negative"] + evidence["bent"] + evidence["conflict"] == 0)
        & ((evidence["covered"] + evidence["filled"]).sum(axis=1) == 0)
        & (evidence["tone_change"] < 4)
        & (gallery.noise[pairs] @ [-1, 1] < 1.2)
        & ~(same_size & (evidence["shared"][:, 0] > 0.98) & (evidence["sharpness"] > 0.015))
        & ~(same_size & (blocks[:, 0] > blocks[:, 1] + 0.06))
        & ~(same_size & (gallery.noise[pairs] @ [-1, 1] > 0.4))
        & ~gallery.facts["deep"][pairs[:, 1]]
    )
    large = gallery.sides[pairs[:, 1]] > LARGE_SIDE
    plain &= evidence["worst_cell"] < 14
    rows = np.flatnonzero(plain & large)
    for row, closer in zip(rows, verifier.second_looks(pairs[rows], evidence[rows]), strict=True):
        plain[row] = closer is not None and closer["support"] > 0 and closer["worst_cell"] < 18
    held: Mask = plain
    return held
