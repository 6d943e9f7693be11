"""The commands."""

from __future__ import annotations

import dataclasses
import itertools
import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import imgmotif
from imgmotif import _core, extras
from imgmotif.checks import ArgumentError
from imgmotif.cli import options as opt
from imgmotif.cli.app import Describing, Resources, command
from imgmotif.cli.console import list_left_out, say
from imgmotif.cli.destination import Destination
from imgmotif.descriptors import registry
from imgmotif.output.results import to_json
from imgmotif.output.text import count, printable
from imgmotif.pixels import formats
from imgmotif.pixels.distortion import DISTORTIONS


@command
def find(
    paths: opt.Paths = None,
    *,
    index: opt.IndexFile = None,
    top: Annotated[int | None, Option(metavar="K", help="Only the K largest motifs.")] = None,
    grouping: opt.Grouping = None,
    radius: Annotated[
        float | None, Option(metavar="R", help="Group by distance from a centre instead.")
    ] = None,
    describing: Describing,
    destination: Destination,
    resources: Resources,
) -> None:
    """Find groups of look-alike images, the largest first."""
    images = opt.inputs(paths, index)
    with resources.running() as running:
        motifs = imgmotif.find_motifs(
            images,
            top=top,
            radius=radius,
            grouping=grouping,
            **describing.options(images),
            **running,
        )
    destination.deliver(motifs)


@command
def search(
    query: Annotated[
        Path, Argument(metavar="QUERY", parser=opt.path, help="An image, or a folder of them.")
    ],
    paths: opt.Paths = None,
    *,
    index: opt.IndexFile = None,
    top: Annotated[int | None, Option(metavar="K", help="The K best. Default: 10.")] = None,
    radius: Annotated[float | None, Option(metavar="R", help="All within this distance.")] = None,
    describing: Describing,
    destination: Destination,
    resources: Resources,
) -> None:
    """Find the images most like a query."""
    images = opt.inputs(paths, index)
    with resources.running() as running:
        hits = imgmotif.search(
            query,
            images,
            top=top,
            radius=radius,
            **describing.options(images),
            **running,
        )
    destination.deliver(hits)


@command
def copies(
    paths: opt.Paths = None,
    *,
    index: opt.IndexFile = None,
    against: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            parser=opt.path,
            help="Report only matches with this folder or index. Repeatable.",
        ),
    ] = None,
    top: Annotated[int | None, Option(metavar="K", help="Only the K largest groups.")] = None,
    destination: Destination,
    resources: Resources,
) -> None:
    """Find files that are the same picture, however edited. Deletes nothing."""
    with resources.running() as running:
        others = opt.inputs(against) if against else None
        groups = imgmotif.find_copies(opt.inputs(paths, index), against=others, top=top, **running)
    destination.deliver(groups)


@command
def index(
    file: Annotated[Path, Argument(metavar="FILE", help="The index, such as scans.imx.")],
    paths: opt.Paths = None,
    *,
    remove: Annotated[
        list[Path] | None, Option(metavar="PATH", parser=opt.path, help="Forget this. Repeatable.")
    ] = None,
    merge: Annotated[
        list[Path] | None, Option(metavar="OTHER", help="Take in another index. Repeatable.")
    ] = None,
    prune: Annotated[bool, Option("--prune", help="Drop files that cannot be found.")] = False,
    form: Annotated[str, Option("--format", metavar="table|json")] = "table",
    describing: Describing,
    resources: Resources,
) -> None:
    """Create or update an index, so that each image is described only once.

    --method adds a method to it; `--method copies` adds the fingerprints for finding copies.
    """
    if form not in ("table", "json"):
        raise ArgumentError(f"--format must be table or json, not {form!r}")
    if not (paths or merge or file.exists()):
        raise ArgumentError(f"{file} is new, so give at least one file or folder to index")
    store, changes = imgmotif.Index(file), imgmotif.Changes()
    methods: list[str | imgmotif.Method] | None = None
    if describing != Describing():
        methods = ["copies" if describing.method == "copies" else describing.chosen()]
    for other in merge or []:
        store.merge(other)
    removed = store.remove(remove) if remove else 0
    with resources.running() as running:
        if paths or methods:
            changes = store.add(paths or [], methods=methods, objects=describing.objects, **running)
        elif not remove:
            changes = store.update(**running)
    if changes.missing and not prune:
        lost = count(changes.missing, "file")
        say(f"{lost} in missing, empty or unreadable folders; kept until --prune")
    changes.removed += removed + (store.prune() if prune else 0)
    changes.missing *= not prune
    list_left_out("skipped", changes.skipped)
    summary = {"images": len(store), **vars(changes), "skipped": [*map(to_json, changes.skipped)]}
    done = (f"{n:,} {what}" for what, n in vars(changes).items() if what != "skipped" and n)
    line = ", ".join([f"{file}: {count(len(store), 'image file')}", *done])
    print(json.dumps(summary) if form == "json" else printable(line))


@command
def evaluate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Each subfolder is a class.")],
    *,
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
    destination: Destination,
    resources: Resources,
) -> None:
    """Compare methods and measures on labelled folders."""
    names = opt.listed(methods) or list(registry.METHODS)
    with resources.running() as running:
        evaluation = imgmotif.evaluate(
            folder,
            methods=registry.build_each(
                names, opt.listed(measures), opt.parse_parameters(parameters)
            ),
            distortions=opt.listed(distortions) or "none",
            k=top,
            grouping=grouping or "normal",
            orientation=orientation,
            objects=objects,
            **running,
        )
    if install := extras.missing("learn"):
        say(f"for the LDA error and projection: {install}")
    destination.deliver(evaluation)


@command
def serve(
    paths: opt.Paths = None,
    *,
    index: opt.IndexFile = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8765,
    describing: Describing,
    threads: opt.Threads = None,
    max_pixels: opt.MaxPixels = Resources.max_pixels,
) -> None:
    """Browse motifs and copies, and search, in a web page on this machine."""
    extras.require("serve", "imgmotif serve")
    from imgmotif.server import web
    from imgmotif.server.library import Library

    with web.listen(port) as socket:
        with Resources(threads=threads, max_pixels=max_pixels).running() as running:
            images = opt.inputs(paths, index)
            library = Library(images, describing.options(images), running)
        say(f"serving http://127.0.0.1:{socket.getsockname()[1]}/ until Ctrl-C")
        web.run(library, socket)


@command
def demo(
    folder: Annotated[
        Path | None, Argument(metavar="FOLDER", help="A new or empty one. Default: imgmotif-demo.")
    ] = None,
    *,
    destination: Destination,
    threads: opt.Threads = None,
) -> None:
    """Draw a sample collection of rock carvings, find its motifs, and write the report."""
    from imgmotif.samples import draw_collection

    if folder is None:
        names = (f"imgmotif-demo-{n}" if n > 1 else "imgmotif-demo" for n in itertools.count(1))
        folder = next(path for path in map(Path, names) if not path.exists())
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise ArgumentError(f"the demo needs a new or empty folder, not {folder}")
    draw_collection(folder)
    say(f"drew the sample images in {folder}")
    destination = dataclasses.replace(
        destination, report=destination.report or folder / "report.html"
    )
    find([folder], describing=Describing(), destination=destination, resources=Resources(threads))


@command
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
