"""From labelled tokens to a model. Data flows one way: tokens → features → fit → confidence → finder → model."""

from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.cache import FeatureCache
from ..dataset.checked import without_spans
from ..dataset.dataset import Dataset, Tokens, as_dataset
from ..dataset.token import Token
from .classifiers.base import Classifier
from .confidence import fit_confidence, usual_threshold
from .finder.stream_settings import learn_stream_settings
from .finder.training import train_finder
from .method import Method
from .model import HeldOut, Model
from .registry import DEFAULT_METHOD, as_method, will_augment
from .training_set import TrainingSet, make_training_set, settle_front_end

_CLASSIFIER_SHARE = 0.25  # of the progress bar, if a finder is trained too
_LONG_SECONDS = 1.5


def train(
    tokens: Tokens,
    method: str | Method = DEFAULT_METHOD,
    cache: FeatureCache | None = None,
    *,
    augment: bool | None = None,
    finder: bool = True,
    skip_bad: bool = False,
    progress: Progress = SILENT,
    **settings: Any,
) -> Model:
    """Train a model on every labelled token, on any that is marked as background, and on checked stretches.

    Parameters
    ----------
    tokens : Dataset or list of Token
        One class is enough.
    method : str or Method
        A name that `earmark-cli methods` lists, such as "hmm". The default is "modulation".
    cache : FeatureCache, optional
        Where features are kept. By default, a dataset's own cache.
    augment : bool, optional
        Whether to train on noisy, reverberant and recut copies too. By default only modulation does.
    finder : bool
        Whether to learn to find the classes in a stream too, which takes most of the time. A model without a finder
        classifies clips just as well; in a stream it names whatever the detector cuts out.
    skip_bad : bool
        Whether to leave out tokens that cannot be analysed, and list them in the model's `problems`.
    progress : Progress, optional
        For following or cancelling the work.
    **settings
        The method's settings, such as `states=3`. `earmark-cli methods NAME` lists them.

    Returns
    -------
    Model

    Raises
    ------
    EarmarkError
        If no token has a label; or, unless `skip_bad`, if a token is missing, damaged or silent.

    Examples
    --------
    >>> model = em.train(em.load("sounds"), "hmm", states=3)
    >>> model.classify("door.wav").best
    'door'
    """
    data = as_dataset(tokens, cache)
    method = as_method(method, settings)
    problems: list[str] = []
    classifier_end = _CLASSIFIER_SHARE if finder else 1
    model, labelled = _train_classifier(
        data, method, will_augment(method, augment), problems, skip_bad, progress.part(0, classifier_end)
    )
    if finder and _has_sounds_to_find(model, labelled):
        usable = replace(data, tokens=labelled + [token for token in data.tokens if token.is_background])
        # A token that was left out must not be taught as a sound of no class.
        left_out = {token for token in data.tokens if token.label} - set(labelled)
        usable = replace(usable, checked=without_spans(data.checked, left_out))
        trained = train_finder(usable, problems, progress.part(classifier_end, 1))
        raise_unless_skipping(problems, skip_bad)
        model = replace(model, finder=trained.finder, event_test=trained.test)
    return replace(model, problems=tuple(dict.fromkeys(problems)))


def _has_sounds_to_find(model: Model, labelled: list[Token]) -> bool:
    """False for long, steady clips, such as rain. They have no start or end, and suit fixed windows."""
    are_clips = all(token.is_whole_recording for token in labelled)
    are_long = median(token.duration for token in labelled) >= _LONG_SECONDS
    return not (model.stream_settings.steady and are_clips and are_long)


def _train_classifier(
    data: Dataset, method: Method, augment: bool, problems: list[str], skip_bad: bool, progress: Progress
) -> tuple[Model, list[Token]]:
    """Return a model with no finder, and the labelled tokens that it could use."""
    features_end = 0.12 if augment else 0.6  # the copies take most of the time
    method, labelled = settle_front_end(method, data.tokens, data.cache, problems, progress.part(0, features_end))
    raise_unless_skipping(problems, skip_bad)
    backgrounds = [token for token in data.tokens if token.is_background]
    training_set = make_training_set(
        method.front_end,
        labelled + backgrounds,
        data.cache,
        problems,
        progress.part(features_end, 0.6),
        augment=augment,
    )
    raise_unless_skipping(problems, skip_bad)

    trainer = method.trainer()
    classifier = trainer.fit(training_set.examples, progress.part(0.6, 0.75, "Training"))
    scores = trainer.held_out_scores(training_set.own_examples, progress.part(0.75, 1, "Fitting the confidence"))

    model = with_confidence(assemble_model(method, training_set, classifier), training_set, scores)
    stream_settings = learn_stream_settings(labelled, data.cache)
    used = [token for token in training_set.tokens if token.label]
    return replace(model, stream_settings=stream_settings, augmented=augment), used


def assemble_model(method: Method, training_set: TrainingSet, classifier: Classifier) -> Model:
    """Return a model whose `best` class is final, but whose confidence and threshold have not been fitted."""
    return Model(
        method,
        training_set.classes,
        classifier,
        knows_background=len(training_set.examples.classes) > len(training_set.classes),
        optimistic=bool(training_set.single_take),
        tokens=len([token for token in training_set.tokens if token.label]),
        synthetic=any(token.recording.synthetic for token in training_set.tokens),
    )


def with_confidence(model: Model, training_set: TrainingSet, held_out_scores: np.ndarray) -> Model:
    """Return the model with its confidence and threshold fitted to each training token's held-out scores."""
    is_fair = _is_fairly_tested(training_set) & np.isfinite(held_out_scores).all(axis=1)
    if is_fair.sum() < 2:
        return model
    scores = held_out_scores[is_fair]
    truth = training_set.labels[is_fair]
    classes = len(model.classes)
    curve = fit_confidence(scores, truth, classes)
    held_out = HeldOut(truth, scores[:, :classes].argmax(axis=1), curve.of(scores, classes))
    threshold = usual_threshold(held_out.confidence, bool(training_set.single_take))
    return replace(model, confidence=curve, fitted_threshold=threshold, held_out=held_out)


def _is_fairly_tested(training_set: TrainingSet) -> np.ndarray:
    """For each token, whether its label can be trusted and its class has another group to be learnt from."""
    labels = training_set.labels
    label_of_each_group, _ = np.unique(np.stack([labels, training_set.groups]), axis=1)
    groups_in_class = np.bincount(label_of_each_group)
    is_testable = np.array([token.is_testable for token in training_set.tokens])
    return is_testable & (groups_in_class[labels] > 1)
