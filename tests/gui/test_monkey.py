"""Seeded random clicks and keys while jobs run. The fixture fails on any unexpected error or leaked thread."""

import os
import random

import pytest
from earmark.gui.widgets.controls import Choice
from earmark.gui.widgets.plot import Plot
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QTabBar,
    QWidget,
)
from support.operator import LEFT
from support.scenes import demo_scene
from support.sounds import write

THOROUGH = bool(os.environ.get("EARMARK_THOROUGH"))
KEYS = (
    "1 2 3 4 0 B A C X R F S M N U K W P V L [ ] / + - Up Down Down Left Right Shift+Right Return Space Esc "
    "Del PgDown Tab End "
    "Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+A Ctrl+B Ctrl+E Ctrl+F Ctrl+T Shift+A Shift+C Shift+F "
    "Alt+2 Alt+2 Alt+3 Alt+4 Alt+5 Alt+6"
).split()
CONTROLS = QAbstractButton, QAbstractScrollArea, QAbstractSlider, QAbstractSpinBox, QTabBar, Choice


def deal_with_popups(dice):
    """File choosers are cancelled, so that nothing is written outside the test's folder."""
    if dialog := QApplication.activeModalWidget():
        if isinstance(dialog, QDialog) and not isinstance(dialog, QFileDialog) and dice.random() < 0.6:
            for line in dialog.findChildren(QLineEdit)[:1]:
                line.setText(dice.choice(["", "door", "<b>", "=1", "3"]))
            dialog.accept()
        else:
            dialog.close()
    elif popup := QApplication.activePopupWidget():
        popup.close()
        if popup.actions() and dice.random() < 0.7:
            QTimer.singleShot(0, popup, lambda: popup.actions() and dice.choice(popup.actions()).trigger())


def see_window(operator):
    operator.until(lambda: not (QApplication.activeModalWidget() or QApplication.activePopupWidget()))
    if operator.window.pages["Live"].listen.full_screen.isVisible():
        operator.window.pages["Live"].listen.full_screen.close()


def act(operator, dice):
    see_window(operator)
    if dice.random() < 0.55:
        return operator.press(dice.choice(KEYS), settle=False)
    controls = [
        w
        for w in operator.window.centralWidget().findChildren(QWidget)
        if isinstance(w, CONTROLS) and w.isVisible() and w.isEnabled()
    ]
    control = dice.choice([each for each in controls if each is not operator.window.tabs["Welcome"]])
    target = control.viewport() if isinstance(control, QAbstractScrollArea) else control
    first, second = (
        QPoint(dice.randrange(max(target.width(), 1)), dice.randrange(max(target.height(), 1))) for _ in range(2)
    )
    if isinstance(control, Choice):
        control.setCurrentIndex(dice.randrange(max(control.count(), 1)))
    elif isinstance(control, QAbstractSpinBox):
        control.stepBy(dice.choice([-30, -1, 1, 8]))
    elif isinstance(control, Plot):
        QTest.mousePress(target, LEFT, pos=first)
        QTest.mouseMove(target, second)
        QTest.mouseRelease(target, LEFT, pos=second)
    else:
        QTest.mouseClick(target, LEFT, pos=first)
    return operator.wait(dice.choice([0, 0, 0.02]))


def come_to_rest(operator):
    see_window(operator)
    operator.window.pages["Label"].record.finish()
    if live := operator.window.pages["Live"].listen.live:
        live.stopped = True
    operator.window.pages["Label"].finding.stop_searching()
    operator.state.jobs.cancel_where(lambda job: bool(job.title))
    operator.settle()


@pytest.mark.parametrize("seed", range(12 if THOROUGH else 1))
def test_random_use_breaks_nothing_and_undo_restores_the_start(card, labelled, tmp_path, seed):
    dice, state, scene = random.Random(seed), labelled.state, demo_scene(["door", "tool", "water"] * 2)
    labelled.drop(write(tmp_path / "scene.wav", scene.samples, scene.rate))
    labelled.press("Alt+5", "Ctrl+T", "Ctrl+W")
    labelled.drop(folder := state.recent_projects()[0])
    project, start, popups = state.project, state.contents, QTimer(interval=5)
    popups.timeout.connect(lambda: deal_with_popups(dice))
    popups.start()
    for _ in range(600 if THOROUGH else 250):
        act(labelled, dice)
    come_to_rest(labelled)
    while state.project.undo_description:
        labelled.press("Ctrl+Z", settle=False)
    come_to_rest(labelled)
    assert state.project is project and (state.contents.tokens, state.contents.classes) == (
        start.tokens,
        start.classes,
    )
    for _ in range(12 if THOROUGH else 3):
        labelled.press("Alt+5", "Ctrl+T", settle=False)
        for _ in range(10):
            act(labelled, dice)
        see_window(labelled)
        labelled.press("Ctrl+W", settle=False)
        labelled.wait(dice.choice([0, 0.2]))
        assert (state.model, state.learning.running_model, state.contents.tokens) == (None, None, {})
        labelled.drop(folder, settle=False)
        labelled.until(lambda: state.project)
    come_to_rest(labelled)
    popups.stop()
