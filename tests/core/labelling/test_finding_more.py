"""Find more like these: what a round may propose, and how it treats the last round and the undo history."""

import earmark.core as em
import pytest
from earmark.core.labelling import finding_more
from earmark.core.labelling.accepting import accept_selected
from earmark.core.labelling.finding_more import FinderLoop, Search
from earmark.core.labelling.finds import Find, Shortlist, offer, waiting_finds, withdraw_finds
from earmark.core.labelling.proposals import propose
from earmark.core.methods.finder import training
from earmark.core.project import edits
from support.sounds import noise, pings, write


@pytest.fixture
def night(project, tmp_path):
    """One long recording, with an owl in a low band, a fox, and two classes of instants."""
    em.import_paths(project, write(tmp_path / "night.wav", noise(seconds=100, rate=1_000), 1_000))
    add(project, 90, 91, "owl", low=100, high=200)
    add(project, 92, 93, "fox")
    add(project, 95, 95.3, "kick", is_instant=True)
    add(project, 97, 97.3, "snare", is_instant=True)
    return project


def add(project, start, end, label="", **fields):
    return edits.add_token(project, em.Token(project.contents.recordings[1], start, end, label, **fields))


def event(start, label="owl", confidence=0.3, seconds=1.0, **fields):
    return em.Event(start, start + seconds, label, label, confidence, **fields)


def offered(project, *events, most=10, searched=100, **options):
    finds = [Find(1, each) for each in events]
    shortlist = Shortlist(finds, {1: searched}, project.contents.class_names, {"kick", "snare"})
    return offer(project, shortlist, most, **options)


def starts(project):
    return [project.contents.sounds[each].start for each in waiting_finds(project.contents)]


def test_a_round_is_bounded_best_first_and_fair_to_a_rare_class(night):
    owls = [event(2 * n, confidence=0.2 + n / 100) for n in range(20)]
    offered(night, event(50, "fox", 0.01), *owls, most=4)
    assert starts(night) == [38, 36, 34, 50]


def test_checked_labelled_and_rejected_places_are_skipped(night):
    em.mark_checked(night, 1, 0, 10)
    em.reject(night, offered(night, event(20)))
    offered(night, event(5), event(20.2), event(20.1, "fox"), event(90.1), event(92.05), event(30))
    assert starts(night) == [30]


def test_overlapping_sounds_of_another_class_or_band_survive(night):
    events = [
        event(90, low=300, high=400),
        event(92.5, seconds=2),
        event(95, "snare", seconds=0.3),
        event(95.1, "kick", seconds=0.3),
    ]
    known = [event(90.1, low=120, high=220), event(92, "fox"), event(95.02, "kick", seconds=0.3)]
    offered(night, *events, *known)
    assert sorted(starts(night)) == [90, 92.5, 95, 95.1]
    ids = propose(night, {1: events + known}, "model")
    assert [night.contents.sounds[each].start for each in ids] == [90, 92.5, 95, 95.1]


def test_a_round_replaces_the_last_but_keeps_ids_held_finds_and_a_scans_proposals(night):
    (scanned,) = propose(night, {1: [event(70)]}, "model")
    again, held, _, noted, unsearched = offered(night, event(1), event(3), event(5), event(7), event(60))
    edits.annotate(night, [noted], "note", "ask")
    ids = offered(night, event(1.1, confidence=0.9), event(3.1), event(70), searched=50, held=[held])
    assert ids[0] == again and set(ids) == {again, held, noted, unsearched}
    assert night.contents.sounds[held].start == 3
    withdraw_finds(night)
    assert set(night.contents.proposals) == {scanned, noted}


def test_a_find_names_a_span_that_is_there_already_and_leaves_it_afterwards(night):
    (detected,) = propose(night, {1: [em.Event(1, 2)]}, "detector")
    drawn = add(night, 3, 4)
    before = night.contents
    assert offered(night, event(1.1), event(3.1)) == [detected, drawn]
    assert starts(night) == [1, 3]
    withdraw_finds(night)
    assert (night.contents.proposals, night.contents.tokens) == (before.proposals, before.tokens)


def test_undo_and_redo_pass_over_rounds(night):
    (first,) = offered(night, event(1))
    em.reject(night, [first])
    offered(night, event(3))
    assert night.undo_description == "Reject 1 proposal"
    night.undo()
    assert first in offered(night, event(1), event(5))
    night.redo()
    assert night.contents.tokens[first].is_background and starts(night) == [5]
    while night.undo_description:
        night.undo()
    assert not night.contents.recordings and not night.contents.sounds


def test_finds_of_a_class_of_instants_become_instants_and_are_saved(night):
    kicks = [event(start, "kick", seconds=0.3) for start in (1, 2, 3, 4, 5)]
    accepted, corrected, as_span, rejected, _ = offered(night, *kicks)
    accept_selected(night, [accepted], {})
    em.set_label(night, [corrected], "snare")
    em.set_label(night, [as_span], "fox")
    em.reject(night, [rejected])
    with em.Project(night.folder, read_only=True) as saved:
        assert [saved.contents.tokens[each].is_instant for each in (accepted, corrected, as_span)] == [1, 1, 0]
        assert starts(saved) == [5]
    offered(night, event(3.98, "kick", seconds=0.3), event(4.15, "kick", seconds=0.3))
    assert starts(night) == [4.15]


def test_one_token_finds_the_rest_and_a_missing_recording_is_passed_over(project, tmp_path, monkeypatch):
    monkeypatch.setattr(
        training, "EFFORT", training.Effort(steps=120, places=6, empty_places=10, layings=24, examples=60)
    )
    onsets = [2, 5, 8, 11, 14]
    em.import_paths(project, write(tmp_path / "pings.wav", pings(onsets, 16)))
    em.import_paths(project, write(tmp_path / "lost.wav", noise(seconds=12)), link=True)
    (tmp_path / "lost.wav").unlink()
    with pytest.raises(em.EarmarkError, match="label at least one"):
        em.find_more(project)
    add(project, 2, 2.2, "ping")
    with pytest.raises(em.EarmarkError, match="no token is labelled 'pong'"):
        em.find_more(project, "pong")
    loop = FinderLoop()
    monkeypatch.setattr(finding_more, "FinderLoop", lambda: loop)
    with pytest.raises(em.EarmarkError, match=r"lost\.wav"):
        em.find_more(project)
    trained = loop.refit(project, [])

    found = em.find_more(project, most=4, skip_bad=True)
    assert sorted(round(project.contents.sounds[each].start) for each in found.ids) == onsets[1:]
    assert len(found.problems) == 1 and loop.refit(project, []) is trained

    monkeypatch.setattr(finding_more, "_REPORT_SECONDS", (0, 0))
    progress = em.Progress()
    with pytest.raises(em.Cancelled):
        Search(trained.finder, project.contents, None, 4).run([], progress, report=lambda _: progress.cancel())
