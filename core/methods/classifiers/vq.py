"""Woodard's VQ classifier: each class has a codebook, and the one that fits best wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ...common.parallel import parallel_map
from ...common.progress import Progress
from ...common.settings import Settings, setting
from ...dsp.lpc import Lpc
from ...vq.codebook import Codebook, ProductCodebook, Quantised, gain_frames
from ...vq.lbg import design, design_product
from ...vq.usage import entropies, means
from ..front_ends.lpc import joined
from .base import Classifier, Examples

_LEAST_DISTORTION = 1e-9  # keeps the logarithm finite
_UNLESS_PRODUCT = {"codebook": ("IS", "GO", "G")}
_IF_PRODUCT = {"codebook": ("product",)}


class VqSettings(Settings):
    codebook: Literal["IS", "GO", "G", "product"] = setting(
        "IS",
        "Codebook",
        "What codewords describe: IS, spectrum and gain together; GO, spectral shape; G, gain; "
        "product, shape and gain apart.",
    )
    measure: Literal["same", "IS", "GO", "GN", "G"] = setting(
        "same",
        "Measure",
        "The distortion used to classify: the codebook's own, or IS (shape and gain), GO or GN (shape only).",
        when={"codebook": ("IS", "GO")},
    )
    criterion: Literal["distortion", "entropy"] = setting(
        "distortion",
        "Decide by",
        "The class whose codebook fits most closely, or the one whose codewords are used most evenly.",
    )
    bits: int = setting(
        6, "Size", "Each bit doubles a class's codewords.", 0, 9, unit="bits", when=_UNLESS_PRODUCT
    )
    shape_bits: int = setting(4, "Shape", "Size of the shape codebook.", 0, 9, unit="bits", when=_IF_PRODUCT)
    gain_bits: int = setting(2, "Gain", "Size of the gain codebook.", 0, 9, unit="bits", when=_IF_PRODUCT)

    @model_validator(mode="after")
    def _measure_suits_codebook(self) -> Self:
        if self.measure != "same":
            if self.codebook == "product":
                raise ValueError("a product codebook has its own measures, GO and G; leave measure=same")
            if (self.measure == "G") != (self.codebook == "G"):
                raise ValueError("the G measure and the G codebook go only with each other")
        bits = self.shape_bits + self.gain_bits if self.codebook == "product" else self.bits
        if self.criterion == "entropy" and bits == 0:
            raise ValueError("entropy is undefined for a codebook of 0 bits")
        return self


@dataclass(frozen=True, eq=False)
class Vq(Classifier):
    needs = "autocorrelations"
    settings_type = VqSettings

    settings: VqSettings
    codebooks: Sequence[Codebook | ProductCodebook]
    """One for each class."""

    @classmethod
    def fit(cls, examples: Examples, settings: VqSettings, progress: Progress) -> Self:
        def codebook_of_class(label: int) -> Codebook | ProductCodebook:
            frames, _ = joined(examples.of_class(label))
            return _design_codebook(frames, settings, progress.quiet())

        labels = range(len(examples.classes))
        return cls(settings, list(parallel_map(codebook_of_class, labels, progress)))

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        frames, starts = joined(features)
        columns = []
        for codebook in self.codebooks:
            parts = self._quantise(codebook, frames)
            if self.settings.criterion == "entropy":
                columns.append(sum(entropies(part.indices, starts) for part in parts))
            else:
                distortion = sum(means(part.distortion, starts) for part in parts)
                # The logarithm keeps the order, and evens out distortions that span many decades.
                columns.append(-np.log(distortion + _LEAST_DISTORTION))
        return np.column_stack(columns)

    def _quantise(self, codebook: Codebook | ProductCodebook, frames: Lpc) -> Sequence[Quantised]:
        """Quantise the frames. A product code has two parts, shape and gain; any other code has one."""
        if isinstance(codebook, ProductCodebook):
            return codebook.quantise(frames)
        if self.settings.codebook == "G":
            return [codebook.quantise(gain_frames(frames.residual), "G")]
        measure = self.settings.measure
        if measure == "same":
            measure = "GO" if self.settings.codebook == "GO" else "IS"
        return [codebook.quantise(frames, measure)]

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        for label, codebook in enumerate(self.codebooks):
            arrays |= codebook.arrays(f"class{label}")
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], settings: VqSettings, classes: int) -> Self:
        codebook_type = ProductCodebook if settings.codebook == "product" else Codebook
        return cls(settings, [codebook_type.from_arrays(arrays, f"class{label}") for label in range(classes)])


def _design_codebook(frames: Lpc, settings: VqSettings, progress: Progress) -> Codebook | ProductCodebook:
    if settings.codebook == "product":
        return design_product(frames, settings.shape_bits, settings.gain_bits, progress)
    if settings.codebook == "G":
        return design(gain_frames(frames.residual), "IS", settings.bits, progress).codebooks[-1]
    return design(frames, settings.codebook, settings.bits, progress).codebooks[-1]
