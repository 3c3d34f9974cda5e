"""A form made from a settings class, so that a new method needs no window code."""

from collections.abc import Collection
from typing import Any, Generic, TypeVar, get_args

from pydantic.fields import FieldInfo
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from ...core.common.errors import UsageError
from ...core.common.settings import Settings, hints
from .controls import GRID, Choice, Folded, check, column, described, panel, plain_tip, text
from .keep_keys import KeepKeys

S = TypeVar("S", bound=Settings)

_MAX_FOR_UNIT_STEPS = 1000  # a box for whole numbers that go higher than this steps in proportion to its value
# A setting that is not an integer is shown with fewer decimals, the higher it can go.
_MAX_FOR_THREE_DECIMALS = 1
_MAX_FOR_TWO_DECIMALS = 60


def form_layout(*rows: tuple[str, QWidget]) -> QFormLayout:
    """Return a form with a row for each pair of a title and a widget."""
    layout = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(GRID)
    layout.setVerticalSpacing(GRID // 2)
    for title, widget in rows:
        add_row(layout, title, widget)
    return layout


def add_row(layout: QFormLayout, title: str, widget: QWidget) -> None:
    """Add a widget to a form, beside a title that has the same tooltip."""
    label = text(title, "muted")
    label.setToolTip(plain_tip(widget.property("tip") or ""))
    layout.addRow(label, widget)


def number_box(
    name: str, tip: str, low: float, high: float, value: float, unit: str = "", decimals: int = 0
) -> QDoubleSpinBox:
    """Return a spin box for a number from `low` to `high`. A typed value takes effect only when it is finished."""
    box = described(QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high, value=value), name, tip)
    if unit:
        box.setSuffix(f" {unit}")
    box.setKeyboardTracking(False)
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    box.setMinimumWidth(64)
    KeepKeys(box, "Up", "Down", "Return", "Enter")
    if decimals > 0 or high > _MAX_FOR_UNIT_STEPS:
        box.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
    return box


class SettingsForm(QWidget, Generic[S]):
    """A form with an editor for each field of a settings object, and a warning while the values are invalid.

    Advanced settings are folded away, except those named in `unfolded`. Those in `hidden` get no editor.
    """

    changed = Signal()

    def __init__(self, settings: S, unfolded: Collection[str] = (), hidden: Collection[str] = ()) -> None:
        super().__init__()
        self.value = settings
        """The last settings that were valid."""
        self.problem = ""
        """Why the values in the editors are invalid. It is empty if they are valid."""
        self.editors: dict[str, QWidget] = {}
        self._fields = {name: info for name, info in type(settings).model_fields.items() if name not in hidden}
        self._layout_of: dict[str, QFormLayout] = {}
        self._warning = text(role="warning", wrap=True)

        usual = form_layout()
        advanced = form_layout()
        for name, info in self._fields.items():
            is_folded = hints(info).advanced and name not in unfolded
            self._layout_of[name] = advanced if is_folded else usual
            self.editors[name] = self._make_editor(info, getattr(settings, name))
            add_row(self._layout_of[name], info.title or name, self.editors[name])

        layout = column(usual, spacing=GRID // 2)
        if advanced.rowCount() > 0:
            layout.addWidget(Folded("Advanced", panel(advanced)))
        layout.addWidget(self._warning)
        self.setLayout(layout)
        self._read_editors()

    def show_values(self, settings: S) -> None:
        """Put these settings in the editors, and emit `changed` once."""
        with QSignalBlocker(self):
            for name, editor in self.editors.items():
                _set_editor_value(editor, getattr(settings, name))
        self._read_editors()

    def _make_editor(self, info: FieldInfo, value: Any) -> QWidget:
        """Return a drop-down list, check box, text box or spin box, according to the field's type."""
        name = info.title or ""
        tip = info.description or ""
        literal_options = get_args(info.annotation)
        if literal_options:
            choice = Choice(name, tip, [(str(option), option) for option in literal_options])
            choice.choose(value)
            choice.currentIndexChanged.connect(self._read_editors)
            return choice
        if info.annotation is bool:
            check_box = check("", tip, checked=value, slot=self._read_editors)
            return described(check_box, name, tip)
        if info.annotation is str:
            text_box = described(QLineEdit(value), name, tip)
            text_box.textChanged.connect(self._read_editors)
            return text_box
        hint = hints(info)
        box = number_box(name, tip, hint.low, hint.high, value, unit=hint.unit, decimals=_decimals(info))
        box.setSpecialValueText(hint.least_means)
        box.valueChanged.connect(self._read_editors)
        return box

    def _read_editors(self) -> None:
        """Update `value` and `problem` from the editors, and emit `changed`.

        A setting that has no effect, given the values of the others, is hidden and takes its default.
        """
        values = {name: _editor_value(editor) for name, editor in self.editors.items()}
        for name, info in self._fields.items():
            conditions = hints(info).when
            has_effect = all(values.get(other) in wanted for other, wanted in conditions.items())
            self._layout_of[name].setRowVisible(self.editors[name], has_effect)
            if not has_effect:
                values[name] = info.default
        try:
            self.value = self.value.changed(**values)
            self.problem = ""
        except UsageError as error:
            self.problem = _as_sentence(str(error))
        self._warning.setText(self.problem)
        self._warning.setVisible(bool(self.problem))
        self.changed.emit()


def _decimals(info: FieldInfo) -> int:
    """Return how many decimals to show for a numeric field."""
    if info.annotation is int:
        return 0
    high = hints(info).high
    if high <= _MAX_FOR_THREE_DECIMALS:
        return 3
    if high <= _MAX_FOR_TWO_DECIMALS:
        return 2
    return 0


def _as_sentence(message: str) -> str:
    return f"{message[:1].upper()}{message[1:]}."


def _editor_value(editor: QWidget) -> Any:
    if isinstance(editor, Choice):
        return editor.value
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    if isinstance(editor, QLineEdit):
        return editor.text()
    assert isinstance(editor, QDoubleSpinBox)
    return editor.value()


def _set_editor_value(editor: QWidget, value: Any) -> None:
    if isinstance(editor, Choice):
        editor.choose(value)
    elif isinstance(editor, QCheckBox):
        editor.setChecked(value)
    elif isinstance(editor, QLineEdit):
        editor.setText(value)
    else:
        assert isinstance(editor, QDoubleSpinBox)
        editor.setValue(value)
