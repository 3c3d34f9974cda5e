"""The conventions by which a data set's folders are laid out: class folders, manifests and label folders."""

from pathlib import Path
from typing import NamedTuple

from ...audio.reader import AUDIO_SUFFIXES
from ...common.files import readable
from ...dataset.token import clean_label
from ..folders import walk, with_suffix_in
from ..formats.labels import LABEL_SUFFIXES

_SPLIT_FOLDERS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"}
_AUDIO_FOLDERS = {"audio", "wav", "wavs"}
_LABEL_FOLDERS = {"annotation", "annotations", "label", "labels", "selections", "textgrid", "textgrids", "txt"}


class FolderContents(NamedTuple):
    """The files in a folder and its subfolders that matter to an import."""

    audio: list[Path]
    tables: list[Path]
    """The manifests and Raven selection tables, which their names give away."""
    text_files: list[Path]
    """Every file that has a label file's suffix, whatever it holds."""


def search_folder(folder: Path, use_tables: bool) -> FolderContents:
    """Return the audio files and possible label files in a folder, at any depth.

    With `use_tables`, a manifest stands for everything in and below its own folder. Without, no tables are listed.
    """
    audio = []
    tables = []
    text_files = []
    for listing in walk(folder):
        if use_tables:
            manifests = [path for path in listing.files if path.name.casefold() == "manifest.csv"]
            if manifests:
                tables.append(manifests[0])
                listing.subfolders.clear()
                continue
            tables += [path for path in listing.files if path.name.casefold().endswith("selections.txt")]
        audio += with_suffix_in(listing.files, AUDIO_SUFFIXES)
        text_files += with_suffix_in(listing.files, LABEL_SUFFIXES)
    return FolderContents(audio, tables, text_files)


def class_folder_label(audio_file: Path, top: Path, top_is_class: bool) -> str:
    """Return the label that an audio file's folders below `top` give it, or "" if they give none.

    The label is the name of the outermost folder that is not named like a split or a plain audio folder.
    With `top_is_class`, a file directly in `top` takes the name of `top`.
    """
    names = audio_file.parent.relative_to(top).parts
    if not names and top_is_class:
        names = (top.resolve().name,)
    for name in names:
        if name.casefold() not in _SPLIT_FOLDERS and name.casefold() not in _AUDIO_FOLDERS:
            return clean_label(readable(name))
    return ""


def is_in_label_folder(path: Path) -> bool:
    """Return whether a file lies in a folder with a name such as "labels" or "annotations"."""
    return path.parent.name.casefold() in _LABEL_FOLDERS


def may_hold_labels(text_file: Path) -> bool:
    """Return whether a text file's name suggests labels. A .txt file does only if it is called meta or labels."""
    return text_file.suffix.lower() != ".txt" or text_file.stem.casefold() in ("meta", "labels")
