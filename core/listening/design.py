"""Making a test's sounds: level-matched, of one length and, unless asked otherwise, of one bandwidth."""

import secrets
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ..audio.clip import Clip
from ..common.errors import EarmarkError
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.splits import make_split
from ..dataset.token import Token, class_names
from ..dsp.filters import band_pass
from ..dsp.noise import power
from ..methods.registry import make_method
from ..methods.training import train
from ..vocoder.books import Book, train_books
from ..vocoder.coding import restored
from ..vocoder.settings import VocoderSettings
from ..vocoder.vocode import vocode
from .plan import ANCHOR, LPC, ORIGINAL, Kind, Plan

_TITLES = {"abx": "ABX", "mushra": "MUSHRA-style", "identify": "Identification"}
_LONGEST = 10.0
_RMS = 0.05


class Request(NamedTuple):
    kind: Kind
    settings: VocoderSettings
    conditions: Sequence[str | int]
    """ORIGINAL, LPC, or a number of bits (for a product code, of the gain)."""
    size: int = 16
    """Trials for ABX; otherwise tokens."""
    full_band: bool = False


def design_test(
    tokens: Sequence[Token],
    request: Request,
    cache: FeatureCache,
    progress: Progress = SILENT,
    seed: int | None = None,
) -> tuple[Plan, list[list[Clip]]]:
    """The plan, and each item's sound in each condition. No item trained the codebook or the model."""
    seed, kind = secrets.randbits(31) if seed is None else seed, request.kind
    conditions = list(
        dict.fromkeys([*[ORIGINAL] * (kind != "abx"), *request.conditions, *[ANCHOR] * (kind == "mushra")])
    )
    if len(conditions) < 2 + (kind == "mushra") or (kind == "abx" and len(conditions) != 2):
        raise EarmarkError("An ABX test needs exactly two conditions; the others need one besides the original.")
    labelled = [token for token in tokens if token.label]
    pool = (
        labelled
        if kind == "identify"
        else [t._replace(label=t.label or "?", status="") for t in tokens if t.status != "background"]
    )
    if len(pool) < 2:
        raise EarmarkError(
            "A listening test needs at least two tokens: one to train the codebook, and one to hear."
        )
    [fold] = make_split(pool, "holdout", seed).folds
    training, held = (
        [pool[index] for index in fold.train],
        [pool[i] for i in np.random.default_rng(seed).permutation(fold.test)],
    )
    by_class = [[token for token in held if token.label == label] for label in class_names(held)]
    chosen = [token for turn in zip_longest(*by_class) for token in turn if token][: request.size]
    most = max((each for each in conditions if isinstance(each, int)), default=1)
    settings = request.settings.changed(
        **{"bits" if request.settings.codebook == "standard" else "gain_bits": most}
    )
    books = train_books(training, settings, cache, [], progress.part(0, 0.4))
    made = dict(
        map_skipping(
            lambda token: _sounds(token, conditions, books, request),
            chosen,
            problems := [],
            progress.part(0.4, 0.6),
        )
    )
    if not made:
        raise EarmarkError("\n".join(["No token could be used.", *problems]))
    names = [
        each if isinstance(each, str) else f"VQ {sum(books[each - 1].settings.index_bits)} bits"
        for each in conditions
    ]
    trials = {"abx": request.size, "mushra": len(made), "identify": len(made) * len(names)}[kind]
    plan = Plan(
        kind=kind,
        title=f"{_TITLES[kind]}: {', '.join(names)}",
        seed=seed,
        conditions=names,
        items=[t.name for t in made],
        trials=trials,
    )
    if kind == "identify":
        # The model learns at the bandwidth at which the listener hears.
        heard = (
            {}
            if request.full_band
            else {"rate": books[0].settings.rate, "high": int(settings.cutoff * books[0].settings.rate)}
        )
        model = train(training, make_method(settings=heard), cache, [], progress.part(0.6, 1))
        plan.classes = list(class_names(pool))
        plan.truth = [plan.classes.index(token.label) for token in made]
        plan.model = [[plan.classes.index(model.classify(clip).best) for clip in clips] for clips in made.values()]
    return plan, list(made.values())


def _sounds(token: Token, conditions: Sequence[str | int], books: Sequence[Book], request: Request) -> list[Clip]:
    source, settings = (
        token._replace(end=min(token.end, token.start + _LONGEST)).clip().without_padding(),
        books[0].settings,
    )
    plain, edge, clips = vocode(source, settings), settings.cutoff * settings.rate, []
    rate, length = (
        (source.rate, len(source.samples))
        if request.full_band
        else (plain.stages[0].rate, len(plain.stages[0].samples))
    )
    for condition in conditions:
        if isinstance(condition, int):
            clip = vocode(source, settings, books[condition - 1]).stages[2]
        else:
            clip = {
                ORIGINAL: source if request.full_band else plain.stages[0],
                LPC: plain.stages[1],
                ANCHOR: band_pass(plain.stages[0], None, edge / 4),
            }[condition]
        clip = restored(clip, rate, length)
        samples = (clip if request.full_band else band_pass(clip, None, edge, order=32)).samples
        fade = np.minimum(1, np.minimum(np.arange(length), np.arange(length)[::-1]) / (0.002 * rate) + 1e-3)
        samples = (samples - samples.mean()) * fade
        clips.append(samples * _RMS / np.sqrt(power(samples) + 1e-30))
    headroom = max(1, max(float(np.abs(samples).max()) for samples in clips) / 0.8)
    return [Clip(samples / headroom, rate) for samples in clips]
