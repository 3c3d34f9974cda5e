import csv

import pytest
from earmark.core.evaluation import compare
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.evaluation.reports.of_runs import run_report
from earmark.core.evaluation.reports.parts import Figure
from earmark.core.evaluation.reports.saving import save_report
from earmark.core.evaluation.studies.registry import run_study
from earmark.core.methods.registry import make_method
from earmark.core.project.sources import load_source


def test_a_point_of_woodards_study_is_what_its_own_model_scores(data):
    source = load_source(data / "office")
    tokens = [token for token in source.tokens if token.label in ("clearthroat", "cough", "drawer")]
    report = run_study("woodard", tokens, cache=source.cache)
    lines = [series for part in report.parts if isinstance(part, Figure) for series in part.series if series.picks]
    for number, series in enumerate(lines[:16] + lines[26:31]):
        at = number % len(series.picks)
        run = evaluate(tokens, make_method(*series.picks[at]), "holdout", cache=source.cache)
        assert 100 * (1 - run.accuracy) == pytest.approx(series.y[at], abs=0.01), series.picks[at]
    assert {row[0] for row in report.parts[0].rows} == {"held", "did not hold"}


def test_the_study_command_writes_one_page_and_its_tables(cli, demo, tmp_path):
    outcome = cli("study", "cowling", demo, "-o", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert (
        outcome.code == 0
        and "synthetic" in page
        and "<svg" in page
        and "http" not in page.replace("http-equiv", "")
    )
    with next(tmp_path.glob("*LVQ and MLP*")).open() as table:
        assert [int(row["Epochs"]) for row in csv.DictReader(table)] == [
            150,
            300,
            450,
            150,
            200,
            300,
            450,
            800,
            1_200,
        ]
    assert "already exists" in cli("study", "cowling", demo, "-o", tmp_path).err


def test_labels_stay_text_in_a_report(demo_tokens, tmp_path):
    tokens = [
        token._replace(label={"door": "<script>", "tool": "=1+1"}.get(token.label, token.label))
        for token in demo_tokens
    ]
    page = save_report(run_report(evaluate(tokens, make_method("vq"))), tmp_path).read_text()
    assert (
        "<script>" not in page
        and "&lt;script&gt;" in page
        and "\n'=1+1" in next(tmp_path.glob("*Confusion*")).read_text()
    )


@pytest.mark.parametrize("over", [["preset=wideband,x"], ["bits=1,2", "bits=3,4"], ["bits=1"]])
def test_a_sweep_that_cannot_be_made_is_wrong_usage(cli, demo, over):
    assert cli("sweep", demo, "--method", "vq", *(f"--over={each}" for each in over)).code == 2


def test_a_ranking_carries_its_leak_warning(demo_tokens):
    assert "Leak" in run_report(evaluate(demo_tokens, make_method("vq"), test=demo_tokens[:2])).parts[0].note


def test_a_sweeps_winner_is_tested_on_tokens_that_did_not_choose_it(demo_tokens, monkeypatch):
    runs = []
    monkeypatch.setattr(compare, "evaluate", lambda *given: runs.append(evaluate(*given)) or runs[-1])
    report, winner = compare.sweep(
        demo_tokens, make_method("vq"), {"bits": compare.parse_values("0-1, 4"), "codebook": ["IS", "G"]}
    )
    assert [len(row) for row in report.parts[0].rows] == [3] * 3 and runs.pop().names == winner.names
    assert all(set(run.names).isdisjoint(winner.names) for run in runs) and len(runs) == 6
