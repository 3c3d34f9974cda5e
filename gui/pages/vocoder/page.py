"""The page on which the operator hears what LPC and VQ keep of a sound, and measures that in blind tests."""

from PySide6.QtWidgets import QStackedWidget, QTabWidget

from ....core.vocoder.settings import VocoderSettings
from ...commands import Commands
from ...state import State
from ...widgets.controls import button, empty_notice, panel, row, side_panel
from ...widgets.settings_form import SettingsForm, form_layout
from ..page import Page
from .blind_tests import BlindTestsPane
from .sitting import Sitting
from .stages import StagesPane


class VocoderPage(Page):
    """Shows the vocoder's settings beside its stages and its blind tests. A sitting of a test hides them all."""

    title = "Vocoder"
    icon = "ear-hearing"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.sitting: Sitting | None = None
        self.form = SettingsForm(VocoderSettings(), unfolded=("order", "frame"))
        self.stages = StagesPane(state, self.form)
        self.tests = BlindTestsPane(state, self.form)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.stages, "Listen")
        self.tabs.addTab(self.tests, "Blind tests")
        side = side_panel(form_layout(("Train on", self.stages.training)), self.form, None, width=248)
        self._stack = QStackedWidget()
        self._stack.addWidget(panel(row(side, (self.tabs, 1), spacing=0)))
        choose = button(
            "Choose a token", "Go to the Label page", lambda: state.page_wanted.emit("Label"), accent=True
        )
        notice = empty_notice("No token is selected", "Select a token to hear it through the vocoder.", choose)
        self.set_notice_and_body(notice, self._stack)
        self.tests.sitting_began.connect(self._begin_sitting)
        state.project_closing.connect(self._end_sitting)
        self.follow(self._show_notice_unless_token, state.selection_changed, state.contents_changed)

    def play(self) -> None:
        """Play the sound of the blind test that is being taken, or else the chosen stage."""
        if self.sitting:
            self.sitting.play()
        else:
            self.stages.play()

    def _show_notice_unless_token(self) -> None:
        self.show_body(self.state.token is not None)

    def _begin_sitting(self, sitting: Sitting) -> None:
        self._end_sitting()
        self.sitting = sitting
        self._stack.addWidget(sitting)
        self._stack.setCurrentWidget(sitting)
        sitting.ended.connect(self._end_sitting)
        sitting.ended.connect(self.tests.reload)
        self.setFocus()

    def _end_sitting(self) -> None:
        sitting = self.sitting
        if sitting is None:
            return
        self.sitting = None
        self.state.playback.stop()
        self._stack.removeWidget(sitting)
        sitting.setParent(None)  # not deleted: an answer may still be on its way to the disk
