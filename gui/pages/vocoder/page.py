"""Hear what LPC and VQ keep of a sound, and measure that blind."""

from PySide6.QtWidgets import QStackedWidget, QTabWidget

from ....core.vocoder.settings import VocoderSettings
from ...commands import Commands
from ...state import State
from ...widgets.controls import button, empty_notice, panel, row, side_panel
from ...widgets.settings_form import SettingsForm, form_layout
from ..page import Page
from .stages import StagesPane
from .tests import TestsPane
from .trial import Sitting


class VocoderPage(Page):
    title, icon = "Vocoder", "ear-hearing"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.sitting: Sitting | None = None
        self.form = SettingsForm(VocoderSettings(), unfolded=("order", "frame"))
        self.stages, self.tests = StagesPane(state, self.form), TestsPane(state, self.form)
        self.tabs, self._stack = QTabWidget(documentMode=True), QStackedWidget()
        self.tabs.addTab(self.stages, "Listen")
        self.tabs.addTab(self.tests, "Blind tests")
        side = side_panel(form_layout(("Train on", self.stages.training)), self.form, None, width=248)
        self._stack.addWidget(panel(row(side, (self.tabs, 1), spacing=0)))
        go = button("Choose a token", "Go to the Label page", lambda: state.page_wanted.emit("Label"), True)
        self.set_faces(
            empty_notice("No token is selected", "Select a token to hear it through the vocoder.", go), self._stack
        )
        self.tests.sitting_began.connect(self._sit)
        state.project_closing.connect(self._rise)
        self.follow(
            lambda: self.show_full(state.token is not None), state.selection_changed, state.contents_changed
        )

    def play(self) -> None:
        (self.sitting or self.stages).play()

    def _sit(self, sitting: Sitting) -> None:
        self._rise()
        self.sitting = sitting
        self._stack.setCurrentIndex(self._stack.addWidget(sitting))
        sitting.ended.connect(self._rise)
        sitting.ended.connect(self.tests.reload)
        self.setFocus()

    def _rise(self) -> None:
        if sitting := self.sitting:
            self.sitting = None
            self.state.playback.stop()
            self._stack.removeWidget(sitting)
            sitting.setParent(None)  # not deleted: an answer may still be on its way to the disk
