"""Trained finders in streams. The sounds are synthetic, except in the last test."""

import earmark.core as em
import numpy as np
import pytest
from earmark.core.dataset.demo import SCENE_SOUNDS
from earmark.core.methods.finder import training
from earmark.core.methods.finder.matching import Comparison, score_events
from earmark.core.methods.finder.training import train_finder
from support.scenes import named_events

RATE = 16_000
HERTZ = {"low": 700, "high": 3_000}
SECONDS = 0.2


def scene(sounds, seconds, seed=0):
    """Each sound is a start and a class, which is a warbling note in a band of its own."""
    random = np.random.default_rng(seed)
    samples = random.normal(0, 0.003, round(seconds * RATE))
    times = np.arange(round(SECONDS * RATE)) / RATE
    envelope = np.minimum(times / 0.005, 1) * np.exp(-8 * times)
    for start, label in sounds:
        phase = 2 * np.pi * HERTZ[label] * random.uniform(0.97, 1.03) * times + 3 * np.sin(180 * times)
        samples[round(start * RATE) :][: len(times)] += 0.1 * envelope * np.sin(phase)
    return em.Clip(samples, RATE)


def taught(labels, **fields):
    sounds = [(1 + 0.9 * index, label) for index, label in enumerate(labels)]
    [whole] = em.Dataset.from_arrays([scene(sounds, len(labels) + 2).samples], RATE).tokens
    return [whole._replace(start=start, end=start + SECONDS, label=label, **fields) for start, label in sounds]


@pytest.fixture(scope="module")
def boxed():
    tokens = taught(["low", "high"] * 5)
    return em.train(
        [token._replace(low=HERTZ[token.label] * 0.75, high=HERTZ[token.label] * 1.3) for token in tokens]
    )


def assert_found(model, sounds, tolerance):
    events = sorted(
        named_events(model, scene(sounds, 8, seed=1)), key=lambda event: (round(event.start, 1), event.label)
    )
    assert [(event.start, event.label) for event in events] == [
        (pytest.approx(start, abs=tolerance), label) for start, label in sounds
    ]
    return events


def test_sounds_in_quick_succession_are_events_of_their_own(boxed):
    assert_found(boxed, [(4 + 0.26 * index, "high") for index in range(8)], 0.04)


def test_overlapping_sounds_have_their_own_spans_and_bands(boxed):
    events = assert_found(boxed, [(2, "low"), (2.1, "high"), (5, "high"), (5, "low")], 0.05)
    assert all(HERTZ[event.label] / 2 < event.low < HERTZ[event.label] < event.high for event in events)
    assert max(event.high for event in events if event.label == "low") < HERTZ["high"]


def test_instants_are_found_at_their_times_even_together(full_effort):
    model = em.train(taught(["low", "high"] * 5, is_instant=True))
    assert_found(model, [(2, "low"), (2.3, "low"), (4, "high"), (4, "low")], 0.03)


def test_one_token_is_enough_and_another_sound_is_reported_with_no_label(tmp_path, monkeypatch):
    # After the quick training, whether the other sound is refused is a matter of luck.
    monkeypatch.setattr(training, "EFFORT", training.EFFORT._replace(steps=300, places=24))
    em.train(taught(["low"])).save(tmp_path / "model")
    clip = scene([(4, "low"), (6, "high")], 8, seed=1)
    events = em.Listener(RATE, 1, em.load_model(tmp_path / "model")).push(clip.samples, last=True)
    assert [(round(event.start), event.label, event.best) for event in events] == [
        (4, "low", "low"),
        (6, "", "low"),
    ]
    assert events[1].confidence < 0.5 < events[0].confidence


@pytest.mark.parametrize(
    "samples", [[], [0.5], np.zeros(80_000), np.ones(80_000), np.r_[np.zeros(60_000), 1e4, 0]]
)
def test_nothing_is_named_in_a_stream_that_holds_no_sound(boxed, samples):
    assert named_events(boxed, em.Clip(np.array(samples), RATE)) == []


def test_a_loud_other_sound_just_after_a_named_one_is_reported(boxed):
    samples = scene([(4, "low")], 8).samples.copy()
    samples[round(4.35 * RATE) :][:8_000] += np.random.default_rng(0).normal(0, 0.1, 8_000)
    events = em.Listener(RATE, 1, boxed, em.DetectorSettings(gap=0.5)).push(samples, last=True)
    assert [(round(event.end, 1), event.label) for event in events] == [(4.2, "low"), (4.9, "")]


def test_the_detectors_settings_govern_only_the_other_sounds(boxed):
    clip = scene([(4, "low"), (4.3, "high")], 8)
    deaf = em.DetectorSettings(sensitivity=0, shortest=5, low=6_000)
    assert em.Listener(RATE, 1, boxed, deaf).push(clip.samples, last=True) == named_events(boxed, clip) != []


def test_busy_events_and_their_order_do_not_depend_on_the_blocks_and_little_is_held(demo_tokens, tmp_path):
    model = em.train(demo_tokens)
    path = em.write_demo_scene(tmp_path / "scene.wav")
    clip, scanned = em.read_clip(path), list(em.scan(path, model))
    assert len(scanned) >= len(SCENE_SOUNDS) - 2
    for size in (1_111, 50_000):
        listener, events = em.Listener(clip.rate, 1, model), []
        for first in range(0, len(clip.samples), size):
            events += listener.push(clip.samples[first : first + size], last=first + size >= len(clip.samples))
        assert [event[:4] for event in events] == [event[:4] for event in scanned]
        assert [event.confidence for event in events] == pytest.approx([e.confidence for e in scanned], abs=2e-4)
        assert len(listener.finder._search.judge._samples) < 16 * clip.rate


def test_a_token_that_cannot_be_read_is_skipped_and_named(demo_tokens, least_effort):
    missing = demo_tokens[0].recording._replace(
        name="gone.wav", path=demo_tokens[0].recording.path / "x", digest="x"
    )
    data = em.Dataset(demo_tokens[::6], checked=[em.CheckedStretch(missing, 0, 1)])
    with pytest.raises(em.EarmarkError, match=r"gone\.wav"):
        em.train(data)


def test_real_finch_syllables_from_five_tokens_of_each_class(data):
    tokens = em.load(data / "scenes/finch/train").tokens
    five = [token for label in "abcdefghijk" for token in [each for each in tokens if each.label == label][:5]]
    path = min((data / "scenes/finch/test").glob("*.flac"))
    clip = em.read_clip(path)
    assert (
        score_events([Comparison(clip.duration, em.load(path).tokens, named_events(em.train(five), clip))]).f1
        > 0.9
    )


def test_training_is_repeatable_to_the_byte(least_effort):
    one, other = (train_finder(em.Dataset(taught(["low", "high"])), []).finder.arrays() for _ in range(2))
    assert all(np.array_equal(one[name], other[name]) for name in one)
