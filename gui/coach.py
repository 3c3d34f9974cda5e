"""Refitting after every label, and proposing classes for what is still unlabelled."""

from operator import attrgetter

from PySide6.QtCore import QObject

from ..core.common.errors import EarmarkError
from ..core.common.progress import Progress
from ..core.dataset.token import Token
from ..core.methods.learner import Lesson, Suggestion
from ..core.project.project import Project
from .state import State

_FIRST = 600  # unlabelled tokens, from the current one on, that get their proposals before the rest
_TEACHES = attrgetter("id", "label", "status", "start", "end", "channel", "group")


class Coach(QObject):
    """A refit is never cancelled by the next label, or a fast operator would see none finish."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._taught: object = None
        self._owed = False
        state.contents_changed.connect(self._refit)
        state.model_changed.connect(lambda: state.lesson and self._refit())

    def _refit(self) -> None:
        state = self._state
        self._owed = state.jobs.find("learn") is not None
        if self._owed:
            return
        learner, lesson, taught, current = state.learner, state.lesson, self._taught, state.token

        def work(
            project: Project, progress: Progress
        ) -> tuple[object, Lesson | None, dict[int, Suggestion], list[Token]]:
            tokens = project.contents.token_list()
            teaching = (
                learner,
                [_TEACHES(token) for token in tokens if token.label or token.status == "background"],
            )
            try:
                learnt = (
                    lesson if teaching == taught else learner.learn(tokens, project.cache, progress.part(0, 0.7))
                )
            except EarmarkError:
                learnt = None  # too few tokens can be read; pressing Train names them
            if learnt is None:
                return teaching, None, {}, []
            waiting = [token for token in tokens if not token.label and token.status != "background"]
            waiting.sort(key=lambda token: current is not None and token.id < current.id)
            return (
                teaching,
                learnt,
                learnt.suggest(waiting[:_FIRST], project.cache, progress.part(0.7, 1)),
                waiting[_FIRST:],
            )

        state.jobs.cancel("suggest")
        state.work("learn", work, self._learnt, "Learning from your labels" * (lesson is None))

    def _learnt(self, result: tuple[object, Lesson | None, dict[int, Suggestion], list[Token]]) -> None:
        state, (self._taught, lesson, first, rest) = self._state, result
        if lesson is not state.lesson:
            state.lesson = lesson
            state.lesson_changed.emit()
        self._suggest(first, keep=bool(rest))
        if self._owed:
            self._refit()
        elif lesson and rest:
            state.work(
                "suggest",
                lambda p, progress: lesson.suggest(rest, p.cache, progress),
                self._suggest,
                "Proposing classes",
            )

    def _suggest(self, found: dict[int, Suggestion], keep: bool = True) -> None:
        if found or self._state.suggestions:
            self._state.suggestions = {**self._state.suggestions, **found} if keep else found
            self._state.suggestions_changed.emit()
