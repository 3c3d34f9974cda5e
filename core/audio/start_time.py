"""When a recording began, by the recorder's clock."""

import re
from datetime import datetime
from pathlib import Path

from . import riff

_DATE = r"(?P<year>(?:19|20)\d\d)\D?(?P<month>\d\d)\D?(?P<day>\d\d)"
_TIME = r"(?P<hour>\d\d)\D?(?P<minute>\d\d)\D?(?P<second>\d\d)"
_BROADCAST = re.compile(_DATE + _TIME)
_AUDIOMOTH = re.compile(rf"Recorded at {_TIME}(?:\.\d+)? (?P<day>\d\d)/(?P<month>\d\d)/(?P<year>\d{{4}})")
_NAMED = re.compile(rf"(?<!\d){_DATE}(?:\D| at )?{_TIME}(?!\d)")
_SOUNDTRAP = re.compile(rf"^\d+\.(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d){_TIME}$")


def start_time(path: Path, comment: str) -> datetime | None:
    """From an AudioMoth comment, the BWF header or the file's name, in that order of trust."""
    layout = riff.read_layout(path)
    origination = layout.chunks.get(b"bext", b"")[320:338].decode("latin-1") if layout else ""
    clues = (_AUDIOMOTH, comment), (_BROADCAST, origination), (_NAMED, path.stem), (_SOUNDTRAP, path.stem)
    for pattern, text in clues:
        if match := pattern.search(text):
            year, *rest = (int(match[part]) for part in ("year", "month", "day", "hour", "minute", "second"))
            try:
                return datetime(year + 2000 * (year < 100), *rest)  # pyright: ignore[reportArgumentType]
            except ValueError:
                continue  # digits that only looked like a date
    return None
