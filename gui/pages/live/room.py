"""Learning the room: its button, the offer after teaching by microphone, and the countdown."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from ....core.common.words import clock
from ....core.stream.live import Live
from ....core.stream.recorder import Recorded
from ....core.stream.room import RoomRecorder, should_offer_room, why_room_cannot_be_learnt
from ...jobs import Lane
from ...state import State
from ...widgets.controls import button, column, disable_because, row, text
from ..page import Pane

_REFRESH_MS = 100
_OFFERED_PREFERENCE = "room_offered"  # the folders of the projects in which the offer has been answered
_MOST_OFFERS_REMEMBERED = 200
_TIP = "Listen to the room for half a minute, and teach the model that none of it is one of your sounds"
_OFFER = "One more step: let Earmark hear this room for half a minute without your sounds, for fewer false alarms."
_ADVICE = "Let the room sound as it usually does, but do not make any of the sounds that you taught."


class RoomBar(Pane):
    """A strip that holds the offer or the countdown, and is otherwise empty. Its owner places `button`."""

    learnt = Signal()
    """A room was added to the project, so the model should be refitted."""
    unlearnt = Signal()
    """That was undone or redone."""

    def __init__(self, state: State, start_listening: Callable[[], Live | None]) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "room")
        self._start_listening = start_listening
        self._from_file = False
        self._token_ids: list[int] = []  # of the rooms that were learnt since the project was opened
        self._known_ids: list[int] = []  # those of them that were still background when last looked at
        self.recorder: RoomRecorder | None = None
        self.button = button("Learn this room", _TIP, self.start)
        self.time_left = text(role="heading")
        self.message = text(wrap=True)
        self._accept = button("Learn this room now", _TIP, self.start)
        self._decline = button("Not now", "The button at the left does the same at any time", self._close_offer)
        self._cancel = button("Cancel", "Keep none of this audio (Esc)", self.cancel)
        self.strip = QFrame()
        self.strip.setObjectName("banner")
        self.strip.setLayout(
            row(self.time_left, (self.message, 1), self._accept, self._decline, self._cancel, margin=8)
        )
        self.setLayout(column(self.strip))
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._show_countdown)
        state.project_closing.connect(self._leave_project)
        state.contents_changed.connect(self._check_for_undo)
        self.follow(self._update, state.current_model.changed, state.contents_changed)

    @property
    def countdown(self) -> str:
        """The time left in words, or an empty string if no room is being recorded."""
        if self.recorder is None:
            return ""
        return f"Hearing the room: {math.ceil(self.recorder.seconds_left)} s left"

    def start(self) -> None:
        """Record the room, starting to listen if need be."""
        live = self._start_listening()
        if live is None:
            return
        self.state.playback.stop()
        self.recorder = RoomRecorder()
        live.room = self.recorder
        self.state.work(self._lane, self.recorder.run, self._report, replace=False, failed=self._report_failure)
        self._timer.start()
        self._close_offer()

    def cancel(self) -> None:
        if self.recorder:
            self.recorder.discard()

    def note_new_input(self, from_file: bool) -> None:
        """Listening has stopped, or has moved to another input. What was heard of the room until now is kept."""
        self._from_file = from_file
        if self.recorder:
            self.recorder.stop()
        self._update()

    # The outcome

    def _report(self, recorded: Recorded) -> None:
        self._drop_recorder()
        kept, problems = recorded
        if kept is None or kept.background is None:
            self.state.tell("The room was not learnt.", problems, problem=bool(problems))
            return
        self._token_ids.append(kept.background)
        self._known_ids = self._background_ids()
        length = clock(kept.recording.duration)
        if problems:
            self.state.tell(
                f"Only {length} of the room was heard, and kept as background.", problems, problem=True
            )
        else:
            self.state.tell(
                f"Kept {length} of the room as background. If one of your sounds got in, press Ctrl+Z."
            )
        self.learnt.emit()

    def _report_failure(self, error: Exception) -> None:
        self._drop_recorder()
        self.state.jobs.failed.emit(error)

    def _leave_project(self) -> None:
        if self.recorder and self.recorder.seconds_heard > 0:
            self.state.tell(
                "The project closed while the room was being heard. That audio is added when it next opens."
            )
        self._token_ids = []
        self._known_ids = []
        self._drop_recorder()

    def _drop_recorder(self) -> None:
        self.recorder = None
        self._timer.stop()
        self._update()

    def _background_ids(self) -> list[int]:
        tokens = self.state.contents.tokens
        return [token_id for token_id in self._token_ids if token_id in tokens and tokens[token_id].is_background]

    def _check_for_undo(self) -> None:
        ids = self._background_ids()
        if ids != self._known_ids:
            self._known_ids = ids
            self.unlearnt.emit()

    # The offer

    def _answered_folders(self) -> list[str]:
        stored: Any = self.state.preferences.value(_OFFERED_PREFERENCE, [], list)
        return list(stored)

    def _is_offered(self) -> bool:
        model = self.state.model
        project = self.state.project
        if model is None or project is None or str(project.folder) in self._answered_folders():
            return False
        return should_offer_room(model, project)

    def _close_offer(self) -> None:
        if self.state.project:
            folders = dict.fromkeys([str(self.state.project.folder), *self._answered_folders()])
            self.state.preferences.setValue(_OFFERED_PREFERENCE, list(folders)[:_MOST_OFFERS_REMEMBERED])
        self._update()

    # The display

    def _reason_against(self) -> str:
        if self.recorder:
            return "The room is being heard now."
        if self.state.model is None:
            return "Train a model first."
        return why_room_cannot_be_learnt(self.state.model, self.state.project, self._from_file)

    def _update(self) -> None:
        reason = self._reason_against()
        disable_because(self.button, reason)
        is_recording = self.recorder is not None
        is_offered = not reason and self._is_offered()
        self.strip.setVisible(is_recording or is_offered)
        for control in (self._accept, self._decline):
            control.setVisible(is_offered)
        for control in (self.time_left, self._cancel):
            control.setVisible(is_recording)
        self.message.setText(_OFFER)
        self._show_countdown()

    def _show_countdown(self) -> None:
        if self.recorder:
            self.time_left.setText(self.countdown)
            self.message.setText("Paused while Earmark plays a sound." if self.recorder.is_paused else _ADVICE)
