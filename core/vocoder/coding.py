"""Analysis and synthesis: a clip to LPC frames or codeword indices, and those back to sound."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..audio.clip import Clip
from ..common.errors import EarmarkError
from ..dsp.distortion import distortion, residual_weights
from ..dsp.filters import pre_emphasise
from ..dsp.frames import frame_count
from ..dsp.lpc import SILENCE, Lpc
from ..dsp.lpc_front_end import analyse, band_limit
from ..dsp.synthesis import frame_edges, power_gains, residual, synthesise
from ..vq.codebook import ProductCodebook
from ..vq.usage import entropies
from .books import Book
from .settings import VocoderSettings

_LEVEL_WEIGHT = 2.0  # of the squared error in ln(power), against the IS distortion, at the sound's peak


class Encoded(NamedTuple):
    indices: np.ndarray
    """Shaped (frames, 1), or (frames, 2) for shape and gain."""
    rate: int
    samples: int
    """The source's, so that the output can be exactly as long."""


class Analysed(NamedTuple):
    source: Clip
    settings: VocoderSettings
    limited: Clip
    """The source as the vocoder hears it."""
    frames: Lpc
    powers: np.ndarray
    """The mean power that each frame should have."""

    def resynthesised(self) -> Clip:
        return _render(self.settings, self.frames.filters, self.powers, len(self.limited.samples), self.limited)

    def encoded(self, book: Book) -> Encoded:
        codebook, frames, scale = book.codebook, self.frames, 1 / np.square(self.settings.taper()).sum()
        if isinstance(codebook, ProductCodebook):
            shape, gain = codebook.quantise(frames)
            indices = np.column_stack([shape.indices, gain.indices])
            weights, gains = codebook.gain.weights, codebook.gain.gains
            vectors, own, spread = (
                shape.residual[:, None],
                power_gains(codebook.shape.filters)[shape.indices],
                np.ones(len(gains)),
            )
        else:
            indices, weights, gains = (
                codebook.quantise(frames, "IS").indices[:, None],
                codebook.weights,
                codebook.gains,
            )
            vectors, own, spread = frames.autocorrelation, np.ones(len(frames)), power_gains(codebook.filters)
        if self.settings.follow_level:
            vectors = vectors * (self.powers / scale / frames.autocorrelation[:, 0])[:, None]
            indices[:, -1] = _follow(
                vectors, weights / gains[:, None], np.log(gains), gains * spread * scale, own, self.powers
            )
        return Encoded(indices, self.source.rate, len(self.source.samples))

    def quantised(self, book: Book, encoded: Encoded) -> Clip:
        return _render(self.settings, *_models(book, encoded.indices), len(self.limited.samples), self.limited)

    def mean_distortion(self, book: Book, encoded: Encoded) -> float:
        """IS, over the frames within 40 dB of the strongest."""
        filters, powers = _models(book, encoded.indices)
        r, gains = (
            self.frames.autocorrelation,
            powers * np.square(self.settings.taper()).sum() / power_gains(filters),
        )
        each = distortion("IS", np.einsum("fn,fn->f", r, residual_weights(filters)), self.frames.residual, gains)
        return float(each[r[:, 0] >= 1e-4 * r[:, 0].max()].mean())


def analyse_clip(clip: Clip, settings: VocoderSettings) -> Analysed:
    limited = band_limit(clip, settings)
    frames, samples = analyse(limited, settings), pre_emphasise(limited, settings.pre_emphasis).samples
    powers = frames.autocorrelation[:, 0] / np.square(settings.taper()).sum()
    if settings.follow_level:  # the window would miss a click that falls between two frames
        edges = frame_edges(len(frames), settings.frame, settings.hop, len(samples))
        energies = np.add.reduceat(np.square(np.r_[samples, 0], dtype=np.float64), edges[:-1])
        powers = np.maximum(energies / np.maximum(np.diff(edges), 1), SILENCE / settings.frame)
    return Analysed(clip, settings, limited, frames, powers)


def decode(encoded: Encoded, book: Book) -> Clip:
    """From the indices and the codebook alone, at the source's rate and length."""
    settings = book.settings.changed(excitation="noise")
    samples = max(round(encoded.samples * settings.rate / encoded.rate), 1)
    if abs(frame_count(samples, settings.frame, settings.hop) - len(encoded.indices)) > 1:
        raise EarmarkError("is damaged: its length does not match its frames")
    samples = np.clip(samples, (len(encoded.indices) - 1) * settings.hop, None)
    return restored(
        _render(settings, *_models(book, encoded.indices), int(samples), None), encoded.rate, encoded.samples
    )


def restored(clip: Clip, rate: int, samples: int) -> Clip:
    resampled = clip.resampled(rate).samples[:samples]
    return Clip(np.pad(resampled, (0, samples - len(resampled))), rate)


def index_entropy(encoded: Encoded) -> float:
    """In bits a frame; for a product code, the sum of the two."""
    return float(sum(entropies(column, np.zeros(1, np.int64))[0] for column in encoded.indices.T))


def _models(book: Book, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's filter, and its mean power with the window's energy taken out."""
    codebook = book.codebook
    shape, gain = (
        (codebook.shape, codebook.gain) if isinstance(codebook, ProductCodebook) else (codebook, codebook)
    )
    powers = (
        gain.gains[indices[:, -1]]
        * power_gains(shape.filters)[indices[:, 0]]
        / np.square(book.settings.taper()).sum()
    )
    return shape.filters[indices[:, 0]], powers


def _render(
    settings: VocoderSettings, filters: np.ndarray, powers: np.ndarray, samples: int, limited: Clip | None
) -> Clip:
    edges = frame_edges(len(filters), settings.frame, settings.hop, samples)
    if settings.excitation == "residual" and limited:
        output = synthesise(
            residual(pre_emphasise(limited, settings.pre_emphasis).samples, filters, edges), filters, edges
        )
    else:
        output = synthesise(np.random.default_rng(0).standard_normal(samples), filters, edges, powers)
    if settings.pre_emphasis:
        output = synthesise(output, np.array([[1, -settings.pre_emphasis]]), np.array([0, samples]))
    return Clip(np.nan_to_num(output).clip(-1e6, 1e6), settings.rate)


@njit(nogil=True, cache=True)
def _follow(
    vectors: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    levels: np.ndarray,
    own: np.ndarray,
    powers: np.ndarray,
) -> np.ndarray:
    """Codeword c gives frame f the power levels[c] · own[f]. The louder the frame, the more its level counts."""
    chosen, logs, peak, owed = np.zeros(len(vectors), np.int64), np.log(levels), powers.max(), 0.0
    for frame in range(len(vectors)):
        wanted = powers[frame] + min(max(owed, -0.7 * powers[frame]), 2 * powers[frame])
        target, weight, least = (
            np.log(wanted / own[frame]),
            0.05 + _LEVEL_WEIGHT * np.sqrt(powers[frame] / peak),
            np.inf,
        )
        for c in range(len(levels)):
            cost = offsets[c] + weight * (logs[c] - target) ** 2
            for n in range(vectors.shape[1]):
                cost += weights[c, n] * vectors[frame, n]
            if cost < least:
                chosen[frame], least = c, cost
        owed = wanted - levels[chosen[frame]] * own[frame]
    return chosen
