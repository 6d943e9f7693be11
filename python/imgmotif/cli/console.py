"""Progress and notes, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from imgmotif.files import Item, Skipped
from imgmotif.output.text import count, printable
from imgmotif.runtime import Progress

_LISTED_ON_SCREEN = 20


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def list_left_out(what: str, items: Sequence[Item]) -> None:
    shown = items[:_LISTED_ON_SCREEN] if sys.stderr.isatty() else items
    for item in shown:
        say(f"{what} {item.label}" + (f": {item.reason}" if isinstance(item, Skipped) else ""))
    if rest := len(items) - len(shown):
        say(f"{what} {count(rest, 'more file')}; --format json lists them all")


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        tasks: dict[str, progress.TaskID] = {}

        def update(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                for finished in tasks.values():
                    bar.remove_task(finished)
                tasks.clear()
                tasks[stage] = bar.add_task(stage, total=total)
            bar.update(tasks[stage], completed=done, total=total)

        yield update
