"""The Typer application, and the bundles of options that its commands share."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Exit, Option, Typer

import imgmotif
from imgmotif import extras
from imgmotif.api.describing import Inputs, Run
from imgmotif.cli import options as opt
from imgmotif.cli.console import progress_bar
from imgmotif.descriptors import registry
from imgmotif.descriptors.method import Method
from imgmotif.pixels.loader import MAX_PIXELS
from imgmotif.runtime import Running

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"imgmotif {imgmotif.__version__}")
        raise Exit


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find what recurs in a collection of images."""


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Register a command. A parameter that is a dataclass stands for all its fields as options."""
    own = inspect.signature(function, eval_str=True).parameters
    bundles: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if dataclasses.is_dataclass(p.annotation)
    }
    parameters = [parameter for name, parameter in own.items() if name not in bundles]
    for bundle in bundles.values():
        hints = typing.get_type_hints(bundle, include_extras=True)
        parameters += [
            inspect.Parameter(
                f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=hints[f.name]
            )
            for f in dataclasses.fields(bundle)
        ]

    @functools.wraps(function)
    def run(**values: Any) -> None:
        for name, bundle in bundles.items():
            values[name] = bundle(
                **{f.name: values.pop(f.name) for f in dataclasses.fields(bundle)}
            )
        function(**values)

    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command()(run)
    return function


@dataclass(frozen=True)
class Describing:
    method: opt.MethodName = None
    measure: opt.MeasureName = None
    parameters: opt.Parameters = None
    orientation: opt.Orientation = None
    objects: opt.Objects = False

    def chosen(self) -> Method:
        parameters = opt.parse_parameters(self.parameters)
        method = registry.build(self.method or "auto", self.measure, parameters)
        return registry.oriented(method, self.orientation)

    def options(self, images: Inputs) -> dict[str, Any]:
        """What is not given is left open, for an index to decide."""
        if self.method:
            return {"method": self.chosen(), "objects": self.objects}
        given = {"measure": self.measure, "orientation": self.orientation, "objects": self.objects}
        if not self.parameters:
            return given
        stored = Run(objects=self.objects).describer(images)
        settings = registry.settings_of(stored.method)
        name, measure = settings.pop("method"), settings.pop("measure")
        settings |= opt.parse_parameters(self.parameters)
        method = registry.build(name, self.measure or measure, settings)
        return given | {"method": method, "measure": None, "objects": stored.objects != "none"}


@dataclass(frozen=True)
class Resources:
    threads: opt.Threads = None
    scheduler: opt.Scheduler = None
    exact: opt.Exact = False
    max_pixels: opt.MaxPixels = MAX_PIXELS

    @contextmanager
    def running(self) -> Iterator[Running]:
        with ExitStack() as stack:
            client = None
            if self.scheduler is not None:
                extras.require("cluster", "--scheduler")
                connect = importlib.import_module("distributed").Client
                client = stack.enter_context(connect(self.scheduler, timeout=15))
            yield Running(
                threads=self.threads,
                max_pixels=self.max_pixels,
                exact=self.exact,
                client=client,
                progress=stack.enter_context(progress_bar()),
            )
