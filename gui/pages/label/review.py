"""The bar for going through what "Find more like these" proposes."""

from collections.abc import Sequence

from ....core.dataset.token import Token
from ....core.labelling.finding_more import FINDS_IN_A_ROUND, recordings_to_search
from ....core.labelling.finds import Shortlist, is_find, offer, waiting_finds, withdraw_finds
from ...state import State
from ...state.finding import Finding
from ...widgets.controls import Choice, Tool, button, disable_because, row, squeezable, text
from ..page import Pane
from .browser import Browser
from .token_actions import TokenActions
from .viewer import Viewer

_ALL_CLASSES = ("All classes", None)
_HELD_AHEAD = 2  # the operator may reach so many more finds while new ones are being written


class ReviewBar(Pane):
    """Starts the search, and brings in each round's finds without moving what the operator is looking at."""

    def __init__(
        self, state: State, finding: Finding, browser: Browser, viewer: Viewer, actions: TokenActions
    ) -> None:
        super().__init__(state)
        self._finding = finding
        self._browser = browser
        self._listing = browser.listing
        self._viewer = viewer
        self._waiting: list[int] = []
        self._shortlist: Shortlist | None = None  # one that has not been offered yet
        self._deleted: dict[int, Token] = {}  # finds that were neither accepted nor rejected, and must not return
        self._selection_while_idle: Sequence[int] | None = None
        self._has_new_finds = False
        self.sought = Choice("Look for", "Which class to find more of", [_ALL_CLASSES], self.find_more)
        self.status = squeezable(text(role="muted"))
        self._show_new = button("Show new finds", "A newer round has ended", self._offer)
        self._accept = button("Accept (Enter)", "Accept the selected finds, and play the next", actions.accept)
        self._reject = button(
            "Reject (X)", "They are none of your classes. The next round learns from that.", actions.reject
        )
        close = Tool("close", "Stop finding more, and remove the finds that are left", self.stop)
        other_class = text("Another class: its digit", "muted")
        parts = self.sought, (self.status, 1), self._show_new, other_class, self._accept, self._reject, close
        self.setLayout(row(*parts, margin=4))
        self.hide()
        actions.deleting.connect(self._remember_deleted)
        finding.changed.connect(self._show_status)
        finding.shortlisted.connect(self._take_shortlist)
        state.contents_changed.connect(self._follow_contents)
        state.selection_changed.connect(self._follow_selection)
        state.project_closing.connect(self._forget)
        self._listing.changed.connect(self._go_to_best_if_idle)

    def find_more(self) -> None:
        """Start a round now, and list its finds."""
        contents = self.state.contents
        if not any(token.label for token in contents.tokens.values()):
            self.state.tell("Label a sound first: drag over it, press / and type a class.")
            return
        if not recordings_to_search(contents):
            self.state.tell("There is nothing to search: every recording is checked, or is one labelled clip.")
            return
        self._shortlist = None
        self._selection_while_idle = self.state.selection
        self._has_new_finds = True
        self._finding.search(self.sought.value)
        self._follow_contents()
        self._browser.show_finds()

    def find_more_of(self, name: str) -> None:
        self._offer_classes()
        if self.sought.value == name:
            self.find_more()
        else:
            self.sought.choose(name)

    def stop(self) -> None:
        self._forget()
        self._finding.stop_searching()
        self.state.edit(withdraw_finds)
        self._browser.reset()

    def _forget(self) -> None:
        self._shortlist = None
        self._deleted = {}
        self._waiting = []
        self._selection_while_idle = None
        self.sought.set_options([_ALL_CLASSES])

    def _remember_deleted(self) -> None:
        contents = self.state.contents
        for sound_id in self.state.selection:
            if is_find(contents, sound_id):
                self._deleted[sound_id] = contents.sounds[sound_id]

    # Bringing in new finds

    def _take_shortlist(self, shortlist: Shortlist) -> None:
        self._shortlist = shortlist
        self._offer_unless_busy()
        self._show_status()

    def _offer_unless_busy(self) -> None:
        """Tiles must not change while the operator is choosing among them, or unseen ones would be accepted."""
        is_choosing = self._browser.gallery.isVisible() or len(self.state.selection) > 1
        if not (is_choosing and self._listing.lists_finds and self._waiting):
            self._offer()

    def _offer(self) -> None:
        shortlist = self._shortlist
        if shortlist is None:
            return
        self._shortlist = None
        held = {*self.state.selection, *self._listing.finds_ahead()[:_HELD_AHEAD]}
        sounds = self.state.contents.sounds
        deleted = [sound for sound_id, sound in self._deleted.items() if sound_id not in sounds]
        self.state.edit(lambda project: offer(project, shortlist, FINDS_IN_A_ROUND, held, deleted), self._list_new)

    def _list_new(self, _ids: list[int]) -> None:
        self._has_new_finds = True
        if self._listing.lists_finds:
            self._listing.rebuild_from_best()
        self._show_status()

    def _go_to_best_if_idle(self) -> None:
        """Play the best find if the operator has been waiting for one, and has not turned to something else."""
        if not (self._has_new_finds and self._listing.is_up_to_date and self._listing.lists_finds):
            return
        self._has_new_finds = False
        is_idle = self.state.selection is self._selection_while_idle and not self._viewer.marked.selection
        token = self.state.token
        is_at_a_find = token is not None and token.id in self._waiting
        if is_idle and self.isVisible() and self._waiting and not is_at_a_find:
            self.state.select(self._waiting[:1], play=True)

    # Following the project

    def _follow_contents(self) -> None:
        if not self._finding.is_searching:
            return
        contents = self.state.contents
        if not any(token.label for token in contents.tokens.values()):
            self.stop()
            return
        had_finds = bool(self._waiting)
        self._waiting = waiting_finds(contents)
        sought = self.sought.value
        self._offer_classes()
        if self.sought.value != sought:  # that class has been renamed or deleted
            self._finding.search(None)
        if had_finds and not self._waiting:
            self._selection_while_idle = self.state.selection
            self._offer()
            self._finding.hurry()
        self._show_status()

    def _follow_selection(self) -> None:
        if self._finding.is_searching:
            self._offer_unless_busy()
            self._show_status()

    def _offer_classes(self) -> None:
        names = [sound_class.name for sound_class in self.state.contents.class_list()]
        self.sought.set_options([_ALL_CLASSES, *((name, name) for name in names)])

    def _show_status(self) -> None:
        self.setVisible(self._finding.is_searching)
        self.status.setText(self._status_text())
        self._show_new.setVisible(self._shortlist is not None)
        has_choice = not set(self._waiting).isdisjoint(self.state.selection)
        for widget in (self._accept, self._reject):
            disable_because(widget, "" if has_choice else "Select a find first")

    def _status_text(self) -> str:
        finding = self._finding
        count = f"{len(self._waiting)} to review"
        if finding.is_paused:
            return f"{count} · paused; Shift+F goes on"
        if finding.is_working:
            return f"{count} · learning from your answers…" if self._waiting else "Looking for more…"
        if self._waiting or finding.has_work_pending or self.state.edit_lane.is_busy:
            return count
        return "Nothing more was found. Label another example."
