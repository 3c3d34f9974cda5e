"""The errors that an operator is meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class EarmarkError(Exception):
    """Bad input or a failed write. The message names the thing and the cause."""


class UsageError(EarmarkError):
    """A method, setting or option that does not exist, or a value out of range."""


class Cancelled(Exception):
    """Raised inside a job whose progress handle was cancelled."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Start the message of any expected error inside the block with its subject, usually a file."""
    try:
        yield
    except OSError as error:
        raise EarmarkError(f"{subject}: {(error.strerror or str(error)).lower()}") from error
    except EarmarkError as error:
        raise type(error)(f"{subject}: {error}") from error
