"""The options that commands share."""

from __future__ import annotations

import ast
import enum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from imgmotif.checks import ArgumentError
from imgmotif.descriptors.registry import METHODS


class Format(enum.StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


Paths = Annotated[
    list[Path] | None,
    Argument(metavar="PATH...", help="Image files, and folders to search at any depth."),
]
MethodName = Annotated[
    str, Option("--method", metavar="|".join(METHODS), help="How to describe images.")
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


def existing(paths: list[Path] | None) -> list[Path]:
    if not paths:
        raise ArgumentError("give at least one file or folder")
    for path in paths:
        path.lstat()
    return paths
