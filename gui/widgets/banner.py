"""Messages that float in a corner of the window. They move nothing, and never take the keyboard away."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit, QWidget

from .. import dialogs
from .controls import Tool, button, described, row, squeezable, text


class Banner(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        self.setObjectName("banner")
        self.message = squeezable(text(wrap=True))
        self.details: list[str] = []
        self._more = button("Details…", "Read and copy the whole message", self._show_details)
        self._timer = QTimer(self, interval=6000, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.setLayout(row((self.message, 1), self._more, Tool("close", "Dismiss (Esc)", self.hide), margin=8))
        self.hide()

    def tell(self, message: str, details: list[str], problem: bool) -> None:
        """A problem, or anything with details, stays until it is dismissed or replaced."""
        self.details = [message, *details]
        first = f" {details[0]}" if details and "\n" not in details[0] else ""
        self.message.setText((message + first)[:400])
        self.setAccessibleName(message)
        self._more.setVisible(bool(details) or len(message) > 400)
        self.setProperty("problem", problem)
        self.style().polish(self)
        self.show()
        self.place()
        if problem or details:
            self._timer.stop()
        else:
            self._timer.start()

    def place(self) -> None:
        width = min(
            self.fontMetrics().horizontalAdvance(self.message.text()) + 72 + 100 * self._more.isVisible(), 680
        )
        height = max(self.heightForWidth(width), 44)
        self.setGeometry(self._over.width() - width - 16, self._over.height() - height - 16, width, height)
        self.raise_()

    def _show_details(self) -> None:
        words = "\n".join(self.details)
        box = described(QPlainTextEdit(readOnly=True), "Details")
        box.setPlainText(words)
        box.setMinimumSize(720, 320)
        if dialogs.ask(self, "Details", [box], "Copy"):
            QApplication.clipboard().setText(words)
