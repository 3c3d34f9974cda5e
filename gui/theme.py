"""Light and dark colours, for widgets and plots alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


class Colours(NamedTuple):
    base: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    selection: str
    warning: str
    alarm: str
    wave: str


LIGHT = Colours(
    "#ffffff", "#f3f5f7", "#ffffff", "#d9dee4", "#1c2128", "#59636e", "#a4adb7", "#1f6feb", "#d9e8fd", "#9a5b00",
    "#fde3df", "#44566b",
)  # fmt: skip
DARK = Colours(
    "#15181d", "#1c2027", "#262b34", "#323945", "#e6eaf0", "#9aa5b3", "#5c6673", "#2f7bf0", "#253c5e", "#f0b552",
    "#5a2a27", "#a9bbd1",
)  # fmt: skip
SERIES = "#D55E00", "#0088CC", "#009E73", "#CC79A7", "#E69F00", "#7766CC", "#56B4E9", "#999933", "#CC6677"
"""For curves that are not classes; legible on either theme."""


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._choice = ""

    def choose(self, choice: str) -> None:
        """Light, Dark or System."""
        if not self._choice:
            QApplication.setStyle("Fusion")
            QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        if choice != self._choice:
            self._choice = choice
            self._apply()

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Under a style sheet, each widget is styled anew every time that it gains a parent."""
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        sheet = application.styleSheet()
        application.setStyleSheet("")
        try:
            yield
        finally:
            application.setStyleSheet(sheet)

    def _apply(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = DARK if self._choice == "Dark" or (self._choice != "Light" and system_is_dark) else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(self.colours))
        sheet = Template(files("earmark.resources").joinpath("theme.qss").read_text())
        application.setStyleSheet(sheet.substitute(self.colours._asdict()))
        self.changed.emit()


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.base))
    texts = role.WindowText, role.Text, role.ButtonText, role.HighlightedText
    for colour, roles in [
        (colours.text, texts),
        (colours.raised, [role.Base]),
        (colours.muted, [role.PlaceholderText]),
        (colours.selection, [role.Highlight]),
        (colours.accent, [role.Accent, role.Link]),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette


def faded(colour: str, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


theme = Theme()
