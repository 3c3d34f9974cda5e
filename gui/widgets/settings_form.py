"""A form made from a settings class, so that a new method needs no window code."""

from collections.abc import Collection
from typing import Any, Generic, TypeVar, get_args

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from ...core.common.errors import UsageError
from ...core.common.settings import Settings, hints
from .controls import GRID, Choice, Folded, check, column, described, panel, plain_tip, text
from .keep_keys import KeepKeys

S = TypeVar("S", bound=Settings)


def form_layout(*rows: tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(GRID)
    layout.setVerticalSpacing(GRID // 2)
    for title, widget in rows:
        add_row(layout, title, widget)
    return layout


def add_row(layout: QFormLayout, title: str, widget: QWidget) -> None:
    label = text(title, "muted")
    label.setToolTip(plain_tip(widget.property("tip") or ""))
    layout.addRow(label, widget)


def number_box(
    name: str, tip: str, low: float, high: float, value: float, unit: str = "", decimals: int = 0
) -> QDoubleSpinBox:
    box = described(QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high, value=value), name, tip)
    box.setSuffix(unit and f" {unit}")
    box.setKeyboardTracking(False)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setMinimumWidth(64)
    KeepKeys(box, "Up", "Down", "Return", "Enter")
    if decimals or high > 1000:
        box.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
    return box


class SettingsForm(QWidget, Generic[S]):
    changed = Signal()

    def __init__(self, settings: S, unfolded: Collection[str] = (), hidden: Collection[str] = ()) -> None:
        """Advanced settings are folded away, except those in `unfolded`."""
        super().__init__()
        self.value = settings
        """The last settings that were valid."""
        self.problem = ""
        self.editors: dict[str, QWidget] = {}
        self._fields = {name: info for name, info in type(settings).model_fields.items() if name not in hidden}
        self._forms: dict[str, QFormLayout] = {}
        self._warning = text(role="warning", wrap=True)
        usual, advanced = form_layout(), form_layout()
        for name, info in self._fields.items():
            self._forms[name] = advanced if hints(info).advanced and name not in unfolded else usual
            self.editors[name] = self._editor(info, getattr(settings, name))
            add_row(self._forms[name], info.title or name, self.editors[name])
        folded = [Folded("Advanced", panel(advanced))] if advanced.rowCount() else []
        self.setLayout(column(usual, *folded, self._warning, spacing=GRID // 2))
        self._read()

    def show_values(self, settings: S) -> None:
        self.blockSignals(True)
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            if isinstance(editor, Choice):
                editor.choose(value)
            else:
                editor.setProperty(editor.metaObject().userProperty().name(), value)  # pyright: ignore[reportArgumentType]
        self.blockSignals(False)
        self._read()

    def _editor(self, info: FieldInfo, value: Any) -> QWidget:
        name, tip, hint = info.title or "", info.description or "", hints(info)
        if options := get_args(info.annotation):
            choice = Choice(name, tip, [(str(option), option) for option in options])
            choice.choose(value)
            choice.currentIndexChanged.connect(self._read)
            return choice
        if info.annotation is bool:
            return described(check("", tip, value, self._read), name, tip)
        if info.annotation is str:
            line = described(QLineEdit(value), name, tip)
            line.textChanged.connect(self._read)
            return line
        decimals = 0 if info.annotation is int else 3 if hint.high <= 1 else 2 if hint.high <= 60 else 0
        box = number_box(name, tip, hint.low, hint.high, value, hint.unit, decimals)
        box.setSpecialValueText(hint.least_means)
        box.valueChanged.connect(self._read)
        return box

    def _read(self) -> None:
        values = {name: _value(editor) for name, editor in self.editors.items()}
        for name, info in self._fields.items():
            applies = all(values.get(other) in wanted for other, wanted in hints(info).when.items())
            self._forms[name].setRowVisible(self.editors[name], applies)
            if not applies:
                values[name] = info.default
        try:
            self.value, self.problem = self.value.changed(**values), ""
        except UsageError as error:
            self.problem = f"{str(error)[:1].upper()}{str(error)[1:]}."
        self._warning.setText(self.problem)
        self._warning.setVisible(bool(self.problem))
        self.changed.emit()


def _value(editor: QWidget) -> Any:
    if isinstance(editor, Choice):
        return editor.value
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    return editor.text() if isinstance(editor, QLineEdit) else editor.property("value")
