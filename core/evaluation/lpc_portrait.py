"""How each class looks to Woodard's front end: mean spectra, residuals, reflection coefficients, codewords and states."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ..common.arrays import thinned
from ..common.errors import EarmarkError
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.survey import survey
from ..dataset.token import Token
from ..dsp.lpc import model_spectrum
from ..dsp.lpc_analysis import LpcAnalysis, OrderCurve
from ..dsp.lpc_front_end import LpcSettings
from ..dsp.synthesis import reflection_coefficients
from ..methods.classifiers.base import Examples
from ..methods.classifiers.hmm import HmmClassifier, HmmSettings
from ..methods.front_ends.lpc import LpcFrontEnd
from ..vq.codebook import Codebook

UNLABELLED = "unlabelled"
_SAMPLED_TOKENS = 240  # shared equally among the classes
_LEAST_CLASS_SHARE = 2  # tokens, however many classes there are
_MOST_SECONDS = 10  # analysed from the start of each token
_SCATTER_POINTS = 3_000  # frames whose reflection coefficients are kept, shared equally among the classes


class ClassPortrait(NamedTuple):
    """The LPC analysis of one class, averaged over its tokens."""

    spectrum: np.ndarray
    """The mean model spectrum, in dB."""
    order: OrderCurve
    """The mean residual against the order of the model."""
    reflection: np.ndarray
    """The reflection coefficients k₁ and k₂ of some of its frames, shaped (frames, 2)."""


@dataclass(frozen=True, eq=False)
class Portrait:
    """The LPC analysis of each class, with a standard and a product code HMM classifier of those classes."""

    settings: LpcSettings
    classes: dict[str, ClassPortrait]
    standard: HmmClassifier
    product: HmmClassifier

    @property
    def codebook(self) -> Codebook:
        """The standard classifier's codebook, which all classes share."""
        assert isinstance(self.standard.codebook, Codebook)
        return self.standard.codebook

    @property
    def codewords(self) -> np.ndarray:
        """The reflection coefficients k₁ and k₂ of each codeword, shaped (codewords, 2)."""
        return first_two(reflection_coefficients(self.codebook.filters))

    def codeword_spectrum(self, analysis: LpcAnalysis, frame: int) -> np.ndarray:
        """Return the spectrum of the codeword that is nearest to one frame by the Itakura-Saito measure."""
        [index] = self.codebook.quantise(analysis.frames[frame : frame + 1], "IS").indices
        return model_spectrum(self.codebook.filters[index], self.codebook.gains[index], analysis.points)

    def paths(self, analysis: LpcAnalysis, label: str) -> dict[str, np.ndarray]:
        """Return the Viterbi state of each sounding frame in the standard, shape and gain streams.

        The HMMs are those of the class `label`, or of the likeliest class if there is none of that name.
        """
        features = analysis.frames.autocorrelation[analysis.sounding]
        if label in self.classes:
            class_index = list(self.classes).index(label)
        else:
            class_index = int(self.product.scores([features]).argmax())
        return self.standard.paths(features, class_index) | self.product.paths(features, class_index)


class _TokenAnalysis(NamedTuple):
    """What a portrait needs from the sounding frames of one token."""

    class_name: str
    autocorrelation: np.ndarray
    spectrum: np.ndarray
    order: OrderCurve
    reflection: np.ndarray


def first_two(reflection: np.ndarray) -> np.ndarray:
    """Return k₁ and k₂ from reflection coefficients shaped (rows, order). At order 1, k₂ is 0."""
    padded = np.pad(reflection, ((0, 0), (0, 1)))
    return padded[:, :2]


def mean_order_curve(curves: Sequence[OrderCurve]) -> OrderCurve:
    return OrderCurve(
        residuals=np.mean([curve.residuals for curve in curves], axis=0),
        flatness=float(np.mean([curve.flatness for curve in curves])),
    )


def portray(tokens: Sequence[Token], settings: LpcSettings, progress: Progress = SILENT) -> Portrait:
    """Return the portrait of an even sample of the labelled tokens, or of all tokens if none has a label."""
    sample = _even_sample(tokens)
    if sample:
        settings = settings.for_rate(survey(sample).rate)

    problems: list[str] = []
    results = map_skipping(partial(_analyse, settings=settings), sample, problems, progress.part(0, 0.5))
    analyses = [analysis for _, analysis in results]
    if not analyses:
        raise EarmarkError("\n".join(["no token can be analysed", *problems]))

    names = sorted({analysis.class_name for analysis in analyses})
    classes = {}
    for name in names:
        of_class = [analysis for analysis in analyses if analysis.class_name == name]
        classes[name] = _class_portrait(of_class, class_count=len(names))

    progress.update(0.5)
    standard = _fit_hmms(analyses, names, settings, "standard", progress.quiet())
    progress.update(0.75)
    product = _fit_hmms(analyses, names, settings, "product", progress.quiet())
    return Portrait(settings, classes, standard, product)


def _even_sample(tokens: Sequence[Token]) -> list[Token]:
    """Return evenly spaced tokens of each class, in order of class name. Unlabelled ones are a last resort."""
    labelled = [token for token in tokens if token.label]
    by_class: dict[str, list[Token]] = defaultdict(list)
    for token in labelled or tokens:
        by_class[token.label or UNLABELLED].append(token)
    if not by_class:
        return []
    share = max(_SAMPLED_TOKENS // len(by_class), _LEAST_CLASS_SHARE)
    sample = []
    for name in sorted(by_class):
        sample.extend(thinned(by_class[name], share))
    return sample


def _analyse(token: Token, settings: LpcSettings) -> _TokenAnalysis:
    shortened = token._replace(end=min(token.end, token.start + _MOST_SECONDS))
    clip = shortened.clip().without_padding().resampled(settings.rate)
    analysis = LpcAnalysis(clip, settings)
    frames = analysis.frames[analysis.sounding]
    return _TokenAnalysis(
        class_name=token.label or UNLABELLED,
        autocorrelation=frames.autocorrelation,
        spectrum=analysis.mean_spectrum,
        order=analysis.order_curve,
        reflection=first_two(frames.reflection),
    )


def _class_portrait(analyses: Sequence[_TokenAnalysis], class_count: int) -> ClassPortrait:
    """Average the analyses of one class's tokens, and keep that class's share of the scatter points."""
    points = np.concatenate([analysis.reflection for analysis in analyses])
    step = math.ceil(len(points) * class_count / _SCATTER_POINTS)
    return ClassPortrait(
        spectrum=np.mean([analysis.spectrum for analysis in analyses], axis=0),
        order=mean_order_curve([analysis.order for analysis in analyses]),
        reflection=points[::step],
    )


def _fit_hmms(
    analyses: Sequence[_TokenAnalysis],
    class_names: list[str],
    settings: LpcSettings,
    structure: Literal["standard", "product"],
    progress: Progress,
) -> HmmClassifier:
    """Fit an HMM classifier of this structure to the analysed tokens, with its other settings at their defaults."""
    examples = Examples(
        features=[analysis.autocorrelation for analysis in analyses],
        labels=np.array([class_names.index(analysis.class_name) for analysis in analyses]),
        groups=np.arange(len(analyses)),
        classes=tuple(class_names),
        front_end=LpcFrontEnd(settings),
    )
    return HmmClassifier.fit(examples, HmmSettings(structure=structure), progress)
