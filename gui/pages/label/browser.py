"""The listed tokens as a table or a gallery, with their filters."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from ....core.common.words import counted
from ....core.dataset.token import Token
from ....core.project.contents import Contents
from ...state import State
from ...widgets.controls import Choice, Tool, column, field, row, squeezable, text
from ...widgets.table import Table
from ..page import Pane
from .columns import Measurer, token_columns
from .gallery import Gallery
from .listing import (
    FILTERS,
    FINDS,
    Listing,
    Order,
    by_column,
    by_time,
    most_confident,
    most_doubtful,
    most_like,
    most_useful,
)

_RANKINGS = [
    ("In order of time", None),
    ("Best first", most_confident),
    ("Most useful next", most_useful),
    ("Most like this one", most_like),
    ("Probably wrong", most_doubtful),
]
_NO_COLUMN = -1  # Qt's sort column when the table is not sorted by any


class _Subset(NamedTuple):
    """Which tokens to list: those that pass one of `FILTERS`, or those labelled or proposed as a class."""

    filter_name: str = ""
    class_name: str = ""


_FILTER_OPTIONS = [(name, _Subset(filter_name=name)) for name in FILTERS]


class Browser(Pane):
    """Shows the listing as a table or a gallery, under the controls that search, filter and order it."""

    def __init__(self, state: State, listing: Listing) -> None:
        super().__init__(state)
        self.listing = listing
        self._measurer = Measurer(state)
        self._columns = token_columns(state, self._measurer)
        self.table: Table[int] = Table("Tokens", [each.column for each in self._columns], many=True)
        self.gallery = Gallery(state, listing)
        self.views = QStackedWidget()
        self.search = field("Search tokens", "Search")
        self.search.setClearButtonEnabled(True)
        self.search.setMaximumWidth(220)
        self.shown = Choice("Show", "Which tokens to list", _FILTER_OPTIONS, self._filter)
        self.ranking = Choice("Order", "Let the model choose what to listen to first", _RANKINGS, self._rank)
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
        self._clear_sort_indicator()
        self._connect_signals()

    def _connect_signals(self) -> None:
        state = self.state
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort_by_column)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.setFocus)
        self.table.picked.connect(self._select_picked_rows)
        for signal in (self._measurer.measured, state.contents_changed, state.learning.guesses_changed):
            signal.connect(self.table.viewport().update)
        state.learning.guesses_changed.connect(self._rerank_if_by_usefulness)
        state.project_changed.connect(self.reset)
        self.follow(self._show_listing, self.listing.changed)
        self.follow(self._show_selection, state.selection_changed)
        self.follow(self._offer_classes, state.contents_changed)

    def add_view(self, view: QWidget, icon: str, name: str) -> Tool:
        """Add a way to show the listing, and return the button that switches to it."""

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
        """List all tokens, in order of time."""
        self.search.clear()
        self.shown.setCurrentIndex(0)
        self.ranking.setCurrentIndex(0)
        self._clear_sort_indicator()

    # Filtering

    def show_class(self, name: str) -> None:
        """List only the tokens that are labelled or proposed as a class."""
        self.shown.choose(_Subset(class_name=name))

    def show_finds(self) -> None:
        """List what "Find more like these" proposes, best first, and leave the selection as it is."""
        self.search.clear()
        self.shown.choose(_Subset(filter_name=FINDS))
        with QSignalBlocker(self.ranking), QSignalBlocker(self.table.horizontalHeader()):
            self.ranking.choose(most_confident)
            self._clear_sort_indicator()
        self.listing.order(most_confident(self.state))

    def _offer_classes(self) -> None:
        before = self.shown.value
        names = [sound_class.name for sound_class in self.state.contents.class_list()]
        class_options = [(f"Class: {name}", _Subset(class_name=name)) for name in names]
        self.shown.set_options([*_FILTER_OPTIONS, *class_options])
        if self.shown.value != before:  # the chosen class has gone
            self._filter()

    def _filter(self) -> None:
        filter_name, class_name = self.shown.value
        state = self.state

        def is_of_class(token: Token, _contents: Contents) -> bool:
            proposed, _ = state.proposed_class(token)
            return class_name in (token.label, proposed)

        test = FILTERS[filter_name] if filter_name else is_of_class
        self.listing.filter(test, self.search.text())

    # Ordering. A ranking and a sorted column exclude each other.

    def rank_by(self, ranking: Callable[[State], Order]) -> None:
        """Choose a ranking, or apply it afresh if it is chosen already."""
        if self.ranking.value is ranking:
            self._rank()
        else:
            self.ranking.choose(ranking)

    def _rank(self) -> None:
        with QSignalBlocker(self.table.horizontalHeader()):
            self._clear_sort_indicator()
        ranking = self.ranking.value
        if ranking is None:
            self.listing.order(by_time)
        else:
            self.listing.order(ranking(self.state), slow=ranking is most_like, from_top=True)

    def _rerank_if_by_usefulness(self) -> None:
        if self.ranking.value is most_useful:
            self.listing.rerank_rest()

    def _sort_by_column(self, position: int, direction: Qt.SortOrder) -> None:
        with QSignalBlocker(self.ranking):
            self.ranking.setCurrentIndex(0)
        if position == _NO_COLUMN:
            self.listing.order(by_time)
            return
        key = self._columns[position].sort_key
        descending = direction == Qt.SortOrder.DescendingOrder
        needs_measuring = isinstance(key, str)
        self.listing.order(by_column(self.state, key, descending), slow=needs_measuring)

    def _clear_sort_indicator(self) -> None:
        self.table.horizontalHeader().setSortIndicator(_NO_COLUMN, Qt.SortOrder.AscendingOrder)

    # The table and the count

    def _show_listing(self) -> None:
        if self.listing.lists_finds:
            self.table.empty = "The sounds that are most like your labelled ones will be listed here."
        elif self.state.contents.sounds:
            self.table.empty = "No token matches the filter."
        else:
            self.table.empty = "No tokens yet. Press Find sounds, or drag over a sound and press Ctrl+B."
        self.table.set_rows(self.listing.ids)
        self._show_selection()

    def _show_selection(self) -> None:
        selection = self.state.selection
        table_is_up_to_date = self.table.rows is self.listing.ids
        if table_is_up_to_date and self.table.selected() != selection:
            positions = self.listing.positions
            token = self.state.token
            selected_rows = [positions[token_id] for token_id in selection if token_id in positions]
            current_row = positions.get(token.id) if token else None
            self.table.mark(selected_rows, current_row)
        self.count.setText(self._count_text())

    def _count_text(self) -> str:
        """Return a summary such as "20 of 300 sounds · 4 selected"."""
        listed = len(self.listing.positions)
        total = len(self.state.contents.sounds)
        selected = len(self.state.selection)
        words = counted(total, "sound")
        if listed != total:
            words = f"{listed:,} of {words}"
        if selected > 1:
            words += f" · {selected:,} selected"
        return words

    def _select_picked_rows(self) -> None:
        ids = self.table.selected()
        current = self.table.current if self.table.current in ids else None
        self.state.select(ids, current, play=len(ids) == 1)
