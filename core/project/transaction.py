"""An edit in the making: the rows that one transaction will write."""

from collections import Counter, defaultdict
from typing import TypeVar

from ..common import limits
from ..common.errors import EarmarkError
from ..dataset.token import Token
from .contents import PALETTE, TABLE_OF_TYPE, Changes, Contents, Row, SoundClass

R = TypeVar("R", bound=Row)

_CLASS_KEYS = "123456789"


class Edit:
    """Collects changes. `contents` is the project as it stood before, and does not show them."""

    def __init__(self, contents: Contents, last_ids: dict[str, int]) -> None:
        self.contents = contents
        self.changes: Changes = defaultdict(dict)
        self._last_ids = last_ids
        self._classes = {sound_class.name: sound_class for sound_class in contents.classes.values()}

    def add(self, row: R) -> R:
        """Add a row under a new id, and return it with that id."""
        table = TABLE_OF_TYPE[type(row)]
        # A proposal keeps its id when it becomes a token, so the two tables never give out the same one.
        sharing = ["tokens", "proposals"] if table in ("tokens", "proposals") else [table]
        new_id = max(self._last_ids.get(name, 0) for name in sharing) + 1
        self._last_ids[table] = new_id
        return self.put(row._replace(id=new_id))  # pyright: ignore[reportReturnType]

    def put(self, row: R) -> R:
        """Write a row under its own id. A token's label becomes a class if it is not one yet."""
        if isinstance(row, SoundClass):
            self._classes[row.name] = row
        elif isinstance(row, Token) and row.label:
            self.ensure_class(row.label)
        self.changes[TABLE_OF_TYPE[type(row)]][row.id] = row
        return row

    def remove(self, row: Row) -> None:
        self.changes[TABLE_OF_TYPE[type(row)]][row.id] = None

    def remove_proposal(self, sound_id: int) -> None:
        """Remove the proposal with this id, if there is one."""
        self.changes["proposals"][sound_id] = None

    def ensure_class(self, name: str) -> SoundClass:
        """Return the class of this name. A new one gets the least used colour and the first free key."""
        if name in self._classes:
            return self._classes[name]
        if len(self._classes) >= limits.CLASSES:
            raise EarmarkError(f"a project holds at most {limits.CLASSES:,} classes")
        colour_uses = Counter(sound_class.colour for sound_class in self._classes.values())
        colour = min(PALETTE, key=lambda colour: colour_uses[colour])
        used_keys = {sound_class.key for sound_class in self._classes.values()}
        key = next((digit for digit in _CLASS_KEYS if digit not in used_keys), "")
        return self.add(SoundClass(name, colour, key))
