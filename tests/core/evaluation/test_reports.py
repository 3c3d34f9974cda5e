import csv

import pytest
from earmark.core.evaluation import compare
from earmark.core.evaluation.evaluate import evaluate
from earmark.core.evaluation.reports.of_runs import comparison_report, percent, run_report
from earmark.core.evaluation.reports.parts import Figure
from earmark.core.evaluation.reports.saving import save_report
from earmark.core.evaluation.studies.registry import run_study
from earmark.core.methods.registry import make_method
from earmark.core.project.sources import load_source


def test_a_point_of_woodards_study_is_what_its_own_model_scores(data):
    source = load_source(data / "office")
    tokens = [token for token in source.tokens if token.label in ("clearthroat", "cough", "drawer")]
    report = run_study("woodard", tokens, cache=source.cache)

    figures = {part.title: part for part in report.parts if isinstance(part, Figure)}
    lines = [
        *figures["VQ error by distortion (figure 13a)"].series,
        *figures["VQ error by entropy (figure 13b)"].series,
        *figures["HMM error against states (figure 15)"].series,
    ]
    lines_of_models = [series for series in lines if series.picks]
    for number, series in enumerate(lines_of_models):
        point = number % len(series.picks)  # one point of each line, at varied places
        pick = series.picks[point]
        run = evaluate(tokens, make_method(pick.method, pick.settings), "holdout", cache=source.cache)
        assert 100 * (1 - run.accuracy) == pytest.approx(series.y[point], abs=0.01), pick

    verdicts = {verdict for verdict, _, _ in report.parts[0].rows}
    assert verdicts == {"held", "did not hold"}


def test_the_study_command_writes_one_page_and_its_tables(cli, demo, tmp_path):
    assert cli("study", "cowling", demo, "-o", tmp_path).code == 0

    page = (tmp_path / "report.html").read_text()
    assert page.startswith("<!DOCTYPE html>")
    assert "synthetic" in page
    assert "<svg" in page
    assert "http" not in page.replace("http-equiv", "")

    [table_path] = tmp_path.glob("*LVQ and MLP*")
    with table_path.open() as table:
        epochs = [int(row["Epochs"]) for row in csv.DictReader(table)]
    assert epochs == [150, 300, 450, 150, 200, 300, 450, 800, 1_200]

    assert "already exists" in cli("study", "cowling", demo, "-o", tmp_path).err


def test_labels_stay_text_in_a_report(demo_tokens, tmp_path):
    awkward_labels = {"door": "<script>", "tool": "=1+1"}
    tokens = [token._replace(label=awkward_labels.get(token.label, token.label)) for token in demo_tokens]
    run = evaluate(tokens, make_method("vq"))

    page = save_report(run_report(run), tmp_path).read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    [table_path] = tmp_path.glob("*Confusion*")
    assert "\n'=1+1" in table_path.read_text()


def test_a_comparison_keeps_each_recall_beside_its_class_when_a_run_lacks_a_class(demo_tokens):
    whole = evaluate(demo_tokens, make_method("vq"))
    without_doors = evaluate([token for token in demo_tokens if token.label != "door"], make_method("statistics"))

    parts = {part.title: part for part in comparison_report([whole, without_doors]).parts}
    second_column = {name: recall for name, _, recall in parts["Recall of each class, %"].rows}
    tool, water = without_doors.figures.recall
    assert second_column == {"door": "", "tool": percent(tool), "water": percent(water)}


@pytest.mark.parametrize("over", [["preset=wideband,x"], ["bits=1,2", "bits=3,4"], ["bits=1"]])
def test_a_sweep_that_cannot_be_made_is_wrong_usage(cli, demo, over):
    options = [f"--over={values}" for values in over]
    assert cli("sweep", demo, "--method", "vq", *options).code == 2


def test_a_ranking_carries_its_leak_warning(demo_tokens):
    run = evaluate(demo_tokens, make_method("vq"), test=demo_tokens[:2])
    ranking = run_report(run).parts[0]
    assert "Leak" in ranking.note


def test_a_sweeps_winner_is_tested_on_tokens_that_did_not_choose_it(demo_tokens, monkeypatch):
    runs = []

    def evaluate_and_record(*args, **kwargs):
        run = evaluate(*args, **kwargs)
        runs.append(run)
        return run

    monkeypatch.setattr(compare, "evaluate", evaluate_and_record)
    values = {"bits": compare.parse_values("0-1, 4"), "codebook": ["IS", "G"]}
    report, winner = compare.sweep(demo_tokens, make_method("vq"), values)

    assert [len(row) for row in report.parts[0].rows] == [3, 3, 3]
    *choosing_runs, final_run = runs
    assert final_run.names == winner.names
    assert len(choosing_runs) == 6
    for run in choosing_runs:
        assert set(run.names).isdisjoint(winner.names)
