"""Exporting tokens as a Raven, Audacity or TextGrid label file for each recording."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from ...audio.channels import channel_with_sound
from ...common.files import refuse_existing, safe_name, write_bytes
from ...common.parallel import map_skipping
from ...common.progress import Progress
from ...dataset.recording import Recording
from ...dataset.token import Token
from ..formats.entry import Entry, TokenRow
from ..formats.headed import raven_text
from ..formats.headless import audacity_text
from ..formats.textgrid import textgrid_text

LabelFormat = Literal["raven", "audacity", "textgrid"]

_SUFFIXES = {"raven": ".Table.1.selections.txt", "audacity": ".txt", "textgrid": ".TextGrid"}
_MOST_STEM_BYTES = 200  # leaves room for the suffix in a file name of 255 bytes
_DIGEST_FOLDER_LENGTH = 16  # as for the folders in a project's audio/


def write_label_files(
    rows: Sequence[TokenRow],
    recordings: Sequence[Recording],
    kind: LabelFormat,
    folder: Path,
    *,
    overwrite: bool,
    problems: list[str],
    progress: Progress,
) -> list[Path]:
    """Write a label file for each of `recordings` and for each other recording that has tokens.

    Return the paths that were written. A recording whose file cannot be written is named in `problems`.
    """
    rows_by_recording: dict[Recording, list[TokenRow]] = {recording: [] for recording in recordings}
    for token, entry in sorted(rows, key=_start_of):
        rows_by_recording.setdefault(token.recording, []).append((token, entry))
    paths = _label_paths(rows_by_recording, folder, _SUFFIXES[kind])
    if not overwrite:
        for path in paths.values():
            refuse_existing(path)

    def write(recording: Recording) -> Path:
        text = _label_text(recording, rows_by_recording[recording], kind)
        write_bytes(paths[recording], text.encode(), overwrite)
        return paths[recording]

    return [path for _, path in map_skipping(write, list(paths), problems, progress)]


def _label_paths(recordings: Iterable[Recording], folder: Path, suffix: str) -> dict[Recording, Path]:
    """Name each recording's label file after it. Recordings that share a name get a subfolder each."""
    stems = {recording: safe_name(Path(recording.name).stem, _MOST_STEM_BYTES) for recording in recordings}
    stem_counts = Counter(stem.casefold() for stem in stems.values())
    paths = {}
    for recording, stem in stems.items():
        parent = folder
        if stem_counts[stem.casefold()] > 1:
            parent = folder / safe_name(recording.digest, _DIGEST_FOLDER_LENGTH)
        paths[recording] = parent / (stem + suffix)
    return paths


def _label_text(recording: Recording, rows: Sequence[TokenRow], kind: LabelFormat) -> str:
    """Return the contents of one recording's label file."""
    if kind == "raven":
        entries = [_with_explicit_channel(token, entry) for token, entry in rows]
        return raven_text(entries, recording.rate)
    entries = [entry for _, entry in rows]
    if kind == "audacity":
        return audacity_text(entries)
    return textgrid_text(entries, recording.duration)


def _with_explicit_channel(token: Token, entry: Entry) -> Entry:
    """Give a multichannel token that has no channel the one with its sound, because every Raven selection names one."""
    if token.channel is None and token.recording.channels > 1:
        return entry._replace(channel=channel_with_sound(token.frames(), token.recording.rate))
    return entry


def _start_of(row: TokenRow) -> float:
    token, _ = row
    return token.start
