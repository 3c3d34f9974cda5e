"""Earmark's methods as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ..common.errors import EarmarkError, UsageError
from ..common.skipping import raise_unless_skipping
from ..dataset.cache import FeatureCache
from ..dataset.dataset import Dataset
from .features import token_features
from .registry import DEFAULT_METHOD, make_method
from .training import train

# Features depend only on a sound and a front end, so the folds of a cross-validation can share them without a leak.
_shared_cache = FeatureCache(memory_bytes=512 << 20)


class SoundClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose samples are sounds.

    `X` is a list of arrays, each shaped (frames,) or (frames, channels), which may differ in length; or one array
    shaped (sounds, frames).

    Parameters
    ----------
    rate : int
        The sample rate of the sounds, in Hz. It must be given.
    method : str
        A name that `earmark-cli methods` lists, such as "hmm". The default is "modulation".
    settings : mapping, optional
        The method's settings, such as `{"states": 3}`.

    Attributes
    ----------
    classes_ : ndarray, shape (classes,)
        The labels that `fit` saw, sorted.
    model_ : Model
        The trained model, which can be saved, scan recordings, and call a sound unknown.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> data = em.load("sounds")
    >>> sounds = [token.clip().samples for token in data.tokens]
    >>> cross_val_score(em.SoundClassifier(rate=22_050), sounds, data.labels, cv=3)
    array([1., 1., 1.])
    """

    def __init__(
        self, rate: int | None = None, method: str = DEFAULT_METHOD, settings: Mapping[str, Any] | None = None
    ) -> None:
        self.rate = rate
        self.method = method
        self.settings = settings

    def fit(self, X: Iterable[ArrayLike], y: ArrayLike, groups: Iterable[object] | None = None) -> Self:
        """Train on sounds `X` with labels `y`. Sounds with the same `groups` value are held out together."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        classes, first_of_class = np.unique(labels, return_index=True)
        if len(classes) == 1:
            raise EarmarkError(
                f"a classifier needs at least two classes, and every sound is labelled '{classes[0]}'"
            )
        data = self._dataset(X, labels, groups)
        names = [data.tokens[index].label for index in first_of_class]
        if "" in names or len(set(names)) < len(names):
            raise EarmarkError("every class needs a name, and names must differ by more than their spaces")
        self.model_ = train(data, make_method(self.method, self.settings), _shared_cache, finder=False)
        self.classes_ = classes
        # The model orders its classes as text, which puts 10 before 2.
        self.model_columns_ = np.array([self.model_.classes.index(name) for name in names])
        return self

    def predict(self, X: Iterable[ArrayLike]) -> np.ndarray:
        """Return the likeliest class of each sound, shaped (sounds,). It never answers "unknown"."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Iterable[ArrayLike]) -> np.ndarray:
        """Return scores shaped (sounds, classes); or, for two classes, the second's lead over the first."""
        scores = self._scores(X)
        if len(self.classes_) == 2:
            return scores[:, 1] - scores[:, 0]
        return scores

    def _scores(self, sounds: Iterable[ArrayLike]) -> np.ndarray:
        check_is_fitted(self)
        tokens = self._dataset(sounds).tokens
        problems: list[str] = []
        features = token_features(self.model_.method.front_end, tokens, _shared_cache, problems)
        raise_unless_skipping(problems, skip_bad=False)
        return self.model_.scores(list(features.values()))[:, self.model_columns_]

    def _dataset(
        self,
        sounds: Iterable[ArrayLike],
        labels: Iterable[object] | None = None,
        groups: Iterable[object] | None = None,
    ) -> Dataset:
        if self.rate is None:
            raise UsageError("SoundClassifier needs the sounds' sample rate, as in SoundClassifier(rate=16_000)")
        return Dataset.from_arrays(sounds, self.rate, labels, groups)
