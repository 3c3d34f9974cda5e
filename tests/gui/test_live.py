import numpy as np
from earmark.core.dataset.demo import demo_clip
from earmark.core.project.models import saved_models
from PySide6.QtWidgets import QDialog
from support.scenes import demo_scene
from support.sounds import pings, write


def in_turn(labels, first):
    pause = np.zeros(38_000)
    return np.concatenate(
        [
            part
            for n, label in enumerate(labels)
            for part in (demo_clip(label, first + n).resampled(48_000).samples, pause)
        ]
    )


def test_from_three_takes_to_live_names_and_a_correction(card, operator):
    for label in ("door", "tool", "water"):
        operator.record_examples(card, label, in_turn([label] * 4, 1))
        operator.press("A")
    assert len(operator.tokens) >= 12 and "second take" in operator.page.running.advice.text()
    operator.click("Train")
    operator.press("Ctrl+T")
    operator.tab("Unknown")
    operator.page.unknown.threshold.setFocus()
    operator.press("Home", "Right")
    threshold = operator.state.model.operator_threshold
    operator.click("Live")
    pane, old = operator.page.listen, operator.state.model
    operator.choose("Alert on", "tool")
    operator.click("Listen", settle=False)
    operator.until(lambda: pane.verdict.idle == "Listening")
    room = card.sound(in_turn(["water", "door", "tool"], 50))
    operator.until(lambda: pane.verdict.detail.startswith("so far"))
    operator.until(lambda: len(pane.log.table.rows) == 3, 15)
    room.wait()
    assert [entry.event.label for entry in pane.log.table.rows] == [
        "tool",
        "door",
        "water",
    ] and pane.verdict.alerting
    operator.press("B", settle=False)
    operator.until(lambda: pane.live.listener.finder.model is not old)
    assert operator.tokens[-1].is_background and len(saved_models(operator.state.project)) == 2
    corrected = operator.state.model
    assert threshold is not None and corrected.threshold == threshold
    operator.press("Ctrl+Z", settle=False)
    operator.until(lambda: pane.live.listener.finder.model is not corrected)
    operator.click("Stop")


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
