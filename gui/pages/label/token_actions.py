"""What the keys of the Label page do to tokens."""

from collections.abc import Callable

from ....core.common.words import counted
from ....core.dataset.token import Token
from ....core.project import edits
from ....core.project.project import Project
from ... import dialogs
from ...state import State
from .listing import Listing
from .viewer import Viewer


class TokenActions:
    def __init__(self, state: State, viewer: Viewer, listing: Listing) -> None:
        self._state, self._viewer, self._listing = state, viewer, listing

    def step(self, direction: int) -> None:
        if token_id := self._listing.neighbour(direction):
            self._state.select([token_id], play=True)

    def select_all(self) -> None:
        token = self._state.token
        self._state.select(self._listing.ids, token.id if token and token.id in self._listing.positions else None)

    def _change_and_advance(self, change: Callable[[Project, list[int]], object], or_back: bool = False) -> None:
        """The next token is drawn and played at once, while the edit is still on its way to the disk."""
        if ids := list(self._state.selection):
            chosen = set(ids)
            following = self._listing.neighbour(1, chosen) or (or_back and self._listing.neighbour(-1, chosen))
            if following:
                self._state.select([following], play=True)
            self._state.edit(lambda project: change(project, ids))

    def label(self, name: str) -> None:
        """A selected stretch becomes a token with this label; otherwise the selected tokens get it."""
        if stretch := self._viewer.marked.selection:
            self._add(stretch._replace(label=name))
        else:
            self._change_and_advance(lambda project, ids: edits.set_label(project, ids, name))

    def label_by_key(self, key: str) -> None:
        if found := next((each for each in self._state.contents.classes.values() if each.key == key), None):
            self.label(found.name)
        else:
            self._state.tell(f"No class has the key {key}. Press / to type a class.")

    def clear_label(self) -> None:
        ids = self._state.selection
        self._state.edit(lambda project: edits.set_label(project, ids, ""))

    def background(self) -> None:
        if stretch := self._viewer.marked.selection:
            self._add(stretch._replace(status="background"))
        else:
            self._change_and_advance(edits.mark_background)

    def delete(self) -> None:
        self._state.playback.stop()
        self._change_and_advance(edits.delete_tokens, or_back=True)

    def accept(self) -> None:
        labels = self._proposals(self._selected())
        heard = len(labels) == 1
        self._change_and_advance(lambda project, _: edits.accept(project, labels, heard))

    def accept_recording(self) -> None:
        """Every proposed span of the recording in view. A take's own class counts as heard: the operator made it."""
        shown = self._viewer.recording
        tokens = [
            t
            for t in self._state.contents.tokens.values()
            if (t.status == "proposed" or t.proposal) and shown and t.recording.id == shown.id
        ]
        labels = {token.id: token.proposal for token in tokens}
        heard = all(token.confidence is None for token in tokens)
        self._state.edit(
            lambda project: edits.accept(project, labels, heard),
            lambda _: self._state.tell(f"Accepted {counted(len(labels), 'proposal')}."),
        )

    def _selected(self) -> list[Token]:
        return list(filter(None, map(self._state.contents.tokens.get, self._state.selection)))

    def _proposals(self, tokens: list[Token]) -> dict[int, str]:
        return {token.id: self._state.proposal(token)[0] for token in tokens}

    def from_selection(self) -> None:
        if stretch := self._viewer.marked.selection:
            self._add(stretch)
        else:
            self._state.tell("Drag over a sound first, or select it with Shift and the arrow keys.")

    def _add(self, token: Token) -> None:
        self._viewer.place_cursor(None)
        self._state.edit(
            lambda project: edits.add_token(project, token), lambda added: self._state.select([added])
        )

    def move_edge(self, edge: str) -> None:
        token, cursor = self._state.token, self._viewer.marked.cursor
        if token and cursor is not None and token in self._viewer.marked.tokens:
            moved = token._replace(start=cursor) if edge == "start" else token._replace(end=cursor)
            self._state.edit(lambda project: edits.reshape_token(project, moved))

    def split(self) -> None:
        if token := self._state.token:
            cursor = self._viewer.marked.cursor
            self._state.edit(
                lambda p: edits.split_token(p, token.id, -1 if cursor is None else cursor),
                lambda ids: self._state.select(ids[:1]),
            )

    def merge(self) -> None:
        """The selected tokens, or else the current one and the next."""
        ids = list(self._state.selection)
        if len(ids) == 1 and (following := self._listing.neighbour(1)):
            ids.append(following)
        self._state.edit(lambda project: edits.merge_tokens(project, ids), self._state.select)

    def write(self, name: str) -> None:
        """Ask for the note or the group of the selected tokens."""
        token, ids = self._state.token, self._state.selection
        if token:
            title = f"Set the {name} of {counted(len(ids), 'token')}"
            words = dialogs.ask_text(self._viewer, title, f"{name.title()}:", getattr(token, name))
            if words is not None:
                self._state.edit(
                    lambda p: edits.change_tokens(p, f"Set the {name} of", ids, **{name: words.strip()})
                )
