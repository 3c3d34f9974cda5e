"""Which audio file a label file, or one of its rows, is about."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from ..common.errors import EarmarkError
from ..common.words import listed
from .formats.entry import Entry

_LABEL_WORD = re.compile(r"[ _-](labels?|annotations?|selections)$")


class AudioIndex:
    """Audio files by name, whatever the letter case."""

    def __init__(self, named: Iterable[tuple[str, Path]]) -> None:
        self._stems: dict[str, dict[Path, None]] = defaultdict(dict)
        for name, path in named:
            for key in {name.casefold(), Path(name).stem.casefold()}:
                self._stems[key][path] = None

    def for_label_file(self, label_file: Path) -> list[Path]:
        """a.txt, a.wav.txt, a_labels.txt and a.Table.1.selections.txt are all about a.wav."""
        parts = label_file.name.casefold().split(".")
        for count in range(len(parts) - 1, 0, -1):
            stem = ".".join(parts[:count])
            if found := self._stems.get(stem) or self._stems.get(_LABEL_WORD.sub("", stem)):
                return list(found)
        return []

    def named(self, written: str) -> Path | None:
        name = PureWindowsPath(written).name  # it takes either kind of slash
        return next(
            iter(nearest(list(self._stems.get(name.casefold(), ())), Path(written.replace("\\", "/")))), None
        )


def nearest(paths: list[Path], other: Path) -> list[Path]:
    """Of namesakes, those whose folders are named most like `other`'s. They must lie in one folder."""

    def likeness(path: Path) -> int:
        return len(
            list(
                takewhile(
                    lambda pair: pair[0] == pair[1],
                    zip(path.parent.parts[::-1], other.parent.parts[::-1], strict=False),
                )
            )
        )

    best = max(map(likeness, paths), default=0)
    paths = [path for path in paths if likeness(path) == best]
    if len({path.parent for path in paths}) > 1:
        several = listed([str(path) for path in paths], 3)
        raise EarmarkError(f"'{other.name}' fits several recordings ({several}); import it with one")
    return paths


def located(entry: Entry, folder: Path) -> Path | None:
    """The file that a row names: beside its table, or where ESC-50 and UrbanSound8K keep their audio."""
    name = entry.file.replace("\\", "/").replace("\0", "")
    if name.startswith("//"):  # Windows would go to the network for it
        name = name.rpartition("/")[2]
    homes = folder, folder / "audio", folder.parent / "audio", folder.parent / "audio" / f"fold{entry.fold}"
    return next((home / name for home in homes if os.path.isfile(home / name)), None)  # noqa: PTH113
