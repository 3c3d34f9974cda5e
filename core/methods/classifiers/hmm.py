"""Woodard's HMM classifier: one codebook for all classes, and a discrete HMM for each class and stream."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ...common.errors import EarmarkError
from ...common.parallel import parallel_map
from ...common.progress import SILENT, Progress
from ...common.settings import Settings, setting
from ...hmm.baum_welch import baum_welch
from ...hmm.model import Constraint, Hmm, first_estimate
from ...hmm.sequences import Sequences, stretched
from ...hmm.viterbi import viterbi_path, viterbi_scores
from ...vq.codebook import Codebook, ProductCodebook
from ...vq.lbg import design, design_product
from ..front_ends.lpc import joined
from .base import Classifier, Examples

MOST_STATES = 40
_UNSEEN_SHARE = 0.01  # of each state's probability, kept for symbols that it never saw

_IF_STANDARD = {"structure": ("standard",)}
_UNLESS_STANDARD = {"structure": ("shape", "gain", "product")}
_IF_GAIN_IS_USED = {"structure": ("gain", "product")}
_IF_PRODUCT = {"structure": ("product",)}


class Stream(NamedTuple):
    """One sequence of codeword indices (standard, shape or gain), and the form of the HMM that follows it."""

    name: str
    bits: int
    states: int
    constraint: Constraint


class HmmSettings(Settings):
    structure: Literal["product", "standard", "shape", "gain"] = setting(
        "product",
        "Structure",
        "product: separate HMMs of spectral shape and of gain, whose scores add. standard: one HMM of both. "
        "shape, gain: one of the two alone.",
    )
    bits: int = setting(7, "Codebook", "Size of the standard codebook.", 0, 9, unit="bits", when=_IF_STANDARD)
    shape_bits: int = setting(
        5,
        "Shape",
        "Size of the shape codebook. Gain is what is left once the shape is chosen.",
        0,
        9,
        unit="bits",
        when=_UNLESS_STANDARD,
    )
    gain_bits: int = setting(3, "Gain", "Size of the gain codebook.", 0, 9, unit="bits", when=_IF_GAIN_IS_USED)
    states: int = setting(5, "States", "The phases that a sound passes through.", 1, MOST_STATES)
    constraint: Constraint = setting(
        "SC2",
        "Constraint",
        "SC2 moves on by at most one state a frame; SC1 may skip a state; ergodic goes anywhere.",
    )
    gain_states: int = setting(
        0,
        "Gain states",
        "States of a product code's gain HMM; 0 is as many as its shape HMM has.",
        0,
        MOST_STATES,
        advanced=True,
        when=_IF_PRODUCT,
        least_means="same",
    )
    gain_constraint: Literal["same", "SC2", "SC1", "ergodic"] = setting(
        "same", "Gain constraint", "The constraint of a product code's gain HMM.", advanced=True, when=_IF_PRODUCT
    )
    class_states: str = setting(
        "",
        "States by class",
        "Classes with a number of states of their own, as in door:8, water:3.",
        advanced=True,
    )
    passes: int = setting(20, "Passes", "The most Baum-Welch passes.", 1, 200, advanced=True)

    @model_validator(mode="after")
    def _states_suit_constraints(self) -> Self:
        streams = self.streams()
        for label in self.states_by_class():
            streams += self.streams(label)
        if any(stream.constraint == "SC1" and stream.states < 3 for stream in streams):
            raise ValueError("the SC1 constraint needs at least 3 states")
        return self

    def states_by_class(self) -> dict[str, int]:
        """Read `class_states`, such as "door:8, water:3"."""
        states = {}
        for item in self.class_states.split(","):
            if not item.strip():
                continue
            label, _, number = item.rpartition(":")
            label = label.strip()
            number = number.strip()
            if not (label and number.isdecimal() and 1 <= int(number) <= MOST_STATES):
                raise ValueError(f"class_states: '{item.strip()}' should be CLASS:STATES, 1 to {MOST_STATES}")
            states[label] = int(number)
        return states

    def streams(self, label: str = "") -> list[Stream]:
        """Return the streams that one class has an HMM for: two for a product code, and otherwise one."""
        states = self.states_by_class().get(label, self.states)
        if self.structure != "product":
            bits = {"standard": self.bits, "shape": self.shape_bits, "gain": self.gain_bits}[self.structure]
            return [Stream(self.structure, bits, states, self.constraint)]
        gain_constraint = self.constraint if self.gain_constraint == "same" else self.gain_constraint
        return [
            Stream("shape", self.shape_bits, states, self.constraint),
            Stream("gain", self.gain_bits, self.gain_states or states, gain_constraint),
        ]


@dataclass(frozen=True, eq=False)
class HmmClassifier(Classifier):
    needs = "autocorrelations"
    settings_type = HmmSettings

    codebook: Codebook | ProductCodebook
    models: Mapping[str, Sequence[Hmm]]
    """For each stream's name, the HMM of each class."""

    @classmethod
    def fit(cls, examples: Examples, settings: HmmSettings, progress: Progress) -> Self:
        for label in settings.states_by_class():
            if label not in examples.classes:
                raise EarmarkError(f"class_states names '{label}', which no training token has")
        codebook = _design_codebook(examples, settings, progress.part(0, 0.6))

        def hmms_of_class(label: int) -> dict[str, Hmm]:
            symbols = encode(codebook, examples.of_class(label))
            hmms = {}
            for stream in settings.streams(examples.classes[label]):
                hmms[stream.name] = train_hmm(symbols[stream.name], stream, settings.passes, progress.quiet())
            return hmms

        by_class = list(parallel_map(hmms_of_class, range(len(examples.classes)), progress.part(0.6, 1)))
        models = {}
        for stream in settings.streams():
            models[stream.name] = [hmms[stream.name] for hmms in by_class]
        return cls(codebook, models)

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        symbols = encode(self.codebook, features)
        return np.sum([frame_scores(hmms, symbols[stream]) for stream, hmms in self.models.items()], axis=0)

    def paths(self, features: np.ndarray, label: int) -> dict[str, np.ndarray]:
        """Return, for each stream, the state of each of one sound's frames under one class's HMM."""
        symbols = encode(self.codebook, [features])
        paths = {}
        for stream, hmms in self.models.items():
            [sequence] = symbols[stream]
            _, path = viterbi_path(hmms[label], stretched(sequence, hmms[label].states))
            # A stretched sequence has more steps than the sound has frames.
            step_of_frame = np.linspace(0, len(path) - 1, len(features)).round().astype(int)
            paths[stream] = path[step_of_frame]
        return paths

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.codebook.arrays("codebook")
        for stream, hmms in self.models.items():
            for label, hmm in enumerate(hmms):
                arrays |= hmm.arrays(f"class{label}.{stream}")
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: HmmSettings, classes: int) -> Self:
        codebook_type = Codebook if settings.structure == "standard" else ProductCodebook
        models = {}
        for stream in settings.streams():
            models[stream.name] = [
                Hmm.from_arrays(arrays, f"class{label}.{stream.name}") for label in range(classes)
            ]
        return cls(codebook_type.from_arrays(arrays, "codebook"), models)


def encode(codebook: Codebook | ProductCodebook, features: Sequence[np.ndarray]) -> dict[str, list[np.ndarray]]:
    """Quantise some sounds. Return, for each stream that the codebook gives, each sound's codeword indices."""
    frames, starts = joined(features)
    if isinstance(codebook, ProductCodebook):
        shape, gain = codebook.quantise(frames)
        quantised = {"shape": shape, "gain": gain}
    else:
        quantised = {"standard": codebook.quantise(frames, "IS")}
    return {stream: np.split(part.indices, starts[1:]) for stream, part in quantised.items()}


def train_hmm(symbols: Sequence[np.ndarray], stream: Stream, passes: int, progress: Progress = SILENT) -> Hmm:
    """Train one HMM by Baum-Welch on the codeword indices of some sounds."""
    sequences = Sequences([stretched(sequence, stream.states) for sequence in symbols])
    alphabet = 2**stream.bits
    first = first_estimate(sequences, stream.states, alphabet, stream.constraint)
    return baum_welch(first, sequences, passes, floor=_UNSEEN_SHARE / alphabet, progress=progress).model


def frame_scores(hmms: Sequence[Hmm], symbols: Sequence[np.ndarray]) -> np.ndarray:
    """Return Viterbi log probabilities shaped (sounds, HMMs), divided by each sound's length in frames."""
    most_states = max(hmm.states for hmm in hmms)
    sequences = Sequences([stretched(sequence, most_states) for sequence in symbols])
    return np.column_stack([viterbi_scores(hmm, sequences) / sequences.lengths for hmm in hmms])


def _design_codebook(examples: Examples, settings: HmmSettings, progress: Progress) -> Codebook | ProductCodebook:
    frames, _ = joined(examples.features)
    if settings.structure == "standard":
        return design(frames, "IS", settings.bits, progress).codebooks[-1]
    gain_bits = 0 if settings.structure == "shape" else settings.gain_bits
    return design_product(frames, settings.shape_bits, gain_bits, progress)
