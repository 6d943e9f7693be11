"""Brings an index up to date with its folders, describing only content that is new to it."""

from __future__ import annotations

import functools
import itertools
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from imgmotif.descriptors.collection import Describer, Description, describe_together
from imgmotif.files import Skipped, Source, system_reason
from imgmotif.index.database import transaction
from imgmotif.index.places import Places, digest_of, settled_stamp, stamp
from imgmotif.index.shelf import Shelf
from imgmotif.index.walking import walk
from imgmotif.pixels.loader import Loader
from imgmotif.runtime import Job

# A commit rewrites pages all over a large index, so there it has to come less often.
_COMMIT_SECONDS, _MOST_COMMIT_SECONDS, _WORK_PER_COMMIT = 0.5, 5, 20
_CACHE_KIB = 128 * 1024


@dataclass
class Changes:
    """What an update did, counted in files."""

    described: int = 0
    reused: int = 0
    """New, moved or touched, but with content that was already described."""
    unchanged: int = 0
    removed: int = 0
    missing: int = 0
    """In a folder that is gone, empty or unreadable. They stay stored until `prune`."""
    skipped: list[Skipped] = field(default_factory=list)


@dataclass
class _File:
    stored: bytes
    path: str
    stamp: bytes = b""
    digest: bytes | None = None


class Update:
    def __init__(
        self, db: sqlite3.Connection, places: Places, describers: Sequence[Describer], job: Job
    ) -> None:
        self._db, self._places, self._job = db, places, job
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        with transaction(db):
            self._shelves = {
                Shelf.make(db, describer).number: describer for describer in describers
            }
        self._writes: list[tuple[list[_File], dict[int, list[Description]]]] = []
        self._unwritten: set[bytes] = set()
        self._commit_due = time.monotonic() + _COMMIT_SECONDS
        self.changes = Changes()

    def run(self, roots: Sequence[bytes]) -> None:
        known = dict(self._db.execute("SELECT path, stamp FROM files"))
        incomplete = {path for number in self._shelves for path in self._lacking(number)}
        pending = []
        for file in self._walk(roots):
            if known.pop(file.stored, None) == file.stamp and file.stored not in incomplete:
                self.changes.unchanged += 1
            else:
                pending.append(file)
        step = 256 * self._job.workers
        try:
            for at in range(0, len(pending), step):
                self._read(pending[at : at + step], at, len(pending))
        finally:  # Even after Ctrl-C, what is done is kept.
            self._commit()
        self._forget(
            [path for path in known if any(self._places.holds(root, path) for root in roots)]
        )

    def _lacking(self, number: int) -> Iterator[bytes]:
        query = """SELECT path FROM files WHERE digest IS NOT NULL AND NOT EXISTS
            (SELECT 1 FROM descriptions WHERE digest = files.digest AND method = ?)"""
        return (path for (path,) in self._db.execute(query, [number]).fetchall())

    def _walk(self, roots: Sequence[bytes]) -> Iterator[_File]:
        self._job.report("Looking")
        for stored, source in walk(self._db, self._places, roots):
            path = str(source.content)
            if source.status is None:
                self.changes.skipped.append(Skipped(path=Path(path), reason=str(source.problem)))
            else:
                yield _File(stored, path, stamp(source.status))

    def _read(self, files: list[_File], done: int, total: int) -> None:
        by_content: dict[bytes, list[_File]] = defaultdict(list)
        identities = self._job.spread(_identify, [os.path.abspath(f.path) for f in files], batch=64)
        for file, (settled, digest, problem) in zip(files, identities, strict=True):
            file.stamp, file.digest = settled, digest
            if problem:
                self.changes.skipped.append(Skipped(path=Path(file.path), reason=problem))
            if file.digest is None:
                self._writes.append(([file], {}))
            else:
                by_content[file.digest].append(file)

        work = []
        for content, twins in by_content.items():
            needed = {n: d for n, d in self._shelves.items() if not Shelf(self._db, n).has(content)}
            if content in self._unwritten:
                needed = {}
            if needed:
                work.append((twins, needed))
            else:
                self._writes.append((twins, {}))
            self.changes.reused += len(twins) - bool(needed) if self._shelves else 0
        tasks = [
            (os.path.abspath(t[0].path), t[0].stamp, list(needed.values())) for t, needed in work
        ]
        outcomes = self._job.spread(_describe, tasks, batch=16)
        for count, (twins, needed), results in zip(itertools.count(done + 1), work, outcomes):
            self._job.report("Describing", count, total)
            self._note(twins, dict(zip(needed, results, strict=True)))
            self._commit_if_due()
        self._commit_if_due()

    def _note(self, twins: list[_File], results: dict[int, list[Description | Skipped]]) -> None:
        """A failure is never stored: a decoder or a limit may be different next time."""
        whole = {}
        for number, parts in results.items():
            described = [part for part in parts if isinstance(part, Description)]
            if len(described) == len(parts):
                whole[number] = described
        faults = {
            (p.page, p.reason)
            for parts in results.values()
            for p in parts
            if isinstance(p, Skipped)
        }
        self.changes.skipped += [
            Skipped(path=Path(twin.path), page=page, reason=reason)
            for twin in twins
            for page, reason in sorted(faults, key=str)
        ]
        self.changes.described += any(whole.values())
        self._writes.append((twins, whole))
        if len(whole) == len(results):
            self._unwritten.add(twins[0].digest or b"")

    def _commit_if_due(self) -> None:
        if (start := time.monotonic()) > self._commit_due:
            self._commit()
            pause = max(_WORK_PER_COMMIT * (time.monotonic() - start), _COMMIT_SECONDS)
            self._commit_due = time.monotonic() + min(pause, _MOST_COMMIT_SECONDS)

    def _commit(self) -> None:
        writes, self._writes = self._writes, []
        self._unwritten.clear()
        if not writes:
            return
        shelf = functools.cache(functools.partial(Shelf, self._db))
        with transaction(self._db):
            for files, described in writes:
                for number, descriptions in described.items():
                    shelf(number).put(files[0].digest or b"", descriptions)
                rows = [(file.stored, file.stamp, file.digest) for file in files]
                self._db.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", rows)

    def _forget(self, unseen: list[bytes]) -> None:
        """A file was deleted if its folder is still in use, and moved if its content is here."""
        elsewhere = """SELECT other.path FROM files AS own JOIN files AS other USING (digest)
            WHERE own.path = ?"""
        absent, gone = set(unseen), []
        in_use = functools.cache(is_in_use)
        for path in unseen:
            if in_use(os.path.dirname(self._places.real(path))) or any(
                twin not in absent for (twin,) in self._db.execute(elsewhere, [path])
            ):
                gone.append([path])
        self.changes.removed, self.changes.missing = len(gone), len(unseen) - len(gone)
        if gone:
            with transaction(self._db):
                self._db.executemany("DELETE FROM files WHERE path = ?", gone)


def is_in_use(folder: str) -> bool:
    """Whether a folder can be read and holds more than hidden files, unlike a mount point."""
    try:
        with os.scandir(folder or ".") as entries:
            return any(not entry.name.startswith(".") for entry in entries)
    except OSError:
        return False


def _identify(path: str) -> tuple[bytes, bytes | None, str | None]:
    """A file's stamp, its digest if it may be an image, and any reason that it cannot be read."""
    try:
        return settled_stamp(path), digest_of(path) if Loader.recognises(path) else None, None
    except OSError as error:
        return b"", None, system_reason(error)


def _describe(task: tuple[str, bytes, list[Describer]]) -> list[list[Description | Skipped]]:
    path, expected, describers = task
    results = describe_together(describers, Source(path))
    try:
        if stamp(os.stat(path)) == expected:
            return results
    except OSError:
        pass
    return [[Skipped(reason="changed while it was being read")] for _ in describers]
