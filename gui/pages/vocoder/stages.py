"""The current token as original, LPC and LPC/VQ, on one time axis."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from ....core.audio.clip import Clip
from ....core.audio.writer import write_audio
from ....core.common.errors import naming
from ....core.common.files import safe_name, write_bytes
from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.dataset.views import waveform
from ....core.vocoder import bit_stream
from ....core.vocoder.books import SUFFIX as BOOK_SUFFIX
from ....core.vocoder.books import Book, load_book, save_book
from ....core.vocoder.settings import VocoderSettings
from ....core.vocoder.vocode import Vocoded, distortion_by_rate, vocode
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...theme import SERIES
from ...widgets.controls import Choice, Tool, add_action, button, column, row, shortcut, squeezable, text
from ...widgets.plot import Line, Plot
from ...widgets.settings_form import SettingsForm
from ...widgets.sound_plots import WaveformPlot
from ..page import Pane
from .codebooks import TRAINING_SETS, Codebooks
from .tracks import at_audible_speed

_STAGE_NAMES = "Original", "LPC", "LPC/VQ"


class StagesPane(Pane):
    """Vocodes the current token, and shows, plays and exports each stage of the result."""

    def __init__(self, state: State, form: SettingsForm[VocoderSettings]) -> None:
        super().__init__(state)
        self._vocoding_lane = Lane(state.jobs, "vocode")
        self._curve_lane = Lane(state.jobs, "rate curve")
        self._form = form
        self.stage = _STAGE_NAMES.index("LPC/VQ")
        """The index of the stage that the operator chose to hear."""
        self.result: Vocoded | None = None
        self._codebooks = Codebooks(state)
        self.training = Choice("Train on", "The tokens that train the codebook", TRAINING_SETS, self._vocode)
        self.switches = [self._stage_switch(stage) for stage in range(len(_STAGE_NAMES))]
        self.waves = [WaveformPlot(name, y=name, time_axis=name == _STAGE_NAMES[-1]) for name in _STAGE_NAMES]
        self._token_name = squeezable(text(role="heading"))
        self.figures = text(wrap=True)
        self.caution = text(role="warning", wrap=True)
        self.curve = Plot("Distortion against rate", "Bits a frame", "Mean IS distortion")
        self._lay_out()
        self.switches[self.stage].setChecked(True)
        self._bind_keys()
        self._codebooks.trained.connect(self._vocode)
        state.playback.moved.connect(self._move_playhead)
        self.follow(self._vocode, state.selection_changed, state.contents_changed, form.changed)

    def _stage_switch(self, stage: int) -> QPushButton:
        key = stage + 1
        switch = button(
            f"{key}  {_STAGE_NAMES[stage]}",
            f"Hear this, even in mid-play ({key}; V goes round)",
            partial(self.hear, stage),
        )
        switch.setCheckable(True)
        switch.setAutoExclusive(True)
        shortcut(self, str(key), switch.click)
        return switch

    def _lay_out(self) -> None:
        export = Tool("export", "Export").with_text("Export").with_menu(self._export_menu())
        top = row(*self.switches, (self._token_name, 1), export)
        bottom = row((column(self.figures, self.caution, None), 1), (self.curve, 1))
        original, lpc, quantised = self.waves
        self.setLayout(column(top, (original, 3), (lpc, 3), (quantised, 4), (bottom, 4), margin=8, spacing=4))

    def _bind_keys(self) -> None:
        state = self.state
        shortcut(self, "V", self._hear_next_stage)
        shortcut(self, "L", lambda: state.playback.set_loop(not state.playback.loop))
        shortcut(self, "Up", lambda: state.step(-1))
        shortcut(self, "Down", lambda: state.step(1))

    # Playing

    def hear(self, stage: int) -> None:
        """Choose a stage and play it. If another stage is playing, switch over without starting again."""
        self.stage = stage
        playback = self.state.playback
        if self.result and playback.subject is self.result and playback.voice:
            playback.voice.track = self._available_stage(self.result)
        else:
            self.play()

    def play(self) -> None:
        """Play the chosen stage from its start."""
        result = self.result
        if result:
            self.state.playback.play(
                result, lambda: at_audible_speed(result.stages), self._available_stage(result)
            )

    def _hear_next_stage(self) -> None:
        following = (self.stage + 1) % len(self.switches)
        self.switches[following].click()

    def _available_stage(self, result: Vocoded) -> int:
        """Return the chosen stage, or LPC in place of LPC/VQ if the result was made without a codebook."""
        return min(self.stage, len(result.stages) - 1)

    def _move_playhead(self, playing: object, fraction: float) -> None:
        seconds = None
        if self.result and playing is self.result:
            seconds = fraction * self.result.stages[0].duration
        for stage, wave in enumerate(self.waves):
            wave.show_playhead(seconds if stage == self.stage else None)

    # Vocoding, and showing the result

    def _vocode(self) -> None:
        """Vocode the current token off the GUI thread. While the codebooks train, the result stops at LPC."""
        token = self.state.token
        if token is None:
            return
        settings = self._form.value
        self._codebooks.train_if_stale(settings, self.training.value, token)
        book = self._codebooks.book_for(settings)

        def work(_: Progress) -> Vocoded:
            clip = token.clip()
            with naming(token.name):
                return vocode(clip, settings, book)

        self._curve_lane.cancel()
        self._vocoding_lane.run(work, lambda result: self._show_result(token, result))

    def _show_result(self, token: Token, result: Vocoded) -> None:
        was_playing = self.result is not None and self.state.playback.subject is self.result
        self.result = result
        self._token_name.setText(token.name)
        self._draw_waveforms(result.stages)
        if result.encoded:
            books = self._codebooks.books
            self._curve_lane.run(lambda _: distortion_by_rate(result.analysed, books), self._draw_curve)
        else:
            self._draw_curve([])
        self.figures.setText(_figures_text(result))
        self.caution.setText(self._caution_text(token, result))
        if was_playing:
            self.play()

    def _draw_waveforms(self, stages: list[Clip]) -> None:
        """Draw the stages on one scale. The plot of a stage that is missing is left empty."""
        columns = self.waves[0].width() // 2
        waveforms = [waveform(clip, columns) for clip in stages]
        peak = max(float(abs(drawn.values).max()) for drawn in waveforms)
        for plot, drawn in zip_longest(self.waves, waveforms):
            plot.show_span(0, stages[0].duration)
            plot.show_waveform(drawn, peak)

    def _draw_curve(self, points: list[tuple[int, float]]) -> None:
        """Plot the mean distortion against the bits a frame."""
        rates = [bits for bits, _ in points]
        distortions = [distortion for _, distortion in points]
        line = Line(rates, distortions, "This token", SERIES[1], width=2, symbol="o")
        self.curve.show_lines([line], legend=False)

    def _caution_text(self, token: Token, result: Vocoded) -> str:
        """Return the reasons, one a line, for which the result sounds better than its bit rate deserves."""
        cautions = []
        if result.encoded and self._codebooks.were_trained_on(token):
            cautions.append("This token was among those that trained the codebook.")
        if result.analysed.settings.excitation == "residual":
            cautions.append("The residual gives back the input; it is not in the bit rate.")
        return "\n".join(cautions)

    # Exporting

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        add_action(menu, "The &audio being heard…", self._export_audio)
        add_action(menu, "The &bit stream…", self._export_bit_stream)
        add_action(menu, "The &codebook…", self._export_codebook)
        add_action(menu, "&Decode a bit stream to audio…", self._decode_bit_stream)
        return menu

    def _book_to_export(self) -> Book | None:
        """Return the codebook of the result, or tell the operator that there is none and return None."""
        book = None
        if self.result and self.result.encoded:
            book = self._codebooks.book_for(self.result.analysed.settings)
        if book is None:
            self.state.tell("There is no codebook yet.")
        return book

    def _ask_and_write(self, suffix: str, write: Callable[[Path], object]) -> None:
        """Ask where to save a file, suggesting a name from the token's, and call `write` off the GUI thread."""
        stem = safe_name(Path(self._token_name.text()).stem)
        path = dialogs.choose_target(self, "Export", f"{stem} vocoded{suffix}")
        if path:
            self.state.write_out(path, lambda: write(path))

    def _export_audio(self) -> None:
        result = self.result
        if result:
            stage = self._available_stage(result)
            self._ask_and_write(".wav", lambda path: write_audio(path, result.output(stage), overwrite=True))

    def _export_bit_stream(self) -> None:
        book = self._book_to_export()
        encoded = self.result.encoded if self.result else None
        if book is None or encoded is None:
            return

        def write(path: Path) -> None:
            write_bytes(path, bit_stream.pack(encoded, book), overwrite=True)

        self._ask_and_write(bit_stream.SUFFIX, write)

    def _export_codebook(self) -> None:
        book = self._book_to_export()
        if book:
            self._ask_and_write(BOOK_SUFFIX, lambda path: save_book(book, path, overwrite=True))

    def _decode_bit_stream(self) -> None:
        """Ask for a saved bit stream and its codebook, and export the audio that they decode to."""
        stream_path = dialogs.choose_file(self, "The bit stream", f"*{bit_stream.SUFFIX}")
        if not stream_path:
            return
        book_path = dialogs.choose_file(self, "Its codebook", f"*{BOOK_SUFFIX}", stream_path.parent)
        if not book_path:
            return

        def write(path: Path) -> None:
            clip = bit_stream.decode_file(stream_path, load_book(book_path))
            write_audio(path, clip, overwrite=True)

        self._ask_and_write(".wav", write)


def _figures_text(result: Vocoded) -> str:
    """Return the bit rate and the fidelity of a result's last stage, as lines of text."""
    figures = result.figures
    last_stage = _STAGE_NAMES[len(result.stages) - 1]
    lines = [
        f"{last_stage}: {figures['bits_per_second']:,.0f} bit/s, "
        f"{figures['compression']:.0f} times less than 12-bit samples",
        f"Level {figures['level_error_db']:+.1f} dB · envelope correlation {figures['envelope_correlation']:.3f}",
    ]
    if result.encoded:
        lines.append(
            f"Mean distortion {figures['mean_distortion']:.2f} · index entropy {figures['index_entropy']:.2f} bits"
        )
    return "\n".join(lines)
