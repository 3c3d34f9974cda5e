"""The base classes of pages and of the panes within them."""

from collections.abc import Callable
from typing import ClassVar

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from ..state import State


class Pane(QWidget):
    """A part of the window that puts off its updates while it is hidden."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._updates_on_show: list[Callable[[], None]] = []

    def follow(self, update: Callable[[], None], *signals: SignalInstance) -> None:
        """Call `update` when the pane is next shown, and after any of the signals.

        While the pane is hidden, any number of signals lead to a single call when it is shown again.
        """

        def update_or_defer() -> None:
            if self.isVisible():
                update()
            else:
                self._defer_until_shown(update)

        self._defer_until_shown(update)
        for signal in signals:
            signal.connect(update_or_defer)

    def _defer_until_shown(self, update: Callable[[], None]) -> None:
        if update not in self._updates_on_show:
            self._updates_on_show.append(update)

    def showEvent(self, event: QShowEvent) -> None:
        updates = self._updates_on_show
        self._updates_on_show = []
        for update in updates:
            update()

    def set_notice_and_body(self, notice: QWidget, body: QWidget) -> None:
        """Give the pane two alternative contents: a `notice` for when there is nothing to work on, and its `body`."""
        self._alternatives = QStackedLayout(self)
        self._alternatives.addWidget(notice)
        self._alternatives.addWidget(body)

    def show_body(self, has_work: bool) -> None:
        """Show the body if there is something to work on, and otherwise the notice."""
        self._alternatives.setCurrentIndex(1 if has_work else 0)


class Page(Pane):
    """A pane that fills the window, and has a button in the navigation rail."""

    title: ClassVar[str]
    icon: ClassVar[str]
    """The name of a Material Design icon."""

    def play(self) -> None:
        """Respond to the Space key. By default this plays the current token."""
        if self.state.token:
            self.state.play(self.state.token)

    def escape(self) -> None:
        """Respond to the Esc key. By default this takes the focus back from the page's controls."""
        self.setFocus()
