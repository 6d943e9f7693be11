"""Finds the items that are exactly the same, so that each picture is matched only once."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from imgmotif.arrays import Indices
from imgmotif.copies.gallery import Gallery
from imgmotif.pixels.loader import Loader
from imgmotif.ranking.graph import groups_by
from imgmotif.runtime import Job


class Identity:
    """Digests are taken only of items that could be the same, and each only once."""

    def __init__(self, gallery: Gallery, job: Job, favoured: int) -> None:
        """Between equals, one of the first `favoured` items leads."""
        self._gallery, self._job, self._favoured = gallery, job, favoured
        self._bytes: dict[int, object] = {}
        self._pixels: dict[object, object] = {}

    def sets(self) -> list[list[int]]:
        """The items that have the same pixels, in an order that depends on content alone."""
        gallery = self._gallery
        facts = gallery.facts
        # A blank reduces differently in different formats, so only its tone is compared.
        checksums = np.where(facts["featureless"], gallery.tones, facts["checksum"])
        keys = np.column_stack([checksums, facts["width"], facts["height"], facts["featureless"]])
        labels = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        suspects = {int(labels[group[0]]): group.tolist() for group in groups_by(labels)}
        self._read_bytes([item for group in suspects.values() for item in group])
        mixed = (g for g in suspects.values() if len({self._bytes[item] for item in g}) > 1)
        self._read_pixels([item for group in mixed for item in group])

        sets: list[list[int]] = []
        for item in np.unique(labels, return_index=True)[1].tolist():
            alike: dict[object, list[int]] = defaultdict(list)
            for member in suspects.get(int(labels[item]), [item]):
                alike[self._pixels.get(self._bytes.get(member), b"")].append(member)
            sets += [self._best_first(alike[key]) for key in sorted(alike, key=repr)]
        return sets

    def same_bytes(self, first: int, second: int) -> bool:
        return self._bytes.get(first, first) == self._bytes.get(second, second) and (
            self._gallery.items[first].path is not None
        )

    def same_pixels(self, pairs: Indices) -> list[bool]:
        items = np.unique(pairs).tolist()
        self._read_bytes(items)
        self._read_pixels(items)
        return [
            self._pixels[self._bytes[a]] == self._pixels[self._bytes[b]] for a, b in pairs.tolist()
        ]

    def _best_first(self, items: list[int]) -> list[int]:
        if len(items) == 1:
            return items

        def order(index: int) -> tuple[list[bool], str, str, int]:
            item, facts = self._gallery.items[index], self._gallery.facts[index]
            whole = item.page is not None or item.frame is not None
            link = item.path is not None and item.path.is_symlink()
            lacks = [
                not facts["deep"],
                not whole,
                not facts["tagged"],
                index >= self._favoured,
                link,
            ]
            return lacks, repr(self._bytes[index]) if item.path else "", str(item.path), index

        return sorted(items, key=order)

    def _read_bytes(self, items: list[int]) -> None:
        self._bytes |= self._each(self._digest_file, (i for i in items if i not in self._bytes))

    def _read_pixels(self, items: list[int]) -> None:
        unread = {self._bytes[i]: i for i in items if self._bytes[i] not in self._pixels}
        digests = self._each(self._digest_pixels, unread.values())
        self._pixels |= {content: digests[item] for content, item in unread.items()}

    def _each(self, digest: Callable[[int], object], items: Iterable[int]) -> dict[int, object]:
        listed = list(items)
        return dict(zip(listed, self._job.map(digest, listed, batch=32), strict=True))

    def _digest_file(self, index: int) -> object:
        """What cannot be read gets its own number, which equals nothing else."""
        item = self._gallery.items[index]
        if item.path is None:
            return index
        try:
            with item.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest(), item.page
        except OSError:
            return index

    def _digest_pixels(self, index: int) -> object:
        picture = Loader(None, self._gallery.max_pixels).reload(self._gallery.items[index])
        if picture is None:
            return index
        pixels = picture.pixels
        if pixels.ndim == 3 and (pixels[..., 1:] == pixels[..., :1]).all():
            pixels = np.ascontiguousarray(pixels[..., 0])
        return hashlib.sha256(pixels.data).digest(), pixels.shape
