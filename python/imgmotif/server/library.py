"""What the server knows of one collection. Each answer is worked out when first asked for."""

from __future__ import annotations

import io
import secrets
import threading
from collections import OrderedDict
from dataclasses import replace
from typing import Any

from PIL import Image

import imgmotif
from imgmotif.api.describing import Inputs, Run
from imgmotif.descriptors import registry
from imgmotif.descriptors.collection import Collection
from imgmotif.files import Item, Skipped
from imgmotif.output.results import Copies, Hits, Motifs
from imgmotif.output.thumbnails import Thumbnails
from imgmotif.pixels.loader import Loader
from imgmotif.runtime import Running

MOST_UPLOADED_PIXELS = 60_000_000
_KEPT_UPLOADS = 16
_UPLOAD_SIZE = 512
_HITS = 47


class Library(Thumbnails):
    """Items are known to the browser only by number, so no request can name a file."""

    def __init__(self, images: Inputs, options: dict[str, Any], running: Running) -> None:
        super().__init__(most=5000)
        first = Run(**options, **running).collect(images)
        self.default = registry.name_of(first.method)
        self._images, self._objects = images, first.objects
        self._upright = registry.parameters_of(first.method).get("orientation") == "upright"
        self._running: Running = running | {"progress": None}
        self._collections = {self.default: first}
        self._answers: dict[object, Any] = {}
        self._items = list(first.items)
        self._numbers = {item: number for number, item in enumerate(self._items)}
        self._uploads: OrderedDict[str, Item] = OrderedDict()
        self._working, self._numbering = threading.RLock(), threading.Lock()

    def number(self, item: Item) -> int:
        plain = Item(**item.place())
        with self._numbering:
            if plain not in self._numbers:
                self._numbers[plain] = len(self._items)
                self._items.append(plain)
            return self._numbers[plain]

    def item(self, number: int) -> Item:
        if not 0 <= number < len(self._items):
            raise LookupError(f"there is no image {number}")
        return self._items[number]

    def address(self, item: Item) -> str | None:
        return Thumbnails().address(item) if item.path is None else f"/image/{self.number(item)}"

    def prepare(self, items: object) -> None:
        """The browser asks for each picture as it comes into view."""

    def collection(self, method: str) -> Collection:
        with self._working:
            if method not in self._collections:
                self._collections[method] = imgmotif.collect(
                    self._images,
                    method=method,
                    orientation="upright" if self._upright else None,
                    objects=self._objects,
                    **self._running,
                )
            return self._collections[method]

    def motifs(self, method: str, grouping: str) -> Motifs:
        with self._working:
            if (method, grouping) not in self._answers:
                found = imgmotif.find_motifs(
                    self.collection(method), grouping=grouping, **self._running
                )
                self._answers[method, grouping] = found
            motifs: Motifs = self._answers[method, grouping]
            return motifs

    def copies(self) -> Copies:
        with self._working:
            if "copies" not in self._answers:
                self._answers["copies"] = imgmotif.find_copies(self._images, **self._running)
            copies: Copies = self._answers["copies"]
            return copies

    def upload(self, content: bytes) -> str:
        """Keeps a reduced copy in memory, and returns a name for it."""
        picture = Loader(_UPLOAD_SIZE, MOST_UPLOADED_PIXELS).read(io.BytesIO(content))
        if isinstance(picture, Skipped):
            raise ValueError(f"the upload: {picture.reason}")
        token = secrets.token_urlsafe(12)
        with self._numbering:
            self._uploads[token] = Item(index=0, image=Image.fromarray(picture.pixels))
            while len(self._uploads) > _KEPT_UPLOADS:
                self._uploads.popitem(last=False)
        return token

    def uploaded(self, token: str) -> Item:
        if (item := self._uploads.get(token)) is None:
            raise LookupError("that upload is no longer held; drop the image again")
        return item

    def search(
        self,
        query: Item,
        method: str,
        credits: tuple[float, ...] | None,
        right: list[int],
        wrong: list[int],
    ) -> Hits:
        with self._working:
            collection = self.collection(method)
            hits = imgmotif.search(
                _part(collection, query) if query.image is None else query.image,
                collection,
                top=_HITS,
                measure=imgmotif.Measure("quadrant", credits=credits) if credits else None,
                relevant=map(self.item, right),
                irrelevant=map(self.item, wrong),
                **self._running,
            )
        shown = tuple(replace(hit, query=query) for hit in hits if Item(**hit.place()) != query)
        return replace(hits, queries=[query], matches=shown)


def _part(collection: Collection, item: Item) -> Collection:
    """The item as a query, already described."""
    if item not in collection.items:
        raise LookupError(f"{item.label} is not among the images that this method described")
    at = collection.items.index(item)
    rows = slice(at, at + 1)
    return replace(
        collection,
        items=[item],
        descriptors=collection.descriptors[rows],
        facts=collection.facts[rows],
        skipped=(),
    )
