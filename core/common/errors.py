"""The errors that an operator is meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class EarmarkError(Exception):
    """The error that Earmark raises for bad input or a failed write.

    Its message names the file or other thing at fault, and gives the cause. It is fit to show to a user.

    Examples
    --------
    >>> try:
    ...     em.read_clip("missing.wav")
    ... except em.EarmarkError as error:
    ...     print(error)
    missing.wav: no such file or directory
    """


class UsageError(EarmarkError):
    """Raised for a method, setting or option that does not exist, or a value that is out of range."""


class Cancelled(Exception):
    """Raised inside a job whose `Progress` has been cancelled.

    Examples
    --------
    >>> progress = em.Progress()
    >>> progress.cancel()
    >>> try:
    ...     em.load("sounds", progress=progress)
    ... except em.Cancelled:
    ...     print("stopped")
    stopped
    """


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put `subject`, usually a file name, before the message of any `EarmarkError` raised in the block.

    An `OSError` is turned into an `EarmarkError` and named in the same way.
    """
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        raise EarmarkError(f"{subject}: {cause.lower()}") from error
    except EarmarkError as error:
        error_type = type(error)
        raise error_type(f"{subject}: {error}") from error
