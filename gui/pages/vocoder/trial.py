"""Sitting a blind test. Nothing here depends on which condition is behind which button."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QSlider, QWidget

from ....core.audio.clip import Clip
from ....core.dsp.audition import audible_speed
from ....core.listening.plan import Answer, Plan, trials_of
from ....core.listening.store import ListeningTests
from ...state import EDITS, State
from ...widgets.controls import Choice, button, column, menu_text, row, shortcut, slider, text

_HELP = {
    "abx": "A, B and X play. Press 1 if X is A, or 2 if X is B.",
    "mushra": "R plays the reference, and the digits play the others. Up and Down rate the one heard; Enter goes on.",
    "identify": "R plays the sound again. Press the digit of its class.",
}


class Sitting(QWidget):
    ended = Signal()

    def __init__(
        self,
        state: State,
        tests: ListeningTests,
        number: int,
        plan: Plan,
        listener: str,
        sounds: list[list[Clip]],
        done: set[int],
    ) -> None:
        super().__init__()
        self._state, self._tests, self._number, self._listener, self._sounds = (
            state,
            tests,
            number,
            listener,
            sounds,
        )
        self.plan, self._trials = plan, trials_of(plan, listener)
        self._waiting = [each for each in range(plan.trials) if each not in done]
        self._heard: set[int] = set()
        self._current, self._saving = 0, False
        self.heading, self.reminder, self.sliders = text(role="title"), text(role="warning"), list[QSlider]()
        keys = {"abx": "ABX", "mushra": "R" + "123456789"[: len(plan.conditions)], "identify": "R"}[plan.kind]
        self.players = [
            button(
                "Reference" if key == "R" and plan.kind == "mushra" else f"Play {key}".removesuffix(" R"),
                f"Play ({key})",
                lambda n=n: self.play(n),
            )
            for n, key in enumerate(keys)
        ]
        for key, player in zip(keys, self.players, strict=True):
            player.setMinimumSize(96, 48)
            shortcut(self, key, player.click)
        body = self._ratings() if plan.kind == "mushra" else self._choices()
        pause = button("Pause", "Every answer so far is saved", self.ended.emit)
        centred = (
            row(None, part, None)
            for part in (self.heading, text(_HELP[plan.kind], "muted"), body, self.reminder, pause)
        )
        self.setLayout(column(None, *centred, None, spacing=16))
        self._begin()

    def _choices(self) -> QBoxLayout:
        names = ["X is A", "X is B"] if self.plan.kind == "abx" else self.plan.classes
        answers = [
            button(menu_text(f"{n + 1}  {name[:24]}"), "Give this answer", lambda n=n: self._answer([n]))
            for n, name in enumerate(names[:9])
        ]
        for digit, answer in enumerate(answers, 1):
            shortcut(self, str(digit), answer.click)
        rows = [row(None, *answers[first : first + 5], None) for first in range(0, len(answers), 5)]
        if len(names) > 9:
            more = Choice(
                "Other classes", "Classes beyond the ninth", [(name, n) for n, name in enumerate(names)][9:]
            )
            rows.append(
                row(
                    None,
                    more,
                    button("Answer", "Give the class in the list", lambda: self._answer([more.value])),
                    None,
                )
            )
        return column(row(None, *self.players, None), *rows, spacing=16)

    def _ratings(self) -> QBoxLayout:
        columns = []
        for number, player in enumerate(self.players[1:], 1):
            figure = text("50")
            rating = slider(f"Rating of {number}", "0 is bad; 100 is the same as the reference", 0, 100, 50)
            rating.setOrientation(Qt.Orientation.Vertical)
            rating.setMinimumHeight(200)
            rating.valueChanged.connect(figure.setNum)
            self.sliders.append(rating)
            columns.append(column(row(None, figure, None), row(None, rating, None), player))
        for key, step in {"Up": 5, "Down": -5, "Shift+Up": 1, "Shift+Down": -1, "PgUp": 20, "PgDown": -20}.items():
            shortcut(
                self,
                key,
                lambda step=step: (
                    self._current and (rated := self.sliders[self._current - 1]).setValue(rated.value() + step)
                ),
            )
        go = button(
            "Next",
            "Save these ratings (Enter)",
            lambda: self._answer([each.value() for each in self.sliders]),
            True,
        )
        shortcut(self, "Return or Enter", go.click)
        scale = column(
            text(),
            *((text(word, "muted"), 1) for word in ("Excellent", "Good", "Fair", "Poor", "Bad")),
            self.players[0],
        )
        return row(scale, *columns, column(None, go), spacing=16)

    def play(self, which: int | None = None) -> None:
        """Each sound starts afresh, after the same work, so that no switch or delay can give it away."""
        if self._waiting:
            self._current, trial = self._current if which is None else which, self._trials[self._waiting[0]]
            self._heard.add(self._current)
            sounds, track = self._sounds[trial.item], trial.conditions[self._current]
            self._state.playback.play(
                self,
                lambda: [Clip(clip.samples, round(clip.rate * audible_speed(sounds[0]))) for clip in sounds],
                track,
            )

    def _answer(self, values: list[int]) -> None:
        if not self._waiting or self._saving:
            return
        if len(self._heard) < len(self.players):
            self.reminder.setText("Listen to every sound first.")
            return
        answer, self._saving = Answer(listener=self._listener, trial=self._waiting[0], values=values), True
        self._state.playback.stop()
        self._state.work(
            EDITS,
            lambda *_: self._tests.answer(self._number, answer),
            self._saved,
            replace=False,
            failed=self._not_saved,
        )

    def _saved(self, _: object) -> None:
        self._saving = False
        self._waiting.pop(0)
        self._begin() if self._waiting else self.ended.emit()

    def _not_saved(self, error: Exception) -> None:
        self._saving = False
        self._state.jobs.failed.emit(error)

    def _begin(self) -> None:
        self._heard, self._current = set(), 0
        self.reminder.clear()
        self.heading.setText(f"Trial {self.plan.trials - len(self._waiting) + 1} of {self.plan.trials}")
        for rating in self.sliders:
            rating.setValue(50)  # not 100, or a listener who rated nothing would pass the screening
        if self.plan.kind == "identify":
            self.play(0)
