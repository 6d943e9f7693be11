"""From images to descriptors, and the options that every job takes."""

from __future__ import annotations

import warnings
from typing import TypedDict, Unpack

from imgmotif import checks
from imgmotif.arrays import Array
from imgmotif.descriptors import registry
from imgmotif.descriptors.collection import Collection, Describer, describe_each
from imgmotif.descriptors.method import Method
from imgmotif.distance import Measure
from imgmotif.files import Images, Skipped, gather
from imgmotif.pixels.loader import MAX_PIXELS
from imgmotif.runtime import Job, Progress


class Running(TypedDict, total=False):
    """How a job runs. None of these changes the result for an image that is read."""

    max_pixels: int
    threads: int | None
    progress: Progress | None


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
    ) -> None:
        self.job = Job(threads, progress)
        self.max_pixels = checks.whole_number("max_pixels", max_pixels, 1)
        self.objects = checks.flag("objects", objects)
        self._method, self._measure, self._orientation = method, measure, orientation

    def method(self, fallback: Method | None = None) -> Method:
        chosen = (fallback or "auto") if self._method is None else self._method
        return registry.oriented(registry.resolve(chosen, self._measure), self._orientation)

    def collect(self, images: Images | Collection, *, in_order: bool = False) -> Collection:
        """With `in_order`, rows must line up with the input, so a bad entry is an error."""
        if isinstance(images, Collection):
            if self.objects and not images.objects:
                raise checks.ArgumentError("objects=True, but the collection holds whole images")
            return images.compared_by(self.method(images.method))
        describer = Describer(self.method(), "each" if self.objects else "none", self.max_pixels)
        return self.describe(images, describer, in_order=in_order)

    def describe(self, images: Images, describer: Describer, *, in_order: bool) -> Collection:
        outcomes = describe_each(gather(images, repeats=in_order), describer, self.job)

        def checked(result: Skipped, named: bool) -> Skipped:
            if in_order and named:
                raise ValueError(f"{result.label}: {result.reason}")
            if in_order:
                warnings.warn(f"skipped {result.label}: {result.reason}", SkippedWarning, 6)
            return result

        results = (
            checked(result, source.position is not None) if isinstance(result, Skipped) else result
            for source, results in outcomes
            for result in results
        )
        return Collection.from_results(results, describer)


def collect(images: Images, **options: Unpack[Options]) -> Collection:
    """Describe images once, to use in several calls. Bad files are listed in `.skipped`."""
    return Run(**options).collect(images)


def describe(images: Images, **options: Unpack[Options]) -> Array:
    """A matrix with one descriptor for each image, in input order.

    A folder is read in order of path, and each page of a TIFF has a row; `collect` also tells
    which is which. An unreadable image is an error if it was named, and a warning in a folder.
    """
    return Run(**options).collect(images, in_order=True).descriptors
