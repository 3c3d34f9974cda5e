"""What a project holds at one moment. A snapshot never changes, so any thread may keep one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..common.errors import EarmarkError
from ..dataset.checked import CheckedStretch, without_spans
from ..dataset.proposal import Proposal
from ..dataset.recording import Recording
from ..dataset.token import Token

# Okabe and Ito's colours, then Paul Tol's: they can be told apart with the common kinds of colour blindness.
PALETTE = (
    "#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "#0072B2", "#DDCC77", "#AA4499", "#44AA99",
    "#999933", "#EE8866", "#7766CC", "#CC6677", "#88CCEE", "#BBCC33", "#FFAABB",
)  # fmt: skip


class SoundClass(NamedTuple):
    name: str
    colour: str
    key: str
    """The digit that gives this label, or an empty string."""
    id: int = 0


class ImportMark(NamedTuple):
    """A record that something was once imported. It outlives the token, so that a second import adds nothing."""

    recording_id: int
    signature: str
    id: int = 0


Row = Recording | SoundClass | Token | Proposal | CheckedStretch | ImportMark
TABLE_OF_TYPE: dict[type, str] = {
    Recording: "recordings",
    SoundClass: "classes",
    Token: "tokens",
    Proposal: "proposals",
    CheckedStretch: "checked",
    ImportMark: "imported",
}
_TABLES_WITH_RECORDINGS = ["tokens", "proposals", "checked"]

Changes = dict[str, dict[int, Any]]
"""For each table's name and row's id: the new row, or None to delete it."""


@dataclass(frozen=True, eq=False)
class Contents:
    """Each table maps ids to rows."""

    recordings: Mapping[int, Recording] = field(default_factory=dict)
    classes: Mapping[int, SoundClass] = field(default_factory=dict)
    tokens: Mapping[int, Token] = field(default_factory=dict)
    """What the operator has accepted."""
    proposals: Mapping[int, Proposal] = field(default_factory=dict)
    """What has been suggested. Tokens and proposals share one sequence of ids."""
    checked: Mapping[int, CheckedStretch] = field(default_factory=dict)
    imported: Mapping[int, ImportMark] = field(default_factory=dict)
    sounds: Mapping[int, Token] = field(default_factory=dict)
    """All that can be listed and played: the tokens, and each proposed span as the token that it would become."""

    def token_list(self) -> list[Token]:
        """Return the tokens in the order in which they were made."""
        return [self.tokens[token_id] for token_id in sorted(self.tokens)]

    def sound_list(self) -> list[Token]:
        """Return the tokens and the proposed spans, in the order in which they were made."""
        return [self.sounds[sound_id] for sound_id in sorted(self.sounds)]

    def recording_list(self) -> list[Recording]:
        """Return the recordings that have not been removed, in the order in which they were added."""
        return [recording for _, recording in sorted(self.recordings.items()) if recording.storage != "removed"]

    def class_list(self) -> list[SoundClass]:
        return [sound_class for _, sound_class in sorted(self.classes.items())]

    @cached_property
    def class_names(self) -> frozenset[str]:
        return frozenset(sound_class.name for sound_class in self.classes.values())

    def class_named(self, name: str) -> SoundClass | None:
        return next((found for found in self.classes.values() if found.name == name), None)

    def is_proposed_span(self, sound_id: int) -> bool:
        """Whether this id is a span that has been proposed but not accepted."""
        return sound_id in self.proposals and sound_id not in self.tokens

    def decided_stretches(self) -> list[CheckedStretch]:
        """Return the checked stretches in order, less the spans of proposals and unlabelled tokens.

        Those spans are undecided: they may yet turn out to be one of the classes.
        """
        if not self.checked:
            return []
        stretches = sorted(self.checked.values(), key=lambda stretch: (stretch.recording.id, stretch.start))
        undecided = [sound for sound in self.sounds.values() if self._is_undecided(sound)]
        return without_spans(stretches, undecided)

    def checked_shares(self) -> dict[int, float]:
        """Return, by id, the share from 0 to 1 that is marked as checked of each recording that has any."""
        shares: dict[int, float] = {}
        for stretch in self.checked.values():
            recording = stretch.recording
            share = shares.get(recording.id, 0) + stretch.duration / recording.duration
            shares[recording.id] = min(share, 1)
        return shares

    def ids_with_labelled_spans(self) -> set[int]:
        """Return the ids of the recordings that have a labelled token which is not the whole recording."""
        return {
            token.recording.id for token in self.tokens.values() if token.label and not token.is_whole_recording
        }

    def _is_undecided(self, sound: Token) -> bool:
        if sound.is_decided:
            return False
        # A short file gets this token on import. One whose label was cleared has the origin "ear" instead.
        is_placeholder = sound.is_whole_recording and sound.origin == "imported"
        return sound.id in self.proposals or not is_placeholder

    def table(self, name: str) -> Mapping[int, Any]:
        return getattr(self, name)

    def with_changes(self, changes: Changes) -> "Contents":
        """Return the snapshot that follows. Tables that do not change are shared with this one."""
        tables = {name: self.table(name) for name in TABLE_OF_TYPE.values()}
        for name, rows in changes.items():
            tables[name] = _updated(tables[name], rows)

        # Rows hold their recording itself, so a change to a recording must reach all of its rows.
        touched: dict[str, list[int]] = {}
        for name in _TABLES_WITH_RECORDINGS:
            changed_ids = list(changes.get(name, {}))
            ids_to_check = tables[name] if "recordings" in changes else changed_ids
            renewed = _with_current_recordings(tables[name], ids_to_check, tables["recordings"])
            tables[name] = _updated(tables[name], renewed)
            touched[name] = changed_ids + list(renewed)

        sounds = {}
        for sound_id in touched["tokens"] + touched["proposals"]:
            sounds[sound_id] = _sound(sound_id, tables["tokens"], tables["proposals"])
        return Contents(**tables, sounds=_updated(self.sounds, sounds))


def _updated(table: Mapping[int, Any], rows: Mapping[int, Any]) -> Mapping[int, Any]:
    if not rows:
        return table
    updated = {**table, **rows}
    for row_id, row in rows.items():
        if row is None:
            del updated[row_id]
    return updated


def _with_current_recordings(
    table: Mapping[int, Any], ids: Iterable[int], recordings: Mapping[int, Recording]
) -> dict[int, Any]:
    """Return new versions of those rows that hold an outdated version of their recording."""
    renewed = {}
    for row_id in ids:
        row = table.get(row_id)
        if row is None:
            continue
        current = recordings.get(row.recording.id)
        if current is None:
            raise EarmarkError(f"{row.recording.name}: is no longer in the project")
        if current is not row.recording:
            renewed[row_id] = row._replace(recording=current)
    return renewed


def _sound(sound_id: int, tokens: Mapping[int, Token], proposals: Mapping[int, Proposal]) -> Token | None:
    if sound_id in tokens:
        return tokens[sound_id]
    if sound_id in proposals:
        return proposals[sound_id].as_token()
    return None
