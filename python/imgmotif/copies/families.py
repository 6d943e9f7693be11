"""Gathers verified pairs into families, each member of which is verified against the original."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Doubles, Indices
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.quality import REASONS, advantages
from imgmotif.copies.records import EVIDENCE, reversed_evidence, square
from imgmotif.copies.verifier import Verifier
from imgmotif.ranking.graph import components
from imgmotif.runtime import Job


class Links(NamedTuple):
    pairs: Indices
    evidence: Array


class Families(NamedTuple):
    links: Links
    """From an original to each of its copies."""
    reasons: dict[int, list[str]]
    """Why each original was chosen."""


def link(gallery: Gallery, pictures: Indices, verifier: Verifier, job: Job) -> Links:
    """Verify the likeliest pairs first, and none that earlier links have already connected."""
    job.report("Matching")
    found, maps = _core.find_candidates(gallery.rows, pictures, job.threads)
    order = np.argsort(-found[:, 2], kind="stable")
    pairs, maps, total = pictures[found[order, :2]], maps[order], len(order)
    links = Links(np.empty((0, 2), np.int64), np.empty(0, EVIDENCE))
    roots = np.arange(len(gallery.items))
    while len(pairs):
        job.report("Verifying", total - len(pairs), total)
        now = np.zeros(len(pairs), bool)
        now[np.unique(roots[pairs], return_index=True)[1] // 2] = True
        evidence, accepted = verifier.verify(pairs[now], maps[now])
        links = _joined([links, Links(pairs[now][accepted], evidence[accepted])])
        roots = components(len(roots), *links.pairs.T)
        later = ~now & (roots[pairs[:, 0]] != roots[pairs[:, 1]])
        pairs, maps = pairs[later], maps[later]
    return links


def gather(gallery: Gallery, links: Links, verifier: Verifier, job: Job) -> Families:
    """Links alone would chain, as through a cross-fade. Whatever fails its original starts anew."""
    leads = advantages(gallery, *links, job)
    both = _joined([links, Links(links.pairs[:, ::-1], reversed_evidence(links.evidence))])
    leads = np.concatenate([leads, -leads])
    free = np.ones(len(gallery.items), bool)
    settled, reasons = [Links(*(part[:0] for part in links))], {}
    while (rows := np.flatnonzero(free[both.pairs].all(axis=1))).size:
        trees = _trees(both, rows, leads)
        ranked = [tree.ranked() for tree in trees]
        stars = _stars(trees, [members[0] for members in ranked], both, verifier)
        # The best-looking member may be no original at all. If others fail it, the next gets a try.
        short = [n for n, tree in enumerate(trees) if len(stars[n].pairs) < len(tree.merits) - 1]
        retried = _stars([trees[n] for n in short], [ranked[n][1] for n in short], both, verifier)
        for n, star in zip(short, retried, strict=True):
            stars[n] = max(stars[n], star, key=lambda links: len(links.pairs))
        for tree, star in zip(trees, stars, strict=True):
            original = int(star.pairs[0, 0])
            reasons[original] = _reasons(tree.merits, original)
            free[star.pairs] = False
        settled += stars
    return Families(_joined(settled), reasons)


def _stars(trees: list[_Tree], centres: list[int], both: Links, verifier: Verifier) -> list[Links]:
    """For each tree, the links from its centre that hold, verifying those not yet seen."""
    known, pairs, maps, owners = [], [], [], []
    for number, (tree, centre) in enumerate(zip(trees, centres, strict=True)):
        others = [member for member in tree.merits if member != centre]
        known.append([tree.rows[centre, other] for other in others if (centre, other) in tree.rows])
        for other in (other for other in others if (centre, other) not in tree.rows):
            pairs.append((centre, other))
            maps.append((tree.maps[other] @ np.linalg.inv(tree.maps[centre]))[:2])
            owners.append(number)
    if pairs:
        evidence, accepted = verifier.verify(np.array(pairs), np.array(maps))
        for row in np.flatnonzero(accepted).tolist():
            known[owners[row]].append(len(both.pairs) + row)
        both = _joined([both, Links(np.array(pairs), evidence)])
    return [Links(both.pairs[rows], both.evidence[rows]) for rows in known]


class _Tree(NamedTuple):
    """Connected pictures, each with its map and its advantages as seen from the first."""

    maps: dict[int, Doubles]
    merits: dict[int, Doubles]
    rows: dict[tuple[int, int], int]

    def ranked(self) -> list[int]:
        return sorted(self.merits, key=lambda member: -self.merits[member].sum())


def _trees(both: Links, rows: Indices, leads: Doubles) -> list[_Tree]:
    leaving: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for row, (first, second) in zip(rows.tolist(), both.pairs[rows].tolist(), strict=True):
        leaving[first].append((second, row))
    steps = square(both.evidence["map"])
    trees: list[_Tree] = []
    seen: set[int] = set()
    for start in leaving:
        if start in seen:
            continue
        tree = _Tree({start: np.eye(3)}, {start: np.zeros(len(REASONS))}, {})
        for member in (queue := [start]):
            for other, row in leaving[member]:
                tree.rows[member, other] = row
                if other not in tree.maps:
                    tree.maps[other] = steps[row] @ tree.maps[member]
                    tree.merits[other] = tree.merits[member] + leads[row]
                    queue.append(other)
        seen.update(queue)
        trees.append(tree)
    return trees


def _reasons(merits: dict[int, Doubles], original: int) -> list[str]:
    """What decides it against each of the others."""
    leads = merits[original] - np.array(list(merits.values()))
    deciding = set(leads[leads.max(axis=1) > 0].argmax(axis=1).tolist())
    return [reason for number, reason in enumerate(REASONS) if number in deciding]


def _joined(parts: list[Links]) -> Links:
    return Links(*(np.concatenate(values) for values in zip(*parts, strict=True)))
