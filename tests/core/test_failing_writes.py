"""Every kind of write, while the disk fills, the folder is read-only, or files vanish."""

import errno
import os
import resource
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dsp.event import Event
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.evaluation.reports.of_runs import run_report
from earmark.core.evaluation.reports.saving import save_report
from earmark.core.evaluation.store import stored_runs
from earmark.core.methods.model_file import save_model
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project import edits
from earmark.core.project.event_log import EventLog
from earmark.core.project.exporting import export_project
from earmark.core.project.importing import import_paths
from earmark.core.project.project import Project
from earmark.core.project.takes import Take
from support.sounds import noise, write

EVENT = Event(0, 1, label="a", best="a", confidence=1, level=0)


@contextmanager
def no_room(_):
    """The system refuses to let any file grow, as on a full disk."""
    handler, before = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def read_only(project):
    """Permissions do not bind root, so the refusals are made where the system would make them."""
    real = Path.open

    def refusing(path, mode="r", *rest, **options):
        if set(mode) & set("wxa"):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return real(path, mode, *rest, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", refusing)
        with project.database.transaction() as connection:
            connection.execute("PRAGMA query_only = ON")
        yield
        connection.execute("PRAGMA query_only = OFF")


def record(project):
    take = Take(project, 16_000, 1)
    try:
        take.write(noise())
    finally:
        take.close()


def writes(project, folder):
    tokens, method = project.contents.token_list(), make_method("statistics")
    model, run, extra = train(tokens, method), evaluate(tokens, method), write(folder.parent / "new.wav", noise())
    return {
        "model": lambda: save_model(model, folder / "model", overwrite=True),
        "report": lambda: save_report(run_report(run), folder, overwrite=True),
        **{
            kind: lambda kind=kind: export_project(project, kind, folder, True)
            for kind in ("csv", "raven", "audacity", "textgrid", "clips")
        },
        "label": lambda: edits.set_label(project, [1], os.urandom(4).hex()),
        "run": lambda: stored_runs(project).add(run),
        "event": lambda: EventLog(project).add(EVENT, tokens[0].clip()),
        "take": lambda: record(project),
        "import": lambda: import_paths(project, [extra]),
    }


@pytest.mark.parametrize(
    ("fault", "causes"), [(no_room, ("too large", "full", "disk I/O")), (read_only, ("read-only", "readonly"))]
)
def test_the_old_data_survives_and_the_cause_is_named(project, demo, tmp_path, fault, causes):
    import_paths(project, [demo])
    each = writes(project, tmp_path / "out")
    for name in list(each)[:-2]:
        each[name]()
    before, files = (
        project.contents,
        {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()},
    )
    for name, attempt in each.items():
        with fault(project), pytest.raises(EarmarkError) as raised:
            attempt()
        message = str(raised.value)
        assert any(cause in message for cause in causes) and str(tmp_path) in message, name
    assert files == {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}
    with Project(project.folder, read_only=True) as reopened:
        assert reopened.contents.token_list() == before.token_list() == project.contents.token_list()
    edits.set_label(project, [1], "still usable")


def test_vanished_files_are_named_and_never_silently_written_to(project, demo, tmp_path):
    import_paths(project, [demo])
    each = writes(project, tmp_path / "out")
    shutil.rmtree(project.folder)
    for name in ("label", "run", "event"):
        with pytest.raises(EarmarkError, match=r"project\.sqlite"):
            each[name]()


def test_a_take_whose_file_is_removed_says_so(project):
    take = Take(project, 16_000, 1)
    take.path.unlink()
    with pytest.raises(EarmarkError, match="removed"):
        take.write(noise(seconds=1))
    take.close()
