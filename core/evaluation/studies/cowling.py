"""Cowling and Sitte's comparison of LVQ and an MLP, beside the methods that they left untested or ruled out."""

from collections.abc import Iterator, Mapping, Sequence

from ...common.progress import Progress
from ...dataset.cache import FeatureCache
from ...dataset.splits import make_split
from ...dataset.token import Token, class_names
from ..reports.of_runs import confusion_grid, percent, ranking, settings_grid
from ..reports.parts import Figure, Grid, Part, Pick, Series, facts
from .cowling_trials import TOKENS_PER_CLASS, OtherRuns, Result, draw_tokens, network_results, run_other_methods
from .findings import Finding, conclusions_grid

_ByEpochs = Mapping[int, Result]

_PAPER: dict[str, _ByEpochs] = {
    "lvq": {
        150: Result(accuracy=41, seconds=35),
        300: Result(accuracy=58, seconds=42),
        450: Result(accuracy=63, seconds=64),
    },
    "mlp": {
        150: Result(accuracy=8, seconds=145),
        200: Result(accuracy=0, seconds=184),
        300: Result(accuracy=8, seconds=324),
        450: Result(accuracy=13, seconds=483),
        800: Result(accuracy=1, seconds=742),
        1_200: Result(accuracy=13, seconds=1_087),
    },
}
# The fewest and the most epochs at which the paper tested both networks.
_FEW_EPOCHS = 150
_MANY_EPOCHS = 450
_CHANCE_MARGIN = 10  # percentage points above chance within which a network has not learnt


def cowling_study(
    tokens: Sequence[Token], seed: int, cache: FeatureCache, problems: list[str], progress: Progress
) -> Iterator[Part]:
    """Yield the study's tables and figures as they are computed, with the conclusions last."""
    tokens = draw_tokens(tokens, seed, cache, problems)
    class_count = len(class_names(tokens))
    folds = make_split(tokens, "jackknife").folds
    yield _set_up(len(tokens), class_count, seed)

    def test_network(name: str, its_progress: Progress) -> _ByEpochs:
        return network_results(name, list(_PAPER[name]), tokens, folds, cache, its_progress)

    networks = {
        "lvq": test_network("lvq", progress.part(0, 0.1, "Testing lvq")),
        "mlp": test_network("mlp", progress.part(0.1, 0.6, "Testing mlp")),
    }
    yield _epochs_figure(networks)
    yield _epochs_grid(networks)

    others = run_other_methods(tokens, cache, progress.part(0.6, 1, "Testing the other methods"))
    yield ranking(others)._replace(title="The methods that the paper did not test")
    best = max(others, key=lambda run: run.accuracy)
    yield confusion_grid(f"Confusions of {best.method}", best.classes, best.confusion, note=" ".join(best.notes))
    yield settings_grid(others)

    findings = [
        *_network_findings(networks["lvq"], networks["mlp"], class_count),
        *_other_findings(others, lvq_accuracy=networks["lvq"][_MANY_EPOCHS].accuracy),
    ]
    yield conclusions_grid(findings, tested_tokens=len(tokens), notes=best.notes)


def _set_up(token_count: int, class_count: int, seed: int) -> Grid:
    values = {
        "Tokens": (
            f"{token_count} of {class_count} classes, at most {TOKENS_PER_CLASS} of each; "
            "the paper had 6 of each of 8"
        ),
        "Split": "jackknife: each token is left out in turn, with any that share its group",
        "Seed": seed,
        "LVQ and MLP": (
            "the paper's one-second FFT, as square roots at unit length, "
            "projected onto the span of the training tokens"
        ),
    }
    return facts("Set-up", values)


def _epochs_figure(networks: Mapping[str, _ByEpochs]) -> Figure:
    """Plot each network's accuracy against its epochs, beside the paper's."""
    series = []
    for name, results in networks.items():
        epochs = list(results)
        accuracies = [results[count].accuracy for count in epochs]
        paper_accuracies = [_PAPER[name][count].accuracy for count in epochs]
        picks = [Pick(name, {"preset": "paper", "epochs": count}) for count in epochs]
        series.append(Series(name.upper(), epochs, accuracies, picks=picks))
        series.append(Series(f"Paper: {name.upper()}", epochs, paper_accuracies, style="paper"))
    return Figure("Accuracy against epochs", x="Epochs", y="Accuracy (%)", series=series)


def _epochs_grid(networks: Mapping[str, _ByEpochs]) -> Grid:
    """Tabulate each network's accuracy and training time at each number of epochs, beside the paper's."""
    rows = []
    for name, results in networks.items():
        for epochs, result in results.items():
            paper = _PAPER[name][epochs]
            seconds = round(result.seconds, 3)
            rows.append([name.upper(), epochs, result.accuracy, paper.accuracy, seconds, paper.seconds])
    return Grid(
        "LVQ and MLP (Tables 2, 4 and 8)",
        header=["Method", "Epochs", "Right %", "Paper's %", "Train s", "Paper's s"],
        rows=rows,
    )


def _network_findings(lvq_results: _ByEpochs, mlp_results: _ByEpochs, class_count: int) -> list[Finding]:
    """Judge the paper's conclusions about LVQ and the MLP."""
    early_lvq = lvq_results[_FEW_EPOCHS]
    lvq = lvq_results[_MANY_EPOCHS]
    mlp = mlp_results[_MANY_EPOCHS]
    best_mlp_accuracy = max(result.accuracy for result in mlp_results.values())
    chance = 100 / class_count
    return [
        Finding(
            "LVQ is more accurate than an MLP.",
            held=lvq.accuracy > mlp.accuracy,
            evidence=f"{lvq.accuracy}% against {mlp.accuracy}% at {_MANY_EPOCHS} epochs.",
        ),
        Finding(
            "LVQ trains faster than an MLP.",
            held=lvq.seconds < mlp.seconds,
            evidence=f"{lvq.seconds:.2g} s against {mlp.seconds:.2g} s at {_MANY_EPOCHS} epochs.",
        ),
        Finding(
            "LVQ improves with more epochs.",
            held=lvq.accuracy > early_lvq.accuracy,
            evidence=f"{early_lvq.accuracy}% at {_FEW_EPOCHS} and {lvq.accuracy}% at {_MANY_EPOCHS}.",
        ),
        Finding(
            "An MLP cannot learn these sounds.",
            held=best_mlp_accuracy < chance + _CHANCE_MARGIN,
            evidence=(
                f"It reached {best_mlp_accuracy}%, where chance is {chance:.0f}% (held if within {_CHANCE_MARGIN})."
            ),
        ),
    ]


def _other_findings(others: OtherRuns, lvq_accuracy: float) -> list[Finding]:
    """Judge what the paper said of the methods that it did not test, by comparing them with LVQ."""
    left_to_right = percent(others.left_to_right_hmm.accuracy)
    ergodic = percent(others.ergodic_hmm.accuracy)
    dtw = percent(others.dtw.accuracy)
    statistics = percent(others.statistics.accuracy)
    return [
        Finding(
            "HMMs do not suit non-speech sounds.",
            held=max(left_to_right, ergodic) < lvq_accuracy,
            evidence=f"Left-to-right {left_to_right}% and ergodic {ergodic}%, against LVQ's {lvq_accuracy}%.",
        ),
        Finding(
            "DTW and long-term statistics are good candidates.",
            held=min(dtw, statistics) >= lvq_accuracy,
            evidence=f"{dtw}% and {statistics}%, against LVQ's {lvq_accuracy}%.",
        ),
    ]
