"""Marking stretches of a recording as checked. A recording's checked stretches never overlap or touch."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..common.errors import EarmarkError
from ..common.words import counted, listed
from ..dataset.checked import CheckedStretch, without_spans
from ..dataset.token import Token
from .contents import Contents
from .project import Project
from .transaction import Edit


def mark_checked(project: Project, recording_id: int, start: float = 0, end: float = math.inf) -> None:
    """Say that every sound of the classes in a stretch has been labelled, as one undoable edit.

    A model learns from the rest of the stretch what is not one of its classes.

    Parameters
    ----------
    project : Project
    recording_id : int
        The `id` of one of the project's recordings.
    start, end : float
        Seconds into the recording. By default, all of it.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     recording = em.import_paths(project, "door.wav").recordings[0]
    ...     em.mark_checked(project, recording.id, 0.1, 0.2)
    ...     [(stretch.start, stretch.end) for stretch in project.dataset().checked]
    [(0.1, 0.2)]
    """
    with project.edit("Mark as checked") as edit:
        add_checked(edit, [_stretch_within(edit.contents, recording_id, start, end)])


def mark_unchecked(project: Project, recording_id: int, start: float = 0, end: float = math.inf) -> None:
    """Mark a stretch as not checked, as one undoable edit. What lies outside it stays checked.

    Parameters
    ----------
    project : Project
    recording_id : int
        The `id` of one of the project's recordings.
    start, end : float
        Seconds into the recording. By default, all of it.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     recording = em.import_paths(project, "door.wav").recordings[0]
    ...     em.mark_checked(project, recording.id)
    ...     em.mark_unchecked(project, recording.id, start=0.2)
    ...     [(stretch.start, stretch.end) for stretch in project.dataset().checked]
    [(0.0, 0.2)]
    """
    with project.edit("Mark as not checked") as edit:
        stretch = _stretch_within(edit.contents, recording_id, start, end)
        remove_checked(edit, [Token(stretch.recording, stretch.start, stretch.end)])


def toggle_checked(
    project: Project, recording_ids: Sequence[int], start: float = 0, end: float = math.inf
) -> bool:
    """Mark a stretch of each recording as checked, or unmark them if all are checked. Return whether they are now."""
    stretches = [_stretch_within(project.contents, each, start, end) for each in recording_ids]
    checked = [Token(each.recording, each.start, each.end) for each in project.contents.checked.values()]
    is_marking = bool(without_spans(stretches, checked))
    with project.edit("Mark as checked" if is_marking else "Mark as not checked") as edit:
        if is_marking:
            add_checked(edit, stretches)
        else:
            remove_checked(edit, [Token(each.recording, each.start, each.end) for each in stretches])
    return is_marking


def add_checked(edit: Edit, stretches: Iterable[CheckedStretch]) -> None:
    """Add stretches, joining those that overlap or touch. Call it once in an edit, which cannot see its own rows."""
    new = _by_recording(stretches)
    stored = _by_recording(edit.contents.checked.values())
    for recording_id, added in new.items():
        _replace_stretches(edit, stored[recording_id], _joined(stored[recording_id] + added))


def remove_checked(edit: Edit, spans: Sequence[Token]) -> None:
    """Take the spans of some tokens out of the checked stretches. Call it once in an edit."""
    recording_ids = {span.recording.id for span in spans}
    stored = [each for each in edit.contents.checked.values() if each.recording.id in recording_ids]
    _replace_stretches(edit, stored, without_spans(stored, spans))


def new_class_caution(before: Contents, after: Contents) -> str:
    """Return a caution if classes were added after some audio was checked, or else an empty string."""
    names = [each.name for each in after.class_list() if each.id not in before.classes]
    # A take holds only the class that the operator made for it.
    earlier = {stretch.recording.id for stretch in before.checked.values() if not stretch.recording.is_take}
    if not (names and earlier):
        return ""
    return (
        f"The checked stretches of {counted(len(earlier), 'recording')} now count as holding no unlabelled "
        f"{listed(names)}. If they do hold some, label those sounds or mark the stretches as not checked."
    )


def _stretch_within(contents: Contents, recording_id: int, start: float, end: float) -> CheckedStretch:
    recording = contents.recordings.get(recording_id)
    if recording is None or recording.storage == "removed":
        raise EarmarkError("That recording is no longer in the project.")
    stretch = CheckedStretch(recording, max(float(start), 0.0), min(float(end), recording.duration))
    if not stretch.start < stretch.end:
        raise EarmarkError(f"{recording.name}: has no audio from {start:g} to {end:g} s")
    return stretch


def _by_recording(stretches: Iterable[CheckedStretch]) -> dict[int, list[CheckedStretch]]:
    lists: dict[int, list[CheckedStretch]] = defaultdict(list)
    for stretch in stretches:
        lists[stretch.recording.id].append(stretch)
    return lists


def _joined(stretches: list[CheckedStretch]) -> list[CheckedStretch]:
    """Return the union of some stretches of one recording."""
    joined: list[CheckedStretch] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        if joined and stretch.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, stretch.end))
        else:
            joined.append(stretch)
    return joined


def _replace_stretches(edit: Edit, old: list[CheckedStretch], new: list[CheckedStretch]) -> None:
    """Write only what differs, so that an edit that changes nothing leaves nothing to undo."""
    old_by_place = {(each.recording.id, each.start, each.end): each for each in old}
    for stretch in new:
        unchanged = old_by_place.pop((stretch.recording.id, stretch.start, stretch.end), None)
        if unchanged is None:
            edit.add(stretch)
    for stretch in old_by_place.values():
        edit.remove(stretch)
