"""What a project holds at one moment. A snapshot never changes, so any thread may keep one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..dataset.recording import Recording
from ..dataset.token import Token

# Okabe and Ito's colours, then Paul Tol's: told apart with the common kinds of colour blindness.
PALETTE = (
    "#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "#0072B2", "#DDCC77", "#AA4499", "#44AA99",
    "#999933", "#EE8866", "#7766CC", "#CC6677", "#88CCEE", "#BBCC33", "#FFAABB",
)  # fmt: skip


class SoundClass(NamedTuple):
    name: str
    colour: str
    key: str
    """The digit that gives this label, or empty."""
    id: int = 0


class Imported(NamedTuple):
    """A token as it once arrived. It stays when the token is changed or deleted, so it arrives only once."""

    recording: int
    signature: str
    id: int = 0


Row = Recording | SoundClass | Token | Imported
TABLES: dict[type, str] = {Recording: "recordings", SoundClass: "classes", Token: "tokens", Imported: "imported"}


@dataclass(frozen=True, eq=False)
class Contents:
    """Each table maps ids to rows."""

    recordings: Mapping[int, Recording] = field(default_factory=dict)
    classes: Mapping[int, SoundClass] = field(default_factory=dict)
    tokens: Mapping[int, Token] = field(default_factory=dict)
    imported: Mapping[int, Imported] = field(default_factory=dict)

    def token_list(self) -> list[Token]:
        """In the order of their making, which undo does not disturb."""
        return [self.tokens[token_id] for token_id in sorted(self.tokens)]

    def recording_list(self) -> list[Recording]:
        return [recording for _, recording in sorted(self.recordings.items()) if recording.storage != "removed"]

    def class_list(self) -> list[SoundClass]:
        return [sound_class for _, sound_class in sorted(self.classes.items())]

    def class_named(self, name: str) -> SoundClass | None:
        return next((found for found in self.classes.values() if found.name == name), None)
