"""The controls that choose the method, its settings and how it is tested."""

from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from ....core.common.progress import Progress
from ....core.dataset.splits import SplitName
from ....core.dataset.token import Token
from ....core.methods.method import Method
from ....core.methods.registry import METHODS, make_method
from ....core.project.sources import load_source
from ... import dialogs
from ...widgets.controls import Choice, column, panel, side_panel, text
from ...widgets.settings_form import SettingsForm, form_layout

_SEPARATE_FOLDER = "test set"
_SPLIT_OPTIONS = [
    ("Automatic", None),
    ("The tokens' folds", "folds"),
    ("5 folds of groups", "groups"),
    ("Half held out", "holdout"),
    ("Jackknife", "jackknife"),
    ("A separate folder…", _SEPARATE_FOLDER),
]


class Testing(NamedTuple):
    """How to test a method: on a separate folder if there is one, or else on a split (None is automatic)."""

    split: SplitName | None
    folder: Path | None

    def load_test_tokens(self, problems: list[str], progress: Progress) -> list[Token] | None:
        """Return the tokens of the separate folder, or None if there is no such folder.

        The tokens get negative ids, so that they cannot be confused with the project's own.
        """
        if self.folder is None:
            return None
        source = load_source(self.folder, progress)
        problems.extend(source.problems)
        return [token._replace(id=-number) for number, token in enumerate(source.tokens, start=1)]


class Choices(QWidget):
    """The Train page's side panel. It emits `changed` when the method or one of its settings changes."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._test_folder: Path | None = None
        self._forms: dict[str, SettingsForm[Any]] = {}

        methods = [(recipe.title, name) for name, recipe in METHODS.items()]
        self.method = Choice("Method", "The front end and classifier to train", methods, slot=self._show_method)
        self.preset = Choice("Preset", "Settings that go together", slot=self._use_preset)
        self.split = Choice(
            "Test by",
            "How tokens are held out. Automatic uses their own folds if all have one, or else five folds of groups.",
            _SPLIT_OPTIONS,
            slot=self._ask_for_test_folder,
        )
        self._summary = text(role="muted", wrap=True)
        self._preset_row = panel(form_layout(("Preset", self.preset)))
        self._forms_layout = column()

        heading = text("Method", "heading")
        settings = side_panel(heading, self.method, self._summary, self._preset_row, self._forms_layout, None)
        split_row = column(form_layout(("Test by", self.split)), margin=8)
        self.setLayout(column((settings, 1), split_row, spacing=0))
        self._show_method()

    @property
    def form(self) -> SettingsForm[Any]:
        """The chosen method's settings form. It is built on first use and then kept, with its values."""
        name = self.method.value
        if name not in self._forms:
            form = SettingsForm(make_method(name).settings)
            form.changed.connect(self.changed)
            self._forms[name] = form
            self._forms_layout.addWidget(form)
        return self._forms[name]

    @property
    def chosen(self) -> Method:
        """The chosen method, with the settings in its form."""
        return make_method(self.method.value, dict(self.form.value))

    @property
    def testing(self) -> Testing:
        """The chosen way of testing."""
        if self.split.value == _SEPARATE_FOLDER:
            return Testing(split=None, folder=self._test_folder)
        return Testing(split=self.split.value, folder=None)

    def choose(self, method: Method) -> None:
        """Select a method and fill its form with its settings."""
        self.method.choose(method.name)
        self.form.show_values(method.settings)

    def _show_method(self) -> None:
        """Show the form, the summary and the presets of the chosen method."""
        chosen_form = self.form
        for form in self._forms.values():
            form.setVisible(form is chosen_form)

        recipe = METHODS[self.method.value]
        self._summary.setText(recipe.summary)
        presets = [(name, name) for name in recipe.presets]
        with QSignalBlocker(self.preset):
            self.preset.set_options([("Choose…", None), ("defaults", ""), *presets])
            self.preset.setCurrentIndex(0)
        self._preset_row.setVisible(bool(presets))
        self.changed.emit()

    def _use_preset(self) -> None:
        preset = self.preset.value
        if preset is None:
            return
        settings = {"preset": preset} if preset else {}
        self.choose(make_method(self.method.value, settings))

    def _ask_for_test_folder(self) -> None:
        """Ask for the folder if a separate one was chosen. Cancelling goes back to the automatic split."""
        if self.split.value != _SEPARATE_FOLDER:
            return
        self._test_folder = dialogs.choose_folder(self, "A project, or a folder of labelled sounds, to test on")
        if self._test_folder is None:
            self.split.setCurrentIndex(0)
