"""When a recording began, by the recorder's clock."""

import re
from datetime import datetime
from pathlib import Path

from . import riff

_DATE = r"(?P<year>(?:19|20)\d\d)\D?(?P<month>\d\d)\D?(?P<day>\d\d)"
_TIME = r"(?P<hour>\d\d)\D?(?P<minute>\d\d)\D?(?P<second>\d\d)"

# Recorded at 14:05:09 31/08/2023
_AUDIOMOTH_COMMENT = re.compile(rf"Recorded at {_TIME}(?:\.\d+)? (?P<day>\d\d)/(?P<month>\d\d)/(?P<year>\d{{4}})")
# 2023-08-3114:05:09
_BWF_ORIGINATION = re.compile(_DATE + _TIME)
# 20230831_140509, or SM4_2023-08-31T14-05-09
_DATED_NAME = re.compile(rf"(?<!\d){_DATE}(?:\D| at )?{_TIME}(?!\d)")
# 7817.230831140509
_SOUNDTRAP_NAME = re.compile(rf"^\d+\.(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d){_TIME}$")

_BEXT_DATE_AND_TIME = slice(320, 338)  # the OriginationDate and OriginationTime fields of a bext chunk


def start_time(path: Path, comment: str) -> datetime | None:
    """Return the time at which a recording began, or None if it is not known.

    An AudioMoth `comment` is trusted most, then a Broadcast Wave (BWF) header, and then the file's name.
    """
    return (
        _find_time(_AUDIOMOTH_COMMENT, comment)
        or _find_time(_BWF_ORIGINATION, _bwf_origination(path))
        or _find_time(_DATED_NAME, path.stem)
        or _find_time(_SOUNDTRAP_NAME, path.stem)
    )


def _bwf_origination(path: Path) -> str:
    """Return the text of the date and time in a file's BWF header, which is empty if it has none."""
    layout = riff.read_layout(path)
    if layout is None or b"bext" not in layout.chunks:
        return ""
    return layout.chunks[b"bext"][_BEXT_DATE_AND_TIME].decode("latin-1")


def _find_time(pattern: re.Pattern[str], text: str) -> datetime | None:
    """Return the time given by the first match in `text`, or None if there is no match or it is no real date."""
    match = pattern.search(text)
    if match is None:
        return None
    year = int(match["year"])
    if year < 100:
        year += 2000
    try:
        return datetime(
            year,
            int(match["month"]),
            int(match["day"]),
            int(match["hour"]),
            int(match["minute"]),
            int(match["second"]),
        )
    except ValueError:
        return None
