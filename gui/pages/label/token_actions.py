"""What the keys of the Label page do to tokens."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QObject, Signal

from ....core.common.words import counted
from ....core.dataset.token import Token
from ....core.labelling import accepting
from ....core.labelling.finds import is_find
from ....core.project import edits
from ....core.project.project import Project
from ... import dialogs
from ...state import State
from .listing import Listing
from .viewer import Viewer


class TokenActions(QObject):
    deleting = Signal()
    """The selected sounds are about to be deleted."""

    def __init__(self, state: State, viewer: Viewer, listing: Listing) -> None:
        super().__init__()
        self._state = state
        self._viewer = viewer
        self._listing = listing

    # Selecting

    def step(self, direction: int) -> None:
        """Select and play the next (1) or the previous (−1) listed token."""
        token_id = self._listing.neighbour(direction)
        if token_id is not None:
            self._state.select([token_id], play=True)

    def select_all(self) -> None:
        token = self._state.token
        current_id = token.id if token and token.id in self._listing.positions else None
        self._state.select(self._listing.ids, current_id)

    # Labelling

    def label(self, name: str) -> None:
        """Make the selected stretch a token with this label; or, if there is none, label the selected tokens."""
        stretch = self._viewer.marked.selection
        if stretch:
            self._add(stretch._replace(label=name))
        else:
            self._change_and_advance(lambda project, ids: edits.set_label(project, ids, name))

    def label_by_key(self, key: str) -> None:
        for sound_class in self._state.contents.classes.values():
            if sound_class.key == key:
                self.label(sound_class.name)
                return
        self._state.tell(f"No class has the key {key}. Press / to type a class.")

    def clear_label(self) -> None:
        ids = self._state.selection
        self._state.edit(lambda project: edits.set_label(project, ids, ""))

    def background(self) -> None:
        """Mark the selected stretch, or else the selected tokens, as background."""
        stretch = self._viewer.marked.selection
        if stretch:
            self._add(stretch._replace(is_background=True))
        else:
            self._change_and_advance(edits.mark_background)

    def delete(self) -> None:
        self._state.playback.stop()
        self.deleting.emit()
        self._change_and_advance(edits.delete_tokens, go_back_at_end=True)

    def accept(self) -> None:
        """Accept what is shown as proposed for the selected tokens."""
        guesses = self._state.learning.guesses
        self._change_and_advance(lambda project, ids: accepting.accept_selected(project, ids, guesses))

    def reject(self) -> None:
        """Say that the selected proposals are none of the classes."""
        contents = self._state.contents
        is_at_a_find = any(is_find(contents, token_id) for token_id in self._state.selection)
        # While the first finds are awaited, what is selected is not listed, and may be a whole recording.
        if is_at_a_find or not self._listing.lists_finds:
            self._change_and_advance(edits.reject)

    def accept_recording(self) -> None:
        """Accept every stored proposal of the recording in view."""
        recording = self._viewer.recording
        if recording:
            self._state.edit(
                lambda project: accepting.accept_recording(project, recording.id),
                lambda count: self._state.tell(f"Accepted {counted(count, 'proposal')}."),
            )

    def _change_and_advance(
        self, change: Callable[[Project, list[int]], object], go_back_at_end: bool = False
    ) -> None:
        """Edit the selected tokens. The next token is drawn and played at once, while the edit goes to the disk."""
        ids = list(self._state.selection)
        if not ids:
            return
        next_id = self._listing.advance_from(set(ids))
        if next_id is None and go_back_at_end and not self._listing.lists_finds:
            next_id = self._listing.neighbour(-1, skipping=set(ids))
        if next_id is not None:
            self._state.select([next_id], play=True)
        self._state.edit(lambda project: change(project, ids))

    # Shaping

    def from_selection(self) -> None:
        """Make an unlabelled token of the selected stretch."""
        stretch = self._viewer.marked.selection
        if stretch:
            self._add(stretch)
        else:
            self._state.tell("Drag over a sound first, or select it with Shift and the arrow keys.")

    def _add(self, token: Token) -> None:
        self._viewer.place_cursor(None)
        self._state.edit(
            lambda project: edits.add_token(project, token), lambda token_id: self._state.select([token_id])
        )

    def move_edge(self, edge: Literal["start", "end"]) -> None:
        """Move one edge of the current token to the cursor, if both are in view."""
        token = self._state.token
        cursor = self._viewer.marked.cursor
        if token is None or cursor is None or token not in self._viewer.marked.tokens:
            return
        moved = token._replace(start=cursor) if edge == "start" else token._replace(end=cursor)
        self._state.edit(lambda project: edits.reshape_token(project, moved))

    def split(self) -> None:
        """Cut the current token in two at the cursor."""
        token = self._state.token
        if token is None:
            return
        cursor = self._viewer.marked.cursor
        at = token.start if cursor is None else cursor  # with no cursor, the edit refuses and says what to do
        self._state.edit(
            lambda project: edits.split_token(project, token.id, at), lambda ids: self._state.select(ids[:1])
        )

    def merge(self) -> None:
        """Merge the selected tokens, or else the current one and the next."""
        ids = list(self._state.selection)
        next_id = self._listing.neighbour(1)
        if len(ids) == 1 and next_id is not None:
            ids.append(next_id)
        self._state.edit(lambda project: edits.merge_tokens(project, ids), self._state.select)

    def annotate(self, field: Literal["note", "group"]) -> None:
        """Ask for the note or the group of the selected tokens."""
        token = self._state.token
        if token is None:
            return
        ids = self._state.selection
        title = f"Set the {field} of {counted(len(ids), 'token')}"
        words = dialogs.ask_text(self._viewer, title, f"{field.title()}:", getattr(token, field))
        if words is not None:
            self._state.edit(lambda project: edits.annotate(project, ids, field, words.strip()))
