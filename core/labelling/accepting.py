"""Accepting proposals, and which of them count as heard.

A label that was accepted unheard is trained on, but never tested on: a model must not be scored on its own guesses.
"""

from collections.abc import Mapping, Sequence

from ..common.errors import UsageError
from ..project import edits
from ..project.contents import Contents
from ..project.project import Project
from .guesses import Guesses
from .proposals import proposed_class


def accept_selected(project: Project, ids: Sequence[int], guesses: Guesses) -> None:
    """Accept what is proposed for some sounds. If there is just one, the operator has heard it."""
    contents = project.contents
    labels = {}
    for sound_id in ids:
        if sound_id in contents.sounds:
            labels[sound_id] = proposed_class(contents, contents.sounds[sound_id], guesses).label
    if len(labels) == 1:
        edits.accept(project, labels, heard=set(labels))
    else:
        accept_in_bulk(project, labels)


def accept_recording(project: Project, recording_id: int) -> int:
    """Accept every stored proposal in a recording, but not the running model's guesses. Return how many."""
    contents = project.contents
    labels = {}
    for proposal in contents.proposals.values():
        if proposal.recording.id == recording_id and not contents.sounds[proposal.id].is_decided:
            labels[proposal.id] = proposal.event.label
    accept_in_bulk(project, labels)
    return len(labels)


def accept_confident(project: Project, guesses: Guesses, least_confidence: float) -> int:
    """Accept every class that a model proposes with enough confidence, as one undoable edit.

    The tokens get the origin "unheard", so they are trained on but never tested on.

    Parameters
    ----------
    project : Project
    guesses : mapping
        The `guesses` of a `RefitLoop` round. Pass `{}` to accept only stored proposals, such as a scan's.
    least_confidence : float
        From 0 to 1.

    Returns
    -------
    int
        How many were accepted.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.set_label(project, ids[:1], "")
    ...     em.accept_confident(project, em.RefitLoop().run_round(project).guesses, 0.5)
    ...     project.contents.tokens[ids[0]].origin
    1
    'unheard'
    """
    if not 0 <= least_confidence <= 1:
        raise UsageError(f"a confidence is from 0 to 1, and not {least_confidence}")
    labels = confident_labels(project.contents, guesses, least_confidence)
    accept_in_bulk(project, labels)
    return len(labels)


def confident_labels(contents: Contents, guesses: Guesses, least_confidence: float) -> dict[int, str]:
    """Return, by id, each class that is proposed with at least this confidence."""
    labels = {}
    for sound in contents.sounds.values():
        label, confidence = proposed_class(contents, sound, guesses)
        if label and confidence is not None and confidence >= least_confidence:
            labels[sound.id] = label
    return labels


def accept_in_bulk(project: Project, labels: Mapping[int, str]) -> None:
    """Accept labels, by id, without hearing each. Only a take's sounds count as heard, since the operator made them."""
    heard = set()
    for sound_id, label in labels.items():
        proposal = project.contents.proposals.get(sound_id)
        if proposal and proposal.proposer == "take" and proposal.event.label == label:
            heard.add(sound_id)
    edits.accept(project, labels, heard)
