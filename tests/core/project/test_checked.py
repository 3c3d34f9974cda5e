import earmark.core as em
import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.dataset import as_dataset
from earmark.core.labelling.accepting import accept_recording
from earmark.core.labelling.proposals import propose
from earmark.core.project.checked_edits import mark_checked, mark_unchecked, toggle_checked
from earmark.core.project.class_edits import delete_class
from earmark.core.project.edits import add_token
from earmark.core.project.importing import import_paths
from earmark.core.project.takes import Take, keep_take
from support.sounds import noise, pings, write

SECONDS = 20


@pytest.fixture
def recording(project, tmp_path):
    return import_paths(project, write(tmp_path / "a.wav", noise(seconds=SECONDS, rate=1_000), 1_000)).recordings[
        0
    ]


def test_checked_stretches_match_a_flag_for_each_second(project, recording):
    random = np.random.default_rng(0)
    flags = np.zeros(SECONDS, int)
    for _ in range(60):
        start, end = sorted(random.choice(SECONDS + 1, 2, replace=False))
        is_checked = random.random() < 0.5
        (mark_checked if is_checked else mark_unchecked)(project, recording.id, start, end)
        flags[start:end] = is_checked
        edges = np.flatnonzero(np.diff(flags, prepend=0, append=0)).reshape(-1, 2)
        assert sorted([each.start, each.end] for each in project.contents.checked.values()) == edges.tolist()


def test_a_stretch_outside_the_recording_is_refused(project, recording):
    with pytest.raises(EarmarkError, match=r"a\.wav: has no audio from 30 to 40 s"):
        mark_checked(project, recording.id, 30, 40)


def spans(data):
    return [(stretch.start, stretch.end) for stretch in data.checked]


def record(project, samples, label):
    take = Take(project, 16_000, 1, label)
    take.write(samples)
    take.close()
    return keep_take(project, take.path)


def test_toggling_unmarks_only_what_is_all_checked(project, recording):
    assert toggle_checked(project, [recording.id], 2, 6)
    assert toggle_checked(project, [recording.id], 4, 8)
    assert not toggle_checked(project, [recording.id], 3, 5)
    assert spans(project.dataset()) == [(2, 3), (5, 8)]
    assert project.contents.checked_shares() == {recording.id: pytest.approx(0.2)}
    project.undo()
    assert spans(project.dataset()) == [(2, 8)]


def test_undecided_spans_are_left_out_until_they_are_decided(project, recording):
    mark_checked(project, recording.id)
    add_token(project, em.Token(recording, 1, 2, "door"))
    add_token(project, em.Token(recording, 3, 4, is_background=True))
    unlabelled = add_token(project, em.Token(recording, 5, 8))
    nested = add_token(project, em.Token(recording, 6, 7))
    proposed = propose(project, {recording.id: [em.Event(18, 20)]}, "detector")
    assert spans(project.dataset()) == [(0, 5), (8, 18)]
    em.set_label(project, [unlabelled, nested], "tap")
    em.delete_tokens(project, proposed)
    assert spans(project.dataset()) == [(0, 20)]
    delete_class(project, "door")
    assert spans(project.dataset()) == [(0, 1), (2, 20)]


def test_a_placeholder_hides_nothing_but_a_clip_whose_class_was_deleted_does(project, tmp_path):
    report = import_paths(project, write(tmp_path / "short.wav", noise(seconds=2)))
    mark_checked(project, report.recordings[0].id)
    assert spans(project.dataset()) == [(0, 2)]
    em.set_label(project, report.tokens, "door")
    delete_class(project, "door")
    assert spans(project.dataset()) == []


def test_copies_of_a_dataset_keep_its_stretches(project, recording, tmp_path):
    mark_checked(project, recording.id, 2, 6)
    assert project.dataset().cache is project.cache
    data = em.load(project.folder)
    room = write(tmp_path / "room.wav", noise(1))
    assert spans(data) == spans(as_dataset(data)) == spans(em.with_background(data, room)) == [(2, 6)]


def test_the_pauses_of_a_take_are_checked(project):
    kept = record(project, pings([1, 2], 4), "ping")
    [(_, first_end), (second_start, _), _] = spans(project.dataset())
    assert first_end <= 1.01 and second_start > 1.1
    accept_recording(project, kept.recording.id)
    assert spans(project.dataset()) == [(0, 4)]
    project.undo()
    project.undo()  # with its proposals gone, the take's sounds would count as none of the classes
    assert not project.contents.checked


def test_a_take_with_no_sounds_or_no_class_is_not_checked(project):
    record(project, pings([], 4), "ping")
    record(project, pings([1, 2], 4), "")
    assert len(project.contents.recordings) == 2 and not project.contents.checked


def test_a_sound_of_a_take_that_is_not_found_again_is_not_checked(project):
    kept = record(project, pings([1, 2], 4), "ping")
    first, second = (project.contents.proposals[each].event for each in kept.proposals)
    propose(project, {kept.recording.id: [first]}, "detector")
    accept_recording(project, kept.recording.id)
    assert spans(project.dataset()) == [(0, second.start), (second.end, 4)]
