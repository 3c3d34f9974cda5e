"""The operator's edits of tokens.

They take the ids of tokens or of proposed spans. An id that no longer exists is passed over, because the window may
ask for an edit while an earlier one is still being written.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Literal

from ..common import limits
from ..common.errors import EarmarkError, UsageError
from ..common.words import counted, listed
from ..dataset.token import Token, clean_label, fitted_band
from ..methods.finder.matching import INSTANT_TOLERANCE_SECONDS
from .project import Project
from .transaction import Edit


def set_label(project: Project, ids: Sequence[int], label: str) -> None:
    """Give some tokens a class, as one undoable edit. Labelling a proposed span accepts it.

    Parameters
    ----------
    project : Project
    ids : sequence of int
        The tokens' ids. Any that no longer exists is passed over.
    label : str
        The class, which is made if it is new. An empty string clears the label.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.set_label(project, ids[:2], "gate")
    ...     project.contents.tokens[ids[0]].label
    'gate'
    """
    ids = _checked_ids(ids)
    verb = "Label" if label else "Unlabel"
    label = clean_label(label)
    with project.edit(f"{verb} {counted(len(ids), 'token')}") as edit:
        onsets = _Onsets(edit)
        for token in _existing(edit, ids):
            is_instant = token.is_instant or onsets.holds(token, label)
            _decide(edit, token._replace(label=label, is_background=False, is_instant=is_instant, origin="ear"))


def mark_background(project: Project, ids: Sequence[int]) -> None:
    """Mark some tokens as sound of no class, on which a model learns to stay quiet.

    Parameters
    ----------
    project : Project
    ids : sequence of int
        The ids of tokens or of proposed spans.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.mark_background(project, ids[:1])
    ...     project.contents.tokens[ids[0]].is_background
    True
    """
    ids = _checked_ids(ids)
    with project.edit(f"Mark as background {counted(len(ids), 'token')}") as edit:
        _make_background(edit, _existing(edit, ids))


def reject(project: Project, ids: Sequence[int]) -> None:
    """Say that some proposals are none of the classes, as one undoable edit.

    Each becomes a background token, so a model learns from it and it is not proposed again. If a proposal is a sound
    of another class, give it that class with `set_label` instead.

    Parameters
    ----------
    project : Project
    ids : sequence of int
        The ids of proposals or of unlabelled tokens. A token that has a label keeps it.

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.set_label(project, ids[:1], "")
    ...     em.reject(project, ids[:2])
    ...     [project.contents.tokens[each].is_background for each in ids[:2]]
    [True, False]
    """
    sounds = project.contents.sounds
    undecided = [each for each in _checked_ids(ids) if each in sounds and not sounds[each].is_decided]
    with project.edit(f"Reject {counted(len(undecided), 'proposal')}") as edit:
        _make_background(edit, _existing(edit, undecided))


def delete_tokens(project: Project, ids: Sequence[int]) -> None:
    """Delete some tokens or proposed spans. Their recordings stay.

    Parameters
    ----------
    project : Project
    ids : sequence of int

    Examples
    --------
    >>> with em.Project("doors", create=True) as project:
    ...     ids = em.import_paths(project, "sounds").tokens
    ...     em.delete_tokens(project, ids[:8])
    ...     len(project.contents.tokens)
    10
    """
    ids = _checked_ids(ids)
    with project.edit(f"Delete {counted(len(ids), 'token')}") as edit:
        for token in _existing(edit, ids):
            edit.remove(token)
            edit.remove_proposal(token.id)


def annotate(project: Project, ids: Sequence[int], field: Literal["note", "group", "fold"], text: str) -> None:
    """Set the note, group or fold of some tokens. A proposed span stays proposed."""
    with project.edit(f"Set the {field} of {counted(len(ids), 'token')}") as edit:
        for token in _existing(edit, ids):
            row = edit.contents.tokens.get(token.id) or edit.contents.proposals[token.id]
            edit.put(row._replace(**{field: text}))


def accept(project: Project, labels: Mapping[int, str], heard: Collection[int]) -> None:
    """Give each sound the class that `labels` has for its id. An empty label accepts only the span.

    Those that are not in `heard` get the origin "unheard". A token that has a label already keeps it, and is
    confirmed if it was heard.
    """
    with project.edit(f"Accept {counted(len(labels), 'proposal')}") as edit:
        onsets = _Onsets(edit)
        for token in _existing(edit, labels):
            if not token.is_decided:
                label = labels[token.id]
                origin = "unheard" if label and token.id not in heard else "ear"
                is_instant = token.is_instant or onsets.holds(token, label)
                _decide(edit, token._replace(label=label, origin=origin, is_instant=is_instant))
            elif token.origin == "unheard" and token.id in heard:
                edit.put(token._replace(origin="ear"))


def add_token(project: Project, token: Token) -> int:
    """Add a token that the operator drew, and return its id."""
    with project.edit("Draw a token") as edit:
        return edit.add(_cut_to_recording(token)).id


def reshape_token(project: Project, shape: Token) -> None:
    """Give the token with `shape`'s id that span and band. An instant whose ends are moved becomes a span."""
    with project.edit("Move a token") as edit:
        token = edit.contents.sounds.get(shape.id)
        if token is None:
            return
        keeps_its_times = (shape.start, shape.end) == (token.start, token.end)
        reshaped = token._replace(start=shape.start, end=shape.end, low=shape.low, high=shape.high)
        _put_shaped(edit, reshaped._replace(is_instant=token.is_instant and keeps_its_times))


def split_token(project: Project, token_id: int, at: float) -> list[int]:
    """Cut a token in two at `at` seconds into its recording, and return the ids of the halves."""
    with project.edit("Split a token") as edit:
        token = edit.contents.sounds.get(token_id)
        if token is None:
            return []
        if not token.start < at < token.end:
            raise EarmarkError("To split a token, first put the cursor inside it.")
        first = _put_shaped(edit, token._replace(end=at, is_instant=False))
        second = edit.add(_cut_to_recording(token._replace(start=at, is_instant=False)))
        proposal = edit.contents.proposals.get(token_id)
        if proposal and proposal.event.label:
            edit.put(proposal._replace(id=second.id))
        return [first.id, second.id]


def merge_tokens(project: Project, ids: Sequence[int]) -> list[int]:
    """Replace some tokens by one that covers them all, with their label, band and notes. Return its id in a list."""
    with project.edit(f"Merge {counted(len(ids), 'token')}") as edit:
        tokens = sorted(_existing(edit, ids), key=lambda token: token.start)
        if len(tokens) < 2 or len({token.recording.id for token in tokens}) > 1:
            raise EarmarkError("To merge, select two or more tokens of one recording.")
        labels = sorted({token.label for token in tokens if token.label})
        if len(labels) > 1:
            raise EarmarkError(f"These tokens have different labels ({listed(labels)}); give them one first.")
        merged = _covering(tokens)
        for token in tokens:
            if token.id != merged.id:
                edit.remove(token)
                edit.remove_proposal(token.id)
        return [_put_shaped(edit, merged).id]


def instant_classes(tokens: Iterable[Token]) -> set[str]:
    """Return the classes most of whose tokens are instants. A finder looks only for their onsets."""
    lead: Counter[str] = Counter()
    for token in tokens:
        lead[token.label] += 1 if token.is_instant else -1
    return {label for label, count in lead.items() if label and count > 0}


class _Onsets:
    """Tells which proposals stand for an onset alone. A proposal does not record that, but its class's tokens do."""

    def __init__(self, edit: Edit) -> None:
        self._contents = edit.contents

    @cached_property
    def _classes(self) -> set[str]:
        return instant_classes(self._contents.tokens.values())

    def holds(self, sound: Token, label: str) -> bool:
        """Whether a sound is a span that a model proposed, and `label` is a class of instants."""
        if not self._contents.is_proposed_span(sound.id):
            return False
        return self._contents.proposals[sound.id].proposer in ("model", "finder") and label in self._classes


def _make_background(edit: Edit, tokens: Sequence[Token]) -> None:
    onsets = _Onsets(edit)
    for token in tokens:
        proposal = edit.contents.proposals.get(token.id)
        end = token.end
        if proposal and onsets.holds(token, proposal.event.label):
            # Only the onset was judged. A true one may follow within the span.
            end = min(end, token.start + INSTANT_TOLERANCE_SECONDS)
        _decide(edit, token._replace(end=end, label="", is_background=True, origin="ear"))


def _checked_ids(ids: Iterable[int]) -> list[int]:
    """Refuse what a script may give by mistake. A mask would otherwise edit token 1, because True equals 1."""
    listed_ids = list(ids) if isinstance(ids, Iterable) else [ids]
    for each in listed_ids:
        if isinstance(each, bool) or not isinstance(each, Integral):
            raise UsageError(f"tokens are chosen by a list of their ids, and a {type(each).__name__} is not an id")
    return [int(each) for each in listed_ids]


def _existing(edit: Edit, ids: Iterable[int]) -> list[Token]:
    sounds = edit.contents.sounds
    return [sounds[sound_id] for sound_id in ids if sound_id in sounds]


def _decide(edit: Edit, token: Token) -> None:
    """Write the operator's decision about a sound, which ends any proposal about it."""
    edit.put(token)
    edit.remove_proposal(token.id)


def _put_shaped(edit: Edit, token: Token) -> Token:
    """Write a span that the operator shaped. That accepts a proposed span; a class proposed for it stays proposed."""
    proposal = edit.contents.proposals.get(token.id)
    if proposal and not proposal.event.label:
        edit.remove(proposal)
    return edit.put(_cut_to_recording(token))


def _covering(tokens: list[Token]) -> Token:
    """Return the first labelled token, or else the first, widened to cover them all. They are in order of start."""
    kept = next((token for token in tokens if token.label), tokens[0])
    share_a_channel = len({token.channel for token in tokens}) == 1
    all_have_bands = all(token.high is not None for token in tokens)
    notes = dict.fromkeys(token.note for token in tokens if token.note)
    return kept._replace(
        start=tokens[0].start,
        end=max(token.end for token in tokens),
        channel=kept.channel if share_a_channel else None,
        low=min(token.low or 0 for token in tokens) if all_have_bands else None,
        high=max(token.high or 0 for token in tokens) if all_have_bands else None,
        note="; ".join(notes),
        is_instant=False,
    )


def _cut_to_recording(token: Token) -> Token:
    """Return the token with its span and band inside its recording, or raise if that leaves nothing or too much."""
    recording = token.recording
    start = max(float(token.start), 0.0)
    end = min(float(token.end), recording.duration)
    if (end - start) * recording.rate < 1:
        raise EarmarkError("A token must hold at least one sample.")
    if end - start > limits.TOKEN_SECONDS:
        raise EarmarkError(f"A token may last at most {limits.TOKEN_SECONDS} s.")
    low, high = fitted_band(token.low, token.high, recording.rate)
    return token._replace(start=start, end=end, low=low, high=high)
