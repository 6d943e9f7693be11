"""Results as HTML. The report, the notebook and the server share these templates."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import jinja2

import imgmotif
from imgmotif.output import cards, charts, text
from imgmotif.output.results import Copies, Evaluation, Group, Groups, Hits, Motifs, Result
from imgmotif.output.thumbnails import Thumbnails


class Limits(NamedTuple):
    pictures: int
    each: int
    listed: int = 200


REPORT, NOTEBOOK = Limits(1500, 30), Limits(120, 12, 10)


@functools.cache
def templates() -> jinja2.Environment:
    def as_text(value: object) -> object:
        return text.printable(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"count": text.count, "version": imgmotif.__version__}
    return environment


def report(result: Result) -> str:
    return templates().get_template("report.html").render(view(result, Thumbnails(), REPORT))


def notebook_cell(shown: Result | Group[Any]) -> str:
    if isinstance(shown, Group):
        values = {"galleries": [cards.of_group(shown, Thumbnails(), NOTEBOOK.pictures)]}
    else:
        values = view(shown, Thumbnails(), NOTEBOOK)
    return templates().get_template("notebook.html").render(values)


def view(result: Result, thumbnails: Thumbnails, limits: Limits, start: int = 0) -> dict[str, Any]:
    """All that the templates need, with as many galleries from `start` on as the limits allow."""
    values: dict[str, Any] = {"result": result, "listed": limits.listed, "galleries": [], "more": 0}
    if isinstance(result, Evaluation):
        return values | {
            "title": f"{text.count(result.images, 'image')}, "
            + text.count(len(result.classes), "class", "classes"),
            "kind": "Evaluation",
            "table": text.score_table(result),
            "curves": charts.curves(result),
            "scatters": charts.scatters(result),
        }
    rows: list[Any] = list(result) if isinstance(result, Groups) else []
    if isinstance(result, Hits):
        rows = [(query, *hits) for query, hits in result.by_query()]
    # If not all fits, a few galleries may be long, where many must each be short.
    each = limits.pictures
    if sum(map(len, rows)) > limits.pictures:
        each = max(limits.each, limits.pictures // len(rows) // 3)
    shown, room = [], limits.pictures
    for row in rows[start:]:
        if (room := room - min(len(row), each)) < 0:
            break
        shown.append(row)
    thumbnails.prepare(item for row in shown for item in row[:each])
    values["galleries"] = [
        cards.of_group(row, thumbnails, each)
        if isinstance(row, Group)
        else cards.of_query(row[0], row[1:], thumbnails, each)
        for row in shown
    ]
    values["more"] = len(rows[start:]) - len(shown)
    if isinstance(result, Motifs):
        return values | {"kind": "Motifs", "title": text.motifs_summary(result)}
    if isinstance(result, Copies):
        return values | {"kind": "Copies", "title": text.copies_summary(result)}
    title = (
        f"{text.count(len(rows), 'query', 'queries')} among {text.count(result.images, 'image')}"
    )
    return values | {"kind": "Search", "title": title}
