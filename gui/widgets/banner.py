"""Messages that float in a corner of the window. They move nothing, and never take the keyboard away."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit, QWidget

from .. import dialogs
from .controls import Tool, button, described, row, squeezable, text

_VISIBLE_MS = 6_000
_MAX_CHARACTERS = 400
# Sizes in pixels.
_MAX_WIDTH = 680
_MIN_HEIGHT = 44
_MARGINS_AND_CLOSE_WIDTH = 72
_DETAILS_BUTTON_WIDTH = 100
_CORNER_GAP = 16


class Banner(QFrame):
    """Shows the latest message over the bottom right corner of the widget `over`."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        self.setObjectName("banner")
        self.message = squeezable(text(wrap=True))
        self.details: list[str] = []
        self._details_button = button("Details…", "Read and copy the whole message", self._show_details)
        self._hide_timer = QTimer(self, interval=_VISIBLE_MS, singleShot=True)
        self._hide_timer.timeout.connect(self.hide)
        dismiss = Tool("close", "Dismiss (Esc)", self.hide)
        self.setLayout(row((self.message, 1), self._details_button, dismiss, margin=8))
        self.hide()

    def tell(self, message: str, details: list[str], problem: bool) -> None:
        """Show a message, followed by its first detail if that is a single line.

        A problem, or a message with details, stays until it is dismissed or replaced. Others hide themselves.
        """
        self.details = [message, *details]
        shown = message
        if details and "\n" not in details[0]:
            shown += f" {details[0]}"
        self.message.setText(shown[:_MAX_CHARACTERS])
        self.setAccessibleName(message)
        self._details_button.setVisible(bool(details) or len(message) > _MAX_CHARACTERS)
        self.setProperty("problem", problem)
        self.style().polish(self)  # the style sheet does not notice a changed property by itself
        self.show()
        self.place()
        if problem or details:
            self._hide_timer.stop()
        else:
            self._hide_timer.start()

    def place(self) -> None:
        """Size the banner to its text, and move it into its corner."""
        width = self.fontMetrics().horizontalAdvance(self.message.text()) + _MARGINS_AND_CLOSE_WIDTH
        if self._details_button.isVisible():
            width += _DETAILS_BUTTON_WIDTH
        width = min(width, _MAX_WIDTH)
        height = max(self.heightForWidth(width), _MIN_HEIGHT)
        left = self._over.width() - width - _CORNER_GAP
        top = self._over.height() - height - _CORNER_GAP
        self.setGeometry(left, top, width, height)
        self.raise_()

    def _show_details(self) -> None:
        full_text = "\n".join(self.details)
        box = described(QPlainTextEdit(readOnly=True), "Details")
        box.setPlainText(full_text)
        box.setMinimumSize(720, 320)
        if dialogs.ask(self, "Details", [box], action="Copy"):
            QApplication.clipboard().setText(full_text)
