"""Marking what is in view as checked, by key, menu or button."""

import math

from PySide6.QtWidgets import QMenu

from ....core.common.words import clock
from ....core.project.checked_edits import new_class_caution, toggle_checked
from ...state import State
from ...widgets.controls import Tool, add_action, described
from .viewer import Viewer

_TIP = (
    "Mark the stretch in view as checked (C), or the whole recording (Shift+C): every sound of your classes in it is "
    "labelled. A model learns from the rest what is not one of its classes. Press again to unmark."
)


class Checking:
    """Holds the toolbar's button for checked stretches, and does what it and the keys ask."""

    def __init__(self, state: State, viewer: Viewer) -> None:
        self._state = state
        self._viewer = viewer
        self._project = state.project
        self._contents = state.contents
        self.tool = Tool("check-all", "Mark checked", self.toggle_view).with_text("Mark checked")
        described(self.tool, "Mark checked", _TIP)
        state.contents_changed.connect(self._caution_about_new_classes)

    def add_actions(self, menu: QMenu) -> None:
        add_action(menu, "Mark or unmark the view as checked", self.toggle_view, "C")
        add_action(menu, "Mark or unmark the recording as checked", self.toggle_recording, "Shift+C")

    def toggle_view(self) -> None:
        start, end = self._viewer.span
        self._toggle(start, end, f"{clock(start, 1)} to {clock(end, 1)}")

    def toggle_recording(self) -> None:
        self._toggle(0, math.inf, "the whole recording")

    def _toggle(self, start: float, end: float, description: str) -> None:
        recording = self._viewer.recording
        if recording is None or not self._viewer.isVisible():  # the recorder may be in its place
            return

        def report(is_checked: bool) -> None:
            self._state.tell(f"Marked {description} as {'checked' if is_checked else 'not checked'}.")

        self._state.edit(lambda project: toggle_checked(project, [recording.id], start, end), report)

    def _caution_about_new_classes(self) -> None:
        """Stretches stay checked when a class is added, although nobody listened for that class in them."""
        before = self._contents
        is_same_project = self._project is self._state.project
        self._project = self._state.project
        self._contents = self._state.contents
        if not is_same_project or before.classes is self._contents.classes:
            return
        caution = new_class_caution(before, self._contents)
        if caution:
            self._state.tell(caution)
