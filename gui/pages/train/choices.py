"""The method, its settings and the way of testing it."""

from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from ....core.common.progress import Progress
from ....core.dataset.splits import SplitName
from ....core.dataset.token import Token
from ....core.methods.interface import Method
from ....core.methods.registry import METHODS, make_method, method_type
from ....core.project.sources import load_source
from ... import dialogs
from ...widgets.controls import Choice, column, panel, side_panel, text
from ...widgets.settings_form import SettingsForm, form_layout

_SPLITS = [
    ("Automatic", None),
    ("The tokens' folds", "folds"),
    ("5 folds of groups", "groups"),
    ("Half held out", "holdout"),
    ("Jackknife", "jackknife"),
    ("A separate folder…", "test set"),
]


class Testing(NamedTuple):
    split: SplitName | None
    folder: Path | None

    def tokens(self, problems: list[str], progress: Progress) -> list[Token] | None:
        """The separate test set. Its tokens have negative ids, which no project's have."""
        if self.folder is None:
            return None
        source = load_source(self.folder, progress)
        problems += source.problems
        return [token._replace(id=-number) for number, token in enumerate(source.tokens, 1)]


class Choices(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.method = Choice(
            "Method",
            "The front end and classifier to train",
            [(method_type(name).title, name) for name in METHODS],
            self._show_method,
        )
        self.preset = Choice("Preset", "Settings that go together", slot=self._use_preset)
        tip = "How tokens are held out. Automatic uses their own folds if all have one, or else five folds of groups."
        self.split = Choice("Test by", tip, _SPLITS, self._choose_test_set)
        self._folder: Path | None = None
        self._summary, self._presets = text(role="muted", wrap=True), panel(form_layout(("Preset", self.preset)))
        self._forms: dict[str, SettingsForm[Any]] = {}
        self._form_place = column()
        settings = side_panel(
            text("Method", "heading"), self.method, self._summary, self._presets, self._form_place, None
        )
        self.setLayout(column((settings, 1), column(form_layout(("Test by", self.split)), margin=8), spacing=0))
        self._show_method()

    @property
    def form(self) -> SettingsForm[Any]:
        name = self.method.value
        if name not in self._forms:
            self._forms[name] = SettingsForm(method_type(name).settings_type())
            self._forms[name].changed.connect(self.changed)
            self._form_place.addWidget(self._forms[name])
        return self._forms[name]

    @property
    def chosen(self) -> Method[Any]:
        return method_type(self.method.value)(self.form.value)

    @property
    def testing(self) -> Testing:
        return Testing(None, self._folder) if self.split.value == "test set" else Testing(self.split.value, None)

    def choose(self, method: Method[Any]) -> None:
        self.method.choose(method.name)
        self.form.show_values(method.settings)

    def _show_method(self) -> None:
        shown, kind = self.form, method_type(self.method.value)
        for form in self._forms.values():
            form.setVisible(form is shown)
        self._summary.setText(kind.summary)
        with QSignalBlocker(self.preset):
            self.preset.set_options(
                [("Choose…", None), ("defaults", ""), *((name, name) for name in kind.presets)]
            )
            self.preset.setCurrentIndex(0)
        self._presets.setVisible(bool(kind.presets))
        self.changed.emit()

    def _use_preset(self) -> None:
        if (preset := self.preset.value) is not None:
            self.choose(make_method(self.method.value, {"preset": preset or None}))

    def _choose_test_set(self) -> None:
        if self.split.value == "test set":
            self._folder = dialogs.choose_folder(self, "A project, or a folder of labelled sounds, to test on")
            if self._folder is None:
                self.split.setCurrentIndex(0)
