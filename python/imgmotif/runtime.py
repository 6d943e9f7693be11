"""Where work runs: threads, a cluster, vector instructions and progress."""

from __future__ import annotations

import functools
import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias, TypedDict, TypeVar

from imgmotif import _core
from imgmotif.checks import ArgumentError, flag, whole_number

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


class Running(TypedDict, total=False):
    """How a job runs."""

    max_pixels: int
    """Images with more pixels are skipped."""
    threads: int | None
    progress: Progress | None
    client: Any
    """A Dask `distributed.Client`, whose workers then do the heavy work."""
    exact: bool
    """Compare all pairs, however many there are."""


class Job:
    """The resources of one call."""

    def __init__(
        self,
        threads: int | None = None,
        progress: Progress | None = None,
        client: Any = None,
        exact: bool = False,
    ) -> None:
        self.threads, self.exact = thread_count(threads), flag("exact", exact)
        self._progress, self.client = progress, client
        if client is not None and not hasattr(client, "nthreads"):
            raise ArgumentError(f"client must be a Dask distributed.Client, not {client!r}")
        self.workers: int = (
            self.threads if client is None else max(sum(client.nthreads().values()), 1)
        )
        self.approximate = False
        """Whether a search has skipped pairs that are unlikely to be near."""
        self.notes: list[str] = []

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if self._progress is not None:
            self._progress(stage, done, total)

    def map(self, work: Callable[[T], R], inputs: Iterable[T], *, batch: int = 1) -> Iterator[R]:
        """Like `map`, on this machine's threads, reading only a few batches ahead."""
        if self.threads == 1:
            yield from map(work, inputs)
            return
        abandoned = threading.Event()

        def run(values: list[T]) -> list[R]:
            return [work(value) for value in values if not abandoned.is_set()]

        with ThreadPoolExecutor(self.threads) as pool:
            try:
                batches = _growing_batches(inputs, batch, self.threads)
                yield from _in_order(
                    (pool.submit(run, values) for values in batches), 2 * self.threads
                )
            finally:
                abandoned.set()

    def spread(self, work: Callable[[T], R], inputs: Iterable[T], *, batch: int = 1) -> Iterator[R]:
        """As `map`, but on the cluster if there is one. Each input must carry all that it needs."""
        if self.client is None:
            return self.map(work, inputs, batch=batch)
        import uuid

        futures = (
            # Wrapped, so that Dask does not search the inputs for tasks of its own.
            self.client.submit(
                functools.partial(_run_batch, work, values), key=f"imgmotif-{uuid.uuid4().hex}"
            )
            for values in _growing_batches(inputs, 4 * batch if batch > 1 else 1, 1)
        )
        return _in_order(futures, 3 * self.workers)


def _run_batch(work: Callable[[T], R], values: list[T]) -> list[R]:
    return [work(value) for value in values]


def _in_order(futures: Iterable[Future[list[R]]], ahead: int) -> Iterator[R]:
    pending: deque[Future[list[R]]] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield from pending.popleft().result()
    while pending:
        yield from pending.popleft().result()


def _growing_batches(inputs: Iterable[T], largest: int, workers: int) -> Iterator[list[T]]:
    """Batches start small, so that a few slow inputs are still shared out evenly."""
    remaining = iter(inputs)
    taken = 0
    while values := list(itertools.islice(remaining, min(largest, 1 + taken // (16 * workers)))):
        taken += len(values)
        yield values
