"""What the mouse does on the waveform and the spectrogram."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent

from ....core.dataset.token import Token
from ....core.project import edits
from ...widgets.sound_plots import TimePlot
from .marks import TAB_HEIGHT, Marks

if TYPE_CHECKING:
    from .viewer import Viewer

_REACH = 5  # pixels within which an edge can be grabbed
_CURSORS = {
    "start": Qt.CursorShape.SizeHorCursor,
    "end": Qt.CursorShape.SizeHorCursor,
    "low": Qt.CursorShape.SizeVerCursor,
    "high": Qt.CursorShape.SizeVerCursor,
    "whole": Qt.CursorShape.OpenHandCursor,
    "": Qt.CursorShape.IBeamCursor,
}


class Pointer(QObject):
    """A click picks a token and sets the cursor. A drag moves an edge or a token's tab, or else selects."""

    def __init__(self, viewer: "Viewer", plot: TimePlot, marks: Marks) -> None:
        super().__init__(plot)
        self._viewer, self._plot, self._marks = viewer, plot, marks
        self._pressed: QPointF | None = None
        self._grip: tuple[Token | None, str] = None, ""
        self._moved = False
        plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QWheelEvent | QMouseEvent) or self._viewer.recording is None:
            return False
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        elif event.type() == QEvent.Type.MouseMove:
            self._move(event.position())
        elif event.button() != Qt.MouseButton.LeftButton:
            return False
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._release(event.position(), bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))
        elif self._plot.view.sceneBoundingRect().adjusted(-_REACH, 0, _REACH, 0).contains(event.position()):
            self._pressed, self._grip, self._moved = event.position(), self._grip_at(event.position()), False
        return True

    def _place(self, position: QPointF) -> tuple[float, float]:
        point: Any = self._plot.view.mapSceneToView(position)
        return point.x(), point.y()

    def _grip_at(self, position: QPointF) -> tuple[Token | None, str]:
        """The token under the pointer, the current one first, and the part of it that a drag would move."""
        current, x, y = self._viewer.state.token, position.x(), position.y()
        seconds, slack = self._place(position)[0], self._place(position + QPointF(_REACH, 0))[0]
        slack -= seconds
        near = [
            token for token in self._viewer.marked.tokens if token.start - slack <= seconds <= token.end + slack
        ]
        for token in sorted(near, key=lambda token: (token != current, token.duration)):
            area = self._marks.area(token)
            if area.top() - _REACH <= y <= area.bottom() + _REACH:
                distances = {"start": abs(x - area.left()), "end": abs(x - area.right())}
                if self._marks.banded and token.high is not None:
                    distances |= {"high": abs(y - area.top()), "low": abs(y - area.bottom())}
                edge = min(distances, key=distances.__getitem__)
                if distances[edge] <= _REACH and (area.width() > 2 * _REACH or token == current):
                    return token, edge
                return token, "whole" if self._marks.named and y < area.top() + TAB_HEIGHT else ""
        return None, ""

    def _move(self, position: QPointF) -> None:
        viewer, (seconds, height) = self._viewer, self._place(position)
        viewer.read_out(seconds, height if self._marks.banded else None)
        if self._pressed is None:
            self._plot.viewport().setCursor(_CURSORS[self._grip_at(position)[1]])
            return
        self._moved = self._moved or (position - self._pressed).manhattanLength() > 3
        if not self._moved:
            return
        (token, part), (from_seconds, from_height) = self._grip, self._place(self._pressed)
        if token and part:
            viewer.state.select([token.id])
            viewer.marked.dragged = _dragged(token, part, seconds - from_seconds, height - from_height)
            viewer.redraw_marks()
        else:
            boxed = self._marks.banded and abs(position.y() - self._pressed.y()) > 2 * _REACH
            viewer.select_stretch(from_seconds, seconds, sorted([from_height, height]) if boxed else None)

    def _release(self, position: QPointF, adding: bool) -> None:
        viewer, pressed, self._pressed = self._viewer, self._pressed, None
        dragged, viewer.marked.dragged = viewer.marked.dragged, None
        if dragged:
            viewer.state.edit(lambda project: edits.reshape_token(project, dragged))
        elif pressed is not None and not self._moved:
            if token := self._grip[0]:
                others = [other for other in viewer.state.selection if other != token.id] if adding else []
                viewer.state.select([*others, token.id], token.id)
            viewer.place_cursor(self._place(position)[0])

    def _wheel(self, event: QWheelEvent) -> None:
        notches, (seconds, height) = (
            (event.angleDelta().y() or event.angleDelta().x()) / 120,
            self._place(event.position()),
        )
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._viewer.scroll_by(-0.15 * notches)
        elif self._marks.banded and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._viewer.zoom_frequency(0.7**notches, height)
        else:
            self._viewer.zoom(0.7**notches, seconds)


def _dragged(token: Token, part: str, seconds: float, hertz: float) -> Token:
    if part == "whole":
        seconds = min(max(seconds, -token.start), token.recording.duration - token.end)
        return token._replace(start=token.start + seconds, end=token.end + seconds)
    if part in ("start", "end"):
        start, end = sorted([token.start + seconds * (part == "start"), token.end + seconds * (part == "end")])
        return token._replace(start=start, end=end)
    low, high = sorted([(token.low or 0) + hertz * (part == "low"), (token.high or 0) + hertz * (part == "high")])
    return token._replace(low=low, high=high)
