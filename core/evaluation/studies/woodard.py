"""Woodard's study of LPC, VQ and HMMs on transients, on any tokens."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.token import Token
from ...dataset.views import waveform
from ...dsp.lpc_analysis import LpcAnalysis
from ..lpc_portrait import Portrait
from ..reports.parts import Figure, Part, Series, conclusions, facts
from .halves import CHOSEN_ON_TEST, halve
from .woodard_coding import coding
from .woodard_hmm import hmm_classifiers
from .woodard_vq import vq_classifiers


def woodard_study(
    tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str], progress: Progress
) -> Iterator[Part]:
    halves = halve(tokens, seed, cache, problems, progress.part(0, 0.05))
    values = {
        "Classes": ", ".join(halves.train.classes),
        "Split": f"{len(halves.tokens):,} tokens train and {len(halves.test):,} test, by whole groups",
        "The paper's split": "299 and 295 tokens of 3 classes",
        "Seed": seed,
        "Front end": f"{halves.method.rate:,} Hz, low-pass at 0.4 of that, 64-sample Hamming frames, order 4",
    }
    yield facts("Set-up", values, halves.notes)
    of_coding, portrait = yield from coding(halves, progress.part(0.05, 0.25, "Designing codebooks"))
    of_vq, vq_error = yield from vq_classifiers(halves, progress.part(0.25, 0.4, "Testing VQ classifiers"))
    of_hmm, hmm_error = yield from hmm_classifiers(halves, progress.part(0.4, 1, "Testing HMMs"))
    yield _state_paths(halves.tokens[0], portrait)
    evidence = f"Least error {vq_error:.1f}% by VQ and {hmm_error:.1f}% by HMM; the paper had 2.7% and 3.7%."
    yield conclusions(
        [
            *of_coding,
            *of_vq,
            *of_hmm,
            ("Order in time is not needed: VQ is within a point of HMMs.", vq_error <= hmm_error + 1, evidence),
        ],
        len(halves.test),
        [CHOSEN_ON_TEST, *halves.notes],
    )


def _state_paths(token: Token, portrait: Portrait) -> Figure:
    analysis = LpcAnalysis(token.clip().resampled(portrait.settings.rate), portrait.settings)
    (times, values), shown = waveform(analysis.limited, 300), slice(None, None, 1 + len(analysis.frames) // 1_000)
    series = [Series("Waveform", times.tolist(), (values / np.abs(values).max() - 0.3).tolist(), "curve")]
    for place, (stream, path) in enumerate(portrait.paths(analysis, token.label).items()):
        series.append(
            Series(
                stream.title(),
                analysis.times[analysis.sounding][shown].tolist(),
                (path[shown] + 0.92 + 0.08 * place).tolist(),
                "curve",
            )
        )
    return Figure(
        "Viterbi state paths (figure 19)",
        "Seconds",
        "State",
        series,
        f"A token of '{token.label}' under 5-state SC2 HMMs of its class.",
    )
