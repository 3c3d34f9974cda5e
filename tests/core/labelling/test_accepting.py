"""Which proposal wins, and what counts as heard."""

import pytest
from earmark.core.dsp.event import Event, Prediction
from earmark.core.labelling.accepting import accept_confident, accept_recording, accept_selected
from earmark.core.labelling.guesses import Guess
from earmark.core.labelling.proposals import propose, proposed_class
from earmark.core.project import edits
from earmark.core.project.importing import import_paths
from support.sounds import noise, write


@pytest.fixture
def night(project, tmp_path):
    """A project with one long recording, and a token each of owl and fox at its end."""
    (tmp_path / "night.txt").write_text("17\t18\towl\n18\t19\tfox\n")
    import_paths(project, write(tmp_path / "night.wav", noise(seconds=20, rate=1_000), 1_000))
    return project


def propose_in_turn(project, proposer, *classes):
    """Propose one span a second. Each of `classes` is a label and a confidence."""
    events = [Event(n, n + 1, label, label, confidence) for n, (label, confidence) in enumerate(classes)]
    return propose(project, {1: events}, proposer)


def guess(label, confidence=0.9):
    return Guess(Prediction(label, label, confidence), margin=1)


def decisions(project, ids):
    tokens = project.contents.tokens
    return [(tokens[each].label, tokens[each].origin) if each in tokens else None for each in ids]


def test_the_operator_beats_a_stored_proposal_which_beats_the_running_model(night):
    ids = propose_in_turn(night, "model", ("owl", 0.6), ("owl", 0.6), ("", None), ("", None))
    edits.mark_background(night, ids[:1])
    guesses = dict(zip(ids, [guess("fox"), guess("fox"), guess("fox"), guess("a deleted class")], strict=True))
    found = [proposed_class(night.contents, night.contents.sounds[each], guesses) for each in ids]
    assert found == [("", None), ("owl", 0.6), ("fox", 0.9), ("", 0.9)]


def test_one_accepted_sound_was_heard_and_several_were_not(night):
    ids = propose_in_turn(night, "model", ("owl", 0.9), ("fox", 0.9), ("owl", 0.9))
    accept_selected(night, ids[:1], {})
    accept_selected(night, ids[1:], {})
    assert decisions(night, ids) == [("owl", "ear"), ("fox", "unheard"), ("owl", "unheard")]
    accept_selected(night, ids[1:2], {})
    assert decisions(night, ids[1:2]) == [("fox", "ear")] and not night.contents.proposals


@pytest.mark.parametrize(("proposer", "origin"), [("take", "ear"), ("model", "unheard"), ("file", "unheard")])
def test_only_the_sounds_of_a_take_count_as_heard_in_bulk(night, proposer, origin):
    ids = propose_in_turn(night, proposer, ("owl", None), ("owl", None))
    assert accept_recording(night, 1) == 2
    assert decisions(night, ids) == [("owl", origin)] * 2


def test_accepting_by_confidence_takes_only_what_a_model_is_sure_of_and_is_one_edit(night):
    ids = propose_in_turn(night, "model", ("owl", 0.8), ("owl", 0.79), ("owl", None), ("", None), ("", None))
    assert accept_confident(night, {ids[3]: guess("fox"), ids[4]: guess("", 0.9)}, 0.8) == 2
    assert decisions(night, ids) == [("owl", "unheard"), None, None, ("fox", "unheard"), None]
    night.undo()
    assert decisions(night, ids) == [None] * 5


def test_proposing_again_replaces_proposals_but_keeps_the_operators_work(night):
    labelled, noted, untouched = propose_in_turn(night, "detector", *[("", None)] * 3)
    edits.set_label(night, [labelled], "owl")
    edits.annotate(night, [noted], "note", "odd")
    [new] = propose_in_turn(night, "model", *[("fox", 0.9)] * 3)
    assert set(night.contents.proposals) == {noted, new} and untouched not in night.contents.sounds
    assert night.contents.sounds[new].start == 2 and night.contents.tokens[labelled].label == "owl"
