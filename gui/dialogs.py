"""Every modal question that the window asks."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QInputDialog, QMessageBox, QWidget

from ..core.audio.reader import AUDIO_SUFFIXES
from ..core.project.formats.labels import LABEL_SUFFIXES
from .widgets.controls import column

_PATTERNS = [f"*{suffix} *{suffix.upper()}" for suffix in sorted(AUDIO_SUFFIXES | LABEL_SUFFIXES)]
SOUNDS = f"Sounds and labels ({' '.join(_PATTERNS)} *.TextGrid);;All files (*)"


def choose_files(parent: QWidget, title: str, kinds: str = SOUNDS) -> list[Path]:
    """Ask for existing files that match the Qt name filter `kinds`. The list is empty if the operator cancels."""
    options = QFileDialog.Option.HideNameFilterDetails
    names, _ = QFileDialog.getOpenFileNames(parent, title, "", kinds, options=options)
    return [Path(name) for name in names]


def choose_file(parent: QWidget, title: str, kinds: str, start: Path | str = "") -> Path | None:
    """Ask for one existing file that matches the Qt name filter `kinds`. Return None if the operator cancels."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start), kinds)
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str, start: Path | str = "") -> Path | None:
    """Ask for an existing folder. Return None if the operator cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return Path(name) if name else None


def choose_target(parent: QWidget, title: str, suggestion: Path | str) -> Path | None:
    """Ask for a file to write, with the same suffix as `suggestion`. Return None if the operator cancels.

    If the returned file exists, the operator has agreed to replace it.
    """
    suffix = Path(suggestion).suffix
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"*{suffix}")
    if not name:
        return None
    if name.lower().endswith(suffix):
        return Path(name)
    # The dialog checked only the name as it was typed, without the suffix.
    path = Path(name + suffix)
    if path.exists() and not confirm(parent, f"Replace {path.name}?"):
        return None
    return path


def confirm(parent: QWidget, question: str) -> bool:
    """Ask a question with Yes and Cancel buttons, and return whether the answer was Yes."""
    box = QMessageBox(QMessageBox.Icon.Question, "Earmark", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
    return box.exec() == QMessageBox.StandardButton.Yes


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    """Ask for a line of text, starting from `text`. Return None if the operator cancels."""
    answer, accepted = QInputDialog.getText(parent, title, prompt, text=text)
    return answer if accepted else None


def ask(parent: QWidget, title: str, widgets: Sequence[QWidget], action: str = "") -> bool:
    """Show widgets in a dialog, and return whether the operator pressed the button whose text is `action`.

    With an action the dialog also has a Cancel button. Without one it has only a Close button.
    """
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    if action:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        action_button = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        action_button.setProperty("accent", True)
        action_button.setDefault(True)
    else:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*widgets, buttons, margin=16))
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted
