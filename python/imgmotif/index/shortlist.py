"""Searches a large index without loading it: by its sketches, or by one pass over the rows."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterable, Iterator

import numpy as np

from imgmotif import distance
from imgmotif.arrays import Array, Indices
from imgmotif.distance import Measure
from imgmotif.index.database import BLOCK_IDS, transaction
from imgmotif.index.reading import FileRow
from imgmotif.index.shelf import Shelf
from imgmotif.index.sketches import Basis, Block
from imgmotif.ranking import cells
from imgmotif.ranking.nearest import spread
from imgmotif.runtime import Job

_ROWS_AT_ONCE, _QUERIES_AT_ONCE = 8192, 256
_SAMPLES = 8192
# Sketches choose this many times as many candidates as are wanted.
_SURPLUS = 2.5
_AMONG = "IN (SELECT value FROM json_each(?))"
_IN_BLOCK = f"method = ?1 AND id >= ?2 * {BLOCK_IDS} AND id < (?2 + 1) * {BLOCK_IDS}"


def count(shelf: Shelf) -> int:
    """The number of descriptions, or 0 if they have never been many enough to sketch."""
    if not _fitted_to(shelf):
        return 0
    query = "SELECT total(length(ids)) / 2 FROM sketches WHERE method = ?"
    total = int(shelf.db.execute(query, [shelf.number]).fetchone()[0])
    for block in _unsketched(shelf):
        query = f"SELECT count(*) FROM descriptions WHERE {_IN_BLOCK}"
        total += shelf.db.execute(query, [shelf.number, block]).fetchone()[0]
    return total


def sketch(shelf: Shelf, job: Job) -> None:
    """Make the sketches that are missing, and all anew once the descriptions have trebled."""
    db, number = shelf.db, shelf.number
    query = "SELECT id FROM descriptions WHERE method = ? ORDER BY digest, method, part"
    ids = np.array([row[0] for row in db.execute(query, [number])], np.int64)
    if len(ids) <= cells.EXACT_LIMIT or shelf.measure not in cells.MEASURES:
        return
    measure = Measure(shelf.measure)
    job.report("Sketching")
    if len(ids) > 3 * _fitted_to(shelf):
        samples = np.concatenate(
            [rows for _, rows in _fetch(shelf, ids[spread(len(ids), _SAMPLES)])]
        )
        fresh = Basis.fit(cells.coordinates(samples, measure))
        with transaction(db):
            db.execute("DELETE FROM sketches WHERE method = ?", [number])
            query = "UPDATE methods SET basis = ?, basis_from = ? WHERE id = ?"
            db.execute(query, [fresh.to_bytes(), len(ids), number])
    for block in _unsketched(shelf):
        # The basis is read in the same transaction, in case another writer replaces it.
        with transaction(db):
            stored = b"", b""
            if (basis := _basis(shelf)) and (parts := list(_in_block(shelf, block))):
                found, rows = map(np.concatenate, zip(*parts, strict=True))
                sketched = Block.of(basis.project(cells.coordinates(rows, measure)))
                stored = (found % BLOCK_IDS).astype("<u2").tobytes(), sketched.to_bytes()
            db.execute(
                "INSERT OR REPLACE INTO sketches VALUES (?, ?, ?, ?)", [number, block, *stored]
            )


def is_sketched(shelf: Shelf, measure: Measure, job: Job) -> bool:
    """Sketches lie in the space of the measure that the method was first stored with."""
    return not job.exact and cells.MEASURES.get(measure.name) is cells.MEASURES[shelf.measure]


def near(
    shelf: Shelf, queries: Array, measure: Measure, k: int, job: Job
) -> tuple[list[bytes], list[FileRow]]:
    """The digests of the k descriptions nearest to each query, and the files that had them."""
    basis = _basis(shelf) if is_sketched(shelf, measure, job) else None
    nearest = []
    for asked in np.array_split(queries, -(-len(queries) // _QUERIES_AT_ONCE)):
        if basis is None:
            parts: Iterable[tuple[Indices, Array]] = _batches(shelf, "method = ?", [shelf.number])
        else:
            projections = basis.project(cells.coordinates(asked, measure))
            likely = _lowest(
                _sketched_distances(shelf, projections), len(asked), round(_SURPLUS * k)
            )
            unsketched = (_in_block(shelf, block) for block in _unsketched(shelf))
            parts = itertools.chain(_fetch(shelf, likely), *unsketched)
        exact = (
            (ids, distance.cdist(asked, rows, measure, threads=job.threads)) for ids, rows in parts
        )
        nearest.append(_lowest(exact, len(asked), k))
    query = f"""SELECT id, path, stamp, digest FROM descriptions LEFT JOIN files USING (digest)
        WHERE id {_AMONG}"""
    rows = shelf.db.execute(query, [json.dumps(np.concatenate(nearest).tolist())]).fetchall()
    digests = {number: digest for number, _, _, digest in rows}
    return list(digests.values()), sorted({row[1:] for row in rows if row[1] is not None})


def _lowest(parts: Iterable[tuple[Indices, Array]], queries: int, k: int) -> Indices:
    """The ids that are among any query's k lowest. A part is ids, and a row for each query."""
    ids, costs = np.empty((queries, 0), np.int64), np.empty((queries, 0))
    for found, values in parts:
        if ids.shape[1] == k:
            better = np.flatnonzero((values < costs.max(axis=1, keepdims=True)).any(axis=0))
            found, values = found[better], values[:, better]
        ids = np.hstack([ids, np.broadcast_to(found, values.shape)])
        costs = np.hstack([costs, values])
        best = np.argpartition(costs, min(k, ids.shape[1]) - 1)[:, :k]
        ids, costs = np.take_along_axis(ids, best, 1), np.take_along_axis(costs, best, 1)
    return np.unique(ids)


def _sketched_distances(shelf: Shelf, projections: Array) -> Iterator[tuple[Indices, Array]]:
    query = "SELECT block, ids, codes FROM sketches WHERE method = ? AND length(ids)"
    for block, offsets, codes in shelf.db.execute(query, [shelf.number]):
        ids = np.frombuffer(offsets, "<u2") + np.int64(block * BLOCK_IDS)
        yield (
            ids,
            Block.from_bytes(codes, len(ids), projections.shape[1]).squared_distances(projections),
        )


def _fitted_to(shelf: Shelf) -> int:
    query = "SELECT basis_from FROM methods WHERE id = ?"
    return int(shelf.db.execute(query, [shelf.number]).fetchone()[0])


def _basis(shelf: Shelf) -> Basis | None:
    query = "SELECT basis FROM methods WHERE id = ?"
    (stored,) = shelf.db.execute(query, [shelf.number]).fetchone()
    return Basis.from_bytes(stored, shelf.layout[1]) if stored else None


def _unsketched(shelf: Shelf) -> list[int]:
    (last,) = shelf.db.execute("SELECT ifnull(max(id), 0) FROM descriptions").fetchone()
    done = shelf.db.execute("SELECT block FROM sketches WHERE method = ?", [shelf.number])
    return sorted(set(range(last // BLOCK_IDS + 1)) - {block for (block,) in done})


def _in_block(shelf: Shelf, block: int) -> Iterator[tuple[Indices, Array]]:
    return _batches(shelf, _IN_BLOCK, [shelf.number, block])


def _fetch(shelf: Shelf, ids: Indices) -> Iterator[tuple[Indices, Array]]:
    return _batches(shelf, f"id {_AMONG}", [json.dumps(ids.tolist())])


def _batches(shelf: Shelf, condition: str, values: list[object]) -> Iterator[tuple[Indices, Array]]:
    cursor = shelf.db.execute(f"SELECT id, vector FROM descriptions WHERE {condition}", values)
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        ids, blobs = zip(*rows, strict=True)
        yield np.array(ids), shelf.vectors(blobs)
