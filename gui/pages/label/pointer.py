"""Turning mouse events on the waveform and the spectrogram into signals about times, frequencies and tokens."""

from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from ....core.dataset.token import Token
from ...widgets.sound_plots import TimePlot
from .marks import TAB_HEIGHT, Marks

_REACH = 5  # pixels within which an edge can be grabbed
_CLICK_TOLERANCE = 3  # pixels that the mouse may move during a click before it becomes a drag
_MIN_BOX_HEIGHT = 10  # pixels; a flatter drag on the spectrogram selects all frequencies
_ANGLE_PER_NOTCH = 120  # Qt counts eighths of a degree, and a wheel's notch is 15 degrees
_SCROLL_PER_NOTCH = 0.15  # view widths
_ZOOM_PER_NOTCH = 0.7


class _Handle(Enum):
    """The part of a token that a drag moves."""

    START = auto()
    END = auto()
    LOW = auto()
    HIGH = auto()
    WHOLE = auto()


_MOUSE_SHAPES = {
    _Handle.START: Qt.CursorShape.SizeHorCursor,
    _Handle.END: Qt.CursorShape.SizeHorCursor,
    _Handle.LOW: Qt.CursorShape.SizeVerCursor,
    _Handle.HIGH: Qt.CursorShape.SizeVerCursor,
    _Handle.WHOLE: Qt.CursorShape.OpenHandCursor,
    None: Qt.CursorShape.IBeamCursor,
}


class _Target(NamedTuple):
    """What lies under the mouse. Inside a token but away from its edges and its tab, there is no handle."""

    token: Token | None = None
    handle: _Handle | None = None


class Pointer(QObject):
    """Watches the mouse on one plot, and announces what it did. Times are in seconds and frequencies in Hz.

    A drag that starts on a token's edge or tab reshapes the token. Any other drag selects a stretch.
    """

    hovered = Signal(float, object)
    """The time under the mouse, and the frequency, which is None on the waveform."""
    clicked = Signal(float, object, bool)
    """The time, the token there or None, and whether Ctrl was held."""
    stretch_dragged = Signal(float, float, object)
    """The time at which the drag began, the time it has reached, and its band as [low, high] or None."""
    token_dragged = Signal(object)
    """The token in the shape that the drag has given it so far."""
    released = Signal()
    """The left button came up, which ends any drag."""
    scrolled = Signal(float)
    """How far to scroll, in view widths."""
    time_zoomed = Signal(float, float)
    """The factor for the length in view, and the time under the mouse."""
    frequency_zoomed = Signal(float, float)
    """The factor for the band in view, and the frequency under the mouse."""

    def __init__(self, plot: TimePlot, marks: Marks) -> None:
        super().__init__(plot)
        self.enabled = False
        """While this is false, mouse events go to the plot untouched."""
        self._plot = plot
        self._marks = marks
        self._pressed_at: QPointF | None = None
        self._pressed_target = _Target()
        self._dragging = False
        plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QWheelEvent | QMouseEvent) or not self.enabled:
            return False
        if isinstance(event, QWheelEvent):
            self._turn_wheel(event)
        elif event.type() == QEvent.Type.MouseMove:
            self._move(event.position())
        elif event.button() != Qt.MouseButton.LeftButton:
            return False
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._release(event)
        else:
            self._press(event.position())
        return True

    def _press(self, position: QPointF) -> None:
        # The sides are widened so that an edge at the very border of the view can be grabbed.
        frame = self._plot.view.sceneBoundingRect().adjusted(-_REACH, 0, _REACH, 0)
        if frame.contains(position):
            self._pressed_at = position
            self._pressed_target = self._target_at(position)
            self._dragging = False

    def _move(self, position: QPointF) -> None:
        seconds, hertz = self._coordinates(position)
        self.hovered.emit(seconds, hertz if self._marks.shows_bands else None)
        if self._pressed_at is None:
            handle = self._target_at(position).handle
            self._plot.viewport().setCursor(_MOUSE_SHAPES[handle])
            return
        if (position - self._pressed_at).manhattanLength() > _CLICK_TOLERANCE:
            self._dragging = True
        if self._dragging:
            self._drag(self._pressed_at, position)

    def _drag(self, origin: QPointF, position: QPointF) -> None:
        from_seconds, from_hertz = self._coordinates(origin)
        seconds, hertz = self._coordinates(position)
        token, handle = self._pressed_target
        if token and handle:
            self.token_dragged.emit(_reshaped(token, handle, seconds - from_seconds, hertz - from_hertz))
            return
        band = None
        if self._marks.shows_bands and abs(position.y() - origin.y()) > _MIN_BOX_HEIGHT:
            band = sorted([from_hertz, hertz])
        self.stretch_dragged.emit(from_seconds, seconds, band)

    def _release(self, event: QMouseEvent) -> None:
        was_click = self._pressed_at is not None and not self._dragging
        self._pressed_at = None
        self.released.emit()
        if was_click:
            seconds, _ = self._coordinates(event.position())
            with_control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.clicked.emit(seconds, self._pressed_target.token, with_control)

    def _turn_wheel(self, event: QWheelEvent) -> None:
        angle = event.angleDelta().y() or event.angleDelta().x()
        notches = angle / _ANGLE_PER_NOTCH
        seconds, hertz = self._coordinates(event.position())
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.scrolled.emit(-_SCROLL_PER_NOTCH * notches)
        elif self._marks.shows_bands and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.frequency_zoomed.emit(_ZOOM_PER_NOTCH**notches, hertz)
        else:
            self.time_zoomed.emit(_ZOOM_PER_NOTCH**notches, seconds)

    def _coordinates(self, position: QPointF) -> tuple[float, float]:
        """Return the time and the frequency at a pixel. On the waveform, the second value is an amplitude."""
        point = self._plot.view.mapSceneToView(position)
        return point.x(), point.y()

    def _target_at(self, position: QPointF) -> _Target:
        """Return what lies at a pixel. Where tokens overlap, the current one wins, and then the shortest."""
        seconds, _ = self._coordinates(position)
        seconds_at_reach, _ = self._coordinates(position + QPointF(_REACH, 0))
        slack = seconds_at_reach - seconds
        near = [token for token in self._marks.tokens if token.start - slack <= seconds <= token.end + slack]
        current = self._marks.current_token
        near.sort(key=lambda token: (token != current, token.duration))
        for token in near:
            area = self._marks.area(token)
            if area.top() - _REACH <= position.y() <= area.bottom() + _REACH:
                return _Target(token, self._handle_at(position, token, area))
        return _Target()

    def _handle_at(self, position: QPointF, token: Token, area: QRectF) -> _Handle | None:
        """Return the handle at a pixel, of a token that is drawn in `area`."""
        distances = {
            _Handle.START: abs(position.x() - area.left()),
            _Handle.END: abs(position.x() - area.right()),
        }
        if self._marks.shows_bands and token.high is not None:
            distances[_Handle.HIGH] = abs(position.y() - area.top())
            distances[_Handle.LOW] = abs(position.y() - area.bottom())
        nearest = min(distances, key=lambda handle: distances[handle])
        # All of a narrow token is within reach of an edge, so it must be selected before it can be resized.
        resizable = area.width() > 2 * _REACH or token == self._marks.current_token
        if resizable and distances[nearest] <= _REACH:
            return nearest
        if self._marks.shows_tabs and position.y() < area.top() + TAB_HEIGHT:
            return _Handle.WHOLE
        return None


def _reshaped(token: Token, handle: _Handle, seconds: float, hertz: float) -> Token:
    """Return a token with one handle moved by `seconds` or `hertz`. Edges that cross swap roles."""
    if handle is _Handle.WHOLE:
        room_after = token.recording.duration - token.end
        shift = min(max(seconds, -token.start), room_after)
        return token._replace(start=token.start + shift, end=token.end + shift)
    if handle is _Handle.START:
        start, end = sorted([token.start + seconds, token.end])
        return token._replace(start=start, end=end)
    if handle is _Handle.END:
        start, end = sorted([token.start, token.end + seconds])
        return token._replace(start=start, end=end)
    low = token.low or 0.0
    high = token.high or 0.0
    if handle is _Handle.LOW:
        low += hertz
    else:
        high += hertz
    return token._replace(low=min(low, high), high=max(low, high))
