"""One sound through every stage of the vocoder, with the figures of each."""

from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..common.errors import EarmarkError
from .books import Book
from .coding import Analysed, Encoded, analyse_clip, index_entropy, restored
from .settings import VocoderSettings


class Vocoded(NamedTuple):
    analysed: Analysed
    stages: list[Clip]
    """The band-limited original, LPC and, if there was a codebook, LPC/VQ; all at the vocoder's rate."""
    encoded: Encoded | None
    figures: dict[str, float]

    def output(self, stage: int = -1) -> Clip:
        """At the source's rate, and exactly as long."""
        return restored(self.stages[stage], self.analysed.source.rate, len(self.analysed.source.samples))


def vocode(clip: Clip, settings: VocoderSettings | None = None, book: Book | None = None) -> Vocoded:
    """A book brings its own settings, but for the excitation."""
    if not clip.samples.any():
        raise EarmarkError("is digital silence: every sample is zero")
    settings = settings or VocoderSettings()
    settings = book.settings.changed(excitation=settings.excitation) if book else settings.for_rate(clip.rate)
    analysed = analyse_clip(clip, settings)
    stages, encoded, rate = [analysed.limited, analysed.resynthesised()], None, settings.bit_rate(book is not None)
    figures = {
        "bits_per_second": rate,
        "compression": 12 * settings.rate / rate,
    }  # against 12-bit samples, as in the paper
    if book:
        encoded = analysed.encoded(book)
        stages.append(analysed.quantised(book, encoded))
        figures |= {
            "mean_distortion": analysed.mean_distortion(book, encoded),
            "index_entropy": index_entropy(encoded),
        }
    return Vocoded(analysed, stages, encoded, figures | fidelity(stages[0], stages[-1]))


def fidelity(original: Clip, output: Clip) -> dict[str, float]:
    """The error in overall level, and the correlation of the RMS envelopes in steps of 20 ms."""
    step = min(round(0.02 * original.rate), len(original.samples))
    steps = len(original.samples) // step
    powers = [
        np.square(clip.samples[: steps * step], dtype=np.float64).reshape(steps, step).mean(axis=1) + 1e-20
        for clip in (original, output)
    ]
    one, other = (np.sqrt(each) - np.sqrt(each).mean() for each in powers)
    return {
        "level_error_db": float(10 * np.log10(powers[1].sum() / powers[0].sum())),
        "envelope_correlation": float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-300)),
    }


def distortion_by_rate(analysed: Analysed, books: list[Book]) -> list[tuple[int, float]]:
    return [
        (sum(book.settings.index_bits), analysed.mean_distortion(book, analysed.encoded(book))) for book in books
    ]
