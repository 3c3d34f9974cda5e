"""The record of the files that a scan has finished, which lets an interrupted scan resume."""

import hashlib
from collections.abc import Callable

import numpy as np

from ..common.arrays import thinned
from ..common.errors import EarmarkError, naming
from ..dataset.cache import FeatureCache
from ..dataset.recording import Recording
from ..dsp.detector import DetectorSettings
from ..dsp.event import Event
from ..methods.model import Model

_COLUMNS = (
    8  # start, end, channel, the best class's index, the confidence, whether it is named, and the band's edges
)
_HASHED_VALUES = 100_000  # of each of a model's arrays; enough to tell two models apart
_FLUSH_SECONDS = 30  # a longer recording's events go to the disk at once


class Journal:
    """Keeps each file's events in a cache, keyed by the file's state and by all that decides the events."""

    def __init__(
        self, cache: FeatureCache, model: Model | None, settings: DetectorSettings | None, continuous: bool
    ) -> None:
        self._cache = cache
        self._model = model
        self._scan_key = f"{_model_digest(model) if model else ''} {settings} {continuous}"

    def events_of(self, recording: Recording, find: Callable[[], list[Event]]) -> list[Event]:
        """Return a recording's events from the record; or call `find` and record them."""
        with naming(recording.name):
            status = recording.path.stat()
        key = f"events {str(recording.path.absolute())!a} {status.st_size} {status.st_mtime_ns} {self._scan_key}"
        rows = self._cache.fetch(
            key, lambda: np.array([self._row_of_event(event) for event in find()]).reshape(-1, _COLUMNS)
        )
        if recording.duration > _FLUSH_SECONDS:
            self.flush()
        return [self._event_of_row(row) for row in rows.tolist()]

    def flush(self) -> None:
        self._cache.flush()

    def _row_of_event(self, event: Event) -> list[float]:
        """Return an event as plain numbers, which the cache can store."""
        if self._model is None:
            return [event.start, event.end, 0, 0, 0, 0, 0, 0]
        class_index = self._model.classes.index(event.best)
        answer = [class_index, event.confidence or 0, bool(event.label)]
        return [event.start, event.end, event.channel or 0, *answer, event.low or 0, event.high or 0]

    def _event_of_row(self, row: list[float]) -> Event:
        start, end, channel, class_index, confidence, is_named, low, high = row
        if self._model is None:
            return Event(start, end)
        if not 0 <= class_index < len(self._model.classes):
            raise EarmarkError("the record of an earlier scan is damaged")
        best = self._model.classes[int(class_index)]
        band = (low, high) if high else (None, None)
        return Event(start, end, best if is_named else "", best, confidence, int(channel), *band)


def _model_digest(model: Model) -> str:
    """Return a hash of all in a model that decides its events."""
    method = model.method
    settings = [method.name, method.front_end.cache_key, method.settings, model.confidence, model.stream_settings]
    thresholds = [model.threshold, model.event_threshold, sorted(model.class_thresholds.items())]
    arrays = model.classifier.arrays()
    if model.finder:
        settings.append(model.finder.header())
        arrays = arrays | model.finder.arrays()
    digest = hashlib.sha256(repr([*settings, *thresholds]).encode())
    for array in arrays.values():
        digest.update(thinned(array.ravel(), _HASHED_VALUES).tobytes())
    return digest.hexdigest()
