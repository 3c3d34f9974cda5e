from earmark.gui.state import State
from earmark.gui.widgets.input_controls import InputChooser
from PySide6.QtCore import QSettings


def test_a_chooser_without_rates_keeps_the_rate_saved_for_recording(qtbot, tmp_path):
    state = State(QSettings(str(tmp_path / "preferences.ini"), QSettings.Format.IniFormat))
    recording = InputChooser(state)
    live = InputChooser(state, with_rate=False)
    recording.rate.choose(192_000)
    live.channels.choose(2)
    after_restart = InputChooser(state)
    for chooser in (recording, live, after_restart):
        qtbot.addWidget(chooser)

    assert live.value.rate == 0
    assert after_restart.value.rate == 192_000
    assert after_restart.value.channels == 2
