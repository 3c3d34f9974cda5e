"""The choice of model and of how it listens. Live and scan share them."""

from PySide6.QtCore import QSignalBlocker, Signal

from ....core.methods.confidence import LEAST_THRESHOLD
from ....core.project.models import saved_models
from ...state import State
from ...widgets.controls import Choice, column, slider, text
from ...widgets.settings_form import form_layout
from ..page import Pane


class ModelControls(Pane):
    mode_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.model = Choice(
            "Model",
            "The project's models, the newest first",
            slot=lambda: self.model.value and state.open_model(self.model.value),
        )
        self.mode = Choice(
            "Listen for",
            "Separate events, or fixed windows of a steady sound",
            [("Events", False), ("Steady sounds", True)],
            self.mode_changed.emit,
        )
        self.threshold = slider(
            "Threshold",
            "Below this confidence a sound is unknown",
            round(1000 * LEAST_THRESHOLD),
            999,
            500,
            self._adjust,
        )
        self.threshold.setSingleStep(10)
        self.sensitivity = slider(
            "Sensitivity", "Higher finds fainter sounds, and more strays", 0, 100, 50, self._adjust
        )
        self.threshold_moved = False
        self._note = text(role="muted", wrap=True)
        form = form_layout(
            ("Model", self.model),
            ("Listen for", self.mode),
            ("Sensitivity", self.sensitivity),
            ("Threshold", self.threshold),
        )
        self.setLayout(column(form, self._note, spacing=4))
        self.follow(self._update, state.model_changed, self.mode_changed)

    def _adjust(self) -> None:
        if model := self.state.model:
            moved = self.threshold.value() != self._position(model.threshold)
            self.threshold_moved |= moved
            listening = model.listening.changed(
                detector=model.listening.detector.changed(sensitivity=self.sensitivity.value())
            )
            self.state.adjust_model(
                threshold=self.threshold.value() / 1000 if moved else model.threshold, listening=listening
            )

    def _position(self, threshold: float) -> int:
        return min(max(round(1000 * threshold), self.threshold.minimum()), self.threshold.maximum())

    def _update(self) -> None:
        state = self.state
        if (model := state.model) is None:
            return
        saved = [(path.stem, path) for path in saved_models(state.project)] if state.project else []
        with QSignalBlocker(self.model), QSignalBlocker(self.threshold), QSignalBlocker(self.sensitivity):
            self.model.set_options([("From a file", None)] * (state.model_path is None) + saved)
            self.model.choose(state.model_path)
            self.threshold.setValue(self._position(model.threshold))
            self.sensitivity.setValue(model.listening.detector.sensitivity)
        steady = " Its sounds are steady: try listening for those." * (
            model.listening.steady and not self.mode.value
        )
        self._note.setText(f"Below {model.threshold:.1%} confidence a sound is unknown.{steady}")
