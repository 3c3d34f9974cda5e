"""Which tokens must stay on one side of a split."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .token import Token

_STRETCHES = 5


class Groups(NamedTuple):
    numbers: np.ndarray
    """A group number for each token."""
    single_take: tuple[str, ...]
    """Classes mostly in one group, which was cut into stretches of time. Their figures are optimistic."""


def find_groups(tokens: Sequence[Token]) -> Groups:
    """The operator's groups, else recordings; identical and overlapping audio is always kept together."""
    links = list(shared_audio(tokens))
    keys: list[Hashable] = [token.group or (token.recording.digest,) for token in tokens]
    numbers = _joined(keys, links)
    members: dict[str, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        members[token.label].append(index)
    single_take = []
    for label, indices in sorted(members.items()):
        groups, sizes = np.unique(numbers[indices], return_counts=True)
        # With exactly half in each of two takes, either can stand for the other.
        if sizes.max() >= 2 and sizes.max() > (len(indices) - sizes.max()) * 2:
            take = [index for index in indices if numbers[index] == groups[sizes.argmax()]]
            take.sort(key=lambda index: (tokens[index].recording.name, tokens[index].start))
            for position, index in enumerate(take):
                keys[index] = (label, position * min(_STRETCHES, len(take)) // len(take))
            single_take += [label] if label else []
    return Groups(_joined(keys, links), tuple(single_take))


def shared_audio(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Pairs of indices of tokens that overlap in one recording: enough of them to connect all that do."""
    spans = sorted((token.recording.digest, *token.span, index) for index, token in enumerate(tokens))
    digest, reach, holder = "", 0, 0
    for its_digest, first, last, index in spans:
        if its_digest == digest and first < reach:
            yield holder, index
        if its_digest != digest or last > reach:
            digest, reach, holder = its_digest, last, index


def _joined(keys: Sequence[Hashable], links: Sequence[tuple[int, int]]) -> np.ndarray:
    """Number the keys, giving linked ones the same number."""
    seen: dict[Hashable, int] = {}
    numbers = np.array([seen.setdefault(key, len(seen)) for key in keys], np.int64)
    if not links:
        return numbers
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = numbers[np.array(links)]
    graph = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(len(seen), len(seen)))
    return connected_components(graph, directed=False)[1][numbers].astype(np.int64)
