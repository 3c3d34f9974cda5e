"""The dialog that asks which settings a sweep should vary, and over which values."""

from typing import get_args

from PySide6.QtWidgets import QLineEdit, QWidget

from ....core.common.settings import hints
from ....core.evaluation.compare import parse_values
from ....core.methods.method import Method
from ... import dialogs
from ...widgets.controls import Choice, field, panel, text
from ...widgets.settings_form import form_layout


def ask_for_sweep(parent: QWidget, method: Method) -> dict[str, list[str]] | None:
    """Return the values to try for one or two settings, by setting name, or None if the dialog is cancelled."""
    options = _setting_options(method)
    first_setting = Choice("First setting", "The setting to vary", options)
    second_setting = Choice("Second setting", "A second one gives a heat map", [("None", ""), *options])
    first_values = _values_field("First values", first_setting, method)
    second_values = _values_field("Second values", second_setting, method)
    form = form_layout(
        ("Vary", first_setting),
        ("Values", first_values),
        ("And", second_setting),
        ("Values", second_values),
    )
    note = text("Two thirds of the groups choose; the rest test the winner.", "muted")
    if not dialogs.ask(parent, f"Sweep {method.name}", [panel(form), note], "Sweep"):
        return None

    grid = {first_setting.value: parse_values(first_values.text())}
    if second_setting.value:
        grid[second_setting.value] = parse_values(second_values.text())
    return grid


def _setting_options(method: Method) -> list[tuple[str, str]]:
    """Return the title and name of each of the method's settings, with the advanced ones last."""
    fields = type(method.settings).model_fields
    names = sorted(fields, key=lambda name: hints(fields[name]).advanced)
    return [(fields[name].title or name, name) for name in names]


def _values_field(title: str, setting: Choice, method: Method) -> QLineEdit:
    """Return a text field that fills with suggested values whenever another setting is chosen."""
    values = field(title, "1-5, 10")

    def suggest() -> None:
        values.setText(_suggested_values(method, setting.value))

    setting.currentIndexChanged.connect(suggest)
    suggest()
    return values


def _suggested_values(method: Method, setting_name: str) -> str:
    """Return all the values of a setting that has fixed alternatives, or else its present value, as text."""
    if not setting_name:
        return ""
    annotation = type(method.settings).model_fields[setting_name].annotation
    alternatives = get_args(annotation)
    if alternatives:
        return ", ".join(str(value) for value in alternatives)
    return str(getattr(method.settings, setting_name))
