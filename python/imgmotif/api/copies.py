"""Which files are the same picture, and how they differ."""

from __future__ import annotations

import functools
import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Unpack

import numpy as np

from imgmotif import checks
from imgmotif.api.describing import Inputs, Run
from imgmotif.copies import relation
from imgmotif.copies.families import Families, link
from imgmotif.copies.gallery import Gallery
from imgmotif.copies.identity import Identity
from imgmotif.copies.records import Fingerprint
from imgmotif.copies.relation import Relation
from imgmotif.copies.verifier import Verifier
from imgmotif.descriptors.collection import Collection, Describer, Description
from imgmotif.files import Skipped
from imgmotif.output.results import Copies, Copy, Group
from imgmotif.runtime import Job, Running

_SAME_BYTES = Relation("same bytes", "same bytes", True)
_SAME_PIXELS = Relation("same pixels", "same pixels", True)


def find_copies(
    images: Inputs,
    *,
    against: Inputs | None = None,
    top: int | None = None,
    **running: Unpack[Running],
) -> Copies:
    """Groups of images that are the same picture, however edited, the largest first.

    With `against`, only groups that have members in both collections are given.
    """
    run = Run(**running)
    if top is not None:
        checks.whole_number("top", top, 1)
    collection, others = _fingerprints(run, images, against)
    gallery = Gallery(collection, run.max_pixels)
    groups = _groups(gallery, run.job, others)
    leaks = None
    if against is not None:
        groups = [g for g in groups if len({index >= others for index, _ in g}) == 2]
        leaked = [index >= others for group in groups for index, _ in group]
        leaks = {
            "images": len(collection) - others,
            "images_leaked": leaked.count(True),
            "against": others,
            "against_leaked": leaked.count(False),
        }
    return Copies(
        images=len(collection),
        groups=tuple(
            Group(rank, tuple(_members(gallery, group, None if against is None else others)))
            for rank, group in enumerate(groups[:top], 1)
        ),
        leaks=leaks,
        featureless=[collection.items[i] for i in np.flatnonzero(collection.featureless).tolist()],
        notes=run.job.notes,
        skipped=collection.skipped,
        settings={"method": Fingerprint.name, "against": against is not None},
    )


def _fingerprints(run: Run, images: Inputs, against: Inputs | None) -> tuple[Collection, int]:
    """Both collections as one, `against` first, and how many items that has."""
    describer = Describer(Fingerprint(), max_pixels=run.max_pixels)
    # Verifying goes back to the pixels, so even a stream's images have to be held.
    own = run.results(images, describer, hold=True)
    if against is None:
        return Collection.from_results(own, describer), 0
    sides = _apart([list(run.results(against, describer, hold=True)), list(own)], run.job)
    count = sum(isinstance(result, Description) for result in sides[0])
    return Collection.from_results(itertools.chain(*sides), describer), count


def _apart(sides: list[list[Description | Skipped]], job: Job) -> list[list[Description | Skipped]]:
    """A collection that lies inside the other is taken out of it, or it would match itself.

    Any other file that is named on both sides is a leak.
    """
    paths = [[(r if isinstance(r, Skipped) else r.item).path for r in side] for side in sides]
    if not all(side and all(side) for side in paths):
        return sides
    folder = functools.cache(os.path.realpath)
    places = [[os.path.join(folder(p.parent), p.name) for p in side if p] for side in paths]
    files = [{os.path.realpath(p) if os.path.islink(p) else p for p in side} for side in places]
    for outer, inner in ((0, 1), (1, 0)):
        if files[inner] < files[outer] and (shared := set(places[inner]) & set(places[outer])):
            kept = (place not in shared for place in places[outer])
            sides[outer] = list(itertools.compress(sides[outer], kept))
            job.notes.append(
                "one collection lies inside the other, and was checked against the rest"
            )
    return sides


def _groups(gallery: Gallery, job: Job, others: int) -> list[list[tuple[int, Relation]]]:
    """Each group's items with their relations, the representative first."""
    if not gallery.items:
        return []
    identity, verifier = Identity(gallery, job, others), Verifier(gallery, job)
    twins = {items[0]: items for items in identity.sets()}
    pictures = np.array([i for i in twins if not gallery.facts["featureless"][i]], np.int64)
    families = Families(gallery, link(gallery, pictures, verifier, job), verifier, job)
    links, reasons = families.links, families.reasons
    relations = relation.edited(gallery, links, job)

    # One picture in two formats is reduced in two ways, so only now do the two meet.
    sizes = gallery.sizes[links.pairs]
    close = (sizes[:, 0] == sizes[:, 1]).all(axis=1) & (links.evidence["agreement"] > 0.995)
    close &= np.abs(links.evidence["map"] - np.eye(2, 3)).max(axis=(1, 2)) < 0.01
    close &= links.evidence["tone_change"] < 1
    close &= gallery.facts["jpeg"][links.pairs].sum(axis=1) < 2
    rows = np.flatnonzero(close)
    for row in itertools.compress(rows, identity.same_pixels(links.pairs[rows])):
        relations[row] = _SAME_PIXELS

    copies: dict[int, list[tuple[int, Relation]]] = defaultdict(list)
    for (original, copy), found in zip(links.pairs.tolist(), relations, strict=True):
        copies[original] += [(twin, found) for twin in twins.pop(copy)]
    groups = []
    for original, (_, *same) in twins.items():
        if same or original in copies:
            why = ", ".join(reasons.get(original, [])) if original in copies else ""
            head = Relation("representative", why or "as good as any of its copies", False)
            exact = [
                (i, _SAME_BYTES if identity.same_bytes(original, i) else _SAME_PIXELS) for i in same
            ]
            edited = sorted(copies.get(original, []), key=lambda member: member[1].distance)
            groups.append([(original, head), *exact, *edited])
    return sorted(groups, key=len, reverse=True)


def _members(
    gallery: Gallery, group: list[tuple[int, Relation]], others: int | None
) -> Iterator[Copy]:
    kept = gallery.file_status(group[0][0])
    for index, found in group:
        item = gallery.items[index]
        # A file may hold more than was compared: other pages or frames, bits, or transparency.
        partial = item.page is not None or item.frame is not None or gallery.facts["deep"][index]
        redundant = found.redundant and (found is _SAME_BYTES or not partial)
        if gallery.facts["tagged"][index] > gallery.facts["tagged"][group[0][0]]:
            redundant = False
        # With `against`, a file can meet a link to itself, which would break if it were deleted.
        if redundant and others is not None and kept and (status := gallery.file_status(index)):
            redundant = not os.path.samestat(kept, status)
        yield Copy(
            **item.place(),
            distance=found.distance,
            relation=found.name,
            description=found.description,
            action="keep" if index == group[0][0] else "redundant" if redundant else "review",
            overlap=found.overlap,
            transform=found.transform,
            width=int(gallery.facts["width"][index]),
            height=int(gallery.facts["height"][index]),
            side=None if others is None else "images" if index >= others else "against",
        )
