import threading

import numpy as np
import pytest
from earmark.core.audio import devices
from earmark.core.methods.classifiers.kernel_ridge import RidgeTrainer
from earmark.core.methods.classifiers.vq import Vq
from earmark.core.methods.model_file import load_model
from support.sounds import tone, write


def test_from_welcome_through_the_demo_to_a_confusion_matrix(operator, monkeypatch, tmp_path, least_effort):
    fit, threads = RidgeTrainer.fit, set()
    monkeypatch.setattr(RidgeTrainer, "fit", lambda *given: threads.add(threading.current_thread()) or fit(*given))
    operator.click("Try the demo")
    assert operator.page.title == "Label" and "Synthetic" in operator.window.windowTitle()
    operator.press("Alt+" + str(list(operator.window.pages).index("Train") + 1))
    operator.page.train_button.click()
    operator.settle()
    results = operator.page.results
    assert threads and threading.main_thread() not in threads
    assert results.matrix.counts.sum() == 60 and "synthetic" in results.details.text()
    operator.click_plot(results.matrix, 1.5, 1.5)
    assert len(results.cell_tokens.rows) == results.matrix.counts[1, 1] and operator.state.token.label == "tool"
    operator.answer_text(tmp_path / "mine")
    operator.click("Save the model…")
    assert load_model(tmp_path / "mine.earmark").classes == ("door", "tool", "water")
    operator.press("Ctrl+W")
    operator.click_row(operator.page.recent, 0)
    assert len(operator.tokens) == 60 and operator.state.model.synthetic


def test_training_can_be_cancelled(labelled, monkeypatch):
    def endless(examples, settings, progress):
        while True:
            progress.check()
            threading.Event().wait(0.002)

    monkeypatch.setattr(Vq, "fit", endless)
    labelled.click("Train")
    labelled.choose("Method", "vq")
    labelled.press("Ctrl+T", settle=False)
    labelled.click("Cancel")
    assert labelled.page.results.run is None


def test_settings_that_conflict_say_why_training_is_off(labelled):
    labelled.click("Train")
    labelled.choose("Method", "hmm")
    labelled.enter("States", 2)
    labelled.choose("Constraint", "SC1")
    assert not labelled.page.train_button.isEnabled() and "3 states" in labelled.page.train_button.toolTip()


def test_space_plays_the_token_on_the_sound_card(card, operator, tmp_path):
    operator.drop(write(tmp_path / "tone.wav", tone(1_000, 0.5)))
    with card.listening() as heard:
        operator.press("Space")
        operator.until(lambda: (abs(heard()) > 0.1).sum() > 12_000)
        sound = heard()
    assert np.abs(np.fft.rfft(sound)).argmax() * 48_000 / len(sound) == pytest.approx(1_000, abs=5)
    assert abs(sound).max() == pytest.approx(0.3, abs=0.02)


def test_without_portaudio_the_window_says_why_and_goes_on(labelled, monkeypatch):
    real = __import__

    def without(name, *rest):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real(name, *rest)

    assert "no output device" in labelled.window.sound_status.text()
    monkeypatch.setitem(devices.__builtins__, "__import__", without)
    labelled.state.playback.use_device()
    labelled.press("Down", "2")
    assert "PortAudio" in labelled.window.sound_status.text() and labelled.tokens[1].label == "tool"


def test_bad_files_are_named_and_the_rest_arrive(operator, demo, tmp_path):
    (tmp_path / "<b>.wav").write_text("no")
    operator.drop(demo, tmp_path / "<b>.wav")
    assert len(operator.tokens) == 18 and "<b>.wav: is not audio" in operator.window.banner.message.text()


def test_a_plot_exports_from_the_menu(labelled, tmp_path):
    labelled.answer_text(tmp_path / "wave.csv")
    labelled.menu("View", "Export a plot>Waveform>Export as CSV")
    assert len((tmp_path / "wave.csv").read_text().splitlines()) > 100
