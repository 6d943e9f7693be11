"""What the library returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar, overload

from imgmotif.copies.transform import Transform
from imgmotif.files import Item, PathLike, Skipped
from imgmotif.scoring import Scores

T = TypeVar("T")
Record = dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Match(Item):
    """An item with its distance from the query, or from its group's representative."""

    distance: float

    @classmethod
    def of(cls, item: Item, distance: float) -> Match:
        return cls(**item.place(), distance=distance)


class _Listing(Sequence[T]):
    """A result that can be used as the list of its entries."""

    def _entries(self) -> Sequence[T]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._entries())

    def __iter__(self) -> Iterator[T]:
        return iter(self._entries())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self._entries()[index]


M = TypeVar("M", bound=Match)


@dataclass(frozen=True)
class Group(_Listing[M], Generic[M]):
    """Images that belong together, the representative first."""

    rank: int
    members: tuple[M, ...]

    @property
    def representative(self) -> M:
        return self.members[0]

    def _entries(self) -> Sequence[M]:
        return self.members

    def __repr__(self) -> str:
        return f"<Group {self.rank}: {len(self)} images like {self.representative.label!r}>"

    def _repr_html_(self) -> str:
        from imgmotif.output.pages import notebook_cell

        return notebook_cell(self)

    def to_dict(self) -> Record:
        path = self.representative.path
        return {
            "rank": self.rank,
            "representative": self.representative.index if path is None else str(path),
            "members": [to_json(member) for member in self.members],
        }


@dataclass(frozen=True, kw_only=True)
class Result:
    """What every result says of the job that made it."""

    COLUMNS: ClassVar[tuple[str, ...]]

    images: int
    """How many items were read."""
    skipped: Sequence[Skipped] = field(repr=False)
    settings: Mapping[str, Any] = field(repr=False)
    notes: Sequence[str] = field(default=(), repr=False)

    def to_dict(self) -> Record:
        """The result as `--format json` gives it."""
        return {
            "images": self.images,
            **self._findings(),
            "skipped": [to_json(entry) for entry in self.skipped],
            "settings": dict(self.settings),
            "notes": list(self.notes),
        }

    def save_report(self, path: PathLike) -> None:
        """Write one HTML file, with its pictures inside, that works offline."""
        from imgmotif.output.pages import report
        from imgmotif.output.saving import save_text

        save_text(Path(path), report(self))

    def _repr_html_(self) -> str:
        from imgmotif.output.pages import notebook_cell

        return notebook_cell(self)

    def records(self) -> list[Record]:
        """Flat rows with the same keys in each, ready for a data frame."""
        return [{key: row.get(key) for key in self.COLUMNS} for row in self._rows()]

    def _findings(self) -> Record:
        raise NotImplementedError

    def _rows(self) -> Iterator[Record]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Groups(Result, _Listing[Group[M]], Generic[M]):
    groups: tuple[Group[M], ...]
    featureless: Sequence[Item] = field(repr=False)
    """Solid colours and blank scans, which resemble nothing."""

    def _entries(self) -> Sequence[Group[M]]:
        return self.groups

    def _findings(self) -> Record:
        return {
            "groups": [group.to_dict() for group in self.groups],
            "featureless": [to_json(item) for item in self.featureless],
        }

    def _rows(self) -> Iterator[Record]:
        for group in self.groups:
            for place, member in enumerate(group):
                yield {"rank": group.rank, "representative": place == 0, **to_row(member)}


PLACE_COLUMNS = ("index", "page", "frame", "left", "top", "right", "bottom")


@dataclass(frozen=True, kw_only=True)
class Motifs(Groups[Match]):
    """The motifs of a collection, those with the most members first."""

    COLUMNS = ("rank", "path", "distance", "representative", *PLACE_COLUMNS)

    closest_pair: tuple[Match, Match] | None = field(repr=False)
    """The two most alike items; the second holds the distance between them."""

    def _findings(self) -> Record:
        pair = self.closest_pair and [to_json(match) for match in self.closest_pair]
        return {**super()._findings(), "closest_pair": pair}


@dataclass(frozen=True, slots=True, kw_only=True)
class Copy(Match):
    """A member of a group of copies, and how it stands to the group's representative."""

    relation: str
    """One of "representative", "same bytes", "same pixels" and "edited"."""
    description: str
    """The same in plain words; for the representative, why it was chosen."""
    action: str
    """One of "keep", "redundant" and "review". Nothing is ever deleted for you."""
    overlap: float
    """The share of the representative that it shows."""
    transform: Transform
    width: int
    height: int
    side: str | None = None
    """With `against`, whether it is from "images" or from "against"."""


@dataclass(frozen=True, kw_only=True)
class Copies(Groups[Copy]):
    """Groups of files that are the same picture, those with the most members first."""

    COLUMNS = (
        *("rank", "path", "action", "relation", "description", "overlap", "distance"),
        *("representative", "width", "height", "side", *PLACE_COLUMNS[:3]),
    )

    leaks: Mapping[str, int] | None = None
    """With `against`: how many of "images" and of "against" there are, and how many "_leaked"."""

    def _findings(self) -> Record:
        return super()._findings() | ({} if self.leaks is None else {"leaks": dict(self.leaks)})


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Match):
    """One of a query's results."""

    rank: int
    query: Item


@dataclass(frozen=True, kw_only=True)
class Hits(Result, _Listing[Hit]):
    """The results of a search: query after query, each one's best first."""

    COLUMNS = ("query", "rank", "path", "distance", *PLACE_COLUMNS)

    matches: tuple[Hit, ...]
    queries: Sequence[Item] = field(repr=False)

    def by_query(self) -> list[tuple[Item, list[Hit]]]:
        found: dict[Item, list[Hit]] = {query: [] for query in self.queries}
        for hit in self.matches:
            found[hit.query].append(hit)
        return list(found.items())

    def _entries(self) -> Sequence[Hit]:
        return self.matches

    def _findings(self) -> Record:
        return {
            "queries": [to_json(query) for query in self.queries],
            "matches": [to_json(hit) | {"query": hit.query.label} for hit in self.matches],
        }

    def _rows(self) -> Iterator[Record]:
        return (to_row(hit) | {"query": hit.query.label} for hit in self.matches)


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result, _Listing[Scores]):
    """How each method did on labelled images, a row for each distortion, method and measure."""

    COLUMNS = Scores.SUMMARY

    scores: tuple[Scores, ...]
    classes: Mapping[str, int] = field(repr=False)
    """The number of images in each."""

    def _entries(self) -> Sequence[Scores]:
        return self.scores

    def _findings(self) -> Record:
        return {"classes": dict(self.classes), "scores": self.records()}

    def _rows(self) -> Iterator[Record]:
        return (vars(row) for row in self.scores)


def to_json(item: Item) -> Record:
    values = {name: getattr(item, name) for name in item.__dataclass_fields__ if name != "image"}
    given = {name: value for name, value in values.items() if value is not None}
    if "transform" in given:
        given["transform"] = given["transform"]._asdict()
    return {**given, "path": None if item.path is None else str(item.path)}


def to_row(item: Item) -> Record:
    return to_json(item) | dict(zip(PLACE_COLUMNS[3:], item.box or (), strict=False))
