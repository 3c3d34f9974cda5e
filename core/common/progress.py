"""The handle through which a long job reports its progress and is cancelled."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from .errors import Cancelled

T = TypeVar("T")


class Progress:
    """A handle through which a long job reports its progress, and through which it can be cancelled.

    Pass one as the `progress` argument of any function that takes it. After `cancel`, that function raises
    `Cancelled` at its next report.

    Parameters
    ----------
    report : callable, optional
        Called as ``report(fraction, text)`` on the job's thread. `fraction` runs from 0 to 1. `text` names the
        current step, and may be empty.

    Examples
    --------
    >>> progress = em.Progress(lambda fraction, text: print(f"{fraction:.0%} {text}"))
    >>> em.write_demo("more sounds", per_class=1, progress=progress)
    0% Making synthetic sounds
    33% Making synthetic sounds
    67% Making synthetic sounds
    3
    """

    def __init__(self, report: Callable[[float, str], None] | None = None) -> None:
        self._report = report
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        """Whether the job has been asked to stop."""
        return self._cancelled.is_set()

    def cancel(self) -> None:
        """Ask the job to stop. Any thread may call this."""
        self._cancelled.set()

    def check(self) -> None:
        """Raise `Cancelled` if the job has been asked to stop."""
        if self.cancelled:
            raise Cancelled

    def update(self, fraction: float, text: str = "") -> None:
        """Report that `fraction` of the job is done, or raise `Cancelled` if it has been asked to stop."""
        self.check()
        if self._report is not None:
            self._report(fraction, text)

    def part(self, start: float, end: float, text: str = "") -> "Progress":
        """Return a handle for one step of this job, whose range of 0 to 1 is reported as `start` to `end`.

        `text` is reported whenever the step gives no text of its own. Cancelling either handle cancels both.
        """

        def report(step_fraction: float, step_text: str) -> None:
            self.update(start + step_fraction * (end - start), step_text or text)

        return self._child(report)

    def quiet(self) -> "Progress":
        """Return a handle that is cancelled with this one but reports nothing, for steps that run in parallel."""
        return self._child(None)

    def each(self, items: Sequence[T], text: str = "") -> Iterator[T]:
        """Yield the items, and before each one report the fraction that is done."""
        for index, item in enumerate(items):
            self.update(index / len(items), text)
            yield item

    def _child(self, report: Callable[[float, str], None] | None) -> "Progress":
        """Return a new handle that shares this one's cancellation."""
        child = Progress(report)
        child._cancelled = self._cancelled
        return child


class _SilentProgress(Progress):
    """The default handle. Unrelated jobs share it, so neither it nor a step made from it can cancel the others."""

    def cancel(self) -> None:
        """Do nothing."""

    def _child(self, report: Callable[[float, str], None] | None) -> Progress:
        return Progress()


SILENT: Progress = _SilentProgress()
