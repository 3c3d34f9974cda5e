"""Independent jobs across all cores. The kernels, FFTs and decoders release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from .errors import EarmarkError
from .progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

_thread = threading.local()


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class _SerialBlas:
    """BLAS's own threads would fight a pool's. The limit is process-wide, so its users are counted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limits: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._limits = threadpool_limits(1, "blas")
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limits.restore_original_limits()


serial_blas = _SerialBlas()


@contextmanager
def on_one_core() -> Iterator[None]:
    """For work that nobody is waiting for."""
    before, _thread.pooled = getattr(_thread, "pooled", False), True
    try:
        with serial_blas():
            yield
    finally:
        _thread.pooled = before


def parallel_map(work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT) -> Iterator[R]:
    """`work` of each item, in order, a few items ahead of the reader. Inside a pool it runs in place."""
    workers = min(cores(), len(items))
    if workers < 2 or getattr(_thread, "pooled", False):
        yield from map(work, progress.each(items))
        return
    with serial_blas():
        pool = ThreadPoolExecutor(workers, "earmark", lambda: setattr(_thread, "pooled", True))
        lead = 4 * workers
        waiting: deque[Future[R]] = deque(pool.submit(work, item) for item in items[:lead])
        try:
            for index in progress.each(range(len(items))):
                if index + lead < len(items):
                    waiting.append(pool.submit(work, items[index + lead]))
                yield waiting.popleft().result()
        except KeyboardInterrupt:
            if progress is not SILENT:
                progress.cancel()  # or Ctrl+C would wait for the jobs under way
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def ahead(items: Iterator[T], depth: int = 8) -> Iterator[T]:
    """The items, made on another thread a few ahead of their use."""
    with ThreadPoolExecutor(1, "earmark") as pool:
        waiting = deque(pool.submit(lambda: list(islice(items, 1))) for _ in range(depth))
        while made := waiting.popleft().result():
            waiting.append(pool.submit(lambda: list(islice(items, 1))))
            yield made[0]


def map_skipping(
    work: Callable[[T], R], items: Sequence[T], problems: list[str], progress: Progress = SILENT
) -> Iterator[tuple[T, R]]:
    """Each item with its result. A bad item adds its message to `problems` and spoils no other."""

    def attempt(item: T) -> R | EarmarkError:
        try:
            return work(item)
        except EarmarkError as error:
            return error

    for index, result in enumerate(parallel_map(attempt, items, progress)):
        if isinstance(result, EarmarkError):
            problems.append(str(result))
        else:
            yield items[index], result
