"""Decides, on aligned pixels, whether two pictures are the same picture."""

from __future__ import annotations

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Doubles, Indices, Mask
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import FRAMED, THUMBNAIL_SIDE, as_evidence
from imgmotif.copies.transform import scalings
from imgmotif.runtime import Job

GRID = 64
# Past this, a thumbnail can hide a word, a stamp or a small thing that moved.
LARGE_SIDE = 4.5 * THUMBNAIL_SIDE
_PHOTO_GRID, _PAGE_GRID = 256, 640


class Verifier:
    def __init__(self, gallery: Gallery, job: Job) -> None:
        self._gallery, self._job = gallery, job
        self._second_looks: dict[frozenset[int], Array | None] = {}

    def verify(self, pairs: Indices, maps: Doubles) -> tuple[Array, Mask]:
        """The evidence on each pair, from a rough map between them, and whether they are copies."""
        evidence = self.compare(pairs, maps, GRID)
        accepted = self._judge(evidence, pairs)
        large = self._gallery.sides[pairs].min(axis=1) > LARGE_SIDE
        # Under heavy noise there is nothing finer to see.
        rows = np.flatnonzero(accepted & large & (np.ptp(self._gallery.noise[pairs], axis=1) < 4))
        for row, closer in zip(rows, self.second_looks(pairs[rows], evidence[rows]), strict=True):
            accepted[row] = closer is None or not _refutes(closer, evidence[row])
        return evidence, accepted

    def compare(self, pairs: Indices, maps: Doubles, grid: int) -> Array:
        rows, flat = self._gallery.rows, maps.reshape(-1, 6)
        return as_evidence(_core.compare_fingerprints(rows, pairs, flat, grid, self._job.threads))

    def second_looks(self, pairs: Indices, evidence: Array) -> list[Array | None]:
        """The evidence from the files themselves, or None where one can no longer be read.

        Which picture is the first in it is not defined.
        """

        def look(row: int) -> Array | None:
            pair = pairs[row].tolist()
            if frozenset(pair) not in self._second_looks:
                grid = _PAGE_GRID if evidence["paper"][row] > 0.45 else _PHOTO_GRID
                first, second = (self._gallery.grey(index, grid) for index in pair)
                self._second_looks[frozenset(pair)] = (
                    None
                    if first is None or second is None
                    else as_evidence(
                        _core.compare_pixels(
                            first, second, evidence["map"][row].reshape(1, 6), grid
                        )
                    )[0]
                )
            return self._second_looks[frozenset(pair)]

        return list(self._job.map(look, range(len(pairs)), batch=4))

    def _judge(self, found: Array, pairs: Indices) -> Mask:
        sides = np.sort(self._gallery.sides[pairs], axis=1)
        longest, shortest = scalings(found["map"], self._gallery.sizes[pairs]).T
        covered, filled = found["covered"].max(axis=1), found["filled"].max(axis=1)
        hidden = (found["covered"] + found["filled"]).max(axis=1)
        forced = (found["bent"] > 0) | (longest > 1.03 * shortest)
        drawing, on_plain_ground = found["graphic"] > 0.9, found["paper"] > 0.5

        # Signs of rough handling, which a second shot of a scene lacks, excuse some disagreement.
        # Heavy noise is already allowed for in the agreement itself.
        tiny = (sides[:, 0] < 110) & (sides[:, 1] > 1.4 * sides[:, 0])
        noise = np.ptp(self._gallery.noise[pairs], axis=1)
        much_hidden = (hidden > 0.09) & ~drawing
        allowances = [
            0.085 * tiny,
            0.04 * ((noise > 1.2) & (noise < 5)),
            0.07 * (much_hidden & (filled > covered) & (noise < 7)),
            0.03 * (filled > 0.01),
            0.04 * (found["shared"].min(axis=1) < 0.4) * (found["matched"] > 0.98),
        ]
        # A camera that moved a little leaves the same frame, slightly off, and no empty corners.
        offset = np.abs(found["map"] - np.eye(2, 3)).max(axis=(1, 2))
        reframed = (offset > 0.012) & (offset < 0.2) & (filled < 0.003) & (noise < 1.2)
        reframed &= (sides[:, 1] < 1.1 * sides[:, 0]) & (found["shared"].max(axis=1) < 1)
        needed = np.max([
            0.955 - np.max(allowances, axis=0),
            # The less there is to compare, the better it has to agree.
            0.99 - found["support"] / 12_000,
            # Any two simple outlines are much alike once one is stretched to fit.
            drawing * (0.975 + 0.012 * forced),
            0.975 * (on_plain_ground & (covered > 0.03)),
            reframed * np.where(forced, 0.965, 0.978),
            # Two tiles of a regular texture can be slid until they nearly agree.
            0.975 * ((found["shared"].max(axis=1) < 0.65) & (hidden < 0.01)),
        ], axis=0)  # fmt: skip

        # Something that moved leaves two patches of one size; among many stickers, one may slip.
        slip = 0.003 + 0.01 * (tiny | (noise > 1.2))
        slip += np.minimum(
            np.where(much_hidden, 0.65 * hidden, 0.7 * filled * (filled > 0.03)), 0.11
        )
        # Two things on one kind of ground agree on the ground, and on any frame or caption.
        needed_share = np.where(
            on_plain_ground & (covered > 0.03) & (found["support"] < 1100), 0.7, 0.4
        )
        doubtful = drawing | forced | (hidden > 0) | (found["agreement"] < 0.965)
        piece = on_plain_ground & (found["support"] < 700) & (_unshared_detail(found) > 0.4)
        accepted: Mask = (
            (found["agreement"] >= needed)
            & (found["conflict"] + found["covered"].min(axis=1) < slip * np.where(drawing, 0.5, 1))
            & (found["support"] > np.where(hidden > 0.02, 300, 100))
            & (found["matched"] > np.maximum(needed_share, 0.5 * (found["agreement"] < 0.97)))
            & (found["shared"].max(axis=1) > 0.45)
            & (hidden < 0.55)
            & (longest < 1.7 * shortest)
            # A silhouette with a blot on it is another silhouette, and so is a piece of one.
            & ~(drawing & (covered > 0))
            & ~(piece & doubtful)
        )
        return accepted


def _unshared_detail(found: Array) -> Doubles:
    share: Doubles = np.where(found["framed"] > FRAMED, 0, found["beyond"]).max(axis=1)
    return share


def _refutes(closer: Array, first: Array) -> bool:
    """Whether a closer look shows other words, or that something moved."""
    if closer["support"] == 0:
        return True
    # Fine detail that one picture has lost says nothing.
    if abs(closer["sharpness"]) > 0.25:
        return False
    differing = closer["conflict"] + closer["covered"].min()
    # Lettering shows up on what the first look already took for a caption or a sticker.
    excused = (first["covered"] + first["filled"]).max()
    return bool(closer["agreement"] < 0.7 or differing > 0.0005 + excused)
