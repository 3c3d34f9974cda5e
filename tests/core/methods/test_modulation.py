import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.dataset.demo import demo_clip
from earmark.core.dataset.survey import survey
from earmark.core.dsp.modulation import modulation_energies
from earmark.core.evaluation.evaluate import evaluate, evaluate_in_noise
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project.sources import load_source
from support.sounds import noise, paper_token, tone, write


@pytest.mark.parametrize(("rate", "scale", "direction"), [(1, 1, 0), (3, 0, 1), (4, 2, 0)])
def test_a_moving_ripple_gives_half_its_amplitude_in_its_own_filter(rate, scale, direction):
    bands, frames = np.ogrid[:64, :2000]
    ripple = np.cos(2 * np.pi * (0.35 / 2**rate * frames + (2 * direction - 1) * 0.35 / 2**scale * bands))
    means = modulation_energies(ripple.astype("f"))[0, ..., 4]
    assert np.unravel_index(means.argmax(), means.shape) == (rate, direction, scale)
    assert means.max() == pytest.approx(0.5, abs=0.02)


@pytest.fixture(scope="module")
def front_end(demo_tokens):
    return make_method().settled(survey(demo_tokens)).front_end


def test_level_leaves_no_trace(front_end):
    clip = demo_clip("door", 1)
    np.testing.assert_allclose(
        front_end.features(Clip(clip.samples / 300, clip.rate)), front_end.features(clip), atol=0.02
    )


def test_one_stray_rate_does_not_narrow_the_band_but_a_class_does():
    tokens = [paper_token(str(n), "ab"[n % 2]) for n in range(40)]
    fast = [t._replace(recording=t.recording._replace(rate=44_100)) for t in tokens]
    assert survey([tokens[0], *fast[1:]]).rate == 44_100 and survey(tokens[::2] + fast[1::2]).rate == 1_000


@pytest.mark.parametrize(
    ("rate", "seconds", "pitches"),
    [(250_000, 0.05, (40_000, 46_000)), (2_000, 10, (90, 120)), (96_000, 0.05, (900, 1_200))],
)
def test_the_front_end_follows_the_data(tmp_path, rate, seconds, pitches):
    for seed in range(12):
        write(
            tmp_path / str(seed % 2) / f"{seed}.wav",
            tone(pitches[seed % 2] * (1 + seed / 300), seconds, rate) + noise(seed, seconds, rate, 0.01),
            rate,
        )
    tokens = load_source(tmp_path).tokens
    assert evaluate(tokens, make_method()).accuracy == 1
    assert make_method().settled(survey(tokens)).rate == (32_000 if rate == 96_000 else rate)


def test_strange_sounds_and_background_are_unknown(demo_tokens):
    assert train(demo_tokens, make_method(), finder=False).classify(Clip(tone(seconds=1), 16_000)).label == ""
    marked = [t._replace(label="", is_background=True) if t.label == "water" else t for t in demo_tokens]
    for name in ("modulation", "vq"):
        model = train(marked, make_method(name), finder=False)
        assert [model.classify(demo_clip(label, 70)).label for label in ("water", "door")] == ["", "door"]


def test_dithered_padding_leaves_almost_no_trace(front_end):
    clip = demo_clip("tool", 1)
    dither = np.random.default_rng(0).integers(-1, 2, 20_000) / 32_768
    np.testing.assert_allclose(
        front_end.features(Clip(np.r_[dither, clip.samples, dither], clip.rate)),
        front_end.features(clip),
        atol=0.02,
    )


def test_unheard_labels_are_never_used_to_fit_the_confidence(demo_tokens):
    tokens = [token._replace(origin="unheard" if index % 2 else "ear") for index, token in enumerate(demo_tokens)]
    model = train(tokens, make_method(), finder=False)
    assert (model.tokens, len(model.held_out.truth)) == (18, 9)


@pytest.fixture(scope="module")
def office(data):
    return load_source(data / "office")


def test_real_recordings_clean_and_in_noise(office):
    runs = evaluate_in_noise(office.tokens, make_method(), [None, 10, 0], cache=office.cache)
    assert all(run.accuracy >= floor for run, floor in zip(runs, [0.97, 0.90, 0.80], strict=True))


def test_plain_noise_is_unknown(office):
    model = train(office.tokens, make_method(), office.cache, finder=False)
    assert [model.classify(Clip(noise(7, seconds, 44_100), 44_100)).label for seconds in (0.2, 3, 10)] == [""] * 3
