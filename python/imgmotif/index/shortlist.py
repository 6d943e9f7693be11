"""Searches a large index without loading it: by stored cells, or by one pass over the rows."""

from __future__ import annotations

import json
from collections.abc import Iterator

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Array, Indices
from imgmotif.distance import Measure
from imgmotif.index.database import transaction
from imgmotif.index.reading import FileRow
from imgmotif.index.shelf import Shelf
from imgmotif.ranking import cells
from imgmotif.ranking.nearest import spread
from imgmotif.runtime import Job

_ROWS_AT_ONCE = 8192
_PROBES = 32
_AMONG = "IN (SELECT value FROM json_each(?))"


def count(shelf: Shelf) -> int:
    """The number of descriptions at the last update if they have cells, and otherwise 0."""
    query = "SELECT placed FROM methods WHERE id = ?"
    return int(shelf.db.execute(query, [shelf.number]).fetchone()[0])


def arrange(shelf: Shelf, measure: Measure, job: Job) -> None:
    """Give each description a cell, drawing the cells anew once their number has trebled."""
    db = shelf.db
    with transaction(db, write=False):
        query = "SELECT id FROM descriptions WHERE method = ? ORDER BY digest, method, part"
        ids = np.array([row[0] for row in db.execute(query, [shelf.number])], np.int64)
        query = "SELECT centres_from, placed FROM methods WHERE id = ?"
        fitted, placed = db.execute(query, [shelf.number]).fetchone()
    if len(ids) <= cells.EXACT_LIMIT * (not fitted) or measure.name not in cells.MEASURES:
        return
    job.report("Arranging")
    if len(ids) > 3 * fitted:
        number = len(ids) // cells.POINTS_PER_CELL
        chosen = ids[spread(len(ids), number * cells.SAMPLES_PER_CELL)]
        samples = np.concatenate([rows for _, rows in _fetch(shelf, chosen)])
        centres = cells.Cells.fit(samples, measure, number, job.threads).centres
        with transaction(db):
            db.execute("DELETE FROM cells WHERE method = ?", [shelf.number])
            query = "UPDATE methods SET centres = ?, centres_from = ?, placed_to = 0 WHERE id = ?"
            db.execute(query, [centres.astype("<f4").tobytes(), len(ids), shelf.number])
    while _place_some(shelf, measure, job):
        pass
    if placed != len(ids):
        db.execute("UPDATE methods SET placed = ? WHERE id = ?", [len(ids), shelf.number])


def _place_some(shelf: Shelf, measure: Measure, job: Job) -> bool:
    # All in one transaction, in case another writer draws the cells anew.
    with transaction(shelf.db):
        for ids, rows in _fetch(shelf, _unplaced(shelf, _ROWS_AT_ONCE)):
            homes = _cells(shelf, measure).nearest(rows, 1, job.threads)[:, 0]
            placed = np.column_stack([ids, np.full(len(ids), shelf.number), homes]).tolist()
            shelf.db.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?, ?)", placed)
            query = "UPDATE methods SET placed_to = ? WHERE id = ?"
            shelf.db.execute(query, [int(ids.max()), shelf.number])
            return True
    return False


def files_near(shelf: Shelf, queries: Array, measure: Measure, k: int, job: Job) -> list[FileRow]:
    """The files that hold the k descriptions nearest to each query."""
    db, number = shelf.db, shelf.number
    if job.exact or measure.name not in cells.MEASURES or k > 4 * cells.POINTS_PER_CELL:
        parts = _batches(shelf, "WHERE method = ?", [number])
    else:
        job.approximate = True
        probed = np.unique(_cells(shelf, measure).nearest(queries, _PROBES, job.threads))
        rows = db.execute(
            f"SELECT description FROM cells WHERE method = ? AND cell {_AMONG}",
            [number, _listed(probed)],
        )
        parts = _fetch(
            shelf, np.concatenate([[row[0] for row in rows], _unplaced(shelf)]).astype(int)
        )
    ids, distances = np.empty((len(queries), 0), np.int64), np.empty((len(queries), 0))
    for found, vectors in parts:
        apart = distance.cdist(queries, vectors, measure, threads=job.threads)
        ids = np.hstack([ids, np.broadcast_to(found, apart.shape)])
        distances = np.hstack([distances, apart])
        best = np.argpartition(distances, min(k, ids.shape[1]) - 1)[:, :k]
        ids, distances = np.take_along_axis(ids, best, 1), np.take_along_axis(distances, best, 1)
    query = f"""SELECT DISTINCT path, stamp, digest FROM descriptions JOIN files USING (digest)
        WHERE id {_AMONG} ORDER BY path"""
    return db.execute(query, [_listed(np.unique(ids))]).fetchall()


def _cells(shelf: Shelf, measure: Measure) -> cells.Cells:
    (blob,) = shelf.db.execute(
        "SELECT centres FROM methods WHERE id = ?", [shelf.number]
    ).fetchone()
    return cells.Cells(np.frombuffer(blob, "<f4").reshape(-1, shelf.layout[1]), measure)


def _unplaced(shelf: Shelf, most: int = -1) -> Indices:
    """Descriptions that were added after the last were placed, as by an interrupted update."""
    query = """SELECT id FROM descriptions WHERE method = :method
        AND id > (SELECT placed_to FROM methods WHERE id = :method) ORDER BY id LIMIT :most"""
    return np.array(
        [row[0] for row in shelf.db.execute(query, {"method": shelf.number, "most": most})],
        np.int64,
    )


def _fetch(shelf: Shelf, ids: Indices) -> Iterator[tuple[Indices, Array]]:
    return _batches(shelf, f"WHERE id {_AMONG}", [_listed(ids)])


def _batches(shelf: Shelf, condition: str, values: list[object]) -> Iterator[tuple[Indices, Array]]:
    cursor = shelf.db.execute(f"SELECT id, vector FROM descriptions {condition}", values)
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        ids, blobs = zip(*rows, strict=True)
        yield np.array(ids), shelf.vectors(blobs)


def _listed(numbers: Indices) -> str:
    return json.dumps(numbers.tolist())
