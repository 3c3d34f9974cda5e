"""A project's tokens as files that other programs read."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..audio.clip import strongest_channel
from ..audio.writer import write_wav
from ..common.files import readable, refuse_existing, safe_name, write_bytes
from ..common.parallel import map_skipping
from ..common.progress import SILENT, Progress
from ..common.words import counted
from ..dataset.cache import FeatureCache
from ..dataset.measurements import Measurements, level_unit, measure_all, time_of_day
from ..dataset.recording import SYNTHETIC_COMMENT, Recording
from ..dataset.token import Token
from .formats.entry import Entry, token_entry
from .formats.headed import raven_text
from .formats.headless import audacity_text
from .formats.tables import csv_text
from .formats.textgrid import textgrid_text
from .project import Project

Format = Literal["csv", "raven", "audacity", "textgrid", "clips"]
_MANIFEST = "file,label,start,end,channel,low,high,group,fold,note,status,proposal".split(",")
_SUFFIXES = {"raven": ".Table.1.selections.txt", "audacity": ".txt", "textgrid": ".TextGrid"}
Test = Callable[[Token], object]
_LEFT_OUT: dict[str, tuple[Test, tuple[Format, ...]]] = {
    "proposed span": (lambda token: token.status == "proposed", ("audacity", "textgrid", "clips")),
    "background token": (lambda token: token.status == "background", ("audacity", "textgrid")),
    "unlabelled token": (lambda token: not (token.label or token.status), ("textgrid",)),
}
_NOT_HELD: dict[str, tuple[Test, tuple[Format, ...]]] = {
    "channel": (lambda token: token.channel is not None, ("audacity", "textgrid")),
    "frequency band": (lambda token: token.high is not None, ("textgrid",)),
    "note": (lambda token: token.note, ("audacity", "textgrid")),
    "group": (lambda token: token.group, ("audacity", "textgrid")),
    "fold": (lambda token: token.fold, ("audacity", "textgrid")),
    "'unheard' mark": (lambda token: token.status == "unheard", ("audacity", "textgrid")),
}


@dataclass
class ExportReport:
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the format could not hold."""
    problems: list[str] = field(default_factory=list)


def export_tokens(
    tokens: Sequence[Token],
    kind: Format,
    folder: Path | str,
    overwrite: bool = False,
    cache: FeatureCache | None = None,
    progress: Progress = SILENT,
    recordings: Sequence[Recording] = (),
) -> ExportReport:
    """Unless told to overwrite, nothing is written if any of the files exists.

    Each of `recordings` gets a label file even if it has no tokens, so that no older one goes on speaking for it.
    """
    report, folder = ExportReport(), Path(folder)
    for what, (test, kinds) in _LEFT_OUT.items():
        if kind in kinds and (count := sum(map(bool, map(test, tokens)))):
            report.notes.append(f"Left out {counted(count, what)}, which {kind} cannot mark as such.")
            tokens = [token for token in tokens if not test(token)]
    for what, (test, kinds) in _NOT_HELD.items():
        if kind in kinds and (count := sum(map(bool, map(test, tokens)))):
            report.notes.append(f"Dropped the {what} of {counted(count, 'token')}, which {kind} cannot hold.")
    if kind == "csv":
        _write_table(tokens, folder / "tokens.csv", overwrite, cache or FeatureCache(), report, progress)
    elif kind == "clips":
        _write_clips(tokens, folder, overwrite, report, progress)
    else:
        _write_label_files(tokens, recordings, kind, folder, overwrite, report, progress)
    return report


def export_project(
    project: Project, kind: Format, folder: Path | str, overwrite: bool = False, progress: Progress = SILENT
) -> ExportReport:
    contents = project.contents
    return export_tokens(
        contents.token_list(), kind, folder, overwrite, project.cache, progress, contents.recording_list()
    )


def _refuse_any(paths: Sequence[Path], overwrite: bool) -> None:
    for path in [] if overwrite else paths:
        refuse_existing(path)


def _manifest_row(token: Token) -> list[object]:
    channel = None if token.channel is None else token.channel + 1
    cells = token._asdict() | {"file": readable(token.recording.path), "channel": channel}
    return [cells[name] for name in _MANIFEST]


def _write_table(
    tokens: Sequence[Token],
    path: Path,
    overwrite: bool,
    cache: FeatureCache,
    report: ExportReport,
    progress: Progress,
) -> None:
    _refuse_any([path], overwrite)
    measured = measure_all(tokens, cache, report.problems, progress)

    def figures(token: Token) -> list[object]:
        values = measured.get(token) or [math.nan] * len(Measurements._fields)
        moment = time_of_day(token)
        when = moment and moment.isoformat(" ", "milliseconds")
        return [
            round(token.duration, 6),
            *(None if math.isnan(v) else round(v, 2) for v in values),
            level_unit(token.recording),
            when,
        ]

    header = [*_MANIFEST, "duration", *Measurements._fields, "level_unit", "time_of_day"]
    write_bytes(path, csv_text([header, *(_manifest_row(t) + figures(t) for t in tokens)]).encode(), overwrite)
    report.files.append(path)


def _write_label_files(
    tokens: Sequence[Token],
    recordings: Sequence[Recording],
    kind: Format,
    folder: Path,
    overwrite: bool,
    report: ExportReport,
    progress: Progress,
) -> None:
    by_recording: dict[Recording, list[Token]] = defaultdict(list, {recording: [] for recording in recordings})
    for token in sorted(tokens, key=lambda token: token.start):
        by_recording[token.recording].append(token)
    stems = {recording: safe_name(Path(recording.name).stem, 200) for recording in by_recording}
    uses = Counter(stem.casefold() for stem in stems.values())
    paths = {  # namesakes keep their names, in folders named as in the project's audio/
        recording: folder
        / (safe_name(recording.digest, 16) * (uses[stem.casefold()] > 1))
        / (stem + _SUFFIXES[kind])
        for recording, stem in stems.items()
    }
    _refuse_any(list(paths.values()), overwrite)

    def entry(token: Token) -> Entry:
        unsaid = kind == "raven" and token.channel is None and token.recording.channels > 1
        return token_entry(token._replace(channel=strongest_channel(token.frames())) if unsaid else token)

    def write(recording: Recording) -> None:
        entries = [entry(token) for token in by_recording[recording]]
        if kind == "raven":
            text = raven_text(entries, recording.rate)
        else:
            text = audacity_text(entries) if kind == "audacity" else textgrid_text(entries, recording.duration)
        write_bytes(paths[recording], text.encode(), overwrite)

    report.files += [paths[done] for done, _ in map_skipping(write, list(paths), report.problems, progress)]


def _write_clips(
    tokens: Sequence[Token], folder: Path, overwrite: bool, report: ExportReport, progress: Progress
) -> None:
    """The manifest keeps the exact labels, and keeps clips of one recording in one group."""
    names, uses = [], Counter[str]()
    shared = Counter(token.recording.digest for token in tokens)
    for token in tokens:
        stem = safe_name(Path(token.source or token.recording.name).stem)
        stem += f" {token.start:.3f}" * (token.span != (0, token.recording.frames))
        name = safe_name(token.label or "_" + (token.status or "unlabelled")) + "/" + stem
        uses[name.casefold()] += 1
        names.append(name + f" ({uses[name.casefold()]})" * (uses[name.casefold()] > 1) + ".wav")
    _refuse_any([folder / name for name in [*names, "manifest.csv"]], overwrite)

    def write(index: int) -> list[object]:
        token = tokens[index]
        write_wav(folder / names[index], token.clip(), overwrite, SYNTHETIC_COMMENT * token.recording.synthetic)
        recording = token.recording
        group = token.group or f"{recording.name} {recording.digest[:6]}" * (shared[recording.digest] > 1)
        return [names[index], token.label, token.low, token.high, group, token.fold, token.note, token.status]

    rows = dict(map_skipping(write, range(len(tokens)), report.problems, progress))
    header = "file,label,low,high,group,fold,note,status".split(",")
    write_bytes(folder / "manifest.csv", csv_text([header, *rows.values()]).encode(), overwrite)
    report.files += [*(folder / names[index] for index in rows), folder / "manifest.csv"]
