"""One plain handle through which a long job reports and is cancelled."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from .errors import Cancelled

T = TypeVar("T")


class Progress:
    """`report(fraction, text)` is called on the job's thread; `cancel` may be called from any."""

    def __init__(self, report: Callable[[float, str], None] | None = None) -> None:
        self._report = report
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def update(self, fraction: float, text: str = "") -> None:
        self.check()
        if self._report:
            self._report(fraction, text)

    def part(self, start: float, end: float, text: str = "") -> "Progress":
        """A handle for the stretch of this job from `start` to `end`, cancelled along with it."""
        part = Progress(lambda done, detail: self.update(start + done * (end - start), detail or text))
        part._cancelled = self._cancelled
        return part

    def quiet(self) -> "Progress":
        """A handle that only cancels, for steps that run side by side."""
        quiet = Progress()
        quiet._cancelled = self._cancelled
        return quiet

    def each(self, items: Sequence[T], text: str = "") -> Iterator[T]:
        for index, item in enumerate(items):
            self.update(index / len(items), text)
            yield item


SILENT = Progress()
