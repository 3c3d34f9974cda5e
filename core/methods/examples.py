"""From tokens to the examples that a method is fitted on."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..common import limits
from ..common.errors import EarmarkError
from ..common.progress import SILENT, Progress
from ..dataset.cache import FeatureCache
from ..dataset.groups import find_groups
from ..dataset.shapes import noise_like_classes, plain_noises
from ..dataset.survey import survey
from ..dataset.token import Token, class_names
from .features import token_copies, token_features
from .interface import Examples, Method

BACKGROUND = "\0background"
"""No label can hold this character."""
_MOST_PIECES = 20


class Prepared(NamedTuple):
    method: Method[Any]
    """With its front end settled."""
    tokens: list[Token]
    """Those that could be used, in the order of the examples."""
    examples: Examples
    classes: tuple[str, ...]
    """The examples' classes, less the background."""
    single_take: tuple[str, ...]


def require_classes(tokens: Sequence[Token], problems: Sequence[str] = ()) -> tuple[str, ...]:
    classes = class_names(tokens)
    if len(classes) < 2:
        found = f"every usable token is labelled '{classes[0]}'" if classes else "no usable token has a label"
        raise EarmarkError(
            "\n".join([f"training needs at least two classes, and {found}", *dict.fromkeys(problems)])
        )
    if len(classes) > limits.CLASSES:
        raise EarmarkError(f"there are {len(classes):,} classes; the limit is {limits.CLASSES:,}")
    return classes


def usable(
    tokens: Sequence[Token],
    method: Method[Any],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
) -> tuple[Method[Any], list[Token]]:
    """The labelled tokens that have features, and the method as they alone settle it."""
    kept = [token for token in tokens if token.label]
    require_classes(kept)
    kept = [kept[index] for index in token_features(method.adapted(survey(kept)), kept, cache, problems, progress)]
    require_classes(kept, problems)
    return method.adapted(survey(kept)), kept


def prepare(
    tokens: Sequence[Token],
    method: Method[Any],
    cache: FeatureCache,
    problems: list[str],
    progress: Progress = SILENT,
    mix_background: bool = True,
) -> Prepared:
    """Background becomes one more class and, if `mix_background`, the noise in one copy of each token."""
    share = 0.2 if method.robust else 1
    method, kept = usable(tokens, method, cache, problems, progress.part(0, share))
    marked = [token for token in tokens if token.status == "background"]
    # Unless a class is itself like noise, plain noise is background too.
    plain = plain_noises(method.rate) if method.robust and not noise_like_classes(kept, cache) else []
    kept += (_in_pieces(marked, survey(kept).seconds) if marked else []) + plain
    features = token_features(method, kept, cache, problems, progress.quiet())
    kept, rows, copies = [kept[index] for index in features], list(features.values()), {}
    if method.robust:
        noises = [token for token in kept if mix_background and not token.label and token not in plain]
        copies = token_copies(method, kept, noises, cache, problems, progress.part(share, 1))
        kept, rows = [kept[index] for index in copies], [rows[index] for index in copies]
    classes = require_classes(kept, problems)
    numbers = {label: number for number, label in enumerate([*classes, ""])}
    seen: Counter[str] = Counter()
    keys = []
    for key in (token.audio_key for token in kept):  # the same audio may be here under two labels
        seen[key] += 1
        keys.append(f"{key} {seen[key]}")
    labels, groups = np.array([numbers[token.label] for token in kept]), find_groups(kept)
    names = (*classes, BACKGROUND) if labels.max() == len(classes) else classes
    examples = Examples(rows, labels, groups.numbers, names, list(copies.values()), keys)
    return Prepared(method, kept, examples, classes, groups.single_take)


def _in_pieces(backgrounds: Sequence[Token], seconds: float) -> list[Token]:
    """A long stretch of background stands for several sounds of about a token's length."""
    pieces, length = [], 2.0 ** np.ceil(np.log2(max(seconds, 0.25)))
    for token in backgrounds:
        count = min(int(token.duration / length), _MOST_PIECES)
        starts = np.linspace(token.start, token.end - length, count).tolist() if count > 2 else []
        pieces += [token._replace(start=start, end=start + float(length)) for start in starts] or [token]
    return pieces
