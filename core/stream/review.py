"""What comes after a scan: its finds as proposals or as files, and the labels to score it against."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..common.files import write_bytes
from ..common.progress import SILENT, Progress
from ..dataset.token import Token
from ..project.arrivals import arrival_tokens
from ..project.contents import Contents
from ..project.exporting import ExportReport, Format, export_tokens
from ..project.formats.tables import csv_text
from ..project.gathering import Arrival, Gathered, gather
from ..project.importing import admit
from ..project.project import Project
from ..project.proposals import propose
from .scan import COLUMNS, Scanned


def propose_finds(
    project: Project, scans: Sequence[Scanned], problems: list[str], progress: Progress = SILENT
) -> list[int]:
    """Recordings that the project lacks are linked, not copied: a scan may cover a month."""
    known = {row.path: row for row in project.contents.recording_list()}
    found = {scan.recording.path: scan.tokens() for scan in scans}
    arrivals = {
        path: Arrival(path, [], recording=known.get(path.resolve()))
        for path in found
        if found[path] or path in known
    }
    report = admit(project, Gathered(arrivals), True, progress)
    problems += report.problems
    return propose(
        project,
        {row: [t._replace(label="", proposal=t.label) for t in found[path]] for path, row in report.ids.items()},
    )


def export_finds(scans: Iterable[Scanned], kind: Format, target: Path, overwrite: bool = False) -> ExportReport:
    """One CSV file with every find; or a folder with a label file of the named finds for each recording."""
    scans = list(scans)
    if kind == "csv":
        write_bytes(
            target, csv_text([COLUMNS, *(row for scan in scans for row in scan.rows())]).encode(), overwrite
        )
        return ExportReport([target])
    tokens = [token for scan in scans for token in scan.tokens()]
    return export_tokens(tokens, kind, target, overwrite, recordings=[scan.recording for scan in scans])


def reference_tokens(
    scans: Sequence[Scanned], contents: Contents | None, problems: list[str]
) -> list[tuple[Scanned, list[Token]]]:
    """The scans whose recordings are labelled, in the project or by a label file beside them, with those labels."""
    labelled: dict[object, list[Token]] = {}
    for token in contents.tokens.values() if contents else ():
        if token.is_testable:
            labelled.setdefault(token.recording.path, []).append(token)
    gathered = gather([scan.recording.path for scan in scans])
    problems += gathered.problems
    beside = {
        arrival.path: arrival
        for arrival in gathered.arrivals.values()
        if arrival.entries == [] or any(entry.label for entry in arrival.entries or ())
    }
    pairs = []
    for scan in scans:
        if (path := scan.recording.path).resolve() in labelled:
            pairs.append((scan, labelled[path.resolve()]))
        elif path in beside:
            pairs.append(
                (
                    scan,
                    [
                        token
                        for token in arrival_tokens(beside[path], scan.recording, problems)
                        if not token.status
                    ],
                )
            )
    return pairs
