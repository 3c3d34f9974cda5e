"""Which tokens the Label page lists, and in what order. The table and the gallery show the same list."""

import math
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from ....core.common.progress import Progress
from ....core.dataset.measurements import measure_all
from ....core.dataset.token import Token
from ....core.labelling import ordering
from ....core.labelling.finds import is_find
from ....core.labelling.similarity import most_similar_first
from ....core.project.contents import Contents
from ...jobs import Lane
from ...state import State

Test = Callable[[Token, Contents], bool]
Order = Callable[[list[Token], Progress], list[Token]]
"""It is called off the GUI thread."""

FINDS = "Finds"
FILTERS: dict[str, Test] = {
    "All sounds": lambda token, contents: True,
    "Unlabelled": lambda token, contents: not token.is_decided,
    "Labelled": lambda token, contents: bool(token.label),
    "Proposed spans": lambda token, contents: contents.is_proposed_span(token.id),
    FINDS: lambda token, contents: is_find(contents, token.id),
    "Accepted unheard": lambda token, contents: token.origin == "unheard",
    "Background": lambda token, contents: token.is_background,
}


def by_time(tokens: list[Token], _progress: Progress) -> list[Token]:
    return ordering.in_order_of_time(tokens)


def by_column(state: State, key: Callable[[Token], Any] | str, descending: bool) -> Order:
    """Return the order of a column. `key` gives a token's sort key, or is the name of one of its measurements."""
    cache = state.cache

    def order(tokens: list[Token], progress: Progress) -> list[Token]:
        tokens = ordering.in_order_of_time(tokens)
        if not isinstance(key, str):
            return sorted(tokens, key=key, reverse=descending)
        values = {}
        for token, measurements in measure_all(tokens, cache, [], progress).items():
            if not math.isnan(getattr(measurements, key)):
                values[token.id] = getattr(measurements, key)
        measured = [token for token in tokens if token.id in values]
        unmeasured = [token for token in tokens if token.id not in values]
        return sorted(measured, key=lambda token: values[token.id], reverse=descending) + unmeasured

    return order


def most_useful(state: State) -> Order:
    return lambda tokens, _progress: ordering.most_useful_first(tokens, state.learning.guesses)


def most_confident(state: State) -> Order:
    return lambda tokens, _progress: ordering.most_confident_first(tokens, state.contents, state.learning.guesses)


def most_doubtful(state: State) -> Order:
    return lambda tokens, _progress: ordering.most_doubtful_first(tokens, state.learning.running_model)


def most_like(state: State) -> Order:
    """Return the order of likeness to the token that is current now."""
    example = state.token
    if example is None:
        return by_time
    learner = state.learning.learner
    contents = state.contents
    cache = state.cache

    def order(tokens: list[Token], progress: Progress) -> list[Token]:
        front_end = learner.method(contents.sound_list()).front_end
        return most_similar_first(front_end, example, tokens, cache, progress)

    return order


class _Listed(NamedTuple):
    ids: list[int]
    positions: dict[int, int]


def _listed(ids: list[int]) -> _Listed:
    return _Listed(ids, {token_id: position for position, token_id in enumerate(ids)})


def _searchable_text(token: Token) -> str:
    return f"{token.source or token.recording.name} {token.label} {token.note} {token.group}".casefold()


class Listing(QObject):
    """The list is made again when tokens come or go. Labelling leaves it as it is, so it never jumps."""

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._lane = Lane(state.jobs, "listing")
        self.ids: list[int] = []
        self.positions: dict[int, int] = {}
        """Each listed id's index in `ids`."""
        self._test: Test = FILTERS["All sounds"]
        self._words: list[str] = []
        self._order: Order = by_time
        self._order_is_slow = False
        self._select_first_when_ready = False
        self._next_find_is_first = False
        self._listed_from = state.contents
        state.contents_changed.connect(self._rebuild_if_tokens_came_or_went)
        state.project_changed.connect(lambda: self._set_listed(_listed([])))

    @property
    def is_up_to_date(self) -> bool:
        """False while a newer list is being made."""
        return not self._lane.is_busy

    @property
    def lists_finds(self) -> bool:
        return self._test is FILTERS[FINDS]

    def filter(self, test: Test, words: str) -> None:
        """List the tokens that pass `test` and have all the `words` in their file, label, note or group."""
        self._test = test
        self._words = words.casefold().split()
        self.rebuild()

    def order(self, order: Order, slow: bool = False, from_top: bool = False) -> None:
        """Change the order. A `slow` one shows a progress bar. `from_top` then selects and plays the first token."""
        self._order = order
        self._order_is_slow = slow
        self._select_first_when_ready = from_top
        self.rebuild()

    def rebuild(self) -> None:
        contents = self._state.contents
        test = self._test
        words = self._words
        order = self._order
        self._listed_from = contents

        def work(progress: Progress) -> _Listed:
            tokens = [token for token in contents.sounds.values() if test(token, contents)]
            for word in words:
                tokens = [token for token in tokens if word in _searchable_text(token)]
            return _listed([token.id for token in order(tokens, progress)])

        self._lane.run(work, self._set_listed, title="Sorting" if self._order_is_slow else "")

    def rebuild_from_best(self) -> None:
        """List a new round's finds. The current one may now be far down, so the next is the first of them."""
        self._next_find_is_first = True
        self.rebuild()

    def rerank_rest(self) -> None:
        """Put the tokens after the current one in order of usefulness, by the latest guesses."""
        current = self._state.token
        if current is None or current.id not in self.positions or not self.is_up_to_date:
            return
        ids = self.ids
        contents = self._state.contents
        guesses = self._state.learning.guesses

        def work(_progress: Progress) -> _Listed:
            return _listed(ordering.reranked_after(current.id, ids, contents, guesses))

        def show_unless_moved_on(listed: _Listed) -> None:
            if self._state.token == current:
                self._set_listed(listed)

        self._lane.run(work, show_unless_moved_on)

    def neighbour(self, step: int, skipping: Container[int] = ()) -> int | None:
        """Return the listed id after (1) or before (−1) the current token's, passing over any in `skipping`."""
        current = self._state.token
        if current and current.id in self.positions:
            position = self.positions[current.id] + step
        else:
            position = 0 if step > 0 else len(self.ids) - 1
        while 0 <= position < len(self.ids):
            token_id = self.ids[position]
            if token_id in self._state.contents.sounds and token_id not in skipping:
                return token_id
            position += step
        return None

    def finds_ahead(self) -> list[int]:
        """Return the listed finds that wait, in the order in which they will come. Any that were skipped come last."""
        if not self.lists_finds:
            return []
        current = self._state.token
        first = 0
        if current and not self._next_find_is_first:
            first = self.positions.get(current.id, -1) + 1
        in_turn = self.ids[first:] + self.ids[:first]
        return [token_id for token_id in in_turn if is_find(self._state.contents, token_id)]

    def advance_from(self, decided: Container[int]) -> int | None:
        """Return the id to go on to once these have been decided."""
        if not self.lists_finds:
            return self.neighbour(1, skipping=decided)
        ahead = self.finds_ahead()
        if self.is_up_to_date:
            self._next_find_is_first = False
        return next((token_id for token_id in ahead if token_id not in decided), None)

    def _rebuild_if_tokens_came_or_went(self) -> None:
        contents = self._state.contents
        if contents.sounds.keys() != self._listed_from.sounds.keys() or not self.ids or self._lacks_a_find():
            self.rebuild()

    def _lacks_a_find(self) -> bool:
        """Undo can bring back a find that was decided before the list was made."""
        return self.lists_finds and not self._state.contents.proposals.keys() <= self._listed_from.proposals.keys()

    def _set_listed(self, listed: _Listed) -> None:
        self.ids = listed.ids
        self.positions = listed.positions
        self.changed.emit()
        if self._select_first_when_ready:
            self._select_first_when_ready = False
            self._state.select(self.ids[:1], play=True)
