"""The two jobs behind the Train button: testing a method on clips, and training it on everything."""

from pathlib import Path
from typing import NamedTuple

from ....core.common.progress import Progress
from ....core.dataset.dataset import Dataset
from ....core.dataset.token import Token
from ....core.evaluation.evaluate import evaluate
from ....core.evaluation.run import Run
from ....core.evaluation.store import stored_runs
from ....core.methods.method import Method
from ....core.methods.model import Model
from ....core.methods.training import train
from ....core.project.models import keep_model
from ....core.project.project import Project
from .choices import Testing


class Evaluated(NamedTuple):
    """A method's results on clips, and what it is to be trained on."""

    method: Method
    data: Dataset
    run: Run | None
    """None if there is only one class."""
    test_tokens: list[Token] | None
    """The tokens of the separate test folder, if one was used."""
    problems: list[str]


class Trained(NamedTuple):
    run: Run | None
    model: Model
    model_path: Path
    problems: list[str]


def evaluate_clips(method: Method, testing: Testing, project: Project, progress: Progress) -> Evaluated:
    data = project.dataset()
    if len(data.classes) == 1:
        return Evaluated(method, data, None, None, [])
    problems: list[str] = []
    test_tokens = testing.load_test_tokens(problems, progress.quiet())
    run = evaluate(data, method, testing.split, test_tokens, progress=progress, skip_bad=True)
    return Evaluated(method, data, run, test_tokens, problems + run.problems)


def train_and_store(evaluated: Evaluated, project: Project, progress: Progress) -> Trained:
    """Train on all the tokens and checked stretches, and store both the run and the model in the project."""
    model = train(evaluated.data, evaluated.method, skip_bad=True, progress=progress)
    progress.check()  # a cancelled job must store nothing
    if evaluated.run:
        stored_runs(project).add(evaluated.run)
    model_path = keep_model(project, model)
    distinct_problems = list(dict.fromkeys([*evaluated.problems, *model.problems]))
    return Trained(evaluated.run, model, model_path, distinct_problems)


def trained_message(run: Run | None, model: Model) -> str:
    """Return the main result, for an operator who is looking elsewhere."""
    trained = f"Trained {model.method.name}"
    if model.event_test:
        score = model.event_test.score(model.event_threshold, class_thresholds=model.class_thresholds)
        return f"{trained}: event F1 {score.f1:.1%} held out. The Events tab has the rest."
    if run:
        return f"{trained}: {run.accuracy:.1%} held out, on cut clips. The Results tab has the rest."
    return f"{trained} on one class."
