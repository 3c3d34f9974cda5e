import csv
import json
from dataclasses import replace

import earmark.core as em
import numpy as np
import pytest
from earmark.core.methods.finder.matching import Comparison, score_events
from support.scenes import write_checked_scenes
from support.sounds import noise, write


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return write_checked_scenes(tmp_path_factory.mktemp("scenes"))


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    return write_checked_scenes(tmp_path_factory.mktemp("doors"), classes=["door"])


def test_labels_at_random_places_are_not_found_when_held_out(tmp_path):
    random = np.random.default_rng(0)
    for number in range(4):
        write(tmp_path / f"{number}.wav", noise(number, 20, 16_000, 0.05))
        starts = 1 + 3 * np.arange(6) + random.uniform(0, 2, 6)
        (tmp_path / f"{number}.txt").write_text("".join(f"{start}\t{start + 0.2}\tghost\n" for start in starts))
    test = em.evaluate_finder(em.load(tmp_path, complete=True), "statistics")
    assert test.score().true == 24 and not test.optimistic
    assert test.score().f1 < 0.15


def test_a_test_set_gets_the_figures_of_a_scan(demo, scenes):
    data = em.load(demo)
    checked = em.load(scenes, complete=True)
    test = em.evaluate_finder(data, "statistics", checked)
    model = em.train(data, "statistics")
    for threshold in (0.1, 0.5):
        comparisons = []
        for stretch in checked.checked:
            events = em.scan(stretch.recording.path, replace(model, operator_threshold=threshold))
            true = [token for token in checked.tokens if token.recording == stretch.recording]
            comparisons.append(Comparison(stretch.duration, true, [event for event in events if event.label]))
        assert test.score(threshold) == score_events(comparisons)
    assert test.score(0.1).hits > 0

    first = checked.checked[0]._replace(end=6)
    part = em.evaluate_finder(data, "statistics", replace(checked, checked=[first]))
    assert (part.seconds, part.score().true) == (6, 1)


def test_evaluate_prints_events_before_clips_and_reports_them(cli, scenes, tmp_path, least_effort):
    code, out, _ = cli(
        "evaluate", scenes, "--complete", "--method", "statistics", "--threshold", 1, "-o", tmp_path
    )
    assert code == 0 and out.startswith("Events: precision") and "At threshold 1, on 12 labelled events" in out
    assert out.index("false an hour") < out.index("On cut clips:\nAccuracy")
    [missed] = tmp_path.glob("*Missed events.csv")
    assert next(csv.reader(missed.open(encoding="utf-8-sig"))) == ["File", "Start s", "End s", "Label"]
    assert "300.wav" in missed.read_text() and "False events" in (tmp_path / "report.html").read_text()


def test_one_class_has_event_figures_and_no_accuracy(cli, doors, tmp_path):
    code, out, _ = cli("evaluate", doors, "--complete", "--method", "statistics", "--json", "-o", tmp_path)
    summary = json.loads(out)
    assert code == 0 and list(summary) == ["events"] and "Accuracy" not in (tmp_path / "report.html").read_text()
    assert summary["events"]["per_class"]["door"]["true"] == 12 and summary["events"]["f1"] > 0.5


def test_training_on_one_class_prints_its_event_figures(cli, doors, tmp_path, least_effort):
    code, _, err = cli("train", doors, "--complete", "--method", "statistics", "-o", tmp_path / "doors.earmark")
    assert code == 0 and "of 1 class, at" in err and "Events: precision" in err


def test_without_checked_stretches_the_figure_is_for_clips(cli, scenes):
    code, out, err = cli("evaluate", scenes, "--method", "statistics")
    assert code == 0 and out.startswith("Accuracy") and "for cut clips" in err
    assert json.loads(cli("evaluate", scenes, "--method", "statistics", "--json").out)["events"] is None
    assert cli("evaluate", scenes, "--threshold", 0.3).code == 2
    with pytest.raises(em.EarmarkError, match="no checked stretch"):
        em.evaluate_finder(em.load(scenes))


def test_too_little_checked_audio_leaves_the_figure_for_clips(cli, tmp_path, least_effort):
    few = write_checked_scenes(tmp_path, recordings=2, each=2)
    code, out, err = cli("evaluate", few, "--complete", "--method", "statistics")
    assert code == 0 and out.startswith("Accuracy") and "Too little checked audio" in err


@pytest.mark.parametrize(
    "command", ["evaluate", "compare", "sweep --method vq --over bits=1,2", "study woodard", "study cowling"]
)
def test_one_class_is_refused_on_clips(cli, doors, tmp_path, command):
    code, out, err = cli(*command.split(), doors, "-o", tmp_path)
    assert code != 0 and out == "" and "two classes" in err and "--complete" in err


def test_the_estimator_refuses_one_class():
    with pytest.raises(em.EarmarkError, match="two classes"):
        em.SoundClassifier(rate=16_000).fit([noise(0, 1, 16_000, 0.1)] * 2, ["a", "a"])
