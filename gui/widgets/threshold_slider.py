"""The slider for the confidence below which a sound is unknown."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSlider

from ...core.methods.confidence import LEAST_THRESHOLD
from .controls import slider

_STEPS = 1_000  # a slider holds whole numbers, so it counts the threshold in thousandths


def threshold_slider(tip: str, moved: Callable[[float], object]) -> QSlider:
    """Make the slider. `moved` is called with the threshold, from 0 to 1, whenever the operator moves it."""
    made = slider("Threshold", tip, low=round(_STEPS * LEAST_THRESHOLD), high=_STEPS - 1, value=_STEPS // 2)
    made.setSingleStep(10)
    made.valueChanged.connect(lambda position: moved(position / _STEPS))
    return made


def show_threshold(threshold_slider: QSlider, threshold: float) -> None:
    """Move the slider without calling `moved`, so that the model keeps its exact threshold."""
    with QSignalBlocker(threshold_slider):
        threshold_slider.setValue(round(_STEPS * threshold))
