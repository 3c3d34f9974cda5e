"""What a finder is taught from, and what it is held out from."""

import earmark.core as em
import numpy as np
import pytest
from earmark.core.methods.finder.design import design_for
from earmark.core.methods.finder.event_test import Tested as Stretch
from earmark.core.methods.finder.folds import NEVER_HELD_OUT, make_folds
from earmark.core.methods.finder.folds import tested_tokens as tokens_to_find
from earmark.core.methods.finder.material import real_materials
from earmark.core.methods.finder.scenes import choose_scenes
from earmark.core.methods.finder.targets import targets_for
from support.sounds import noise

RATE = 16_000


def recording(seed, seconds=20):
    return em.Dataset.from_arrays([noise(seed, seconds)], RATE).tokens[0].recording


def tokens_in(where, starts, label="a"):
    return [em.Token(where, start, start + 0.2, label) for start in starts]


def scenes_of(tokens, checked=()):
    return choose_scenes(tokens, [], checked, design_for([token for token in tokens if token.label]))


def taught_as_absent(tokens, checked=()):
    """The times at which a network is taught that there is no sound."""
    design, times = design_for([token for token in tokens if token.label]), []
    for scene in scenes_of(tokens, checked):
        [material] = real_materials(scene, design.framing, ["a"])
        values, weights = targets_for(material.marks, material.is_known, design)
        frames = np.flatnonzero((weights[:, 0] > 0) & (values[:, 0] == 0))
        times += (scene.start + frames * design.framing.frame_seconds).tolist()
    return np.array(times)


def test_only_checked_audio_background_and_the_rim_of_a_token_are_taught_as_absence():
    where = recording(0)
    tokens = [*tokens_in(where, [2, 12]), em.Token(where, 5, 6, is_background=True)]
    times = taught_as_absent(tokens, [em.CheckedStretch(where, 10, 15)])
    at_rim = np.abs(times - 2.1) < 0.16
    in_background = (times >= 5) & (times <= 6)
    in_checked = (times >= 10) & (times <= 15)
    assert np.all(at_rim | in_background | in_checked) and not np.any(np.abs(times - 12.1) < 0.07)
    assert in_background.sum() >= 49 and in_checked.sum() >= 220


def test_every_checked_token_is_tested_once_and_a_recording_stays_in_one_fold():
    recordings = [recording(seed) for seed in range(6)]
    tokens = [token for each in recordings for token in tokens_in(each, np.arange(0.5, 19, 0.7))]
    scenes = scenes_of(tokens, [em.CheckedStretch(each, 0, 20) for each in recordings])
    folds = make_folds(scenes)
    tested = [token for scene in scenes for token in tokens_to_find(scene)]
    assert len(tested) == len(tokens) and set(tested) == set(tokens)
    assert folds.total == 4 and not folds.optimistic
    assert len({(scene.recording, fold) for scene, fold in zip(scenes, folds.of_scenes, strict=True)}) == 6


def test_one_recording_is_divided_by_time_and_says_so_and_a_rare_class_is_never_held_out():
    where = recording(0, 60)
    tokens = tokens_in(where, range(1, 59, 2)) + tokens_in(where, [30], "rare")
    scenes = scenes_of(tokens, [em.CheckedStretch(where, 0, 60)])
    folds = make_folds(scenes)
    assert folds.total == 4 and folds.optimistic
    with_rare = [fold for scene, fold in zip(scenes, folds.of_scenes, strict=True) if tokens[-1] in scene.tokens]
    assert with_rare == [NEVER_HELD_OUT]


def test_a_month_of_checked_audio_is_sampled_and_its_few_tokens_are_all_taught_and_tested():
    where = recording(0)._replace(frames=30 * 86_400 * RATE)
    tokens = tokens_in(where, range(1_000, 2_000_000, 50_000))
    scenes = scenes_of(tokens, [em.CheckedStretch(where, 0, where.duration)])
    assert sum(scene.duration for scene in scenes) < 3_000
    assert {token for scene in scenes for token in scene.tokens} == set(tokens)
    assert sum(len(tokens_to_find(scene)) for scene in scenes) == len(tokens)
    assert sum(scene.duration * scene.weight for scene in scenes) == pytest.approx(where.duration)


def test_a_false_event_in_a_sample_counts_for_the_audio_that_the_sample_stands_for():
    where = recording(0)
    hit, false = (em.Event(start, start + 0.2, best="a", confidence=0.9) for start in (1, 12))
    stretches = [
        Stretch(where, 10, tokens_in(where, [1]), [], [hit]),
        Stretch(where, 10, [], [], [false], weight=9),
    ]
    score = em.EventTest(("a",), stretches).score()
    assert (score.precision, score.false_alarms_an_hour) == pytest.approx((0.1, 9 * 36))


def test_a_box_in_unchecked_audio_says_nothing_of_a_class_in_another_band():
    where = recording(0)
    tokens = [
        em.Token(where, 2, 2.2, "a", low=300, high=900),
        em.Token(where, 12, 12.2, "b", low=3_000, high=5_000),
    ]
    design = design_for(tokens)
    for scene in scenes_of(tokens):
        [material] = real_materials(scene, design.framing, ["a", "b"])
        _, weights = targets_for(material.marks, material.is_known, design)
        own = material.marks[0].label
        assert weights[:, own].any() and not weights[:, 1 - own].any()


def test_a_long_token_among_brief_ones_is_not_cut():
    where = recording(0, 60)
    song = em.Token(where, 21, 35, "song")
    scenes = scenes_of([*tokens_in(where, range(1, 20)), song], [em.CheckedStretch(where, 0, 60)])
    assert sum(song in scene.tokens for scene in scenes) == 1


@pytest.mark.parametrize(
    ("right", "expected"), [("copy", [[1, 2]]), ("second", [[1], [2]]), ("other", [[1, 2], []])]
)
def test_each_token_is_taught_from_a_channel_that_holds_it_and_a_checked_channel_of_other_sounds_too(
    right, expected
):
    def channel(seed, starts):
        is_loud = np.isin(np.arange(4 * RATE) // (RATE // 5), np.multiply(starts, 5))
        return noise(seed, 4) * np.where(is_loud, 1, 0.01)

    left_starts, right_starts = {"copy": ([1, 2], [1, 2]), "second": ([1], [2]), "other": ([1, 2], [3])}[right]
    pair = np.column_stack([channel(0, left_starts), 0.7 * channel(1, right_starts)])
    where = em.Dataset.from_arrays([pair], RATE).tokens[0].recording
    tokens = tokens_in(where, [1, 2])
    [scene] = scenes_of(tokens, [em.CheckedStretch(where, 0, 4)])
    materials = real_materials(scene, design_for(tokens).framing, ["a"])
    assert [[token.start for token in material.scene.tokens] for material in materials] == expected
