"""The list of keys that F1 shows."""

from PySide6.QtWidgets import QWidget

from . import dialogs
from .widgets.table import Column, Table

KEYS = [
    ("Space", "Play or stop"),
    ("Up, Down", "Previous or next token"),
    ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
    ("Alt+1 to Alt+6", "Go to a page"),
    ("Esc", "Stop, close or dismiss"),
    ("F1", "This list"),
    ("Label page", ""),
    ("1 to 9", "Label, advance and play the next token"),
    ("/", "Find any class by name, or make a new one"),
    ("0, B", "Clear the label; mark as background"),
    ("Enter, A", "Accept the proposal; accept every span proposed in this recording"),
    ("Shift+A", "Accept every proposal above a confidence"),
    ("U, K, W", "Order by most useful next; by likeness to this one; by probably wrong"),
    ("Delete", "Delete the selected tokens"),
    ("R", "Start or stop recording"),
    ("F", "Find sounds: Left and Right set the sensitivity, Enter proposes"),
    ("L", "Loop"),
    ("Left, Right", "Move the cursor; with Shift, select"),
    ("Ctrl+B", "Make a token of the selection"),
    ("[, ]", "Start or end the token at the cursor"),
    ("S, M", "Split at the cursor; merge"),
    ("N, G", "Set the note; set the group"),
    ("Ctrl+A", "Select every listed token"),
    ("+, −, Ctrl+wheel", "Zoom in time"),
    ("Ctrl+Up, Ctrl+Down", "Zoom in frequency"),
    ("Ctrl+E, Ctrl+F", "Zoom to the selection; fit the recording"),
    ("Page Up, Page Down", "Scroll by a screen"),
    ("Analyse page", ""),
    ("Left, Right", "Move the frame cursor; with Shift, by ten frames"),
    ("P", "Pin this token, to overlay it on others"),
    ("Vocoder page", ""),
    ("V, or 1, 2, 3", "Switch between original, LPC and LPC/VQ, even in mid-play"),
    ("Train page", ""),
    ("Ctrl+T", "Train"),
    ("Live page", ""),
    ("R", "Start or stop listening"),
    ("1 to 9, Enter, B", "Correct the selected event; confirm it; mark it as background"),
    ("F11", "Full screen"),
]


def show_keys(parent: QWidget) -> None:
    table = Table("Keys", [Column("Key", lambda key: key[0], 190), Column("What it does", lambda key: key[1])])
    table.set_rows(KEYS)
    table.setMinimumSize(680, 520)
    dialogs.ask(parent, "Keys", [table])
