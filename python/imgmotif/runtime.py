"""Where work runs: threads, vector instructions and progress."""

from __future__ import annotations

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeAlias, TypeVar

from imgmotif import _core
from imgmotif.checks import whole_number

T = TypeVar("T")
R = TypeVar("R")

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Told the stage's name, how much of it is done, and its total if that is known."""

MOST_THREADS = 1024


def vector_levels() -> list[str]:
    """The vector instruction sets that this processor runs, slowest first."""
    return _core.vector_levels()


def vector_level() -> str:
    """The vector instruction set in use."""
    return _core.vector_level()


def set_vector_level(level: str) -> None:
    """Use another of `vector_levels()`, for the whole process. Results stay the same."""
    _core.set_vector_level(level)


def thread_count(threads: int | None) -> int:
    # Asked at each call, so that OMP_NUM_THREADS and threadpoolctl both work.
    if threads is None:
        return min(_core.default_threads(), MOST_THREADS)
    return whole_number("threads", threads, 1, MOST_THREADS)


class Job:
    """The resources of one call."""

    def __init__(self, threads: int | None = None, progress: Progress | None = None) -> None:
        self.threads = thread_count(threads)
        self._progress = progress

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if self._progress is not None:
            self._progress(stage, done, total)

    def map(self, work: Callable[[T], R], inputs: Iterable[T], *, batch: int = 1) -> Iterator[R]:
        """Like `map`, in parallel, reading only a few batches ahead of the results."""
        if self.threads == 1:
            yield from map(work, inputs)
            return
        abandoned = threading.Event()

        def run(values: list[T]) -> list[R]:
            return [work(value) for value in values if not abandoned.is_set()]

        pending: deque[Future[list[R]]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                for values in _growing_batches(inputs, batch, self.threads):
                    pending.append(pool.submit(run, values))
                    if len(pending) > 2 * self.threads:
                        yield from pending.popleft().result()
                while pending:
                    yield from pending.popleft().result()
            finally:
                abandoned.set()


def _growing_batches(inputs: Iterable[T], largest: int, workers: int) -> Iterator[list[T]]:
    """Batches start small, so that a few slow inputs are still shared out evenly."""
    remaining = iter(inputs)
    taken = 0
    while values := list(itertools.islice(remaining, min(largest, 1 + taken // (16 * workers)))):
        taken += len(values)
        yield values
