"""Letting a focused widget keep keys that its page also uses."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget


class KeepKeys(QObject):
    """Sends the given keys to a widget while it has the focus, instead of to the page's shortcuts.

    The widget becomes this object's parent, so the caller need not keep a reference to it.
    """

    def __init__(self, widget: QWidget, *keys: str) -> None:
        super().__init__(widget)
        self._keys = {QKeySequence(key).toString() for key in keys}
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
            pressed = QKeySequence(modifiers.value | event.key()).toString()
            if pressed in self._keys:
                event.accept()
                return True
        return False
