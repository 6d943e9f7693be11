"""The commands."""

from __future__ import annotations

import itertools
from importlib.util import find_spec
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
from imgmotif.pixels.distortion import DISTORTIONS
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
    grouping: opt.Grouping = None,
    method: opt.MethodName = "auto",
    measure: opt.MeasureName = None,
    parameters: opt.Parameters = None,
    orientation: opt.Orientation = None,
    objects: opt.Objects = False,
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
            grouping=grouping,
            method=registry.build(method, measure, opt.parse_parameters(parameters)),
            orientation=orientation,
            objects=objects,
            threads=threads,
            max_pixels=max_pixels,
            progress=progress,
        )
    destination.deliver(motifs)


@app.command()
def search(
    query: Annotated[Path, Argument(help="An image, or a folder of them.")],
    paths: opt.Paths = None,
    top: Annotated[int | None, Option(metavar="K", help="The K best. Default: 10.")] = None,
    radius: Annotated[float | None, Option(metavar="R", help="All within this distance.")] = None,
    method: opt.MethodName = "auto",
    measure: opt.MeasureName = None,
    parameters: opt.Parameters = None,
    orientation: opt.Orientation = None,
    objects: opt.Objects = False,
    form: opt.Form = None,
    output: opt.Output = None,
    threads: opt.Threads = None,
    max_pixels: opt.MaxPixels = MAX_PIXELS,
) -> None:
    """Find the images most like a query."""
    destination = Destination(form, output)
    with progress_bar() as progress:
        hits = imgmotif.search(
            query,
            opt.existing(paths),
            top=top,
            radius=radius,
            method=registry.build(method, measure, opt.parse_parameters(parameters)),
            orientation=orientation,
            objects=objects,
            threads=threads,
            max_pixels=max_pixels,
            progress=progress,
        )
    destination.deliver(hits)


@app.command()
def copies(
    paths: opt.Paths = None,
    against: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Report only matches with this other collection. Repeatable."),
    ] = None,
    top: Annotated[int | None, Option(metavar="K", help="Only the K largest groups.")] = None,
    form: opt.Form = None,
    output: opt.Output = None,
    threads: opt.Threads = None,
    max_pixels: opt.MaxPixels = MAX_PIXELS,
) -> None:
    """Find files that are the same picture, however edited. Deletes nothing."""
    destination = Destination(form, output)
    with progress_bar() as progress:
        groups = imgmotif.find_copies(
            opt.existing(paths),
            against=opt.existing(against) if against else None,
            top=top,
            threads=threads,
            max_pixels=max_pixels,
            progress=progress,
        )
    destination.deliver(groups)


@app.command()
def evaluate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Each subfolder is a class.")],
    methods: Annotated[
        list[str] | None, Option("--method", metavar="NAME", help="Repeatable. Default: all.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        Option("--measure", metavar="NAME", help="Repeatable. Default: each method's own."),
    ] = None,
    distortions: Annotated[
        list[str] | None, Option("--distortion", metavar="|".join(DISTORTIONS), help="Repeatable.")
    ] = None,
    top: Annotated[
        int | None, Option(metavar="K", help="For precision and recall at K. Default: up to 20.")
    ] = None,
    grouping: opt.Grouping = None,
    parameters: opt.Parameters = None,
    orientation: opt.Orientation = None,
    objects: opt.Objects = False,
    form: opt.Form = None,
    output: opt.Output = None,
    threads: opt.Threads = None,
    max_pixels: opt.MaxPixels = MAX_PIXELS,
) -> None:
    """Compare methods and measures on labelled folders."""
    destination = Destination(form, output)
    with progress_bar() as progress:
        evaluation = imgmotif.evaluate(
            folder,
            methods=registry.build_each(
                opt.listed(methods) or list(registry.METHODS),
                opt.listed(measures),
                opt.parse_parameters(parameters),
            ),
            distortions=opt.listed(distortions) or "none",
            k=top,
            grouping=grouping or "normal",
            orientation=orientation,
            objects=objects,
            threads=threads,
            max_pixels=max_pixels,
            progress=progress,
        )
    if find_spec("sklearn") is None:
        say('for the LDA error, install the extra: pip install ".[learn]" (or scikit-learn)')
    destination.deliver(evaluation)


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
