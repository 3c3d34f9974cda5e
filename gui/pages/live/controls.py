"""The choice of model, and of how it finds and names sounds. The Listen and Scan tabs share these controls."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal

from ....core.methods.confidence import LEAST_THRESHOLD
from ....core.methods.model import Model
from ....core.project.models import saved_models
from ...state import State
from ...widgets.controls import Choice, column, slider, text
from ...widgets.settings_form import form_layout
from ..page import Pane

_SLIDER_SCALE = 1000  # a slider holds whole numbers, so it counts the threshold in thousandths


class ModelControls(Pane):
    """Chooses the current model and adjusts it. `mode.value` is True for steady sounds, and False for events."""

    mode_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.threshold_moved = False
        """Whether the operator has set the threshold here. If so, a refit keeps it."""
        self.model = Choice("Model", "The project's models, the newest first", slot=self._open_chosen_model)
        self.mode = Choice(
            "Listen for",
            "Separate events, or fixed windows of a steady sound",
            [("Events", False), ("Steady sounds", True)],
            slot=self.mode_changed.emit,
        )
        self.threshold = slider(
            "Threshold",
            "Below this confidence a sound is unknown",
            low=round(_SLIDER_SCALE * LEAST_THRESHOLD),
            high=_SLIDER_SCALE - 1,
            value=_SLIDER_SCALE // 2,
            slot=self._apply_sliders,
        )
        self.threshold.setSingleStep(10)
        self.sensitivity = slider(
            "Sensitivity",
            "Higher finds fainter sounds, and more strays",
            low=0,
            high=100,
            value=50,
            slot=self._apply_sliders,
        )
        self._note = text(role="muted", wrap=True)
        form = form_layout(
            ("Model", self.model),
            ("Listen for", self.mode),
            ("Sensitivity", self.sensitivity),
            ("Threshold", self.threshold),
        )
        self.setLayout(column(form, self._note, spacing=4))
        self.follow(self._update, state.model_changed, self.mode_changed)

    def _open_chosen_model(self) -> None:
        path = self.model.value
        if path:
            self.state.open_model(path)

    def _apply_sliders(self) -> None:
        """Give the model the sliders' threshold and sensitivity."""
        model = self.state.model
        if model is None:
            return
        # The slider rounds, so the model keeps its exact threshold unless that slider has moved.
        threshold = model.threshold
        if self.threshold.value() != self._slider_position(model.threshold):
            self.threshold_moved = True
            threshold = self.threshold.value() / _SLIDER_SCALE
        detector = model.listening.detector.changed(sensitivity=self.sensitivity.value())
        listening = model.listening.changed(detector=detector)
        self.state.adjust_model(threshold=threshold, listening=listening)

    def _slider_position(self, threshold: float) -> int:
        """Return the position nearest to a threshold, within the slider's range."""
        position = round(_SLIDER_SCALE * threshold)
        return min(max(position, self.threshold.minimum()), self.threshold.maximum())

    def _update(self) -> None:
        model = self.state.model
        if model is None:
            return
        with QSignalBlocker(self.model), QSignalBlocker(self.threshold), QSignalBlocker(self.sensitivity):
            self.model.set_options(self._model_options())
            self.model.choose(self.state.model_path)
            self.threshold.setValue(self._slider_position(model.threshold))
            self.sensitivity.setValue(model.listening.detector.sensitivity)
        self._note.setText(self._note_text(model))

    def _model_options(self) -> list[tuple[str, Path | None]]:
        """Return the project's models, after an entry for the current model if it came from elsewhere."""
        options: list[tuple[str, Path | None]] = []
        if self.state.model_path is None:
            options.append(("From a file", None))
        if self.state.project:
            options.extend((path.stem, path) for path in saved_models(self.state.project))
        return options

    def _note_text(self, model: Model) -> str:
        note = f"Below {model.threshold:.1%} confidence a sound is unknown."
        if model.listening.steady and not self.mode.value:
            note += " Its sounds are steady: try listening for those."
        return note
