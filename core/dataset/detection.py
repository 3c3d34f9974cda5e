"""Finding the sounds in a recording. Its activity is cached, so another sensitivity costs almost nothing."""

import numpy as np

from ..common.progress import SILENT, Progress
from ..dsp.activity import Activity, ActivityMeter
from ..dsp.detector import Detector, DetectorSettings, Segmenter, Span, cut_to
from .cache import FeatureCache
from .recording import Recording

_RUN_UP = 10.0
_PREVIEW_SAMPLES = 20_000_000


def _key(recording: Recording, settings: DetectorSettings) -> str:
    return f"activity {recording.digest} {settings.low} {settings.high}"


def find_spans(
    recording: Recording, settings: DetectorSettings, cache: FeatureCache, progress: Progress = SILENT
) -> list[Span]:
    meter = ActivityMeter(recording.rate, settings.low, settings.high)

    def measure() -> np.ndarray:
        parts, done = [], 0
        with recording.open() as file:
            for block in file.blocks(0, recording.frames):
                progress.update(done / recording.frames)
                parts.append(np.array(meter.push(block)))
                done += len(block)
        return np.concatenate([*parts, meter.push(np.empty((0, recording.channels)), last=True)], axis=1)

    activity = Activity(*cache.fetch(_key(recording, settings), measure, lasting=False).copy())
    return cut_to(Segmenter(settings, meter.frame_seconds).push(activity, last=True), recording.duration)


def is_measured(recording: Recording, settings: DetectorSettings, cache: FeatureCache) -> bool:
    return recording.is_short or cache.peek(_key(recording, settings)) is not None


def spans_near(recording: Recording, settings: DetectorSettings, start: float, end: float) -> list[Span]:
    """A quick look at one stretch, while the whole of a long recording is still being measured."""
    first = round(max(start - _RUN_UP, 0) * recording.rate)
    last = min(round((end + 1) * recording.rate), first + _PREVIEW_SAMPLES // recording.channels)
    spans = Detector(recording.rate, settings).push(recording.read(first, last), last=True)
    return [Span(span.start + first / recording.rate, span.end + first / recording.rate) for span in spans]
