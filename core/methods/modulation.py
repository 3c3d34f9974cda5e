"""The default method: modulation energies under kernel ridge regression."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from ..audio.clip import Clip
from ..common.arrays import require_shape
from ..common.progress import Progress
from ..dataset.survey import Survey
from ..dsp.modulation_front_end import ModulationSettings, feature_weights, modulation_features, usual_window
from ..ridge.exact import ExactRidge
from ..ridge.kernel import Scaler, distances, kernel, squared_norms
from ..ridge.sketch import SketchedRidge
from .interface import Examples, Fit, Method

_RATES = (
    1_000,
    2_000,
    4_000,
    8_000,
    11_025,
    16_000,
    22_050,
    32_000,
    44_100,
    64_000,
    96_000,
    128_000,
    192_000,
    250_000,
    384_000,
)
_AUDIO_RATE = 32_000  # lossy formats cut what is above 16 kHz, which would make the format a cue
_BRIEF_SECONDS = 0.2
_EXACT_ROWS, _SKETCHED_ROWS, _CENTRES = 6_000, 40_000, 3_000
_STRANGENESS = 0.15  # what a score loses for each factor e in the squared distance to the nearest example
_BALANCE = 0.5  # a rare class's scores are raised by this power of its rarity


@dataclass(frozen=True, eq=False)
class RidgeClassifier:
    scaler: Scaler
    centres: np.ndarray
    weights: np.ndarray

    @cached_property
    def _norms(self) -> np.ndarray:
        return squared_norms(self.centres)

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        squared = distances(self.scaler(features), self.centres, self._norms)
        return _scores(kernel(squared) @ self.weights, squared.min(axis=1))

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "mean": self.scaler.mean,
            "scale": self.scaler.scale,
            "centres": self.centres,
            "weights": self.weights,
        }


def _scores(predictions: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    return predictions - _STRANGENESS * np.log(np.clip(nearest, 0.05, 1e3))[:, None]


@dataclass
class _Growing:
    """An exact fit that new examples can join, under the scaling of its first ones."""

    scaler: Scaler
    ridge: ExactRidge
    most: float
    keys: list[object] = field(default_factory=list)


class Modulation(Method[ModulationSettings]):
    name = "modulation"
    title = "Modulation (recommended)"
    summary = "How a sound's spectrum moves, fast and slow. It needs few examples and no tuning."
    settings_type = ModulationSettings
    robust = True

    def adapted(self, survey: Survey) -> Self:
        settings, (low, high) = self.settings, survey.band or (0, 0)
        # An octave to spare on each side, in whole octaves, so that one more token seldom moves an edge.
        low = settings.low or (2 ** math.floor(math.log2(low) - 0.5) if low > 60 else 0)
        high = settings.high or (2 ** math.ceil(math.log2(high) + 0.5) if high > 60 else 0)
        most = (
            survey.rate if survey.ultrasonic or settings.high > _AUDIO_RATE / 2 else min(survey.rate, _AUDIO_RATE)
        )
        usable = [rate for rate in _RATES if rate <= most]
        rate = settings.rate or next((rate for rate in usable if 0 < high <= 0.48 * rate), usable[-1])
        brief = survey.seconds < _BRIEF_SECONDS * usual_window(rate) / (0.024 * rate) and survey.seconds < 1
        window = settings.window or usual_window(rate) // (4 if brief else 1)
        return type(self)(
            settings.changed(rate=rate, low=low if low < 0.4 * rate else 0, high=high, window=window)
        )

    def features(self, clip: Clip) -> np.ndarray:
        settled = (
            self
            if self.settings.rate and self.settings.window
            else self.adapted(Survey(clip.rate, 1, None, False))
        )
        return modulation_features(clip, settled.settings)

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        count = len(examples.features)
        copies = len(examples.copies[0]) if examples.copies else 0
        each = 1 + min(copies, max(_SKETCHED_ROWS // count - 1, 1))

        def rows_of(indices: Sequence[int]) -> list[np.ndarray]:
            """Each example, then its copies; a very large set takes fewer of those, in rotation."""
            return [
                examples.copies[i][(i + k) % copies] if k else examples.features[i]
                for i in indices
                for k in range(each)
            ]

        memo, order = None, list(range(count))
        if count * each > _EXACT_ROWS:
            rows = rows_of(order)
            scaler = Scaler.of(rows, feature_weights(self.settings))
            ridge = SketchedRidge(rows, scaler, _spread_over_classes(np.repeat(examples.labels, each)), progress)
        else:
            places: dict[object, int] = {key: index for index, key in enumerate(examples.keys or order)}
            memo = examples.memo
            if not (
                memo
                and count <= memo.most
                and len(memo.keys) * each == memo.ridge.size
                and places.keys() >= set(memo.keys)
            ):
                scaler = Scaler.of(rows_of(order), feature_weights(self.settings))
                memo = _Growing(scaler, ExactRidge(len(scaler.mean)), 1.5 * count if count > 40 else count)
            fresh = sorted(places.keys() - set(memo.keys), key=places.__getitem__)
            if fresh:
                memo.ridge.extend(memo.scaler(rows_of([places[key] for key in fresh])), progress)
                memo.keys += fresh
            scaler, ridge, order = memo.scaler, memo.ridge, [places[key] for key in memo.keys]
        sizes = np.bincount(examples.labels)
        targets = np.diag((np.median(sizes) / sizes) ** _BALANCE)[np.repeat(examples.labels[order], each)]
        weights = ridge.solve(targets)

        def held_out() -> np.ndarray:
            groups = np.repeat(examples.groups[order], each)  # an example's copies leave with it
            return _scores(*ridge.held_out(targets, weights, groups, each * np.argsort(order)))

        return Fit(RidgeClassifier(scaler, ridge.centres, weights), held_out, memo)

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> RidgeClassifier:
        mean, scale, centres = (
            arrays[name].astype(np.float32, copy=False) for name in ("mean", "scale", "centres")
        )
        for array in (mean, scale):
            require_shape(array, len(feature_weights(self.settings)))
        require_shape(centres, None, len(mean))
        require_shape(arrays["weights"], len(centres), classes)
        return RidgeClassifier(Scaler(mean, scale), centres, arrays["weights"])


def _spread_over_classes(labels: np.ndarray) -> np.ndarray:
    """Rows to serve as centres, as evenly over the classes as their sizes allow."""
    turn = np.empty(len(labels), np.int64)
    for label in range(labels.max() + 1):
        turn[labels == label] = np.random.default_rng(label).permutation((labels == label).sum())
    return np.sort(np.argsort(turn, kind="stable")[:_CENTRES])
