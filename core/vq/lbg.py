"""Codebook design by the Linde-Buzo-Gray algorithm: split every codeword, then run Lloyd's passes."""

from typing import Literal, NamedTuple

import numpy as np

from ..common.progress import SILENT, Progress
from ..dsp.lpc import Lpc, levinson
from .codebook import Codebook, ProductCodebook, gain_frames
from .search import cell_sums

_SPLIT_STEP = 0.02  # a new codeword starts this share of the way from its parent to the cell's worst frame
_TOLERANCE = 2e-3  # Lloyd stops when a pass gains less than this share of the distortion
_MOST_PASSES = 40
_MOST_FRAMES = 250_000  # nearly 500 for each codeword of the largest codebook; more would only cost time
_SHAPE_PROGRESS = 0.7  # the share of a product code's progress bar that its shapes take


class Design(NamedTuple):
    """The result of the LBG algorithm."""

    codebooks: list[Codebook]
    """One codebook for each rate, from 0 bits."""
    history: list[float]
    """The mean distortion at the start, and after each pass that lowered it."""


class Partition(NamedTuple):
    """A codebook, and the cells into which it divides the training frames."""

    centres: np.ndarray
    """The autocorrelation from which each codeword was made, shaped (codewords, order + 1)."""
    codebook: Codebook
    indices: np.ndarray
    """Each frame's cell, shaped (frames,)."""
    distortions: np.ndarray
    """Each frame's distortion, shaped (frames,)."""
    mean_distortion: float


class Lloyd:
    """The steps of the generalised Lloyd algorithm, on one set of training frames.

    A cell's centroid is the all-pole model of the mean of its `vectors`. These are the frames' autocorrelations r
    for IS, and r/α_M for GO.
    """

    def __init__(self, frames: Lpc, measure: Literal["IS", "GO"]) -> None:
        self.measure: Literal["IS", "GO"] = measure
        if measure == "GO":
            self.vectors = frames.autocorrelation / frames.residual[:, None]
        else:
            self.vectors = frames.autocorrelation
        self._least_costs = np.log(frames.residual) + 1  # under IS, each frame's cost against its own model

    def partition(self, centres: np.ndarray) -> Partition:
        """Make a codeword of each row of `centres`, and assign every frame to the nearest."""
        models = levinson(centres)
        codebook = Codebook(models.filters, models.residual)
        indices, costs = codebook.search(self.vectors, self.measure)
        if self.measure == "GO":
            residual_ratios = np.maximum(costs, 1)  # only rounding can take α/α_M below 1
            distortions = np.log(residual_ratios)
        else:
            distortions = costs - self._least_costs
        return Partition(centres, codebook, indices, distortions, float(distortions.mean()))

    def improve(self, cells: Partition) -> Partition:
        """Run one pass: move each codeword to its cell's centroid, and assign the frames again.

        The codeword of an empty cell moves to one of the frames with the highest distortion.
        """
        sums, counts = cell_sums(self.vectors, cells.indices, len(cells.centres))
        centres = sums / np.maximum(counts, 1)[:, None]
        empty = np.flatnonzero(counts == 0)
        if len(empty):
            worst_first = np.argpartition(-cells.distortions, min(len(empty), len(self.vectors) - 1))
            worst = np.resize(worst_first, len(empty))  # repeats frames if there are more empty cells than frames
            centres[empty] = self.vectors[worst]
        return self.partition(centres)

    def split(self, cells: Partition) -> Partition:
        """Double the codebook. Every codeword stays and gains a neighbour, so the distortion cannot rise."""
        highest = np.full(len(cells.centres), -np.inf)
        np.maximum.at(highest, cells.indices, cells.distortions)
        worst_frames = np.flatnonzero(cells.distortions == highest[cells.indices])
        their_cells = cells.indices[worst_frames]
        neighbours = cells.centres.copy()
        neighbours[their_cells] += _SPLIT_STEP * (self.vectors[worst_frames] - cells.centres[their_cells])
        return self.partition(np.concatenate([cells.centres, neighbours]))


def design(frames: Lpc, measure: Literal["IS", "GO"], bits: int, progress: Progress = SILENT) -> Design:
    """Design codebooks of every rate up to `bits`. For a gain codebook, pass `gain_frames` and IS."""
    if len(frames) > _MOST_FRAMES:
        frames = frames[np.linspace(0, len(frames) - 1, _MOST_FRAMES).astype(int)]
    lloyd = Lloyd(frames, measure)
    cells = lloyd.partition(lloyd.vectors.mean(axis=0, keepdims=True))
    codebooks = [_finished_codebook(cells, frames, measure)]
    history = [cells.mean_distortion]
    for rate in range(1, bits + 1):
        cells = lloyd.split(cells)
        for _ in range(_MOST_PASSES):
            progress.update(2 ** (rate - 1 - bits))  # each rate takes about twice as long as the one before
            candidate = lloyd.improve(cells)
            improvement = cells.mean_distortion - candidate.mean_distortion
            if improvement > 0:  # GO's centroid is an approximation, so a pass can lose
                cells = candidate
                history.append(cells.mean_distortion)
            if improvement <= _TOLERANCE * abs(cells.mean_distortion):
                break
        codebooks.append(_finished_codebook(cells, frames, measure))
    return Design(codebooks, history)


def design_gains(shape: Codebook, frames: Lpc, bits: int, progress: Progress = SILENT) -> list[Codebook]:
    """Design gain codebooks of every rate up to `bits`, for the residuals that `shape` leaves."""
    residuals = shape.quantise(frames, "GO").residual
    return design(gain_frames(residuals), "IS", bits, progress).codebooks


def design_product(frames: Lpc, shape_bits: int, gain_bits: int, progress: Progress = SILENT) -> ProductCodebook:
    """Design a shape codebook, and then a gain codebook for the residuals that it leaves."""
    shape = design(frames, "GO", shape_bits, progress.part(0, _SHAPE_PROGRESS)).codebooks[-1]
    gain = design_gains(shape, frames, gain_bits, progress.part(_SHAPE_PROGRESS, 1))[-1]
    return ProductCodebook(shape, gain)


def _finished_codebook(cells: Partition, frames: Lpc, measure: Literal["IS", "GO"]) -> Codebook:
    """Return the partition's codebook, with gains that let it be searched by any measure.

    GO designs only shapes, so each takes its cell's mean residual as its gain; an empty cell takes the overall mean.
    """
    if measure != "GO":
        return cells.codebook
    alpha = np.exp(cells.distortions) * frames.residual
    sums, counts = cell_sums(alpha[:, None], cells.indices, len(cells.centres))
    cell_means = sums[:, 0] / np.maximum(counts, 1)
    gains = np.where(counts > 0, cell_means, alpha.mean())
    return Codebook(cells.codebook.filters, gains)
