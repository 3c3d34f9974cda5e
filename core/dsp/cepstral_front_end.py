"""The front ends of Cowling and Sitte's methods: their long FFT, and frames of mel or LPC cepstra."""

from typing import Literal, Self

import numpy as np
from scipy import fft

from ..audio.clip import Clip
from ..common import limits
from ..common.settings import Settings, setting
from .frames import cut_frames, sounding_span
from .lpc import Lpc, autocorrelate, levinson
from .mel import cepstra, mel_bank, mel_power

_TRIM_DB = 50


class CepstralSettings(Settings):
    front_end: Literal["mel", "lpc"] = setting(
        "mel", "Front end", "Cepstra of a mel spectrum, or of an LPC model."
    )
    coefficients: int = setting(
        20, "Cepstra", "Coefficients a frame, counting the level.", 2, 40, when={"front_end": ("mel", "lpc")}
    )
    rate: int = setting(
        44_100,
        "Rate",
        "Sound is resampled to this rate, or to its own if that is lower.",
        limits.LOWEST_RATE,
        384_000,
        unit="Hz",
        advanced=True,
    )

    def for_rate(self, rate: int) -> Self:
        return self if rate >= self.rate else self.changed(rate=rate)


def cepstral_frames(clip: Clip, settings: CepstralSettings) -> np.ndarray:
    """Shaped (frames, coefficients), less the silence at the ends. Frames last about 20 ms and overlap by half."""
    samples, rate = clip.without_padding().resampled(settings.rate).samples, settings.rate
    window = int(np.clip(2 ** round(np.log2(0.02 * rate)), 128, 1024))
    if settings.front_end == "lpc":
        frames = levinson(autocorrelate(samples, np.hamming(window), window // 2, settings.coefficients - 1))
        return lpc_cepstra(frames[sounding_span(frames.autocorrelation[:, 0], _TRIM_DB)]).astype(np.float32)
    power = mel_power(
        samples, window, window // 2, mel_bank(rate, window, 48, rate / 1_500, 0.48 * rate, rate / 100)
    )
    return np.ascontiguousarray(
        cepstra(power[:, sounding_span(power.sum(axis=0), _TRIM_DB)], settings.coefficients)
    )


def lpc_cepstra(frames: Lpc) -> np.ndarray:
    """The cepstrum of σ/A(z): c₀ = ln σ, and cₙ = −aₙ − Σ (k/n) cₖ aₙ₋ₖ."""
    a, c = frames.filters, np.empty(frames.filters.shape)
    c[:, 0] = np.log(frames.residual) / 2
    for n in range(1, a.shape[1]):
        c[:, n] = -a[:, n] - (c[:, 1:n] * a[:, n - 1 : 0 : -1]) @ (np.arange(1, n) / n)
    return c


def long_term_statistics(frames: np.ndarray) -> np.ndarray:
    """The mean and spread of each coefficient, and the spread of its changes."""
    changes = np.diff(frames, axis=0, prepend=frames[:1])
    return np.concatenate(
        [frames.mean(axis=0), np.log(frames.std(axis=0) + 0.01), np.log(changes.std(axis=0) + 0.01)]
    )


def long_spectrum(clip: Clip, rate: int) -> np.ndarray:
    """Magnitudes of a one-second FFT: 22,050 of 44,100 points. A short sound is padded; a long one's are averaged."""
    windows = cut_frames(clip.without_padding().resampled(rate).samples, rate, rate)
    return np.abs(np.asarray(fft.rfft(windows))[:, 1:]).mean(axis=0)
