"""Results as JSON, CSV or a table. A file's name is only ever shown as text."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from imgmotif.output.results import Copies, Evaluation, Group, Hits, Match, Motifs, Result

FORMATS = ("table", "json", "csv")

# Controls, line separators and marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+\-@\t\r]")
_MEMBERS_ON_SCREEN = 6


def render(result: Result, form: str, *, terminal: bool = False) -> str:
    if form == "json":
        return json.dumps(result.to_dict(), allow_nan=False) + "\n"
    if form == "csv":
        return _csv(result, terminal)
    return "".join(f"{printable(line)}\n" for line in _table(result, terminal))


def encodable(text: str) -> str:
    r"""Bytes of a name that are not UTF-8 are spelled out, as \xff."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], encodable(text))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _csv(result: Result, terminal: bool) -> str:
    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        # "./=1+1.png" is the same file, and no formula to a spreadsheet.
        text = f"./{value}" if _FORMULA.match(value) else value
        return printable(text) if terminal else encodable(text)

    out = io.StringIO()
    out.write(",".join(result.COLUMNS) + "\n")
    # Quoting all text also stops a spreadsheet from splitting a name at a semicolon.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(cell, record.values()) for record in result.records())
    return out.getvalue()


def _table(result: Result, terminal: bool) -> Iterator[str]:
    if isinstance(result, Motifs):
        yield from _motifs(result, _MEMBERS_ON_SCREEN if terminal else None)
    elif isinstance(result, Copies):
        yield from _copies(result)
    elif isinstance(result, Hits):
        yield from _hits(result)
    elif isinstance(result, Evaluation):
        yield from _evaluation(result)


def motifs_summary(motifs: Motifs) -> str:
    noun = "object" if motifs.settings["objects"] else "image"
    return f"{count(len(motifs), 'motif')} in {count(motifs.images, noun)}"


def _motifs(motifs: Motifs, most: int | None) -> Iterator[str]:
    yield motifs_summary(motifs)
    for group in motifs:
        yield ""
        yield f"Motif {group.rank}: {size_of(group)}"
        yield from map(_match, group[:most])
        if most and len(group) > most:
            yield f"{'':12}and {len(group) - most:,} more; --output FILE lists them all"
    if motifs.closest_pair:
        yield ""
        yield "Closest pair"
        yield from map(_match, motifs.closest_pair)


def size_of(group: Group[Any]) -> str:
    return count(len(group), "image" if group.representative.box is None else "object")


def copies_summary(copies: Copies) -> str:
    if leaks := copies.leaks:
        return (
            f"{leaks['images_leaked']:,} of {count(leaks['images'], 'image')} match "
            f"{leaks['against_leaked']:,} of the {leaks['against']:,} checked against"
        )
    actions = [member.action for group in copies for member in group]
    return (
        f"{count(len(copies), 'group')} of copies in {count(copies.images, 'image')}: "
        f"{actions.count('redundant'):,} redundant, {actions.count('review'):,} to review"
    )


def _copies(copies: Copies) -> Iterator[str]:
    yield copies_summary(copies)
    for group in copies:
        yield ""
        yield f"Group {group.rank}"
        for member in group:
            yield f"  {member.action:9}  {member.label}  ({member.description})"


def _hits(hits: Hits) -> Iterator[str]:
    for number, (query, found) in enumerate(hits.by_query()):
        if number:
            yield ""
        yield f"{count(len(found), 'match', 'matches')} for {query.label}"
        yield from map(_match, found)


def score_table(evaluation: Evaluation) -> list[list[str]]:
    """A row of headings, and then the scores as text."""

    def cell(value: object) -> str:
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    k = evaluation.settings["k"]
    headings = ["distortion", "method", "measure", f"P@{k}", f"R@{k}", "mAP", "correct"]
    headings += ["sensitivity", "precision", "F", "LDA error", "pooled", "seconds"]
    return [headings, *([*map(cell, record.values())] for record in evaluation.records())]


def _evaluation(evaluation: Evaluation) -> Iterator[str]:
    classes = count(len(evaluation.classes), "class", "classes")
    yield f"{count(evaluation.images, 'image')}, {classes}"
    yield ""
    rows = score_table(evaluation)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        yield "  ".join(text.ljust(n) if at < 3 else text.rjust(n) for at, (text, n) in cells)


def _match(match: Match) -> str:
    return f"{match.distance:10.4g}  {match.label}"
