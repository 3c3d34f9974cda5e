"""The choice of model, and of how it finds and names sounds. The Listen and Scan tabs share these controls."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal

from ....core.labelling.refitting import with_sensitivity
from ....core.methods.model import Model
from ....core.project.models import saved_models
from ...state import State
from ...widgets.controls import Choice, column, slider, text
from ...widgets.settings_form import form_layout
from ...widgets.threshold_slider import show_threshold, threshold_slider
from ..page import Pane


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
        self.threshold = threshold_slider("Below this confidence a sound is unknown", self._apply_threshold)
        self.sensitivity = slider(
            "Sensitivity",
            "Higher finds fainter sounds, and more strays",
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
        with QSignalBlocker(self.model), QSignalBlocker(self.sensitivity):
            self.model.set_options(self._model_options())
            self.model.choose(self.state.current_model.path)
            self.sensitivity.setValue(model.stream_settings.detector.sensitivity)
        show_threshold(self.threshold, model.threshold)
        self._note.setText(self._note_text(model))

    def _model_options(self) -> list[tuple[str, Path | None]]:
        """Return the project's models, after an entry for the current model if it came from elsewhere."""
        options: list[tuple[str, Path | None]] = []
        if self.state.current_model.path is None:
            options.append(("From a file", None))
        if self.state.project:
            options.extend((path.stem, path) for path in saved_models(self.state.project))
        return options

    def _note_text(self, model: Model) -> str:
        note = f"Below {model.threshold:.1%} confidence a sound is unknown."
        if model.stream_settings.steady and not self.mode.value:
            note += " Its sounds are steady: try listening for those."
        return note
