"""Scoring the test half with each of Woodard's HMM classifiers, over states, rates, constraints and structures."""

from typing import Literal, NamedTuple

import numpy as np

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...hmm.model import Constraint
from ...methods.classifiers.hmm import HmmSettings, Stream, encode, frame_scores, train_hmm
from ...vq.codebook import Codebook, ProductCodebook
from ...vq.lbg import design_gains
from .halves import Halves
from .woodard_coding import design_codebooks

STATE_COUNTS = [*range(1, 11), 20]
MOST_PART_BITS = 6  # of the shape, and of the gain, in a product code
_STANDARD_BITS = 7  # also the default of the "hmm" method, so a design need not name it
_LEAST_SC1_STATES = 3  # SC1 can skip a state, so it needs one between the first and the last

Structure = Literal["standard", "shape", "gain", "product"]


class HmmDesign(NamedTuple):
    """One classifier. The fields are settings of the "hmm" method."""

    structure: Structure
    states: int
    shape_bits: int = 0
    gain_bits: int = 0
    constraint: Constraint = "SC2"

    @property
    def bits(self) -> int:
        """The bits a frame in the symbols that its HMMs observe."""
        if self.structure == "standard":
            return _STANDARD_BITS
        if self.structure == "shape":
            return self.shape_bits
        if self.structure == "gain":
            return self.gain_bits
        return self.shape_bits + self.gain_bits


class _Job(NamedTuple):
    """Designs that differ only in their states, and so share a codebook and its symbols."""

    codebook: Codebook | ProductCodebook
    designs: list[HmmDesign]


def hmm_scores(halves: Halves, progress: Progress) -> dict[HmmDesign, np.ndarray]:
    """Return the scores of every design, shaped (test tokens, classes). The highest score wins."""
    jobs = _jobs(halves, progress.part(0, 0.2))
    quiet = progress.quiet()
    scores: dict[HmmDesign, np.ndarray] = {}
    for of_job in parallel_map(lambda job: _train_and_score(job, halves, quiet), jobs, progress.part(0.2, 1)):
        scores.update(of_job)

    # A product code needs no training of its own: its score is its shape HMM's plus its gain HMM's.
    gain_designs = [design for design in scores if design.structure == "gain"]
    for gain in gain_designs:
        shape = HmmDesign("shape", gain.states, gain.shape_bits)
        scores[gain._replace(structure="product")] = scores[gain] + scores[shape]
    return scores


def _jobs(halves: Halves, progress: Progress) -> list[_Job]:
    """Design every codebook on the training half, and return a job for each stream of symbols and constraint."""
    frames, _ = halves.train.frames()
    standard, shapes = design_codebooks(frames, _STANDARD_BITS, progress.part(0, 0.5))

    def gains_after(shape: Codebook) -> list[Codebook]:
        return design_gains(shape, frames, MOST_PART_BITS, progress.quiet())

    gains = list(parallel_map(gains_after, shapes, progress.part(0.5, 1)))  # indexed [shape bits][gain bits]

    sc2 = [HmmDesign("standard", states) for states in STATE_COUNTS]
    sc1 = [design._replace(constraint="SC1") for design in sc2 if design.states >= _LEAST_SC1_STATES]
    jobs = [_Job(standard[_STANDARD_BITS], sc2), _Job(standard[_STANDARD_BITS], sc1)]
    rates = range(MOST_PART_BITS + 1)
    for shape_bits in rates:
        designs = [HmmDesign("shape", states, shape_bits) for states in STATE_COUNTS]
        jobs.append(_Job(ProductCodebook(shapes[shape_bits], gains[shape_bits][0]), designs))
    for shape_bits in rates:
        for gain_bits in rates:
            designs = [HmmDesign("gain", states, shape_bits, gain_bits) for states in STATE_COUNTS]
            jobs.append(_Job(ProductCodebook(shapes[shape_bits], gains[shape_bits][gain_bits]), designs))
    return jobs


def _train_and_score(job: _Job, halves: Halves, progress: Progress) -> dict[HmmDesign, np.ndarray]:
    """Train an HMM of each class for each of the job's designs, and return the designs' scores on the test half."""
    stream_name = job.designs[0].structure
    class_symbols = []
    for label in range(len(halves.classes)):
        features = halves.train.of_class(label).features
        class_symbols.append(encode(job.codebook, features)[stream_name])
    test_symbols = encode(job.codebook, halves.test.features)[stream_name]

    passes = HmmSettings().passes
    scores = {}
    for design in job.designs:
        stream = Stream(stream_name, design.bits, design.states, design.constraint)
        models = [train_hmm(symbols, stream, passes, progress) for symbols in class_symbols]
        scores[design] = frame_scores(models, test_symbols)
    return scores
