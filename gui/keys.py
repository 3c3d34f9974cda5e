"""The list of keys that F1 shows."""

from PySide6.QtWidgets import QWidget

from . import dialogs
from .widgets.table import Column, Table

KEYS = [
    ("Space", "Play or stop"),
    ("L", "Loop"),
    ("Up, Down", "Previous or next token"),
    ("1 to 9", "Label, advance and play the next token"),
    ("/", "Find any class by name, or make a new one"),
    ("0", "Clear the label"),
    ("Delete", "Delete the selected tokens"),
    ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
    ("Ctrl+T", "Train"),
    ("Alt+1 to Alt+6", "Go to a page"),
    ("F1", "This list"),
]


def show_keys(parent: QWidget) -> None:
    table = Table("Keys", [Column("Key", lambda key: key[0], 190), Column("What it does", lambda key: key[1])])
    table.set_rows(KEYS)
    table.setMinimumSize(680, 520)
    dialogs.ask(parent, "Keys", [table])
