"""Small widgets and layouts. They show plain text, so a label such as <b> stays as it was typed."""

import html
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import qtawesome
from PySide6.QtCore import QSignalBlocker, QSize, Qt, SignalInstance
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
)

from ..theme import theme
from .keep_keys import KeepKeys

GRID = 8  # the unit of margins and spacing, in pixels
_MAX_CHOICE_CHARACTERS = 12  # a drop-down list asks for no more width than this

Slot = Callable[[], object]
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""An item of a row or column: a widget or layout, alone or with its stretch factor, or None for stretching space."""
B = TypeVar("B", bound=QBoxLayout)
W = TypeVar("W", bound=QWidget)


def icon(name: str, colour: str = "") -> QIcon:
    """Return the Material Design icon of this name, by default in the theme's text colour."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or theme.colours.text, color_disabled=theme.colours.faint)


def plain_tip(tip: str) -> str:
    """Return tooltip markup that shows `tip` literally, and wraps its long lines."""
    if not tip:
        return ""
    escaped = html.escape(tip).replace("\n", "<br>")
    return f"<qt>{escaped}</qt>"


def described(widget: W, name: str, tip: str = "") -> W:
    """Give a widget an accessible name and a tooltip, which defaults to the name, and return the widget."""
    widget.setAccessibleName(name)
    widget.setProperty("tip", tip or name)
    widget.setToolTip(plain_tip(tip or name))
    return widget


def disable_because(widget: QWidget, reason: str) -> None:
    """Disable a widget and show `reason` as its tooltip. An empty reason enables it and restores its own tooltip."""
    widget.setEnabled(not reason)
    widget.setToolTip(plain_tip(reason or widget.property("tip") or ""))


def text(words: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Return a label. Its `role` selects a style: "title", "heading", "muted" or "warning"."""
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setText(words)
    label.setProperty("role", role)
    return label


def squeezable(label: QLabel) -> QLabel:
    """Stop a label from widening the window, however long its text is, and return the label."""
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def _connect(signal: SignalInstance, slot: Slot | None) -> None:
    """Connect `slot`, if there is one, so that it is called without the signal's arguments."""
    if slot is not None:
        signal.connect(lambda: slot())


def button(words: str, tip: str, slot: Slot, accent: bool = False) -> QPushButton:
    """Return a push button that calls `slot`. `accent` colours it as the page's main action."""
    widget = described(QPushButton(words, autoDefault=True), words, tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click does not take the focus, so Space still plays
    widget.setProperty("accent", accent)
    _connect(widget.clicked, slot)
    return widget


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
        _connect(self.clicked, slot)

    def show_icon(self, icon_name: str) -> None:
        self._icon_name = icon_name
        self._restyle()

    def with_text(self, words: str, under: bool = False) -> "Tool":
        """Show text beside the icon, or under it, and return the button."""
        style = Qt.ToolButtonStyle
        self.setText(words)
        self.setToolButtonStyle(style.ToolButtonTextUnderIcon if under else style.ToolButtonTextBesideIcon)
        return self

    def with_menu(self, menu: QMenu) -> "Tool":
        """Make a click open `menu`, and return the button."""
        self.setMenu(menu)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return self

    def _restyle(self) -> None:
        self.setIcon(icon(self._icon_name))


class Choice(QComboBox):
    """A drop-down list. Each option is a pair of the text to show and the value that it stands for."""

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
        lengths = [len(self.itemText(index)) for index in range(self.count())]
        longest = max(lengths, default=_MAX_CHOICE_CHARACTERS)
        self.setMinimumContentsLength(min(longest, _MAX_CHOICE_CHARACTERS))
        _connect(self.currentIndexChanged, slot)

    @property
    def value(self) -> Any:
        """The chosen option's value, or None if there are no options."""
        return self._values[self.currentIndex()] if self._values else None

    def choose(self, value: Any) -> None:
        """Choose the option that has this value, if there is one."""
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        """Replace the options without calling the slot. The chosen value stays chosen if it is still offered."""
        new_options = list(options)
        old_options = [(self.itemText(index), value) for index, value in enumerate(self._values)]
        if new_options == old_options:
            return
        chosen = self.value
        with QSignalBlocker(self):
            self.clear()
            self._values = [value for _, value in new_options]
            self.addItems([words for words, _ in new_options])
            self.choose(chosen)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change its settings


def check(words: str, tip: str, checked: bool = False, slot: Slot | None = None) -> QCheckBox:
    """Return a check box that calls `slot` whenever it is toggled."""
    box = described(QCheckBox(words), words, tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setChecked(checked)
    _connect(box.toggled, slot)
    return box


def slider(name: str, tip: str, low: int, high: int, value: int, slot: Slot | None = None) -> QSlider:
    """Return a horizontal slider that calls `slot` whenever its value changes."""
    widget = described(QSlider(Qt.Orientation.Horizontal), name, tip)
    widget.setRange(low, high)
    widget.setValue(value)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    KeepKeys(widget, "Left", "Right")
    _connect(widget.valueChanged, slot)
    return widget


def field(name: str, placeholder: str = "") -> QLineEdit:
    """Return a box for one line of text. Its placeholder defaults to its name."""
    return described(QLineEdit(placeholderText=placeholder or name), name)


def _key_sequences(keys: str) -> list[QKeySequence]:
    """Parse alternative shortcuts, written as in "Ctrl+Y or Ctrl+Shift+Z"."""
    return [QKeySequence(key) for key in keys.split(" or ") if key]


def shortcut(owner: QWidget, keys: str, slot: Slot) -> QShortcut:
    """Bind keys to `slot` for whenever `owner` is visible. Alternative keys are separated by " or "."""
    binding = QShortcut(owner)
    binding.setKeys(_key_sequences(keys))
    binding.activated.connect(slot)
    return binding


def add_action(menu: QMenu, words: str, slot: Slot, keys: str = "") -> QAction:
    """Add a menu item that calls `slot`, and return it. Alternative keys are separated by " or "."""
    action = menu.addAction(words)
    action.setShortcuts(_key_sequences(keys))
    _connect(action.triggered, slot)
    return action


def fill_menu(menu: QMenu, names: Iterable[str], ticked: str, on_pick: Callable[[str], object]) -> None:
    """Replace a menu's items with `names`, and tick one. Picking an item calls `on_pick` with its name."""
    menu.clear()
    for name in names:
        action = add_action(menu, menu_text(name), partial(on_pick, name))
        action.setCheckable(True)
        action.setChecked(name == ticked)


def menu_text(words: str) -> str:
    """Escape a user's text for a menu or a button, where a single & would mark a shortcut."""
    return words.replace("&", "&&")


def _fill_layout(layout: B, parts: Iterable[Part], margin: int, spacing: int) -> B:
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
    """Return a layout of the parts from left to right."""
    return _fill_layout(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = GRID) -> QVBoxLayout:
    """Return a layout of the parts from top to bottom."""
    return _fill_layout(QVBoxLayout(), parts, margin, spacing)


def panel(layout: QLayout) -> QWidget:
    """Return a plain widget that holds the layout."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def side_panel(*parts: Part, width: int = 264) -> QScrollArea:
    """Return a column of controls with a fixed width, which scrolls if the window is short."""
    content = panel(column(*parts, margin=GRID))
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    area.setFixedWidth(width)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area


def splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Return a splitter. Each part is a widget and its initial share of the room, relative to the others."""
    container = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget, _ in parts:
        container.addWidget(widget)
    # Qt scales these sizes to fit, but keeps their proportions only if each exceeds its widget's minimum.
    container.setSizes([1000 * share for _, share in parts])
    return container


class Folded(QWidget):
    """A heading that shows or hides its content when it is clicked. The content starts hidden."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.toggle = Tool("chevron-right", title, self._toggle_content).with_text(title)
        content.hide()
        self.setLayout(column(row(self.toggle, None), content, spacing=GRID // 2))

    def _toggle_content(self) -> None:
        opening = self._content.isHidden()
        self._content.setVisible(opening)
        self.toggle.show_icon("chevron-down" if opening else "chevron-right")


def empty_notice(title: str, advice: str, *buttons: QWidget) -> QWidget:
    """Return the content of an empty page: a title, advice on what to do next, and the buttons that do it."""
    heading = text(title, "title")
    body = text(advice, "muted", wrap=True)
    for label in (heading, body):
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    centred_buttons = row(None, *buttons, None)
    return panel(column(None, heading, body, centred_buttons, None, margin=4 * GRID, spacing=2 * GRID))
