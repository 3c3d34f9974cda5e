"""A dataset: tokens, and the cache of their features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from ..audio.sound import as_frames
from ..common.errors import EarmarkError, UsageError, naming
from ..common.words import counted
from .cache import FeatureCache
from .recording import recording_in_memory
from .token import Token, class_names, clean_label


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
        sounds = list(sounds)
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
    if isinstance(tokens, Dataset):
        return Dataset(tokens.tokens, tokens.notes, tokens.problems, cache or tokens.cache)
    listed: list[Token] = list(tokens) if isinstance(tokens, Iterable) else [tokens]
    if listed and not isinstance(listed[0], Token):
        raise UsageError("a Dataset or a list of tokens is needed; make one with load() or Dataset.from_arrays()")
    return Dataset(listed, cache=cache or FeatureCache())


def _texts(values: Iterable[object] | None, count: int, meaning: str) -> list[str]:
    """Return one text for each of `count` sounds. A missing value becomes an empty string."""
    if values is None:
        return [""] * count
    texts = ["" if _is_missing(value) else str(value) for value in values]
    if len(texts) != count:
        raise EarmarkError(f"there is not one {meaning} for each sound: {len(texts):,} for {count:,}")
    return texts


def _is_missing(value: object) -> bool:
    """A table's empty cell arrives as None, as NaN or as pandas' NA."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>"))
