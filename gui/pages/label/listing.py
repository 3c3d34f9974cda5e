"""Which tokens the Label page lists, and in what order. The table and the gallery show the same list."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from ....core.common.progress import Progress
from ....core.dataset.measurements import measure_all
from ....core.dataset.token import Token
from ....core.methods.similarity import most_similar
from ...state import State

Test = Callable[[Token], bool]
Order = Callable[[list[Token], Progress], list[Token]]
FILTERS: dict[str, Test] = {
    "All tokens": lambda token: True,
    "Unlabelled": lambda token: not token.label and token.status != "background",
    "Labelled": lambda token: bool(token.label),
    "Proposed spans": lambda token: token.status == "proposed",
    "Accepted unheard": lambda token: token.status == "unheard",
    "Background": lambda token: token.status == "background",
}


def by_time(tokens: list[Token], _: Progress) -> list[Token]:
    return sorted(sorted(tokens, key=lambda token: token.start), key=lambda token: token.recording.id)


def by_column(state: State, key: Callable[[Token], Any] | str, descending: bool) -> Order:
    def order(tokens: list[Token], progress: Progress) -> list[Token]:
        tokens = by_time(tokens, progress)
        if not isinstance(key, str):
            return sorted(tokens, key=key, reverse=descending)
        values = {
            token.id: getattr(found, key)
            for token, found in measure_all(tokens, state.cache, [], progress).items()
        }
        known = [token for token in tokens if not math.isnan(values.get(token.id, math.nan))]
        unknown = [token for token in tokens if math.isnan(values.get(token.id, math.nan))]
        return sorted(known, key=lambda token: values[token.id], reverse=descending) + unknown

    return order


def most_useful(state: State) -> Order:
    """Unlabelled tokens between two classes first: their labels teach the most."""

    def order(tokens: list[Token], progress: Progress) -> list[Token]:
        margins = {token_id: found.margin for token_id, found in state.suggestions.items()}
        return sorted(
            by_time(tokens, progress), key=lambda t: (not FILTERS["Unlabelled"](t), margins.get(t.id, math.inf))
        )

    return order


def most_doubtful(state: State) -> Order:
    def order(tokens: list[Token], progress: Progress) -> list[Token]:
        margins = (
            {token_id: doubt.margin for token_id, doubt in state.lesson.doubts().items()} if state.lesson else {}
        )
        return sorted(by_time(tokens, progress), key=lambda token: margins.get(token.id, math.inf))

    return order


def most_like(state: State) -> Order:
    example, learner, cache, everything = state.token, state.learner, state.cache, state.contents

    def order(tokens: list[Token], progress: Progress) -> list[Token]:
        if example is None:
            return by_time(tokens, progress)
        return most_similar(learner.method(everything.token_list()), example, tokens, cache, progress)

    return order


class Listing(QObject):
    """Labelling a token leaves it where it is, so that the list never jumps under the operator's hands."""

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.ids: list[int] = []
        self.positions: dict[int, int] = {}
        self._test: Test = FILTERS["All tokens"]
        self._words = ""
        self._order: Order = by_time
        self._slow = self._from_top = False
        self._listed = state.contents.tokens
        state.contents_changed.connect(self._contents_changed)
        state.project_changed.connect(lambda: self._adopt(([], {})))

    def filter(self, test: Test, words: str) -> None:
        self._test, self._words = test, words.casefold()
        self.rebuild()

    def order(self, order: Order, slow: bool = False, from_top: bool = False) -> None:
        self._order, self._slow, self._from_top = order, slow, from_top
        self.rebuild()

    def rebuild(self) -> None:
        self._listed = tokens = self._state.contents.tokens
        test, words, order = self._test, self._words.split(), self._order

        def work(progress: Progress) -> tuple[list[int], dict[int, int]]:
            kept = [token for token in tokens.values() if test(token)]
            for word in words:
                kept = [
                    t
                    for t in kept
                    if word in f"{t.source or t.recording.name} {t.label} {t.note} {t.group}".casefold()
                ]
            ids = [token.id for token in order(kept, progress)]
            return ids, {token_id: position for position, token_id in enumerate(ids)}

        self._state.jobs.run("listing", work, self._adopt, title="Sorting" * self._slow)

    def neighbour(self, step: int, skipping: Any = ()) -> int | None:
        """The listed token after or before the current one, passing over any in `skipping`."""
        token = self._state.token
        position = self.positions.get(token.id if token else 0, -1 if step > 0 else len(self.ids)) + step
        while 0 <= position < len(self.ids):
            if self.ids[position] in self._state.contents.tokens and self.ids[position] not in skipping:
                return self.ids[position]
            position += step
        return None

    def _contents_changed(self) -> None:
        tokens, listed = self._state.contents.tokens, self._listed
        if tokens.keys() != listed.keys() or not self.ids:
            self.rebuild()

    def _adopt(self, result: tuple[list[int], dict[int, int]]) -> None:
        self.ids, self.positions = result
        self.changed.emit()
        if self._from_top:
            self._from_top = False
            self._state.select(self.ids[:1], play=True)

    def rerank_rest(self) -> None:
        """Put the most useful next after the current token. Those already passed stay where they are."""
        token, ids, state = self._state.token, self.ids, self._state
        if token is None or token.id not in self.positions or state.jobs.find("listing"):
            return
        done, tokens = self.positions[token.id] + 1, state.contents.tokens

        def work(progress: Progress) -> tuple[list[int], dict[int, int]]:
            rest = most_useful(state)([tokens[each] for each in ids[done:] if each in tokens], progress)
            ranked = ids[:done] + [each.id for each in rest]
            return ranked, {token_id: position for position, token_id in enumerate(ranked)}

        state.jobs.run("listing", work, lambda result: state.token == token and self._adopt(result))
