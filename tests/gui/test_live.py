import dataclasses
import time
from datetime import datetime

import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.dataset.demo import demo_clip
from earmark.core.dsp.event import Event
from earmark.core.labelling import refitting
from earmark.core.methods.training import train
from earmark.core.project.models import saved_models
from earmark.core.project.takes import open_takes
from earmark.core.stream import room
from earmark.gui.pages.label import record
from earmark.gui.pages.live import announcer
from earmark.gui.pages.live.display import score_bars
from earmark.gui.widgets.controls import Choice
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog
from support.inputs import ArrayInput
from support.scenes import demo_scene
from support.sounds import noise, pings, write


@pytest.fixture
def refits(monkeypatch):
    """Each refit's dataset. The new model is a stand-in, which costs no training."""
    datasets = []

    def refit(project, old, progress):
        datasets.append(project.dataset())
        return dataclasses.replace(old, finder=dataclasses.replace(old.finder))

    monkeypatch.setattr(refitting, "refit", refit)
    monkeypatch.setattr(refitting, "CORRECTION_PAUSE_SECONDS", 0.7)
    return datasets


@pytest.fixture
def at_live(labelled, demo_tokens):
    """An operator on the Live page, with a model of the project's sounds."""
    labelled.state.current_model.use(train(demo_tokens))
    labelled.click("Live")
    return labelled


def in_turn(labels, first):
    pause = np.zeros(38_000)
    return np.concatenate(
        [
            part
            for n, label in enumerate(labels)
            for part in (demo_clip(label, first + n).resampled(48_000).samples, pause)
        ]
    )


def record_at_once(operator, monkeypatch, label):
    """Record a take from an input that does not keep to real time. The input's end ends the take."""
    samples = np.r_[np.zeros(24_000), in_turn([label] * 4, 1)]
    source = ArrayInput(samples + noise(seconds=20, rate=48_000, level=3e-4)[: len(samples)], 48_000, 4_800)
    read = source.read
    source.read = lambda: read() if operator.page.record.is_recording else time.sleep(0.01) or np.empty((0, 1))
    monkeypatch.setattr(record, "DeviceInput", lambda choice: source)
    operator.press("Ctrl+R", settle=False)
    operator.until(lambda: operator.page.title == "Label" and operator.page.record.isVisible())
    operator.answer_text(label)
    QTest.keyClick(operator.find("Examples of", Choice), Qt.Key.Key_End)
    operator.press("R", "A")


def test_from_takes_to_a_learnt_room(card, operator, monkeypatch, least_effort):
    monkeypatch.setattr(room, "ROOM_SECONDS", 1)
    for label in ("door", "tool"):
        record_at_once(operator, monkeypatch, label)
    assert len(operator.tokens) >= 8 and "second take" in operator.page.running.advice.text()
    operator.click("Train")
    operator.press("Ctrl+T")
    operator.tab("Unknown")
    operator.page.unknown.threshold.setFocus()
    operator.press("Home", "Right")
    operator.click("Live")
    pane, old = operator.page.listen, operator.state.model
    hum = card.sound(noise(seconds=4, rate=48_000, level=0.003))
    operator.click("Learn this room now", settle=False)
    live = pane.live
    assert "1 s left" in pane.room.time_left.text() and "being heard" in pane.room.button.toolTip()
    operator.until(pane.refit.isVisible)
    operator.until(lambda: live.listener.finder.model is not old)
    hum.wait()
    new = operator.state.model
    assert pane.live is live and new.knows_background and new.threshold == old.operator_threshold
    assert operator.tokens[-1].is_background and len(saved_models(operator.state.project)) == 2

    operator.press("Ctrl+Z", settle=False)
    operator.until(pane.refit.isVisible)
    assert not operator.tokens[-1].is_background and len(operator.state.contents.recordings) == 3
    assert not pane.room.strip.isVisible()  # it is offered only once
    operator.click("Cancel", settle=False)
    operator.click("Stop")
    assert operator.state.model is new


def test_live_names_sounds_and_corrections_in_a_row_cost_one_refit(card, at_live, refits):
    operator, pane, old = at_live, at_live.page.listen, at_live.state.model
    assert not pane.room.strip.isVisible()  # these sounds were not taught by microphone
    operator.choose("Alert on", "tool")
    operator.click("Listen", settle=False)
    operator.until(lambda: pane.verdict.idle == "Listening")
    playing = card.sound(in_turn(["water", "door", "tool"], 50))
    operator.until(lambda: pane.verdict.detail.startswith("so far"))
    operator.until(lambda: len(pane.log.table.rows) == 3, 15)
    assert [entry.event.label for entry in pane.log.table.rows] == ["tool", "door", "water"]
    assert pane.verdict.alerting and pane.verdict.bars[0].name == "tool"
    for key, label in (("1", "door"), ("B", "")):
        operator.press(key, settle=False)
        operator.until(lambda label=label: len(operator.tokens) == 19 and operator.tokens[-1].label == label)
    assert pane.refit.isVisible()
    operator.until(lambda: pane.live.listener.finder.model is not old)
    assert [data.tokens[-1].is_background for data in refits] == [True] and not pane.refit.isVisible()
    playing.wait()
    operator.press("Ctrl+Z", settle=False)
    operator.until(lambda: len(refits) == 2)
    operator.click("Stop")


def test_a_room_can_be_cancelled_and_outlasts_its_device_and_its_project(card, at_live, refits):
    operator, pane, project = at_live, at_live.page.listen, at_live.state.project
    hum = card.sound(noise(seconds=20, rate=48_000, level=0.003))

    def begin():
        operator.click("Learn this room", settle=False)
        operator.until(lambda: pane.room.recorder.seconds_heard > 0.6)

    begin()
    operator.click("Cancel", settle=False)
    operator.until(lambda: pane.room.recorder is None)
    assert pane.live and not list((project.folder / "takes").iterdir())

    begin()
    operator.state.close_project()
    operator.settle()
    assert "added when it next opens" in operator.messages[-1] and len(open_takes(project)) == 1
    operator.state.open_project(project.folder)
    operator.settle()
    assert "marked it as background" in operator.messages[-1] and operator.tokens[-1].is_background

    operator.state.current_model.use(train(operator.tokens[:18]))
    operator.click("Live")
    begin()
    card.unplug()
    operator.until(lambda: refits)
    assert any("kept as background" in said and "input device" in said for said in operator.messages)
    assert len(operator.tokens) == 20
    operator.click("Stop")
    hum.kill()
    hum.wait()


def test_the_controls_say_what_applies(at_live):
    operator, controls, button = at_live, at_live.page.controls, at_live.page.listen.room.button
    model = operator.state.model
    assert controls.threshold.value() == 1_000 * model.event_threshold
    assert "unknown sounds" in controls.sensitivity.toolTip()
    operator.choose("Listen for", "Steady sounds")
    assert controls.threshold.value() == round(1_000 * model.threshold)

    operator.click("Play a synthetic scene", settle=False)
    assert not button.isEnabled() and "microphone" in button.toolTip()
    operator.click("Stop")
    assert button.isEnabled()
    operator.state.current_model.use(dataclasses.replace(model, classes=("door", "owl", "water")))
    assert not button.isEnabled() and "owl" in button.toolTip()


def test_what_the_large_display_keeps(at_live, monkeypatch):
    monkeypatch.setattr(announcer, "_PROVISIONAL_SECONDS", 0.1)
    pane = at_live.page.listen
    show, verdict = pane.announcer, pane.verdict
    door, tool = Event(1, 2, "door", "door", 0.9), Event(1.5, 3, "tool", "tool", 0.8, low=500, high=900)
    show.show_final(door, [], alerting=False)
    show.show_final(Event(2.1, 2.2, "", "water", 0.1), [], alerting=False)
    assert verdict.label == "door"
    show.show_provisional(Event(2.3, 2.4, "water", "water", 0.6), [])
    assert verdict.label == "water" and not verdict.alerting
    at_live.until(lambda: verdict.label == "door", 2)
    show.show_final(tool, [], alerting=True)
    show.show_final(Event(3.1, 3.2, "water", "water", 0.9), [], alerting=False)
    assert verdict.label == "tool + door" and verdict.alerting

    for event in (door, tool):
        pane.plot.mark(event)
    assert [tag.row for tag in pane.plot.tags] == [0, 1] and not pane.grab().isNull()
    assert score_bars(("door",), np.array([0.7]), from_finder=True) == [("door", 0.7)]


def test_a_correction_goes_to_the_event_on_the_display_with_its_band(at_live, refits, monkeypatch):
    monkeypatch.setattr(refitting, "CORRECTION_PAUSE_SECONDS", 0)
    pane, now = at_live.page.listen, datetime.now()
    named = Event(1, 1.3, "tool", "tool", 0.8, low=500, high=900, time=now, level=-20)
    for seed, event in enumerate([named, Event(2, 2.3, "", "door", 0.01, time=now, level=-40)]):
        pane.announcer.show_final(event, [], alerting=False)
        pane.log.add(pane.log.log.add(event, Clip(noise(seed), 16_000)))
    at_live.menu(at_live.find("Correct the event").menu(), "Background")
    assert at_live.tokens[-1].is_background and at_live.tokens[-1].band == (500, 900) and len(refits) == 1


def test_a_scans_guesses_can_be_accepted_by_confidence_before_anything_is_labelled(operator, tmp_path):
    write(tmp_path / "night.wav", pings([2, 6], 20))
    rows = ["file,start,end,label,best,confidence", "night.wav,2,3,owl,owl,0.99", "night.wav,6,7,owl,owl,0.4"]
    (tmp_path / "scan.csv").write_text("\n".join(rows))
    operator.answer(QDialog.accept)
    operator.drop(tmp_path / "scan.csv")
    operator.answer(QDialog.accept)
    operator.click("Accept confident…")
    assert [(token.start, token.label, token.origin) for token in operator.tokens] == [(2, "owl", "unheard")]


def test_a_scan_becomes_proposals(labelled, tmp_path):
    scene = demo_scene(["tool", "water"])
    labelled.click("Train")
    labelled.press("Ctrl+T")
    labelled.click("Live")
    labelled.tab("Scan files")
    labelled.answer_text(write(tmp_path / "night.wav", scene.samples, scene.rate))
    labelled.click("Scan files…")
    assert "2 events named" in labelled.page.scan.summary.text()
    labelled.click("Review as proposals")
    labelled.press("Return")
    assert [token.label for token in labelled.tokens[18:]] == ["tool"] and labelled.proposed == ["water"]
