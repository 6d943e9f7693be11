"""Small pictures of items, for pages."""

from __future__ import annotations

import base64
import functools
import io
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from imgmotif.files import Item
from imgmotif.pixels.loader import Loader
from imgmotif.runtime import Job

SIDE = 192
_SHEET_SIZE = 2000


class Thumbnail(NamedTuple):
    jpeg: bytes
    size: tuple[int, int]
    """Of the whole upright source."""


def source_of(item: Item) -> Item:
    """The page that an item is on, without what a result added to it."""
    return Item(**item.place() | {"box": None})


class Thumbnails:
    """Makes each thumbnail once, and gives pages their addresses: by default, the data itself."""

    def __init__(self, most: int | None = None) -> None:
        self._made = functools.lru_cache(most)(self._make)
        self._sheet = functools.lru_cache(4)(Loader(_SHEET_SIZE).reload)

    def get(self, item: Item) -> Thumbnail | None:
        return self._made(Item(**item.place()))

    def prepare(self, items: Iterable[Item]) -> None:
        """Make many in parallel, sheet by sheet."""
        for _ in Job().map(self.get, sorted(items, key=lambda item: item.label), batch=8):
            pass

    def address(self, item: Item) -> str | None:
        thumbnail = self.get(item)
        return thumbnail and f"data:image/jpeg;base64,{base64.b64encode(thumbnail.jpeg).decode()}"

    def _make(self, item: Item) -> Thumbnail | None:
        picture = (
            Loader(SIDE).reload(item) if item.box is None else self._sheet(replace(item, box=None))
        )
        if picture is None:
            return None
        image = Image.fromarray(picture.pixels)
        if item.box is not None:
            left, top, right, bottom = (edge * image.width / picture.size[0] for edge in item.box)
            margin = 0.12 * max(right - left, bottom - top)
            low, high = (
                (max(left - margin, 0), max(top - margin, 0)),
                (right + margin, bottom + margin),
            )
            image = image.crop((*low, min(high[0], image.width), min(high[1], image.height)))
        image.thumbnail((SIDE, SIDE))
        image.save(jpeg := io.BytesIO(), "JPEG", quality=78)
        return Thumbnail(jpeg.getvalue(), picture.size)
