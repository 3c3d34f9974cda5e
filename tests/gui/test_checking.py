import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog
from support.sounds import pings, write


@pytest.fixture
def night(operator, tmp_path):
    operator.drop(write(tmp_path / "night.wav", pings([2, 6, 10, 14], 20)))
    return operator


def checked(operator):
    return sorted((stretch.start, stretch.end) for stretch in operator.state.contents.checked.values())


def listed_share(operator):
    table = operator.page.recordings.table
    return table.model().index(0, 0).data(Qt.ItemDataRole.AccessibleTextRole)


def test_keys_mark_and_unmark_the_view_or_the_recording(night):
    assert listed_share(night) == "night.wav"
    night.press("+", "C")
    assert checked(night) == [(5, 15)] and listed_share(night) == "night.wav: 50% checked"
    assert len(night.page.viewer.marked.checked) == 1
    night.press("Shift+C")
    assert checked(night) == [(0, 20)] and listed_share(night) == "night.wav: all checked"
    night.press("C")
    assert checked(night) == [(0, 5), (15, 20)] and night.page.viewer.marked.checked == []
    night.press("Ctrl+Z")
    assert checked(night) == [(0, 20)]
    night.press("Shift+C")
    assert checked(night) == [] and listed_share(night) == "night.wav"


def test_the_button_and_the_menu_of_recordings_mark_too(night):
    night.click("Mark checked")
    assert checked(night) == [(0, 20)]
    night.menu(night.page.recordings.menu, "Mark or unmark")
    assert checked(night) == []


def test_a_new_class_brings_a_caution(night):
    night.press("C", "F", "Return", "/")
    night.type("cat")
    night.press("Return")
    assert "no unlabelled 'cat'" in night.messages[-1] and checked(night) == [(0, 20)]


@pytest.mark.parametrize("complete", [False, True])
def test_the_preview_offers_complete_labels(night, tmp_path, complete):
    (tmp_path / "night.txt").write_text("2\t3\towl\n")

    def answer(dialog):
        if complete:
            night.click("The label files list every sound of their classes", settle=False)
        QDialog.accept(dialog)

    night.answer(answer)
    night.drop(tmp_path / "night.txt")
    assert len(night.tokens) == 1 and checked(night) == ([(0, 20)] if complete else [])
