"""The Map tab, on which similar sounds lie together. A click plays one token, and a lasso selects many."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QKeyEvent, QMouseEvent, QPolygonF

from ....core.common.arrays import thinned
from ....core.common.progress import Progress
from ....core.common.words import counted
from ....core.labelling.map import lay_out_map
from ....core.labelling.similarity import principal_points
from ....core.project.project import Project
from ...jobs import Lane
from ...state import State
from ...theme import faded, theme
from ...widgets.controls import column, row, squeezable, text
from ...widgets.plot import Plot, Rows
from ...widgets.relabel import relabel_tool
from ..page import Pane

_MOST_POINTS = 5_000  # a project with more tokens is thinned
_EMBEDDING_SHARE = 0.6  # of the progress bar
_ARROW_DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class TokenMap(NamedTuple):
    """The ids of some tokens, and their places on the map as an array of shape (tokens, 2)."""

    ids: list[int]
    places: np.ndarray


class _DotStyle(NamedTuple):
    """The class that colours a dot, and whether that class is the token's label or only proposed."""

    class_name: str
    labelled: bool


class MapPlot(Plot):
    """A scatter plot with a dot for each token in `ids`, at the same row of `places`."""

    def __init__(self, state: State) -> None:
        super().__init__("Map of tokens")
        self._state = state
        self.ids: list[int] = []
        self.places = np.empty((0, 2))
        self._lasso: list[QPointF] = []
        self._dots: Any = pg.ScatterPlotItem(pen=None)
        self.view.addItem(self._dots)
        self._selection_marks = self.line("Selected", "text", width=0, symbol="+")
        self._lasso_outline = self.line("Lasso", "accent", width=2)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.item.hideAxis("left")
        self.item.hideAxis("bottom")

    def show_map(self, token_map: TokenMap) -> None:
        """Replace the dots, and zoom to fit them."""
        self.ids = token_map.ids
        self.places = token_map.places
        self.recolour()
        self.view.enableAutoRange()

    def recolour(self) -> None:
        """Draw labelled tokens solid, and the others smaller, in a pale shade of their proposed class."""
        styles = [self._dot_style(token_id) for token_id in self.ids]
        # Dots share their brushes, because pyqtgraph renders a symbol for each distinct brush.
        brush_of = {style: self._brush(style) for style in set(styles)}
        brushes = [brush_of[style] for style in styles]
        sizes = [9 if style.labelled else 7 for style in styles]
        self._dots.setData(pos=self.places, brush=brushes, size=sizes)
        self.mark_selection()

    def mark_selection(self) -> None:
        """Draw a cross on each selected token."""
        selected = self.places[np.isin(self.ids, self._state.selection)]
        self._selection_marks.setData(selected[:, 0], selected[:, 1])

    def _dot_style(self, token_id: int) -> _DotStyle:
        token = self._state.contents.sounds.get(token_id)
        if token is None:
            return _DotStyle("", labelled=False)
        if token.label:
            return _DotStyle(token.label, labelled=True)
        proposed_class, _confidence = self._state.proposed_class(token)
        return _DotStyle(proposed_class, labelled=False)

    def _brush(self, style: _DotStyle) -> QBrush:
        opacity = 0.95 if style.labelled else 0.45
        return pg.mkBrush(faded(self._state.colour(style.class_name), opacity))

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        self._lasso = []
        if ev.button() == Qt.MouseButton.LeftButton:
            self._lasso.append(self.view.mapSceneToView(ev.position()))

    def mouseMoveEvent(self, ev: QMouseEvent) -> None:
        if not self._lasso:
            return
        self._lasso.append(self.view.mapSceneToView(ev.position()))
        self.view.disableAutoRange()  # otherwise the view would grow to fit the lasso
        xs = [point.x() for point in self._lasso]
        ys = [point.y() for point in self._lasso]
        self._lasso_outline.setData(xs, ys)

    def mouseReleaseEvent(self, ev: QMouseEvent) -> None:
        """Select the tokens inside the lasso. If there are none, play the token nearest to the pointer."""
        lasso = QPolygonF(self._lasso)
        self._lasso = []
        self._lasso_outline.setData([], [])
        if lasso.isEmpty() or not self.ids:
            return
        inside = self._tokens_inside(lasso)
        if inside:
            self._state.select(inside)
        else:
            self._state.select([self._nearest_token(lasso.last())], play=True)

    def _tokens_inside(self, lasso: QPolygonF) -> list[int]:
        inside = []
        for token_id, (x, y) in zip(self.ids, self.places.tolist(), strict=True):
            if lasso.containsPoint(QPointF(x, y), Qt.FillRule.WindingFill):
                inside.append(token_id)
        return inside

    def _nearest_token(self, point: QPointF) -> int:
        """Return the id of the token nearest to a point of the map, measured in screen pixels."""
        offsets = (self.places - [point.x(), point.y()]) / self.view.viewPixelSize()
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        return self.ids[int(distances.argmin())]

    def keyPressEvent(self, ev: QKeyEvent) -> None:
        """On an arrow key, select and play the nearest token in that direction."""
        direction = _ARROW_DIRECTIONS.get(Qt.Key(ev.key()))
        if direction is None or not self.ids:
            ev.ignore()
            return
        neighbour = self._neighbour_towards(direction)
        if neighbour is not None:
            self._state.select([neighbour], play=True)

    def _neighbour_towards(self, direction: tuple[int, int]) -> int | None:
        """Return the id of the nearest token within 45° of a direction from the current token, if any.

        If the current token is not on the map, the search starts from the first token that is.
        """
        token = self._state.token
        origin = self.ids.index(token.id) if token and token.id in self.ids else 0
        offsets = self.places - self.places[origin]
        dx, dy = direction
        along = offsets @ [dx, dy]
        across = offsets @ [-dy, dx]
        ahead = along > np.abs(across)
        if not ahead.any():
            return None
        distances = np.where(ahead, np.hypot(along, across), np.inf)
        return self.ids[int(distances.argmin())]

    def restyle(self) -> None:
        super().restyle()
        self._dots.setPen(pg.mkPen(theme.colours.base, width=0.5))

    def table(self) -> Rows:
        """Yield a header and then a row for each token on the map, for export as CSV."""
        yield "token", "label", "x", "y"
        for token_id, (x, y) in zip(self.ids, self.places.tolist(), strict=True):
            token = self._state.contents.sounds.get(token_id)
            if token:
                yield token.name, token.label, x, y


class MapPane(Pane):
    """Computes the map of the project's tokens, and shows it under a line of status."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "map")
        self.plot = MapPlot(state)
        self._status = squeezable(text(role="muted"))
        self._mapped: object = None
        """The project and the token ids for which the map was last computed."""
        header = row((self._status, 1), relabel_tool(state, self))
        self.setLayout(column(header, (self.plot, 1), margin=8))
        self.follow(self._update, state.contents_changed, state.learning.guesses_changed)
        self.follow(self._show_selection, state.selection_changed)

    def _update(self) -> None:
        """Recolour the map, and compute it again only if tokens were added or removed."""
        self.plot.recolour()
        tokens = self.state.contents.sounds
        to_map = (self.state.project, tokens.keys())
        if to_map == self._mapped or not tokens:
            return
        self._mapped = to_map
        self._show_map(TokenMap(ids=[], places=np.empty((0, 2))))
        self._compute_map()

    def _compute_map(self) -> None:
        contents = self.state.contents
        learner = self.state.learning.learner

        def work(project: Project, progress: Progress) -> TokenMap:
            tokens = contents.sound_list()
            method = learner.method(tokens)
            sample = thinned(tokens, _MOST_POINTS)
            readable, vectors = principal_points(
                method.front_end, sample, project.cache, progress.part(0, _EMBEDDING_SHARE)
            )
            return TokenMap(ids=[token.id for token in readable], places=lay_out_map(vectors, progress))

        self.state.work(self._lane, work, self._show_map, "Laying out the map")

    def _show_map(self, token_map: TokenMap) -> None:
        self.plot.show_map(token_map)
        self._show_selection()

    def _show_selection(self) -> None:
        """Mark the selected tokens on the map, and rewrite the line of status."""
        self.plot.mark_selection()
        status = "Click to listen, or draw round tokens and press a class's key."
        shown = len(self.plot.ids)
        total = len(self.state.contents.sounds)
        if 0 < shown < total:
            status += f" It shows {shown:,} of {total:,} tokens."
        self._status.setText(f"{status} Selected: {self._selection_text()}")

    def _selection_text(self) -> str:
        token = self.state.token
        count = len(self.state.selection)
        if count == 1 and token:
            return f"{token.name} ({token.label or 'unlabelled'})"
        return counted(count, "token")
