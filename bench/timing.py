"""Times our code beside a peer's, in turns, so that both see the same machine."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from threadpoolctl import threadpool_limits


class Race(NamedTuple):
    work: str
    peer_name: str
    peer: Callable[[], object]
    ours: Callable[[int], object]
    """Takes the number of threads."""
    target: float | None
    peer_share: float = 1.0
    """The share of our work that a slow peer is given."""


def best_times(calls: Sequence[Callable[[], object]], seconds: float) -> list[float]:
    """The fastest of at least three rounds; noise only ever adds time."""
    best = [math.inf] * len(calls)
    deadline = time.perf_counter() + seconds
    rounds = 0
    while rounds < 3 or time.perf_counter() < deadline:
        for index, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[index] = min(best[index], time.perf_counter() - start)
        rounds += 1
    return best


def run(races: Iterable[Race], seconds: float) -> None:
    print("| Work | Peer | Peer's time | Ours | Ratio | Target | Two threads |")
    print("|---|---|---|---|---|---|---|")
    for race in races:
        race.peer()  # Some peers compile, or load their thread pools, on the first call.
        with threadpool_limits(1):
            peer, one, two = best_times(
                [race.peer, lambda race=race: race.ours(1), lambda race=race: race.ours(2)], seconds
            )
        peer /= race.peer_share
        target = f"{race.target:g}×" if race.target else ""
        print(
            f"| {race.work} | {race.peer_name} | {peer * 1e3:,.1f} ms | {one * 1e3:,.2f} ms "
            f"| {peer / one:,.1f}× | {target} | {one / two:.2f}× |",
            flush=True,
        )
