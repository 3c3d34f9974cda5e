"""Refitting after every label, and proposing classes for what is still unlabelled."""

from operator import attrgetter

from PySide6.QtCore import QObject, QTimer

from ..core.common.errors import EarmarkError
from ..core.common.progress import Progress
from ..core.dataset.token import Token
from ..core.methods.learner import Lesson, Suggestion
from ..core.project.project import Project
from .state import State

_FIRST = 1_000  # unlabelled tokens, from the current one on, that get their proposals before the rest
_TEACHES = attrgetter("id", "label", "status", "start", "end", "channel", "group")


class Coach(QObject):
    """A refit is never cancelled by the next label, or a fast operator would see none finish."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._taught: object = None
        self._owed, self._waits = False, 0
        self._rest: list[Token] = []
        # Drawing and sounding the next token come first, and the far tokens wait for a pause in the labelling.
        self._soon, self._later = (
            QTimer(self, interval=25, singleShot=True),
            QTimer(self, interval=1_500, singleShot=True),
        )
        self._soon.timeout.connect(self._refit)
        self._later.timeout.connect(self._suggest_rest)
        state.contents_changed.connect(self._changed)
        state.model_changed.connect(
            lambda: state.lesson and state.learner is not self._learner and self._changed()
        )
        self._learner = state.learner

    @property
    def is_due(self) -> bool:
        return self._soon.isActive() or self._later.isActive()

    def _changed(self) -> None:
        self._later.stop()
        self._state.jobs.cancel("suggest")
        self._soon.start()

    def _refit(self) -> None:
        state = self._state
        if state.jobs.find("view") and self._waits < 4:
            self._waits += 1
            self._soon.start()
            return
        self._owed, self._waits = state.jobs.find("learn") is not None, 0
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

        self._learner = learner
        state.work("learn", work, self._learnt, "Learning from your labels" * (lesson is None))

    def _learnt(self, result: tuple[object, Lesson | None, dict[int, Suggestion], list[Token]]) -> None:
        state, (self._taught, lesson, first, rest) = self._state, result
        if lesson is not state.lesson:
            state.lesson = lesson
            state.lesson_changed.emit()
        self._suggest(first, keep=bool(rest))
        if self._owed:
            self._refit()
        elif rest and not self._soon.isActive():
            self._rest = rest
            self._later.start()

    def _suggest_rest(self) -> None:
        if lesson := self._state.lesson:
            rest = self._rest
            self._state.work(
                "suggest",
                lambda p, progress: lesson.suggest_at_leisure(rest, p.cache, progress),
                self._suggest,
                "Proposing classes",
            )

    def _suggest(self, found: dict[int, Suggestion], keep: bool = True) -> None:
        if found or self._state.suggestions:
            self._state.suggestions = {**self._state.suggestions, **found} if keep else found
            self._state.suggestions_changed.emit()
