"""What can be done with a scan's events: propose them, write them to files, or compare them with labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..common.files import write_bytes
from ..common.progress import SILENT, Progress
from ..dataset.token import Token, token_at
from ..labelling.proposals import propose
from ..methods.finder.matching import Comparison, without_events_of
from ..project.contents import Contents
from ..project.exporting import ExportReport, Format, export_tokens
from ..project.formats.tables import csv_text
from ..project.importing import import_gathered
from ..project.importing.fitting import fit_entries
from ..project.importing.gathering import Gathered, SourceFile, gather
from ..project.project import Project
from .scan import Scanned

CSV_HEADER = ["file", "start", "end", "label", "best", "confidence", "channel", "low", "high"]
_DECIMALS = 4


def csv_rows(scanned: Scanned) -> list[list[object]]:
    """Return a row under `CSV_HEADER` for each event. Channels count from 1, as in every file that Earmark writes."""
    rows = []
    for event in scanned.finds:
        start = round(event.start, _DECIMALS)
        end = round(event.end, _DECIMALS)
        confidence = None if event.confidence is None else round(event.confidence, _DECIMALS)
        channel = None if event.channel is None else event.channel + 1
        rows.append([event.file, start, end, event.label, event.best, confidence, channel, event.low, event.high])
    return rows


def export_finds(scans: Iterable[Scanned], kind: Format, target: Path, overwrite: bool = False) -> ExportReport:
    """Write one CSV file with every event; or a folder with a label file of the named events for each recording."""
    scans = list(scans)
    if kind == "csv":
        rows: list[Sequence[object]] = [CSV_HEADER]
        for scanned in scans:
            rows += csv_rows(scanned)
        write_bytes(target, csv_text(rows).encode(), overwrite)
        return ExportReport([target])
    tokens = []
    for scanned in scans:
        for event in scanned.without_unknown():
            tokens.append(token_at(scanned.recording, event)._replace(label=event.label))
    recordings = [scanned.recording for scanned in scans]
    return export_tokens(tokens, kind, target, overwrite, recordings=recordings, skip_bad=True)


def propose_finds(
    project: Project, scans: Sequence[Scanned], problems: list[str], progress: Progress = SILENT
) -> list[int]:
    """Propose a model's named events in a project, and return the proposals' ids.

    Recordings that the project lacks are linked and not copied, because a scan may cover a month.
    """
    known = {recording.path: recording for recording in project.contents.recording_list()}
    events_by_path = {scanned.recording.path: scanned.without_unknown() for scanned in scans}
    files = {}
    for path, events in events_by_path.items():
        recording = known.get(path.resolve())
        if events or recording:
            files[path] = SourceFile(path, entries=[], recording=recording)
    report = import_gathered(project, Gathered(files), link=True, progress=progress, skip_bad=True)
    problems += report.problems
    events_by_id = {recording_id: events_by_path[path] for path, recording_id in report.recording_ids.items()}
    return propose(project, events_by_id, "model")


def compare_with_labels(
    scans: Sequence[Scanned], contents: Contents | None, problems: list[str]
) -> list[Comparison]:
    """Set each labelled recording's events beside its labels, which come from the project or from a label file."""
    in_project: dict[Path, list[Token]] = defaultdict(list)
    unheard: dict[Path, list[Token]] = defaultdict(list)
    if contents:
        for token in contents.tokens.values():
            if token.is_testable:
                in_project[token.recording.path].append(token)
            elif token.label:
                unheard[token.recording.path].append(token)
    gathered = gather([scanned.recording.path for scanned in scans])
    problems += gathered.problems
    with_label_file = {file.path: file for file in gathered.files.values() if _states_the_truth(file)}

    comparisons = []
    for scanned in scans:
        recording = scanned.recording
        if recording.path.resolve() in in_project:
            true = in_project[recording.path.resolve()]
        elif recording.path in with_label_file:
            fitted = fit_entries(with_label_file[recording.path], recording, problems)
            true = [token for token, entry in fitted if not entry.status]
        else:
            continue
        found = without_events_of(unheard[recording.path.resolve()], scanned.without_unknown(), true)
        comparisons.append(Comparison(recording.duration, true, found))
    return comparisons


def _states_the_truth(file: SourceFile) -> bool:
    """Whether a label file gives this audio some labels, or is empty to say that it has none."""
    if file.entries is None:
        return False
    return not file.entries or any(entry.label for entry in file.entries)
