"""The project's own copies of audio, byte for byte, under audio/."""

from pathlib import Path

from ..common.errors import EarmarkError, naming
from ..common.files import safe_name, writing
from ..common.progress import SILENT, Progress
from ..dataset.recording import Recording, identify
from .project import Project

_CHUNK_BYTES = 8 << 20
_FOLDER_NAME_BYTES = 16  # of the digest
_SUFFIX_BYTES = 10


def stored_path(project: Project, recording: Recording) -> Path:
    """Return where a recording's copy belongs. It has a folder of its own, so that the file can keep its name."""
    name = safe_name(recording.path.stem)
    if recording.path.suffix:
        name += "." + safe_name(recording.path.suffix, _SUFFIX_BYTES)
    folder = project.folder / "audio" / safe_name(recording.digest, _FOLDER_NAME_BYTES)
    if folder.is_symlink():
        raise EarmarkError(f"{folder}: is a link to somewhere else")
    return folder / name


def copy_in(project: Project, recording: Recording, progress: Progress = SILENT) -> Recording:
    """Copy an identified recording's file into the project, and return the recording with its new path."""
    target = stored_path(project, recording)
    with naming(recording.name):
        size = recording.path.stat().st_size
        source = recording.path.open("rb")
    with source, writing(target, overwrite=True) as copy:
        while chunk := source.read(_CHUNK_BYTES):
            progress.update(copy.tell() / size)
            copy.write(chunk)
    return recording._replace(path=target, storage="copied")


def unfinished_recordings(project: Project) -> list[Recording]:
    """Return the long recordings that are in use, but have yet to be read through or copied."""
    recordings = project.contents.recording_list()
    return [recording for recording in recordings if recording.storage == "copying" or not recording.is_identified]


def finish_recordings(project: Project, progress: Progress = SILENT) -> list[str]:
    """Read through and copy the unfinished recordings. Return a message for each one that failed."""
    problems = []
    waiting = unfinished_recordings(project)
    for index, recording in enumerate(waiting):
        part = progress.part(index / len(waiting), (index + 1) / len(waiting), f"Copying {recording.name}")
        try:
            if not recording.is_identified:
                recording = identify(recording, part.part(0, 0.6))
            if recording.storage == "copying":
                recording = copy_in(project, recording, part.part(0.6, 1))
        except EarmarkError as error:
            problems.append(str(error))
        _store_outcome(project, recording)
    return problems


def _store_outcome(project: Project, finished: Recording) -> None:
    """Write what was learnt about a recording, without undoing any edit that was made to it meanwhile."""
    is_damaged = not finished.is_identified and finished.path.is_file()
    with project.edit("Finish copying", undoable=False) as edit:
        contents = edit.contents
        current = contents.recordings.get(finished.id)
        if current is None:
            return
        if is_damaged:
            # It goes, just as a short file would have been refused. If it has been worked on, it stays linked.
            work = [*contents.sounds.values(), *contents.checked.values()]
            if not any(row.recording.id == finished.id for row in work):
                edit.remove(current)
            return
        storage = "removed" if current.storage == "removed" else finished.storage
        edit.put(
            current._replace(digest=finished.digest, frames=finished.frames, path=finished.path, storage=storage)
        )
