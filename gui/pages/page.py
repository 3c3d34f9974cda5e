"""What the window asks of every page."""

from collections.abc import Callable
from typing import ClassVar

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from ..state import State


class Pane(QWidget):
    """A part of the window that does no work while it is out of sight."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._owed: dict[Callable[[], None], None] = {}

    def follow(self, update: Callable[[], None], *signals: SignalInstance) -> None:
        """Call `update` after any of the signals: at once if the pane shows, or else when it next does."""

        def call() -> None:
            if self.isVisible():
                update()
            else:
                self._owed[update] = None

        self._owed[update] = None
        for signal in signals:
            signal.connect(call)

    def showEvent(self, event: QShowEvent) -> None:
        owed, self._owed = self._owed, {}
        for update in owed:
            update()

    def set_faces(self, empty: QWidget, full: QWidget) -> None:
        """What to show while there is nothing to work on, and what to show otherwise."""
        self._faces = QStackedLayout(self)
        self._faces.addWidget(empty)
        self._faces.addWidget(full)

    def show_full(self, full: bool) -> None:
        self._faces.setCurrentIndex(int(full))


class Page(Pane):
    title: ClassVar[str]
    icon: ClassVar[str]

    def play(self) -> None:
        """What Space plays."""
        if self.state.token:
            self.state.play(self.state.token)

    def escape(self) -> None:
        """What Esc does."""
        self.setFocus()
