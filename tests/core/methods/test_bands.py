"""A token's band selects its sound."""

from pathlib import Path

import earmark.core as em
import numpy as np
import pytest
import soundfile
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dataset.envelopes import envelope_of
from earmark.core.dataset.groups import shared_audio
from earmark.core.dataset.recording import recording_in_memory
from earmark.core.dataset.survey import survey
from earmark.core.dsp import selecting
from earmark.core.dsp.noise import power
from earmark.core.dsp.selecting import select_band
from earmark.core.methods.augmentation import varied_copies
from earmark.core.methods.features import token_features
from earmark.core.methods.registry import METHODS, make_method

RATE = 16_000
TIMES = np.arange(RATE // 2) / RATE
PITCHES = {"low": 700, "high": 3_000}
BANDS = {"low": (500, 1_000), "high": (2_400, 3_800)}
FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format-1"


def tone(hertz):
    return 0.1 * np.sin(2 * np.pi * hertz * TIMES)


def call(label, random):
    envelope = np.exp(-(((TIMES - random.uniform(0.2, 0.3)) / 0.06) ** 2))
    return tone(PITCHES[label] * random.uniform(0.9, 1.1)) * envelope


def hiss(random):
    return random.normal(0, 0.001, len(TIMES))


def token_of(samples, label="", band=(None, None), rate=RATE):
    recording = recording_in_memory("sound", samples.astype(np.float32)[:, None], rate)
    return em.Token(recording, 0, recording.duration, label, low=band[0], high=band[1])


def duets(count, random):
    """Two tokens at one time in each recording."""
    tokens = []
    for _ in range(count):
        samples = call("low", random) + call("high", random) + hiss(random)
        tokens += [token_of(samples, label, band) for label, band in BANDS.items()]
    return tokens


def accuracy(model, tokens):
    features = token_features(model.method.front_end, tokens, FeatureCache(), [])
    predictions = model.decide(model.scores(list(features.values())))
    return np.mean([found.best == token.label for found, token in zip(predictions, tokens, strict=True)])


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("method", METHODS)
def test_boxes_at_one_time_are_told_apart_and_their_sounds_are_known_without_a_box(method, random):
    model = em.train(duets(8, random), method, finder=False)
    assert accuracy(model, duets(4, random)) == 1
    for label in [*BANDS] * 4:
        assert model.classify(call(label, random) + hiss(random), RATE).best == label


def test_tokens_with_and_without_boxes_train_together(random):
    alone = [token_of(call(label, random) + hiss(random), label) for label in [*BANDS] * 6]
    model = em.train(duets(3, random) + alone[:6], finder=False)
    assert accuracy(model, duets(3, random) + alone[6:]) == 1


@pytest.mark.parametrize("method", ["modulation", "statistics"])
def test_the_size_of_a_box_does_not_give_the_class_away(method, random):
    boxes = [("tight", (500, 1_000)), ("loose", (200, 5_000))] * 40
    tokens = [token_of(call("low", random) + hiss(random), label, band) for label, band in boxes]
    assert accuracy(em.train(tokens[:20], method, finder=False), tokens[20:]) < 0.7


def test_the_band_and_the_background_are_kept_and_another_sound_is_not(random):
    wanted = call("low", random) + hiss(random)
    other = call("high", random)
    alone = select_band(em.Clip(wanted, RATE), *BANDS["low"])
    mixed = select_band(em.Clip(wanted + other, RATE), *BANDS["low"])
    assert power(alone.samples - wanted) < power(hiss(random)) / 100
    assert power(mixed.samples - wanted) < power(other) / 1_000


def test_a_louder_steady_sound_outside_the_band_is_turned_down():
    selected = select_band(em.Clip(tone(700) + 5 * tone(3_000), RATE), *BANDS["low"])
    assert power(selected.samples - tone(700)) < power(tone(700)) / 100


def test_digital_silence_stays_and_is_not_taken_for_the_background(random):
    padded = np.pad(call("low", random) + hiss(random), RATE)
    selected = select_band(em.Clip(padded, RATE), *BANDS["low"])
    assert not selected.samples[:RATE].any()
    assert power(selected.samples - padded) < power(hiss(random)) / 1_000


def test_a_long_clip_is_selected_in_pieces(monkeypatch):
    monkeypatch.setattr(selecting, "_MOST_SAMPLES", 3_000)
    selected = select_band(em.Clip(tone(700) + tone(3_000), RATE), *BANDS["low"])
    assert power(selected.samples - tone(700)) < power(tone(700)) / 50


@pytest.mark.parametrize("band", [(None, None), (0, 0), (0, RATE), (9_000, 12_000), (900, 900)])
def test_a_band_that_selects_nothing_or_everything_leaves_the_clip_alone(band, random):
    clip = em.Clip(hiss(random), RATE)
    assert select_band(clip, *band) is clip


@pytest.mark.parametrize("length", [1, 2, 31, 1_000])
@pytest.mark.parametrize("band", [(1_000, 1_001), (None, 20), (7_990, None)])
def test_any_clip_and_band_give_finite_samples(length, band, random):
    selected = select_band(em.Clip(hiss(random)[:length], RATE), *band)
    assert len(selected.samples) == length and np.isfinite(selected.samples).all()


def test_one_cache_tells_bands_apart(random):
    low, high = duets(1, random)
    front_end = make_method().settled(survey([low, high])).front_end
    cache = FeatureCache()
    features = token_features(front_end, [low, high], cache, [])
    copies = varied_copies(front_end, [low, high], [], cache, [])
    assert not np.array_equal(features[0], features[1])
    assert not np.array_equal(copies[0], copies[1])


def test_an_envelope_is_of_the_sound_in_the_band(random):
    samples = call("low", random) + tone(3_000) + hiss(random)
    cache = FeatureCache()
    envelopes = [envelope_of(token_of(samples, band=band), cache) for band in BANDS.values()]
    assert [envelope and envelope.is_steady for envelope in envelopes] == [False, True]


def test_a_model_of_format_1_still_ignores_bands(random):
    boxed = duets(1, random)[0]
    paths = sorted(FORMAT_1.rglob("*.earmark"))
    assert paths
    for path in paths:
        front_end = em.load_model(path).method.front_end
        features = token_features(front_end, [boxed], FeatureCache(), [])
        np.testing.assert_array_equal(features[0], front_end.features(boxed.clip()))


def test_tokens_share_audio_only_where_their_bands_overlap(random):
    low, high = duets(1, random)
    later_low = low._replace(start=0.1, end=0.2, low=900, high=1_200)
    whole = low._replace(start=0.3, low=None, high=None)
    assert list(shared_audio([low, high])) == []
    assert sorted(shared_audio([low, high, later_low, whole])) == [(0, 2), (0, 3), (1, 3)]


def test_boxes_that_reach_100_khz_can_be_trained_on(random):
    token = token_of(hiss(random), "bat", (40_000, 100_000), rate=250_000)
    assert make_method().settled(survey([token])).rate == 250_000


def test_a_changed_band_causes_a_refit(tmp_path, random):
    for number, label in enumerate([*BANDS] * 2):
        (tmp_path / "sounds" / label).mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / "sounds" / label / f"{number}.wav", call(label, random) + hiss(random), RATE)
    with em.Project(tmp_path / "project", create=True) as project:
        em.import_paths(project, tmp_path / "sounds")
        loop = em.RefitLoop()
        before = loop.run_round(project).running_model
        token = project.contents.token_list()[0]
        with project.edit("Change band") as edit:
            edit.put(token._replace(low=500.0, high=4_000.0))
        assert loop.run_round(project).running_model is not before
