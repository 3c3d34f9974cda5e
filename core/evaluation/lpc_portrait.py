"""How each class looks to Woodard's front end: mean spectra, residuals, reflection coefficients, codewords and states."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.errors import EarmarkError
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.survey import survey
from ..dataset.token import Token
from ..dsp.lpc import model_spectrum
from ..dsp.lpc_analysis import LpcAnalysis, OrderCurve
from ..dsp.lpc_front_end import LpcSettings
from ..dsp.synthesis import reflection_coefficients
from ..methods.hmm import HiddenMarkov, HmmClassifier, HmmSettings
from ..methods.interface import Examples
from ..vq.codebook import Codebook

UNLABELLED = "unlabelled"
_TOKENS, _POINTS = 240, 3_000


class ClassPortrait(NamedTuple):
    spectrum: np.ndarray
    order: OrderCurve
    reflection: np.ndarray
    """k₁ and k₂ of some of its frames."""


@dataclass(frozen=True, eq=False)
class Portrait:
    settings: LpcSettings
    classes: dict[str, ClassPortrait]
    standard: HmmClassifier
    product: HmmClassifier

    @property
    def codebook(self) -> Codebook:
        assert isinstance(self.standard.codebook, Codebook)
        return self.standard.codebook

    @property
    def codewords(self) -> np.ndarray:
        """Their k₁ and k₂."""
        return first_two(reflection_coefficients(self.codebook.filters))

    def codeword_spectrum(self, analysis: LpcAnalysis, frame: int) -> np.ndarray:
        [index] = self.codebook.quantise(analysis.frames[frame : frame + 1], "IS").indices
        return model_spectrum(self.codebook.filters[index], self.codebook.gains[index], analysis.points)

    def paths(self, analysis: LpcAnalysis, label: str) -> dict[str, np.ndarray]:
        """The sounding frames' states in each stream, under the HMMs of this class or else of the likeliest."""
        features = analysis.frames.autocorrelation[analysis.sounding]
        index = (
            list(self.classes).index(label)
            if label in self.classes
            else int(self.product.scores([features]).argmax())
        )
        return self.standard.paths(features, index) | self.product.paths(features, index)


def first_two(reflection: np.ndarray) -> np.ndarray:
    return np.pad(reflection, ((0, 0), (0, 1)))[:, :2]


def portray(tokens: Sequence[Token], settings: LpcSettings, progress: Progress = SILENT) -> Portrait:
    """From an even sample of the labelled tokens, or of all if none has a label."""
    by_class: dict[str, list[Token]] = defaultdict(list)
    for token in [token for token in tokens if token.label] or tokens:
        by_class[token.label or UNLABELLED].append(token)
    each = max(_TOKENS // max(len(by_class), 1), 2)
    sample = [token for _, some in sorted(by_class.items()) for token in some[:: -(-len(some) // each)]]
    settings = settings.for_rate(survey(sample).rate) if sample else settings

    def look(token: Token) -> tuple[np.ndarray, ClassPortrait]:
        found = LpcAnalysis(
            token._replace(end=min(token.end, token.start + 10)).clip().without_padding().resampled(settings.rate),
            settings,
        )
        frames = found.frames[found.sounding]
        return frames.autocorrelation, ClassPortrait(
            found.mean_spectrum, found.order_curve, first_two(frames.reflection)
        )

    looks = list(map_skipping(look, sample, problems := [], progress.part(0, 0.5)))
    if not looks:
        raise EarmarkError("\n".join(["no token can be analysed", *problems]))
    names, labels = np.unique([token.label or UNLABELLED for token, _ in looks], return_inverse=True)
    classes = {}
    for label, name in enumerate(names.tolist()):
        own = [portrait for (_, (_, portrait)), its in zip(looks, labels, strict=True) if its == label]
        order = OrderCurve(
            np.mean([p.order.residuals for p in own], axis=0), float(np.mean([p.order.flatness for p in own]))
        )
        points = np.concatenate([p.reflection for p in own])
        classes[name] = ClassPortrait(
            np.mean([p.spectrum for p in own], axis=0), order, points[:: -(-len(points) * len(names) // _POINTS)]
        )
    examples, models = (
        Examples([features for _, (features, _) in looks], labels, np.arange(len(labels)), tuple(classes)),
        [],
    )
    for structure in progress.part(0.5, 1).each(["standard", "product"]):
        models.append(
            HiddenMarkov(HmmSettings.parse({**dict(settings), "structure": structure}))
            .fit(examples, progress.quiet())
            .classifier
        )
    return Portrait(settings, classes, *models)
