"""Where a command's result goes."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

from imgmotif.cli.console import list_left_out
from imgmotif.output import text
from imgmotif.output.results import Groups, Result
from imgmotif.output.saving import require_replaceable, save_text


@dataclass(frozen=True)
class Destination:
    """Made before the job starts, so that a mistake in it does not cost the job."""

    form: str | None
    output: Path | None

    def __post_init__(self) -> None:
        if self.output is not None:
            require_replaceable(self.output)

    def deliver(self, result: Result) -> None:
        list_left_out("skipped", result.skipped)
        if isinstance(result, Groups):
            list_left_out("featureless", result.featureless)
        if self.output is None:
            rendered = text.render(result, self.form or "table", terminal=sys.stdout.isatty())
            sys.stdout.buffer.write(rendered.encode())
            sys.stdout.buffer.flush()
        else:
            suffix = self.output.suffix.lower().lstrip(".")
            form = self.form or (suffix if suffix in text.FORMATS else "table")
            save_text(self.output, text.render(result, form))
