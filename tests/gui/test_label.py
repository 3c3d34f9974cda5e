import numpy as np
import pytest
from earmark.core.dataset import views
from earmark.core.project.project import Project
from earmark.core.project.takes import Take
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog
from support.operator import LEFT
from support.sounds import noise, pings, write

SPECTROGRAM = views.spectrogram


@pytest.fixture
def night(operator, tmp_path):
    operator.drop(write(tmp_path / "night.wav", pings([2, 6, 10, 14], 20)))
    return operator


def spans(operator):
    return sorted((round(token.start, 1), round(token.end, 1)) for token in operator.tokens)


def test_find_label_and_undo_without_the_mouse(night):
    night.press("F")
    assert len(night.page.viewer.marked.previews) == 4 and not night.tokens
    night.press("Left", "Return", "/")
    assert night.state.detector.value.sensitivity == 45
    night.type("<b>")
    night.press("Return", "1", "B", "Del")
    assert [(t.label, t.is_background) for t in night.tokens] == [("<b>", False), ("<b>", False), ("", True)]
    night.press("F", "Return")
    assert len(night.tokens) == 3 and night.proposed == [""]
    night.press(*["Ctrl+Z"] * 6)
    assert not night.state.contents.sounds and not night.state.contents.classes


def test_finding_again_keeps_the_operators_work(night):
    night.press("F", "Return", "M", "F", "Return")
    [merged] = night.tokens
    assert merged.duration > 4 and len(night.proposed) == 2


def test_draw_drag_split_and_merge(night):
    viewer = night.page.viewer
    night.drag(viewer.spectrogram, (2, 1_000), (3, 2_000), (4, 3_000))
    night.press("Ctrl+B")
    assert spans(night) == [(2, 4)] and night.tokens[0].high == pytest.approx(3_000, abs=100)
    night.drag(viewer.wave, (4, 0), (5, 0), (8, 0))
    night.click_plot(viewer.wave, 5, 0)
    night.press("S")
    assert spans(night) == [(2, 5), (5, 8)]
    night.press("M")
    night.answer_text("=loud")
    night.press("N")
    assert spans(night) == [(2, 8)] and night.tokens[0].note == "=loud"
    night.press("Ctrl+E")
    assert viewer.seconds == pytest.approx(6.6, abs=0.1)
    night.wheel(viewer.wave, 5, 1, Qt.KeyboardModifier.ControlModifier)
    assert viewer.seconds < 5


def test_the_gallery_labels_many_and_classes_merge(labelled):
    labelled.click("Gallery of spectrograms")
    gallery = labelled.page.browser.gallery
    QTest.mouseClick(gallery.viewport(), LEFT, pos=gallery.tile_area(0).center())
    labelled.press("Shift+Right", "Shift+Right", "3")
    assert [token.label for token in labelled.tokens[:4]] == ["water"] * 3 + ["door"]
    labelled.click_row(labelled.page.classes.table, 0)
    labelled.menu(labelled.page.classes.menu, "Merge into>tool")
    labelled.choose("Show", "Class: tool")
    assert len(labelled.page.listing.ids) == 9


def test_the_preview_picks_the_label_column_and_an_export_follows(night, tmp_path):
    (tmp_path / "table.txt").write_text("Begin Time (s)\tEnd Time (s)\tSpecies\tCall\n2\t3\towl\thoot\n")

    def pick(dialog):
        night.choose("Label from", "Call", settle=False)
        QDialog.accept(dialog)

    night.answer(pick)
    night.drop(tmp_path / "table.txt")
    (tmp_path / "out").mkdir()
    night.answer_text(tmp_path / "out")
    night.menu("File", "Export tokens>Audacity")
    assert (tmp_path / "out/night.txt").read_text() == "2.000000\t3.000000\thoot\n"


def test_recording_examples_of_a_class(card, operator):
    operator.record_examples(
        card, "ping", pings([0.5, 1.5, 2.5], 3.5, 48_000) * (abs(pings([0.5, 1.5, 2.5], 3.5, 48_000)) > 0.005)
    )
    operator.press("Del", "A")
    assert [(token.label, token.origin) for token in operator.tokens] == [("ping", "ear")] * 2


def test_the_channel_that_is_drawn_is_the_one_that_is_played(operator, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(views, "spectrogram", lambda clip, *rest: drawn.append(clip) or SPECTROGRAM(clip, *rest))
    operator.drop(write(tmp_path / "pair.wav", np.column_stack([noise(seconds=2), pings([1], 2)])))
    np.testing.assert_array_equal(drawn[-1].samples, operator.tokens[0].clip().samples)


def test_an_unfinished_take_is_recovered(operator, tmp_path):
    with Project(tmp_path / "crashed", create=True) as project:
        take = Take(project, 16_000, 1, "ping")
        take.write(pings([1, 2], 4))
    operator.drop(tmp_path / "crashed")
    take.close()
    assert "Recovered" in operator.messages[-1] and operator.proposed == ["ping"] * 2
