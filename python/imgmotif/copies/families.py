"""Gathers verified pairs into families, each member of which is verified against the original."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from imgmotif import _core
from imgmotif.arrays import Array, Doubles, Indices
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.quality import REASONS, additions, advantages
from imgmotif.copies.records import EVIDENCE, reversed_evidence, square
from imgmotif.copies.verifier import Verifier
from imgmotif.ranking.graph import components
from imgmotif.runtime import Job

_FLAW_WEIGHT = 20


class Links(NamedTuple):
    pairs: Indices
    evidence: Array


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
        links = _joined(links, Links(pairs[now][accepted], evidence[accepted]))
        roots = components(len(roots), *links.pairs.T)
        later = ~now & (roots[pairs[:, 0]] != roots[pairs[:, 1]])
        pairs, maps = pairs[later], maps[later]
    return links


class _Tree(NamedTuple):
    """Connected pictures, with each one's map and merit as seen from the first."""

    maps: dict[int, Doubles]
    merits: dict[int, float]


class Families:
    """Links alone would chain, as through a cross-fade. So a family is a star: an original, and
    those that were verified against it. Whatever is left over starts anew.
    """

    def __init__(self, gallery: Gallery, links: Links, verifier: Verifier, job: Job) -> None:
        self._gallery, self._verifier, self._job = gallery, verifier, job
        # Every verified pair, both ways round, with what its second has over its first.
        self._known = Links(links.pairs[:0], links.evidence[:0])
        self._leads = np.empty((0, len(REASONS)))
        self._rows: dict[tuple[int, int], int | None] = {}
        # Beside a crop, a bordered copy looks complete. Any one link that shows its border counts.
        self._flaws = np.zeros(len(gallery.items))
        self._learn(links)

        stars: list[list[int]] = []
        free = np.ones(len(gallery.items), bool)
        while trees := self._trees(np.flatnonzero(free[self._known.pairs].all(axis=1))):
            stars += self._best_stars(trees)
            free[self._known.pairs[[row for star in stars[-len(trees) :] for row in star]]] = False
        rows = [row for star in stars for row in star]
        self.links = Links(self._known.pairs[rows], self._known.evidence[rows])
        """From each original to each of its copies."""
        self.reasons = {int(self._known.pairs[star[0], 0]): self._reasons(star) for star in stars}

    def _learn(self, links: Links) -> None:
        leads = advantages(self._gallery, *links, self._job)
        np.maximum.at(self._flaws, links.pairs, _FLAW_WEIGHT * additions(links.evidence))
        both = _joined(links, Links(links.pairs[:, ::-1], reversed_evidence(links.evidence)))
        for row, (first, second) in enumerate(both.pairs.tolist(), len(self._leads)):
            self._rows[first, second] = row
        self._known = _joined(self._known, both)
        self._leads = np.concatenate([self._leads, leads, -leads])

    def _trees(self, rows: Indices) -> list[_Tree]:
        leaving: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for row, (first, second) in zip(
            rows.tolist(), self._known.pairs[rows].tolist(), strict=True
        ):
            leaving[first].append((second, row))
        steps, leads = square(self._known.evidence["map"]), self._leads.sum(axis=1).tolist()
        trees: list[_Tree] = []
        seen: set[int] = set()
        for start in leaving:
            if start in seen:
                continue
            tree = _Tree({start: np.eye(3)}, {start: 0.0})
            for member in (queue := [start]):
                for other, row in leaving[member]:
                    if other not in tree.maps:
                        tree.maps[other] = steps[row] @ tree.maps[member]
                        tree.merits[other] = tree.merits[member] + leads[row]
                        queue.append(other)
            seen.update(queue)
            trees.append(tree)
        return trees

    def _best_stars(self, trees: list[_Tree]) -> list[list[int]]:
        """Merit summed along links is only a guess, so a few other centres get a try."""
        tried = [[self._ranked(tree)[0]] for tree in trees]
        stars = self._stars(trees, [centres[0] for centres in tried])
        for _ in range(4):
            rivals = {}
            for n, (tree, star) in enumerate(zip(trees, stars, strict=True)):
                if (rival := self._rival(tree, star, tried[n])) is not None:
                    rivals[n] = rival
                    tried[n].append(rival)
            challengers = self._stars([trees[n] for n in rivals], list(rivals.values()))
            for (n, rival), star in zip(rivals.items(), challengers, strict=True):
                row = self._rows.get((int(self._known.pairs[stars[n][0], 0]), rival))
                better = row is not None and self._gains([row])[0] > 0
                if len(star) > len(stars[n]) - better * (1 + len(star) // 4):
                    stars[n] = star
        return stars

    def _ranked(self, tree: _Tree) -> list[int]:
        return sorted(tree.merits, key=lambda member: self._flaws[member] - tree.merits[member])

    def _gains(self, rows: list[int]) -> Doubles:
        """How much better an original each link's second would make than its first."""
        gains: Doubles = self._leads[rows].sum(axis=1) + self._flaws[self._known.pairs[rows]] @ [
            1,
            -1,
        ]
        return gains

    def _rival(self, tree: _Tree, star: list[int], tried: list[int]) -> int | None:
        """A member that beats the centre or, if some fail the centre, the next in merit."""
        if len(tree.maps) == 2:
            return None
        leads = self._gains(star)
        if (
            leads.max() > 0
            and (best := int(self._known.pairs[star[leads.argmax()], 1])) not in tried
        ):
            return best
        incomplete = len(star) < len(tree.maps) - 1 and len(tried) == 1
        return self._ranked(tree)[1] if incomplete else None

    def _stars(self, trees: list[_Tree], centres: list[int]) -> list[list[int]]:
        """For each tree, the rows of the links from its centre that hold."""
        spokes = [
            [(c, m) for m in tree.maps if m != c] for tree, c in zip(trees, centres, strict=True)
        ]
        unseen = {
            (centre, member): (tree.maps[member] @ np.linalg.inv(tree.maps[centre]))[:2]
            for tree, pairs in zip(trees, spokes, strict=True)
            for centre, member in pairs
            if (centre, member) not in self._rows
        }
        if unseen:
            pairs = np.array(list(unseen))
            evidence, accepted = self._verifier.verify(pairs, np.array(list(unseen.values())))
            self._rows |= dict.fromkeys(unseen)
            self._learn(Links(pairs[accepted], evidence[accepted]))
        return [[row for pair in star if (row := self._rows[pair]) is not None] for star in spokes]

    def _reasons(self, star: list[int]) -> list[str]:
        """What decides for the original against each of its copies."""
        leads = -self._leads[star]
        deciding = leads[leads.max(axis=1) > 0].argmax(axis=1).tolist()
        return [reason for number, reason in enumerate(REASONS) if number in deciding]


def _joined(first: Links, second: Links) -> Links:
    return Links(*(np.concatenate(values) for values in zip(first, second, strict=True)))
