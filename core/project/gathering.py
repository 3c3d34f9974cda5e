"""Finding the audio files, and the tokens they come with, in whatever the operator points at."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..audio.reader import AUDIO_SUFFIXES
from ..common.errors import EarmarkError, naming
from ..common.files import readable
from ..common.words import listed
from ..dataset.recording import Recording
from ..dataset.token import clean_label
from .folders import walk
from .formats.entry import Entry, Labels, token_entry
from .formats.labels import LABEL_SUFFIXES, NotLabels, read_labels
from .pairing import AudioIndex, located, nearest
from .project import Project, is_project

_NOT_CLASSES = {
    "train",
    "training",
    "test",
    "testing",
    "val",
    "valid",
    "validation",
    "dev",
    "eval",
    "audio",
    "wav",
    "wavs",
}
_LABEL_FOLDERS = {"annotation", "annotations", "label", "labels", "selections", "textgrid", "textgrids", "txt"}


@dataclass
class Arrival:
    """An audio file and what is said about it."""

    path: Path
    entries: list[Entry] | None = None
    """None if no label file speaks of it; empty if one says that it holds nothing."""
    folder_label: str = ""
    """The class folder that it lies in; used only if no label file speaks of it."""
    recording: Recording | None = None
    """Its row, if the project has it already."""


@dataclass
class Gathered:
    arrivals: dict[Path, Arrival] = field(default_factory=dict)
    label_files: dict[Path, Labels] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def gather(
    paths: Sequence[Path],
    labels: Sequence[Path] = (),
    column: str | Mapping[Path, str] = "",
    known: Sequence[Recording] = (),
    shown: Recording | None = None,
) -> Gathered:
    """Look through files, folders, manifests and label files. No audio is read.

    `labels` are used instead of the label files beside the audio. A label file may also be about one of the
    `known` recordings, or failing all else about the one that is `shown`.
    """
    gatherer = _Gatherer(column, known, beside=not labels)
    tables = [path for path in paths if path.suffix.lower() in LABEL_SUFFIXES and not os.path.isdir(path)]  # noqa: PTH112
    folders_are_classes = sum(map(os.path.isdir, paths[:50])) > 1
    for path in (path for path in paths if path not in tables):
        with gatherer.skipping(path):
            if is_project(path):
                gatherer.add_project(path)
            elif path.is_dir():
                gatherer.add_folder(path, folders_are_classes)
            else:
                gatherer.arrival(path)
    gatherer.add_tables(tables, shown)
    for path in labels:
        inside = [file for _, files in walk(path) for file in files if file.suffix.lower() in LABEL_SUFFIXES]
        gatherer.add_tables(inside or [path], shown, may_guess=not inside)
    gatherer.add_label_files_beside()
    return gatherer.found


class _Gatherer:
    def __init__(self, column: str | Mapping[Path, str], known: Sequence[Recording], beside: bool) -> None:
        self.found = Gathered()
        self._column, self._beside = column, beside
        self._known = {row.path: row for row in known}
        self._known_index = AudioIndex((row.name, row.path) for row in known)
        self._listings: dict[Path, tuple[AudioIndex, list[Path]]] = {}
        self._read: set[Path] = set()
        self._passed_over: list[Path] = []
        self._spoken_for: set[Path] = set()

    @contextmanager
    def skipping(self, path: Path) -> Iterator[None]:
        try:
            with naming(readable(path)):
                yield
        except EarmarkError as error:
            self.found.problems.append(str(error))

    def arrival(self, path: Path) -> Arrival:
        return self.found.arrivals.setdefault(_absolute(path), Arrival(path))

    def add_project(self, folder: Path) -> None:
        with Project(folder, read_only=True) as project:
            entries = {row.id: [] for row in project.contents.recording_list()}
            for token in project.contents.token_list():
                entries[token.recording.id].append(token_entry(token))
            for row in project.contents.recording_list():
                self._describe(row.path, entries[row.id])
                self._spoken_for.add(_absolute(row.path))

    def add_folder(self, folder: Path, is_class: bool) -> None:
        """Subfolders are classes, unless a manifest speaks for them. So is the folder, if it is one of several."""
        audio, tables, spare = [], [], []
        for subfolders, files in walk(folder):
            if self._beside and (manifests := [path for path in files if path.name.casefold() == "manifest.csv"]):
                subfolders.clear()
                tables += manifests[:1]
                continue
            audio += [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
            tables += [path for path in files if self._beside and path.name.casefold().endswith("selections.txt")]
            spare += [path for path in files if path.suffix.lower() in LABEL_SUFFIXES]
        if not (audio or tables or spare):
            raise EarmarkError("holds no audio files")
        for path in audio:
            folders = path.parent.relative_to(folder).parts or ((folder.resolve().name,) if is_class else ())
            label = next((name for name in folders if name.casefold() not in _NOT_CLASSES), "")
            self.arrival(path).folder_label = clean_label(readable(label))
        index = AudioIndex((path.name, path) for path in audio)
        apart = [
            path
            for path in spare
            if self._beside and path.parent.name.casefold() in _LABEL_FOLDERS and index.for_label_file(path)
        ]
        self.add_tables(tables + apart if audio or tables else spare, may_guess=False)
        self._passed_over += [path for path in spare if self._beside and path.suffix.lower() != ".txt"]
        self._passed_over += [
            path for path in spare if self._beside and path.stem.casefold() in ("meta", "labels")
        ]

    def add_tables(self, tables: Sequence[Path], shown: Recording | None = None, may_guess: bool = True) -> None:
        given = [arrival.path for arrival in self.found.arrivals.values()]
        index = AudioIndex((path.name, path) for path in given)
        last_resort = given if len(given) == 1 else [shown.path] if shown and not given else []
        for table in tables:
            with self.skipping(table):
                beside = self._listing(table.parent)[0].for_label_file(table)
                chosen = [path for path in beside if _absolute(path) in self.found.arrivals]
                about = chosen or index.for_label_file(table) or beside or self._known_index.for_label_file(table)
                self._add_table(table, about or last_resort * (may_guess and len(tables) == 1), index)

    def add_label_files_beside(self) -> None:
        bare = {key for key in self.found.arrivals if self._beside and key not in self._spoken_for}
        for folder in sorted({path.parent for path in bare}):
            index, tables = self._listing(folder)
            for table in tables:
                if about := [path for path in index.for_label_file(table) if path in bare]:
                    with self.skipping(table):
                        try:
                            self._add_table(table, about, index)
                        except NotLabels as error:
                            self.found.notes.append(f"{readable(table)}: {error}")
        if unread := [readable(path) for path in self._passed_over if _absolute(path) not in self._read]:
            self.found.notes.append(f"Not read: {listed(unread)}. If that holds labels, import it by name.")

    def _listing(self, folder: Path) -> tuple[AudioIndex, list[Path]]:
        """A folder's own audio files and label files."""
        if (folder := _absolute(folder)) not in self._listings:
            files = next(walk(folder), ([], []))[1]
            index = AudioIndex((path.name, path) for path in files if path.suffix.lower() in AUDIO_SUFFIXES)
            self._listings[folder] = index, [path for path in files if path.suffix.lower() in LABEL_SUFFIXES]
        return self._listings[folder]

    def _add_table(self, table: Path, about: list[Path], index: AudioIndex) -> None:
        if _absolute(table) in self._read:
            return
        self._read.add(_absolute(table))
        labels = read_labels(table, self._column if isinstance(self._column, str) else self._column.get(table, ""))
        self.found.label_files[table] = labels
        self.found.problems += [f"{readable(table)}: {problem}" for problem in labels.problems]
        by_file: dict[str, list[Entry]] = defaultdict(list)
        for entry in labels.entries:
            by_file[entry.file].append(entry)
        if not (by_file or about or labels.problems):
            raise EarmarkError("has no rows")
        if len(labels.columns) > 1 and labels.column.casefold() not in ("label", "annotation", ""):
            note = f"Labels were taken from '{labels.column}'."
            self.found.notes += [note] * (note not in self.found.notes)
        for name, entries in (by_file or ({"": []} if about else {})).items():
            paths = [self._named(entries[0], table, index, labels, about)] if name else nearest(about, table)
            if not paths:
                raise EarmarkError("no audio file of the same name was found; import it together with its audio")
            for path in paths:
                self._describe(path, entries)
                if name and labels.kind == "CSV":  # a manifest has the last word
                    self._spoken_for.add(_absolute(path))

    def _named(self, entry: Entry, table: Path, index: AudioIndex, labels: Labels, about: list[Path]) -> Path:
        """The file that a row names. A Raven table keeps the old name of audio that was renamed along with it."""
        if path := located(entry, table.parent):
            return path
        has_folders = labels.kind == "CSV" and "/" in entry.file.replace("\\", "/")
        indexes = [index, *[self._listing(table.parent)[0]] * (not has_folders), self._known_index]
        if path := next(filter(None, (each.named(entry.file) for each in indexes)), None):
            return path
        namesakes = AudioIndex((path.name, path) for path in about).for_label_file(table)
        if (
            labels.kind != "CSV"
            and len(namesakes) == 1
            and all(other.file == entry.file for other in labels.entries)
        ):
            return namesakes[0]
        return table.parent / entry.file.replace("\0", "")

    def _describe(self, path: Path, entries: list[Entry]) -> None:
        """The same event in two label files, as when a table was also saved in another format, counts once."""
        arrival = self.arrival(path)
        arrival.recording = self._known.get(path)
        before = set(map(_event, arrival.entries or []))
        arrival.entries = (arrival.entries or []) + [entry for entry in entries if _event(entry) not in before]


def _event(entry: Entry) -> tuple[object, ...]:
    return entry.label, entry.channel or 0, round(entry.start or 0, 3), round(entry.end or -1, 3)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name and folder)
