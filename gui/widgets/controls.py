"""Small makers of widgets. What they show is plain text, so a label such as <b> stays as typed."""

import html
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)  # fmt: skip

from ..theme import theme
from .keep_keys import KeepKeys

GRID = 8
Slot = Callable[[], object]
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, optionally with its stretch; None is empty space that stretches."""
B = TypeVar("B", bound=QBoxLayout)
W = TypeVar("W", bound=QWidget)


def icon(name: str, colour: str = "") -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour or theme.colours.text, color_disabled=theme.colours.faint)


def plain_tip(tip: str) -> str:
    """A tooltip that wraps, and in which nothing is markup."""
    return tip and f"<qt>{html.escape(tip).replace(chr(10), '<br>')}</qt>"


def described(widget: W, name: str, tip: str = "") -> W:
    widget.setAccessibleName(name)
    widget.setProperty("tip", tip or name)
    widget.setToolTip(plain_tip(tip or name))
    return widget


def disable_because(widget: QWidget, reason: str) -> None:
    """A disabled control says why. An empty reason enables it."""
    widget.setEnabled(not reason)
    widget.setToolTip(plain_tip(reason or widget.property("tip") or ""))


def text(words: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` is title, heading, muted or warning."""
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setText(words)
    label.setProperty("role", role)
    return label


def squeezable(label: QLabel) -> QLabel:
    """However long its text, it will not widen the window."""
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def button(words: str, tip: str, slot: Slot, accent: bool = False) -> QPushButton:
    made = described(QPushButton(words, autoDefault=True), words, tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, Space still plays
    made.setProperty("accent", accent)
    made.clicked.connect(lambda: slot())
    return made


class Tool(QToolButton):
    """An icon button that follows the theme."""

    def __init__(self, icon_name: str, name: str, slot: Slot | None = None, checkable: bool = False) -> None:
        super().__init__()
        described(self, name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setIconSize(QSize(18, 18))
        self.setCheckable(checkable)
        self.show_icon(icon_name)
        theme.changed.connect(self._restyle)
        if slot:
            self.clicked.connect(lambda: slot())

    def show_icon(self, icon_name: str) -> None:
        self._icon_name = icon_name
        self._restyle()

    def with_text(self, words: str, under: bool = False) -> "Tool":
        style = Qt.ToolButtonStyle
        self.setText(words)
        self.setToolButtonStyle(style.ToolButtonTextUnderIcon if under else style.ToolButtonTextBesideIcon)
        return self

    def with_menu(self, menu: QMenu) -> "Tool":
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return self

    def _restyle(self) -> None:
        self.setIcon(icon(self._icon_name))


class Choice(QComboBox):
    """A drop-down list of values, each shown as some text."""

    def __init__(
        self, name: str, tip: str, options: Iterable[tuple[str, Any]] = (), slot: Slot | None = None
    ) -> None:
        super().__init__()
        described(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        KeepKeys(self, "Up", "Down")
        self._values: list[Any] = []
        self.set_options(options)
        self.setMinimumContentsLength(
            min(max((len(self.itemText(i)) for i in range(self.count())), default=12), 12)
        )
        if slot:
            self.currentIndexChanged.connect(lambda: slot())

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def choose(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        """The chosen value stays chosen if it is still there. The slot is not called."""
        options, chosen = list(options), self.value
        if options != [(self.itemText(index), value) for index, value in enumerate(self._values)]:
            self.blockSignals(True)
            self.clear()
            self._values = [value for _, value in options]
            self.addItems([words for words, _ in options])
            self.choose(chosen)
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its settings


def check(words: str, tip: str, checked: bool = False, slot: Slot | None = None) -> QCheckBox:
    box = described(QCheckBox(words), words, tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setChecked(checked)
    if slot:
        box.toggled.connect(lambda: slot())
    return box


def slider(name: str, tip: str, low: int, high: int, value: int, slot: Slot | None = None) -> QSlider:
    made = described(QSlider(Qt.Orientation.Horizontal), name, tip)
    made.setRange(low, high)
    made.setValue(value)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    KeepKeys(made, "Left", "Right")
    if slot:
        made.valueChanged.connect(lambda: slot())
    return made


def field(name: str, placeholder: str = "") -> QLineEdit:
    return described(QLineEdit(placeholderText=placeholder or name), name)


def shortcut(owner: QWidget, keys: str, slot: Slot) -> QShortcut:
    """Active while `owner` shows. Alternatives are separated by " or "."""
    made = QShortcut(owner)
    made.setKeys([QKeySequence(key) for key in keys.split(" or ")])
    made.activated.connect(slot)
    return made


def add_action(menu: QMenu, words: str, slot: Slot, keys: str = "") -> QAction:
    action = menu.addAction(words)
    action.setShortcuts([QKeySequence(key) for key in keys.split(" or ") if key])
    action.triggered.connect(lambda: slot())
    return action


def offer(menu: QMenu, names: Iterable[str], chosen: str, choose: Callable[[str], object]) -> None:
    """Fill a menu with alternatives, the chosen one ticked."""
    menu.clear()
    for name in names:
        action = add_action(menu, menu_text(name), lambda name=name: choose(name))
        action.setCheckable(True)
        action.setChecked(name == chosen)


def menu_text(words: str) -> str:
    """A user's text for a menu or a button, where & would mark a shortcut."""
    return words.replace("&", "&&")


def _box(layout: B, parts: Iterable[Part], margin: int, spacing: int) -> B:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: Part, margin: int = 0, spacing: int = GRID) -> QHBoxLayout:
    return _box(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = GRID) -> QVBoxLayout:
    return _box(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def side_panel(*parts: Part, width: int = 264) -> QScrollArea:
    """A column of controls that scrolls if the window is short."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inside := panel(column(*parts, margin=GRID)))
    inside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setFixedWidth(width)
    return area


def splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part with its share of the room."""
    made = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget, _ in parts:
        made.addWidget(widget)
    made.setSizes([1000 * share for _, share in parts])
    return made


class Folded(QWidget):
    """A heading that opens to show what few operators need."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.toggle = Tool("chevron-right", title, self._turn).with_text(title)
        content.hide()
        self.setLayout(column(row(self.toggle, None), content, spacing=GRID // 2))

    def _turn(self) -> None:
        self._content.setVisible(self._content.isHidden())
        self.toggle.show_icon("chevron-right" if self._content.isHidden() else "chevron-down")


def empty_notice(title: str, advice: str, *buttons: QWidget) -> QWidget:
    """What an empty page shows: what to do next, and the buttons for it."""
    heading, body = text(title, "title"), text(advice, "muted", wrap=True)
    for label in (heading, body):
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return panel(column(None, heading, body, row(None, *buttons, None), None, margin=4 * GRID, spacing=2 * GRID))
