import numpy as np
import pytest
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dataset.dataset import Dataset
from earmark.core.dataset.demo import RATE, SOUNDS, demo_clip
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.labelling.doubts import find_doubts
from earmark.core.labelling.learner import Learner
from earmark.core.methods.classifiers import kernel_ridge
from support.sounds import noise, tone


def numbered(tokens):
    return [token._replace(id=number) for number, token in enumerate(tokens, start=1)]


@pytest.fixture(scope="module")
def data():
    """Ninety synthetic sounds, with the classes in turn."""
    labels = list(SOUNDS) * 30
    return Dataset.from_arrays([demo_clip(label, n).samples for n, label in enumerate(labels)], RATE, labels)


@pytest.mark.parametrize("most_exact", [kernel_ridge.MOST_EXACT_EXAMPLES, 100])
def test_shuffled_labels_give_chance_everywhere(data, monkeypatch, most_exact):
    """A leak, such as a token's own copies in the fit that scores it, would give far more."""
    monkeypatch.setattr(kernel_ridge, "MOST_EXACT_EXAMPLES", most_exact)
    labels = np.random.default_rng(0).permutation(list("abcdef") * 15)
    tokens = [token._replace(label=str(label)) for token, label in zip(data.tokens, labels, strict=True)]
    running = Learner().learn(tokens, data.cache)
    figures = (
        evaluate(tokens, cache=data.cache).accuracy,
        running.accuracy,
        running.model.held_out.confidence.mean(),
    )
    assert figures == pytest.approx([1 / 6] * 3, abs=0.11)


def test_it_waits_for_two_tokens_of_two_classes(data):
    assert Learner().learn(data.tokens[:4], data.cache) is None
    assert Learner().learn(data.tokens[:5], data.cache).model.classes == tuple(SOUNDS)


def test_a_label_joins_the_last_fit_and_a_wrong_one_is_doubted(data):
    first, *rest = numbered(data.tokens)
    learner = Learner()
    scaler = learner.learn(rest, data.cache).model.classifier.scaler
    running = learner.learn([first._replace(label="water"), *rest], data.cache)
    doubts = find_doubts(running)
    assert running.model.classifier.scaler is scaler
    assert min(doubts, key=doubts.get) == first.id and doubts[first.id].rival == "door"


def test_a_removed_token_leaves_no_trace(data):
    learner = Learner()
    learner.learn(data.tokens[:30], data.cache)
    after = learner.learn(data.tokens[3:30], data.cache)
    fresh = Learner(after.model.method).learn(data.tokens[3:30], data.cache)
    np.testing.assert_allclose(after.held_out_scores, fresh.held_out_scores, atol=0.05)


def test_later_tokens_never_move_the_front_end():
    """Otherwise the features of the earlier tokens would be those of another front end."""

    def tones(pitches, seconds, rate):
        labels = [str(pitch) for pitch in pitches] * 6
        sounds = [
            tone(int(label), seconds, rate) + noise(n, seconds, rate, 0.01) for n, label in enumerate(labels)
        ]
        return Dataset.from_arrays(sounds, rate, labels).tokens

    early = tones([500, 900], 0.05, 32_000)
    later = tones([300, 700, 1_100], 2, 4_000)
    learner, cache = Learner(), FeatureCache()
    before = learner.learn(early, cache).model
    after = learner.learn(early + later, cache).model
    assert Learner().method(early + later).settings != before.method.settings == after.method.settings
    assert [after.classify(token.clip()).best for token in early + later] == [t.label for t in early + later]
