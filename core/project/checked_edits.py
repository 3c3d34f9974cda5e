"""Marking stretches of a recording as checked. A recording's checked stretches never overlap or touch."""

from ..common.errors import EarmarkError
from ..dataset.checked import CheckedStretch
from .project import Project
from .transaction import Edit


def mark_checked(project: Project, recording_id: int, start: float, end: float) -> None:
    """Say that every sound of the classes between two times, in seconds, has been labelled."""
    with project.edit("Mark as checked") as edit:
        stretch = _stretch_within(edit, recording_id, start, end)
        joined = [stretch, *_remove_touching(edit, stretch)]
        edit.add(stretch._replace(start=min(each.start for each in joined), end=max(each.end for each in joined)))


def mark_unchecked(project: Project, recording_id: int, start: float, end: float) -> None:
    """Take that back for the stretch between two times, in seconds. What lies outside it stays checked."""
    with project.edit("Mark as not checked") as edit:
        stretch = _stretch_within(edit, recording_id, start, end)
        for old in _remove_touching(edit, stretch):
            if old.start < stretch.start:
                edit.add(old._replace(end=stretch.start))
            if old.end > stretch.end:
                edit.add(old._replace(start=stretch.end))


def _stretch_within(edit: Edit, recording_id: int, start: float, end: float) -> CheckedStretch:
    recording = edit.contents.recordings.get(recording_id)
    if recording is None or recording.storage == "removed":
        raise EarmarkError("That recording is no longer in the project.")
    stretch = CheckedStretch(recording, max(float(start), 0.0), min(float(end), recording.duration))
    if not stretch.start < stretch.end:
        raise EarmarkError(f"{recording.name}: has no audio from {start:g} to {end:g} s")
    return stretch


def _remove_touching(edit: Edit, stretch: CheckedStretch) -> list[CheckedStretch]:
    """Remove and return the checked stretches that overlap or touch this one."""
    touching = []
    for other in edit.contents.checked.values():
        if (
            other.recording.id == stretch.recording.id
            and other.start <= stretch.end
            and stretch.start <= other.end
        ):
            touching.append(other)
            edit.remove(other)
    return touching
