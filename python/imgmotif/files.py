"""The first stage: from what a caller passes to the images to read, each file once."""

from __future__ import annotations

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeGuard

import numpy as np
from PIL import Image

from imgmotif.arrays import Array

PathLike: TypeAlias = str | os.PathLike[str]
InMemory: TypeAlias = Image.Image | Array
Images: TypeAlias = PathLike | InMemory | Iterable[PathLike | InMemory]
Box: TypeAlias = tuple[int, int, int, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A file, a page of one, an image in memory, or an object cut from any of these."""

    path: Path | None = None
    index: int | None = None
    """Where an image that has no file stood in the input."""
    page: int | None = None
    """The page of a multi-page TIFF, from 1."""
    frame: int | None = None
    """The frame that stands for an animation, from 1."""
    box: Box | None = None
    """An object's left, top, right and bottom in the upright source."""
    image: InMemory | None = field(default=None, repr=False, compare=False)
    """The caller's own image, if it came in a list; one from a stream is not held on to."""

    def place(self) -> dict[str, Any]:
        """The fields that say which item this is, to build a kind of item that has more."""
        return {name: getattr(self, name) for name in Item.__dataclass_fields__}

    @property
    def label(self) -> str:
        parts = [f"image {self.index}" if self.path is None else str(self.path)]
        if self.page is not None:
            parts.append(f"page {self.page}")
        if self.frame is not None:
            parts.append(f"frame {self.frame}")
        if self.box is not None:
            parts.append("box {},{},{},{}".format(*self.box))
        return ", ".join(parts)


@dataclass(frozen=True, slots=True, kw_only=True)
class Skipped(Item):
    """Something that could not be read, and why."""

    reason: str


class Source(NamedTuple):
    """One thing to read."""

    content: str | InMemory
    position: int | None = None
    """Its place in the input, or None for a file that was found in a folder."""
    held: bool = False
    """Whether the caller keeps it in memory anyway."""
    problem: str | None = None
    status: os.stat_result | None = None

    def origin(self) -> dict[str, Any]:
        """The fields of an item that say that it came from here."""
        if isinstance(self.content, str):
            return {"path": Path(self.content)}
        return {"index": self.position, "image": self.content if self.held else None}


def gather(
    images: Images, *, repeats: bool = False, seen: set[tuple[int, int]] | None = None
) -> Iterable[Source]:
    """What there is to read, as a list unless `images` is a stream.

    Folders are searched to any depth, in order of path. A file reached twice is given once,
    unless `repeats` is set and the caller named it twice. Files in `seen` are left out too.
    """
    if is_path(images) and not os.path.lexists(images):
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", os.fspath(images))
    entries = [images] if is_single(images) else images
    if not isinstance(entries, Iterable):
        raise TypeError(f"images must be a path, an image or an iterable of them, not {images!r}")
    held = isinstance(entries, Sequence | np.ndarray)
    sources = _expand(entries, held, repeats, set() if seen is None else seen)
    return list(sources) if held or isinstance(entries, set | frozenset) else sources


def known_length(sources: Iterable[Source]) -> int | None:
    return len(sources) if isinstance(sources, Sized) else None


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | os.PathLike)


def is_single(images: object) -> bool:
    """An array with three axes is one colour image if its last is short, and else a stack."""
    if isinstance(images, np.ndarray):
        colour = images.ndim == 3 and images.shape[2] <= 4
        return images.dtype.kind not in "OU" and (images.ndim <= 2 or colour)
    return is_path(images) or isinstance(images, Image.Image)


def _expand(
    entries: Iterable[object], held: bool, repeats: bool, seen: set[tuple[int, int]]
) -> Iterator[Source]:
    for position, entry in enumerate(entries):
        if isinstance(entry, Image.Image | np.ndarray):
            yield Source(entry, position, held)
        elif is_path(entry):
            yield from _walk(os.fspath(entry), position, set() if repeats else seen)
        else:
            raise TypeError(
                f"images[{position}] must be a path, a Pillow image or a NumPy array, "
                f"not {type(entry).__name__}"
            )


def _walk(root: str, position: int, seen: set[tuple[int, int]]) -> list[Source]:
    found = []
    # Links wait until last, so that a file is known by its real name where it has one.
    paths, links = [root], deque[str]()
    while paths or links:
        path = paths.pop() if paths else links.popleft()
        place = position if path is root else None
        try:
            status = os.stat(path)
            identity = (status.st_dev, status.st_ino)
            if status.st_ino and identity in seen:
                continue
            seen.add(identity)
            if stat.S_ISDIR(status.st_mode):
                with os.scandir(path) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
                paths += [entry.path for entry in reversed(entries) if not entry.is_symlink()]
                links += [entry.path for entry in entries if entry.is_symlink()]
            elif stat.S_ISREG(status.st_mode):
                found.append(Source(path, place, False, None, status))
            elif path is root:
                found.append(Source(path, place, problem="not a regular file"))
        except OSError as error:
            found.append(Source(path, place, problem=system_reason(error)))
    return sorted(found, key=lambda source: str(source.content).split(os.sep))


def system_reason(error: OSError) -> str:
    return f"cannot be read: {(error.strerror or str(error)).lower()}"
