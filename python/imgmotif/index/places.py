"""Where an index's files are, and whether they are still as it saw them."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import struct
import time
from pathlib import Path

from imgmotif.files import PathLike

# File systems keep time in ticks, so a file changed this recently may change again unnoticed.
_TICK_NS = 20_000_000
_STAMP = struct.Struct("<QqqQ")


class Places:
    """Turns stored paths, which are relative, into real ones and back."""

    def __init__(self, db: sqlite3.Connection, index: Path) -> None:
        self.base = str(index.resolve().parent)
        home = os.fsdecode(db.execute("SELECT path FROM home").fetchone()[0])
        # The index may have been moved without its images.
        if home != self.base and _fit(db, home) > _fit(db, self.base):
            self.base = home
        self._here = "" if index.is_absolute() else os.path.join(os.getcwd(), "")

    def stored(self, path: PathLike) -> bytes:
        folder, name = os.path.split(os.path.abspath(path))
        real = (
            os.path.realpath(path)
            if os.path.isdir(path)
            else os.path.join(os.path.realpath(folder), name)
        )
        return self.as_spelled(real)

    def as_spelled(self, path: PathLike) -> bytes:
        """Without following links, as the files under a linked subfolder are stored."""
        return os.fsencode(os.path.relpath(path, self.base))

    def real(self, stored: bytes) -> str:
        """Relative to the working folder where the index was named that way."""
        path = os.path.normpath(os.path.join(self.base, os.fsdecode(stored)))
        return path.removeprefix(self._here)

    def shortest(self, stored: bytes) -> bytes:
        """The one way to spell a path that leads up from the index and down again."""
        above = b"../" * stored.split(b"/").count(b"..")
        folders = os.fsencode(self.base).split(b"/")[-stored.split(b"/").count(b"..") :]
        rest = stored.removeprefix(above)
        while above and rest.startswith(folders[0] + b"/"):
            above, rest = above[3:], rest.removeprefix(folders.pop(0) + b"/")
        return above + rest

    def holds(self, root: bytes, path: bytes) -> bool:
        """Whether one stored path is another, or lies under it."""
        if root.strip(b"./"):
            return path == root or path.startswith(root + b"/")
        # The root is the index's own folder, or above it.
        return not path.startswith(b"../" * (root.count(b"..") + 1))


def _fit(db: sqlite3.Connection, base: str) -> tuple[bool, int]:
    """How well a folder suits an index's paths: whether any file is there, and how many roots."""

    def place(stored: bytes) -> str:
        return os.path.join(base, os.fsdecode(stored))

    def is_there(stored: bytes, known: bytes) -> bool:
        # Copying a file keeps its size, and nothing else of its stamp.
        size, *_ = _STAMP.unpack(known)
        return os.path.isfile(place(stored)) and os.path.getsize(place(stored)) == int(size)

    sample = db.execute(
        "SELECT path, stamp FROM files WHERE digest NOT NULL ORDER BY digest LIMIT 64"
    )
    roots = db.execute("SELECT path FROM roots WHERE included").fetchall()
    return (
        any(is_there(*row) for row in sample.fetchall()),
        sum(os.path.lexists(place(root)) for (root,) in roots),
    )


def stamp(status: os.stat_result) -> bytes:
    """Changes with a file's content, even if its size and time of modification are put back."""
    return _STAMP.pack(
        status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino % 2**64
    )


def settled_stamp(path: str) -> bytes:
    status = os.stat(path)
    if 0 <= (age := time.time_ns() - status.st_ctime_ns) < _TICK_NS:
        time.sleep((_TICK_NS - age) / 1e9)
        status = os.stat(path)
    return stamp(status)


def digest_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
