"""The commands."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import imgmotif
from imgmotif import _core
from imgmotif.checks import ArgumentError
from imgmotif.cli import options as opt
from imgmotif.cli.console import progress_bar, say
from imgmotif.cli.destination import Destination
from imgmotif.descriptors import registry
from imgmotif.pixels import formats
from imgmotif.pixels.loader import MAX_PIXELS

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


@app.command()
def find(
    paths: opt.Paths = None,
    top: Annotated[int | None, Option(metavar="K", help="Only the K largest motifs.")] = None,
    radius: Annotated[
        float | None,
        Option(metavar="R", help="Group by distance from a centre, as the paper does."),
    ] = None,
    method: opt.MethodName = "auto",
    measure: opt.MeasureName = None,
    parameters: opt.Parameters = None,
    form: opt.Form = None,
    output: opt.Output = None,
    threads: opt.Threads = None,
    max_pixels: opt.MaxPixels = MAX_PIXELS,
) -> None:
    """Find groups of look-alike images, the largest first."""
    destination = Destination(form, output)
    with progress_bar() as progress:
        motifs = imgmotif.find_motifs(
            opt.existing(paths),
            top=top,
            radius=radius,
            method=registry.build(method, measure, opt.parse_parameters(parameters)),
            threads=threads,
            max_pixels=max_pixels,
            progress=progress,
        )
    if radius is None:
        say(f"radius {motifs.settings['radius']:.4g}, chosen from the data")
    destination.deliver(motifs)


@app.command()
def demo(
    folder: Annotated[
        Path | None, Argument(help="A new or empty folder. Default: imgmotif-demo.")
    ] = None,
    form: opt.Form = None,
    output: opt.Output = None,
    threads: opt.Threads = None,
) -> None:
    """Draw a sample collection of rock carvings, and find its motifs."""
    from imgmotif.samples import draw_collection

    if folder is None:
        names = (f"imgmotif-demo-{n}" if n > 1 else "imgmotif-demo" for n in itertools.count(1))
        folder = next(path for path in map(Path, names) if not path.exists())
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise ArgumentError(f"the demo needs a new or empty folder, not {folder}")
    draw_collection(folder)
    say(f"drew the sample images in {folder}")
    find([folder], form=form, output=output, threads=threads)


@app.command()
def info() -> None:
    """Show the version, vector instructions, threads, formats and methods."""
    levels = ", ".join(imgmotif.vector_levels())
    threading = "OpenMP" if _core.has_openmp() else "a serial build, without OpenMP"
    print(f"imgmotif {imgmotif.__version__}")
    print(f"Vector instructions: {imgmotif.vector_level()} (available: {levels})")
    print(f"Threads: {_core.default_threads()} ({threading})")
    print(f"Formats: {', '.join(formats.readable())}")
    for name, kind in registry.METHODS.items():
        parameters = (f"{key}={value}" for key, value in registry.defaults(name).items())
        print(f"\nMethod {name}")
        print(f"  --measure {', '.join(kind.measures)}")
        print(f"  --param {' '.join(parameters)}")
    print("\nlcss and edit also take --param epsilon=E, and dtw takes --param window=W.")
