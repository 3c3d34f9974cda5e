"""The listed tokens as a table or a gallery, with their filters."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from ....core.common.words import counted
from ...state import State
from ...widgets.controls import Choice, Tool, column, field, row, squeezable, text
from ...widgets.table import Table
from ..page import Pane
from .columns import Measurer, token_columns
from .gallery import Gallery
from .listing import FILTERS, Listing, Order, by_column, by_time, most_doubtful, most_like, most_useful

_ORDERS = [
    ("In order of time", None),
    ("Most useful next", most_useful),
    ("Most like this one", most_like),
    ("Probably wrong", most_doubtful),
]


class Browser(Pane):
    def __init__(self, state: State, listing: Listing) -> None:
        super().__init__(state)
        self.listing = listing
        self._measurer = Measurer(state)
        self._columns = token_columns(state, self._measurer)
        self.table: Table[int] = Table("Tokens", [each.shown for each in self._columns], many=True)
        self.gallery = Gallery(state, listing)
        self.views = QStackedWidget()
        self.search = field("Search tokens", "Search")
        self.search.setClearButtonEnabled(True)
        self.search.setMaximumWidth(220)
        self.shown = Choice("Show", "Which tokens to list", [(name, (name, "")) for name in FILTERS], self._filter)
        self.ranking = Choice("Order", "Let the model choose what to listen to first", _ORDERS, self._rank)
        self.ranking.setMinimumContentsLength(15)
        self.count = squeezable(text(role="muted"))
        self.switches = row(spacing=0)
        self.add_view(self.table, "table", "Table")
        self.add_view(self.gallery, "view-grid-outline", "Gallery of spectrograms")
        self.bar = row(self.search, self.shown, self.ranking, (self.count, 1), self.switches, margin=4)
        self.setLayout(column(self.bar, (self.views, 1), spacing=0))
        self.setFocusProxy(self.table)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.setFocus)
        self.table.picked.connect(self._picked)
        for signal in (self._measurer.measured, state.contents_changed, state.suggestions_changed):
            signal.connect(self.table.viewport().update)
        state.suggestions_changed.connect(lambda: self.ranking.value is most_useful and listing.rerank_rest())
        state.project_changed.connect(self.reset)
        self.follow(self._list, listing.changed)
        self.follow(self._mark, state.selection_changed)
        self.follow(self._offer_classes, state.contents_changed)

    def add_view(self, view: QWidget, icon: str, name: str) -> Tool:
        def show() -> None:
            self.views.setCurrentWidget(view)
            self.setFocusProxy(view)
            view.setFocus()

        self.views.addWidget(view)
        switch = Tool(icon, name, show, checkable=True)
        switch.setAutoExclusive(True)
        switch.setChecked(view is self.table)
        self.switches.addWidget(switch)
        return switch

    def reset(self) -> None:
        self.search.clear()
        self.shown.setCurrentIndex(0)
        self.ranking.setCurrentIndex(0)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def show_class(self, name: str) -> None:
        self.shown.choose(("", name))

    def _offer_classes(self) -> None:
        before = self.shown.value
        classes = [(f"Class: {each.name}", ("", each.name)) for each in self.state.contents.class_list()]
        self.shown.set_options([*((name, (name, "")) for name in FILTERS), *classes])
        if self.shown.value != before:
            self._filter()

    def _filter(self) -> None:
        name, label = self.shown.value
        state = self.state
        test = FILTERS[name] if name else lambda token: label in (token.label, state.proposal(token)[0])
        self.listing.filter(test, self.search.text())

    def rank_by(self, ranking: Callable[[State], Order]) -> None:
        if self.ranking.value is ranking:
            self._rank()
        self.ranking.choose(ranking)

    def _rank(self) -> None:
        ranking, header = self.ranking.value, self.table.horizontalHeader()
        with QSignalBlocker(header):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.listing.order(
            ranking(self.state) if ranking else by_time, ranking is most_like, from_top=bool(ranking)
        )

    def _sort(self, position: int, order: Qt.SortOrder) -> None:
        with QSignalBlocker(self.ranking):
            self.ranking.setCurrentIndex(0)
        if position < 0:
            self.listing.order(by_time)
        else:
            key = self._columns[position].key
            self.listing.order(
                by_column(self.state, key, order == Qt.SortOrder.DescendingOrder), isinstance(key, str)
            )

    def _list(self) -> None:
        no_tokens = "No tokens yet. Press Find sounds, or drag over a sound and press Ctrl+B."
        self.table.empty = "No token matches the filter." if self.state.contents.tokens else no_tokens
        self.table.set_rows(self.listing.ids)
        self._mark()

    def _mark(self) -> None:
        positions, token = self.listing.positions, self.state.token
        if self.table.rows is self.listing.ids and self.table.selected() != self.state.selection:
            self.table.mark(
                [positions[each] for each in self.state.selection if each in positions],
                positions.get(token.id if token else 0),
            )
        listed, total, selected = len(positions), len(self.state.contents.tokens), len(self.state.selection)
        words = f"{listed:,} of " * (listed != total) + counted(total, "token")
        self.count.setText(words + f" · {selected:,} selected" * (selected > 1))

    def _picked(self) -> None:
        ids = self.table.selected()
        self.state.select(ids, self.table.current if self.table.current in ids else None, play=len(ids) == 1)
