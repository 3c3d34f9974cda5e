"""From a clip to one fixed-length vector of modulation energies, seen at three time resolutions."""

from typing import Self

import numpy as np
from pydantic import model_validator
from scipy import fft

from ..audio.clip import Clip
from ..common import limits
from ..common.settings import Settings, setting
from .mel import cepstra, mel_bank, mel_power
from .modulation import modulation_energies

_AUTOMATIC = {"advanced": True, "least_means": "from the data"}
PADDING_DB = 66
_FAST_RATES = 4
_PATCH = 48  # frames
_BLOCKS = 1728, 864, 864, 768, 136, 256, 256
_SHARES = {False: (1, 0.7, 1, 0.5, 0.2), True: (0.5, 0.3, 0.3, 1.5, 0.2, 0.7, 0.7)}


class ModulationSettings(Settings):
    rate: int = setting(0, "Rate", "Sound is resampled to this rate.", 0, 384_000, unit="Hz", **_AUTOMATIC)
    low: int = setting(0, "Lowest", "The lowest frequency heard.", 0, 190_000, unit="Hz", **_AUTOMATIC)
    high: int = setting(0, "Highest", "The highest frequency heard.", 0, 190_000, unit="Hz", **_AUTOMATIC)
    window: int = setting(
        0, "Window", "The middle of the three time resolutions.", 0, 4096, unit="samples", **_AUTOMATIC
    )

    @model_validator(mode="after")
    def _can_be_analysed(self) -> Self:
        if 0 < self.rate < limits.LOWEST_RATE or 0 < self.window < 48 or 0 < 100 * self.window < self.rate / 20:
            raise ValueError("the rate must be at least 1,000 Hz, and the window at least 48 samples and 0.5 ms")
        if self.low >= min(self.high or np.inf, 0.48 * (self.rate or np.inf)):
            raise ValueError("the lowest frequency must be below the highest, and below half the rate")
        return self

    @property
    def is_brief(self) -> bool:
        return self.window < usual_window(self.rate)


def usual_window(rate: int) -> int:
    """24 ms; longer at rates too low to fill the bands, and shorter for ultrasound."""
    return fft.next_fast_len(int(np.clip(0.024 * rate, 256, 768)), real=True) or 0


def feature_weights(settings: ModulationSettings) -> np.ndarray:
    """Each block of features has its own share of the distance between two sounds, whatever its length."""
    shares = np.array(_SHARES[settings.is_brief])
    sizes = _BLOCKS[: len(shares)]
    return np.repeat(np.sqrt(shares / shares.sum() / sizes), sizes).astype(np.float32)


def modulation_features(clip: Clip, settings: ModulationSettings) -> np.ndarray:
    """The settings must have a rate and a window. Level and padding leave no trace."""
    samples, window = clip.without_padding(PADDING_DB).resampled(settings.rate).samples, settings.window
    samples = samples - samples.mean()
    samples /= max(float(np.abs(samples).max()), 1e-30)
    low, high = settings.low or min(30, settings.rate / 100), min(settings.high or np.inf, 0.48 * settings.rate)

    def spectrogram(window: int, hop: int, bands: int, knee: float) -> np.ndarray:
        power = mel_power(samples, window, hop, mel_bank(settings.rate, window, bands, low, high, knee))
        return power / max(float(power.max()), 1e-30)

    middle = spectrogram(window, window // 6, 64, 250)
    slow, fast = (
        _root(spectrogram(4 * window, window, 128, 250)),
        _root(spectrogram(window // 4, window // 12, 32, 500)),
    )
    root = _root(middle)
    energies = [
        modulation_energies(np.maximum(root - _root(2 * _percentiles(middle, [30])), 0)),  # less steady noise
        modulation_energies(np.log(1 + middle * 1e6) / 14)[0],
        modulation_energies(slow)[0],
        modulation_energies(fast, _FAST_RATES),
    ]
    blocks = [*(np.log(block + 1e-4) for block in energies), _statistics(middle)]
    blocks += [_around_peak(root), _around_peak(fast)] if settings.is_brief else []
    return np.concatenate([block.ravel() for block in blocks]).astype(np.float16)


def _root(power: np.ndarray) -> np.ndarray:
    return np.sqrt(np.sqrt(power))


def _percentiles(image: np.ndarray, percents: list[int]) -> np.ndarray:
    ordered = np.sort(image, axis=1)
    return ordered[:, np.array(percents) * ordered.shape[1] // 100]


def _statistics(power: np.ndarray) -> np.ndarray:
    """Energy-weighted mean and spread of 24 cepstra, the spread of their changes, and levels in 16 bands."""
    coefficients, weights = cepstra(power, 24, 70), np.sqrt(power.sum(axis=0)) + 1e-12
    mean = weights @ coefficients / weights.sum()
    spread = np.sqrt(weights @ (coefficients - mean) ** 2 / weights.sum())
    changes = np.diff(coefficients, axis=0, prepend=coefficients[:1]).std(axis=0)
    levels = np.log(_percentiles(power.reshape(16, 4, -1).mean(axis=1), [10, 50, 90, 99]) + 1e-7)
    return np.concatenate([mean, np.log(spread + 1e-3), np.log(changes + 1e-3), levels.ravel()])


def _around_peak(image: np.ndarray) -> np.ndarray:
    """A 16 × 16 picture of the attack and decay. A click is too brief to have much modulation."""
    peak = int(image.sum(axis=0).argmax())
    patch = np.pad(image, ((0, 0), (_PATCH // 4, _PATCH)))[:, peak : peak + _PATCH]
    return patch.reshape(16, -1, 16, _PATCH // 16).mean(axis=(1, 3))
