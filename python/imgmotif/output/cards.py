"""What a page shows of each result: galleries of cards, cut down to what opens quickly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from imgmotif.files import Item
from imgmotif.output.results import Copy, Group, Match
from imgmotif.output.text import count, size_of
from imgmotif.output.thumbnails import Thumbnails, source_of


class Inset(NamedTuple):
    """Another picture, with the part that a card shows outlined on it."""

    address: str
    size: tuple[int, int]
    points: str
    meaning: str


class Card(NamedTuple):
    item: Item
    address: str | None
    caption: str
    lead: bool
    inset: Inset | None

    @property
    def name(self) -> str:
        item = Item(**self.item.place() | {"box": None})  # The inset shows that.
        return item.label if item.path is None else item.label.removeprefix(f"{item.path.parent}/")


class Gallery(NamedTuple):
    title: str
    detail: str
    cards: list[Card]
    left_out: int
    rank: int | None = None


def of_group(group: Group[Any], thumbnails: Thumbnails, most: int) -> Gallery:
    kind = "Group" if isinstance(group.representative, Copy) else "Motif"
    cards = [card(member, group.representative, thumbnails) for member in group[:most]]
    return Gallery(
        f"{kind} {group.rank}", size_of(group), cards, len(group) - len(cards), group.rank
    )


def of_query(query: Item, hits: Sequence[Match], thumbnails: Thumbnails, most: int) -> Gallery:
    cards = [card(item, query, thumbnails) for item in (query, *hits[:most])]
    return Gallery(
        f"Like {cards[0].name}",
        count(len(hits), "match", "matches"),
        cards,
        max(len(hits) - most, 0),
    )


def card(item: Item, lead: Item, thumbnails: Thumbnails) -> Card:
    if isinstance(item, Copy):
        caption = item.description
    elif item is lead:
        caption = "representative" if isinstance(item, Match) else "query"
    else:
        caption = f"distance {item.distance:.3g}" if isinstance(item, Match) else ""
    return Card(
        item, thumbnails.address(item), caption, item is lead, _inset(item, lead, thumbnails)
    )


def _inset(item: Item, lead: Item, thumbnails: Thumbnails) -> Inset | None:
    if item.box is not None:
        whole, meaning = source_of(item), "Where it is on its sheet"
        thumbnail = thumbnails.get(whole)
        size, corners = thumbnail.size if thumbnail else (1, 1), _corners(*item.box)
    elif isinstance(item, Copy) and isinstance(lead, Copy) and item.relation == "edited":
        whole, meaning = lead, "The part of the representative that it shows"
        matrix = np.reshape(item.transform.matrix, (2, 3))
        own = _corners(0, 0, item.width, item.height) - matrix[:, 2]
        size, corners = (lead.width, lead.height), np.linalg.solve(matrix[:, :2], own.T).T
    else:
        return None
    address = thumbnails.address(whole)
    return (
        Inset(address, size, " ".join(f"{x:.0f},{y:.0f}" for x, y in corners), meaning)
        if address
        else None
    )


def _corners(left: int, top: int, right: int, bottom: int) -> Any:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)
