"""Compares pairs on aligned pixels: on their thumbnails, and if they are large on the files."""

from __future__ import annotations

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Bytes, Doubles, Indices, Mask
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.records import as_evidence
from imgmotif.copies.verdict import Verdict, refutes
from imgmotif.runtime import Job

_GRID = 64
_PAIRS_IN_TASK = 32
PHOTO_GRID, _PAGE_GRID = 256, 640
# With more than this share of bare paper, a picture may hold small print.
PAGE_LIKE = 0.45


class Verifier:
    def __init__(self, gallery: Gallery, job: Job) -> None:
        self._gallery, self._job = gallery, job

    def verify(self, pairs: Indices, maps: Doubles) -> tuple[Array, Mask]:
        """The evidence on each pair, from a rough map between them, and whether they are copies."""
        evidence = self.compare(pairs, maps)
        verdict = Verdict(self._gallery, pairs, evidence)
        accepted = verdict.accepted()
        rows = np.flatnonzero(accepted & verdict.needs_second_look).tolist()
        looks = self._job.map(lambda row: self._look(pairs[row], evidence[row]), rows, batch=4)
        for row, closer in zip(rows, looks, strict=True):
            if closer is not None:
                accepted[row] = not refutes(closer, evidence[row])
                evidence["marked"][row] = closer["marked"]
        return evidence, accepted

    def compare(self, pairs: Indices, maps: Doubles) -> Array:
        rows, maps = self._gallery.rows, maps.reshape(-1, 6)
        parts = (slice(at, at + _PAIRS_IN_TASK) for at in range(0, len(pairs), _PAIRS_IN_TASK))
        tasks = ((rows[pairs[part].ravel()], maps[part]) for part in parts)
        return as_evidence(np.concatenate(list(self._job.spread(_compare, tasks))))

    def _look(self, pair: Indices, found: Array) -> Array | None:
        """The evidence from the files themselves, or None if one can no longer be read."""
        grid = _PAGE_GRID if found["paper"] > PAGE_LIKE else PHOTO_GRID
        first, second = (self._gallery.grey(index, grid) for index in pair.tolist())
        if first is None or second is None:
            return None
        return compare_pixels(first, second, found["map"], grid)


def compare_pixels(first: Bytes, second: Bytes, rough: Doubles, grid: int) -> Array:
    """The evidence on two grey pictures, from a rough map between them."""
    found: Array = as_evidence(_core.compare_pixels(first, second, rough.reshape(1, 6), grid))[0]
    return found


def _compare(task: tuple[Bytes, Doubles]) -> Doubles:
    """Each two rows of fingerprints are a pair."""
    rows, maps = task
    # Bytes that came over a network may lie at any address, and the core needs them aligned.
    aligned = rows.copy() if rows.ctypes.data % 16 else rows
    return _core.compare_fingerprints(aligned, np.arange(len(rows)), maps, _GRID, 1)
