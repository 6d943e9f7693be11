"""From images to descriptors, and the options that every job takes."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, Unpack

from imgmotif import checks
from imgmotif.arrays import Array
from imgmotif.descriptors import registry
from imgmotif.descriptors.collection import Collection, Describer, Description, describe_each
from imgmotif.descriptors.method import Method
from imgmotif.distance import Measure
from imgmotif.files import Images, PathLike, Skipped, gather, known_length
from imgmotif.index.store import Index
from imgmotif.pixels.loader import MAX_PIXELS, Loader
from imgmotif.runtime import Job, Progress, Running

Inputs: TypeAlias = Images | Index | Sequence[Index | PathLike]


class Options(Running, total=False):
    """How images are described and compared."""

    method: str | Method | None
    measure: str | Measure | None
    orientation: str | None
    objects: bool


class SkippedWarning(UserWarning):
    """A file in a folder could not be read, and has no row in the result."""


class Run:
    """One call's options, checked."""

    def __init__(
        self,
        *,
        method: str | Method | None = None,
        measure: str | Measure | None = None,
        orientation: str | None = None,
        objects: bool = False,
        max_pixels: int = MAX_PIXELS,
        threads: int | None = None,
        progress: Progress | None = None,
        client: Any = None,
        exact: bool = False,
    ) -> None:
        self.job = Job(threads, progress, client, exact)
        self.max_pixels = checks.whole_number("max_pixels", max_pixels, 1)
        self.objects = checks.flag("objects", objects)
        self._method, self._measure, self._orientation = method, measure, orientation

    def describer(self, images: Inputs | Collection) -> Describer:
        """What the options ask for. Where they are silent, a collection or an index decides."""
        stored = None
        if isinstance(images, Collection):
            if self.objects and not images.objects:
                raise checks.ArgumentError("objects=True, but the collection holds whole images")
            stored = Describer(images.method, "each" if images.objects else "none")
        elif self._method is None and (indexes := _split(images)[0]):
            stored = indexes[0].default()
        chosen = (stored.method if stored else "auto") if self._method is None else self._method
        method = registry.oriented(registry.resolve(chosen, self._measure), self._orientation)
        objects = "each" if self.objects else stored.objects if stored else "none"
        return Describer(method, objects, self.max_pixels)

    def collect(self, images: Inputs | Collection, *, in_order: bool = False) -> Collection:
        describer = self.describer(images)
        if isinstance(images, Collection):
            return images.compared_by(describer.method)
        return Collection.from_results(
            self.results(images, describer, in_order=in_order), describer
        )

    def results(
        self, images: Inputs, describer: Describer, *, in_order: bool = False, hold: bool = False
    ) -> Iterator[Description | Skipped]:
        """With `in_order`, rows must line up with the input, so a bad entry is an error.

        With `hold`, items keep even the images that came from a stream.
        """
        indexes, others = _split(images)
        if in_order and indexes and isinstance(images, list | tuple):
            for entry in images:
                part = entry if isinstance(entry, Index) else [entry]
                yield from self.results(part, describer, in_order=True)
            return
        seen: set[tuple[int, int]] = set()
        for index in indexes:
            yield from index.read(describer, self.job, seen)
        sources = gather(others, repeats=in_order, seen=seen)
        if known_length(sources) is None:
            sources = map(Loader(None, self.max_pixels).snapshot, sources)
        if hold:
            sources = [source._replace(held=True) for source in sources]
        for source, results in describe_each(sources, describer, self.job):
            for result in results:
                if in_order and isinstance(result, Skipped):
                    if source.position is not None:
                        raise ValueError(f"{result.label}: {result.reason}")
                    warnings.warn(f"skipped {result.label}: {result.reason}", SkippedWarning, 5)
                yield result

    def settings(self, method: Method) -> dict[str, Any]:
        """For a result, once its job is done."""
        search = "approximate" if self.job.approximate else "exact"
        return registry.settings_of(method) | {"search": search}


def _split(images: Inputs) -> tuple[list[Index], Any]:
    if isinstance(images, Index):
        return [images], []
    if not isinstance(images, list | tuple):
        return [], images
    indexes = [entry for entry in images if isinstance(entry, Index)]
    return indexes, [entry for entry in images if not isinstance(entry, Index)]


def collect(images: Inputs, **options: Unpack[Options]) -> Collection:
    """Describe images once, to use in several calls. Bad files are listed in `.skipped`."""
    return Run(**options).collect(images)


def describe(images: Inputs, **options: Unpack[Options]) -> Array:
    """A matrix with one descriptor for each image, in input order.

    A folder is read in order of path, and each page of a TIFF has a row; `collect` also tells
    which is which. An unreadable image is an error if it was named, and a warning in a folder.
    """
    return Run(**options).collect(images, in_order=True).descriptors
