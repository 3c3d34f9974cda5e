"""The default front end: how a sound's spectrum moves, fast and slow."""

import math
from typing import Self

import numpy as np
from pydantic import model_validator
from scipy import fft

from ...audio.clip import DITHER_DB, Clip
from ...common import limits
from ...common.errors import UsageError
from ...common.settings import Settings, setting
from ...dataset.survey import Survey
from ...dsp.modulation_features import modulation_features, modulation_weights
from .base import FrontEnd

_RATES = (
    1_000, 2_000, 4_000, 8_000, 11_025, 16_000, 22_050, 32_000, 44_100, 64_000, 96_000, 128_000, 192_000, 250_000,
    384_000,
)  # fmt: skip
_AUDIO_RATE = 32_000  # lossy formats cut what is above 16 kHz, which would make the format a cue
_USABLE_SHARE = 0.48  # of the rate; above this, resampling has rolled the spectrum off
_LOW_EDGE_SHARE = 0.4  # of the rate; a low edge above this would leave too little band
_RUMBLE_HERTZ = 30  # the lowest frequency analysed, unless the rate is very low
_LEAST_EDGE_HERTZ = 60  # an edge of the tokens' band below this is not worth following
_GREATEST_EDGE = 190_000  # Hz; just under half the highest rate

_WINDOW_SECONDS = 0.024
_LEAST_USUAL_WINDOW = 256  # samples; fewer would not fill the mel bands
_GREATEST_USUAL_WINDOW = 768  # ultrasound changes quickly, so its window is shorter in seconds
_LEAST_WINDOW = 48  # samples; the fastest spectrogram's hop is a twelfth of the window
_LEAST_WINDOW_SECONDS = 0.0005
_BRIEF_SECONDS = 0.2  # sounds under this length, at the usual 24 ms window, get a window a quarter as long

_FROM_THE_DATA = {"advanced": True, "least_means": "from the data"}


class ModulationSettings(Settings):
    rate: int = setting(0, "Rate", "Sound is resampled to this rate.", 0, 384_000, unit="Hz", **_FROM_THE_DATA)
    low: int = setting(0, "Lowest", "The lowest frequency heard.", 0, _GREATEST_EDGE, unit="Hz", **_FROM_THE_DATA)
    high: int = setting(
        0, "Highest", "The highest frequency heard.", 0, _GREATEST_EDGE, unit="Hz", **_FROM_THE_DATA
    )
    window: int = setting(
        0, "Window", "The middle of the three time resolutions.", 0, 4096, unit="samples", **_FROM_THE_DATA
    )

    @model_validator(mode="after")
    def _can_be_analysed(self) -> Self:
        rate_is_too_low = 0 < self.rate < limits.LOWEST_RATE
        window_is_too_short = 0 < self.window < max(_LEAST_WINDOW, _LEAST_WINDOW_SECONDS * self.rate)
        if rate_is_too_low or window_is_too_short:
            raise ValueError("the rate must be at least 1,000 Hz, and the window at least 48 samples and 0.5 ms")
        if self.low >= self.top_frequency:
            raise ValueError("the lowest frequency must be below the highest, and below half the rate")
        return self

    @property
    def is_for_brief_sounds(self) -> bool:
        return self.window < _usual_window(self.rate)

    @property
    def bottom_frequency(self) -> float:
        """The lowest frequency that is analysed, in Hz."""
        return self.low or min(_RUMBLE_HERTZ, self.rate / 100)

    @property
    def top_frequency(self) -> float:
        """The highest frequency that is analysed, in Hz."""
        return min(self.high or math.inf, _USABLE_SHARE * (self.rate or math.inf))


class ModulationFrontEnd(FrontEnd[ModulationSettings]):
    """Gives one vector of modulation energies. Settings left at 0 are chosen when it is settled."""

    name = "modulation"
    gives = "vector"
    settings_type = ModulationSettings

    @property
    def feature_weights(self) -> np.ndarray:
        return modulation_weights(self.settings.is_for_brief_sounds)

    def settled(self, survey: Survey) -> Self:
        band_low, band_high = _widened_band(survey)
        high = self.settings.high or band_high
        rate = self.settings.rate or self._rate_for(survey, high)
        low = self.settings.low or band_low
        if low >= _LOW_EDGE_SHARE * rate:
            low = 0
        window = self.settings.window or _window_for(survey, rate)
        return type(self)(self.settings.changed(rate=rate, low=low, high=high, window=window))

    def _rate_for(self, survey: Survey, high: int) -> int:
        """Return the lowest listed rate that covers `high` Hz, or else the highest that the recordings support."""
        greatest = survey.rate
        wants_ultrasound = survey.ultrasonic or self.settings.high > _AUDIO_RATE / 2
        if not wants_ultrasound:
            greatest = min(greatest, _AUDIO_RATE)
        supported = [rate for rate in _RATES if rate <= greatest]
        for rate in supported:
            if 0 < high <= _USABLE_SHARE * rate:
                return rate
        return supported[-1]

    def features(self, clip: Clip) -> np.ndarray:
        settings = self.settings
        if not (settings.rate and settings.window):
            raise UsageError("the modulation front end has no rate or window until it has been settled")
        samples = clip.without_padding(DITHER_DB).resampled(settings.rate).samples
        low = settings.bottom_frequency
        return modulation_features(
            samples, settings.rate, low, settings.top_frequency, settings.window, settings.is_for_brief_sounds
        )


def _widened_band(survey: Survey) -> tuple[int, int]:
    """Return the tokens' band with about an octave to spare on each side. An edge of 0 is no edge.

    The edges are powers of two, so that one more token seldom moves them.
    """
    low, high = survey.band or (0, 0)
    widened_low = 2 ** math.floor(math.log2(low) - 0.5) if low > _LEAST_EDGE_HERTZ else 0
    widened_high = 2 ** math.ceil(math.log2(high) + 0.5) if high > _LEAST_EDGE_HERTZ else 0
    if widened_high > _GREATEST_EDGE:
        widened_high = 0
    return widened_low, widened_high


def _usual_window(rate: int) -> int:
    samples = int(np.clip(_WINDOW_SECONDS * rate, _LEAST_USUAL_WINDOW, _GREATEST_USUAL_WINDOW))
    return fft.next_fast_len(samples, real=True) or samples


def _window_for(survey: Survey, rate: int) -> int:
    """Return the usual window, or a quarter of it if the typical token is only a few windows and under 1 s long."""
    window = _usual_window(rate)
    brief_seconds = _BRIEF_SECONDS * window / (_WINDOW_SECONDS * rate)
    if survey.seconds < min(brief_seconds, 1):
        return window // 4
    return window
