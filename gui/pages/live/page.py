"""The Live page, which runs a model on an input or on files."""

from PySide6.QtWidgets import QTabWidget, QWidget

from ...commands import Commands
from ...state import State
from ...widgets.controls import button, empty_notice, panel, row, side_panel, text
from ..page import Page
from .controls import ModelControls
from .listen import ListenPane
from .scan import ScanPane


class LivePage(Page):
    """The model's controls, beside the Listen and Scan tabs."""

    title = "Live"
    icon = "broadcast"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.controls = ModelControls(state)
        self.listen = ListenPane(state, self.controls)
        self.scan = ScanPane(state, self.controls)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.listen, "Listen")
        self.tabs.addTab(self.scan, "Scan files")
        self.tabs.currentChanged.connect(self._update_side_panel)

        notice = self._make_empty_notice(commands)
        side = side_panel(text("Model", "heading"), self.controls, self.listen.side, None, width=240)
        self.set_notice_and_body(notice, panel(row(side, (self.tabs, 1), spacing=0)))
        self.setFocusProxy(self.listen)
        self.follow(self._update, state.current_model.changed)

    def _make_empty_notice(self, commands: Commands) -> QWidget:
        train_button = button(
            "Train a model", "Go to the Train page", lambda: self.state.page_wanted.emit("Train"), accent=True
        )
        open_button = button("Open a model…", "Use a model from a file", commands.open_model)
        advice = "A model names sounds as they happen, and scans long recordings."
        return empty_notice("No model yet", advice, train_button, open_button)

    def play(self) -> None:
        """Play the event that is selected on the visible tab."""
        if self.listen.isVisible():
            self.listen.log.play()
        else:
            self.scan.play()

    def escape(self) -> None:
        self.listen.room.cancel()
        super().escape()

    def _update(self) -> None:
        self.show_body(self.state.model is not None)

    def _update_side_panel(self) -> None:
        """Show the room, alert and direction controls only beside the Listen tab."""
        self.listen.side.setVisible(self.tabs.currentWidget() is self.listen)
