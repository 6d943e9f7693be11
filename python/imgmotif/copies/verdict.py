"""Whether the evidence makes two pictures copies. A false yes is worse than a false no."""

from __future__ import annotations

import numpy as np

from imgmotif.arrays import Array, Doubles, Indices, Mask
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import FRAMED, THUMBNAIL_SIDE
from imgmotif.copies.transform import scalings

# Past this, a thumbnail can hide a word, a stamp or a small thing that moved.
LARGE_SIDE = 4.5 * THUMBNAIL_SIDE


class Verdict:
    """The judgement of many pairs, on their thumbnails."""

    def __init__(self, gallery: Gallery, pairs: Indices, found: Array) -> None:
        self.found = found
        self.smaller, self.larger = np.sort(gallery.sides[pairs], axis=1).T
        longest, shortest = scalings(found["map"], gallery.sizes[pairs]).T
        self.stretch = longest / shortest
        self.forced = (found["bent"] > 0) | (self.stretch > 1.03)
        self.offset = np.abs(found["map"] - np.eye(2, 3)).max(axis=(1, 2))
        self.covered, self.filled = found["covered"].max(axis=1), found["filled"].max(axis=1)
        self.hidden = (found["covered"] + found["filled"]).max(axis=1)
        self.drawing, self.plain_ground = found["graphic"] > 0.9, found["paper"] > 0.5

        # Signs of rough handling, which a second shot of a scene lacks.
        self.noise = np.ptp(gallery.noise[pairs], axis=1)
        self.noisy = self.noise > 1.2
        self.tiny = (self.smaller < 110) & (self.larger > 1.4 * self.smaller)
        self.much_hidden = (self.hidden > 0.09) & ~self.drawing
        self.retoned = (self.offset < 0.004) & (found["tone_change"] > 8) & ~self.drawing
        self.retoned &= found["matched"] > 0.96

        # Under heavy noise there is nothing finer to see.
        self.large = (self.smaller > LARGE_SIDE) & (self.noise < 4)
        # A thumbnail does not say what a small difference is.
        spot = (found["tone_change"] < 2.5) & (found["worst_cell"] > 10) & (self.hidden < 0.03)
        spot &= (self.smaller > 2 * THUMBNAIL_SIDE) & ~self.noisy
        self.needs_second_look: Mask = self.large | spot

    def accepted(self) -> Mask:
        found = self.found
        # Something that moved covers a part of each picture, or differs and covers neither.
        unexplained = found["conflict"] + found["covered"].min(axis=1)
        accepted: Mask = (
            (found["agreement"] >= self._least_agreement())
            & ((unexplained < self._most_unexplained()) | is_lettered(found))
            & self._shares_enough()
            & (self.stretch < 1.7)
            # A silhouette with a blot on it is another silhouette.
            & ~(self.drawing & (self.covered > 0))
        )
        return accepted

    def _least_agreement(self) -> Doubles:
        found = self.found
        # A thumbnail cannot show a page's words, so those are left to the second look.
        page = self.plain_ground & self.large & (found["support"] > 1000)
        # Heavy noise is already allowed for in the agreement itself.
        allowances = [
            0.085 * self.tiny,
            0.07 * (self.much_hidden & (self.filled > self.covered) & (self.noise < 7)),
            0.04 * (self.noisy & (self.noise < 5)),
            0.04 * ((found["shared"].min(axis=1) < 0.4) & (found["matched"] > 0.98)),
            0.035 * self.retoned,
            0.03 * (self.filled > 0.01),
            0.02 * page,
        ]
        # A camera that moved a little leaves the same frame, slightly off, and no empty corners.
        reframed = (self.offset > 0.012) & (self.offset < 0.2) & (self.filled < 0.003) & ~self.noisy
        reframed &= (self.larger < 1.1 * self.smaller) & (found["shared"].max(axis=1) < 1)
        partly_hidden = np.where(found["bent"], self.hidden, self.covered) > 0.03
        demands = [
            0.955 - np.max(allowances, axis=0),
            # The less there is to compare, the better it has to agree.
            0.99 - found["support"] / 12_000,
            # Any two simple outlines are much alike once one is stretched to fit, or partly hidden.
            (self.drawing & ~page) * np.where(self.forced, 0.987, 0.975),
            (self.plain_ground & partly_hidden) * 0.975,
            (reframed & ~page) * np.where(self.forced, 0.965, 0.978),
            # Two tiles of a regular texture can be slid until they nearly agree.
            ((found["shared"].max(axis=1) < 0.65) & (self.hidden < 0.01)) * 0.975,
        ]
        least: Doubles = np.max(demands, axis=0)
        return least

    def _most_unexplained(self) -> Doubles:
        """One of many stickers may go unrecognised; what moved leaves two like patches."""
        bars = 0.7 * self.filled * (self.filled > 0.03)
        slips = np.minimum(np.where(self.much_hidden, 0.65 * self.hidden, bars), 0.11)
        most: Doubles = 0.003 + 0.01 * (self.tiny | self.noisy) + 0.017 * self.retoned + slips
        most[self.drawing] /= 2
        return most

    def _shares_enough(self) -> Mask:
        found = self.found
        support, agreement = found["support"], found["agreement"]
        # Two things on one kind of ground agree on the ground, and on any frame or caption.
        object_hidden = self.plain_ground & (self.covered > 0.03) & (support < 1100)
        least_matched = np.where(object_hidden, 0.7, np.where(agreement < 0.97, 0.5, 0.4))
        # A plain piece of one shape can be found in many others.
        left_over = np.where(found["framed"] > FRAMED, 0, found["beyond"]).max(axis=1)
        piece = self.plain_ground & (support < 700) & (left_over > 0.4)
        doubtful = self.drawing | self.forced | (self.hidden > 0) | (agreement < 0.965)
        enough: Mask = (
            (support > np.where(self.hidden > 0.02, 300, 100))
            & (found["matched"] > least_matched)
            & (found["shared"].max(axis=1) > 0.45)
            & (self.hidden < 0.55)
            & ~(piece & doubtful)
        )
        return enough


def is_lettered(found: Array) -> Mask:
    """Whether all that differs is a line of writing on one picture.

    A thing that moved, like a word that changed, has edges in both, and both darkens and brightens.
    """
    lettered: Mask = (
        (found["elongation"] > 1.6)
        & ((np.abs(found["marked"]) > 0.3) | (found["one_ink"] > 0.9))
        & (found["agreement"] > 0.98)
        & (found["tone_change"] < 7)
        & (found["graphic"] < 0.9)
    )
    return lettered


def refutes(closer: Array, first: Array) -> bool:
    """Whether a closer look than the first shows other words, or that something moved."""
    if closer["support"] == 0:
        return True
    # Fine detail that one picture has lost says nothing.
    if abs(closer["sharpness"]) > 0.25 and first["agreement"] > 0.975:
        return False
    if is_lettered(closer):
        return False
    covered = closer["covered"]
    differing = closer["conflict"] + (covered.sum() if closer["graphic"] > 0.9 else covered.min())
    # Lettering shows up on what the first look already took for a caption or a sticker.
    hidden = (first["covered"] + first["filled"]).max()
    return bool(closer["agreement"] < 0.7 or differing > 0.0003 + hidden * (hidden > 0.02))
