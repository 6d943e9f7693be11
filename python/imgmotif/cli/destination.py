"""Where a command's result goes."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass

from imgmotif.checks import ArgumentError
from imgmotif.cli import options as opt
from imgmotif.cli.console import list_left_out, say
from imgmotif.output import text
from imgmotif.output.results import Groups, Result
from imgmotif.output.saving import require_replaceable, save_text


@dataclass(frozen=True)
class Destination:
    """Made before the job starts, so that a mistake in it does not cost the job."""

    form: opt.Form = None
    output: opt.Output = None
    report: opt.Report = None

    def __post_init__(self) -> None:
        files = [path for path in (self.output, self.report) if path is not None]
        if len({os.path.realpath(path) for path in files}) < len(files):
            raise ArgumentError(f"--output and --report cannot both be {self.output}")
        for path in files:
            require_replaceable(path)

    def deliver(self, result: Result) -> None:
        for note in result.notes:
            say(note)
        if result.settings.get("search") == "approximate":
            say("searched approximately, as the collection is large; --exact compares all pairs")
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
        if self.report is not None:
            result.save_report(self.report)
            say(f"wrote the report {self.report}")
