"""The descriptions that an index holds by one method."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from imgmotif.arrays import Array
from imgmotif.copies.records import Fingerprint
from imgmotif.descriptors import registry
from imgmotif.descriptors.collection import FACTS, Describer, Description
from imgmotif.files import Item
from imgmotif.index.database import IndexFileError

COLUMNS = "page, frame, box, facts, vector"


def signature_of(describer: Describer) -> str:
    return f"{registry.signature_of(describer.method)} objects={describer.objects}"


class Shelf:
    def __init__(self, db: sqlite3.Connection, number: int) -> None:
        self.db, self.number = db, number
        self._layout: tuple[np.dtype[Any], int] | None = None

    @classmethod
    def find(cls, db: sqlite3.Connection, describer: Describer) -> Shelf | None:
        row = db.execute(
            "SELECT id FROM methods WHERE signature = ?", [signature_of(describer)]
        ).fetchone()
        return row and cls(db, row[0])

    @classmethod
    def make(cls, db: sqlite3.Connection, describer: Describer) -> Shelf:
        settings = registry.settings_of(describer.method) | {"objects": describer.objects}
        settings["built_in"] = registry.is_built_in(describer.method)
        return cls.named(db, signature_of(describer), json.dumps(settings))

    @classmethod
    def named(cls, db: sqlite3.Connection, signature: str, settings: str) -> Shelf:
        db.execute(
            "INSERT OR IGNORE INTO methods (signature, settings) VALUES (?, ?)",
            [signature, settings],
        )
        return cls(
            db, db.execute("SELECT id FROM methods WHERE signature = ?", [signature]).fetchone()[0]
        )

    def has(self, digest: bytes) -> bool:
        query = "SELECT 1 FROM descriptions WHERE digest = ? AND method = ?"
        return self.db.execute(query, [digest, self.number]).fetchone() is not None

    def get(self, digest: bytes | None, path: str) -> list[Description]:
        query = f"SELECT {COLUMNS} FROM descriptions WHERE digest = ? AND method = ? ORDER BY part"
        return [
            self.description(row, path) for row in self.db.execute(query, [digest, self.number])
        ]

    def put(self, digest: bytes, descriptions: Sequence[Description]) -> None:
        for part, (item, vector, facts) in enumerate(descriptions):
            values = vector.astype(vector.dtype.newbyteorder("<"))
            self.fix_layout(values.dtype.str, len(values))
            box = item.box and json.dumps(item.box)
            row = (item.page, item.frame, box, np.array(facts, FACTS).tobytes(), values.tobytes())
            self.insert([(digest, part, *row)])

    def insert(self, rows: Iterable[Sequence[object]]) -> None:
        self.db.executemany(
            f"INSERT OR IGNORE INTO descriptions (method, digest, part, {COLUMNS}) "
            f"VALUES ({self.number}, ?, ?, ?, ?, ?, ?, ?)",
            rows,
        )

    def fix_layout(self, dtype: str, length: int) -> None:
        if self._layout is None:
            query = "UPDATE methods SET dtype = ?, length = ? WHERE id = ? AND dtype IS NULL"
            self.db.execute(query, [dtype, length, self.number])
        if self.layout != (np.dtype(dtype), length):
            raise ValueError(
                f"the method gave {length} values of {dtype}, but the index holds {self.layout[1]} "
                f"of {self.layout[0]} under its name; give a changed method a new `version`"
            )

    @property
    def layout(self) -> tuple[np.dtype[Any], int]:
        if self._layout is None:
            query = "SELECT dtype, length FROM methods WHERE id = ?"
            dtype, length = self.db.execute(query, [self.number]).fetchone()
            self._layout = np.dtype(dtype), length
        return self._layout

    @property
    def measure(self) -> str:
        """The name of the one that the method was first stored with."""
        query = "SELECT json_extract(settings, '$.measure') FROM methods WHERE id = ?"
        return str(self.db.execute(query, [self.number]).fetchone()[0])

    def vectors(self, blobs: Sequence[bytes]) -> Array:
        dtype, length = self.layout
        values = b"".join(blobs)
        if len(values) != len(blobs) * length * dtype.itemsize:
            raise IndexFileError("the index is damaged: a descriptor has the wrong length")
        return np.frombuffer(values, dtype).reshape(len(blobs), length)

    def description(self, row: Sequence[Any], path: str) -> Description:
        page, frame, box, facts, vector = row
        item = Item(path=Path(path), page=page, frame=frame, box=box and tuple(json.loads(box)))
        return Description(item, self.vectors([vector])[0], np.frombuffer(facts, FACTS).tolist()[0])


def describers_in(db: sqlite3.Connection) -> Iterator[tuple[int, Describer]]:
    """Today's version of each built-in method that the index holds, oldest first."""
    for number, text in db.execute("SELECT id, settings FROM methods ORDER BY id").fetchall():
        settings = json.loads(text)
        name, measure, objects = (settings.pop(key) for key in ("method", "measure", "objects"))
        if name == Fingerprint.name:
            yield number, Describer(Fingerprint())
        elif settings.pop("built_in"):
            yield number, Describer(registry.build(name, measure, settings), objects)
