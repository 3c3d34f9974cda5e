"""Designing a blind test: its conditions, the tokens that are heard, and the tokens that train its codebooks."""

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
from ..methods.model import Model
from ..methods.registry import make_method
from ..methods.training import train
from ..vocoder.books import Book, train_books
from ..vocoder.settings import VocoderSettings
from .plan import ANCHOR, ORIGINAL, Kind, Plan
from .stimuli import Condition, make_stimuli

_TITLES = {"abx": "ABX", "mushra": "MUSHRA-style", "identify": "Identification"}


class Request(NamedTuple):
    """The blind test that the operator asks for."""

    kind: Kind
    settings: VocoderSettings
    conditions: Sequence[Condition]
    """Each is ORIGINAL, LPC, or a codebook's size in bits. For a product code, it is the size of the gain."""
    size: int = 16
    """The number of trials for ABX, and otherwise the number of tokens."""
    full_band: bool = False
    """Whether the original keeps its full bandwidth, instead of being filtered like the vocoder's output."""


def design_test(
    tokens: Sequence[Token],
    request: Request,
    cache: FeatureCache,
    progress: Progress = SILENT,
    seed: int | None = None,
) -> tuple[Plan, list[list[Clip]]]:
    """Return a new test's plan and its sounds, by item and then by condition.

    The tokens that are heard are held out: none of them trains the codebooks or the model.
    """
    if seed is None:
        seed = secrets.randbits(31)
    conditions = _all_conditions(request)
    usable = _usable_tokens(tokens, request.kind)
    training, held_out = _split(usable, seed)
    chosen = _alternating_classes(held_out)[: request.size]
    sizes = [condition for condition in conditions if isinstance(condition, int)]
    settings = request.settings.with_size(max(sizes, default=1))
    books = train_books(training, settings, cache, skip_bad=True, progress=progress.part(0, 0.4))
    sounds = _sounds_by_token(chosen, conditions, books, request.full_band, progress.part(0.4, 0.6))

    names = [_condition_name(condition, books) for condition in conditions]
    plan = Plan(
        kind=request.kind,
        title=f"{_TITLES[request.kind]}: {', '.join(names)}",
        seed=seed,
        conditions=names,
        items=[token.name for token in sounds],
        trials=_trial_count(request, items=len(sounds), conditions=len(conditions)),
    )
    if request.kind == "identify":
        model = _train_model(training, books[0].settings, request.full_band, cache, progress.part(0.6, 1))
        plan.classes = list(class_names(usable))
        for token, clips in sounds.items():
            guesses = [model.classify(clip).best for clip in clips]
            plan.truth.append(plan.classes.index(token.label))
            plan.model.append([plan.classes.index(guess) for guess in guesses])
    return plan, list(sounds.values())


def _all_conditions(request: Request) -> list[Condition]:
    """Return the requested conditions and those that the kind of test always has, without repeats."""
    if request.kind == "abx":
        conditions = _without_repeats(request.conditions)
        is_valid = len(conditions) == 2
    elif request.kind == "mushra":
        conditions = _without_repeats([ORIGINAL, *request.conditions, ANCHOR])
        is_valid = len(conditions) >= 3
    else:
        conditions = _without_repeats([ORIGINAL, *request.conditions])
        is_valid = len(conditions) >= 2
    if not is_valid:
        raise EarmarkError("An ABX test needs exactly two conditions; the others need one besides the original.")
    return conditions


def _without_repeats(conditions: Sequence[Condition]) -> list[Condition]:
    return list(dict.fromkeys(conditions))


def _usable_tokens(tokens: Sequence[Token], kind: Kind) -> list[Token]:
    """Return the tokens that a test can use. Only identification needs them to be labelled."""
    if kind == "identify":
        usable = [token for token in tokens if token.label]
    else:
        # The split works class by class, so unlabelled tokens are given a class of their own.
        foreground = [token for token in tokens if not token.is_background]
        usable = [token._replace(label=token.label or "?", origin="ear") for token in foreground]
    if len(usable) < 2:
        raise EarmarkError("A blind test needs at least two tokens: one to train the codebook, and one to hear.")
    return usable


def _split(tokens: Sequence[Token], seed: int) -> tuple[list[Token], list[Token]]:
    """Return the training tokens, and the held-out tokens in random order."""
    [fold] = make_split(tokens, "holdout", seed).folds
    shuffled = np.random.default_rng(seed).permutation(fold.test)
    training = [tokens[index] for index in fold.train]
    held_out = [tokens[index] for index in shuffled]
    return training, held_out


def _alternating_classes(tokens: Sequence[Token]) -> list[Token]:
    """Order tokens by taking one from each class in turn, so that the first few are as balanced as possible."""
    by_class = []
    for label in class_names(tokens):
        by_class.append([token for token in tokens if token.label == label])
    ordered = []
    for turn in zip_longest(*by_class):
        ordered += [token for token in turn if token is not None]
    return ordered


def _sounds_by_token(
    tokens: Sequence[Token],
    conditions: Sequence[Condition],
    books: Sequence[Book],
    full_band: bool,
    progress: Progress,
) -> dict[Token, list[Clip]]:
    """Return each token's sound in each condition. Tokens that cannot be vocoded are left out."""

    def make(token: Token) -> list[Clip]:
        return make_stimuli(token, conditions, books, full_band)

    problems: list[str] = []
    sounds = dict(map_skipping(make, tokens, problems, progress))
    if not sounds:
        raise EarmarkError("\n".join(["No token could be used.", *problems]))
    return sounds


def _condition_name(condition: Condition, books: Sequence[Book]) -> str:
    """Return the name under which a condition is shown. A codebook is named by its total bits a frame."""
    if isinstance(condition, str):
        return condition
    book = books[condition - 1]
    return f"VQ {sum(book.settings.index_bits)} bits"


def _trial_count(request: Request, items: int, conditions: int) -> int:
    if request.kind == "abx":
        return request.size
    if request.kind == "mushra":
        return items
    return items * conditions


def _train_model(
    tokens: Sequence[Token], settings: VocoderSettings, full_band: bool, cache: FeatureCache, progress: Progress
) -> Model:
    """Train the default method at the bandwidth at which the listeners will hear the original."""
    band = {} if full_band else {"rate": settings.rate, "high": int(settings.cutoff * settings.rate)}
    return train(tokens, make_method(settings=band), cache, finder=False, skip_bad=True, progress=progress)
