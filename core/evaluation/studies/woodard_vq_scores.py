"""Scoring the test half with each of Woodard's VQ classifiers.

A VQ classifier has a codebook for each class. It chooses the class whose codebook codes a token with the least mean
distortion, or with the greatest entropy of indices. Each codebook is designed once, for all classifiers that use it.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...dsp.distortion import Measure
from ...dsp.lpc import Lpc
from ...vq.codebook import Quantised, gain_frames
from ...vq.lbg import design, design_gains
from ...vq.usage import entropies, means
from .halves import Halves

Criterion = Literal["distortion", "entropy"]
CRITERIA: tuple[Criterion, ...] = ("distortion", "entropy")
MOST_BITS = 7  # of a single codebook
MOST_PART_BITS = 6  # of the shape, and of the gain, in a product code


class Pairing(NamedTuple):
    """The measure with which tokens are coded, and the measure for which the codebook was designed."""

    measure: Measure
    codebook: Literal["G", "IS", "GO"]


PAIRINGS = [
    Pairing("G", "G"),
    Pairing("IS", "IS"),
    Pairing("GO", "IS"),
    Pairing("GN", "IS"),
    Pairing("IS", "GO"),
    Pairing("GO", "GO"),
    Pairing("GN", "GO"),
]


class SingleCode(NamedTuple):
    """A code that uses one codebook."""

    pairing: Pairing
    bits: int

    def settings(self) -> dict[str, Any]:
        """Return the settings with which the "vq" method uses this code."""
        return {"measure": self.pairing.measure, "codebook": self.pairing.codebook, "bits": self.bits}


class ProductCode(NamedTuple):
    """A code that uses one codebook for the spectral shape, and another for the gain."""

    shape_bits: int
    gain_bits: int

    def settings(self) -> dict[str, Any]:
        """Return the settings with which the "vq" method uses this code."""
        return {"codebook": "product", "shape_bits": self.shape_bits, "gain_bits": self.gain_bits}


Code = SingleCode | ProductCode


def vq_scores(halves: Halves, progress: Progress) -> dict[Criterion, dict[Code, np.ndarray]]:
    """Return the scores by each criterion with each code, shaped (test tokens, classes). The highest score wins."""
    test_frames, starts = halves.test.frames()
    quiet = progress.quiet()

    def score_class(label: int) -> dict[Code, np.ndarray]:
        training_frames, _ = halves.train.of_class(label).frames()
        return _class_scores(training_frames, test_frames, starts, quiet)

    by_class = list(parallel_map(score_class, range(len(halves.classes)), progress))
    scores: dict[Criterion, dict[Code, np.ndarray]] = {criterion: {} for criterion in CRITERIA}
    for code in by_class[0]:
        for row, criterion in enumerate(CRITERIA):
            scores[criterion][code] = np.column_stack([of_class[code][row] for of_class in by_class])
    return scores


def _class_scores(training: Lpc, test: Lpc, starts: np.ndarray, progress: Progress) -> dict[Code, np.ndarray]:
    """Design one class's codebooks, and return the scores with each code, shaped (criteria, test tokens).

    `starts` holds the row of `test` at which each token starts.
    """

    def token_scores(coded: Quantised) -> np.ndarray:
        progress.check()
        by_distortion = -means(coded.distortion, starts)
        by_entropy = entropies(coded.indices, starts)
        return np.array([by_distortion, by_entropy])

    codebooks = {
        "G": design(gain_frames(training.residual), "IS", MOST_BITS, progress).codebooks,
        "IS": design(training, "IS", MOST_BITS, progress).codebooks,
        "GO": design(training, "GO", MOST_BITS, progress).codebooks,
    }
    scores: dict[Code, np.ndarray] = {}
    for pairing in PAIRINGS:
        frames = gain_frames(test.residual) if pairing.codebook == "G" else test
        for bits, codebook in enumerate(codebooks[pairing.codebook]):
            scores[SingleCode(pairing, bits)] = token_scores(codebook.quantise(frames, pairing.measure))

    for shape_bits in range(MOST_PART_BITS + 1):
        shape = codebooks["GO"][shape_bits]
        shape_scores = scores[SingleCode(Pairing("GO", "GO"), shape_bits)]
        residuals = gain_frames(shape.quantise(test, "GO").residual)
        for gain_bits, gain in enumerate(design_gains(shape, training, MOST_PART_BITS, progress)):
            gain_scores = token_scores(gain.quantise(residuals, "G"))
            scores[ProductCode(shape_bits, gain_bits)] = shape_scores + gain_scores
    return scores
