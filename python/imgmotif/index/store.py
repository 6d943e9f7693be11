"""The public face of an index."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from imgmotif import checks
from imgmotif.arrays import Array
from imgmotif.copies.records import Fingerprint
from imgmotif.descriptors import registry
from imgmotif.descriptors.collection import Describer, Description
from imgmotif.descriptors.method import Method, as_measure
from imgmotif.files import PathLike, Skipped, is_path
from imgmotif.index import reading, shortlist
from imgmotif.index.database import connect, is_index, transaction
from imgmotif.index.places import Places
from imgmotif.index.shelf import COLUMNS, Shelf, describers_in
from imgmotif.index.updating import Changes, Update
from imgmotif.index.walking import roots_of
from imgmotif.pixels.loader import MAX_PIXELS
from imgmotif.ranking import cells
from imgmotif.runtime import Job, Running

Paths = PathLike | Iterable[PathLike]
_ORPHANS = (
    "DELETE FROM descriptions WHERE digest NOT IN (SELECT digest FROM files WHERE digest NOT NULL)"
)


class Index:
    """Descriptions of image files, kept in one file. Pass it wherever images are taken.

    The file is made by the first `add` or `merge`. No connection is held between calls, so an
    index needs no closing, and threads and processes can share one.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if self.path.is_dir():
            raise checks.ArgumentError(f"{path} is a folder; name an index file, such as scans.imx")
        if self.path.exists() and self.path.stat().st_size:
            with connect(self.path):
                pass

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r})"

    def __len__(self) -> int:
        """The number of image files that it holds."""
        if not self.path.exists():
            return 0
        with connect(self.path) as db:
            query = "SELECT count(*) FROM files WHERE digest IN (SELECT digest FROM descriptions)"
            return int(db.execute(query).fetchone()[0])

    def add(
        self,
        paths: Paths,
        *,
        methods: str | Method | Iterable[str | Method] | None = None,
        objects: bool = False,
        **running: Unpack[Running],
    ) -> Changes:
        """Take in files and folders, or bring them up to date.

        They are described by `methods` and by every built-in method that the index already
        holds. A new index defaults to "auto" and "copies".
        """
        listed = _listed(paths)
        for path in listed:
            if not self.path.exists():
                os.lstat(path)
            if is_index(Path(path)):
                raise checks.ArgumentError(f"{path} is an index; merge it instead (--merge)")
        wanted = self._describers(methods, checks.flag("objects", objects))
        with connect(self.path, create=True) as db:
            places = Places(db, self.path)
            roots = [places.stored(path) for path in listed]
            with transaction(db):
                known = dict(db.execute("SELECT path, included FROM roots"))
                for path, root in zip(listed, roots, strict=True):
                    if not any(
                        included and places.holds(old, root) for old, included in known.items()
                    ):
                        os.lstat(path)
                    inner = [[old] for old in known if places.holds(root, old)]
                    db.executemany("DELETE FROM roots WHERE path = ?", inner)
                    db.execute("INSERT OR REPLACE INTO roots VALUES (?, 1)", [root])
            # A method that is new to the index has to reach all its files.
            spreads = any(Shelf.find(db, describer) is None for describer in wanted)
        return self._update(None if spreads else roots, wanted, **running)

    def update(self, **running: Unpack[Running]) -> Changes:
        """Bring everything that was added up to date, describing only what changed."""
        return self._update(None, [], **running)

    def remove(self, paths: Paths) -> int:
        """Forget files and folders until they are added again. Returns how many files that was."""
        removed = 0
        with connect(self.path) as db, transaction(db):
            places = Places(db, self.path)
            db.create_function("holds", 2, places.holds, deterministic=True)
            # Fingerprints hold thumbnails, which must not linger in free pages.
            db.execute("PRAGMA secure_delete = ON")
            held = """SELECT 1 FROM files WHERE holds(?1, path)
                UNION ALL SELECT 1 FROM roots WHERE holds(?1, path)"""
            for path in _listed(paths):
                for root in (places.as_spelled(path), places.stored(path)):
                    if db.execute(held, [root]).fetchone():
                        break
                else:
                    raise ValueError(f"{self.path} holds nothing at {path}")
                removed += db.execute("DELETE FROM files WHERE holds(?, path)", [root]).rowcount
                db.execute("DELETE FROM roots WHERE holds(?, path)", [root])
                db.execute("INSERT INTO roots VALUES (?, 0)", [root])
            db.execute(_ORPHANS)
        return removed

    def prune(self) -> int:
        """Drop files that cannot be found, and unused descriptions. Returns how many files."""
        with connect(self.path) as db:
            places = Places(db, self.path)
            db.create_function("found", 1, lambda stored: os.path.exists(places.real(stored)))
            with transaction(db):
                removed = db.execute("DELETE FROM files WHERE NOT found(path)").rowcount
                db.execute("DELETE FROM roots WHERE included AND NOT found(path)")
                db.execute(_ORPHANS)
                # Descriptions by an older version of a method go once the newer has its own.
                for number, describer in describers_in(db):
                    if (shelf := Shelf.find(db, describer)) and shelf.number != number:
                        db.execute("DELETE FROM methods WHERE id = ?", [number])
            db.execute("VACUUM")
        return removed

    def merge(self, other: Index | PathLike) -> None:
        """Take in all that another index holds. Nothing is described."""
        source = other.path if isinstance(other, Index) else Path(other)
        if self.path.exists() and source.exists() and source.samefile(self.path):
            raise checks.ArgumentError(f"cannot merge {source} into itself")
        with connect(source) as theirs, connect(self.path, create=True) as db:
            there, here = Places(theirs, source), Places(db, self.path)

            def moved(table: str) -> Iterator[tuple[Any, ...]]:
                for stored, *rest in theirs.execute(f"SELECT * FROM {table}"):
                    yield os.fsencode(os.path.relpath(there.real(stored), here.base)), *rest

            with transaction(theirs, write=False), transaction(db):
                # What the other index leaves out, this one may well want.
                db.executemany(
                    "INSERT OR REPLACE INTO roots VALUES (?, 1)",
                    ([r[0]] for r in moved("roots") if r[1]),
                )
                held = [row[0] for row in db.execute("SELECT path FROM files")]
                unwanted = (
                    r
                    for r in moved("roots")
                    if not r[1] and not any(here.holds(r[0], p) for p in held)
                )
                db.executemany("INSERT OR IGNORE INTO roots VALUES (?, ?)", list(unwanted))
                db.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", moved("files"))
                query = "SELECT id, signature, settings, dtype, length FROM methods ORDER BY id"
                for number, signature, settings, dtype, length in theirs.execute(query).fetchall():
                    shelf = Shelf.named(db, signature, settings)
                    if dtype is not None:
                        shelf.fix_layout(dtype, length)
                    rows = f"SELECT digest, part, {COLUMNS} FROM descriptions WHERE method = ?"
                    shelf.insert(theirs.execute(rows, [number]))

    def default(self) -> Describer | None:
        """The first method of similarity that it holds, which queries use unless told otherwise."""
        with connect(self.path) as db:
            return next((d for _, d in describers_in(db) if d.method != Fingerprint()), None)

    def read(
        self, describer: Describer, job: Job, seen: set[tuple[int, int]]
    ) -> Iterator[Description | Skipped]:
        with connect(self.path) as db:
            places = Places(db, self.path)
            survey = reading.survey(places, reading.all_files(db, places), seen)
            yield from reading.read(db, survey, describer, job)

    def read_near(
        self, queries: Array, k: int, describer: Describer, job: Job
    ) -> tuple[list[Description | Skipped], int] | None:
        """At least the k nearest to each query, and how many descriptions were searched.

        None means that all must be read: the index is small, or too much of it is out of date.
        """
        measure, wanted = as_measure(describer.method.measure), k
        with connect(self.path) as db:
            while True:
                with transaction(db, write=False):
                    shelf = Shelf.find(db, describer)
                    total = shortlist.count(shelf) if shelf else 0
                    if shelf is None or total <= max(cells.EXACT_LIMIT, 2 * wanted):
                        return None
                    digests, files = shortlist.near(shelf, queries, measure, wanted, job)
                survey = reading.survey(Places(db, self.path), files, set())
                # What a changed file used to hold may now be under any other name.
                if survey.changed:
                    return None
                live = {digest for _, digest in survey.present}
                if wanted >= k + (dead := sum(digest not in live for digest in digests)):
                    job.approximate |= shortlist.is_sketched(shelf, measure, job)
                    return list(reading.read(db, survey, describer, job)), total
                wanted = k + 2 * dead

    def _describers(
        self, methods: str | Method | Iterable[str | Method] | None, objects: bool
    ) -> list[Describer]:
        if methods is None:
            is_new = (
                not (self.path.exists() and self.path.stat().st_size) or not self._holds_methods()
            )
            methods = ["auto", "copies"] if is_new else ["auto"] * objects
        chosen = (
            methods if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
        )
        return [
            Describer(Fingerprint())
            if method == Fingerprint.name
            else Describer(registry.resolve(method), "each" if objects else "none")
            for method in chosen
        ]

    def _holds_methods(self) -> bool:
        with connect(self.path) as db:
            return db.execute("SELECT 1 FROM methods").fetchone() is not None

    def _update(
        self,
        roots: list[bytes] | None,
        wanted: list[Describer],
        *,
        max_pixels: int = MAX_PIXELS,
        **running: Any,
    ) -> Changes:
        job = Job(**running)
        checks.whole_number("max_pixels", max_pixels, 1)
        with connect(self.path) as db:
            if roots is None:
                roots = roots_of(db)
            every = [*(describer for _, describer in describers_in(db)), *wanted]
            describers = [
                replace(d, max_pixels=max_pixels) for d in every or self._describers(None, False)
            ]
            places = Places(db, self.path)
            update = Update(db, places, describers, job)
            update.run(roots)
            if (db.execute("SELECT path FROM home").fetchone()[0]) != (
                home := os.fsencode(places.base)
            ):
                db.execute("UPDATE home SET path = ?", [home])
            for describer in describers:
                if describer.method != Fingerprint() and (shelf := Shelf.find(db, describer)):
                    shortlist.sketch(shelf, job)
        return update.changes


def _listed(paths: Paths) -> list[PathLike]:
    listed = [paths] if is_path(paths) or not isinstance(paths, Iterable) else list(paths)
    for path in listed:
        if not is_path(path):
            raise TypeError(
                f"an index holds files, so paths must be paths, not {type(path).__name__}"
            )
        if not os.fspath(path):
            raise checks.ArgumentError("a path must not be empty")
    return listed
