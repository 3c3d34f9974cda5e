"""Woodard's study of LPC, VQ and HMMs on transients, repeated on any tokens.

The numbers of figures and tables in the titles are the paper's.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.token import Token
from ...dataset.views import waveform
from ...dsp.lpc_analysis import LpcAnalysis
from ...dsp.lpc_front_end import LpcSettings
from ..lpc_portrait import Portrait, portray
from ..reports.parts import Figure, Grid, Part, Series, facts
from .findings import Finding, conclusions_grid
from .halves import CHOSEN_ON_TEST, Halves, halve
from .woodard_coding import coding_experiments
from .woodard_hmm import hmm_experiments
from .woodard_vq import vq_experiments

# The figure of state paths.
_WAVEFORM_COLUMNS = 300
_WAVEFORM_CENTRE = -0.3  # puts a waveform with a peak of 1 below the first state
_MOST_PATH_POINTS = 1_000
_FIRST_STREAM_OFFSET = 0.92  # state 0 is drawn at about 1, so that the axis counts states from 1
_STREAM_SPACING = 0.08  # keeps apart the paths of streams that are in the same state


def woodard_study(
    tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str], progress: Progress
) -> Iterator[Part]:
    """Yield the study's tables and figures as they are computed, with the conclusions last."""
    halves = halve(tokens, seed, cache, problems, progress.part(0, 0.05))
    yield _set_up(halves, seed)

    settings = LpcSettings(rate=halves.rate)
    portrait = portray(halves.train.tokens, settings, progress.part(0.05, 0.09, "Designing codebooks"))
    coding_findings = yield from coding_experiments(
        halves, portrait, progress.part(0.09, 0.25, "Designing codebooks")
    )
    vq_findings, vq_error = yield from vq_experiments(halves, progress.part(0.25, 0.4, "Testing VQ classifiers"))
    hmm_findings, hmm_error = yield from hmm_experiments(halves, progress.part(0.4, 1, "Testing HMMs"))
    yield _state_paths_figure(halves.train.tokens[0], portrait)

    order_finding = Finding(
        "Order in time is not needed: VQ is within a point of HMMs.",
        held=vq_error <= hmm_error + 1,
        evidence=f"Least error {vq_error:.1f}% by VQ and {hmm_error:.1f}% by HMM; the paper had 2.7% and 3.7%.",
    )
    yield conclusions_grid(
        [*coding_findings, *vq_findings, *hmm_findings, order_finding],
        tested_tokens=len(halves.test.tokens),
        notes=[CHOSEN_ON_TEST, *halves.notes],
    )


def _set_up(halves: Halves, seed: int) -> Grid:
    values = {
        "Classes": ", ".join(halves.classes),
        "Split": f"{len(halves.train.tokens):,} tokens train and {len(halves.test.tokens):,} test, by whole groups",
        "The paper's split": "299 and 295 tokens of 3 classes",
        "Seed": seed,
        "Front end": f"{halves.rate:,} Hz, low-pass at 0.4 of that, 64-sample Hamming frames, order 4",
    }
    return facts("Set-up", values, halves.notes)


def _state_paths_figure(token: Token, portrait: Portrait) -> Figure:
    """Plot a token's waveform, and above it the token's Viterbi path through each HMM of its class."""
    clip = token.clip().resampled(portrait.settings.rate)
    analysis = LpcAnalysis(clip, portrait.settings)
    wave = waveform(analysis.limited, _WAVEFORM_COLUMNS)
    wave_heights = wave.values / np.abs(wave.values).max() + _WAVEFORM_CENTRE
    series = [Series("Waveform", wave.times.tolist(), wave_heights.tolist(), style="curve")]

    step = 1 + len(analysis.frames) // _MOST_PATH_POINTS
    times = analysis.times[analysis.sounding][::step]
    paths = portrait.paths(analysis, token.label)
    for index, (stream, path) in enumerate(paths.items()):
        heights = path[::step] + _FIRST_STREAM_OFFSET + _STREAM_SPACING * index
        series.append(Series(stream.title(), times.tolist(), heights.tolist(), style="curve"))
    return Figure(
        "Viterbi state paths (figure 19)",
        x="Seconds",
        y="State",
        series=series,
        note=f"A token of '{token.label}' under 5-state SC2 HMMs of its class.",
    )
