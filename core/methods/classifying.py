"""Classifying whole files, each as one sound."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from ..audio.reader import read_clip
from ..common.errors import naming
from ..common.files import readable
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from .model import Model, Prediction

_BATCH = 32


def classify_files(
    model: Model, paths: Sequence[Path], problems: list[str], progress: Progress = SILENT
) -> Iterator[tuple[str, Prediction]]:
    """Each file's name and prediction, in order. A file that has none is named in `problems`."""

    def features(path: Path) -> np.ndarray:
        clip = read_clip(path)
        with naming(readable(path)):
            return model.method.features(clip)

    analysed = map_skipping(features, paths, problems, progress.part(0, 1, "Classifying"))
    while batch := list(islice(analysed, _BATCH)):
        predictions = model.decide(model.scores([found for _, found in batch]))
        yield from zip((readable(path) for path, _ in batch), predictions, strict=True)
