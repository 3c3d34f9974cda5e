"""Woodard's VQ classifier: a codebook for each class, and the best fit wins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ..common.parallel import parallel_map
from ..common.progress import Progress
from ..common.settings import setting
from ..dsp.distortion import Measure
from ..dsp.lpc import Lpc
from ..dsp.lpc_front_end import LpcSettings
from ..vq.codebook import Codebook, ProductCodebook, Quantised, gain_frames
from ..vq.lbg import design, design_product
from ..vq.usage import entropies, means
from .interface import Examples, Fit
from .lpc_method import LpcMethod, joined

_PLAIN = {"codebook": ("IS", "GO", "G")}
_PRODUCT = {"codebook": ("product",)}


class VqSettings(LpcSettings):
    codebook: Literal["IS", "GO", "G", "product"] = setting(
        "IS", "Codebook",
        "What codewords describe: IS, spectrum and gain together; GO, spectral shape; G, gain; "
        "product, shape and gain apart.",
    )  # fmt: skip
    measure: Literal["same", "IS", "GO", "GN", "G"] = setting(
        "same", "Measure",
        "The distortion used to classify: the codebook's own, or IS (shape and gain), GO or GN (shape only).",
        when={"codebook": ("IS", "GO")},
    )  # fmt: skip
    criterion: Literal["distortion", "entropy"] = setting(
        "distortion", "Decide by",
        "The class whose codebook fits most closely, or the one whose codewords are used most evenly.",
    )  # fmt: skip
    bits: int = setting(6, "Size", "Each bit doubles a class's codewords.", 0, 9, unit="bits", when=_PLAIN)
    shape_bits: int = setting(4, "Shape", "Size of the shape codebook.", 0, 9, unit="bits", when=_PRODUCT)
    gain_bits: int = setting(2, "Gain", "Size of the gain codebook.", 0, 9, unit="bits", when=_PRODUCT)

    @model_validator(mode="after")
    def _is_one_of_the_pairings(self) -> Self:
        if self.codebook == "product" and self.measure != "same":
            raise ValueError("a product codebook has its own measures, GO and G; leave measure=same")
        if self.measure != "same" and (self.measure == "G") != (self.codebook == "G"):
            raise ValueError("the G measure and the G codebook go only with each other")
        bits = self.shape_bits + self.gain_bits if self.codebook == "product" else self.bits
        if self.criterion == "entropy" and bits == 0:
            raise ValueError("entropy is undefined for a codebook of 0 bits")
        return self


@dataclass(frozen=True, eq=False)
class VqClassifier:
    settings: VqSettings
    codebooks: Sequence[Codebook | ProductCodebook]

    def scores(self, features: Sequence[np.ndarray]) -> np.ndarray:
        frames, starts = joined(features)
        columns = []
        for codebook in self.codebooks:
            parts = self._quantise(codebook, frames)
            if self.settings.criterion == "entropy":
                columns.append(sum(entropies(part.indices, starts) for part in parts))
            else:  # a logarithm keeps the order, and tames distortions that span many decades
                columns.append(-np.log(sum(means(part.distortion, starts) for part in parts) + 1e-9))
        return np.column_stack(columns)

    def _quantise(self, codebook: Codebook | ProductCodebook, frames: Lpc) -> Sequence[Quantised]:
        if isinstance(codebook, ProductCodebook):
            return codebook.quantise(frames)
        if self.settings.codebook == "G":
            return [codebook.quantise(gain_frames(frames.residual), "G")]
        own: Measure = "GO" if self.settings.codebook == "GO" else "IS"
        return [codebook.quantise(frames, own if self.settings.measure == "same" else self.settings.measure)]

    def arrays(self) -> dict[str, np.ndarray]:
        parts = (codebook.arrays(f"class{label}") for label, codebook in enumerate(self.codebooks))
        return {name: array for part in parts for name, array in part.items()}


class Vq(LpcMethod[VqSettings]):
    name = "vq"
    title = "Vector quantiser"
    summary = "Woodard's VQ classifier: a codebook of LPC spectra for each class. It ignores their order in time."
    settings_type = VqSettings

    def fit(self, examples: Examples, progress: Progress) -> Fit:
        settings, quiet = self.settings, progress.quiet()

        def codebook(label: int) -> Codebook | ProductCodebook:
            frames, _ = joined(examples.of_class(label))
            if settings.codebook == "product":
                return design_product(frames, settings.shape_bits, settings.gain_bits, quiet)
            if settings.codebook == "G":
                return design(gain_frames(frames.residual), "IS", settings.bits, quiet).codebooks[-1]
            return design(frames, settings.codebook, settings.bits, quiet).codebooks[-1]

        return Fit(VqClassifier(settings, list(parallel_map(codebook, range(len(examples.classes)), progress))))

    def restore(self, arrays: Mapping[str, np.ndarray], classes: int) -> VqClassifier:
        kind = ProductCodebook if self.settings.codebook == "product" else Codebook
        return VqClassifier(self.settings, [kind.from_arrays(arrays, f"class{label}") for label in range(classes)])
