"""Bringing audio and its tokens into a project, as one undoable edit."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..common.files import readable
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.words import counted, listed
from ..dataset.recording import Recording, describe, identify
from ..dataset.token import Token
from .arrivals import arrival_tokens
from .audio_store import copy_in, settle
from .contents import Imported
from .gathering import Arrival, Gathered, gather
from .project import Edit, Project


@dataclass
class ImportReport:
    recordings: list[Recording] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    """The ids of those added or labelled."""
    ids: dict[Path, int] = field(default_factory=dict)
    """The recording that each file is."""
    known: int = 0
    """Tokens that were passed over because they had been imported before."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def summary(self) -> str:
        added = f"Imported {counted(len(self.recordings), 'recording')} and {counted(len(self.tokens), 'token')}"
        known = f"; {counted(self.known, 'token')} had been imported before" * bool(self.known)
        return added + known + f"; {len(self.problems):,} skipped" * bool(self.problems) + "."


def import_paths(
    project: Project,
    paths: Sequence[Path | str],
    link: bool = False,
    progress: Progress = SILENT,
    labels: Sequence[Path | str] = (),
    column: str = "",
) -> ImportReport:
    """Import files, folders, manifests and label files. Audio is copied into the project unless `link` is set."""
    gathered = gather(list(map(Path, paths)), list(map(Path, labels)), column, project.contents.recording_list())
    report = admit(project, gathered, link, progress.part(0, 0.5))
    report.problems += settle(project, progress.part(0.5, 1))
    return report


def admit(project: Project, gathered: Gathered, link: bool, progress: Progress = SILENT) -> ImportReport:
    """The first half of an import. Long recordings are usable at once; `settle` then copies them."""
    report = ImportReport(notes=list(gathered.notes), problems=list(gathered.problems))
    arrived = _examine(project, list(gathered.arrivals.values()), report, progress.part(0, 0.6, "Reading"))
    known = {row.digest: row for row in project.contents.recordings.values()}
    fresh = {
        recording.digest: recording
        for _, recording in reversed(arrived)
        if recording.digest not in known or not known[recording.digest].path.is_file()
    }

    def store(recording: Recording) -> Recording:
        recording = recording._replace(name=readable(recording.path.name), path=recording.path.resolve())
        if link:
            return recording
        return copy_in(project, recording) if recording.is_short else recording._replace(storage="copying")

    copying = map_skipping(store, list(fresh.values()), report.problems, progress.part(0.6, 1, "Copying"))
    stored = {recording.digest: recording for _, recording in copying}
    fitted = [
        (
            stored.get(recording.digest) or known[recording.digest],
            arrival,
            arrival_tokens(arrival, recording, report.problems),
        )
        for arrival, recording in arrived
        if recording.digest in known or recording.digest in stored
    ]
    with project.edit("Import") as edit:
        merger = _Merger(edit, report)
        for recording, arrival, tokens in fitted:
            merger.merge(recording, arrival, tokens)
    return report


def _examine(
    project: Project, arrivals: list[Arrival], report: ImportReport, progress: Progress
) -> list[tuple[Arrival, Recording]]:
    def look(arrival: Arrival) -> tuple[Recording, str]:
        if arrival.recording:
            return arrival.recording, ""
        recording, repair = describe(arrival.path)
        return identify(recording) if recording.is_short else recording, repair

    arrived = []
    for arrival, (recording, repair) in map_skipping(look, arrivals, report.problems, progress.part(0, 0.8)):
        arrived.append((arrival, recording))
        report.notes += [f"{recording.name}: {repair}"] * bool(repair)

    # A long recording can only duplicate one of the same size. Otherwise reading it all can wait.
    present = list(project.contents.recordings.values())
    newcomers = [recording for _, recording in arrived if not recording.id]
    sizes, arriving = Counter(map(_size, present + newcomers)), set(map(_size, newcomers))
    if any(not row.is_identified and _size(row) in arriving for row in present):
        settle(project, progress.quiet())

    def tell_apart(pair: tuple[Arrival, Recording]) -> Recording:
        recording = pair[1]
        if recording.id:
            return project.contents.recordings.get(recording.id, recording)
        alike = not recording.is_identified and sizes[_size(recording)] > 1
        return identify(recording, progress.quiet()) if alike else recording

    told = map_skipping(tell_apart, arrived, report.problems, progress.part(0.8, 1))
    return [(arrival, recording) for (arrival, _), recording in told]


def _size(recording: Recording) -> tuple[int, int, int]:
    return recording.rate, recording.channels, recording.frames


class _Merger:
    """Adds what is new, and nothing that has arrived before."""

    def __init__(self, edit: Edit, report: ImportReport) -> None:
        self._edit, self._report = edit, report
        self._recordings = {row.digest: row for row in edit.contents.recordings.values()}
        self._arrived = {(row.recording, row.signature) for row in edit.contents.imported.values()}
        self._places: dict[tuple[int, str], dict[int, Token]] = defaultdict(dict)
        self._spans: dict[tuple[int, tuple[int, int]], list[Token]] = defaultdict(list)
        for token in edit.contents.tokens.values():
            self._spans[token.recording.id, token.span].append(token)
            self._places[token.recording.id, _place(token)][token.id] = token

    def merge(self, recording: Recording, arrival: Arrival, tokens: list[Token]) -> None:
        recording = self._edit.contents.recordings.get(recording.id, recording)  # a copy may have settled since
        is_new = recording.digest not in self._recordings
        if is_new:
            self._recordings[recording.digest] = self._edit.add(recording)
            self._report.recordings.append(self._recordings[recording.digest])
        offered, recording = recording, self._recordings[recording.digest]
        self._report.ids[arrival.path] = recording.id
        if recording.storage == "removed":
            self._report.notes.append(
                f"{readable(arrival.path)}: was removed from this project, and stays removed"
            )
            return
        if recording.id in self._edit.contents.recordings and not offered.id:
            recording = self._edit.put(recording._replace(path=offered.path, storage=offered.storage))
            self._report.notes.append(f"{readable(arrival.path)}: restored this recording's missing audio")
        if not (is_new or arrival.entries or arrival.folder_label):
            self._report.known += len(tokens)
            return
        source = readable(arrival.path.name)
        repeats: Counter[str] = Counter()
        for token in tokens:
            token = token._replace(recording=recording, source=source * (source != recording.name))
            signature = f"{_place(token)} {token.label}"
            repeats[signature] += 1  # a label file may hold the same event twice
            self._merge_token(token, f"{repeats[signature]} {signature}", repeats[signature], arrival)

    def _merge_token(self, token: Token, signature: str, repeat: int, arrival: Arrival) -> None:
        here = self._places[token.recording.id, _place(token)]
        self._fill_in(token, here)
        # Formats that hold no band or channel, or must name one, still describe the same token.
        twins = (other for other in self._spans[token.recording.id, token.span] if other.label == token.label)
        if not here and any(_may_be_same(token, other) for other in twins):
            self._report.known += 1
            return
        if (token.recording.id, signature) in self._arrived:
            self._report.known += 1
            return
        self._arrived.add((token.recording.id, signature))
        self._edit.add(Imported(token.recording.id, signature))
        if sum(other.label == token.label or not token.label for other in here.values()) >= repeat:
            self._report.known += 1
            return
        blank = next((other for other in here.values() if not (other.label or other.status)), None)
        if blank and token.label and repeat == 1:
            kept = {"group": blank.group or token.group, "note": blank.note or token.note}
            token = self._edit.put(token._replace(id=blank.id, **kept))
        else:
            token = self._edit.add(token)
        here[token.id] = token
        self._report.tokens.append(token.id)
        if len(labels := sorted({other.label for other in here.values()} - {""})) > 1:
            self._report.notes.append(
                f"{readable(arrival.path)}: the same audio as {token._replace(source='').name} has the labels "
                f"{listed(labels)}; each token was kept"
            )

    def _fill_in(self, token: Token, here: dict[int, Token]) -> None:
        """A manifest that comes after its audio gives the tokens their groups and folds, once."""
        mark = token.recording.id, f"grouped {_place(token)}"
        if (token.group or token.fold) and mark not in self._arrived:
            self._arrived.add(mark)
            self._edit.add(Imported(*mark))
            for other in list(here.values()):
                filled = other._replace(group=other.group or token.group, fold=other.fold or token.fold)
                here[other.id] = self._edit.put(filled)


def _may_be_same(one: Token, other: Token) -> bool:
    pairs = (one.channel, other.channel), (one.high, other.high)
    return all(None in pair or pair[0] == pair[1] for pair in pairs)


def _place(token: Token) -> str:
    band = [round(edge) for edge in (token.low, token.high) if edge is not None]
    return f"{token.span} {token.channel} {band}"
