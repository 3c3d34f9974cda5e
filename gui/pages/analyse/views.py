"""The tabs of the Analyse page. Each turns an analysis into lines, off the GUI thread, and then draws them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QWidget

from ....core.dataset.views import Spectrogram, waveform
from ....core.dsp.lpc_analysis import LpcAnalysis, OrderCurve
from ....core.dsp.spectra import decibels
from ....core.evaluation.lpc_portrait import Portrait, first_two
from ...theme import BLUE, GREEN, VERMILION
from ...widgets.controls import column, row, text
from ...widgets.plot import Line, Plot
from ...widgets.sound_plots import SpectrogramPlot, WaveformPlot
from ...widgets.table import Column, Table

Drawing = Callable[[], None]
"""A function that puts prepared data into a view's widgets. It must be called on the GUI thread."""

_FFT_DEPTH_DB = 30  # the FFT's dips are cut off this far below the lowest point of the LPC spectrum
_CIRCLE_POINTS = 121
_SPECTROGRAM_SPAN_DB = 80
_TIME_COLUMNS = 500  # the resolution in time of the spectrograms and of the residual's waveform
_MAX_GAIN_POINTS = 1_500


class Scene(NamedTuple):
    """Everything that a view needs in order to draw a token."""

    analysis: LpcAnalysis
    frame: int
    """The index of the frame under the cursor."""
    pinned: LpcAnalysis | None
    """The analysis of the pinned token, if there is one."""
    portrait: Portrait | None
    """The classes' averages, codewords and HMMs. It is None until they have been made with the same settings."""
    averages: bool
    """Whether to overlay each class's average."""
    colours: Mapping[str, str]
    """Each class's colour, by name."""

    def class_colour(self, name: str) -> str:
        return self.colours.get(name, "muted")


class View(QWidget):
    """One tab of the Analyse page."""

    follows_cursor = True
    """Whether the view must be redrawn when the cursor moves to another frame."""

    def prepare(self, scene: Scene) -> Drawing:
        """Compute what to show, and return the function that shows it. This may run on any thread."""
        raise NotImplementedError


class _Resonance(NamedTuple):
    """A pole of the LPC filter, in Hz."""

    frequency: float
    bandwidth: float


class FrameView(View):
    """The spectra and the poles of the frame under the cursor."""

    def __init__(self) -> None:
        super().__init__()
        self.spectrum = Plot("Frame spectrum", "Frequency (Hz)", "Level (dB)")
        self.poles = Plot("Poles", "Real", "Imaginary")
        self.poles.view.setAspectLocked()
        columns = [
            Column("Pole Hz", lambda pole: f"{pole.frequency:,.0f}", numeric=True),
            Column("Bandwidth Hz", lambda pole: f"{pole.bandwidth:,.0f}", numeric=True),
        ]
        self.resonances: Table[_Resonance] = Table("Poles", columns)
        pole_column = column((self.poles, 3), (self.resonances, 2))
        self.setLayout(row((self.spectrum, 5), (pole_column, 2), margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        frame = scene.analysis.frame(scene.frame)
        hertz = frame.frequencies
        fft = np.maximum(frame.fft, frame.lpc.min() - _FFT_DEPTH_DB)
        spectra = [Line(hertz, fft, "FFT", "muted"), Line(hertz, frame.lpc, "LPC", VERMILION, width=2)]
        poles = [_unit_circle(), _pole_marks(frame.poles, "Poles", VERMILION)]
        if scene.portrait:
            codeword = scene.portrait.codeword_spectrum(scene.analysis, scene.frame)
            spectra.append(Line(hertz, codeword, "Nearest codeword", BLUE, width=2, dashed=True))
        if scene.pinned:
            pinned_frame = scene.pinned.frame(_matching_frame(scene.pinned, scene.analysis, frame.start))
            spectra.append(Line(pinned_frame.frequencies, pinned_frame.lpc, "Pinned token", GREEN, width=2))
            poles.append(_pole_marks(pinned_frame.poles, "Pinned token", GREEN))
        if scene.portrait and scene.averages:
            for name, average in scene.portrait.classes.items():
                spectra.append(Line(hertz, average.spectrum, name, scene.class_colour(name), width=1.5))
        resonances = [_Resonance(frequency, bandwidth) for frequency, bandwidth in frame.resonances]

        def draw() -> None:
            self.spectrum.show_lines(spectra)
            self.poles.show_lines(poles, legend=False)
            self.resonances.set_rows(resonances)

        return draw


def _unit_circle() -> Line:
    angles = np.linspace(0, 2 * np.pi, _CIRCLE_POINTS)
    points = np.exp(1j * angles)
    return Line(np.real(points), np.imag(points), "", "faint", width=1.2)


def _pole_marks(poles: np.ndarray, name: str, colour: str) -> Line:
    return Line(np.real(poles), np.imag(poles), name, colour, width=0, symbol="x")


def _matching_frame(pinned: LpcAnalysis, analysis: LpcAnalysis, seconds: float) -> int:
    """Return the index of the pinned token's frame at a time in `analysis`, with their strongest frames aligned."""
    pinned_peak = pinned.times[pinned.strongest_frame]
    own_peak = analysis.times[analysis.strongest_frame]
    return pinned.frame_at(pinned_peak + seconds - own_peak)


class TimeView(View):
    """The FFT and LPC spectrograms of the whole token, above its gain and its residual."""

    follows_cursor = False

    def __init__(self) -> None:
        super().__init__()
        self.fft = SpectrogramPlot("FFT spectrogram", time_axis=False)
        self.lpc = SpectrogramPlot("LPC spectrogram", time_axis=False)
        self.gain = Plot("Gain", "Time (s)", "Gain σ (dB)")
        self.residual = WaveformPlot("Residual", "Residual")
        left = column(text("FFT", "heading"), (self.fft, 3), (self.gain, 2), spacing=0)
        right = column(text("LPC", "heading"), (self.lpc, 3), (self.residual, 2), spacing=0)
        self.setLayout(row((left, 1), (right, 1), margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        analysis = scene.analysis
        duration = analysis.limited.duration
        nyquist = analysis.settings.rate / 2
        fft_levels, lpc_levels = analysis.spectrograms(_TIME_COLUMNS)
        fft = Spectrogram(fft_levels, start=0, end=duration, top=nyquist)
        lpc = Spectrogram(lpc_levels, start=0, end=duration, top=nyquist)
        top_db = float(fft_levels.max())  # both spectrograms share one scale of colours
        step = 1 + len(analysis.frames) // _MAX_GAIN_POINTS
        gains = [_gain_line(analysis, step, "Gain", VERMILION)]
        if scene.pinned:
            gains.append(_gain_line(scene.pinned, step, "Pinned token", GREEN))
        residual = waveform(analysis.residual_signal, _TIME_COLUMNS)

        def draw() -> None:
            self.fft.show_spectrogram(fft, _SPECTROGRAM_SPAN_DB, top_db)
            self.lpc.show_spectrogram(lpc, _SPECTROGRAM_SPAN_DB, top_db)
            for plot in (self.fft, self.lpc, self.gain, self.residual):
                plot.view.setXRange(0, duration, padding=0)
            self.gain.show_lines(gains, legend=False)
            self.residual.show_waveform(residual)

        return draw


def _gain_line(analysis: LpcAnalysis, step: int, name: str, colour: str) -> Line:
    """Return the gain in dB against time, with one point for every `step` frames."""
    return Line(analysis.times[::step], decibels(analysis.frames.residual[::step]), name, colour)


class OrderView(View):
    """How the prediction residual falls towards the spectral flatness as the LPC order rises."""

    follows_cursor = False

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("Residual against order", "Order", "Mean normalised residual (dB)")
        self.figures = text(role="muted", wrap=True)
        self.setLayout(column(self.figures, (self.plot, 1), margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        curve = scene.analysis.order_curve
        highest_order = len(curve.residuals)
        flatness_db = 10 * np.log10(curve.flatness)
        lines = [
            _order_line(curve, "This token", "text", symbol="o"),
            Line([1, highest_order], [flatness_db, flatness_db], "Its flatness", "text", dashed=True),
        ]
        if scene.pinned:
            lines.append(_order_line(scene.pinned.order_curve, "Pinned token", GREEN))
        if scene.portrait and scene.averages:
            for name, average in scene.portrait.classes.items():
                lines.append(_order_line(average.order, name, scene.class_colour(name)))

        summary = f"Flatness {flatness_db:.1f} dB, so the prediction gain is {-flatness_db:.1f} dB at most"
        order = scene.analysis.settings.order
        if order <= highest_order:
            gain_db = -10 * np.log10(curve.residuals[order - 1])
            summary += f"; order {order} reaches {gain_db:.1f} dB of it"

        def draw() -> None:
            self.plot.show_lines(lines)
            self.figures.setText(f"{summary}.")

        return draw


def _order_line(curve: OrderCurve, name: str, colour: str, symbol: str | None = None) -> Line:
    """Return the mean normalised residual in dB against the order."""
    orders = np.arange(1, len(curve.residuals) + 1)
    return Line(orders, decibels(curve.residuals), name, colour, width=2, symbol=symbol)


class CodewordView(View):
    """The first two reflection coefficients of each class's frames, of the codewords and of the current frame."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("Reflection coefficients", "k₁", "k₂")
        self.plot.view.setRange(xRange=(-1, 1), yRange=(-1, 1))
        self.setLayout(column(self.plot, margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        lines = []
        if scene.portrait:
            for name, class_portrait in scene.portrait.classes.items():
                lines.append(_scatter(class_portrait.reflection, name, scene.class_colour(name), symbol="s"))
            lines.append(_scatter(scene.portrait.codewords, "Codewords", "text", symbol="+"))
        this_frame = first_two(scene.analysis.frames.reflection[scene.frame : scene.frame + 1])
        lines.append(_scatter(this_frame, "This frame", "accent", symbol="o"))
        return lambda: self.plot.show_lines(lines)


def _scatter(points: np.ndarray, name: str, colour: str, symbol: str) -> Line:
    """Return unjoined symbols at points shaped (count, 2)."""
    return Line(points[:, 0], points[:, 1], name, colour, width=0, symbol=symbol)
