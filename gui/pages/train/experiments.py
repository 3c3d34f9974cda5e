"""The Compare and Studies tabs. Their reports appear part by part, as they are computed."""

from collections.abc import Callable

from PySide6.QtCore import Signal

from ....core.common.progress import Progress
from ....core.evaluation.compare import compare_methods, sweep
from ....core.evaluation.evaluate import evaluate_in_noise
from ....core.evaluation.reports.of_runs import comparison_report, noise_figure, set_up, settings_grid
from ....core.evaluation.reports.parts import Report
from ....core.evaluation.reports.saving import PAGE, save_report
from ....core.evaluation.store import stored_runs
from ....core.evaluation.studies.registry import StudyName, run_study
from ....core.project.project import Project
from ... import dialogs
from ...jobs import Lane
from ...state import State
from ...widgets.controls import button, column, disable_because, row
from ...widgets.report_view import ReportView
from ..page import Pane
from .choices import Choices
from .sweep_dialog import ask_for_sweep

_SNRS_DB = (None, -5, 0, 5, 10, 15, 20, 30)  # None is the test without noise

ShowPartial = Callable[[Report], object]
Experiment = Callable[[Project, Progress, ShowPartial, list[str]], Report]
"""Computes a report on a worker thread. It may show unfinished reports, and adds any problems to the list."""


class ExperimentPane(Pane):
    """Runs experiments in the background and shows their report. Subclasses add their buttons to `bar`.

    While a report is unfinished, its first part is shown, or its newest if `show_newest_part` is set.
    """

    stored = Signal()
    """An experiment has finished, and may have added to the project's stored runs."""
    _partial_report_ready = Signal(object, object)

    def __init__(self, state: State, empty: str, show_newest_part: bool = False) -> None:
        super().__init__(state)
        self._lane = Lane(state.jobs, "experiment")
        self._show_newest_part = show_newest_part
        self.view = ReportView(empty)
        self.bar = row()
        self._save_button = button("Save the report…", "One HTML page, and CSV tables", self._save_report)
        self.setLayout(column(row(self.bar, None, self._save_button), (self.view, 1), margin=8))
        self._partial_report_ready.connect(self._show_partial_report)
        self.follow(self._clear, state.project_changed)

    def start(self, title: str, experiment: Experiment) -> None:
        """Run an experiment in place of any that this pane is running. The status bar shows `title`."""
        problems: list[str] = []

        def work(project: Project, progress: Progress) -> Report:
            def show_partial(report: Report) -> None:
                self._partial_report_ready.emit(progress, report)

            return experiment(project, progress, show_partial, problems)

        def done(report: Report) -> None:
            self._show_report(report, finished=True)
            self.stored.emit()
            if problems:
                distinct_problems = list(dict.fromkeys(problems))
                self.state.tell("Some tokens were left out.", distinct_problems, problem=True)

        self.state.work(self._lane, work, done, title)

    def _clear(self) -> None:
        self._show_report(Report("", []), finished=True)

    def _show_partial_report(self, progress: Progress, report: Report) -> None:
        if not progress.cancelled:
            self._show_report(report, finished=False)

    def _show_report(self, report: Report, finished: bool) -> None:
        position = -1 if self._show_newest_part and not finished else 0
        self.view.show_report(report, position)
        can_save = finished and bool(report.parts)
        disable_because(self._save_button, "" if can_save else "There is no finished report")

    def _save_report(self) -> None:
        report = self.view.report
        folder = dialogs.choose_folder(self, "Save the report into")
        if folder:
            self.state.write_out(folder / PAGE, lambda: save_report(report, folder))


class StudiesPane(ExperimentPane):
    """Repeats the experiments of either paper on the project's tokens."""

    def __init__(self, state: State) -> None:
        super().__init__(state, "Repeat either paper on this project's tokens.", show_newest_part=True)
        self._add_study("woodard", "Woodard's study", "LPC, VQ and HMMs, on a half-and-half split")
        self._add_study("cowling", "Cowling and Sitte's study", "LVQ, an MLP and others, by jackknife")

    def _add_study(self, name: StudyName, title: str, tip: str) -> None:
        self.bar.addWidget(button(title, tip, lambda: self._run_study(name)))

    def _run_study(self, name: StudyName) -> None:
        def experiment(
            project: Project, progress: Progress, show_partial: ShowPartial, problems: list[str]
        ) -> Report:
            tokens = project.contents.token_list()
            report = run_study(
                name, tokens, cache=project.cache, progress=progress, so_far=show_partial, skip_bad=True
            )
            problems.extend(report.problems)
            return report

        self.start("Running the study", experiment)


class ComparePane(ExperimentPane):
    """Compares all methods, or the chosen method at several settings or noise levels."""

    def __init__(self, state: State, choices: Choices) -> None:
        super().__init__(state, "Compare methods, settings or noise levels, on one split.")
        self._choices = choices
        buttons = (
            button("Compare all methods", "Each at its defaults, ranked, with McNemar's test", self._compare),
            button("Sweep settings…", "Try values of one or two of this method's settings", self._sweep),
            button("Accuracy against SNR", "Test this method in pink noise", self._test_in_noise),
        )
        for experiment_button in buttons:
            self.bar.addWidget(experiment_button)

    def _compare(self) -> None:
        """Evaluate every method at its defaults, and store each run in the project."""
        testing = self._choices.testing

        def experiment(
            project: Project, progress: Progress, show_partial: ShowPartial, problems: list[str]
        ) -> Report:
            test_tokens = testing.load_test_tokens(problems, progress.quiet())
            tokens = project.contents.token_list()
            runs = []
            for run in compare_methods(
                tokens, testing.split, test_tokens, cache=project.cache, progress=progress, skip_bad=True
            ):
                stored_runs(project).add(run)
                runs.append(run)
                show_partial(comparison_report(runs))
            problems.extend(runs[0].problems)
            return comparison_report(runs)

        self.start("Comparing methods", experiment)

    def _test_in_noise(self) -> None:
        """Evaluate the chosen method at each signal-to-noise ratio."""
        method = self._choices.chosen
        testing = self._choices.testing

        def experiment(
            project: Project, progress: Progress, _show_partial: ShowPartial, problems: list[str]
        ) -> Report:
            test_tokens = testing.load_test_tokens(problems, progress.quiet())
            tokens = project.contents.token_list()
            runs = evaluate_in_noise(
                tokens,
                method,
                _SNRS_DB,
                testing.split,
                test_tokens,
                cache=project.cache,
                progress=progress,
                skip_bad=True,
            )
            clean_run = runs[0]
            problems.extend(clean_run.problems)
            parts = [noise_figure(runs), set_up(clean_run), settings_grid([clean_run])]
            return Report(f"{method.name} in noise", parts)

        self.start("Testing in noise", experiment)

    def _sweep(self) -> None:
        """Ask which settings of the chosen method to vary, and evaluate each combination of their values."""
        method = self._choices.chosen
        grid = ask_for_sweep(self, method)
        if grid is None:
            return

        def experiment(
            project: Project, progress: Progress, _show_partial: ShowPartial, problems: list[str]
        ) -> Report:
            tokens = project.contents.token_list()
            report, winner = sweep(tokens, method, grid, cache=project.cache, progress=progress, skip_bad=True)
            problems.extend(winner.problems)
            return report

        self.start("Sweeping", experiment)
