"""The operator's edits of recordings. The audio itself is never altered."""

from collections.abc import Sequence
from pathlib import Path

from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..common.words import counted
from ..dataset.recording import Recording, describe, identify
from .audio_store import copy_in
from .folders import audio_files
from .project import Project


def calibrate(
    project: Project, ids: Sequence[int], full_scale_db: float | None, reference_micropascals: float
) -> None:
    """Say what sound pressure level a sample value of 1 stands for. None goes back to dBFS."""
    with project.edit(f"Calibrate {counted(len(ids), 'recording')}") as edit:
        for recording in filter(None, map(edit.contents.recordings.get, ids)):
            edit.put(
                recording._replace(full_scale_db=full_scale_db, reference_micropascals=reference_micropascals)
            )


def remove_recordings(project: Project, ids: Sequence[int]) -> None:
    """Their tokens go too. Their rows stay, marked as removed, so that an import does not bring them back."""
    with project.edit(f"Remove {counted(len(ids), 'recording')}") as edit:
        chosen = set(ids)
        for token in edit.contents.tokens.values():
            if token.recording.id in chosen:
                edit.remove(token)
        for recording in filter(None, map(edit.contents.recordings.get, ids)):
            edit.put(recording._replace(storage="removed"))


def missing_recordings(project: Project) -> list[Recording]:
    return [recording for recording in project.contents.recording_list() if not recording.path.is_file()]


def relink(project: Project, folder: Path, progress: Progress = SILENT) -> list[Recording]:
    """Look under `folder` for the missing audio, by its content. Returns what is still missing."""
    missing, found = missing_recordings(project), {}
    names = {recording.path.name for recording in missing}
    for path in progress.each(sorted(audio_files(folder), key=lambda path: path.name not in names), "Searching"):
        if not missing:
            break
        try:
            candidate, _ = describe(path.resolve())
            alike = [
                row
                for row in missing
                if (row.rate, row.channels) == (candidate.rate, candidate.channels)
                and 0 <= candidate.frames - row.frames <= row.frames // 100
            ]
            digest = identify(candidate, progress.quiet()).digest if alike else ""
        except EarmarkError:
            continue  # an unreadable file is simply not the one
        for recording in alike:
            if recording.digest == digest or (not recording.is_identified and recording.path.name == path.name):
                moved = recording._replace(path=candidate.path)
                found[recording.id] = (
                    copy_in(project, moved, progress.quiet()) if recording.storage == "copied" else moved
                ).path
                missing.remove(recording)
    with project.edit(f"Relink {counted(len(found), 'recording')}") as edit:
        for recording in filter(None, map(edit.contents.recordings.get, found)):
            edit.put(recording._replace(path=found[recording.id]))
    return missing
