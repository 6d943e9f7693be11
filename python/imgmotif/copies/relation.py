"""Says how an edited copy differs from its original, and whether it holds anything of its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from imgmotif.arrays import Array, Mask
from imgmotif.copies.families import Links
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import square
from imgmotif.copies.transform import Transform, in_pixels, scalings
from imgmotif.copies.verdict import LARGE_SIDE
from imgmotif.copies.verifier import Verifier


class Relation(NamedTuple):
    name: str
    description: str
    redundant: bool
    distance: float = 0.0
    overlap: float = 1.0
    transform: Transform = Transform()


def edited(gallery: Gallery, links: Links, verifier: Verifier) -> list[Relation]:
    pairs, evidence = links
    recoloured = _recoloured(gallery, links)
    redundant = _holds_nothing_more(gallery, links, verifier) & ~recoloured
    colours = gallery.colourfulness[pairs]
    found_in = {"grey": (colours[:, 1] < 0.5) & (colours[:, 0] > 1) & (evidence["negative"] == 0)}
    # These are judged on whole pictures, so a border or a caption would mislead them.
    hidden = (evidence["covered"] + evidence["filled"])[:, 1]
    whole = (evidence["shared"][:, 1] > 0.97) & (hidden < 0.01) & (evidence["negative"] == 0)
    noisy = (gallery.noise[pairs] @ [-1, 1] > 1.2) & (evidence["beyond"][:, 1] < 0.4)
    retoned = whole & ~noisy & (evidence["tone_change"] > 6)
    found_in["tones changed"] = retoned
    found_in["colours changed"] = whole & ~noisy & ~retoned & recoloured
    found_in["noisy"] = noisy
    softer = gallery.crispness[pairs] @ [-1, 1] < -0.04
    found_in["softer"] = whole & softer & (np.abs(np.log(gallery.sides[pairs]) @ [-1, 1]) < 0.02)
    relations = []
    for row, matrix in enumerate(in_pixels(evidence["map"], gallery.sizes[pairs])):
        found = evidence[row]
        transform = Transform.of(matrix, bool(found["negative"]))
        words = [
            *_placement(found, transform),
            *(word for word, rows in found_in.items() if rows[row]),
        ]
        if hidden[row] >= 0.01:
            words.append(f"{hidden[row]:.0%} covered")
        overlap = float(found["shared"][0])
        distance = max(1 - float(found["agreement"] * found["matched"]) * overlap, 1e-4)
        description = ", ".join(words) or "recompressed or retouched"
        relations.append(
            Relation(
                "edited",
                description,
                bool(redundant[row]),
                round(distance, 4),
                round(overlap, 3),
                transform,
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
    if transform.negative:
        yield "negative"


def _recoloured(gallery: Gallery, links: Links) -> Mask:
    """Whether each copy has colours, and other ones than its original."""
    first, second = (gallery.chroma[side].astype(np.float32) for side in links.pairs.T)
    y, x = (np.indices((8, 8)).reshape(2, -1) + 0.5) / 8
    back = np.linalg.inv(square(links.evidence["map"]))[:, :2]
    columns, rows = (back @ np.array([x, y, np.ones(64)]) * 8 - 0.5).clip(0, 7).transpose(1, 0, 2)
    # Cells do not line up, so only the mean of each quarter is compared.
    under = first[
        np.arange(len(first))[:, None], np.rint(rows).astype(int), np.rint(columns).astype(int)
    ]
    quarters = (second - under.reshape(second.shape)).reshape(-1, 2, 4, 2, 4, 2).mean(axis=(2, 4))
    change = np.sqrt((quarters**2).mean(axis=(1, 2, 3)))
    # The more the colour varies between cells, the more their misfit shows.
    variety = np.diff(first, axis=1).std(axis=(1, 2, 3))
    cropped = 1 - links.evidence["shared"][:, 0]
    allowed = 2 + 0.05 * variety + cropped * np.maximum(8, 0.8 * variety)
    recoloured: Mask = (change > allowed) & (gallery.colourfulness[links.pairs[:, 1]] > 0.5)
    return recoloured


def _holds_nothing_more(gallery: Gallery, links: Links, verifier: Verifier) -> Mask:
    """Doubt counts against: a user may delete whatever is called redundant."""
    pairs, evidence = links
    longest, shortest = scalings(evidence["map"], gallery.sizes[pairs]).T
    blocks = gallery.blockiness[pairs]
    same_size = (longest > 0.9) & (evidence["shared"][:, 0] > 0.98)
    plain = (
        (evidence["shared"][:, 1] > 0.995)
        & (longest < 1.01)
        & (longest < 1.04 * shortest)
        & (evidence["negative"] + evidence["bent"] + evidence["conflict"] == 0)
        & ((evidence["covered"] + evidence["filled"]).sum(axis=1) == 0)
        & (evidence["tone_change"] < 4)
        & (gallery.noise[pairs] @ [-1, 1] < 1.2)
        & ~(same_size & (gallery.crispness[pairs] @ [-1, 1] > 0.01))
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
