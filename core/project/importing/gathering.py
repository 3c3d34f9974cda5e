"""Finding the audio files, and the tokens they come with, in the files and folders that the operator chose."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...audio.reader import AUDIO_SUFFIXES
from ...common.errors import EarmarkError, naming
from ...common.files import readable
from ...common.words import listed
from ...dataset.recording import Recording
from ..folders import files_below, is_folder, walk, with_suffix_in
from ..formats.entry import Entry, Labels, token_entry
from ..formats.labels import LABEL_SUFFIXES, NotLabels, read_labels
from ..project import Project, is_project
from .layouts import class_folder_label, is_in_label_folder, may_hold_labels, search_folder
from .pairing import AudioIndex, find_on_disk, nearest

_PATHS_CHECKED_FOR_FOLDERS = 50


@dataclass
class SourceFile:
    """An audio file to be imported, with what its label files and its folder say about it."""

    path: Path
    entries: list[Entry] | None = None
    """None if no label file describes the audio, and empty if one says that it holds no tokens."""
    folder_label: str = ""
    """The name of the class folder that it lies in. It is used only if `entries` is None."""
    recording: Recording | None = None
    """The project's recording of this file, if the project has it already."""
    has_unread_rows: bool = False
    """Whether one of its label files could not be read in full."""
    checked: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each stretch that is checked in the project that it comes from."""
    is_unlabelled_in_project: bool = False
    """Whether it comes from a project in which it has no labelled span. That is not the same as an empty label file."""


@dataclass
class Gathered:
    """Everything that `gather` found."""

    files: dict[Path, SourceFile] = field(default_factory=dict)
    """The audio files, by absolute path."""
    label_files: dict[Path, Labels] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A message for each file or row that was skipped."""


def gather(
    paths: Sequence[Path],
    labels: Sequence[Path] = (),
    column: str | Mapping[Path, str] = "",
    known: Sequence[Recording] = (),
    shown: Recording | None = None,
) -> Gathered:
    """Find the audio files in `paths` and pair them with their labels. No audio is read.

    `paths` may be audio files, folders, projects, manifests and label files. `labels` are label files, or folders
    of them, to use instead of those beside the audio. `column` names the label's column, for all label files or
    for each. A label file may also describe one of the `known` recordings or, if nothing else fits, the one that
    is `shown`.
    """
    gatherer = _Gatherer(column, known, finds_label_files=not labels)
    folders = [path for path in paths[:_PATHS_CHECKED_FOR_FOLDERS] if is_folder(path)]
    label_files = []
    for path in paths:
        if path.suffix.lower() in LABEL_SUFFIXES and not is_folder(path):
            label_files.append(path)
        else:
            gatherer.add_source(path, folder_is_class=len(folders) > 1)
    gatherer.add_chosen_label_files(label_files, shown)
    for path in labels:
        inside = files_below(path, LABEL_SUFFIXES)
        if inside:
            gatherer.add_label_files(inside)
        else:
            gatherer.add_chosen_label_files([path], shown)
    if not labels:
        gatherer.add_label_files_beside_audio()
        gatherer.note_unread_files()
    gatherer.flag_unread_rows()
    return gatherer.found


class _OwnFiles(NamedTuple):
    """The audio files and label files that lie directly in one folder."""

    audio: AudioIndex
    label_files: list[Path]


class _Gatherer:
    """Builds up the result of `gather`. With `finds_label_files`, it also reads label files that nobody named."""

    def __init__(
        self, column: str | Mapping[Path, str], known: Sequence[Recording], finds_label_files: bool
    ) -> None:
        self.found = Gathered()
        self._column = column
        self._finds_label_files = finds_label_files
        self._known = {recording.path: recording for recording in known}
        self._known_audio = AudioIndex((recording.name, recording.path) for recording in known)
        self._own_files_by_folder: dict[Path, _OwnFiles] = {}
        self._read_label_files: set[Path] = set()
        self._possible_label_files: list[Path] = []
        # Audio that a manifest or a project describes. Label files beside it are ignored.
        self._fully_described: set[Path] = set()
        self._with_unread_rows: set[Path] = set()

    def add_source(self, path: Path, folder_is_class: bool) -> None:
        """Add a project, a folder or an audio file."""
        with self._reporting_errors(path):
            if is_project(path):
                self._add_project(path)
            elif path.is_dir():
                self._add_folder(path, folder_is_class)
            else:
                self._add_audio(path)

    def add_chosen_label_files(self, label_files: Sequence[Path], shown: Recording | None) -> None:
        """Add label files that the operator named.

        A single one need not be named after its audio. It then describes the only audio file found or, if none was
        found, the recording that is shown.
        """
        audio = self._audio_paths()
        fallback = None
        if len(label_files) == 1:
            if len(audio) == 1:
                fallback = audio[0]
            elif not audio and shown is not None:
                fallback = shown.path
        self.add_label_files(label_files, fallback)

    def add_label_files(self, label_files: Sequence[Path], fallback_audio: Path | None = None) -> None:
        """Add label files. If no audio file has a matching name, a file's labels go to `fallback_audio`."""
        index = AudioIndex.of_files(self._audio_paths())
        for label_file in label_files:
            with self._reporting_errors(label_file):
                audio_paths = self._audio_named_like(label_file, index)
                if not audio_paths and fallback_audio is not None:
                    audio_paths = [fallback_audio]
                self._add_label_file(label_file, audio_paths, index)

    def add_label_files_beside_audio(self) -> None:
        """Add the label files that lie beside the audio files found so far and are named after them."""
        wanted = self.found.files.keys() - self._fully_described
        for folder in sorted({path.parent for path in wanted}):
            own_files = self._own_files(folder)
            for label_file in own_files.label_files:
                audio = [path for path in own_files.audio.for_label_file(label_file) if path in wanted]
                if not audio:
                    continue
                with self._reporting_errors(label_file):
                    try:
                        self._add_label_file(label_file, audio, own_files.audio)
                    except NotLabels as error:
                        self.found.notes.append(f"{readable(label_file)}: {error}")

    def note_unread_files(self) -> None:
        """Add a note that lists the files which may hold labels but were not read."""
        unread = [path for path in self._possible_label_files if _absolute(path) not in self._read_label_files]
        if unread:
            names = listed([readable(path) for path in unread])
            self.found.notes.append(f"Not read: {names}. If that holds labels, import it by name.")

    def flag_unread_rows(self) -> None:
        """Flag the audio files that have a label file which could not be read in full."""
        for path, file in self.found.files.items():
            file.has_unread_rows = path in self._with_unread_rows

    @contextmanager
    def _reporting_errors(self, path: Path) -> Iterator[None]:
        """Record an expected error in the block as a problem with `path`, instead of raising it."""
        try:
            with naming(readable(path)):
                yield
        except EarmarkError as error:
            self.found.problems.append(str(error))

    def _audio_paths(self) -> list[Path]:
        return [file.path for file in self.found.files.values()]

    def _add_audio(self, path: Path) -> SourceFile:
        """Return an entry for an audio file, adding one if the file is new."""
        return self.found.files.setdefault(_absolute(path), SourceFile(path))

    def _add_project(self, folder: Path) -> None:
        with Project(folder, read_only=True) as project:
            recordings = project.contents.recording_list()
            entries = {recording.id: [] for recording in recordings}
            for token in project.contents.sound_list():
                entries[token.recording.id].append(token_entry(token, project.contents))
            with_spans = project.contents.ids_with_labelled_spans()
            for recording in recordings:
                self._add_entries(recording.path, entries[recording.id])
                self._fully_described.add(_absolute(recording.path))
                self._add_audio(recording.path).is_unlabelled_in_project = recording.id not in with_spans
            for stretch in project.contents.checked.values():
                self._add_audio(stretch.recording.path).checked.append((stretch.start, stretch.end))

    def _add_folder(self, folder: Path, is_class: bool) -> None:
        """Add a folder's audio, labelled by class folder, and the label files that do not lie beside that audio."""
        contents = search_folder(folder, use_tables=self._finds_label_files)
        if not (contents.audio or contents.tables or contents.text_files):
            raise EarmarkError("holds no audio files")
        for path in contents.audio:
            self._add_audio(path).folder_label = class_folder_label(path, folder, is_class)
        if not (contents.audio or contents.tables):
            self.add_label_files(contents.text_files)
        elif self._finds_label_files:
            index = AudioIndex.of_files(contents.audio)
            kept_apart = [
                path for path in contents.text_files if is_in_label_folder(path) and index.for_label_file(path)
            ]
            self.add_label_files(contents.tables + kept_apart)
        self._possible_label_files += [path for path in contents.text_files if may_hold_labels(path)]

    def _own_files(self, folder: Path) -> _OwnFiles:
        """Return the files directly in a folder, listing it only once."""
        folder = _absolute(folder)
        if folder not in self._own_files_by_folder:
            listing = next(walk(folder), None)
            files = [] if listing is None else listing.files
            audio = AudioIndex.of_files(with_suffix_in(files, AUDIO_SUFFIXES))
            self._own_files_by_folder[folder] = _OwnFiles(audio, with_suffix_in(files, LABEL_SUFFIXES))
        return self._own_files_by_folder[folder]

    def _audio_named_like(self, label_file: Path, index: AudioIndex) -> list[Path]:
        """Return the audio files that a label file is named after, preferring those that are being imported."""
        beside = self._own_files(label_file.parent).audio.for_label_file(label_file)
        imported_beside = [path for path in beside if _absolute(path) in self.found.files]
        return (
            imported_beside
            or index.for_label_file(label_file)
            or beside
            or self._known_audio.for_label_file(label_file)
        )

    def _add_label_file(self, label_file: Path, audio: list[Path], index: AudioIndex) -> None:
        """Read a label file, unless it has been read, and give its entries to their audio files.

        Rows that name a file go to that file, which is also looked for in `index`. Other rows go to `audio`.
        """
        if _absolute(label_file) in self._read_label_files:
            return
        described = list(audio)
        is_read_in_full = False
        try:
            labels = self._read_labels(label_file)
            self._share_out(labels, label_file, audio, index, described)
            is_read_in_full = not labels.problems
        except NotLabels:
            described = []  # such as a transcript, which takes nothing from a real label file
            raise
        finally:
            if not is_read_in_full:
                self._with_unread_rows.update(_absolute(path) for path in described)

    def _share_out(
        self, labels: Labels, label_file: Path, audio: list[Path], index: AudioIndex, described: list[Path]
    ) -> None:
        """Give a label file's entries to their audio files, and add each file that a row names to `described`."""
        if not (labels.entries or audio or labels.problems):
            raise EarmarkError("has no rows")
        self._note_label_column(labels)
        entries_by_file: dict[str, list[Entry]] = defaultdict(list)
        for entry in labels.entries:
            entries_by_file[entry.file].append(entry)
        if audio and not labels.entries:
            entries_by_file[""] = []  # a label file with no rows says that its audio holds no tokens
        for written_name, entries in entries_by_file.items():
            if written_name:
                path = self._find_named_audio(entries[0], label_file, labels, audio, index)
                self._add_entries(path, entries)
                described.append(path)
                if labels.kind == "CSV":
                    self._fully_described.add(_absolute(path))
            elif audio:
                for path in nearest(audio, label_file):
                    self._add_entries(path, entries)
            else:
                raise EarmarkError("no audio file of the same name was found; import it together with its audio")

    def _read_labels(self, label_file: Path) -> Labels:
        """Read a label file, and record its contents and its problems."""
        self._read_label_files.add(_absolute(label_file))
        column = self._column if isinstance(self._column, str) else self._column.get(label_file, "")
        labels = read_labels(label_file, column)
        self.found.label_files[label_file] = labels
        self.found.problems += [f"{readable(label_file)}: {problem}" for problem in labels.problems]
        return labels

    def _note_label_column(self, labels: Labels) -> None:
        """Say once which column the labels came from, if there were several and the choice is not obvious."""
        is_obvious = len(labels.columns) <= 1 or labels.column.casefold() in ("label", "annotation", "")
        note = f"Labels were taken from '{labels.column}'."
        if not is_obvious and note not in self.found.notes:
            self.found.notes.append(note)

    def _find_named_audio(
        self, entry: Entry, label_file: Path, labels: Labels, audio: list[Path], index: AudioIndex
    ) -> Path:
        """Return the audio file that a row names or, if it cannot be found, the path where it should be."""
        path = find_on_disk(entry, label_file.parent)
        if path is not None:
            return path
        is_manifest = labels.kind == "CSV"
        if is_manifest and "/" in entry.file.replace("\\", "/"):
            # The row names a folder, so a file of that name beside the manifest is a different file.
            indexes = [index, self._known_audio]
        else:
            indexes = [index, self._own_files(label_file.parent).audio, self._known_audio]
        for candidates in indexes:
            path = candidates.for_written_path(entry.file)
            if path is not None:
                return path
        # A Raven table that was renamed along with its audio still has the old name in its rows.
        namesakes = AudioIndex.of_files(audio).for_label_file(label_file)
        if not is_manifest and len(namesakes) == 1 and all(other.file == entry.file for other in labels.entries):
            return namesakes[0]
        return label_file.parent / entry.file.replace("\0", "")

    def _add_entries(self, path: Path, entries: list[Entry]) -> None:
        """Give entries to an audio file, except those that an earlier label file already gave it."""
        file = self._add_audio(path)
        file.recording = self._known.get(path)
        earlier = file.entries or []
        earlier_keys = {_duplicate_key(entry) for entry in earlier}
        file.entries = earlier + [entry for entry in entries if _duplicate_key(entry) not in earlier_keys]


def _duplicate_key(entry: Entry) -> tuple[object, ...]:
    """Return a key that is equal for the same token in two formats, with its times to the millisecond."""
    start = round(entry.start or 0, 3)
    end = round(entry.end or -1, 3)  # -1 stands for the end of the file
    return entry.label, entry.channel or 0, start, end


def _absolute(path: Path) -> Path:
    """Return an absolute path without resolving links, so that a link keeps its own name and folder."""
    return Path(os.path.abspath(path))  # noqa: PTH100
