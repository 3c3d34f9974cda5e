"""The list of keys that F1 shows."""

from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from . import dialogs
from .widgets.table import Column, Table


class KeyHelp(NamedTuple):
    """One row of the list. A row with no effect is a heading, and `keys` then names a page."""

    keys: str
    effect: str = ""


KEYS = [
    KeyHelp("Space", "Play or stop"),
    KeyHelp("Up, Down", "Previous or next token"),
    KeyHelp("Ctrl+Z, Ctrl+Y", "Undo, redo"),
    KeyHelp("Alt+1 to Alt+6", "Go to a page"),
    KeyHelp("Esc", "Stop, close or dismiss"),
    KeyHelp("F1", "This list"),
    KeyHelp("Label page"),
    KeyHelp("1 to 9", "Label, advance and play the next token"),
    KeyHelp("/", "Find any class by name, or make a new one"),
    KeyHelp("0, B", "Clear the label; mark as background"),
    KeyHelp("Enter, A", "Accept the proposal; accept every span proposed in this recording"),
    KeyHelp("X", "Reject the proposal: it is none of the classes"),
    KeyHelp("Shift+F", "Find more sounds like the labelled ones, in every recording"),
    KeyHelp("Shift+A", "Accept every proposal above a confidence"),
    KeyHelp("U, K, W", "Order by most useful next; by likeness to this one; by probably wrong"),
    KeyHelp("Delete", "Delete the selected tokens"),
    KeyHelp("C, Shift+C", "Mark or unmark as checked: the stretch in view; the whole recording"),
    KeyHelp("R", "Start or stop recording"),
    KeyHelp("F", "Find sounds: Left and Right set the sensitivity, Enter proposes"),
    KeyHelp("L", "Loop"),
    KeyHelp("Left, Right", "Move the cursor; with Shift, select"),
    KeyHelp("Ctrl+B", "Make a token of the selection"),
    KeyHelp("[, ]", "Start or end the token at the cursor"),
    KeyHelp("S, M", "Split at the cursor; merge"),
    KeyHelp("N, G", "Set the note; set the group"),
    KeyHelp("Ctrl+A", "Select every listed token"),
    KeyHelp("+, −, Ctrl+wheel", "Zoom in time"),
    KeyHelp("Ctrl+Up, Ctrl+Down", "Zoom in frequency"),
    KeyHelp("Ctrl+E, Ctrl+F", "Zoom to the selection; fit the recording"),
    KeyHelp("Page Up, Page Down", "Scroll by a screen"),
    KeyHelp("Analyse page"),
    KeyHelp("Left, Right", "Move the frame cursor; with Shift, by ten frames"),
    KeyHelp("P", "Pin this token, to overlay it on others"),
    KeyHelp("Vocoder page"),
    KeyHelp("V, or 1, 2, 3", "Switch between original, LPC and LPC/VQ, even in mid-play"),
    KeyHelp("L", "Loop"),
    KeyHelp("Train page"),
    KeyHelp("Ctrl+T", "Train"),
    KeyHelp("Live page"),
    KeyHelp("R", "Start or stop listening"),
    KeyHelp("1 to 9, Enter, B", "Correct the selected event; confirm it; mark it as background"),
    KeyHelp("F11", "Full screen"),
]


def show_keys(parent: QWidget) -> None:
    """Show the list of keys in a dialog."""
    columns = [Column("Key", lambda row: row.keys, width=190), Column("What it does", lambda row: row.effect)]
    table: Table[KeyHelp] = Table("Keys", columns)
    table.set_rows(KEYS)
    table.setMinimumSize(680, 520)
    dialogs.ask(parent, "Keys", [table])
