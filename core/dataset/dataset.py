"""A dataset: tokens, checked stretches, and the cache of their features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from ..audio.sound import as_frames
from ..common.errors import EarmarkError, UsageError, naming
from ..common.words import counted
from .cache import FeatureCache
from .checked import CheckedStretch
from .recording import recording_in_memory
from .token import Token, class_names, clean_label

_MOST_USUAL_CHANNELS = 16


@dataclass(repr=False)
class Dataset:
    """Sounds to train or test on. Make one with `load` or `Dataset.from_arrays`, or from a list of tokens.

    Attributes
    ----------
    tokens : list of Token
        The sounds, with their labels.
    notes : list of str
        What is worth knowing about how the files were read.
    problems : list of str
        Each input that was skipped, and why.
    cache : FeatureCache
        The features computed so far, so that a second evaluation or training is quicker.
    checked : list of CheckedStretch
        Where every sound of the classes has been labelled. A model learns from the rest of that audio what is not one
        of its classes.

    Examples
    --------
    >>> data = em.load("sounds")
    >>> data
    <Dataset of 18 tokens in 3 classes>
    >>> em.Dataset([token for token in data.tokens if token.label != "tool"]).classes
    ('door', 'water')
    """

    tokens: list[Token] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    cache: FeatureCache = field(default_factory=FeatureCache)
    checked: list[CheckedStretch] = field(default_factory=list)

    @classmethod
    def from_arrays(
        cls,
        sounds: Iterable[ArrayLike],
        rate: int,
        labels: Iterable[object] | None = None,
        groups: Iterable[object] | None = None,
    ) -> "Dataset":
        """Make a dataset of sounds that are in memory. No file is written.

        Parameters
        ----------
        sounds : sequence of ndarray
            Each is shaped (frames,) or (frames, channels), and they may differ in length. Floats have full scale
            at ±1; 8-, 16- and 32-bit integers are scaled as PCM.
        rate : int
            The sample rate of all of them, in Hz.
        labels : sequence, optional
            The class of each sound, which is turned into text. None or NaN leaves a sound unlabelled.
        groups : sequence, optional
            Sounds with the same group stay on one side of a split. By default each sound is its own group.

        Returns
        -------
        Dataset
            With one token for each sound, in order.

        Examples
        --------
        >>> sounds = np.random.default_rng(0).normal(0, 0.1, (4, 8_000))
        >>> em.Dataset.from_arrays(sounds, 16_000, ["a", "a", "b", "b"]).classes
        ('a', 'b')
        """
        sounds = _separate_sounds(sounds)
        label_texts = _texts(labels, len(sounds), "label")
        group_texts = _texts(groups, len(sounds), "group")
        tokens = []
        for index, samples in enumerate(sounds):
            name = f"sound {index}"
            with naming(name):
                recording = recording_in_memory(name, as_frames(samples, rate), int(rate))
            label = clean_label(label_texts[index])
            tokens.append(
                Token(recording, 0, recording.duration, label, group=group_texts[index], origin="imported")
            )
        return cls(tokens)

    @property
    def labels(self) -> list[str]:
        """The label of each token, in order. An unlabelled token's is an empty string."""
        return [token.label for token in self.tokens]

    @property
    def classes(self) -> tuple[str, ...]:
        """The different labels, in alphabetical order."""
        return class_names(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        return f"<Dataset of {counted(len(self), 'token')} in {counted(len(self.classes), 'class', 'classes')}>"


Tokens = Dataset | Sequence[Token]
"""What the functions that train or test accept."""


def as_dataset(tokens: Tokens, cache: FeatureCache | None = None) -> Dataset:
    """Return a dataset or a list of tokens as a dataset. A `cache` that is given replaces a dataset's own."""
    if cache is not None and not isinstance(cache, FeatureCache):
        raise UsageError("a method's settings are keyword arguments, as in states=3")
    if isinstance(tokens, Dataset):
        return replace(tokens, cache=cache or tokens.cache)
    listed: list[Token] = list(tokens) if isinstance(tokens, Iterable) else [tokens]
    if listed and not isinstance(listed[0], Token):
        raise UsageError("a Dataset or a list of tokens is needed; make one with load() or Dataset.from_arrays()")
    return Dataset(listed, cache=cache or FeatureCache())


def _separate_sounds(sounds: Iterable[ArrayLike]) -> list[ArrayLike]:
    """Return a list of sounds as it is, and an array or a DataFrame as a list of its rows."""
    if getattr(sounds, "ndim", 1) == 1:
        return list(sounds)
    array = np.asarray(sounds)
    if array.ndim == 2 and array.shape[1] <= _MOST_USUAL_CHANNELS:
        raise UsageError(f"an array of shape {array.shape} looks like one sound; put it in a list")
    return list(array)


def _texts(values: Iterable[object] | None, count: int, meaning: str) -> list[str]:
    """Return one text for each of `count` sounds."""
    if values is None:
        return [""] * count
    if isinstance(values, Mapping | str) or getattr(values, "ndim", 1) != 1:
        raise UsageError(f"the {meaning}s must be a flat list, with one for each sound")
    texts = [_text(value) for value in values]
    if len(texts) != count:
        raise EarmarkError(f"there is not one {meaning} for each sound: {len(texts):,} for {count:,}")
    return texts


def _text(value: object) -> str:
    """Return a table's cell as text. An empty cell becomes an empty string."""
    if isinstance(value, str):
        return str(value)  # numpy's strings are a subclass
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))  # pandas turns a column of integers into floats if one is missing
    return str(value)
