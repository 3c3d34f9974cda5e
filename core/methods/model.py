"""A trained model. It owns its front end, so it needs only a sound."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..audio.sound import Sound, likely_clips
from ..common.errors import naming
from ..common.files import readable
from ..common.progress import SILENT, Progress
from ..dsp.event import Prediction
from ..dsp.trimming import without_room_tone
from .classifiers.base import Classifier
from .confidence import LEAST_THRESHOLD, ConfidenceCurve
from .finder.event_test import EventTest
from .finder.finder import THRESHOLD, Finder
from .finder.stream_settings import StreamSettings
from .method import Method


class HeldOut(NamedTuple):
    """How each training token was classified while its group was left out. Classes are indices."""

    truth: np.ndarray = np.empty(0, np.int64)
    best: np.ndarray = np.empty(0, np.int64)
    confidence: np.ndarray = np.empty(0)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained classifier of sounds. `train` and `load_model` make one, and it never changes.

    Attributes
    ----------
    classes : tuple of str
        What it can name, in alphabetical order.
    method : Method
        Its `name` and `settings`, and the `rate` in Hz at which it analyses sound.
    threshold : float
        Below this confidence, a clip is unknown.
    event_threshold : float
        The same for an event in a stream.
    event_test : EventTest or None
        How well it found its classes in held-out parts of the checked audio, if there was any. It is not saved.
    tokens : int
        How many labelled tokens it was trained on.
    problems : tuple of str
        The tokens that training skipped, and why. They are not saved with it.

    Examples
    --------
    >>> model = em.train(em.load("sounds"))
    >>> model
    <Model: modulation, 3 classes, 18 tokens>
    >>> model.classes
    ('door', 'tool', 'water')
    """

    method: Method
    classes: tuple[str, ...]
    classifier: Classifier
    knows_background: bool = False
    """If so, the classifier scores one more class, which is never reported."""
    confidence: ConfidenceCurve = field(default_factory=ConfidenceCurve)
    fitted_threshold: float = LEAST_THRESHOLD
    """The threshold that training chose."""
    operator_threshold: float | None = None
    """The one that the operator chose in its place, if any."""
    class_thresholds: Mapping[str, float] = field(default_factory=dict)
    """Those that the operator chose for single classes."""
    held_out: HeldOut = field(default_factory=HeldOut)
    stream_settings: StreamSettings = field(default_factory=StreamSettings)
    finder: Finder | None = None
    """Without one, the classifier names whatever the detector cuts out of a stream."""
    event_test: EventTest | None = None
    tokens: int = 0
    augmented: bool = False
    """Whether it was also trained on varied copies of its tokens."""
    synthetic: bool = False
    """Whether any training token was synthetic."""
    optimistic: bool = False
    """Whether some class's confidence was fitted on the take that it was trained on."""
    problems: tuple[str, ...] = ()

    def classify(self, clip: Sound, rate: int | None = None) -> Prediction:
        """Name one sound, ignoring any faint room tone around it.

        To find and name the sounds in a long recording, use `scan`.

        Parameters
        ----------
        clip : str, Path, Clip or ndarray
            An audio file, a clip, or samples shaped (frames,) or (frames, channels). Of several channels, the
            one with the sound is used.
        rate : int, optional
            The sample rate in Hz, if `clip` is an array.

        Returns
        -------
        Prediction
            With the `label` (empty if the sound is unknown), the `best` class and the `confidence`.

        Raises
        ------
        EarmarkError
            If the sound cannot be read, or is digital silence.

        Examples
        --------
        >>> model = em.train(em.load("sounds"))
        >>> model.classify("door.wav").best
        'door'
        >>> model.classify(em.read_clip("door.wav").samples, rate=22_050).best
        'door'
        """
        [prediction] = self.classify_channels([self.features_of_channels(clip, rate)])
        return prediction

    def save(self, path: Path | str, overwrite: bool = False) -> None:
        """Write the model to a file that `load_model`, the window and the command line can open.

        Parameters
        ----------
        path : str or Path
            The file to write, by custom ending in `.earmark`.
        overwrite : bool
            Whether to replace a file that exists.

        Examples
        --------
        >>> em.train(em.load("sounds"), "vq").save("doors.earmark")
        """
        from .model_file import save_model  # that module imports this one

        save_model(self, path, overwrite)

    def features(self, clip: Clip) -> np.ndarray:
        """Return what its front end makes of a clip that has been cut out already."""
        return self.method.front_end.features(clip)

    def features_of_channels(self, sound: Sound, rate: int | None = None) -> list[np.ndarray]:
        """Return the features of each channel that may hold a sound, with no more room tone than the tokens had."""
        clips = likely_clips(sound, rate)
        trimming = self.stream_settings.trimming
        name = readable(sound) if isinstance(sound, str | os.PathLike) else "the sound"
        with naming(name):
            if trimming is not None:
                clips = [without_room_tone(clip, trimming) for clip in clips]
            return [self.features(clip) for clip in clips]

    def classify_channels(self, sounds: Sequence[list[np.ndarray]]) -> list[Prediction]:
        """Name sounds from their `features_of_channels`. Other channels count only if the first is unknown."""
        features = list(chain.from_iterable(sounds))
        of_every_channel = iter(self.decide(self.scores(features)))
        predictions = []
        for channels in sounds:
            own = list(islice(of_every_channel, len(channels)))
            most_confident = max(own, key=lambda prediction: prediction.confidence)
            predictions.append(own[0] if own[0].label else most_confident)
        return predictions

    def scores(self, features: Sequence[np.ndarray], progress: Progress = SILENT) -> np.ndarray:
        """Return scores shaped (sounds, classes), with a last column for the background if it knows any."""
        if len(features) == 0:
            return np.empty((0, self.score_columns))
        return self.classifier.scores_in_batches(features, progress)

    @property
    def score_columns(self) -> int:
        """The number of classes that its classifier scores, counting the background."""
        return len(self.classes) + 1 if self.knows_background else len(self.classes)

    def decide(self, scores: np.ndarray) -> list[Prediction]:
        """Turn each row of `scores` into a prediction."""
        best_indices = scores[:, : len(self.classes)].argmax(axis=1)
        confidences = self.confidence.of(scores, len(self.classes))
        predictions = []
        for index, confidence in zip(best_indices.tolist(), confidences.tolist(), strict=True):
            predictions.append(self.prediction_of(self.classes[index], confidence))
        return predictions

    def prediction_of(self, best: str, confidence: float) -> Prediction:
        """Apply the threshold to a best class and its confidence."""
        label = best if confidence >= self.threshold_of(best) else ""
        return Prediction(label, best, confidence)

    @property
    def threshold(self) -> float:
        """The operator's threshold if there is one, and otherwise the one that training chose."""
        return self.fitted_threshold if self.operator_threshold is None else self.operator_threshold

    def threshold_of(self, label: str) -> float:
        """Return a class's own threshold, or else the model's."""
        return self.class_thresholds.get(label, self.threshold)

    @property
    def event_threshold(self) -> float:
        """The operator's threshold governs clips and events alike. Otherwise a finder has its own."""
        return THRESHOLD if self.finder is not None and self.operator_threshold is None else self.threshold

    def event_prediction(self, best: str, confidence: float) -> Prediction:
        """Apply the threshold for events to a best class and its confidence."""
        label = best if confidence >= self.class_thresholds.get(best, self.event_threshold) else ""
        return Prediction(label, best, confidence)

    def cautions(self) -> list[str]:
        """Return what to know before trusting the model, as sentences."""
        cautions = []
        if self.synthetic:
            cautions.append("This model was trained on synthetic sounds.")
        if len(self.held_out.truth) == 0:
            cautions.append(
                "Too few tokens could be held out to fit this model's confidence: it calls almost nothing unknown."
            )
        if self.optimistic:
            cautions.append(
                "Some class has one take, so this model's confidence is optimistic. Add a second take."
            )
        return cautions

    def __repr__(self) -> str:
        return f"<Model: {self.method.name}, {len(self.classes):,} classes, {self.tokens:,} tokens>"
