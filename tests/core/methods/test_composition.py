"""Front ends, classifiers and augmentation are separate parts."""

import json
import zipfile

import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.common.errors import EarmarkError, UsageError
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dataset.demo import SOUNDS, demo_clip
from earmark.core.dataset.survey import survey
from earmark.core.methods.classifiers.kernel_ridge import KernelRidge
from earmark.core.methods.front_ends.cepstral import SequenceFrontEnd, SummaryFrontEnd
from earmark.core.methods.method import Method
from earmark.core.methods.model_file import load_model
from earmark.core.methods.registry import METHODS, make_method
from earmark.core.methods.training import train
from earmark.core.methods.training_set import make_training_set
from support.sounds import noise


def test_parts_that_agree_on_the_kind_of_features_compose(demo_tokens):
    model = train(demo_tokens, Method.compose("mixed", SummaryFrontEnd, KernelRidge, {}), finder=False)
    assert [model.classify(demo_clip(label, 50)).best for label in SOUNDS] == list(SOUNDS)


def test_parts_that_disagree_are_refused():
    with pytest.raises(UsageError, match=r"needs features of the kind 'vector'.*gives 'frames'"):
        Method.compose("mixed", SequenceFrontEnd, KernelRidge, {})


@pytest.mark.parametrize("name", METHODS)
def test_any_method_trains_with_or_without_augmentation(name, demo_tokens):
    plain, augmented = (train(demo_tokens[::2], name, augment=augment, finder=False) for augment in (False, True))
    clips = [demo_clip(label, 50) for label in SOUNDS]
    noisy = [
        plain.features(Clip(clip.samples + noise(0, clip.duration, clip.rate, 0.01), clip.rate)) for clip in clips
    ]
    assert not np.allclose(plain.scores(noisy), augmented.scores(noisy))
    assert plain.tokens == augmented.tokens == 9


def test_copies_are_in_the_group_of_their_token(demo_tokens):
    front_end = make_method().settled(survey(demo_tokens)).front_end
    examples = make_training_set(front_end, demo_tokens, FeatureCache(), [], augment=True).examples
    for group in np.unique(examples.groups):
        labels = examples.labels[examples.groups == group]
        assert len(labels) > 1 and len(set(labels)) == 1


def test_a_model_keeps_its_front_ends_revision_and_a_newer_one_is_refused(demo_tokens, tmp_path, monkeypatch):
    train(demo_tokens, "statistics", finder=False).save(tmp_path / "old")
    with monkeypatch.context() as patch:
        patch.setattr(SummaryFrontEnd, "latest_revision", 3)
        new = train(demo_tokens, "statistics", finder=False)
        new.save(tmp_path / "new")
        old = load_model(tmp_path / "old")
    assert (old.method.front_end.revision, new.method.front_end.revision) == (2, 3)
    assert old.method.front_end.cache_key != new.method.front_end.cache_key
    with zipfile.ZipFile(tmp_path / "new") as archive:
        assert json.loads(archive.read("model.json"))["front_end_revision"] == 3
    with pytest.raises(EarmarkError, match="newer Earmark"):
        load_model(tmp_path / "new")
