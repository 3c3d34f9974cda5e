"""The tabs of the Analyse page. Each turns an analysis into lines, off the GUI thread, and then draws them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QWidget

from ....core.dataset.views import Spectrogram, waveform
from ....core.dsp.lpc_analysis import LpcAnalysis, OrderCurve
from ....core.dsp.spectra import decibels
from ....core.evaluation.lpc_portrait import Portrait, first_two
from ...theme import SERIES
from ...widgets.controls import column, row, text
from ...widgets.plot import Line, Plot
from ...widgets.sound_plots import SpectrogramPlot, WaveformPlot
from ...widgets.table import Column, Table

Drawing = Callable[[], None]


class Scene(NamedTuple):
    analysis: LpcAnalysis
    frame: int
    pinned: LpcAnalysis | None
    portrait: Portrait | None
    """Only if it was made with the same settings."""
    averages: bool
    colours: Mapping[str, str]

    def classes(self) -> list[tuple[str, str]]:
        return [(name, self.colours.get(name, "muted")) for name in self.portrait.classes] if self.portrait else []


class View(QWidget):
    follows_cursor = True

    def prepare(self, scene: Scene) -> Drawing:
        """It may run on any thread; what it returns touches the widgets."""
        raise NotImplementedError


class FrameView(View):
    def __init__(self) -> None:
        super().__init__()
        self.spectrum, self.poles = (
            Plot("Frame spectrum", "Frequency (Hz)", "Level (dB)"),
            Plot("Poles", "Real", "Imaginary"),
        )
        self.poles.view.setAspectLocked()
        columns = [
            Column(title, lambda pole, at=at: f"{pole[at]:,.0f}", 0, True)
            for at, title in enumerate(["Pole Hz", "Bandwidth Hz"])
        ]
        self.resonances: Table[tuple[float, float]] = Table("Poles", columns)
        self.setLayout(row((self.spectrum, 5), (column((self.poles, 3), (self.resonances, 2)), 2), margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        frame, pinned, portrait = scene.analysis.frame(scene.frame), scene.pinned, scene.portrait
        hertz, circle = frame.frequencies, np.exp(1j * np.linspace(0, 2 * np.pi, 121))
        lines = [
            Line(hertz, np.maximum(frame.fft, frame.lpc.min() - 30), "FFT", "muted"),
            Line(hertz, frame.lpc, "LPC", SERIES[0], 2),
        ]
        poles = [
            Line(np.real(circle), np.imag(circle), "", "faint", 1.2),
            Line(np.real(frame.poles), np.imag(frame.poles), "Poles", SERIES[0], 0, symbol="x"),
        ]
        if portrait:
            lines.append(
                Line(
                    hertz,
                    portrait.codeword_spectrum(scene.analysis, scene.frame),
                    "Nearest codeword",
                    SERIES[1],
                    2,
                    True,
                )
            )
        if pinned:
            other = pinned.frame(
                pinned.frame_at(
                    pinned.times[pinned.strongest_frame]
                    + frame.start
                    - scene.analysis.times[scene.analysis.strongest_frame]
                )
            )
            lines.append(Line(other.frequencies, other.lpc, "Pinned token", SERIES[2], 2))
            poles.append(
                Line(np.real(other.poles), np.imag(other.poles), "Pinned token", SERIES[2], 0, symbol="x")
            )
        if portrait and scene.averages:
            lines += [
                Line(hertz, portrait.classes[name].spectrum, name, colour, 1.5) for name, colour in scene.classes()
            ]

        def draw() -> None:
            self.spectrum.show_lines(lines)
            self.poles.show_lines(poles, legend=False)
            self.resonances.set_rows(frame.resonances)

        return draw


class TimeView(View):
    follows_cursor = False

    def __init__(self) -> None:
        super().__init__()
        self.fft, self.lpc = (
            SpectrogramPlot("FFT spectrogram", time_axis=False),
            SpectrogramPlot("LPC spectrogram", time_axis=False),
        )
        self.gain, self.residual = Plot("Gain", "Time (s)", "Gain σ (dB)"), WaveformPlot("Residual", "Residual")
        sides = (("FFT", self.fft, self.gain), ("LPC", self.lpc, self.residual))
        self.setLayout(
            row(
                *(
                    (column(text(title, "heading"), (upper, 3), (lower, 2), spacing=0), 1)
                    for title, upper, lower in sides
                ),
                margin=4,
            )
        )

    def prepare(self, scene: Scene) -> Drawing:
        analysis = scene.analysis
        seconds, step = analysis.limited.duration, 1 + len(analysis.frames) // 1_500
        images = [
            Spectrogram(levels, 0, seconds, analysis.settings.rate / 2) for levels in analysis.spectrograms(500)
        ]
        gains = [Line(analysis.times[::step], decibels(analysis.frames.residual[::step]), "Gain", SERIES[0])]
        if pinned := scene.pinned:
            gains.append(
                Line(pinned.times[::step], decibels(pinned.frames.residual[::step]), "Pinned token", SERIES[2])
            )
        residual = waveform(analysis.residual_signal, 500)

        def draw() -> None:
            for plot, image in zip((self.fft, self.lpc), images, strict=True):
                plot.show_spectrogram(image, 80, float(images[0].levels.max()))
            for plot in (self.fft, self.lpc, self.gain, self.residual):
                plot.view.setXRange(0, seconds, padding=0)
            self.gain.show_lines(gains, legend=False)
            self.residual.show_waveform(residual)

        return draw


class OrderView(View):
    follows_cursor = False

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.figures = (
            Plot("Residual against order", "Order", "Mean normalised residual (dB)"),
            text(role="muted", wrap=True),
        )
        self.setLayout(column(self.figures, (self.plot, 1), margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        def line(curve: OrderCurve, name: str, colour: str) -> Line:
            return Line(np.arange(len(curve.residuals)) + 1, decibels(curve.residuals), name, colour, 2)

        own, order = scene.analysis.order_curve, scene.analysis.settings.order
        flatness = 10 * np.log10(own.flatness)
        lines = [
            line(own, "This token", "text")._replace(symbol="o"),
            Line([1, len(own.residuals)], [flatness] * 2, "Its flatness", "text", 1, True),
        ]
        lines += [line(scene.pinned.order_curve, "Pinned token", SERIES[2])] if scene.pinned else []
        if scene.portrait and scene.averages:
            lines += [line(scene.portrait.classes[name].order, name, colour) for name, colour in scene.classes()]
        reached = (
            f"; order {order} reaches {-10 * np.log10(own.residuals[order - 1]):.1f} dB of it"
            if order <= len(own.residuals)
            else ""
        )

        def draw() -> None:
            self.plot.show_lines(lines)
            self.figures.setText(
                f"Flatness {flatness:.1f} dB, so the prediction gain is {-flatness:.1f} dB at most{reached}."
            )

        return draw


class CodewordView(View):
    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot("Reflection coefficients", "k₁", "k₂")
        self.plot.view.setRange(xRange=(-1, 1), yRange=(-1, 1))
        self.setLayout(column(self.plot, margin=4))

    def prepare(self, scene: Scene) -> Drawing:
        def dots(points: np.ndarray, name: str, colour: str, symbol: str) -> Line:
            return Line(points[:, 0], points[:, 1], name, colour, 0, symbol=symbol)

        lines, portrait = [], scene.portrait
        if portrait:
            lines = [
                dots(portrait.classes[name].reflection, name, colour, "s") for name, colour in scene.classes()
            ]
            lines.append(dots(portrait.codewords, "Codewords", "text", "+"))
        here = first_two(scene.analysis.frames.reflection[scene.frame : scene.frame + 1])
        lines.append(dots(here, "This frame", "accent", "o"))
        return lambda: self.plot.show_lines(lines)
