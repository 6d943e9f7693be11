"""The index file itself: its schema, and every way in which opening it can go wrong."""

from __future__ import annotations

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

FORMAT = 1
BLOCK_IDS = 16384
_APPLICATION_ID = int.from_bytes(b"IMX\0")
_PAGE_SIZE = 16384
_PATIENCE_SECONDS = 600

# Paths are bytes, relative to the index's folder. Descriptions belong to a file's content,
# by its SHA-256, so that a file can be renamed or repeated without being described again.
# A block of sketches covers a range of ids, and goes when any description in that range changes.
_SCHEMA = f"""
CREATE TABLE home (path BLOB NOT NULL);
CREATE TABLE roots (path BLOB PRIMARY KEY, included INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE files (path BLOB PRIMARY KEY, stamp BLOB NOT NULL, digest BLOB) WITHOUT ROWID;
CREATE INDEX files_by_digest ON files (digest);
CREATE TABLE methods (
    id INTEGER PRIMARY KEY, signature TEXT UNIQUE NOT NULL, settings TEXT NOT NULL,
    dtype TEXT, length INTEGER, basis_from INTEGER NOT NULL DEFAULT 0, basis BLOB
);
CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    method INTEGER NOT NULL REFERENCES methods ON DELETE CASCADE,
    digest BLOB NOT NULL, part INTEGER NOT NULL, page INTEGER, frame INTEGER, box TEXT,
    facts BLOB NOT NULL, vector BLOB NOT NULL, UNIQUE (digest, method, part)
);
CREATE TABLE sketches (
    method INTEGER NOT NULL REFERENCES methods ON DELETE CASCADE, block INTEGER NOT NULL,
    ids BLOB NOT NULL, codes BLOB NOT NULL, PRIMARY KEY (method, block)
);
CREATE TRIGGER added AFTER INSERT ON descriptions BEGIN
    DELETE FROM sketches WHERE method = new.method AND block = new.id / {BLOCK_IDS}; END;
CREATE TRIGGER removed AFTER DELETE ON descriptions BEGIN
    DELETE FROM sketches WHERE method = old.method AND block = old.id / {BLOCK_IDS}; END
"""


class IndexFileError(OSError):
    """The index cannot be opened, read or written. What it held before is unchanged."""


def is_index(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3") and int.from_bytes(header[68:]) == _APPLICATION_ID


@contextmanager
def connect(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    if not create and not path.exists():
        raise FileNotFoundError(errno.ENOENT, "No such index", str(path))
    try:
        # The rollback journal, unlike a write-ahead log, leaves one file that can be copied.
        with closing(
            sqlite3.connect(path.absolute(), _PATIENCE_SECONDS, isolation_level=None)
        ) as db:
            db.execute("PRAGMA foreign_keys = ON")
            _check(db, path, create)
            yield db
    except sqlite3.Error as error:
        raise IndexFileError(f"{path}: {_explain(error)}") from error


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    # A writer takes its lock at once: two that both began by reading would block each other.
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with db:
        yield


def _check(db: sqlite3.Connection, path: Path, create: bool) -> None:
    def pragma(name: str) -> int:
        return int(db.execute(f"PRAGMA {name}").fetchone()[0])

    if pragma("page_count") == 0 and path.stat().st_size == 0:
        if not create:
            raise IndexFileError(f"{path}: the index is an empty file")
        db.execute(f"PRAGMA page_size = {_PAGE_SIZE}")
        with transaction(db):
            if pragma("application_id") == 0:  # unless another writer was first
                for statement in _SCHEMA.split(";\n"):
                    db.execute(statement)
                db.execute("INSERT INTO home VALUES (?)", [os.fsencode(path.resolve().parent)])
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT}")
    with transaction(db, write=False):
        if pragma("application_id") != _APPLICATION_ID:
            raise IndexFileError(f"{path}: not an imgmotif index")
        if (version := pragma("user_version")) > FORMAT:
            raise IndexFileError(
                f"{path}: has format {version}, and this release reads up to {FORMAT}; "
                "upgrade imgmotif"
            )
        if path.stat().st_size < pragma("page_count") * pragma("page_size"):
            raise IndexFileError(f"{path}: {_DAMAGED}")


_DAMAGED = "the index is damaged or cut short; restore it, or build it again under a new name"
_EXPLANATIONS = {
    sqlite3.SQLITE_NOTADB: "not an imgmotif index",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "the disk is full; what was stored is intact, so make room and run again",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; what was stored is intact",
    sqlite3.SQLITE_BUSY: "another program has kept the index locked for ten minutes",
    sqlite3.SQLITE_READONLY: "the index or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check that its folder exists and is writable",
}


def _explain(error: sqlite3.Error) -> str:
    return _EXPLANATIONS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, str(error))
