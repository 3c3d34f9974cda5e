"""Woodard's HMM classifier: one codebook for all classes, and a discrete HMM for each class and stream."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ..common.errors import EarmarkError
from ..common.parallel import parallel_map
from ..common.progress import SILENT, Progress
from ..common.settings import setting
from ..dsp.lpc_front_end import LpcSettings
from ..hmm.baum_welch import baum_welch
from ..hmm.model import Constraint, Hmm, first_estimate
from ..hmm.sequences import Sequences, stretched
from ..hmm.viterbi import viterbi_path, viterbi_scores
from ..vq.codebook import Codebook, ProductCodebook
from ..vq.lbg import design, design_product
from .interface import Examples, Fit
from .lpc_method import LpcMethod, joined

MOST_STATES = 40
_UNSEEN = 0.01  # the share of each state's probability that is kept for symbols it never saw
_SHAPE = {"structure": ("shape", "gain", "product")}
_GAIN = {"structure": ("gain", "product")}
_PRODUCT = {"structure": ("product",)}


class Stream(NamedTuple):
    name: str
    bits: int
    states: int
    constraint: Constraint


class HmmSettings(LpcSettings):
    structure: Literal["product", "standard", "shape", "gain"] = setting(
        "product", "Structure",
        "product: separate HMMs of spectral shape and of gain, whose scores add. standard: one HMM of both. "
        "shape, gain: one of the two alone.",
    )  # fmt: skip
    bits: int = setting(
        7, "Codebook", "Size of the standard codebook.", 0, 9, unit="bits", when={"structure": ("standard",)}
    )
    shape_bits: int = setting(
        5, "Shape", "Size of the shape codebook. Gain is what is left once the shape is chosen.",
        0, 9, unit="bits", when=_SHAPE,
    )  # fmt: skip
    gain_bits: int = setting(3, "Gain", "Size of the gain codebook.", 0, 9, unit="bits", when=_GAIN)
    states: int = setting(5, "States", "The phases that a sound passes through.", 1, MOST_STATES)
    constraint: Constraint = setting(
        "SC2",
        "Constraint",
        "SC2 moves on by at most one state a frame; SC1 may skip a state; ergodic goes anywhere.",
    )
    gain_states: int = setting(
        0, "Gain states", "States of a product code's gain HMM; 0 is as many as its shape HMM has.",
        0, MOST_STATES, advanced=True, when=_PRODUCT, least_means="same",
    )  # fmt: skip
    gain_constraint: Literal["same", "SC2", "SC1", "ergodic"] = setting(
        "same", "Gain constraint", "The constraint of a product code's gain HMM.", advanced=True, when=_PRODUCT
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
        for label in ["", *self.states_by_class()]:
            if any(stream.constraint == "SC1" and stream.states < 3 for stream in self.streams(label)):
                raise ValueError("the SC1 constraint needs at least 3 states")
        return self

    def states_by_class(self) -> dict[str, int]:
        states = {}
        for item in filter(str.strip, self.class_states.split(",")):
            label, _, number = (part.strip() for part in item.rpartition(":"))
            if not (label and number.isdecimal() and 1 <= int(number) <= MOST_STATES):
                raise ValueError(f"class_states: '{item.strip()}' should be CLASS:STATES, 1 to {MOST_STATES}")
            states[label] = int(number)
        return states

    def streams(self, label: str = "") -> list[Stream]:
        states = self.states_by_class().get(label, self.states)
        if self.structure != "product":
            bits = {"standard": self.bits, "shape": self.shape_bits, "gain": self.gain_bits}[self.structure]
            return [Stream(self.structure, bits, states, self.constraint)]
        gain_constraint = self.constraint if self.gain_constraint == "same" else self.gain_constraint
        return [
            Stream("shape", self.shape_bits, states, self.constraint),
            Stream("gain", self.gain_bits, self.gain_states or states, gain_constraint),
        ]


def encode(codebook: Codebook | ProductCodebook, features: Sequence[np.ndarray]) -> dict[str, list[np.ndarray]]:
    """Each token's symbols, in each stream that the codebook gives."""
    frames, starts = joined(features)
    if isinstance(codebook, ProductCodebook):
        parts = dict(zip(("shape", "gain"), codebook.quantise(frames), strict=True))
    else:
        parts = {"standard": codebook.quantise(frames, "IS")}
    return {name: np.split(part.indices, starts[1:]) for name, part in parts.items()}


def train_hmm(symbols: Sequence[np.ndarray], stream: Stream, passes: int, progress: Progress = SILENT) -> Hmm:
    sequences = Sequences([stretched(token, stream.states) for token in symbols])
    first = first_estimate(sequences, stream.states, 2**stream.bits, stream.constraint)
    return baum_welch(first, sequences, passes, floor=_UNSEEN / 2**stream.bits, progress=progress).model


def frame_scores(models: Sequence[Hmm], symbols: Sequence[np.ndarray]) -> np.ndarray:
    """Viterbi log probability for each frame, so that long and short tokens score on one scale."""
    most_states = max(model.states for model in models)
    sequences = Sequences([stretched(token, most_states) for token in symbols])
    return np.column_stack([viterbi_scores(model, sequences) / sequences.lengths for model in models])


@dataclass(frozen=True, eq=False)
class HmmClassifier:
    codebook: Codebook | ProductCodebook
    models: Mapping[str, Sequence[Hmm]]
    """For each stream, the HMM of each class."""

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        symbols = encode(self.codebook, features)
        return np.sum([frame_scores(models, symbols[stream]) for stream, models in self.models.items()], axis=0)

    def paths(self, features: np.ndarray, label: int) -> dict[str, np.ndarray]:
        """The state of each frame of one token under one class's HMMs, by stream."""
        symbols, paths = encode(self.codebook, [features]), {}
        for stream, models in self.models.items():
            _, path = viterbi_path(models[label], stretched(symbols[stream][0], models[label].states))
            paths[stream] = path[np.linspace(0, len(path) - 1, len(features)).round().astype(int)]
        return paths

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.codebook.arrays("codebook")
        for stream, models in self.models.items():
            for label, model in enumerate(models):
                arrays |= model.arrays(f"class{label}.{stream}")
        return arrays


class HiddenMarkov(LpcMethod[HmmSettings]):
    name = "hmm"
    title = "Hidden Markov model"
    summary = "Woodard's product code HMM: it follows how a sound's spectral shape and gain change over time."
    settings_type = HmmSettings

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        settings, quiet = self.settings, progress.quiet()
        for label in settings.states_by_class().keys() - set(examples.classes):
            raise EarmarkError(f"class_states names '{label}', which no training token has")
        frames, _ = joined(examples.features)
        if settings.structure == "standard":
            codebook = design(frames, "IS", settings.bits, progress.part(0, 0.6)).codebooks[-1]
        else:
            gain_bits = 0 if settings.structure == "shape" else settings.gain_bits
            codebook = design_product(frames, settings.shape_bits, gain_bits, progress.part(0, 0.6))

        def class_models(label: int) -> dict[str, Hmm]:
            symbols = encode(codebook, examples.of_class(label))
            streams = settings.streams(examples.classes[label])
            return {
                stream.name: train_hmm(symbols[stream.name], stream, settings.passes, quiet) for stream in streams
            }

        trained = list(parallel_map(class_models, range(len(examples.classes)), progress.part(0.6, 1)))
        return Fit(HmmClassifier(codebook, {name: [models[name] for models in trained] for name in trained[0]}))

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> HmmClassifier:
        kind = Codebook if self.settings.structure == "standard" else ProductCodebook
        models = {
            stream.name: [Hmm.from_arrays(arrays, f"class{label}.{stream.name}") for label in range(classes)]
            for stream in self.settings.streams()
        }
        return HmmClassifier(kind.from_arrays(arrays, "codebook"), models)
