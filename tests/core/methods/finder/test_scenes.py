"""What a finder is taught from, and what it is held out from."""

import earmark.core as em
import numpy as np
from earmark.core.methods.finder.design import design_for
from earmark.core.methods.finder.folds import NEVER_HELD_OUT, make_folds
from earmark.core.methods.finder.folds import tested_tokens as tokens_to_find
from earmark.core.methods.finder.material import real_material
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
        material = real_material(scene, design.framing, ["a"])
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


def test_a_month_of_checked_audio_is_sampled_evenly_and_its_few_tokens_are_still_taught():
    where = recording(0)._replace(frames=30 * 86_400 * RATE)
    tokens = tokens_in(where, range(1_000, 2_000_000, 50_000))
    scenes = scenes_of(tokens, [em.CheckedStretch(where, 0, where.duration)])
    assert sum(scene.duration for scene in scenes) < 3_000
    assert {token for scene in scenes for token in scene.tokens} == set(tokens)
    assert sum(len(tokens_to_find(scene)) for scene in scenes) <= 1
