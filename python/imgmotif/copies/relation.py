"""Says how an edited copy differs from its original."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from imgmotif.arrays import Array, Doubles, Mask
from imgmotif.copies.families import Links
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import square
from imgmotif.copies.redundancy import holds_nothing_more
from imgmotif.copies.transform import Transform, in_pixels
from imgmotif.runtime import Job


class Relation(NamedTuple):
    name: str
    description: str
    redundant: bool
    distance: float = 0.0
    overlap: float = 1.0
    transform: Transform = Transform()


def edited(gallery: Gallery, links: Links, job: Job) -> list[Relation]:
    pairs, evidence = links
    recoloured, colour_gaps = _colour_changes(gallery, links)
    redundant = holds_nothing_more(gallery, links, recoloured, colour_gaps, job)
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


def _colour_changes(gallery: Gallery, links: Links) -> tuple[Mask, Doubles]:
    """Whether each copy has other colours than its original, and the most that a cell differs."""
    first, second = (gallery.chroma[side].astype(np.float32) for side in links.pairs.T)
    y, x = (np.indices((8, 8)).reshape(2, -1) + 0.5) / 8
    back = np.linalg.inv(square(links.evidence["map"]))[:, :2]
    columns, rows = (back @ np.array([x, y, np.ones(64)]) * 8 - 0.5).clip(0, 7).transpose(1, 0, 2)
    # Cells do not line up, so only the mean of each quarter is compared.
    under = first[
        np.arange(len(first))[:, None], np.rint(rows).astype(int), np.rint(columns).astype(int)
    ]
    gaps = second - under.reshape(second.shape)
    quarters = gaps.reshape(-1, 2, 4, 2, 4, 2).mean(axis=(2, 4))
    change = np.sqrt((quarters**2).mean(axis=(1, 2, 3)))
    # The more the colour varies between cells, the more their misfit shows.
    variety = np.diff(first, axis=1).std(axis=(1, 2, 3))
    cropped = 1 - links.evidence["shared"][:, 0]
    allowed = 2 + 0.05 * variety + cropped * np.maximum(8, 0.8 * variety)
    coloured = gallery.colourfulness[links.pairs[:, 1]] > 0.5
    largest = np.abs(gaps).max(axis=(1, 2, 3)) * second.any(axis=(1, 2, 3))
    return (change > allowed) & coloured, largest
