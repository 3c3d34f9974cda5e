"""The rule for bad inputs in a batch: they raise, unless the caller asked to skip them."""

from collections.abc import Sequence

from .errors import EarmarkError

_MOST_NAMED = 20


def raise_unless_skipping(problems: Sequence[str], skip_bad: bool) -> None:
    """Raise one error that names the bad inputs, if there are any and they are not to be skipped."""
    if skip_bad or not problems:
        return
    lines = list(dict.fromkeys(problems))
    if len(lines) > _MOST_NAMED:
        lines = [*lines[:_MOST_NAMED], f"and {len(lines) - _MOST_NAMED:,} more"]
    raise EarmarkError("\n".join(lines))
