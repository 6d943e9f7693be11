"""The options that commands share."""

from __future__ import annotations

import ast
import enum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from imgmotif.checks import ArgumentError
from imgmotif.descriptors.registry import METHODS
from imgmotif.index.database import is_index
from imgmotif.index.store import Index


class Format(enum.StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def path(text: str) -> Path:
    # Path would take an unset shell variable for the working folder.
    if not text:
        raise BadParameter("a path must not be empty")
    return Path(text)


Paths = Annotated[
    list[Path] | None,
    Argument(
        metavar="PATH...", parser=path, help="Image files, and folders to search at any depth."
    ),
]
IndexFile = Annotated[
    Path | None, Option("--index", metavar="FILE", help="Use this index's images, with any PATH.")
]
MethodName = Annotated[
    str | None,
    Option("--method", metavar="|".join(METHODS), help="Default: auto, or an index's own."),
]
MeasureName = Annotated[
    str | None, Option(metavar="NAME", help="How to compare descriptors; see `imgmotif info`.")
]
Parameters = Annotated[
    list[str] | None,
    Option(
        "--param",
        "-p",
        metavar="NAME=VALUE",
        help="A parameter of the method or measure; see `imgmotif info`. Repeatable.",
    ),
]
Grouping = Annotated[
    str | None,
    Option(metavar="tight|normal|loose", help="How broad a motif is. Default: normal."),
]
Orientation = Annotated[
    str | None,
    Option(metavar="any|upright", help="upright tells turned and mirrored images apart."),
]
Objects = Annotated[
    bool, Option("--objects", help="Split each image into the things on it, and use those.")
]
Threads = Annotated[int | None, Option(metavar="N", help="Default: every core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
]
Exact = Annotated[bool, Option("--exact", help="Compare all pairs, however large the collection.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a page of pictures, in one file.")
]
MaxPixels = Annotated[int, Option(metavar="N", help="Skip images with more pixels than this.")]
Form = Annotated[
    Format | None, Option("--format", help="Default: by the ending of --output, or else table.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write the result here.")
]


def parse_parameters(assignments: list[str] | None) -> dict[str, Any]:
    parameters = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ArgumentError(f"--param must look like NAME=VALUE, not {assignment!r}")
        parameters[name] = _literal(value)
    return parameters


def _literal(text: str) -> Any:
    """Numbers, lists of them, true, false and none; anything else is a word."""
    try:
        return ast.literal_eval(text.capitalize())
    except (ValueError, SyntaxError):
        return text


def listed(values: list[str] | None) -> list[str]:
    """The values of a repeatable option, each of which may list several with commas."""
    return [word for value in values or [] for word in value.split(",")]


def inputs(paths: list[Path] | None, index: Path | None = None) -> Index | list[Index | Path]:
    """An index may also stand among the paths."""
    if not paths and index is None:
        raise ArgumentError("give at least one file or folder, or --index")
    for entry in [*(paths or []), *([index] if index else [])]:
        entry.lstat()
    given = [Index(entry) if is_index(entry) else entry for entry in paths or []]
    given += [Index(index)] if index else []
    return given[0] if len(given) == 1 and isinstance(given[0], Index) else given
