"""Taking a blind test. Nothing here depends on which condition is behind which button."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QPushButton, QSlider, QWidget

from ....core.audio.clip import Clip
from ....core.blind_tests.plan import Answer, Plan, trials_of
from ....core.blind_tests.store import BlindTests
from ...state import State
from ...widgets.controls import Choice, button, column, menu_text, row, shortcut, slider, text
from .tracks import at_audible_speed

_HELP = {
    "abx": "A, B and X play. Press 1 if X is A, or 2 if X is B.",
    "mushra": "R plays the reference, and the digits play the others. Up and Down rate the one heard; Enter goes on.",
    "identify": "R plays the sound again. Press the digit of its class.",
}
_DIGITS = "123456789"
_ANSWERS_PER_ROW = 5
_MAX_ANSWER_CHARACTERS = 24
_INITIAL_RATING = 50  # not 100, or a listener who rated nothing would pass the screening
_RATING_STEPS = {"Up": 5, "Down": -5, "Shift+Up": 1, "Shift+Down": -1, "PgUp": 20, "PgDown": -20}
_RATING_SCALE = "Excellent", "Good", "Fair", "Poor", "Bad"


class Sitting(QWidget):
    """Takes one listener through the trials of a blind test that they have not answered yet.

    `sounds` holds, for each item of the plan, a clip in each condition. Each answer is saved before the next trial.
    """

    ended = Signal()
    """The listener paused, or answered the last trial."""

    def __init__(
        self,
        state: State,
        store: BlindTests,
        *,
        test_number: int,
        plan: Plan,
        listener: str,
        sounds: list[list[Clip]],
        answered: set[int],
    ) -> None:
        super().__init__()
        self._state = state
        self._store = store
        self._test_number = test_number
        self.plan = plan
        self._listener = listener
        self._sounds = sounds
        self._trials = trials_of(plan, listener)
        self._unanswered = [trial for trial in range(plan.trials) if trial not in answered]
        self._heard: set[int] = set()  # the indices of the players that have been used in this trial
        self._last_player = 0
        self._saving = False

        self.heading = text(role="title")
        self.reminder = text(role="warning")
        self.sliders: list[QSlider] = []
        self.players = self._make_players()
        """The buttons that play the sounds of a trial."""
        body = self._rating_layout() if plan.kind == "mushra" else self._choice_layout()
        pause = button("Pause", "Every answer so far is saved", self.ended.emit)
        parts = [self.heading, text(_HELP[plan.kind], "muted"), body, self.reminder, pause]
        centred = [row(None, part, None) for part in parts]
        self.setLayout(column(None, *centred, None, spacing=16))
        self._begin_trial()

    # The controls

    def _make_players(self) -> list[QPushButton]:
        players = []
        for index, (key, caption) in enumerate(_player_captions(self.plan).items()):
            player = button(caption, f"Play ({key})", partial(self.play, index))
            player.setMinimumSize(96, 48)
            shortcut(self, key, player.click)
            players.append(player)
        return players

    def _choice_layout(self) -> QBoxLayout:
        """Lay out the players over a button for each answer. Answers beyond the digit keys go in a list."""
        names = ["X is A", "X is B"] if self.plan.kind == "abx" else self.plan.classes
        buttons = []
        for index, name in enumerate(names[: len(_DIGITS)]):
            key = _DIGITS[index]
            caption = menu_text(f"{key}  {name[:_MAX_ANSWER_CHARACTERS]}")
            answer = button(caption, "Give this answer", partial(self._answer, [index]))
            shortcut(self, key, answer.click)
            buttons.append(answer)
        rows = [row(None, *self.players, None)]
        for first in range(0, len(buttons), _ANSWERS_PER_ROW):
            rows.append(row(None, *buttons[first : first + _ANSWERS_PER_ROW], None))
        if len(names) > len(_DIGITS):
            options = [(name, index) for index, name in enumerate(names)]
            others = Choice("Other classes", "Classes beyond the ninth", options[len(_DIGITS) :])
            confirm = button("Answer", "Give the class in the list", lambda: self._answer([others.value]))
            rows.append(row(None, others, confirm, None))
        return column(*rows, spacing=16)

    def _rating_layout(self) -> QBoxLayout:
        """Lay out the scale over the reference's player, and a slider over the player of each hidden sound."""
        reference, *hidden = self.players
        columns = []
        for number, player in enumerate(hidden, 1):
            figure = text(str(_INITIAL_RATING))
            tip = "0 is bad; 100 is the same as the reference"
            rating = slider(f"Rating of {number}", tip, low=0, high=100, value=_INITIAL_RATING)
            rating.setOrientation(Qt.Orientation.Vertical)
            rating.setMinimumHeight(200)
            rating.valueChanged.connect(figure.setNum)
            self.sliders.append(rating)
            columns.append(column(row(None, figure, None), row(None, rating, None), player))
        for key, step in _RATING_STEPS.items():
            shortcut(self, key, partial(self._adjust_rating, step))
        next_button = button("Next", "Save these ratings (Enter)", self._answer_with_ratings, accent=True)
        shortcut(self, "Return or Enter", next_button.click)
        grades = [(text(word, "muted"), 1) for word in _RATING_SCALE]
        scale = column(text(), *grades, reference)  # the empty label is level with the sliders' figures
        return row(scale, *columns, column(None, next_button), spacing=16)

    def _adjust_rating(self, step: int) -> None:
        """Change the rating of the sound that was heard last, unless that was the reference."""
        if self._last_player > 0:
            rating = self.sliders[self._last_player - 1]
            rating.setValue(rating.value() + step)

    # The trials

    def play(self, player: int | None = None) -> None:
        """Play the sound behind one of `players`, given by its index, or else the last sound again.

        Each sound starts afresh, after the same work, so that no switch or delay can give it away.
        """
        if not self._unanswered:
            return
        if player is not None:
            self._last_player = player
        self._heard.add(self._last_player)
        trial = self._trials[self._unanswered[0]]
        versions = self._sounds[trial.item]
        condition = trial.conditions[self._last_player]
        self._state.playback.play(self, lambda: at_audible_speed(versions), track=condition)

    def _begin_trial(self) -> None:
        self._heard = set()
        self._last_player = 0
        self.reminder.clear()
        answered = self.plan.trials - len(self._unanswered)
        self.heading.setText(f"Trial {answered + 1} of {self.plan.trials}")
        for rating in self.sliders:
            rating.setValue(_INITIAL_RATING)
        if self.plan.kind == "identify":
            self.play(0)

    def _answer_with_ratings(self) -> None:
        self._answer([rating.value() for rating in self.sliders])

    def _answer(self, values: list[int]) -> None:
        """Save the answer to the present trial, provided that all of its sounds have been heard."""
        if not self._unanswered or self._saving:
            return
        if len(self._heard) < len(self.players):
            self.reminder.setText("Listen to every sound first.")
            return
        answer = Answer(listener=self._listener, trial=self._unanswered[0], values=values)
        self._saving = True
        self._state.playback.stop()
        self._state.work(
            self._state.edit_lane,
            lambda *_: self._store.answer(self._test_number, answer),
            self._advance,
            replace=False,
            failed=self._report_not_saved,
        )

    def _advance(self, _: object) -> None:
        self._saving = False
        self._unanswered.pop(0)
        if self._unanswered:
            self._begin_trial()
        else:
            self.ended.emit()

    def _report_not_saved(self, error: Exception) -> None:
        self._saving = False
        self._state.jobs.failed.emit(error)


def _player_captions(plan: Plan) -> dict[str, str]:
    """Return the caption of each button that plays a sound, by its key, in the order of a trial's conditions."""
    if plan.kind == "abx":
        return {"A": "Play A", "B": "Play B", "X": "Play X"}
    if plan.kind == "identify":
        return {"R": "Play"}
    captions = {"R": "Reference"}
    for digit in _DIGITS[: len(plan.conditions)]:
        captions[digit] = f"Play {digit}"
    return captions
