"""A token's waveform, and the spectra of the frame under the cursor."""

from typing import Any

import pyqtgraph as pg

from ....core.dataset.token import Token
from ....core.dataset.views import waveform
from ....core.dsp.lpc_analysis import LpcAnalysis
from ....core.dsp.lpc_front_end import LpcSettings
from ...commands import Commands
from ...state import State
from ...theme import SERIES
from ...widgets.controls import button, column, empty_notice, panel, row, side_panel, squeezable, text
from ...widgets.plot import Plot
from ...widgets.settings_form import SettingsForm
from ...widgets.sound_plots import WaveformPlot
from ..page import Page


class AnalysePage(Page):
    title, icon = "Analyse", "chart-bell-curve"

    def __init__(self, state: State, commands: Commands) -> None:
        super().__init__(state)
        self.analysis: LpcAnalysis | None = None
        self.form = SettingsForm(
            LpcSettings(), unfolded=("order", "frame", "overlap", "window", "rate", "pre_emphasis")
        )
        self._name, self._figures = squeezable(text(role="heading")), text(role="muted", wrap=True)
        self.wave, self.spectrum = WaveformPlot(), Plot("Frame spectrum", "Frequency (Hz)", "Level (dB)")
        self.cursor_line: Any = pg.InfiniteLine(pen=pg.mkPen(SERIES[1], width=2), movable=True)
        self.wave.view.addItem(self.cursor_line)
        self.fft, self.lpc = self.spectrum.line("FFT", "muted"), self.spectrum.line("LPC", SERIES[0], 2)
        self.spectrum.show_legend()
        plots = column(self._name, (self.wave, 2), (self.spectrum, 3), margin=8)
        go = button("Choose a token", "Go to the Label page", lambda: state.page_wanted.emit("Label"), True)
        self.set_faces(
            empty_notice("No token is selected", "Select a token to see its waveform and its LPC spectrum.", go),
            panel(row(side_panel(self.form, self._figures, None), (plots, 1), spacing=0)),
        )
        self.cursor_line.sigPositionChanged.connect(self._show_frame)
        self.follow(self._analyse, state.selection_changed, self.form.changed)

    def _analyse(self) -> None:
        token, settings = self.state.token, self.form.value
        self.show_full(token is not None)
        if token:
            self.state.jobs.run(
                "analyse", lambda _: LpcAnalysis(token.clip(), settings), lambda found: self._show(token, found)
            )

    def _show(self, token: Token, analysis: LpcAnalysis) -> None:
        self.analysis = analysis
        self._name.setText(token.name)
        self.wave.show_span(0, analysis.limited.duration)
        self.wave.show_waveform(waveform(analysis.limited, self.wave.width()))
        self.cursor_line.setValue(analysis.times[analysis.strongest_frame])
        self._show_frame()

    def _show_frame(self) -> None:
        if self.analysis:
            frame = self.analysis.frame(self.analysis.frame_at(self.cursor_line.value()))
            self.fft.setData(frame.frequencies, frame.fft)
            self.lpc.setData(frame.frequencies, frame.lpc)
            self._figures.setText(
                f"Normalised residual {frame.normalised_residual:.3f}\nFlatness {frame.flatness:.1f} dB"
            )
