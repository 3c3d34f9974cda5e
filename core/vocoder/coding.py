"""Analysis and synthesis: a clip to LPC frames or codeword indices, and those back to sound."""

from typing import NamedTuple

import numpy as np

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
from .search import level_following_indices, nearest_indices
from .settings import VocoderSettings

_LEAST_SCORED_ENERGY = 1e-4  # of the strongest frame's, or -40 dB; weaker frames are left out of the distortion
_LARGEST_SAMPLE = 1e6  # keeps the output finite if a filter is unstable


class Encoded(NamedTuple):
    """A sound as codeword indices, with what is needed to give the output its source's rate and length."""

    indices: np.ndarray
    """Shaped (frames, 1), or (frames, 2) for shape and gain."""
    rate: int
    """The source's sample rate in Hz."""
    samples: int
    """The source's length in samples."""


class _FrameModels(NamedTuple):
    """What synthesis needs of each frame: its filter A(z), shaped (frames, order + 1), and its mean power."""

    filters: np.ndarray
    powers: np.ndarray


class Analysed(NamedTuple):
    """A sound and its LPC analysis, from which it can be encoded or resynthesised."""

    source: Clip
    settings: VocoderSettings
    limited: Clip
    """The source, resampled to the vocoder's rate and low-pass filtered."""
    frames: Lpc
    powers: np.ndarray
    """The mean power that each frame should have in the output."""

    def encode(self, book: Book) -> Encoded:
        """Choose the book's codewords for each frame."""
        if self.settings.follow_level:
            window_energy = self.settings.window_energy()
            indices = level_following_indices(book.codebook, self.frames, self.powers, window_energy)
        else:
            indices = nearest_indices(book.codebook, self.frames)
        return Encoded(indices, self.source.rate, len(self.source.samples))

    def synthesise_lpc(self) -> Clip:
        """Return the sound made from the unquantised frames, at the vocoder's rate."""
        return self._synthesise(_FrameModels(self.frames.filters, self.powers))

    def synthesise_quantised(self, book: Book, encoded: Encoded) -> Clip:
        """Return the sound made from the chosen codewords, at the vocoder's rate."""
        return self._synthesise(_look_up(book, encoded.indices))

    def mean_distortion(self, book: Book, encoded: Encoded) -> float:
        """Return the mean Itakura-Saito distortion of the frames that are within 40 dB of the strongest."""
        models = _look_up(book, encoded.indices)
        gains = models.powers * self.settings.window_energy() / power_gains(models.filters)
        autocorrelation = self.frames.autocorrelation
        codeword_residuals = np.einsum("fn,fn->f", autocorrelation, residual_weights(models.filters))
        distortions = distortion("IS", codeword_residuals, self.frames.residual, gains)
        energies = autocorrelation[:, 0]
        scored = energies >= _LEAST_SCORED_ENERGY * energies.max()
        return float(distortions[scored].mean())

    def _synthesise(self, models: _FrameModels) -> Clip:
        if self.settings.excitation == "residual":
            return _synthesise_from_residual(self.settings, models.filters, self.limited)
        return _synthesise_from_noise(self.settings, models, len(self.limited.samples))


def analyse_clip(clip: Clip, settings: VocoderSettings) -> Analysed:
    """Band-limit a clip, and find the LPC model and the power of each of its frames."""
    limited = band_limit(clip, settings)
    frames = analyse(limited, settings)
    if settings.follow_level:
        # The window would miss a click that falls between two frames.
        powers = _unwindowed_powers(limited, settings, len(frames))
    else:
        powers = frames.autocorrelation[:, 0] / settings.window_energy()
    return Analysed(clip, settings, limited, frames, powers)


def _unwindowed_powers(limited: Clip, settings: VocoderSettings, frames: int) -> np.ndarray:
    """Return the mean power, after pre-emphasis, of the samples that each frame will synthesise."""
    samples = pre_emphasise(limited, settings.pre_emphasis).samples
    edges = frame_edges(frames, settings.frame, settings.hop, len(samples))
    padded = np.r_[samples, 0]  # the last frames may start at the very end, and reduceat needs a sample there
    energies = np.add.reduceat(np.square(padded, dtype=np.float64), edges[:-1])
    lengths = np.maximum(np.diff(edges), 1)
    return np.maximum(energies / lengths, SILENCE / settings.frame)


def decode(encoded: Encoded, book: Book) -> Clip:
    """Return the sound made from the indices and the codebook alone, with its source's rate and length."""
    settings = book.settings
    frames = len(encoded.indices)
    length = max(round(encoded.samples * settings.rate / encoded.rate), 1)
    # The resampler may have rounded the length the other way, which can add or remove one frame.
    if abs(frame_count(length, settings.frame, settings.hop) - frames) > 1:
        raise EarmarkError("is damaged: its length does not match its frames")
    length = max(length, (frames - 1) * settings.hop)
    output = _synthesise_from_noise(settings, _look_up(book, encoded.indices), length)
    return resample_to_length(output, encoded.rate, encoded.samples)


def resample_to_length(clip: Clip, rate: int, length: int) -> Clip:
    """Resample a clip to `rate` Hz, and cut it or pad it with zeros to exactly `length` samples."""
    samples = clip.resampled(rate).samples[:length]
    return Clip(np.pad(samples, (0, length - len(samples))), rate)


def index_entropy(encoded: Encoded) -> float:
    """Return the entropy of the indices in bits a frame. For a product code, it is the shape's plus the gain's."""
    starts = np.zeros(1, np.int64)  # all the frames belong to one token
    return float(sum(entropies(column, starts)[0] for column in encoded.indices.T))


def _look_up(book: Book, indices: np.ndarray) -> _FrameModels:
    """Return the filters and powers that the indices stand for."""
    if isinstance(book.codebook, ProductCodebook):
        filters = book.codebook.shape.filters
        gains = book.codebook.gain.gains
    else:
        filters = book.codebook.filters
        gains = book.codebook.gains
    # A standard code has one column, which chooses both the filter and the gain.
    filter_indices = indices[:, 0]
    gain_indices = indices[:, -1]
    energies = gains[gain_indices] * power_gains(filters)[filter_indices]
    return _FrameModels(filters[filter_indices], energies / book.settings.window_energy())


def _synthesise_from_noise(settings: VocoderSettings, models: _FrameModels, length: int) -> Clip:
    """Drive the filters with `length` samples of white noise, scaled to give each frame its power."""
    edges = frame_edges(len(models.filters), settings.frame, settings.hop, length)
    noise = np.random.default_rng(0).standard_normal(length)
    output = synthesise(noise, models.filters, edges, models.powers)
    return _output_clip(output, settings)


def _synthesise_from_residual(settings: VocoderSettings, filters: np.ndarray, limited: Clip) -> Clip:
    """Drive the filters with the residual that they leave of the band-limited sound, which gives it back."""
    samples = pre_emphasise(limited, settings.pre_emphasis).samples
    edges = frame_edges(len(filters), settings.frame, settings.hop, len(samples))
    output = synthesise(residual(samples, filters, edges), filters, edges)
    return _output_clip(output, settings)


def _output_clip(samples: np.ndarray, settings: VocoderSettings) -> Clip:
    """Undo the pre-emphasis of synthesised samples, and return them as a clip of finite values."""
    if settings.pre_emphasis:
        emphasis_filter = np.array([[1, -settings.pre_emphasis]])
        samples = synthesise(samples, emphasis_filter, edges=np.array([0, len(samples)]))
    finite = np.nan_to_num(samples).clip(-_LARGEST_SAMPLE, _LARGEST_SAMPLE)
    return Clip(finite, settings.rate)
