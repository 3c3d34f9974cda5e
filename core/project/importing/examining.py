"""Reading as much of each audio file as is needed to know whether the project has it already."""

from collections import Counter
from typing import NamedTuple

from ...common.parallel import map_skipping
from ...common.progress import Progress
from ...dataset.recording import Recording, describe, identify
from ..audio_store import finish_recordings
from ..project import Project
from .gathering import SourceFile
from .report import ImportReport


class Examined(NamedTuple):
    file: SourceFile
    recording: Recording
    """It has an id only if the file is the project's own."""


def examine(project: Project, files: list[SourceFile], report: ImportReport, progress: Progress) -> list[Examined]:
    """Read short files whole, and long ones only if they may be duplicates. A bad file is named in the report."""
    examined = []
    for file, (recording, repair) in map_skipping(_first_look, files, report.problems, progress.part(0, 0.8)):
        examined.append(Examined(file, recording))
        if repair:
            report.notes.append(f"{recording.name}: {repair}")

    # A long recording can only duplicate one of the same size. Otherwise, reading it through can wait.
    present = list(project.contents.recordings.values())
    new = [each.recording for each in examined if not each.recording.id]
    new_sizes = {_size(recording) for recording in new}
    if any(not recording.is_identified and _size(recording) in new_sizes for recording in present):
        finish_recordings(project, progress.quiet())
    size_counts = Counter(_size(recording) for recording in present + new)

    def second_look(each: Examined) -> Recording:
        recording = each.recording
        if recording.id:
            return project.contents.recordings.get(recording.id, recording)
        if not recording.is_identified and size_counts[_size(recording)] > 1:
            return identify(recording, progress.quiet())
        return recording

    results = map_skipping(second_look, examined, report.problems, progress.part(0.8, 1))
    return [Examined(each.file, recording) for each, recording in results]


def _first_look(file: SourceFile) -> tuple[Recording, str]:
    """Return a file's recording, and a note of any repair that reading it needed."""
    if file.recording:
        return file.recording, ""
    recording, repair = describe(file.path)
    if recording.is_short:
        recording = identify(recording)
    return recording, repair


def _size(recording: Recording) -> tuple[int, int, int]:
    return recording.rate, recording.channels, recording.frames
