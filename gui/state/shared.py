"""A value that one part of the window writes, and any part may read and follow."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

T = TypeVar("T")


class Shared(QObject, Generic[T]):
    changed = Signal()

    def __init__(self, value: T) -> None:
        super().__init__()
        self._value = value
        self._has_writer = False

    @property
    def value(self) -> T:
        return self._value

    def claim_writer(self) -> Callable[[T], None]:
        """Return the function that sets the value. Only one caller can have it."""
        if self._has_writer:
            raise RuntimeError("this value has a writer already")
        self._has_writer = True
        return self._write

    def _write(self, value: T) -> None:
        if value != self._value:
            self._value = value
            self.changed.emit()
