"""A map on which alike sounds lie together. A click plays one; a lasso selects many."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPolygonF

from ....core.common.progress import Progress
from ....core.common.words import counted
from ....core.methods.similarity import embed, map_of
from ....core.project.project import Project
from ...state import State
from ...theme import faded, theme
from ...widgets.controls import column, row, squeezable, text
from ...widgets.plot import Plot, Rows
from ...widgets.relabel import relabel_tool
from ..page import Pane

_MOST_POINTS = 5_000
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1j, Qt.Key.Key_Down: -1j}


class MapPlot(Plot):
    def __init__(self, state: State) -> None:
        super().__init__("Map of tokens")
        self._state = state
        self.ids: list[int] = []
        self.places = np.empty((0, 2))
        self._lasso: list[QPointF] = []
        self._dots: Any = pg.ScatterPlotItem(pen=None)
        self.view.addItem(self._dots)
        self._rings, self._outline = self.line("Selected", "text", 0, symbol="+"), self.line("Lasso", "accent", 2)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for side in ("left", "bottom"):
            self.item.hideAxis(side)

    def recolour(self) -> None:
        """Labelled tokens are solid; the others are smaller, in a pale shade of their proposed class."""
        state = self._state
        tokens = [state.contents.tokens.get(token_id) for token_id in self.ids]
        looks = [
            (token.label or state.proposal(token)[0], bool(token.label)) if token else ("", False)
            for token in tokens
        ]
        brushes = {
            look: pg.mkBrush(faded(state.colour(look[0]), 0.95 if look[1] else 0.45)) for look in set(looks)
        }
        self._dots.setData(
            pos=self.places, brush=[brushes[look] for look in looks], size=[9 if look[1] else 7 for look in looks]
        )
        self.mark()

    def mark(self) -> None:
        self._rings.setData(*self.places[np.isin(self.ids, self._state.selection)].T)

    def mousePressEvent(self, ev: QMouseEvent) -> None:
        self._lasso = [self.view.mapSceneToView(ev.position())] * (ev.button() == Qt.MouseButton.LeftButton)

    def mouseMoveEvent(self, ev: QMouseEvent) -> None:
        if self._lasso:
            self._lasso.append(self.view.mapSceneToView(ev.position()))
            self.view.disableAutoRange()
            self._outline.setData([point.x() for point in self._lasso], [point.y() for point in self._lasso])

    def mouseReleaseEvent(self, ev: QMouseEvent) -> None:
        lasso, self._lasso = QPolygonF(self._lasso), []
        self._outline.setData([], [])
        if lasso.isEmpty() or not self.ids:
            return
        inside = [
            each
            for each, place in zip(self.ids, self.places.tolist(), strict=True)
            if lasso.containsPoint(QPointF(*place), Qt.FillRule.WindingFill)
        ]
        if inside:
            self._state.select(inside)
        else:
            pixels = (self.places - [lasso.last().x(), lasso.last().y()]) / self.view.viewPixelSize()
            self._state.select([self.ids[int(np.hypot(*pixels.T).argmin())]], play=True)

    def keyPressEvent(self, ev: QKeyEvent) -> None:
        """An arrow key goes to the nearest token in that direction."""
        token, towards = self._state.token, _ARROWS.get(Qt.Key(ev.key()))
        if towards is None or not self.ids:
            ev.ignore()
            return
        here = self.ids.index(token.id) if token and token.id in self.ids else 0
        offsets = (self.places - self.places[here]) @ [1, 1j] / towards
        if (ahead := offsets.real > abs(offsets.imag)).any():
            self._state.select([self.ids[int(np.where(ahead, abs(offsets), np.inf).argmin())]], play=True)

    def restyle(self) -> None:
        super().restyle()
        self._dots.setPen(pg.mkPen(theme.colours.base, width=0.5))

    def table(self) -> Rows:
        yield "token", "label", "x", "y"
        for token_id, place in zip(self.ids, self.places.tolist(), strict=True):
            if token := self._state.contents.tokens.get(token_id):
                yield token.name, token.label, *place


class MapPane(Pane):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot, self._status = MapPlot(state), squeezable(text(role="muted"))
        self._mapped: object = None
        self.setLayout(column(row((self._status, 1), relabel_tool(state, self)), (self.plot, 1), margin=8))
        self.follow(self._update, state.contents_changed, state.suggestions_changed)
        self.follow(self._describe, state.selection_changed)

    def _update(self) -> None:
        contents, learner = self.state.contents, self.state.learner
        self.plot.recolour()
        if (wanted := (self.state.project, contents.tokens.keys())) == self._mapped or not contents.tokens:
            return

        def work(project: Project, progress: Progress) -> tuple[list[int], np.ndarray]:
            tokens = contents.token_list()
            shown = tokens[:: -(-len(tokens) // _MOST_POINTS)]
            placed, points = embed(learner.method(tokens), shown, project.cache, progress.part(0, 0.6))
            return [token.id for token in placed], map_of(points, progress)

        self._mapped = wanted
        self._show(([], np.empty((0, 2))))
        self.state.work("map", work, self._show, "Laying out the map")

    def _show(self, result: tuple[list[int], np.ndarray]) -> None:
        self.plot.ids, self.plot.places = result
        self.plot.recolour()
        self.plot.view.enableAutoRange()
        self._describe()

    def _describe(self) -> None:
        state, shown = self.state, len(self.plot.ids)
        self.plot.mark()
        sample = f" It shows {shown:,} of {len(state.contents.tokens):,} tokens." * (
            0 < shown < len(state.contents.tokens)
        )
        chosen = (
            f"{state.token.name} ({state.token.label or 'unlabelled'})"
            if len(state.selection) == 1 and state.token
            else counted(len(state.selection), "token")
        )
        self._status.setText(
            f"Click to listen, or draw round tokens and press a class's key.{sample} Selected: {chosen}"
        )
