"""Making listening tests, and reading their results."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from ....core.audio.clip import Clip
from ....core.common.files import write_bytes
from ....core.common.progress import Progress
from ....core.listening.design import Request, design_test
from ....core.listening.plan import LPC, ORIGINAL, Plan
from ....core.listening.results import Results, answers_csv, results
from ....core.listening.store import Answers, ListeningTests
from ....core.project.project import Project
from ....core.vocoder.settings import VocoderSettings
from ... import dialogs
from ...state import State
from ...widgets.confusion import ConfusionPlot
from ...widgets.controls import Choice, button, check, column, disable_because, field, panel, row, text
from ...widgets.settings_form import SettingsForm, form_layout, number_box
from ...widgets.table import Cell, Column, GridTable, Table
from ..page import Pane
from .trial import Sitting

Listed = tuple[int, Plan, Answers, Results]


class TestsPane(Pane):
    sitting_began = Signal(object)

    def __init__(self, state: State, form: SettingsForm[VocoderSettings]) -> None:
        super().__init__(state)
        self._form = form
        columns = [
            Column("Test", lambda row: row[1].title),
            Column("Trials", lambda row: str(row[1].trials), 56, True),
            Column("Listeners", lambda row: ", ".join(f"{name} ({len(given)})" for name, given in row[2].items())),
        ]
        self.table: Table[Listed] = Table(
            "Listening tests", columns, empty="No tests yet. A new one uses the settings on the left."
        )
        self.listener = field("Listener", "Listener's name")
        self.listener.setText(str(state.preferences.value("listener", "")))
        self.start = button("Start or resume", "Take the selected test under this name", self._start)
        self._export = button("Export…", "Write every answer as CSV", self._write)
        self.verdict, self.figures = text(role="heading", wrap=True), GridTable("Results")
        self.condition = Choice("Condition", "Whose confusion matrices to show", slot=self._show_matrices)
        self.matrices = (
            ConfusionPlot("Listeners' answers", "Named by listeners"),
            ConfusionPlot("The model's answers", "Named by the model"),
        )
        self._pair = panel(column(row(self.condition, None), (row(*self.matrices), 1)))
        top = row(
            button("New test…", "Make a blind test from this project's tokens", self._new, True),
            None,
            self.listener,
            self.start,
            self._export,
        )
        self.setLayout(column(top, (self.table, 2), self.verdict, (self.figures, 2), (self._pair, 6), margin=8))
        self.table.picked.connect(self._show)
        self.table.entered.connect(self._start)
        self.listener.textChanged.connect(self._show)
        self.listener.returnPressed.connect(self._start)
        self.follow(self.reload, state.project_changed)

    def reload(self, chosen: int = 0) -> None:
        def work(project: Project, _: Progress) -> list[Listed]:
            tests = ListeningTests(project)
            return [
                (n, plan, answers := tests.answers(n), results(plan, answers))
                for n, plan in reversed(tests.plans.latest().items())
            ]

        def done(rows: list[Listed]) -> None:
            self.table.set_rows(rows)
            if rows:
                self.table.mark(
                    [position := next((n for n, row in enumerate(rows) if row[0] == chosen), 0)], position
                )
            self._show()

        chosen = chosen or (self.table.current[0] if self.table.current else 0)
        done([])
        self.state.work("listening tests", work, done)

    def _show(self) -> None:
        found = self.table.current[3] if self.table.current else Results("", [], [], {})
        disable_because(self._export, "" if self.table.current else "Make a test first")
        disable_because(
            self.start,
            "Make a test first"
            if not self.table.current
            else ""
            if self.listener.text().strip()
            else "Type the listener's name first",
        )
        self.verdict.setText(found.verdict)
        self.figures.show_grid(found.header, [[Cell(words) for words in cells] for cells in found.rows])
        self.condition.set_options((name, name) for name in found.confusions)
        self._pair.setVisible(bool(found.confusions))
        self._show_matrices()

    def _show_matrices(self) -> None:
        if (current := self.table.current) and self.condition.value in current[3].confusions:
            for plot, counts in zip(self.matrices, current[3].confusions[self.condition.value], strict=True):
                plot.show_counts(counts, current[1].classes)

    def _new(self) -> None:
        settings = self._form.value.changed(excitation="noise")
        own, extra = settings.index_bits[-1], sum(settings.index_bits[:-1])
        options: dict[str | int, str] = {
            ORIGINAL: ORIGINAL,
            LPC: LPC,
            **{bits: f"VQ {bits + extra} bits" for bits in range(1, 10)},
        }
        boxes, grid = (
            {
                value: check(name, "Include this condition", value in (ORIGINAL, own))
                for value, name in options.items()
            },
            QGridLayout(),
        )
        for place, box in enumerate(boxes.values()):
            grid.addWidget(box, *divmod(place, 4))
        kinds = [
            ("ABX: can they be told apart?", "abx"),
            ("MUSHRA-style: rate each", "mushra"),
            ("Identification: name the class", "identify"),
        ]
        kind, size = (
            Choice("Kind", "What the listener is asked", kinds),
            number_box("Size", "Trials for ABX; otherwise tokens", 5, 200, 16),
        )
        full = check("Keep the original's full bandwidth", "The vocoder's low-pass alone will then give it away")
        if not dialogs.ask(
            self,
            "New listening test",
            [panel(form_layout(("Kind", kind), ("Size", size))), panel(grid), full],
            "Make the test",
        ):
            return
        request = Request(
            kind.value,
            settings,
            [value for value, box in boxes.items() if box.isChecked()],
            int(size.value()),
            full.isChecked(),
        )

        def work(project: Project, progress: Progress) -> int:
            return ListeningTests(project).add(
                *design_test(project.contents.token_list(), request, project.cache, progress)
            )

        self.state.work("new test", work, self.reload, "Making the test's sounds")

    def _start(self) -> None:
        project, name = self.state.project, " ".join(self.listener.text().split())
        if not (project and name and self.table.current):
            return
        tests, (number, plan, answers, _) = ListeningTests(project), self.table.current
        done = {
            trial
            for listener, given in answers.items()
            if listener.casefold() == name.casefold()
            for trial in given
        }
        self.state.preferences.setValue("listener", name)

        def begin(sounds: list[list[Clip]]) -> None:
            self.sitting_began.emit(Sitting(self.state, tests, number, plan, name, sounds, done))

        if len(done) >= plan.trials:
            self.state.tell(f"{name} has finished this test.")
        else:
            self.state.work("listening tests", lambda *_: tests.sounds(plan), begin)

    def _write(self) -> None:
        if (current := self.table.current) and (
            path := dialogs.choose_target(self, "Export the answers", "answers.csv")
        ):
            self.state.write_out(path, lambda: write_bytes(path, answers_csv(*current[1:3]).encode(), True))
