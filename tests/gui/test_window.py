import gc
import threading
from pathlib import Path

from earmark.core.project import edits
from earmark.gui.desktop import install_desktop_entry
from earmark.gui.jobs import Lane
from earmark.gui.widgets.plot import Plot
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
    QTabBar,
    QTabWidget,
    QWidget,
)

CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, Plot
PARTS_OF_OTHERS = QAbstractSpinBox, QLineEdit, QTabBar


def test_every_page_fits_names_its_controls_and_exports_its_plots(labelled):
    labelled.press("Alt+5", "Ctrl+T")
    for title, page in labelled.window.pages.items():
        labelled.click(title)
        tabs = page.findChild(QTabWidget)
        for index in range(tabs.count() if tabs else 1):
            if tabs:
                labelled.tab(tabs.tabText(index))
            for control in filter(QWidget.isVisible, page.findChildren(QWidget)):
                if (
                    isinstance(control, CONTROLS)
                    and not isinstance(control, QHeaderView)
                    and not isinstance(control.parent(), PARTS_OF_OTHERS)
                ):
                    assert control.accessibleName(), (title, control)
                if isinstance(control, Plot):
                    assert control.encoded("png").startswith(b"\x89PNG") and b"<svg" in control.encoded("svg")
                    assert control.encoded("csv") or title == "Live"
            assert (
                labelled.window.minimumSizeHint().boundedTo(labelled.window.size())
                == labelled.window.minimumSizeHint()
            )
            assert labelled.window.size().toTuple() == (1280, 720)


def test_an_unexpected_error_is_shown_and_logged_and_work_goes_on(labelled, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(edits, "set_label", lambda *_: 1 / 0)
        labelled.press("2")
    assert "ZeroDivisionError" in labelled.messages.pop() and "ZeroDivisionError" in caplog.text
    labelled.press("3")
    assert [token.label for token in labelled.tokens[:2]] == ["door", "water"]


def test_garbage_is_collected_but_only_on_the_gui_thread(labelled):
    threads, kept = set(), []
    gc.callbacks.append(note := lambda *_: threads.add(threading.current_thread()))
    Lane(labelled.state.jobs, "litter").run(lambda _: kept.extend([] for _ in range(50_000)))
    labelled.until(lambda: threads)
    gc.callbacks.remove(note)
    assert threads == {threading.main_thread()}


def test_the_desktop_entry_names_the_program_and_its_icon(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert 'Exec="/opt/my tools/earmark" %f' in install_desktop_entry(Path("/opt/my tools/earmark")).read_text()
    assert list(tmp_path.rglob("earmark.svg"))
