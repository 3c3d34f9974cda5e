"""What every method must do. A new method is tested here as soon as it is registered."""

import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.common.errors import Cancelled, EarmarkError
from earmark.core.common.progress import Progress
from earmark.core.dataset.demo import SOUNDS, demo_clip
from earmark.core.methods.model_file import load_model, save_model
from earmark.core.methods.registry import METHODS, make_method
from earmark.core.methods.training import train
from scipy.stats import binomtest
from support.sounds import noise

VARIANTS = [
    *(f"vq codebook={book} measure={measure}" for book in ("IS", "GO") for measure in ("IS", "GO", "GN")),
    "vq codebook=G",
    "vq codebook=product",
    "vq criterion=entropy",
    "vq codebook=product criterion=entropy",
    "hmm structure=standard constraint=SC1",
    "hmm constraint=ergodic",
    "hmm preset=wideband",
    "lvq preset=paper",
    "lvq front_end=fft scaling=raw",
    "mlp preset=paper",
    "dtw front_end=lpc",
    "statistics front_end=lpc",
    "hmm structure=shape",
    "hmm structure=gain",
    "hmm gain_states=3 gain_constraint=SC1 class_states=door:8,water:1",
]


def named(description):
    name, *settings = description.split()
    return make_method(name, dict(setting.split("=") for setting in settings))


@pytest.fixture(scope="module", params=METHODS)
def model(request, demo_tokens):
    return train(demo_tokens, make_method(request.param))


@pytest.fixture(scope="module")
def unseen():
    return [(label, demo_clip(label, number)) for label in SOUNDS for number in range(50, 60)]


def test_it_learns(model, unseen):
    assert np.mean([model.classify(clip).best == label for label, clip in unseen]) >= 0.8


def test_every_setting_explains_itself(model):
    assert all(info.title and info.description for info in type(model.method.settings).model_fields.values())


def test_training_is_repeatable_to_the_byte(model, demo_tokens, tmp_path):
    save_model(model, tmp_path / "first")
    save_model(train(demo_tokens, make_method(model.method.name)), tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_score_does_not_depend_on_the_rest_of_its_batch(model, unseen):
    features = [model.features(clip) for _, clip in unseen]
    np.testing.assert_allclose(
        model.scores(features), [model.scores([one])[0] for one in features], rtol=1e-3, atol=1e-4
    )


def test_padding_and_a_higher_rate_change_no_decision(model, unseen):
    for _, clip in unseen[::4]:
        padded = Clip(np.pad(clip.samples, 9_000), clip.rate)
        assert (
            model.classify(clip).best == model.classify(padded).best == model.classify(clip.resampled(48_000)).best
        )


@pytest.mark.parametrize("rate", [1_000, 16_000, 384_000])
@pytest.mark.parametrize(
    "samples", [[0.5], np.full(30, 1e-7), np.ones(5_000), noise(level=3e4), np.r_[1, np.zeros(9_000), 1]]
)
def test_any_sound_gets_a_finite_confidence(model, samples, rate):
    assert 0 <= model.classify(Clip(np.array(samples), rate)).confidence <= 1


def test_digital_silence_is_refused(model):
    with pytest.raises(EarmarkError, match="digital silence"):
        model.classify(Clip(np.zeros(999), 16_000))


def test_one_token_a_class_is_enough_and_so_is_one_class(model, demo_tokens):
    method = make_method(model.method.name)
    assert train(demo_tokens[::6], method, finder=False).classify(demo_tokens[6].clip()).best == "tool"
    doors = train(demo_tokens[:6], method, finder=False)
    assert doors.classes == ("door",) and doors.classify(demo_tokens[0].clip()).label == "door"


def test_training_can_be_cancelled(model, demo_tokens):
    progress = Progress(lambda done, _: done > 0.1 and progress.cancel())
    with pytest.raises(Cancelled):
        train(demo_tokens, make_method(model.method.name), progress=progress)


@pytest.mark.parametrize("description", [*METHODS, *VARIANTS])
def test_each_variant_beats_chance_and_survives_its_file(description, demo_tokens, unseen, tmp_path):
    trained = train(demo_tokens, named(description), finder=False)
    save_model(trained, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    found = [loaded.classify(clip) for _, clip in unseen]
    assert found == [trained.classify(clip) for _, clip in unseen] and loaded.synthetic
    right = sum(one.best == label for one, (label, _) in zip(found, unseen, strict=True))
    assert binomtest(right, len(unseen), 1 / len(SOUNDS), alternative="greater").pvalue < 0.001
