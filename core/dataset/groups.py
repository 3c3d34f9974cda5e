"""Finding which tokens must stay together on one side of a split."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .token import Token

_STRETCHES_PER_TAKE = 5

_Band = tuple[float, float]


class Groups(NamedTuple):
    """The groups that a split must keep whole."""

    numbers: np.ndarray
    """A group number for each token."""
    single_take: tuple[str, ...]
    """The classes that lay mostly in one group, which was cut into stretches of time. Their scores are optimistic."""


class _Span(NamedTuple):
    """Where a token lies. Spans sort by recording, and then by time."""

    digest: str
    start_frame: int
    stop_frame: int
    token_index: int


def find_groups(tokens: Sequence[Token]) -> Groups:
    """Group tokens by the operator's group names, or by recording where they have none.

    Groups that share identical or overlapping audio are merged. If more than two thirds of a class lies in one group,
    too little would be left to train on when that group is tested, so those tokens are regrouped by time.
    """
    links = list(shared_audio(tokens))
    keys = [_group_key(token) for token in tokens]
    numbers = _number_groups(keys, links)

    indices_by_label: dict[str, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        indices_by_label[token.label].append(index)

    single_take = []
    for label, indices in sorted(indices_by_label.items()):
        take = _dominant_group(indices, numbers)
        if not take:
            continue
        take.sort(key=lambda index: (tokens[index].recording.name, tokens[index].start))
        stretches = min(_STRETCHES_PER_TAKE, len(take))
        for position, index in enumerate(take):
            stretch = position * stretches // len(take)
            keys[index] = ("stretch", label, stretch)
        if label:
            single_take.append(label)
    return Groups(_number_groups(keys, links), tuple(single_take))


def shared_audio(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Yield pairs of indices of tokens that overlap in the same audio, in both time and band.

    Not every such pair is given, but any two tokens that overlap are connected by a chain of pairs.
    """
    spans = sorted(_Span(token.recording.digest, *token.span, index) for index, token in enumerate(tokens))
    latest: dict[_Band, _Span] = {}  # for each band, the span so far that ends last
    for span in spans:
        latest = {band: earlier for band, earlier in latest.items() if _reaches(earlier, span)}
        own_band = tokens[span.token_index].band
        for band, earlier in latest.items():
            if _bands_overlap(band, own_band):
                yield earlier.token_index, span.token_index
        if own_band not in latest or span.stop_frame > latest[own_band].stop_frame:
            latest[own_band] = span


def _reaches(earlier: _Span, later: _Span) -> bool:
    return earlier.digest == later.digest and later.start_frame < earlier.stop_frame


def _bands_overlap(first: _Band, second: _Band) -> bool:
    first_low, first_high = first
    second_low, second_high = second
    return first_low < second_high and second_low < first_high


def _group_key(token: Token) -> Hashable:
    if token.group:
        return ("group", token.group)
    return ("recording", token.recording.digest)


def _dominant_group(indices: list[int], numbers: np.ndarray) -> list[int]:
    """Return those of `indices` that are in a group with over two thirds of them, and at least two. It may be none."""
    groups, sizes = np.unique(numbers[indices], return_counts=True)
    largest_size = sizes.max()
    others = len(indices) - largest_size
    if largest_size < 2 or largest_size <= 2 * others:
        return []
    largest_group = groups[sizes.argmax()]
    return [index for index in indices if numbers[index] == largest_group]


def _number_groups(keys: Sequence[Hashable], links: Sequence[tuple[int, int]]) -> np.ndarray:
    """Return a group number for each token. Tokens share a number if their keys are equal or `links` connect them."""
    number_of_key = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    numbers = np.array([number_of_key[key] for key in keys], np.int64)
    if not links:
        return numbers

    # These are imported late because most data sets have no links.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sources, targets = numbers[np.array(links)].T
    key_count = len(number_of_key)
    graph = coo_array((np.ones(len(links)), (sources, targets)), shape=(key_count, key_count))
    _, components = connected_components(graph, directed=False)
    return components[numbers].astype(np.int64)
