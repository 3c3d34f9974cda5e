"""Put a model to work, on an input or on files."""

from PySide6.QtWidgets import QTabWidget

from ...commands import Commands
from ...state import State
from ...widgets.controls import button, empty_notice, panel, row, side_panel, text
from ..page import Page
from .controls import ModelControls
from .listen import ListenPane
from .scan import ScanPane


class LivePage(Page):
    title, icon = "Live", "broadcast"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.controls = ModelControls(state)
        self.listen, self.scan = ListenPane(state, self.controls), ScanPane(state, self.controls)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.listen, "Listen")
        self.tabs.addTab(self.scan, "Scan files")
        self.tabs.currentChanged.connect(lambda index: self.listen.side.setVisible(index == 0))
        ways = (
            button("Train a model", "Go to the Train page", lambda: state.page_wanted.emit("Train"), True),
            button("Open a model…", "Use a model from a file", commands.open_model),
        )
        self.set_faces(
            empty_notice("No model yet", "A model names sounds as they happen, and scans long recordings.", *ways),
            panel(
                row(
                    side_panel(text("Model", "heading"), self.controls, self.listen.side, None, width=240),
                    (self.tabs, 1),
                    spacing=0,
                )
            ),
        )
        self.setFocusProxy(self.listen)
        self.follow(lambda: self.show_full(state.model is not None), state.model_changed)

    def play(self) -> None:
        (self.listen.log if self.listen.isVisible() else self.scan).play()
