"""Find more like these, through keys and clicks. The core's tests cover the finder, so most of these script its finds."""

import threading
from types import SimpleNamespace

import earmark.core as em
import pytest
from earmark.core.labelling import finding_more
from earmark.core.labelling.finds import waiting_finds
from earmark.core.methods.finder import training
from earmark.core.methods.finder.whole_recording import Advance
from earmark.core.project import edits
from earmark.gui.state import finding
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from support.operator import LEFT
from support.sounds import pings, write

ONSETS = range(1, 24, 2)


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(finding, "_PAUSE_MS", 20)


@pytest.fixture
def night(operator, tmp_path):
    operator.drop(write(tmp_path / "night.wav", pings(ONSETS, 25)))
    label(operator, [1])
    return operator


@pytest.fixture
def script(monkeypatch):
    """A finder that finds `confidences`, by onset, and whose training lasts until `may_end` is set."""
    script = SimpleNamespace(confidences={3: 0.2, 5: 0.4, 7: 0.3, 9: 0.1}, may_end=threading.Event(), taught=[])
    script.may_end.set()
    finder = SimpleNamespace(classes=("ping",), design=SimpleNamespace(is_instant=(False,)))

    def train(data, problems, progress):
        script.taught.append([token for token in data.tokens if token.is_decided])
        while not script.may_end.wait(0.005):
            progress.update(0)
        return training.TrainedFinder(finder, None)

    def search(finder, recording):
        events = [em.Event(at, at + 0.2, "", "ping", sure) for at, sure in script.confidences.items()]
        yield Advance(events, recording.duration)

    monkeypatch.setattr(finding_more, "train_finder", train)
    monkeypatch.setattr(finding_more, "search_recording", search)
    return script


def label(operator, onsets, name="ping"):
    recording = operator.state.contents.recordings[1]
    for onset in onsets:
        token = em.Token(recording, onset, onset + 0.2, name)
        operator.state.edit(lambda project, token=token: edits.add_token(project, token))
    operator.settle()


def rest(operator):
    operator.settle()
    operator.until(lambda: not operator.page.finding.has_work_pending)
    operator.settle()


def waiting(operator):
    contents = operator.state.contents
    return [contents.sounds[each].start for each in waiting_finds(contents)]


def decisions(operator):
    return {token.start: (token.label, token.origin) for token in operator.tokens if token.is_decided}


def test_keys_accept_reject_and_correct_and_undo_takes_back_the_last_answer(night, script):
    label(night, [23], "pong")
    night.click("Find more like these")
    assert waiting(night) == [5, 7, 3, 9] and night.state.token.start == 5
    night.press("Return", "X", "2")
    rest(night)
    assert [decisions(night)[start] for start in (5, 7, 3)] == [("ping", "ear"), ("", "ear"), ("pong", "ear")]
    assert waiting(night) == [9] and night.state.token.start == 9
    assert any(token.is_background for token in script.taught[-1])
    night.press("Ctrl+Z", "Ctrl+Z")
    rest(night)
    assert waiting(night) == [7, 3, 9] and night.state.token.start == 7
    night.press("Del", "Shift+F")
    assert waiting(night) == [3, 9]
    night.click("Stop finding more, and remove the finds that are left")
    assert waiting(night) == [] and not night.page.review.isVisible()


def test_labels_do_not_restart_a_round_and_its_finds_leave_the_current_one_alone(night, script):
    night.press("Shift+F")
    script.may_end.clear()
    script.confidences = {11: 0.9, 13: 0.8}
    night.press("X", settle=False)
    night.until(lambda: len(script.taught) == 2)
    night.press("Return", settle=False)
    night.wait(0.1)
    assert len(script.taught) == 2
    script.may_end.set()
    rest(night)
    assert len(script.taught) == 3 and night.state.token.start == 3 and waiting(night)[:2] == [11, 13]
    night.press("Return")
    assert night.state.token.start == 11


def test_the_gallery_decides_many_at_once_and_keeps_its_tiles_until_asked(night, script):
    night.press("Shift+F")
    night.click("Gallery of spectrograms")
    script.confidences = {11: 0.9}
    gallery = night.page.browser.gallery
    QTest.mouseClick(gallery.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, gallery.tile_area(2).center())
    night.click("Accept (Enter)")
    rest(night)
    assert decisions(night)[5] == decisions(night)[3] == ("ping", "unheard") and waiting(night) == [7, 9]
    night.click("Show new finds")
    assert waiting(night)[0] == 11
    night.press("Ctrl+A", "X")
    assert waiting(night) == [] and decisions(night)[11] == ("", "ear")


def test_a_cancelled_round_stays_cancelled(night, script):
    script.may_end.clear()
    night.press("Shift+F", settle=False)
    night.until(lambda: script.taught)
    night.click("Cancel")
    label(night, [21])
    night.wait(0.1)
    assert len(script.taught) == 1 and "paused" in night.page.review.status.text()
    script.may_end.set()
    night.press("Shift+F")
    assert waiting(night) == [5, 7, 3, 9]


def test_checked_stretches_give_event_figures(night, monkeypatch):
    monkeypatch.setattr(
        training,
        "EFFORT",
        training.Effort(steps=80, places=4, empty_places=4, layings=20, examples=40, strangers=40),
    )
    figures = night.page.event_figures
    label(night, ONSETS[1:-2])
    label(night, ONSETS[-2:], "pong")
    assert "cut clips" in night.page.running.advice.text() and "press C" in figures.details.text()
    night.press("Shift+C")
    rest(night)
    assert "Event F1" in figures.headline.text() and "false alarms an hour" in figures.details.text()
    night.click("Event figures")
    assert figures.results.isVisible() and figures.results.test is night.page.finding.test
    QTest.keyClick(figures.results.threshold, Qt.Key.Key_Home)
    night.settle()
    assert figures.headline.text().startswith(figures.results.headline.text())
    night.press("Shift+C")
    assert not figures.headline.isVisible()
