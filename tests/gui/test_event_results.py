import pytest
from earmark.core.project.importing import import_paths
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel
from support.scenes import write_checked_scenes


def import_complete(operator, folder):
    operator.state.new_project("scenes", lambda: None)
    operator.settle()
    operator.state.edit(lambda project: import_paths(project, folder, complete=True))
    operator.settle()
    operator.window.show_page("Train")
    operator.choose("Method", "statistics")


def shown_text(operator):
    return " ".join(label.text() for label in operator.page.findChildren(QLabel) if label.isVisible())


def test_train_leads_with_events_whose_mistakes_can_be_heard_and_labelled(operator, tmp_path):
    folder = write_checked_scenes(tmp_path / "scenes", recordings=4)
    labels = folder / "300.txt"
    forgotten, *kept = labels.read_text().splitlines(keepends=True)
    labels.write_text("".join([*kept, "1.0\t1.4\ttool\n"]))  # one label is missing, and one is of nothing
    import_complete(operator, folder)
    page = operator.page
    operator.press("Ctrl+T", settle=False)
    operator.until(lambda: page.results.run)
    assert operator.state.model is None and "when training ends" in shown_text(operator)
    operator.settle()
    assert page.results.event_f1.isVisible() and "16 labelled events" in shown_text(operator)

    operator.click("Hear the mistakes")
    events = page.events
    QTest.keyClick(events.threshold, Qt.Key.Key_End)
    assert operator.state.model.event_threshold == 0.999
    most_missed = len(events.missed.rows)
    QTest.keyClick(events.threshold, Qt.Key.Key_Home)
    assert len(events.missed.rows) < most_missed

    row = [token.start for token in events.missed.rows].index(1.0)
    played = []
    operator.state.play = played.append
    operator.click_row(events.missed, row)
    QTest.keyClick(events.missed, Qt.Key.Key_Return)
    assert operator.page.title == "Label" and played == [operator.state.token]

    operator.window.show_page("Train")
    start = pytest.approx(float(forgotten.split()[0]), abs=0.2)
    row = [(token.recording.name, token.start) for token, _ in events.false.rows].index(("300.wav", start))
    operator.click_row(events.false, row)
    QTest.keyClick(events.false, Qt.Key.Key_Return)
    operator.settle()
    assert operator.page.viewer.marked.selection.start == played[-1].start == start

    operator.window.show_page("Train")
    operator.click("It is right")
    assert (operator.tokens[-1].start, operator.tokens[-1].label) == (start, "door")
    operator.click_row(events.false, row)
    assert not events.label_false.isEnabled()
    operator.press("Ctrl+Z")
    assert events.label_false.isEnabled()
    operator.click("Automatic")
    assert operator.state.model.operator_threshold is None and events.threshold.value() == 500


def test_one_class_trains_and_shows_no_accuracy(operator, tmp_path, least_effort):
    import_complete(operator, write_checked_scenes(tmp_path / "doors", classes=["door"]))
    operator.press("Ctrl+T")
    assert operator.state.model.classes == ("door",) and operator.page.events.headline.isVisible()
    operator.tab("Results")
    assert "no accuracy on clips" in shown_text(operator) and not operator.page.results.accuracy.isVisible()
    operator.tab("Runs")
    assert operator.page.runs.table.rows == []


def test_without_checked_stretches_the_accuracy_is_for_cut_clips(labelled):
    labelled.window.show_page("Train")
    labelled.choose("Method", "statistics")
    labelled.press("Ctrl+T")
    assert "This figure is for cut clips" in shown_text(labelled)
    labelled.tab("Events")
    assert "Mark those stretches as checked" in shown_text(labelled)
