"""The three papers' experiments on public sets, printed as Markdown beside the papers' figures."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import imgmotif
import make_copies
import make_planted
import papers_quoted as quoted
import score
import sets
from imgmotif import distance, sax, scoring

ALL_BANDS = "canberra, all bands"
# Measures that are cheap enough to group the whole planted set with.
LINEAR = ("euclidean", "canberra", ALL_BANDS)
POOL = 20
# Only every so many images is rescaled and asked for.
QUERY_STEP = 5


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[object]]

    def __str__(self) -> str:
        lines = [
            " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
            for row in (self.header, ["---"] * len(self.header), *self.rows)
        ]
        return f"### {self.title}\n\n" + "".join(f"| {line} |\n" for line in lines)


def classes_of(collection):
    return np.unique([item.path.parent.name for item in collection.items], return_inverse=True)[1]


def correct_rate(collection, motifs, threads):
    """From each motif's medoid, retrieve as many images as it has, and count the right ones."""
    rows, measure, right = collection.descriptors, collection.measure, 0
    for motif in set(motifs) - {""}:
        members = rows[motifs == motif]
        medoid = distance.cdist(members, None, measure, threads=threads).sum(axis=1).argmin()
        apart = distance.cdist(members[[medoid]], rows, measure, threads=threads)[0]
        right += np.sum(motifs[np.argsort(apart, kind="stable")[: len(members)]] == motif)
    return float(right / np.sum(motifs != ""))


def planted_collections(images, threads):
    """Each measure on the best nodes, sharing descriptors where they can, and then our default."""
    described = {}
    for measure in quoted.MEASURES:
        method = imgmotif.CQTWP(measure=measure, nodes="best")
        form = method.recipe["form"]
        if form not in described:
            described[form] = imgmotif.collect(images, method=method, threads=threads)
        yield measure, replace(described[form], method=method)
    yield ALL_BANDS, imgmotif.collect(images, method="cqtwp", threads=threads)


def cqtwp(data: Path, work: Path, threads: int | None) -> Iterator[Table]:
    seconds = {}
    for kind, (number, theirs) in quoted.PLANTED.items():
        out = (work / f"planted-{kind}").resolve()
        if not out.exists():
            make_planted.build(data, out, make_planted.DISTORTIONS[kind], seed=0)
        truth = score.read_column(out / "truth.csv", "motif")
        rows = []
        for measure, collection in planted_collections(out / "images", threads):
            motifs = np.array([truth[item.path] for item in collection.items])
            start = time.perf_counter()
            rate = correct_rate(collection, motifs, threads)
            seconds.setdefault(measure, time.perf_counter() - start)
            unaided = ["-"] * 3
            if measure in LINEAR:
                groups = imgmotif.find_motifs(collection, grouping="loose", threads=threads)
                found = score.score_planted([[m.path for m in group] for group in groups], truth)
                unaided = [found.recall, found.precision, found.f_measure]
            rows.append([measure, *theirs.get(measure, ["-"] * 3), rate, *unaided])
        header = ["Measure", "Paper CR", "Paper Pr", "Paper F", "Our CR"]
        header += ["Unaided Sn", "Unaided Pr", "Unaided F"]
        yield Table(f"Table {number}, distortion: {kind}", header, rows)
    yield Table(
        "Table V, seconds to compare (the work and the machine differ, so read only the order)",
        ["Measure", "Paper", "Ours"],
        [[measure, quoted.SECONDS[measure], seconds[measure]] for measure in quoted.MEASURES],
    )


def esax(data: Path, work: Path, threads: int | None) -> Iterator[Table]:
    rows, total = [], 0
    for number, (segment, words) in enumerate(zip(quoted.SEGMENTS, quoted.WORDS, strict=True), 1):
        for alphabet, theirs in enumerate(words.split(), 2):
            ours = sax.letters(sax.esax(segment, 1, alphabet, normalize=False))
            total += 1
            if ours != theirs:
                rows.append([number, alphabet, theirs, ours])
    title = f"Table 3: {total - len(rows)} of {total} words agree, and these differ"
    yield Table(title, ["Segment", "Alphabet", "Paper", "Ours"], rows)

    rows = []
    for (name, alphabet), (retrieved, relevant) in quoted.RETRIEVED.items():
        kind = {"SAX": imgmotif.SAX, "ESAX": imgmotif.ESAX}[name]
        method = kind(alphabet=alphabet, orientation="upright")
        collection = imgmotif.collect(data / "wang", method=method, threads=threads)
        classes = classes_of(collection)
        apart = distance.cdist(collection.descriptors, None, "euclidean", threads=threads)
        same = classes == classes[:, None]
        query = [item.path.name for item in collection.items].index("600.jpg")
        near = apart[query] <= 7
        found, right = int(near.sum()), int((near & same[query]).sum())
        # ESAX words are longer, so one radius is stricter on them. A fixed count is fair to both.
        level = sets.retrieval(collection, classes, 20, threads=threads)
        theirs = [f"{relevant} of {retrieved}", relevant / retrieved]
        rows.append([alphabet, name, *theirs, f"{right} of {found}", right / found, level])
    header = ["Alphabet", "Method", "Paper relevant", "Paper precision", "Our relevant"]
    header += ["Our precision", "Precision at 20, all queries"]
    yield Table("Table 5: WANG, query 600.jpg, CAA, distance at most 7", header, rows)


def qms(data: Path, work: Path, threads: int | None) -> Iterator[Table]:
    # With size=None nothing is reduced first, which would hide a change of scale.
    methods = {
        "MCM": imgmotif.MCM(size=None),
        "5S": imgmotif.QMS(size=None, peaks=0),
        "5SP": imgmotif.QMS(size=None),
        "6S": imgmotif.QMS(size=None, strata=6, credits=(4, 4, 4, 4, 4, 1), peaks=0),
        "6SP": imgmotif.QMS(size=None, strata=6, credits=(4, 4, 4, 4, 4, 1)),
    }
    contests, labelled, rescaled = [], [], []
    for name in ("brodatz", "wang", "mpeg7"):
        collections = {
            label: imgmotif.collect(data / name, method=method, threads=threads)
            for label, method in methods.items()
        }
        heads = {
            label: imgmotif.neighbors(collection, k=2 * POOL, threads=threads).indices
            for label, collection in collections.items()
        }
        for label in list(methods)[1:]:
            rival, own = scoring.pooled_recalls([heads["MCM"], heads[label]], POOL)
            ours = [np.sum(rival > own), np.sum(rival == own), np.sum(rival < own)]
            theirs = quoted.CONTESTS.get((name, label))
            contests.append([name, label, shares(theirs) if theirs else "-", shares(ours)])
        classes = classes_of(collections["MCM"])
        scores = [
            sets.retrieval(collection, classes, sets.TOP[name], threads=threads)
            for collection in collections.values()
        ]
        labelled.append([name, sets.TOP[name], *scores])
        for label in ("MCM", "5S", "5SP"):
            before, after = (
                edited_scores(collections[label], sets.TOP[name], edit, threads)
                for edit in (make_planted.DISTORTIONS["none"], make_copies.rescale)
            )
            rescaled.append([name, label, before[0], after[0], before[1], after[1]])
    title = "Tables 4 and 5: % of queries with the better pooled recall, as MCM / tie / QMS"
    yield Table(title, ["Set", "Scheme", "Paper", "Ours"], contests)
    yield Table("Retrieval by class", ["Set", "Top", *methods], labelled)
    header = ["Set", "Method", "Original first", "Rescaled", "By class", "Rescaled"]
    yield Table("Rescaled queries", header, rescaled)


def shares(counts):
    return " / ".join(f"{100 * count / sum(counts):.0f}" for count in counts)


def edited_scores(collection, top, edit, threads):
    """For edited queries: how often the original comes first, and the score by class."""
    paths = [item.path for item in collection.items[::QUERY_STEP]]
    size = np.bincount(classes_of(collection)).max()
    hits = imgmotif.search(sets.edited(paths, [edit]), collection, top=top, threads=threads)
    first = sum(hit.rank == 1 and hit.path == paths[hit.query.index] for hit in hits)
    right = sum(hit.path.parent == paths[hit.query.index].parent for hit in hits)
    return first / len(paths), float(right / min(size, top) / len(paths))


PARTS = {part.__name__: part for part in (cqtwp, esax, qms)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--work", type=Path, help="keep the built experiments here")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.only:
            print(f"## {part.upper()}\n")
            for table in PARTS[part](args.data, args.work or Path(scratch), args.threads):
                print(table, flush=True)
