"""The project's own copies of audio, byte for byte, under audio/."""

from pathlib import Path

from ..common.errors import EarmarkError, naming
from ..common.files import safe_name, writing
from ..common.progress import SILENT, Progress
from ..dataset.recording import Recording, identify
from .project import Project

_CHUNK = 8 << 20


def stored_path(project: Project, recording: Recording) -> Path:
    """A folder for each recording lets the file keep its name, by which label files find it."""
    name = safe_name(recording.path.stem) + (recording.path.suffix and f".{safe_name(recording.path.suffix, 10)}")
    path = project.folder / "audio" / safe_name(recording.digest, 16) / name
    if path.parent.is_symlink():
        raise EarmarkError(f"{path.parent}: is a link to somewhere else")
    return path


def copy_in(project: Project, recording: Recording, progress: Progress = SILENT) -> Recording:
    """Copy an identified recording's file into the project."""
    target = stored_path(project, recording)
    with naming(recording.name):
        source, size = recording.path.open("rb"), recording.path.stat().st_size
    with source, writing(target, overwrite=True) as copy:
        while chunk := source.read(_CHUNK):
            progress.update(copy.tell() / size)
            copy.write(chunk)
    return recording._replace(path=target, storage="copied")


def unsettled(project: Project) -> list[Recording]:
    return [row for row in project.contents.recording_list() if row.storage == "copying" or not row.is_identified]


def settle(project: Project, progress: Progress = SILENT) -> list[str]:
    """Identify and copy the long recordings that were usable before that was done. Returns any problems."""
    problems, waiting = [], unsettled(project)
    for index, recording in enumerate(waiting):
        part = progress.part(index / len(waiting), (index + 1) / len(waiting), f"Copying {recording.name}")
        damaged = False
        try:
            if not recording.is_identified:
                recording = identify(recording, part.part(0, 0.6))
            if recording.storage == "copying":
                recording = copy_in(project, recording, part.part(0.6, 1))
        except EarmarkError as error:
            problems.append(str(error))
            damaged = not recording.is_identified and recording.path.is_file()
        with project.edit("Settle", undoable=False) as edit:
            if damaged and all(token.recording.id != recording.id for token in edit.contents.tokens.values()):
                edit.remove(recording)  # as a short file would have been refused; one with tokens stays linked
                continue
            if now := edit.contents.recordings.get(recording.id):
                storage = now.storage if now.storage == "removed" else recording.storage
                edit.put(
                    now._replace(
                        digest=recording.digest, frames=recording.frames, path=recording.path, storage=storage
                    )
                )
    return problems
