"""Putting proposals into a project, and choosing which class to propose for a sound."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.detection import detect_in_recording
from ..dataset.proposal import Proposal, Proposer
from ..dataset.recording import Recording
from ..dataset.token import Token, fitted_band, token_at
from ..dsp.detector import DetectorSettings
from ..dsp.event import Event
from ..project.checked_edits import remove_checked
from ..project.contents import Contents
from ..project.edits import instant_classes
from ..project.project import Project
from .guesses import Guesses
from .overlaps import Occupied


class ProposedClass(NamedTuple):
    label: str = ""
    """Empty if no class is proposed."""
    confidence: float | None = None
    """None unless a model gave the class."""


def proposed_class(contents: Contents, sound: Token, guesses: Guesses) -> ProposedClass:
    """Return the class that is proposed for a sound.

    The operator's own decision ends all proposals. Otherwise a stored proposal's class wins over the running model's
    guess, because it came from a take, a file or a model that the operator chose.
    """
    if sound.is_decided:
        return ProposedClass()
    stored = contents.proposals.get(sound.id)
    if stored and stored.event.label:
        return ProposedClass(stored.event.label, stored.event.confidence)
    guess = guesses.get(sound.id)
    if guess is None:
        return ProposedClass()
    if guess.prediction.label not in contents.class_names:  # it may have been renamed since the guess
        return ProposedClass("", guess.prediction.confidence)
    return ProposedClass(guess.prediction.label, guess.prediction.confidence)


def propose(project: Project, events: Mapping[int, Sequence[Event]], proposer: Proposer) -> list[int]:
    """Replace the proposed spans of some recordings by `events`, which are listed by recording id.

    A proposed span that the operator gave a note or a group is kept. An event is not proposed if it is the same
    sound as that, or as a token. One that overlaps them in another band, or as another class, is another sound.
    Returns the ids of the new proposals.

    A take's sound that is not found again may still be an example, so its span is no longer checked.
    """
    with project.edit("Find sounds") as edit:
        contents = edit.contents
        kept: dict[int, list[Token]] = defaultdict(list)
        class_of_take: dict[int, str] = {}
        take_sounds: dict[int, list[Event]] = defaultdict(list)
        for sound in contents.sounds.values():
            if sound.recording.id not in events:
                continue
            if contents.is_proposed_span(sound.id) and not (sound.note or sound.group):
                old = contents.proposals[sound.id]
                edit.remove(old)
                if old.proposer == "take" and old.event.label:
                    class_of_take[sound.recording.id] = old.event.label
                    take_sounds[sound.recording.id].append(old.event)
            elif not is_placeholder(contents, sound):
                kept[sound.recording.id].append(sound)

        ids = []
        lost: list[Token] = []
        for recording_id, found in events.items():
            recording = contents.recordings.get(recording_id)
            if recording is None or recording.storage == "removed":
                continue
            take_label = class_of_take.get(recording_id, "")
            for event in _clear_of(kept[recording_id], found):
                ids.append(edit.add(_proposal_of(recording, event, proposer, take_label)).id)
            if take_label:
                found_spans = [token_at(recording, event) for event in found]
                lost += [token_at(recording, event) for event in _clear_of(found_spans, take_sounds[recording_id])]
        remove_checked(edit, lost)
        return ids


def propose_detected(
    project: Project,
    recordings: Sequence[Recording],
    settings: DetectorSettings,
    problems: list[str],
    progress: Progress = SILENT,
) -> list[int]:
    """Run the detector over some recordings and propose what it finds. One that cannot be read is named in `problems`."""
    # Several recordings are read side by side, so the progress then counts recordings.
    progress_within = progress if len(recordings) == 1 else progress.quiet()

    def detect(recording: Recording) -> list[Event]:
        low, high = fitted_band(settings.low, settings.high, recording.rate)
        events = detect_in_recording(recording, settings, project.cache, progress_within)
        return [event._replace(low=low, high=high) for event in events]

    found = map_skipping(detect, recordings, problems, progress)
    return propose(project, {recording.id: events for recording, events in found}, "detector")


def is_placeholder(contents: Contents, sound: Token) -> bool:
    """Whether this is the unlabelled token that a short file gets on import. It says nothing of the sounds inside."""
    return sound.is_whole_recording and not sound.is_decided and sound.id in contents.tokens


def _clear_of(tokens: Sequence[Token], events: Sequence[Event]) -> list[Event]:
    """Return the events that are none of the tokens."""
    occupied = Occupied(tokens)
    instants = instant_classes(tokens)
    return [event for event in events if not occupied.holds(event, event.label in instants)]


def _proposal_of(recording: Recording, event: Event, proposer: Proposer, take_label: str) -> Proposal:
    """When the detector goes over a take again, its sounds are still proposed as the take's class."""
    # The recording says which file the event is in and when that began, so the event need not.
    event = event._replace(file="", time=None)
    if proposer == "detector" and take_label:
        return Proposal(recording, event._replace(label=take_label, best=take_label), "take")
    return Proposal(recording, event, proposer)
