"""Classifying files that have room tone around their sound, or noise on another channel."""

import csv
import io

import earmark.core as em
import numpy as np
import pytest
from earmark.core.audio.channels import likely_channels
from earmark.core.dataset.demo import RATE, SOUNDS, demo_clip
from earmark.core.dsp.noise import power, shaped_noise
from earmark.core.dsp.trimming import Trimming, without_room_tone
from support.sounds import noise, pings, tone, write

UNSEEN = [(label, demo_clip(label, number).samples) for label in SOUNDS for number in (50, 51)]


@pytest.fixture(scope="module")
def model(demo):
    return em.train(em.load(demo), finder=False)


def in_room_tone(samples, rate, seconds=3, snr_db=40):
    padded = np.pad(samples, round(seconds * rate))
    level = np.sqrt(power(samples) / 10 ** (snr_db / 10))
    return padded + level * shaped_noise(np.random.default_rng(0), len(padded), rate)


def beside_hiss(samples):
    return np.column_stack([np.random.default_rng(0).normal(0, 2 * samples.std(), len(samples)), samples])


def test_the_command_names_padded_files_and_those_with_a_noisy_channel(cli, model, tmp_path):
    for number, (label, samples) in enumerate(UNSEEN):
        write(tmp_path / f"in/{label} {number} padded.wav", in_room_tone(samples, RATE), RATE)
        write(tmp_path / f"in/{label} {number} stereo.wav", beside_hiss(samples) / 2, RATE)
    model.save(tmp_path / "model")
    rows = list(csv.DictReader(io.StringIO(cli("classify", tmp_path / "model", tmp_path / "in").out)))
    assert len(rows) == 12 and all(f"/{row['best']} " in row["file"] for row in rows)


def test_clips_like_the_tokens_are_classified_just_as_they_were_evaluated(model, demo_tokens):
    for token in demo_tokens:
        assert model.classify(token.clip()) == model.decide(model.scores([model.features(token.clip())]))[0]


def test_a_model_of_loose_clips_keeps_as_much_room_tone_as_they_had(demo_tokens):
    sounds = [in_room_tone(token.clip().samples, RATE, seconds=2) for token in demo_tokens]
    loose = em.train(
        em.Dataset.from_arrays(sounds, RATE, [token.label for token in demo_tokens]), "statistics", finder=False
    )
    longer = em.Clip(in_room_tone(UNSEEN[0][1], RATE, seconds=10), RATE)
    assert without_room_tone(longer, loose.stream_settings.trimming).duration == pytest.approx(5.3, abs=0.4)
    assert loose.classify(longer).best == "door"


@pytest.mark.parametrize(("stray_level", "seconds"), [(0.2, 0.2), (0.8, 4.2)])
def test_a_faint_stray_is_cut_away_and_a_second_part_is_not(stray_level, seconds):
    samples = pings([3], 10) + stray_level * pings([7], 10, seed=2)
    assert without_room_tone(em.Clip(samples, 16_000), Trimming()).duration == pytest.approx(seconds, abs=0.1)


def test_a_steady_sound_is_not_cut_down_to_a_small_event_in_it():
    rumble = 0.1 * shaped_noise(np.random.default_rng(0), 128_000, 16_000, slope=-2)
    clip = em.Clip(rumble + pings([5], 8), 16_000)
    assert em.detect(clip) and without_room_tone(clip, Trimming()) is clip


def test_which_channels_may_hold_the_sound():
    hiss = noise(0, 2, level=0.1)
    rumble = 0.1 * shaped_noise(np.random.default_rng(0), 32_000, 16_000, slope=-2)
    ping = pings([1], 2)
    thump = 0.3 * tone(40, 2) * np.exp(-np.arange(32_000) / 4_000) + noise(1, 2, level=0.002)

    def chosen(*channels):
        return likely_channels(np.column_stack(channels), 16_000)

    assert chosen(hiss, ping) == chosen(rumble, ping) == chosen(hiss, thump) == [1]
    assert (
        chosen(ping, ping / 2)
        == chosen(thump, ping / 4)
        == chosen(hiss, ping / 100)
        == chosen(hiss, 0 * hiss)
        == [0]
    )
    assert chosen(np.pad(hiss, 32_000), np.pad(ping, 32_000)) == [1]
    assert chosen(rumble / 2, hiss) == [1, 0]


def test_a_token_with_no_channel_is_learnt_from_the_one_with_the_sound():
    samples = UNSEEN[0][1]
    [token] = em.Dataset.from_arrays([beside_hiss(samples)], RATE).tokens
    np.testing.assert_array_equal(token.clip().samples, samples)


def test_real_clips_lose_little_to_room_tone_or_a_noisy_channel(data):
    office = em.load(data / "office")
    model = em.train([token for token in office.tokens if token.fold != "1"], cache=office.cache, finder=False)
    tested = [(token.label, token.clip().samples) for token in office.tokens if token.fold == "1"]

    def count_right(change):
        return sum(model.classify(change(samples), 44_100).best == label for label, samples in tested)

    clean = count_right(lambda samples: samples)
    assert clean > 40
    assert count_right(lambda samples: in_room_tone(samples, 44_100)) >= clean - 1
    assert count_right(lambda samples: in_room_tone(samples, 44_100, seconds=0.6)) >= clean - 1
    assert count_right(beside_hiss) >= clean - 1
