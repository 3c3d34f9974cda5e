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
    """One theme's colours as hex strings. The style sheet, theme.qss, refers to them by these names."""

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
    base="#ffffff",
    panel="#f3f5f7",
    raised="#ffffff",
    line="#d9dee4",
    text="#1c2128",
    muted="#59636e",
    faint="#a4adb7",
    accent="#1f6feb",
    selection="#d9e8fd",
    warning="#9a5b00",
    alarm="#fde3df",
    wave="#44566b",
)
DARK = Colours(
    base="#15181d",
    panel="#1c2027",
    raised="#262b34",
    line="#323945",
    text="#e6eaf0",
    muted="#9aa5b3",
    faint="#5c6673",
    accent="#2f7bf0",
    selection="#253c5e",
    warning="#f0b552",
    alarm="#5a2a27",
    wave="#a9bbd1",
)

VERMILION = "#D55E00"
BLUE = "#0088CC"
GREEN = "#009E73"
AMBER = "#E69F00"
SERIES = (VERMILION, BLUE, GREEN, "#CC79A7", AMBER, "#7766CC", "#56B4E9", "#999933", "#CC6677")
"""Colours for curves that do not stand for classes. They are legible on either theme."""


class Theme(QObject):
    """Holds the colours in use, and applies them to the application."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._choice = ""

    def choose(self, choice: str) -> None:
        """Switch to the theme "Light" or "Dark", or to "System", which follows the desktop."""
        is_first_choice = not self._choice
        if is_first_choice:
            QApplication.setStyle("Fusion")
            QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        if choice != self._choice:
            self._choice = choice
            self._apply()

    def resolve(self, colour: str) -> str:
        """Return the present value of a theme colour's name, such as "muted". A hex colour is returned as it is."""
        return getattr(self.colours, colour, colour)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Remove the style sheet for the duration, so that many widgets can be built quickly.

        Under a style sheet, each widget is styled anew every time that it gains a parent.
        """
        application = _application()
        sheet = application.styleSheet()
        application.setStyleSheet("")
        try:
            yield
        finally:
            application.setStyleSheet(sheet)

    def _is_dark(self) -> bool:
        if self._choice in ("Light", "Dark"):
            return self._choice == "Dark"
        return QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark

    def _apply(self) -> None:
        self.colours = DARK if self._is_dark() else LIGHT
        application = _application()
        application.setPalette(_palette(self.colours))
        sheet = Template(files("earmark.resources").joinpath("theme.qss").read_text())
        application.setStyleSheet(sheet.substitute(self.colours._asdict()))
        self.changed.emit()


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application


def _palette(colours: Colours) -> QPalette:
    """Return the Qt palette for a theme's colours."""
    roles = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.base))
    palette.setColor(roles.Base, QColor(colours.raised))
    palette.setColor(roles.PlaceholderText, QColor(colours.muted))
    palette.setColor(roles.Highlight, QColor(colours.selection))
    palette.setColor(roles.Accent, QColor(colours.accent))
    palette.setColor(roles.Link, QColor(colours.accent))
    for role in (roles.WindowText, roles.Text, roles.ButtonText, roles.HighlightedText):
        palette.setColor(role, QColor(colours.text))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours.faint))
    return palette


def faded(colour: str, alpha: float) -> QColor:
    """Return a hex colour with the opacity `alpha`, from 0 (invisible) to 1."""
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


theme = Theme()
