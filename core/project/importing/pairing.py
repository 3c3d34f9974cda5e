"""Finding the audio file that a label file, or one of its rows, describes."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Self

from ...common.errors import EarmarkError
from ...common.words import listed
from ..formats.entry import Entry

_LABEL_ENDING = re.compile(r"[ _-](labels?|annotations?|selections)$")


class AudioIndex:
    """Looks up audio files by name, with or without the suffix and in any letter case."""

    def __init__(self, named: Iterable[tuple[str, Path]]) -> None:
        # Each inner dictionary is a set that keeps its order.
        self._paths_by_name: dict[str, dict[Path, None]] = defaultdict(dict)
        for name, path in named:
            self._paths_by_name[name.casefold()][path] = None
            self._paths_by_name[Path(name).stem.casefold()][path] = None

    @classmethod
    def of_files(cls, paths: Iterable[Path]) -> Self:
        """Return an index of files under their own names."""
        return cls((path.name, path) for path in paths)

    def for_label_file(self, label_file: Path) -> list[Path]:
        """Return the audio files that a label file is named after.

        For example, a.txt, a.wav.txt, a_labels.txt and a.Table.1.selections.txt are all named after a.wav.
        """
        stem = label_file.name.casefold()
        while "." in stem:
            stem, _ = stem.rsplit(".", maxsplit=1)
            found = self._called(stem) or self._called(_LABEL_ENDING.sub("", stem))
            if found:
                return found
        return []

    def for_written_path(self, written: str) -> Path | None:
        """Return the audio file that best matches a path written in a table, or None if none has its name."""
        name = PureWindowsPath(written).name  # a Windows path accepts either kind of slash
        matches = nearest(self._called(name.casefold()), Path(written.replace("\\", "/")))
        return matches[0] if matches else None

    def _called(self, name: str) -> list[Path]:
        return list(self._paths_by_name.get(name, ()))


def nearest(paths: list[Path], other: Path) -> list[Path]:
    """Return those of `paths` whose enclosing folders are named most like those of `other`.

    This chooses among files of the same name. It raises if the best matches lie in different folders.
    """
    most_shared = max((_shared_folders(path, other) for path in paths), default=0)
    best = [path for path in paths if _shared_folders(path, other) == most_shared]
    if len({path.parent for path in best}) > 1:
        several = listed([str(path) for path in best], most=3)
        raise EarmarkError(f"'{other.name}' fits several recordings ({several}); import it with one")
    return best


def _shared_folders(path: Path, other: Path) -> int:
    """Count the enclosing folders of two files that have the same names, from the innermost outwards."""
    count = 0
    for name, other_name in zip(reversed(path.parent.parts), reversed(other.parent.parts), strict=False):
        if name != other_name:
            break
        count += 1
    return count


def find_on_disk(entry: Entry, table_folder: Path) -> Path | None:
    """Return the file that a row names, if it is beside the table or where ESC-50 or UrbanSound8K would keep it."""
    name = entry.file.replace("\\", "/").replace("\0", "")
    if name.startswith("//"):
        # Windows would go to the network for this path, so only its last part is used.
        _, name = name.rsplit("/", maxsplit=1)
    audio_folder = table_folder.parent / "audio"
    for folder in (table_folder, table_folder / "audio", audio_folder, audio_folder / f"fold{entry.fold}"):
        if os.path.isfile(folder / name):  # noqa: PTH113 (unlike Path.is_file, it never raises)
            return folder / name
    return None
