"""Running the detector over a recording. Its activity is cached, so another sensitivity costs almost nothing."""

import numpy as np

from ..common.progress import SILENT, Progress
from ..dsp.activity import Activity, ActivityMeter
from ..dsp.detector import Detector, DetectorSettings, Segmenter, cut_off_at
from ..dsp.event import Event
from .cache import FeatureCache
from .recording import Recording

_SECONDS_BEFORE = 10.0  # read before a previewed stretch, for the detector to learn the background from
_SECONDS_AFTER = 1.0  # read after it, so that its last sound can end
_PREVIEW_SAMPLES = 20_000_000


def detect_in_recording(
    recording: Recording, settings: DetectorSettings, cache: FeatureCache, progress: Progress = SILENT
) -> list[Event]:
    """Return the events of a whole recording."""
    meter = ActivityMeter(recording.rate, settings.low, settings.high)
    key = _activity_key(recording, settings)
    measured = cache.fetch(key, lambda: _measure_activity(recording, meter, progress), on_disk=False)
    contrast, level = measured.copy()  # numba would compile a second version for a read-only array
    events = Segmenter(settings, meter.frame_seconds).push(Activity(contrast, level), last=True)
    return cut_off_at(events, recording.duration)


def is_quick_to_detect(recording: Recording, settings: DetectorSettings, cache: FeatureCache) -> bool:
    """Whether `detect_in_recording` will answer at once, because the recording is short or has been measured."""
    return recording.is_short or cache.peek(_activity_key(recording, settings)) is not None


def detect_near(recording: Recording, settings: DetectorSettings, start: float, end: float) -> list[Event]:
    """Return the events in and around one stretch, as a preview while a long recording is being measured."""
    first = round(max(start - _SECONDS_BEFORE, 0) * recording.rate)
    stop = round((end + _SECONDS_AFTER) * recording.rate)
    stop = min(stop, first + _PREVIEW_SAMPLES // recording.channels)
    events = Detector(recording.rate, settings).push(recording.read(first, stop), last=True)
    return [event.shifted(first / recording.rate) for event in events]


def _activity_key(recording: Recording, settings: DetectorSettings) -> str:
    return f"activity {recording.digest} {settings.low} {settings.high}"


def _measure_activity(recording: Recording, meter: ActivityMeter, progress: Progress) -> np.ndarray:
    """Return the contrast and the level of each frame, shaped (2, frames)."""
    parts = []
    frames_read = 0
    with recording.open() as file:
        for block in file.blocks(0, recording.frames):
            progress.update(frames_read / recording.frames)
            parts.append(meter.push(block))
            frames_read += len(block)
    parts.append(meter.push(np.empty((0, recording.channels)), last=True))
    return np.concatenate(parts, axis=1)
