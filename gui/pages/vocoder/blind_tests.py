"""Making blind tests, and reading their results."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from ....core.audio.clip import Clip
from ....core.blind_tests.design import Request, design_test
from ....core.blind_tests.plan import LPC, ORIGINAL, Plan
from ....core.blind_tests.results import Results, answers_csv, results
from ....core.blind_tests.store import Answers, BlindTests
from ....core.common.files import write_bytes
from ....core.common.progress import Progress
from ....core.project.project import Project
from ....core.vocoder.settings import VocoderSettings
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.confusion import ConfusionPlot
from ...widgets.controls import Choice, button, check, column, disable_because, field, panel, row, text
from ...widgets.settings_form import SettingsForm, form_layout, number_box
from ...widgets.table import Cell, Column, GridTable, Table
from ..page import Pane
from .codebooks import MAX_BITS
from .sitting import Sitting

_KINDS = [
    ("ABX: can they be told apart?", "abx"),
    ("MUSHRA-style: rate each", "mushra"),
    ("Identification: name the class", "identify"),
]
_CONDITIONS_PER_ROW = 4
_NO_RESULTS = Results(verdict="", header=[], rows=[], confusions={})


class ListedTest(NamedTuple):
    """A stored blind test, with its answers so far and what they show."""

    number: int
    plan: Plan
    answers: Answers
    results: Results


class BlindTestsPane(Pane):
    """Lists the project's blind tests, shows the results of the selected one, and starts sittings."""

    sitting_began = Signal(object)
    """It carries the `Sitting`, for the page to show."""

    def __init__(self, state: State, form: SettingsForm[VocoderSettings]) -> None:
        super().__init__(state)
        self._reading_lane = Lane(state.jobs, "blind tests")
        self._making_lane = Lane(state.jobs, "new test")
        self._form = form
        columns = [
            Column("Test", lambda test: test.plan.title),
            Column("Trials", lambda test: str(test.plan.trials), width=56, numeric=True),
            Column("Listeners", _listeners_text),
        ]
        self.table: Table[ListedTest] = Table(
            "Blind tests", columns, empty="No tests yet. A new one uses the settings on the left."
        )
        self.listener = field("Listener", "Listener's name")
        self.listener.setText(str(state.preferences.value("listener", "")))
        self.start = button("Start or resume", "Take the selected test under this name", self._start_sitting)
        self._export = button("Export…", "Write every answer as CSV", self._export_answers)
        self.verdict = text(role="heading", wrap=True)
        self.figures = GridTable("Results")
        self.condition = Choice("Condition", "Whose confusion matrices to show", slot=self._show_matrices)
        self.matrices = (
            ConfusionPlot("Listeners' answers", "Named by listeners"),
            ConfusionPlot("The model's answers", "Named by the model"),
        )
        self._matrix_panel = panel(column(row(self.condition, None), (row(*self.matrices), 1)))
        new = button("New test…", "Make a blind test from this project's tokens", self._make_test, accent=True)
        top = row(new, None, self.listener, self.start, self._export)
        self.setLayout(
            column(top, (self.table, 2), self.verdict, (self.figures, 2), (self._matrix_panel, 6), margin=8)
        )
        self.table.picked.connect(self._show_selected)
        self.table.entered.connect(self._start_sitting)
        self.listener.textChanged.connect(self._show_selected)
        self.listener.returnPressed.connect(self._start_sitting)
        self.follow(self.reload, state.project_changed)

    def reload(self, chosen: int = 0) -> None:
        """Read the tests again, and select the one numbered `chosen`, or else keep the present selection."""
        if not chosen and self.table.current:
            chosen = self.table.current.number
        self._list_tests([], chosen)
        self.state.work(
            self._reading_lane,
            lambda project, _: _read_tests(project),
            lambda tests: self._list_tests(tests, chosen),
        )

    def _list_tests(self, tests: list[ListedTest], chosen: int) -> None:
        """Fill the table, and select the test numbered `chosen`, or else the first."""
        self.table.set_rows(tests)
        if tests:
            numbers = [test.number for test in tests]
            position = numbers.index(chosen) if chosen in numbers else 0
            self.table.mark([position], position)
        self._show_selected()

    def _show_selected(self) -> None:
        """Show the results of the selected test, and enable the buttons that can be used."""
        test = self.table.current
        disable_because(self._export, "" if test else "Make a test first")
        disable_because(self.start, self._reason_not_to_start())
        found = test.results if test else _NO_RESULTS
        self.verdict.setText(found.verdict)
        cells = [list(map(Cell, texts)) for texts in found.rows]
        self.figures.show_grid(found.header, cells)
        self.condition.set_options((name, name) for name in found.confusions)
        self._matrix_panel.setVisible(bool(found.confusions))
        self._show_matrices()

    def _reason_not_to_start(self) -> str:
        if not self.table.current:
            return "Make a test first"
        if not self.listener.text().strip():
            return "Type the listener's name first"
        return ""

    def _show_matrices(self) -> None:
        test = self.table.current
        if test is None or self.condition.value not in test.results.confusions:
            return
        confusions = test.results.confusions[self.condition.value]
        for plot, counts in zip(self.matrices, confusions, strict=True):
            plot.show_counts(counts, test.plan.classes)

    def _make_test(self) -> None:
        request = _ask_for_test(self, self._form.value.changed(excitation="noise"))
        if request is None:
            return

        def make(project: Project, progress: Progress) -> int:
            plan, sounds = design_test(project.contents.sound_list(), request, project.cache, progress)
            return BlindTests(project).add(plan, sounds)

        self.state.work(self._making_lane, make, self.reload, "Making the test's sounds")

    def _start_sitting(self) -> None:
        """Load the selected test's sounds, and begin with the first trial that the listener has not answered."""
        project = self.state.project
        listener = " ".join(self.listener.text().split())
        test = self.table.current
        if project is None or test is None or not listener:
            return
        self.state.preferences.setValue("listener", listener)
        answered = _answered_trials(test.answers, listener)
        if len(answered) >= test.plan.trials:
            self.state.tell(f"{listener} has finished this test.")
            return
        store = BlindTests(project)

        def begin(sounds: list[list[Clip]]) -> None:
            sitting = Sitting(
                self.state,
                store,
                test_number=test.number,
                plan=test.plan,
                listener=listener,
                sounds=sounds,
                answered=answered,
            )
            self.sitting_began.emit(sitting)

        self.state.work(self._reading_lane, lambda *_: store.sounds(test.plan), begin)

    def _export_answers(self) -> None:
        test = self.table.current
        if test is None:
            return
        path = dialogs.choose_target(self, "Export the answers", "answers.csv")
        if not path:
            return

        def write() -> None:
            write_bytes(path, answers_csv(test.plan, test.answers).encode(), overwrite=True)

        self.state.write_out(path, write)


def _read_tests(project: Project) -> list[ListedTest]:
    """Return a project's blind tests with their results, the newest first."""
    store = BlindTests(project)
    tests = []
    for number, plan in reversed(store.plans.latest().items()):
        answers = store.answers(number)
        tests.append(ListedTest(number, plan, answers, results(plan, answers)))
    return tests


def _listeners_text(test: ListedTest) -> str:
    """Return each listener's name with the number of trials that they have answered."""
    return ", ".join(f"{listener} ({len(given)})" for listener, given in test.answers.items())


def _answered_trials(answers: Answers, listener: str) -> set[int]:
    """Return the trials that a listener has answered, under their name in any letter case."""
    answered: set[int] = set()
    for name, given in answers.items():
        if name.casefold() == listener.casefold():
            answered.update(given)
    return answered


def _ask_for_test(parent: QWidget, settings: VocoderSettings) -> Request | None:
    """Ask for the kind, the size and the conditions of a new test. Return None if the operator cancels."""
    boxes = _condition_boxes(settings)
    grid = QGridLayout()
    for position, box in enumerate(boxes.values()):
        grid_row, grid_column = divmod(position, _CONDITIONS_PER_ROW)
        grid.addWidget(box, grid_row, grid_column)
    kind = Choice("Kind", "What the listener is asked", _KINDS)
    size = number_box("Size", "Trials for ABX; otherwise tokens", low=5, high=200, value=16)
    full_band = check("Keep the original's full bandwidth", "The vocoder's low-pass alone will then give it away")
    parts = [panel(form_layout(("Kind", kind), ("Size", size))), panel(grid), full_band]
    if not dialogs.ask(parent, "New blind test", parts, "Make the test"):
        return None
    conditions = [condition for condition, box in boxes.items() if box.isChecked()]
    return Request(kind.value, settings, conditions, size=int(size.value()), full_band=full_band.isChecked())


def _condition_boxes(settings: VocoderSettings) -> dict[str | int, QCheckBox]:
    """Return a check box for each possible condition. The original and the settings' own size are ticked."""
    # In a product code, a condition is a size of the gain codebook, and its name counts the shape's bits too.
    *fixed_bits, own_bits = settings.index_bits
    names: dict[str | int, str] = {ORIGINAL: ORIGINAL, LPC: LPC}
    for bits in range(1, MAX_BITS + 1):
        names[bits] = f"VQ {bits + sum(fixed_bits)} bits"
    return {
        condition: check(name, "Include this condition", checked=condition in (ORIGINAL, own_bits))
        for condition, name in names.items()
    }
