"""From a sound to one fixed-length vector of modulation energies, seen at three time resolutions."""

from typing import NamedTuple

import numpy as np

from .cepstra import frame_changes
from .mel import cepstra, mel_bank, mel_power
from .modulation import modulation_energies

_TINY = 1e-30  # keeps a division finite
_FAST_RATES = 4  # only the fastest time filters are applied to the fast spectrogram
_NOISE_PERCENTILE = 30  # twice a band's power at this percentile is taken as its steady noise
_LOG_RANGE = 1e6  # the logarithmic image spans 60 dB
_LOG_SCALE = 14  # about ln(_LOG_RANGE), so that this image too runs from 0 to 1
_LEAST_ENERGY = 1e-4  # keeps the logarithm of a modulation energy finite

_CEPSTRA = 24
_CEPSTRAL_RANGE_DB = 70
_LEVEL_BANDS = 16
_LEVEL_PERCENTILES = [10, 50, 90, 99]

_PICTURE_SIDE = 16
_PICTURE_FRAMES = 48  # a quarter of them come before the peak


class _Block(NamedTuple):
    """One part of the vector, with its share of the distance between two sounds. A share of 0 leaves it out."""

    size: int
    share: float
    share_if_brief: float


_BLOCKS = {
    "denoised": _Block(size=1_728, share=1, share_if_brief=0.5),
    "logarithmic": _Block(size=864, share=0.7, share_if_brief=0.3),
    "slow": _Block(size=864, share=1, share_if_brief=0.3),
    "fast": _Block(size=768, share=0.5, share_if_brief=1.5),
    "statistics": _Block(size=136, share=0.2, share_if_brief=0.2),
    "middle attack": _Block(size=256, share=0, share_if_brief=0.7),
    "fast attack": _Block(size=256, share=0, share_if_brief=0.7),
}


def _shares(is_brief: bool) -> dict[str, float]:
    """Return the share of each block that the vector has, in order."""
    shares = {name: block.share_if_brief if is_brief else block.share for name, block in _BLOCKS.items()}
    return {name: share for name, share in shares.items() if share > 0}


def modulation_weights(is_brief: bool) -> np.ndarray:
    """Return a weight for each feature, such that each block has its share of a distance whatever its size."""
    shares = _shares(is_brief)
    sizes = [_BLOCKS[name].size for name in shares]
    fractions = np.array(list(shares.values()))
    fractions /= fractions.sum()
    return np.repeat(np.sqrt(fractions / sizes), sizes).astype(np.float32)


def modulation_features(
    samples: np.ndarray, rate: int, low: float, high: float, window: int, is_brief: bool
) -> np.ndarray:
    """Return the float16 feature vector of a sound. Its level leaves no trace.

    `low` and `high` are the band in Hz, and `window` is the middle of the three resolutions, in samples. For a brief
    sound, two pictures of its attack are added, because a click is too short to have much modulation.
    """
    samples = samples - samples.mean()
    samples /= max(float(np.abs(samples).max()), _TINY)

    def spectrogram(window: int, hop: int, bands: int, knee_hertz: float) -> np.ndarray:
        """Return mel power shaped (bands, frames), with its peak at 1."""
        power = mel_power(samples, window, hop, mel_bank(rate, window, bands, low, high, knee_hertz))
        return power / max(float(power.max()), _TINY)

    middle_power = spectrogram(window, hop=window // 6, bands=64, knee_hertz=250)
    middle = _fourth_root(middle_power)
    slow = _fourth_root(spectrogram(4 * window, hop=window, bands=128, knee_hertz=250))
    fast = _fourth_root(spectrogram(window // 4, hop=window // 12, bands=32, knee_hertz=500))
    steady_noise = _fourth_root(2 * _band_percentiles(middle_power, [_NOISE_PERCENTILE]))
    denoised = np.maximum(middle - steady_noise, 0)
    logarithmic = np.log(1 + middle_power * _LOG_RANGE) / _LOG_SCALE

    blocks = {
        "denoised": _log_means_and_peaks(modulation_energies(denoised)),
        "logarithmic": _log_means(modulation_energies(logarithmic)),
        "slow": _log_means(modulation_energies(slow)),
        "fast": _log_means_and_peaks(modulation_energies(fast, _FAST_RATES)),
        "statistics": _statistics(middle_power),
    }
    if is_brief:
        blocks["middle attack"] = _picture_of_attack(middle)
        blocks["fast attack"] = _picture_of_attack(fast)
    return np.concatenate([blocks[name].ravel() for name in _shares(is_brief)]).astype(np.float16)


def _fourth_root(power: np.ndarray) -> np.ndarray:
    return np.sqrt(np.sqrt(power))


def _log_means_and_peaks(energies: np.ndarray) -> np.ndarray:
    return np.log(energies + _LEAST_ENERGY)


def _log_means(energies: np.ndarray) -> np.ndarray:
    means, _ = energies
    return np.log(means + _LEAST_ENERGY)


def _band_percentiles(image: np.ndarray, percents: list[int]) -> np.ndarray:
    """Return percentiles over time, shaped (bands, percents). Sorting is several times quicker than np.percentile."""
    ordered = np.sort(image, axis=1)
    positions = np.array(percents) * ordered.shape[1] // 100
    return ordered[:, positions]


def _statistics(power: np.ndarray) -> np.ndarray:
    """Return the loudness-weighted mean and spread of the cepstra, the spread of their changes, and band levels."""
    coefficients = cepstra(power, _CEPSTRA, _CEPSTRAL_RANGE_DB)
    loudness = np.sqrt(power.sum(axis=0)) + 1e-12
    mean = loudness @ coefficients / loudness.sum()
    spread = np.sqrt(loudness @ (coefficients - mean) ** 2 / loudness.sum())
    change_spread = frame_changes(coefficients).std(axis=0)
    wide_bands = power.reshape(_LEVEL_BANDS, -1, power.shape[1]).mean(axis=1)
    levels = _band_percentiles(wide_bands, _LEVEL_PERCENTILES)
    # The small terms keep the logarithms finite.
    logs = [np.log(spread + 1e-3), np.log(change_spread + 1e-3), np.log(levels + 1e-7).ravel()]
    return np.concatenate([mean, *logs])


def _picture_of_attack(image: np.ndarray) -> np.ndarray:
    """Return the frames around the strongest one, averaged down to a small square."""
    peak = int(image.sum(axis=0).argmax())
    padded = np.pad(image, ((0, 0), (_PICTURE_FRAMES // 4, _PICTURE_FRAMES)))
    patch = padded[:, peak : peak + _PICTURE_FRAMES]
    cells = patch.reshape(_PICTURE_SIDE, -1, _PICTURE_SIDE, _PICTURE_FRAMES // _PICTURE_SIDE)
    return cells.mean(axis=(1, 3))
