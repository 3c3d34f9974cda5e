"""Compiling or loading the numba kernels before anyone waits for them."""

import numpy as np

from ..audio.clip import Clip
from ..common.progress import Progress
from ..dataset.survey import Survey
from ..dsp.detector import detect
from ..methods.classifiers.base import Examples
from ..methods.confidence import fit_confidence
from ..methods.finder.training import warm_up_finder
from ..methods.registry import METHODS, make_method
from ..vocoder.books import Book
from ..vocoder.settings import VocoderSettings
from ..vocoder.vocode import vocode
from ..vq.codebook import Codebook

_RATE = 16_000


def warm_up(progress: Progress) -> None:
    """Run each method, the detector, the finder and the vocoder once, on four scraps of noise."""
    random = np.random.default_rng(0)
    clips = [Clip(random.normal(0, 0.1, 2_000), _RATE) for _ in range(4)]
    labels = np.array([0, 0, 1, 1])
    survey = Survey(rate=_RATE, seconds=1, band=None, ultrasonic=False)
    names = [name for name in METHODS if name != "mlp"]  # it has no kernel of its own, and a slow import
    for name in progress.each(names):
        method = make_method(name).settled(survey)
        features = [method.front_end.features(clip) for clip in clips]
        examples = Examples(features, labels, np.arange(len(clips)), ("a", "b"), method.front_end)
        scores = method.trainer().fit(examples, progress.quiet()).scores(features)
        fit_confidence(scores, labels, classes=2)
    detect(clips[0])
    warm_up_finder(clips[0])
    settings = VocoderSettings(bits=1)
    flat_filters = np.zeros((2, settings.order + 1))
    flat_filters[:, 0] = 1
    vocode(clips[0], book=Book(settings, Codebook(flat_filters, gains=np.ones(2))))
