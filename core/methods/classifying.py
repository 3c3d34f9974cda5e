"""Classifying many files, each as one sound."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..common.files import readable
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dsp.event import Prediction
from .model import Model

_BATCH = 32  # files scored together, which is quicker than one by one


def classify_files(
    model: Model, paths: Sequence[Path], problems: list[str], progress: Progress = SILENT
) -> Iterator[tuple[str, Prediction]]:
    """Yield each file's name and prediction, in order. A file that cannot be classified is named in `problems`."""
    analysed = map_skipping(model.features_of_channels, paths, problems, progress.part(0, 1, "Classifying"))
    while batch := list(islice(analysed, _BATCH)):
        names = [readable(path) for path, _ in batch]
        predictions = model.classify_channels([channels for _, channels in batch])
        yield from zip(names, predictions, strict=True)
