"""Answers from an index. Files are checked as they are used, and the index is never written."""

from __future__ import annotations

import itertools
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from imgmotif.descriptors.collection import Describer, Description, describe_each
from imgmotif.files import Skipped, Source
from imgmotif.index.database import transaction
from imgmotif.index.places import Places, digest_of, stamp
from imgmotif.index.shelf import Shelf
from imgmotif.index.updating import is_in_use
from imgmotif.index.walking import roots_of, walk
from imgmotif.pixels.loader import Loader
from imgmotif.runtime import Job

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


def read(
    db: sqlite3.Connection,
    places: Places,
    files: Iterable[FileRow],
    describer: Describer,
    job: Job,
    seen: set[tuple[int, int]],
) -> Iterator[Description | Skipped]:
    """What describing these files would give, describing only those that the index cannot."""
    shelf = Shelf.find(db, describer)
    unknown, absent = [], Counter[str]()
    present = _present(places, files, seen, absent)
    while batch := list(itertools.islice(present, _FILES_IN_TRANSACTION)):
        with transaction(db, write=False):
            stored = [shelf.get(digest, path) if shelf else [] for path, digest in batch]
        for (path, digest), descriptions in zip(batch, stored, strict=True):
            yield from descriptions
            if not descriptions and digest is not None:
                unknown.append(Source(path))

    described = 0
    for _, results in describe_each(unknown, describer, job):
        described += any(isinstance(result, Description) for result in results)
        yield from results
    if described:
        job.notes.append(f"the index lacks {described:,} of its files by this method; update it")
    for folder, count in _outermost(+absent).items():
        state = (
            "are gone"
            if is_in_use(folder)
            else "are in a folder that is missing, empty or unreadable"
        )
        yield Skipped(path=Path(folder), reason=f"{count:,} indexed files {state}")


def _present(
    places: Places, files: Iterable[FileRow], seen: set[tuple[int, int]], absent: Counter[str]
) -> Iterator[tuple[str, bytes | None]]:
    """Each file's path and its digest today, counting by folder those that are not there."""
    for stored, known_stamp, digest in files:
        path = places.real(stored)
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
        yield path, digest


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
