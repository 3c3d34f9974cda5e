"""Formatting numbers and lists for messages."""

from collections.abc import Sequence


def counted(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun, such as "1 file" or "2,000 files". `many` gives an irregular plural."""
    if number == 1:
        return f"{number} {one}"
    plural = many or f"{one}s"
    return f"{number:,} {plural}"


def clock(seconds: float, decimals: int = 0) -> str:
    """Return seconds as m:ss, or as h:mm:ss from an hour up, with `decimals` digits after the point."""
    total_minutes, remainder = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(total_minutes), 60)
    width = len("00.") + decimals if decimals else len("00")
    seconds_text = f"{remainder:0{width}.{decimals}f}"
    if hours:
        return f"{hours}:{minutes:02}:{seconds_text}"
    return f"{minutes}:{seconds_text}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Return the first `most` names in quotes, followed by a count of any that are left out."""
    shown = ", ".join(f"'{name}'" for name in names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most:,} more"
    return shown
