"""Answers from an index. Files are checked as they are used, and the index is never written."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from imgmotif.descriptors.collection import Describer, Description, describe_each
from imgmotif.descriptors.registry import name_of
from imgmotif.files import Skipped, Source
from imgmotif.index.database import transaction
from imgmotif.index.places import Places, digest_of, stamp
from imgmotif.index.shelf import Shelf
from imgmotif.index.updating import is_in_use
from imgmotif.index.walking import roots_of, walk
from imgmotif.pixels.loader import Loader
from imgmotif.runtime import Job

T = TypeVar("T")
FileRow = tuple[bytes, bytes, bytes | None]
# Enough to spare the locking, and too few to keep a writer waiting.
_FILES_IN_TRANSACTION = 512


def all_files(db: sqlite3.Connection, places: Places) -> list[FileRow]:
    """Those that it knows, and any that have come into its folders since its last update."""
    rows = {row[0]: row for row in db.execute("SELECT path, stamp, digest FROM files")}
    for stored, source in walk(db, places, roots_of(db)):
        if source.status is not None:
            rows.setdefault(stored, (stored, b"", None))
    return sorted(rows.values(), key=lambda row: row[0].split(b"/"))


class Survey(NamedTuple):
    present: list[tuple[str, bytes]]
    """Each image file's path, and its digest today."""
    absent: Counter[str]
    """How many are not there, by folder."""
    changed: bool


def survey(places: Places, files: Iterable[FileRow], seen: set[tuple[int, int]]) -> Survey:
    present, absent, changed = [], Counter[str](), False
    for stored, known_stamp, known_digest in files:
        path, digest = places.real(stored), known_digest
        try:
            status = os.stat(path)
        except OSError:
            absent[os.path.dirname(path)] += digest is not None
            continue
        if (status.st_dev, status.st_ino) in seen and status.st_ino:
            continue
        seen.add((status.st_dev, status.st_ino))
        if stamp(status) != known_stamp:
            digest = b""
            with suppress(OSError):
                digest = digest_of(path) if Loader.recognises(path) else None
            changed |= digest != known_digest
        if digest is not None:
            present.append((path, digest))
    return Survey(present, +absent, changed)


def read(
    db: sqlite3.Connection, files: Survey, describer: Describer, job: Job
) -> Iterator[Description | Skipped]:
    """What describing these files would give, describing only those that the index cannot."""
    shelf = Shelf.find(db, describer)
    held = list(_in_batches(db, files, lambda _, digest: shelf is not None and shelf.has(digest)))
    unknown = [Source(path) for (path, _), had in zip(files.present, held, strict=True) if not had]
    fresh, described = describe_each(unknown, describer, job), 0
    stored = _in_batches(db, files, lambda path, digest: shelf.get(digest, path) if shelf else [])
    for had, descriptions in zip(held, stored, strict=True):
        results = descriptions if had else next(fresh)[1]
        described += not had and any(isinstance(result, Description) for result in results)
        yield from results
    if described:
        remedy = "update it" if shelf else f"add the method {name_of(describer.method)} to it"
        job.notes.append(f"the index lacks {described:,} of its files by this method; {remedy}")
    for folder, count in _outermost(files.absent).items():
        state = (
            "are gone"
            if is_in_use(folder)
            else "are in a folder that is missing, empty or unreadable"
        )
        yield Skipped(path=Path(folder), reason=f"{count:,} indexed files {state}")


def _in_batches(
    db: sqlite3.Connection, files: Survey, ask: Callable[[str, bytes], T]
) -> Iterator[T]:
    for at in range(0, len(files.present), _FILES_IN_TRANSACTION):
        with transaction(db, write=False):
            answers = [ask(*file) for file in files.present[at : at + _FILES_IN_TRANSACTION]]
        yield from answers


def _outermost(absent: Counter[str]) -> Counter[str]:
    """One line for an unplugged drive, not one for each of its folders."""
    merged = Counter[str]()
    for folder, count in absent.items():
        while (parent := os.path.dirname(folder)) != folder and not (
            is_in_use(folder) or is_in_use(parent)
        ):
            folder = parent
        merged[folder] += count
    return merged
