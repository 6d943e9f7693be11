"""Describes many images, holding only a few of them in memory at a time."""

from __future__ import annotations

import os
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from imgmotif import checks
from imgmotif.arrays import Array, Bytes, Mask
from imgmotif.descriptors.method import Method, as_measure
from imgmotif.descriptors.registry import name_of, signature_of
from imgmotif.distance import Measure
from imgmotif.files import Item, PathLike, Skipped, Source, known_length
from imgmotif.pixels.featureless import is_featureless
from imgmotif.pixels.loader import MAX_PIXELS, Loader, Picture
from imgmotif.runtime import Job

FACTS = np.dtype(
    [
        ("checksum", "<u4"),
        ("width", "<u4"),
        ("height", "<u4"),
        ("featureless", "?"),
        ("deep", "?"),
        ("jpeg", "?"),
        ("tagged", "?"),
        ("paletted", "?"),
    ]
)
"""What is noted of each item besides its descriptor.

The checksum, of the pixels, settles ties, so that names and order do not have to.
"""


class Description(NamedTuple):
    item: Item
    vector: Array
    facts: tuple[int, int, int, bool, bool, bool, bool, bool]


@dataclass(frozen=True)
class Describer:
    """Everything that is done to one source, in a form that any worker can be sent."""

    method: Method
    objects: str = "none"
    """Whether to describe the whole image ("none"), "each" object in it, or "all" as one."""
    max_pixels: int = MAX_PIXELS

    def __call__(self, source: Source) -> list[Description | Skipped]:
        return describe_together([self], source)[0]

    def load(self, source: Source) -> Iterator[Picture | Skipped]:
        loader = Loader(self.method.size, self.max_pixels)
        if self.objects == "none":
            yield from loader.load(source)
            return
        from imgmotif.pixels.objects import SHEET_SIZE, cut_out

        for sheet in Loader(SHEET_SIZE, self.max_pixels).load(source):
            if isinstance(sheet, Skipped):
                yield sheet
            elif found := cut_out(sheet, as_one=self.objects == "all"):
                yield from (cut._replace(pixels=loader.reduce(cut.pixels)) for cut in found)
            else:
                yield Skipped(**sheet.item.place(), reason="no objects found")

    def describe(self, picture: Picture) -> Description:
        pixels = picture.pixels
        vector = np.asarray(self.method.describe(pixels)).ravel()
        if vector.dtype.kind == "f" and not np.isfinite(vector).all():
            raise ValueError(
                f"{name_of(self.method)} gave NaN or infinity for {picture.item.label}"
            )
        facts = (
            zlib.crc32(pixels.data),
            *picture.size,
            is_featureless(pixels),
            picture.deep,
            picture.jpeg,
            picture.tagged,
            picture.paletted,
        )
        return Description(picture.item, vector, facts)


def describe_together(
    describers: Sequence[Describer], source: Source
) -> list[list[Description | Skipped]]:
    """Each describer's results, decoding once for all those that see the same pixels."""
    results: list[list[Description | Skipped]] = [[] for _ in describers]
    sharing: dict[object, list[int]] = {}
    for number, describer in enumerate(describers):
        sharing.setdefault((describer.method.size, describer.objects), []).append(number)
    for numbers in sharing.values():
        for page in describers[numbers[0]].load(source):
            for number in numbers:
                described = describers[number].describe(page) if isinstance(page, Picture) else page
                results[number].append(described)
    return results


@dataclass(frozen=True, eq=False)
class Collection:
    """Items and their descriptors. Pass it in place of images to describe them only once."""

    items: Sequence[Item] = field(repr=False)
    descriptors: Array = field(repr=False)
    method: Method
    facts: Array = field(repr=False)
    skipped: Sequence[Skipped] = field(default=(), repr=False)
    objects: bool = False

    def __len__(self) -> int:
        return len(self.items)

    @property
    def featureless(self) -> Mask:
        """Which items are solid colours or blank scans."""
        return self.facts["featureless"]

    @property
    def measure(self) -> Measure:
        return as_measure(self.method.measure)

    def compared_by(self, method: Method) -> Collection:
        """The same descriptors under a method that differs only in how it compares them."""
        if method == self.method:
            return self
        if signature_of(method) != signature_of(self.method):
            raise checks.ArgumentError(
                f"the collection was described by {self.method!r}, not by {method!r}"
            )
        return replace(self, method=method)

    @classmethod
    def from_descriptors(
        cls,
        descriptors: ArrayLike,
        paths: Iterable[PathLike] | None = None,
        *,
        measure: str | Measure = "euclidean",
    ) -> Collection:
        """Wrap descriptors made elsewhere, a row for each image, such as neural embeddings."""
        rows = checks.reals("descriptors", descriptors, (2,))
        if paths is None:
            items = [Item(index=index) for index in range(len(rows))]
        elif len(items := [Item(path=Path(path)) for path in paths]) != len(rows):
            raise ValueError(f"there are {len(rows)} descriptors but {len(items)} paths")
        return cls(items, rows, External(as_measure(measure)), np.zeros(len(rows), FACTS))

    @classmethod
    def from_results(
        cls, results: Iterable[Description | Skipped], describer: Describer
    ) -> Collection:
        method, objects = describer.method, describer.objects != "none"
        items: list[Item] = []
        facts, skipped = [], []
        # One growing buffer, where a list of rows and its stacked copy would double the memory.
        values = bytearray()
        first: Array = np.empty(0, np.float32)
        for result in results:
            if isinstance(result, Skipped):
                skipped.append(result)
                continue
            first = first if items else result.vector
            if len(result.vector) != len(first):
                raise ValueError(
                    f"{name_of(method)} gave {len(result.vector)} values for "
                    f"{result.item.label}, but {len(first)} for the first image"
                )
            values += result.vector.astype(first.dtype, casting="same_kind", copy=False).data
            items.append(result.item)
            facts.append(result.facts)
        rows = np.frombuffer(values, first.dtype).reshape(len(items), len(first))
        return cls(items, rows, method, np.array(facts, FACTS), skipped, objects)


@dataclass(frozen=True)
class External:
    """Stands for whatever made a caller's own descriptors."""

    measure: Measure
    name: str = "external"
    size: None = None

    def describe(self, pixels: Bytes, /) -> ArrayLike:
        raise checks.ArgumentError(
            "these descriptors were made elsewhere, so a query must also come from "
            "Collection.from_descriptors"
        )


def describe_each(
    sources: Iterable[Source], describer: Describer, job: Job
) -> Iterator[tuple[Source, list[Description | Skipped]]]:
    """What each source yields, in order, with progress reported."""
    total = known_length(sources)
    # A stream makes its images as it is read, so little of it may be read ahead.
    batch = 1 if total is None else 32

    # A worker has another working folder, and must not send a caller's image back.
    remote = job.client is not None
    waiting: deque[Source] = deque()

    def sent() -> Iterator[Source]:
        for source in sources:
            waiting.append(source)
            yield _portable(source) if remote else source

    # Starting threads for one query would take longer than describing it.
    alone = total == 1 and not remote
    outcomes = map(describer, sent()) if alone else job.spread(describer, sent(), batch=batch)
    for done, results in enumerate(outcomes, 1):
        job.report("Describing", done, total)
        source = waiting.popleft()
        yield source, [_restored(result, source) for result in results] if remote else results


def _portable(source: Source) -> Source:
    content = os.path.abspath(source.content) if isinstance(source.content, str) else source.content
    return source._replace(content=content, held=False, status=None)


def _restored(result: Description | Skipped, source: Source) -> Description | Skipped:
    if isinstance(result, Skipped):
        return replace(result, **source.origin())
    return result._replace(item=replace(result.item, **source.origin()))
