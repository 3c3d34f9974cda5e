"""Exporting tokens as WAV files in a folder for each class, with a manifest."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...audio.writer import write_wav
from ...common.files import refuse_existing, safe_name, write_bytes
from ...common.parallel import map_skipping
from ...common.progress import Progress
from ...dataset.recording import SYNTHETIC_COMMENT
from ...dataset.token import Token
from ..formats.entry import TokenRow
from ..formats.tables import csv_text

_GROUP_DIGEST_LENGTH = 6  # hex digits that tell apart the groups of recordings with the same name


class _ManifestRow(NamedTuple):
    """One clip's row in the manifest. The fields' names are the header."""

    file: str
    label: str
    low: float | None
    high: float | None
    group: str
    fold: str
    note: str
    status: str


def write_clips(
    rows: Sequence[TokenRow], folder: Path, *, overwrite: bool, problems: list[str], progress: Progress
) -> list[Path]:
    """Write a WAV file for each token and then manifest.csv, and return the paths that were written.

    The manifest keeps the exact labels, which a folder's name may not, and keeps the clips of one recording in one
    group. A token that cannot be written is named in `problems`, and has no row.
    """
    tokens = [token for token, _ in rows]
    names = _unique_names(tokens)
    manifest = folder / "manifest.csv"
    if not overwrite:
        for name in names:
            refuse_existing(folder / name)
        refuse_existing(manifest)
    clips_per_recording = Counter(token.recording.digest for token in tokens)

    def write(index: int) -> _ManifestRow:
        token, entry = rows[index]
        recording = token.recording
        comment = SYNTHETIC_COMMENT if recording.synthetic else ""
        write_wav(folder / names[index], token.clip(), overwrite, comment)
        group = token.group
        if not group and clips_per_recording[recording.digest] > 1:
            group = f"{recording.name} {recording.digest[:_GROUP_DIGEST_LENGTH]}"
        return _ManifestRow(
            file=names[index],
            label=token.label,
            low=token.low,
            high=token.high,
            group=group,
            fold=token.fold,
            note=token.note,
            status=entry.status,
        )

    written = [row for _, row in map_skipping(write, range(len(tokens)), problems, progress)]
    write_bytes(manifest, csv_text([_ManifestRow._fields, *written]).encode(), overwrite)
    clip_paths = [folder / row.file for row in written]
    return [*clip_paths, manifest]


def _unique_names(tokens: Sequence[Token]) -> list[str]:
    """Return each token's file name, relative to the export's folder. Repeats are numbered " (2)", " (3)" and so on.

    Names are compared without regard to case, as some file systems compare them.
    """
    names = []
    taken: set[str] = set()
    last_number: dict[str, int] = {}
    for token in tokens:
        base = _base_name(token)
        number = last_number.get(base.casefold(), 1)
        name = base
        while name.casefold() in taken:
            number += 1
            name = f"{base} ({number})"
        last_number[base.casefold()] = number
        taken.add(name.casefold())
        names.append(f"{name}.wav")
    return names


def _base_name(token: Token) -> str:
    """Return "class/stem" for a token, followed by its start in seconds unless it is its whole recording."""
    if token.label:
        class_folder = safe_name(token.label)
    elif token.is_background:
        class_folder = "_background"
    else:
        class_folder = "_unlabelled"
    stem = safe_name(Path(token.source or token.recording.name).stem)
    if token.is_whole_recording:
        return f"{class_folder}/{stem}"
    return f"{class_folder}/{stem} {token.start:.3f}"
