"""Finds: the proposals that "Find more like these" makes. Which may be made, and how a round replaces the last."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..dataset.checked import moment_of
from ..dataset.proposal import Proposal, proposal_at
from ..dataset.token import Token, fitted_band
from ..dsp.event import Event
from ..methods.finder.matching import LEAST_OVERLAP
from ..project.contents import Contents
from ..project.project import Project
from ..project.transaction import Edit
from .overlaps import Occupied, shared_span
from .proposals import is_placeholder


class Find(NamedTuple):
    recording_id: int
    event: Event
    """Its label is its best class, even below the threshold."""


class Shortlist(NamedTuple):
    """The best that a search has found so far."""

    finds: Sequence[Find]
    searched: Mapping[int, float]
    """By recording id, how many seconds have been searched. Earlier finds beyond that still stand."""
    classes: Collection[str]
    """Those that are looked for."""
    instant_classes: Collection[str]


def is_find(contents: Contents, sound_id: int) -> bool:
    """Whether this sound is a find that waits for the operator."""
    proposal = contents.proposals.get(sound_id)
    return proposal is not None and _was_found(proposal)


def waiting_finds(contents: Contents) -> list[int]:
    """Return the ids of the finds, the most confident first."""
    finds = sorted(filter(_was_found, contents.proposals.values()), key=lambda each: -(each.event.confidence or 0))
    return [each.id for each in finds]


class Settled:
    """The places at which nothing is to be proposed, in one snapshot of a project."""

    def __init__(
        self, contents: Contents, instant_classes: Collection[str], passed_over: Iterable[Token] = ()
    ) -> None:
        """`passed_over` are further sounds to keep clear of."""
        self._instant_classes = instant_classes
        sounds = list(passed_over)
        for sound in contents.sounds.values():
            proposal = contents.proposals.get(sound.id)
            if sound.is_decided:
                sounds.append(sound)
            elif proposal and proposal.event.label and not is_find(contents, sound.id):
                sounds.append(sound._replace(label=proposal.event.label))
        self._sounds = _by_recording(sounds)
        self._checked = _by_recording(
            Token(stretch.recording, stretch.start, stretch.end) for stretch in contents.checked.values()
        )

    def covers(self, find: Find) -> bool:
        """Whether a find is in a checked stretch, was rejected, or has been labelled or proposed already."""
        event = find.event
        is_instant = event.label in self._instant_classes
        moment = moment_of(event, is_instant)
        if self._checked[find.recording_id].under(Event(moment, moment)):
            return True
        return self._sounds[find.recording_id].holds(event, is_instant)


def best_of_each_class(finds: Iterable[Find], most: int) -> list[Find]:
    """Return at most so many finds. The classes take turns, so that a common one does not crowd out a rare one."""
    turns: Counter[str] = Counter()
    ranked = []
    for find in sorted(finds, key=lambda find: -(find.event.confidence or 0)):
        ranked.append((turns[find.event.label], find))
        turns[find.event.label] += 1
    ranked.sort(key=lambda pair: pair[0])
    return [find for _, find in ranked[:most]]


def offer(
    project: Project,
    shortlist: Shortlist,
    most: int,
    held: Collection[int] = (),
    passed_over: Iterable[Token] = (),
) -> list[int]:
    """Replace the waiting finds by the best of a shortlist, and return the ids of all that then wait, best first.

    Finds whose ids are in `held` stay as they are, and so does one with a note or a group. A sound that is found again
    keeps its id. Nothing enters the undo history, so Undo always takes back what the operator did.
    """
    with project.edit("Find more", undoable=False) as edit:
        contents = edit.contents
        waiting = [contents.proposals[sound_id] for sound_id in waiting_finds(contents)]
        kept = [each for each in waiting if each.id in held or each.note or each.group]
        kept_ids = {each.id for each in kept}
        replaced = [each for each in waiting if each.id not in kept_ids]

        finds = list(shortlist.finds)
        for old in replaced:
            if old.event.start >= shortlist.searched.get(old.recording.id, 0):
                finds.append(Find(old.recording.id, old.event))
        kept_sounds = [contents.sounds[each.id]._replace(label=each.event.label) for each in kept]
        settled = Settled(contents, shortlist.instant_classes, [*kept_sounds, *passed_over])
        wanted = [find for find in finds if _is_wanted(find, shortlist, contents) and not settled.covers(find)]

        for old in replaced:
            _withdraw(edit, old)
        reusable = _by_recording(_without_other_proposal(contents, kept_ids))
        used: set[int] = set()
        for find in best_of_each_class(wanted, max(most - len(kept), 0)):
            is_instant = find.event.label in shortlist.instant_classes
            sounds = reusable[find.recording_id].under(find.event, is_instant)
            same = _same_sound(contents, [sound for sound in sounds if sound.id not in used], find, is_instant)
            used.add(_write(edit, find, same))
    return waiting_finds(project.contents)


def withdraw_finds(project: Project) -> None:
    """Remove the waiting finds, except those with a note or a group. It does not enter the undo history."""
    offer(project, Shortlist([], {}, (), ()), most=0)


def _was_found(proposal: Proposal) -> bool:
    """The detector proposes no class, so one on a span of its making came from a find."""
    return bool(proposal.event.label) and proposal.proposer in ("finder", "detector")


def _by_recording(sounds: Iterable[Token]) -> dict[int, Occupied]:
    lists = defaultdict(list)
    for sound in sounds:
        lists[sound.recording.id].append(sound)
    occupied = {recording_id: Occupied(each) for recording_id, each in lists.items()}
    return defaultdict(lambda: Occupied([]), occupied)


def _is_wanted(find: Find, shortlist: Shortlist, contents: Contents) -> bool:
    """Its class may have been renamed since the search began, or its recording removed."""
    recording = contents.recordings.get(find.recording_id)
    if recording is None or recording.storage == "removed":
        return False
    return find.event.label in shortlist.classes and find.event.label in contents.class_names


def _without_other_proposal(contents: Contents, kept_ids: Collection[int]) -> Iterable[Token]:
    """Yield the sounds to which a find may give its class: earlier finds, the detector's spans and unlabelled tokens."""
    for sound in contents.sounds.values():
        if sound.is_decided or sound.id in kept_ids or is_placeholder(contents, sound):
            continue
        proposal = contents.proposals.get(sound.id)
        if proposal is None or proposal.proposer in ("finder", "detector"):
            yield sound


def _same_sound(contents: Contents, sounds: Sequence[Token], find: Find, is_instant: bool) -> Token | None:
    """Return the sound that a find is, among some that it falls on."""
    if is_instant:
        # Another class may start at the same moment, so only an earlier find of its own class will do.
        proposals = [contents.proposals[sound.id] for sound in sounds if is_find(contents, sound.id)]
        return next((each.as_token() for each in proposals if each.event.label == find.event.label), None)
    close = [sound for sound in sounds if shared_span(sound, find.event) >= LEAST_OVERLAP]
    return max(close, key=lambda sound: shared_span(sound, find.event), default=None)


def _write(edit: Edit, find: Find, same: Token | None) -> int:
    """Propose a find, and return its id. A span that the operator or the detector made only gets the class."""
    recording = edit.contents.recordings[find.recording_id]
    low, high = fitted_band(find.event.low, find.event.high, recording.rate)
    event = find.event._replace(low=low, high=high)
    if same is None:
        return edit.add(Proposal(recording, event, "finder")).id
    if not edit.contents.is_proposed_span(same.id):
        return edit.put(proposal_at(same, "finder", event.label, event.confidence)).id
    old = edit.contents.proposals[same.id]
    if old.proposer == "detector":
        return edit.put(proposal_at(same, "detector", event.label, event.confidence)).id
    return edit.put(old._replace(event=event)).id


def _withdraw(edit: Edit, proposal: Proposal) -> None:
    if proposal.proposer == "detector" and edit.contents.is_proposed_span(proposal.id):
        edit.put(proposal._replace(event=proposal.event._replace(label="", best="", confidence=None)))
    else:
        edit.remove(proposal)
