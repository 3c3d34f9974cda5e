"""Running independent jobs on all cores. Threads suffice, because kernels, FFTs and decoders release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from .errors import EarmarkError
from .progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

_QUEUED_PER_WORKER = 4  # bounds the memory held by results that have not been read yet
_THREAD_NAME = "earmark"


# glibc hands freed memory back to the system until it has seen a large block freed; see M_MMAP_THRESHOLD in mallopt(3).
# Without this, threads that make arrays of a few megabytes in a loop spend a third of their time on page faults.
bytes(30 * 2**20)


class _ThreadState(threading.local):
    """Each thread has its own copy of these values."""

    serial = False
    """Whether `parallel_map` must do its work on this thread, and start no pool."""


_this_thread = _ThreadState()


def cores() -> int:
    """Return the number of cores that this process may use."""
    get_affinity = getattr(os, "sched_getaffinity", None)  # macOS and Windows lack it
    if get_affinity is not None:
        return len(get_affinity(0))
    return os.cpu_count() or 1


class _BlasLimit:
    """Limits BLAS to one thread while it has any users. They are counted because the limit is process-wide."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limits: Any = None

    def acquire(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._limits = threadpool_limits(limits=1, user_api="blas")

    def release(self) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._limits.restore_original_limits()


_blas_limit = _BlasLimit()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Limit BLAS to one thread during the block, so that its threads do not compete with Earmark's own."""
    _blas_limit.acquire()
    try:
        yield
    finally:
        _blas_limit.release()


@contextmanager
def on_one_core() -> Iterator[None]:
    """Make `parallel_map` and BLAS serial during the block. This suits background work that nobody waits for."""
    was_serial = _this_thread.serial
    _this_thread.serial = True
    try:
        with serial_blas():
            yield
    finally:
        _this_thread.serial = was_serial


def _mark_thread_serial() -> None:
    _this_thread.serial = True


def parallel_map(work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT) -> Iterator[R]:
    """Yield `work(item)` for each item, in order. A pool of threads works a few items ahead of the caller.

    When called from one of a pool's own threads, or inside `on_one_core`, it does the work on the calling thread.
    """
    workers = min(cores(), len(items))
    if workers < 2 or _this_thread.serial:
        for item in progress.each(items):
            yield work(item)
        return

    with serial_blas():
        pool = ThreadPoolExecutor(workers, thread_name_prefix=_THREAD_NAME, initializer=_mark_thread_serial)
        lookahead = _QUEUED_PER_WORKER * workers
        pending: deque[Future[R]] = deque(pool.submit(work, item) for item in items[:lookahead])
        try:
            for index in progress.each(range(len(items))):
                if index + lookahead < len(items):
                    pending.append(pool.submit(work, items[index + lookahead]))
                yield pending.popleft().result()
        except KeyboardInterrupt:
            progress.cancel()  # otherwise Ctrl+C would wait for the running jobs to finish
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def prefetched(items: Iterator[T], depth: int = 8) -> Iterator[T]:
    """Yield the iterator's items, while another thread prefetches up to `depth` of them."""
    end: Any = object()
    with ThreadPoolExecutor(1, thread_name_prefix=_THREAD_NAME) as pool:
        pending = deque(pool.submit(next, items, end) for _ in range(depth))
        while True:
            item = pending.popleft().result()
            if item is end:
                return
            pending.append(pool.submit(next, items, end))
            yield item


def map_skipping(
    work: Callable[[T], R], items: Sequence[T], problems: list[str], progress: Progress = SILENT
) -> Iterator[tuple[T, R]]:
    """Yield `(item, work(item))` for each item, in order, working in parallel.

    An item for which `work` raises `EarmarkError` is skipped, and the message is appended to `problems`.
    """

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
