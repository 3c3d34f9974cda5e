"""Adding audio that holds none of the classes to a dataset."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..common import limits
from ..common.errors import EarmarkError
from ..common.files import as_paths
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.skipping import raise_unless_skipping
from ..dataset.dataset import Dataset, Tokens, as_dataset
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token
from .folders import expand_folders


def with_background(
    tokens: Tokens,
    paths: Path | str | Iterable[Path | str],
    *,
    skip_bad: bool = False,
    progress: Progress = SILENT,
) -> Dataset:
    """Return a dataset with some audio added as background, on which a model learns to stay quiet.

    Parameters
    ----------
    tokens : Dataset or list of Token
        It is not changed.
    paths : str or Path, or a list of them
        Audio files, and folders of them, that hold none of the classes, such as half a minute of the empty room.
    skip_bad : bool
        Whether to leave out files that cannot be read, and add them to the dataset's `problems`.
    progress : Progress, optional
        For following or cancelling the work.

    Returns
    -------
    Dataset

    Raises
    ------
    EarmarkError
        If a file also holds labelled tokens; or, unless `skip_bad`, if one cannot be read.

    Examples
    --------
    >>> em.write_audio("room.wav", em.Clip(np.random.default_rng(0).normal(0, 0.01, 220_500), 22_050))
    >>> data = em.with_background(em.load("sounds"), "room.wav")
    >>> data.tokens[-1].is_background, em.train(data).classes
    (True, ('door', 'tool', 'water'))
    """
    data = as_dataset(tokens)
    problems: list[str] = []
    files = expand_folders(as_paths(paths), problems)

    def read(path: Path) -> Recording:
        recording, _ = describe(path)
        return identify(recording, progress.quiet())

    recordings = {recording.digest: recording for _, recording in map_skipping(read, files, problems, progress)}
    raise_unless_skipping(problems, skip_bad)
    for token in data.tokens:
        if token.label and token.recording.digest in recordings:
            name = recordings[token.recording.digest].name
            raise EarmarkError(f"{name}: cannot be background, because it is also labelled '{token.label}'")
    backgrounds = []
    for recording in recordings.values():
        backgrounds += _covering_tokens(recording)
    return replace(data, tokens=data.tokens + backgrounds, problems=data.problems + problems)


def _covering_tokens(recording: Recording) -> list[Token]:
    """Return as few background tokens as can cover a recording, given how long one may last."""
    count = math.ceil(recording.duration / limits.TOKEN_SECONDS)
    edges = np.linspace(0, recording.duration, count + 1).tolist()
    return [Token(recording, start, end, origin="imported", is_background=True) for start, end in pairwise(edges)]
