"""Comparisons, sweeps and the papers' studies. Their results appear as they are computed."""

from collections.abc import Callable
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from ....core.common.progress import Progress
from ....core.common.settings import hints
from ....core.evaluation.compare import compare_methods, parse_values, sweep
from ....core.evaluation.evaluate import evaluate_in_noise
from ....core.evaluation.reports.of_runs import comparison_report, noise_figure, set_up, settings_grid
from ....core.evaluation.reports.parts import Report
from ....core.evaluation.reports.saving import PAGE, save_report
from ....core.evaluation.store import stored_runs
from ....core.evaluation.studies.registry import StudyName, run_study
from ....core.project.project import Project
from ... import dialogs
from ...state import State
from ...widgets.controls import Choice, button, column, disable_because, field, panel, row, text
from ...widgets.report_view import ReportView
from ...widgets.settings_form import form_layout
from ..page import Pane
from .choices import Choices

_SNRS = -5, 0, 5, 10, 15, 20, 30
Experiment = Callable[[Project, Progress, Callable[[Report], object], list[str]], Report]


class ExperimentPane(Pane):
    stored = Signal()
    _so_far = Signal(object, object)

    def __init__(self, state: State, empty: str) -> None:
        super().__init__(state)
        self.view, self.bar = ReportView(empty), row()
        self._save = button("Save the report…", "One HTML page, and CSV tables", self._write)
        self.setLayout(column(row(self.bar, None, self._save), (self.view, 1), margin=8))
        self._so_far.connect(lambda progress, report: progress.cancelled or self._show(report, finished=False))
        self._follows_last = False
        self.follow(lambda: self._show(Report("", [])), state.project_changed)

    def start(self, title: str, experiment: Experiment) -> None:
        problems: list[str] = []

        def done(report: Report) -> None:
            self._show(report)
            self.stored.emit()
            if problems:
                self.state.tell("Some tokens were left out.", list(dict.fromkeys(problems)), problem=True)

        self.state.work(
            type(self).__name__,
            lambda p, progress: experiment(
                p, progress, lambda report: self._so_far.emit(progress, report), problems
            ),
            done,
            title,
        )

    def _show(self, report: Report, finished: bool = True) -> None:
        self.view.show_report(report, -1 if self._follows_last and not finished else 0)
        disable_because(self._save, "" if report.parts and finished else "There is no finished report")

    def _write(self) -> None:
        report = self.view.report
        if folder := dialogs.choose_folder(self, "Save the report into"):
            self.state.write_out(folder / PAGE, lambda: save_report(report, folder))


class StudiesPane(ExperimentPane):
    def __init__(self, state: State) -> None:
        super().__init__(state, "Repeat either paper on this project's tokens.")
        self._follows_last = True
        self.bar.addWidget(
            button("Woodard's study", "LPC, VQ and HMMs, on a half-and-half split", lambda: self._study("woodard"))
        )
        self.bar.addWidget(
            button(
                "Cowling and Sitte's study", "LVQ, an MLP and others, by jackknife", lambda: self._study("cowling")
            )
        )

    def _study(self, name: StudyName) -> None:
        self.start(
            "Running the study",
            lambda p, progress, so_far, problems: run_study(
                name, p.contents.token_list(), 0, p.cache, problems, progress, so_far
            ),
        )


class ComparePane(ExperimentPane):
    def __init__(self, state: State, choices: Choices) -> None:
        super().__init__(state, "Compare methods, settings or noise levels, on one split.")
        self._choices = choices
        self.bar.addWidget(
            button("Compare all methods", "Each at its defaults, ranked, with McNemar's test", self._compare)
        )
        self.bar.addWidget(
            button("Sweep settings…", "Try values of one or two of this method's settings", self._sweep)
        )
        self.bar.addWidget(button("Accuracy against SNR", "Test this method in pink noise", self._noise))

    def _compare(self) -> None:
        testing = self._choices.testing

        def experiment(
            project: Project, progress: Progress, so_far: Callable[[Report], object], problems: list[str]
        ) -> Report:
            runs, test = [], testing.tokens(problems, progress.quiet())
            for run in compare_methods(
                project.contents.token_list(), testing.split, test, 0, project.cache, progress
            ):
                stored_runs(project).add(run)
                runs.append(run)
                so_far(comparison_report(runs))
            problems += runs[0].problems
            return comparison_report(runs)

        self.start("Comparing methods", experiment)

    def _noise(self) -> None:
        method, testing = self._choices.chosen, self._choices.testing

        def experiment(project: Project, progress: Progress, _: object, problems: list[str]) -> Report:
            test = testing.tokens(problems, progress.quiet())
            runs = evaluate_in_noise(
                project.contents.token_list(),
                method,
                [None, *_SNRS],
                testing.split,
                test,
                0,
                project.cache,
                progress,
            )
            problems += runs[0].problems
            return Report(
                f"{method.name} in noise", [noise_figure(runs), set_up(runs[0]), settings_grid(runs[:1])]
            )

        self.start("Testing in noise", experiment)

    def _sweep(self) -> None:
        method = self._choices.chosen
        fields = dict(sorted(type(method.settings).model_fields.items(), key=lambda item: hints(item[1]).advanced))
        options = [(info.title or name, name) for name, info in fields.items()]
        names = (
            Choice("First setting", "The setting to vary", options),
            Choice("Second setting", "A second one gives a heat map", [("None", ""), *options]),
        )
        values = field("First values", "1-5, 10"), field("Second values", "1-5, 10")
        for name, box in zip(names, values, strict=True):

            def suggest(_: int = 0, name: Choice = name, box: QLineEdit = box) -> None:
                box.setText(
                    name.value
                    and ", ".join(
                        map(str, get_args(fields[name.value].annotation) or [getattr(method.settings, name.value)])
                    )
                )

            name.currentIndexChanged.connect(suggest)
            suggest()
        form = panel(
            form_layout(("Vary", names[0]), ("Values", values[0]), ("And", names[1]), ("Values", values[1]))
        )
        if dialogs.ask(
            self,
            f"Sweep {method.name}",
            [form, text("Two thirds of the groups choose; the rest test the winner.", "muted")],
            "Sweep",
        ):
            grid = {
                name.value: parse_values(box.text()) for name, box in zip(names, values, strict=True) if name.value
            }
            self.start(
                "Sweeping",
                lambda project, progress, *_: sweep(
                    project.contents.token_list(), method, grid, 0, project.cache, progress
                )[0],
            )
