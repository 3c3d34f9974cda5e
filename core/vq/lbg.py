"""Codebook design by the Linde-Buzo-Gray algorithm: split every codeword, then run Lloyd's passes."""

from typing import Literal, NamedTuple

import numpy as np

from ..common.progress import SILENT, Progress
from ..dsp.lpc import Lpc, levinson
from .codebook import Codebook, ProductCodebook, gain_frames
from .search import cell_sums

_SPLIT = 0.02  # how far a codeword's twin starts from it, towards the cell's worst-served frame
_SETTLED = 2e-3  # Lloyd stops when a pass gains less than this share of the distortion
_MOST_PASSES = 40
_MOST_FRAMES = 250_000  # nearly 500 for each codeword of the largest codebook; more would only cost time


class Design(NamedTuple):
    codebooks: list[Codebook]
    """One for each rate, from 0 bits."""
    history: list[float]
    """The mean distortion after each pass."""


class Partition(NamedTuple):
    centres: np.ndarray
    codebook: Codebook
    indices: np.ndarray
    distortions: np.ndarray
    mean: float


class Lloyd:
    """A cell's centroid is the model of its mean r for IS, and of its mean r/α_M for GO."""

    def __init__(self, frames: Lpc, measure: Literal["IS", "GO"]) -> None:
        self.measure: Literal["IS", "GO"] = measure
        shape_only = measure == "GO"
        self.vectors = frames.autocorrelation / frames.residual[:, None] if shape_only else frames.autocorrelation
        self._least_cost = np.log(frames.residual) + 1

    def partition(self, centres: np.ndarray) -> Partition:
        models = levinson(centres)
        codebook = Codebook(models.filters, models.residual)
        indices, costs = codebook.search(self.vectors, self.measure)
        distortions = np.log(np.maximum(costs, 1)) if self.measure == "GO" else costs - self._least_cost
        return Partition(centres, codebook, indices, distortions, float(distortions.mean()))

    def improve(self, cells: Partition) -> Partition:
        """One pass. An empty cell moves to one of the frames that are served worst."""
        sums, counts = cell_sums(self.vectors, cells.indices, len(cells.centres))
        centres = sums / np.maximum(counts, 1)[:, None]
        if empty := int((counts == 0).sum()):
            worst = np.argpartition(-cells.distortions, min(empty, len(self.vectors) - 1))[:empty]
            centres[counts == 0] = self.vectors[np.resize(worst, empty)]
        return self.partition(centres)

    def split(self, cells: Partition) -> Partition:
        """Every codeword stays and gains a twin, so the distortion cannot rise."""
        highest = np.full(len(cells.centres), -np.inf)
        np.maximum.at(highest, cells.indices, cells.distortions)
        worst = np.flatnonzero(cells.distortions == highest[cells.indices])
        twins = cells.centres.copy()
        twins[cells.indices[worst]] += _SPLIT * (self.vectors[worst] - cells.centres[cells.indices[worst]])
        return self.partition(np.concatenate([cells.centres, twins]))


def design(frames: Lpc, measure: Literal["IS", "GO"], bits: int, progress: Progress = SILENT) -> Design:
    """Codebooks of every rate up to `bits`. For a gain codebook, pass `gain_frames` and IS."""
    if len(frames) > _MOST_FRAMES:
        frames = frames[np.linspace(0, len(frames) - 1, _MOST_FRAMES).astype(int)]
    lloyd = Lloyd(frames, measure)
    cells = lloyd.partition(lloyd.vectors.mean(axis=0, keepdims=True))
    codebooks, history = [], [cells.mean]
    for rate in range(bits + 1):
        if rate:
            cells = lloyd.split(cells)
        for _ in range(_MOST_PASSES if rate else 0):
            progress.update(2 ** (rate - 1 - bits))
            better = lloyd.improve(cells)
            gained = cells.mean - better.mean
            if gained > 0:  # GO's centroid is an approximation, so a pass can lose
                cells = better
                history.append(cells.mean)
            if gained <= _SETTLED * abs(cells.mean):
                break
        codebooks.append(_with_cell_gains(cells, frames) if measure == "GO" else cells.codebook)
    return Design(codebooks, history)


def design_gains(shape: Codebook, frames: Lpc, bits: int, progress: Progress = SILENT) -> list[Codebook]:
    """Gain codebooks of every rate up to `bits`, for the residuals that `shape` leaves."""
    return design(gain_frames(shape.quantise(frames, "GO").residual), "IS", bits, progress).codebooks


def design_product(frames: Lpc, shape_bits: int, gain_bits: int, progress: Progress = SILENT) -> ProductCodebook:
    shape = design(frames, "GO", shape_bits, progress.part(0, 0.7)).codebooks[-1]
    return ProductCodebook(shape, design_gains(shape, frames, gain_bits, progress.part(0.7, 1))[-1])


def _with_cell_gains(cells: Partition, frames: Lpc) -> Codebook:
    """A shape has no gain of its own; under IS it takes its cell's mean residual."""
    alpha = np.exp(cells.distortions) * frames.residual
    sums, counts = cell_sums(alpha[:, None], cells.indices, len(cells.centres))
    return Codebook(cells.codebook.filters, np.where(counts > 0, sums[:, 0] / np.maximum(counts, 1), alpha.mean()))
