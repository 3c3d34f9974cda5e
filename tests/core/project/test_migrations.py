"""Upgrading a format 1 project that was saved in the middle of labelling. Its sounds are synthetic."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.token import Token
from earmark.core.project import edits
from earmark.core.project.event_log import EventLog
from earmark.core.project.migrations import FORMAT, stored_format
from earmark.core.project.project import Project

SAVED = Path(__file__).parents[2] / "fixtures/format-1-in-progress"
ORIGINAL = (SAVED / "project.sqlite").read_bytes()

# Upgrades a fresh copy in a child process again and again, killing it one SQL statement later each time.
KILLER = """
import itertools, os, shutil, signal, sqlite3, sys
from earmark.core.project.project import Project

def killed_at(number, connect=sqlite3.connect):
    counter = itertools.count()
    def connect_and_watch(*given, **options):
        connection = connect(*given, **options)
        connection.execute("PRAGMA cache_size = 1")  # so that unfinished changes reach the file
        connection.set_trace_callback(lambda _: next(counter) == number and os.kill(os.getpid(), signal.SIGKILL))
        return connection
    return connect_and_watch

for number in itertools.count():
    folder = shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{number}")
    if os.fork() == 0:
        sqlite3.connect = killed_at(number)
        Project(folder).close()
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    print(status)
    if status != -signal.SIGKILL:
        break
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "old")


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        return stored_format(connection), list(connection.iterdump())


def assert_is_whole(project):
    contents = project.contents
    assert [(t.id, t.start, t.label, t.origin, t.is_background) for t in contents.token_list()] == [
        (1, 1, "owl", "imported", False),
        (2, 3, "fox", "ear", False),
        (3, 5, "", "ear", True),
        (4, 7, "owl", "unheard", False),
        (8, 14, "", "ear", False),
        (10, 0, "fox", "ear", False),
    ]
    assert {p.id: (p.proposer, p.event.label, p.event.confidence) for p in contents.proposals.values()} == {
        5: ("detector", "", None),
        6: ("model", "owl", 0.75),
        7: ("file", "fox", None),
        8: ("model", "fox", 0.5),
        9: ("take", "ping", None),
    }
    faint = contents.sounds[5]
    assert (faint.start, faint.end, faint.low, faint.high, faint.note) == (9, 9.5, 100, 300, "faint")
    assert EventLog(project).as_csv().splitlines()[1:] == [
        "2023-11-14 22:13:20.000+00:00,owl,owl,0.5,0.9,-20.0,30.0,fox,,",
        "2023-11-14 22:13:25.000+00:00,,fox,0.5,0.1,-30.0,,,,",
    ]


def test_it_opens_whole_and_is_backed_up_once(folder):
    for _ in range(2):
        with Project(folder) as project:
            assert_is_whole(project)
    [backup] = folder.glob("project.format-*")
    assert dump(backup) == dump(shutil.copy(SAVED / "project.sqlite", folder.parent))
    assert dump(folder / "project.sqlite")[0] == FORMAT


def test_work_goes_on_and_no_id_is_given_twice(folder):
    with Project(folder) as project:
        assert all(sound.clip().duration > 0 for sound in project.contents.sound_list())
        assert edits.add_token(project, Token(project.contents.recordings[1], 0, 0.5)) == 12
        entry = EventLog(project).review(2, "owl")
        assert project.contents.tokens[entry.token_id].clip().duration == 0.5


def test_an_upgraded_project_has_the_tables_of_a_new_one(folder, project):
    Project(folder).close()

    def tables(project_folder):
        _, statements = dump(project_folder / "project.sqlite")
        return ["".join(statement.split()) for statement in statements if statement.startswith("CREATE")]

    assert tables(folder) == tables(project.folder)


def test_only_reading_changes_nothing(folder):
    with Project(folder, read_only=True) as project:
        assert_is_whole(project)
    assert (folder / "project.sqlite").read_bytes() == ORIGINAL and not list(folder.glob("project.format-*"))


def test_a_project_that_turns_out_to_be_damaged_keeps_its_format(folder):
    with closing(sqlite3.connect(folder / "project.sqlite")) as connection:
        connection.executescript("DELETE FROM recordings")
    before = dump(folder / "project.sqlite")
    with pytest.raises(EarmarkError, match="damaged"):
        Project(folder)
    assert dump(folder / "project.sqlite") == before


def test_a_kill_at_any_statement_loses_nothing(tmp_path):
    printed = subprocess.run(
        [sys.executable, "-c", KILLER, SAVED, tmp_path], capture_output=True, check=True
    ).stdout
    *killed, finished = map(int, printed.split())
    assert finished == 0 and len(killed) > 20 and set(killed) == {-signal.SIGKILL}
    for number in range(len(killed)):
        with Project(tmp_path / str(number)) as project:
            assert_is_whole(project)
        [backup] = project.folder.glob("project.format-*")
        assert dump(backup)[0] == 1
