"""A project's tokens as files that other programs read."""

from collections.abc import Sequence
from pathlib import Path

from ..common.files import readable, write_bytes
from ..dataset.token import Token
from .formats.tables import csv_text

_COLUMNS = "file,label,start,end,channel,low,high,group,fold,note,status,proposal".split(",")


def export_csv(tokens: Sequence[Token], folder: Path, overwrite: bool = False) -> Path:
    """Write tokens.csv, which is itself a manifest."""
    rows = (
        [readable(t.recording.path), t.label, t.start, t.end, None if t.channel is None else t.channel + 1,
         t.low, t.high, t.group, t.fold, t.note, t.status, t.proposal]
        for t in tokens
    )  # fmt: skip
    write_bytes(folder / "tokens.csv", csv_text([_COLUMNS, *rows]).encode(), overwrite)
    return folder / "tokens.csv"
