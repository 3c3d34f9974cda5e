"""The current token as original, LPC and LPC/VQ, on one time axis."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QMenu

from ....core.audio.clip import Clip
from ....core.audio.writer import write_audio
from ....core.common.errors import naming
from ....core.common.files import safe_name, write_bytes
from ....core.common.progress import Progress
from ....core.dataset.token import Token
from ....core.dataset.views import waveform
from ....core.dsp.audition import audible_speed
from ....core.project.project import Project
from ....core.vocoder import bit_stream
from ....core.vocoder.books import SUFFIX, Book, load_book, save_book, train_books
from ....core.vocoder.settings import VocoderSettings
from ....core.vocoder.vocode import Vocoded, distortion_by_rate, vocode
from ... import dialogs
from ...state import State
from ...theme import SERIES
from ...widgets.controls import Choice, Tool, add_action, button, column, row, shortcut, squeezable, text
from ...widgets.plot import Line, Plot
from ...widgets.settings_form import SettingsForm
from ...widgets.sound_plots import WaveformPlot
from ..page import Pane

_STAGES = "Original", "LPC", "LPC/VQ"


class StagesPane(Pane):
    def __init__(self, state: State, form: SettingsForm[VocoderSettings]) -> None:
        super().__init__(state)
        self._form, self.stage = form, 2
        self.result: Vocoded | None = None
        self.books: list[Book] = []
        self._trained_for: object = None
        self._trained_on: list[Token] = []
        sets = [
            ("All tokens", "all"),
            ("All but this one", "others"),
            ("This token's class", "class"),
            ("The other classes", "rest"),
            ("The selected tokens", "selected"),
        ]
        self.training = Choice("Train on", "The tokens that train the codebook", sets, self._update)
        self.switches = [
            button(
                f"{n + 1}  {name}",
                f"Hear this, even in mid-play ({n + 1}; V goes round)",
                lambda n=n: self.hear(n),
            )
            for n, name in enumerate(_STAGES)
        ]
        self.waves = [WaveformPlot(name, name, time_axis=name == _STAGES[-1]) for name in _STAGES]
        self._name, self.figures, self.caution = (
            squeezable(text(role="heading")),
            text(wrap=True),
            text(role="warning", wrap=True),
        )
        self.curve = Plot("Distortion against rate", "Bits a frame", "Mean IS distortion")
        menu = QMenu(self)
        add_action(menu, "The &audio being heard…", self._export_audio)
        add_action(menu, "The &bit stream…", self._export_bits)
        add_action(menu, "The &codebook…", self._export_book)
        add_action(menu, "&Decode a bit stream to audio…", self._decode)
        top = row(*self.switches, (self._name, 1), Tool("export", "Export").with_text("Export").with_menu(menu))
        bottom = row((column(self.figures, self.caution, None), 1), (self.curve, 1))
        self.setLayout(
            column(
                top,
                *((wave, share) for wave, share in zip(self.waves, (3, 3, 4), strict=True)),
                (bottom, 4),
                margin=8,
                spacing=4,
            )
        )
        for number, switch in enumerate(self.switches):
            switch.setCheckable(True)
            switch.setAutoExclusive(True)
            shortcut(self, str(number + 1), switch.click)
        self.switches[self.stage].setChecked(True)
        shortcut(self, "V", lambda: self.switches[(self.stage + 1) % 3].click())
        shortcut(self, "L", lambda: state.playback.set_loop(not state.playback.loop))
        shortcut(self, "Up", lambda: state.step(-1))
        shortcut(self, "Down", lambda: state.step(1))
        state.playback.moved.connect(self._move_playhead)
        self.follow(self._update, state.selection_changed, state.contents_changed, form.changed)

    def hear(self, stage: int) -> None:
        self.stage, playback = stage, self.state.playback
        if self.result and playback.subject is self.result and playback.voice:
            playback.voice.track = min(stage, len(self.result.stages) - 1)
        else:
            self.play()

    def play(self) -> None:
        def tracks(stages: list[Clip]) -> list[Clip]:
            return [Clip(clip.samples, round(clip.rate * audible_speed(stages[0]))) for clip in stages]

        if result := self.result:
            self.state.playback.play(
                result, lambda: tracks(result.stages), min(self.stage, len(result.stages) - 1)
            )

    def _move_playhead(self, subject: object, done: float) -> None:
        for stage, wave in enumerate(self.waves):
            wave.show_playhead(
                done * self.result.stages[0].duration
                if self.result and subject is self.result and stage == self.stage
                else None
            )

    def _update(self) -> None:
        state, token, settings, which = self.state, self.state.token, self._form.value, self.training.value
        if token is None:
            return
        # One training gives every size, and the excitation needs none.
        size, contents, selection = (
            "bits" if settings.codebook == "standard" else "gain_bits",
            state.contents,
            frozenset(state.selection),
        )
        widest = settings.changed(excitation="noise", **{size: 9})
        wanted = (
            widest,
            contents,
            which,
            {"all": 0, "others": token.id, "selected": selection}.get(which, token.label),
        )
        tests = {
            "all": lambda other: True,
            "others": lambda other: other.audio_key != token.audio_key,
            "class": lambda other: other.label == token.label,
            "rest": lambda other: other.label != token.label,
            "selected": lambda other: other.id in selection,
        }

        def learn(project: Project, progress: Progress) -> tuple[list[Token], list[Book]]:
            tokens = list(filter(tests[which], contents.token_list()))
            return tokens, train_books(tokens, widest, project.cache, [], progress) if tokens else []

        if wanted != self._trained_for:
            self._trained_for, self.books = wanted, []
            state.work("codebook", learn, self._trained, "Training the codebook")
        books, bits = self.books, getattr(settings, size)

        def work(_: Progress) -> Vocoded:
            clip = token.clip()
            with naming(token.name):
                return vocode(clip, settings, books[bits - 1] if books else None)

        state.jobs.cancel("rate curve")
        state.jobs.run("vocode", work, lambda result: self._show(token, result))

    def _trained(self, result: tuple[list[Token], list[Book]]) -> None:
        self._trained_on, self.books = result
        self._update()

    def _show(self, token: Token, result: Vocoded) -> None:
        was_playing, self.result, books = (
            self.result is not None and self.state.playback.subject is self.result,
            result,
            self.books,
        )
        self._name.setText(token.name)
        shown = [waveform(clip, self.waves[0].width() // 2) for clip in result.stages]
        for wave, drawn in zip(self.waves, [*shown, None], strict=False):
            wave.show_span(0, result.stages[0].duration)
            wave.show_waveform(drawn, max(float(abs(each.values).max()) for each in shown))
        figures = result.figures
        lines = [
            f"{_STAGES[len(shown) - 1]}: {figures['bits_per_second']:,.0f} bit/s, "
            f"{figures['compression']:.0f} times less than 12-bit samples",
            f"Level {figures['level_error_db']:+.1f} dB · envelope correlation {figures['envelope_correlation']:.3f}",
        ]
        if result.encoded:
            lines.append(
                f"Mean distortion {figures['mean_distortion']:.2f} · index entropy {figures['index_entropy']:.2f} bits"
            )
            self.state.jobs.run(
                "rate curve", lambda _: distortion_by_rate(result.analysed, books), self._show_curve
            )
        else:
            self._show_curve([])
        self.figures.setText("\n".join(lines))
        among = result.encoded and any(
            other.recording.digest == token.recording.digest
            and other.start < token.end
            and token.start < other.end
            for other in self._trained_on
        )
        cautions = ["This token was among those that trained the codebook."] * bool(among)
        cautions += ["The residual gives back the input; it is not in the bit rate."] * (
            result.analysed.settings.excitation == "residual"
        )
        self.caution.setText("\n".join(cautions))
        if was_playing:
            self.play()

    def _show_curve(self, points: list[tuple[int, float]]) -> None:
        self.curve.show_lines(
            [
                Line(
                    [bits for bits, _ in points],
                    [mean for _, mean in points],
                    "This token",
                    SERIES[1],
                    2,
                    symbol="o",
                )
            ],
            False,
        )

    def _book(self) -> Book | None:
        if self.result and self.result.encoded and self.books:
            return self.books[self.result.analysed.settings.index_bits[-1] - 1]
        self.state.tell("There is no codebook yet.")
        return None

    def _write(self, suffix: str, write: Callable[[Path], object]) -> None:
        if path := dialogs.choose_target(
            self, "Export", safe_name(Path(self._name.text()).stem) + f" vocoded{suffix}"
        ):
            self.state.write_out(path, lambda: write(path))

    def _export_audio(self) -> None:
        if result := self.result:
            stage = min(self.stage, len(result.stages) - 1)
            self._write(".wav", lambda path: write_audio(path, result.output(stage), True))

    def _export_bits(self) -> None:
        if (book := self._book()) and self.result and (encoded := self.result.encoded):
            self._write(bit_stream.SUFFIX, lambda path: write_bytes(path, bit_stream.pack(encoded, book), True))

    def _export_book(self) -> None:
        if book := self._book():
            self._write(SUFFIX, lambda path: save_book(book, path, True))

    def _decode(self) -> None:
        stream = dialogs.choose_file(self, "The bit stream", f"*{bit_stream.SUFFIX}")
        if stream and (book := dialogs.choose_file(self, "Its codebook", f"*{SUFFIX}", stream.parent)):
            self._write(
                ".wav", lambda path: write_audio(path, bit_stream.decode_file(stream, load_book(book)), True)
            )
