import gc
import threading

import pytest
from earmark.gui.startup import make_window
from PySide6.QtCore import QSettings
from support.operator import Operator


@pytest.fixture
def operator(qtbot, tmp_path):
    """An operator at a fresh window. The test fails on any unexpected error or leaked thread."""
    preferences = QSettings(str(tmp_path / "preferences.ini"), QSettings.Format.IniFormat)
    preferences.setValue("projects_folder", str(tmp_path / "projects"))
    at_work = Operator(make_window(preferences))
    at_work.settle()
    yield at_work
    at_work.window.close()
    at_work.settle()
    assert at_work.state.jobs.join(10)
    at_work.window.deleteLater()
    at_work.pump()
    gc.collect(1)
    assert [message for message in at_work.messages if "unexpected" in message] == []
    assert [thread.name for thread in threading.enumerate() if thread.name.startswith("earmark")] == []


@pytest.fixture
def labelled(operator, demo):
    """The same, with the small demo set imported."""
    operator.drop(demo)
    return operator
