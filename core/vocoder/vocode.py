"""Passing one sound through every stage of the vocoder, and measuring the result."""

from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..audio.sound import Sound, as_clip
from ..common.errors import EarmarkError
from .books import Book
from .coding import Analysed, Encoded, analyse_clip, index_entropy, resample_to_length
from .settings import VocoderSettings

_REFERENCE_SAMPLE_BITS = 12  # compression is measured against samples of this size, as in Woodard's paper
_ENVELOPE_STEP_SECONDS = 0.02
# These two keep silence and a flat envelope from dividing by zero.
_POWER_FLOOR = 1e-20
_NORM_FLOOR = 1e-300


class Vocoded(NamedTuple):
    """A sound at every stage of the vocoder, as `vocode` returns it.

    Attributes
    ----------
    analysed : Analysed
        The source, the settings that were used, and the LPC frames.
    stages : list of Clip
        The band-limited original, the LPC resynthesis and, if there was a codebook, the LPC/VQ resynthesis.
        All are at the vocoder's rate.
    encoded : Encoded or None
        The codeword indices, or None if there was no codebook.
    figures : dict of str to float
        Measurements of the last stage: ``bits_per_second``; ``compression``, against 12-bit samples;
        ``level_error_db`` and ``envelope_correlation``, against the first stage; and, with a codebook,
        ``mean_distortion`` (Itakura-Saito) and ``index_entropy`` (bits a frame).

    Examples
    --------
    >>> result = em.vocode(em.read_clip("door.wav"))
    >>> original, lpc = result.stages
    >>> sorted(result.figures)
    ['bits_per_second', 'compression', 'envelope_correlation', 'level_error_db']
    """

    analysed: Analysed
    stages: list[Clip]
    encoded: Encoded | None
    figures: dict[str, float]

    def output(self, stage: int = -1) -> Clip:
        """Return one of the stages, by default the last, with the source's sample rate and length."""
        source = self.analysed.source
        return resample_to_length(self.stages[stage], source.rate, len(source.samples))


def vocode(
    clip: Sound, settings: VocoderSettings | None = None, book: Book | None = None, *, rate: int | None = None
) -> Vocoded:
    """Resynthesise a sound by linear prediction (LPC) and, given a codebook, by LPC with vector quantisation.

    Parameters
    ----------
    clip : str, Path, Clip or ndarray
        An audio file, a clip, or samples shaped (frames,) or (frames, channels).
    settings : VocoderSettings, optional
        The vocoder's settings. With a `book`, only the excitation is taken from here.
    book : Book, optional
        A codebook from `train_books` or `load_book`. It brings the settings that it was trained for.
    rate : int, optional
        The sample rate in Hz, if `clip` is an array.

    Returns
    -------
    Vocoded
        The sound at each stage, the codeword indices, and measurements of bit rate and fidelity.

    Raises
    ------
    EarmarkError
        If every sample is zero.

    Examples
    --------
    >>> clip = em.read_clip("door.wav")
    >>> book = em.train_books(em.load("sounds"), em.VocoderSettings(bits=3))[-1]
    >>> result = em.vocode(clip, book=book)
    >>> result.figures["compression"]
    256.0
    >>> result.output().duration == clip.duration
    True
    """
    clip = as_clip(clip, rate)
    if not clip.samples.any():
        raise EarmarkError("is digital silence: every sample is zero")
    settings = _settings_in_use(settings or VocoderSettings(), book, clip.rate)
    analysed = analyse_clip(clip, settings)
    stages = [analysed.limited, analysed.synthesise_lpc()]
    bit_rate = settings.bit_rate(quantised=book is not None)
    figures = {"bits_per_second": bit_rate, "compression": _REFERENCE_SAMPLE_BITS * settings.rate / bit_rate}
    encoded = None
    if book is not None:
        encoded = analysed.encode(book)
        stages.append(analysed.synthesise_quantised(book, encoded))
        figures["mean_distortion"] = analysed.mean_distortion(book, encoded)
        figures["index_entropy"] = index_entropy(encoded)
    figures |= fidelity(analysed.limited, stages[-1])
    return Vocoded(analysed, stages, encoded, figures)


def _settings_in_use(requested: VocoderSettings, book: Book | None, source_rate: int) -> VocoderSettings:
    """Return the book's settings with the requested excitation or, with no book, those requested for this rate."""
    if book is None:
        return requested.for_rate(source_rate)
    return book.settings.changed(excitation=requested.excitation)


def fidelity(original: Clip, output: Clip) -> dict[str, float]:
    """Return the output's error in overall level, and the correlation of the RMS envelopes in steps of 20 ms."""
    step = min(round(_ENVELOPE_STEP_SECONDS * original.rate), len(original.samples))
    steps = len(original.samples) // step
    original_powers = _step_powers(original, steps, step)
    output_powers = _step_powers(output, steps, step)
    return {
        "level_error_db": float(10 * np.log10(output_powers.sum() / original_powers.sum())),
        "envelope_correlation": _correlation(np.sqrt(original_powers), np.sqrt(output_powers)),
    }


def _step_powers(clip: Clip, steps: int, step: int) -> np.ndarray:
    """Return the mean power in each of the clip's first `steps` stretches of `step` samples."""
    squares = np.square(clip.samples[: steps * step], dtype=np.float64)
    return squares.reshape(steps, step).mean(axis=1) + _POWER_FLOOR


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Return Pearson's correlation. If either is constant it is 0, where `np.corrcoef` would give NaN."""
    first = first - first.mean()
    second = second - second.mean()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + _NORM_FLOOR))


def distortion_by_rate(analysed: Analysed, books: list[Book]) -> list[tuple[int, float]]:
    """Return each book's bits a frame, and the mean distortion with which it encodes the sound."""
    points = []
    for book in books:
        encoded = analysed.encode(book)
        points.append((sum(book.settings.index_bits), analysed.mean_distortion(book, encoded)))
    return points
