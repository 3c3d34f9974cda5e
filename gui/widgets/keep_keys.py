"""Letting a focused widget keep keys that its page also uses."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget


class KeepKeys(QObject):
    def __init__(self, widget: QWidget, *keys: str) -> None:
        super().__init__(widget)
        self._keys = {QKeySequence(key).toString() for key in keys}
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            if QKeySequence(modifiers.value | event.key()).toString() in self._keys:
                event.accept()
                return True
        return False
