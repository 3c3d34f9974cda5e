"""Compiling or loading the kernels before anyone waits for them."""

import numpy as np

from ..audio.clip import Clip
from ..common.progress import Progress
from ..dataset.survey import Survey
from ..dsp.detector import detect
from ..methods.interface import Examples
from ..methods.registry import METHODS, make_method
from ..vocoder.books import Book
from ..vocoder.settings import VocoderSettings
from ..vocoder.vocode import vocode
from ..vq.codebook import Codebook


def warm_up(progress: Progress) -> None:
    random = np.random.default_rng(0)
    clips = [Clip(random.normal(0, 0.1, 2_000), 16_000) for _ in range(4)]
    for name in progress.each([name for name in METHODS if name != "mlp"]):  # it has no kernel, and a heavy import
        method = make_method(name).adapted(Survey(16_000, 1, None, False))
        features = [method.features(clip) for clip in clips]
        examples = Examples(features, np.array([0, 0, 1, 1]), np.arange(4), ("a", "b"))
        method.fit(examples, progress.quiet()).classifier.scores(features)
    detect(clips[0])
    vocode(clips[0], book=Book(VocoderSettings(bits=1), Codebook(np.eye(5)[[0, 0]], np.ones(2))))
