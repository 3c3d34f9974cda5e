"""The tables of project.sqlite, as the steps that lead from an empty database to the current format.

A new project runs every step, and an older one runs those that it lacks. To change the tables, add a step. Never
edit one that has been released, and keep it from using the rest of Earmark, which may change under it.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from ...common.files import unused_path, write_bytes
from . import format_1, format_2

_STEPS: list[Callable[[sqlite3.Connection], None]] = [format_1.create, format_2.upgrade]
FORMAT = len(_STEPS)


def stored_format(connection: sqlite3.Connection) -> int:
    """Return the database's format. An empty database has format 0."""
    return connection.execute("PRAGMA user_version").fetchone()[0]


def migrate(connection: sqlite3.Connection) -> None:
    """Run the missing steps. Call it inside a transaction, so that a kill leaves the old format whole."""
    for step in _STEPS[stored_format(connection) :]:
        step(connection)
    connection.execute(f"PRAGMA user_version = {FORMAT}")


def back_up(connection: sqlite3.Connection, file: Path) -> None:
    """Copy the database to a file beside it, such as project.format-1.sqlite. No earlier backup is replaced."""
    backup = file.with_suffix(f".format-{stored_format(connection)}{file.suffix}")
    database = connection.serialize()
    was_backed_up = backup.is_file() and backup.read_bytes() == database  # by an attempt that was killed
    if not was_backed_up:
        write_bytes(unused_path(backup), database)
