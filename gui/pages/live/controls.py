"""The choice of model, and of how it finds and names sounds. The Listen and Scan tabs share these controls."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal

from ....core.labelling.refitting import with_sensitivity
from ....core.methods.model import Model
from ....core.project.models import saved_models
from ...state import State
from ...widgets.controls import Choice, column, described, disable_because, slider, text
from ...widgets.settings_form import form_layout
from ...widgets.threshold_slider import show_threshold, threshold_slider
from ..page import Pane

_SENSITIVITY_TIP = "Higher finds fainter sounds, and more strays"
_SENSITIVITY_TIP_WITH_FINDER = (
    "Higher lists fainter unknown sounds. It does not change what is named: for that, move the threshold."
)


class ModelControls(Pane):
    """Chooses the current model and adjusts it. `mode.value` is True for steady sounds, and False for events."""

    mode_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.model = Choice("Model", "The project's models, the newest first", slot=self._open_chosen_model)
        self.mode = Choice(
            "Listen for",
            "Separate events, or fixed windows of a steady sound",
            [("Events", False), ("Steady sounds", True)],
            slot=self.mode_changed.emit,
        )
        self.threshold = threshold_slider(
            "Lower misses fewer sounds; higher gives fewer false alarms", self._apply_threshold
        )
        self.sensitivity = slider(
            "Sensitivity",
            _SENSITIVITY_TIP,
            low=0,
            high=100,
            value=50,
            slot=self._apply_sensitivity,
        )
        self._note = text(role="muted", wrap=True)
        form = form_layout(
            ("Model", self.model),
            ("Listen for", self.mode),
            ("Sensitivity", self.sensitivity),
            ("Threshold", self.threshold),
        )
        self.setLayout(column(form, self._note, spacing=4))
        self.follow(self._update, state.current_model.changed, self.mode_changed)

    def _open_chosen_model(self) -> None:
        path = self.model.value
        if path:
            self.state.current_model.open(path)

    def _apply_threshold(self, threshold: float) -> None:
        if self.state.model:
            self.state.current_model.adjust(replace(self.state.model, operator_threshold=threshold))

    def _apply_sensitivity(self) -> None:
        if self.state.model:
            self.state.current_model.adjust(with_sensitivity(self.state.model, self.sensitivity.value()))

    def _update(self) -> None:
        model = self.state.model
        if model is None:
            return
        self.model.set_options(self._model_options())  # outside the blocker, because it unblocks the signals
        with QSignalBlocker(self.model), QSignalBlocker(self.sensitivity):
            self.model.choose(self.state.current_model.path)
            self.sensitivity.setValue(model.stream_settings.detector.sensitivity)
        tip = _SENSITIVITY_TIP if model.finder is None else _SENSITIVITY_TIP_WITH_FINDER
        described(self.sensitivity, "Sensitivity", tip)
        disable_because(self.sensitivity, "Steady sounds need no detector" if self.mode.value else "")
        show_threshold(self.threshold, self._threshold_in_use(model))
        self._note.setText(self._note_text(model))

    def _model_options(self) -> list[tuple[str, Path | None]]:
        """Return the project's models, after an entry for the current model if it came from elsewhere."""
        options: list[tuple[str, Path | None]] = []
        if self.state.current_model.path is None:
            options.append(("Not in this project", None))
        if self.state.project:
            options.extend((path.stem, path) for path in saved_models(self.state.project))
        return options

    def _threshold_in_use(self, model: Model) -> float:
        """The windows of a steady sound are classified as clips are."""
        return model.threshold if self.mode.value else model.event_threshold

    def _note_text(self, model: Model) -> str:
        note = f"A sound is named from {self._threshold_in_use(model):.1%} confidence."
        if model.class_thresholds:
            note += " Some classes have their own threshold, set on the Train page."
        if model.stream_settings.steady and model.finder is None and not self.mode.value:
            note += " Its sounds are steady: try listening for those."
        return note
