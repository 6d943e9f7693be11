"""Lists the files that are now in an index's folders."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Sequence

from imgmotif.files import Source, gather
from imgmotif.index.places import Places


def roots_of(db: sqlite3.Connection, *, included: bool = True) -> list[bytes]:
    """What was added to the index, or else what was removed from it."""
    return [path for (path,) in db.execute("SELECT path FROM roots WHERE included = ?", [included])]


def walk(
    db: sqlite3.Connection, places: Places, roots: Sequence[bytes]
) -> Iterator[tuple[bytes, Source]]:
    """Each file under the roots that was not removed, with the path that it is stored by."""
    excluded, seen = roots_of(db, included=False), set[tuple[int, int]]()
    # What was added again inside a removed folder goes first, or it would be seen and passed over.
    for root in sorted(roots, key=lambda root: -sum(places.holds(p, root) for p in excluded)):
        start = places.real(root)
        inside = [path for path in excluded if places.holds(root, path)]
        prefix, cut = (b"" if root == b"." else root + b"/"), len(os.path.join(start, ""))
        for source in gather([start], seen=seen):
            path = str(source.content)
            stored = root if path == start else prefix + os.fsencode(path[cut:])
            if stored.startswith(b"../"):  # A root above the index leads back down to it.
                stored = places.shortest(stored)
            if not (inside and any(places.holds(left_out, stored) for left_out in inside)):
                yield stored, source
