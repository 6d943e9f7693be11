"""The `imgmotif` command: a thin layer over the Python API."""

from __future__ import annotations

import sys

from imgmotif.checks import ArgumentError
from imgmotif.cli import commands  # noqa: F401  (registers them)
from imgmotif.cli.app import app
from imgmotif.cli.console import say


def main() -> None:
    try:
        app(prog_name="imgmotif")
    except (ValueError, OSError, ImportError, MemoryError) as error:
        say(f"error: {_explain(error)}")
        sys.exit(2 if isinstance(error, ArgumentError) else 1)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)
