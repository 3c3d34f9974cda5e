"""The operator's edits of recordings. The audio itself is never altered."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..common.words import counted
from ..dataset.recording import Recording, describe, identify
from .audio_store import copy_in
from .folders import audio_files
from .project import Project
from .transaction import Edit

_LENGTH_ALLOWANCE = 0.01  # a compressed file's header may claim this share more frames than it holds


def calibrate(
    project: Project, ids: Sequence[int], full_scale_db: float | None, reference_micropascals: float
) -> None:
    """Say what sound pressure level a sample value of 1 stands for. None goes back to dBFS."""
    with project.edit(f"Calibrate {counted(len(ids), 'recording')}") as edit:
        for recording in _existing(edit, ids):
            edit.put(
                recording._replace(full_scale_db=full_scale_db, reference_micropascals=reference_micropascals)
            )


def remove_recordings(project: Project, ids: Sequence[int]) -> None:
    """Remove some recordings with their tokens, proposals and checked stretches.

    Their rows stay, marked as removed, so that an import does not bring them back.
    """
    removed = set(ids)
    with project.edit(f"Remove {counted(len(ids), 'recording')}") as edit:
        contents = edit.contents
        for row in [*contents.tokens.values(), *contents.proposals.values(), *contents.checked.values()]:
            if row.recording.id in removed:
                edit.remove(row)
        for recording in _existing(edit, ids):
            edit.put(recording._replace(storage="removed"))


def missing_recordings(project: Project) -> list[Recording]:
    return [recording for recording in project.contents.recording_list() if not recording.path.is_file()]


def relink(project: Project, folder: Path, progress: Progress = SILENT) -> list[Recording]:
    """Look under `folder` for the missing audio, by its content. Return the recordings that are still missing."""
    missing = missing_recordings(project)
    missing_names = {recording.path.name for recording in missing}
    likeliest_first = sorted(audio_files(folder), key=lambda path: path.name not in missing_names)
    new_paths = {}
    for path in progress.each(likeliest_first, "Searching"):
        if not missing:
            break
        for recording in _recordings_in(path, missing, progress.quiet()):
            moved = recording._replace(path=path.resolve())
            if recording.storage == "copied":
                moved = copy_in(project, moved, progress.quiet())
            new_paths[recording.id] = moved.path
            missing.remove(recording)
    with project.edit(f"Relink {counted(len(new_paths), 'recording')}") as edit:
        for recording in _existing(edit, new_paths):
            edit.put(recording._replace(path=new_paths[recording.id]))
    return missing


def _recordings_in(path: Path, missing: Sequence[Recording], progress: Progress) -> list[Recording]:
    """Return those of the missing recordings whose audio this file holds. An unreadable file holds none."""
    try:
        candidate, _ = describe(path.resolve())
        alike = [recording for recording in missing if _header_fits(candidate, recording)]
        if not alike:
            return []
        digest = identify(candidate, progress).digest
    except EarmarkError:
        return []
    found = []
    for recording in alike:
        # A recording that was never read through has no digest to compare, so its name must do.
        is_namesake = not recording.is_identified and recording.path.name == path.name
        if recording.digest == digest or is_namesake:
            found.append(recording)
    return found


def _header_fits(candidate: Recording, recording: Recording) -> bool:
    if candidate.rate != recording.rate or candidate.channels != recording.channels:
        return False
    return 0 <= candidate.frames - recording.frames <= _LENGTH_ALLOWANCE * recording.frames


def _existing(edit: Edit, ids: Iterable[int]) -> list[Recording]:
    recordings = edit.contents.recordings
    return [recordings[recording_id] for recording_id in ids if recording_id in recordings]
