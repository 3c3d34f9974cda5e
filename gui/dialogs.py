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
    chooser = QFileDialog.getOpenFileNames
    return [
        Path(name)
        for name in chooser(parent, title, "", kinds, options=QFileDialog.Option.HideNameFilterDetails)[0]
    ]


def choose_file(parent: QWidget, title: str, kinds: str, start: Path | str = "") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(start), kinds)
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str, start: Path | str = "") -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(start))
    return Path(name) if name else None


def choose_target(parent: QWidget, title: str, suggestion: Path | str) -> Path | None:
    """A file to write. The dialog has already asked before naming one that exists."""
    suffix = Path(suggestion).suffix
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"*{suffix}")
    if not name:
        return None
    completed = Path(name if name.lower().endswith(suffix) else name + suffix)
    if (
        str(completed) != str(Path(name))
        and completed.exists()
        and not confirm(parent, f"Replace {completed.name}?")
    ):
        return None
    return completed


def confirm(parent: QWidget, question: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Question, "Earmark", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
    return box.exec() == QMessageBox.StandardButton.Yes


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str | None:
    answer, accepted = QInputDialog.getText(parent, title, prompt, text=text)
    return answer if accepted else None


def ask(parent: QWidget, title: str, widgets: Sequence[QWidget], action: str = "") -> bool:
    """Show some widgets, with a button for `action` and Cancel, or with Close alone."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Cancel if action else standard.Close)
    if action:
        main = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        main.setProperty("accent", True)
        main.setDefault(True)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*widgets, buttons, margin=16))
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted
