"""The pictures of one job: their fingerprints, and a way back to their pixels."""

from __future__ import annotations

import functools
import os

import numpy as np
from PIL import Image

from imgmotif import _core
from imgmotif.arrays import Bytes
from imgmotif.copies.records import FINGERPRINT
from imgmotif.descriptors.collection import Collection
from imgmotif.pixels.loader import Loader


class Gallery:
    def __init__(self, collection: Collection, max_pixels: int) -> None:
        self.items, self.facts, self.max_pixels = collection.items, collection.facts, max_pixels
        self.rows = collection.descriptors.view(np.uint8).reshape(-1, FINGERPRINT.itemsize)
        records = self.rows.view(FINGERPRINT)[:, 0]
        self.sizes = np.column_stack([self.facts["width"], self.facts["height"]]).astype(float)
        self.sides = np.sqrt(self.sizes.prod(axis=1))
        self.noise = records["noise"] / 16
        # Any picture has a little by chance.
        self.blockiness = np.maximum(records["blockiness"] / 1000, 0.1)
        self.crispness = np.log(np.maximum(records["crispness"], 1) / 1000)
        self.tones = records["thumbnail"][:, 0]
        self.chroma = records["chroma"]
        self.colourfulness = np.abs(self.chroma).mean(axis=(1, 2, 3), dtype=np.float32)
        # A picture is often looked at several times in a row, once for each of its copies.
        self.grey = functools.lru_cache(8)(self._grey)
        self.native_noise = functools.cache(self._native_noise)

    def _native_noise(self, index: int) -> float:
        pixels = self._grey(index, None)
        return 0.0 if pixels is None else _core.noise_level(pixels)

    def _grey(self, index: int, size: int | None) -> Bytes | None:
        pixels = self.pixels(index, size, colour=False)
        return None if pixels is None else grey(pixels)

    def pixels(self, index: int, size: int | None, colour: bool = True) -> Bytes | None:
        picture = Loader(size, self.max_pixels, colour=colour).reload(self.items[index])
        return picture and picture.pixels

    def file_status(self, index: int) -> os.stat_result | None:
        path = self.items[index].path
        try:
            return None if path is None else os.stat(path)
        except OSError:
            return None


def grey(pixels: Bytes) -> Bytes:
    return pixels if pixels.ndim == 2 else np.asarray(Image.fromarray(pixels).convert("L"))
