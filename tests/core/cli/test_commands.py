import csv
import io
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.sounds import noise, write


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_background_audio_is_never_named_and_may_not_be_a_class_too(cli, demo, tmp_path, least_effort):
    for label in ("door", "tool"):
        shutil.copytree(demo / label, tmp_path / "sounds" / label)
    room = shutil.copytree(demo / "water", tmp_path / "room")
    (room / "bad.wav").write_text("no")
    hum = write(tmp_path / "night.wav", noise(seconds=700, rate=1_000), 1_000)

    trained = cli(
        "train", tmp_path / "sounds", "-o", tmp_path / "model", "--background", room, "--background", hum
    )
    assert trained.code == 1 and "bad.wav" in trained.err and "12 synthetic tokens of 2 classes" in trained.err
    rows = csv_rows(cli("classify", tmp_path / "model", demo / "water").out)
    assert len(rows) == 6 and all(row["label"] == "" and float(row["confidence"]) < 0.02 for row in rows)
    assert json.loads(cli("evaluate", tmp_path / "sounds", "--background", room, "--json").out)["tokens"] == 12
    refused = cli("train", demo, "-o", tmp_path / "other", "--background", demo / "water")
    assert "also labelled 'water'" in refused.err and not (tmp_path / "other").exists()


def test_from_the_demo_to_classified_files(cli, tmp_path):
    demo = tmp_path / "demo"
    project = tmp_path / "project"
    model = tmp_path / "model"
    assert "synthetic" in cli("demo", demo).err
    assert cli("import", project, demo).code == 0
    assert cli("export", project, "--format", "csv", "-o", tmp_path / "out").code == 0

    def evaluate(source):
        return json.loads(cli("evaluate", source, "--method", "vq", "--json").out)

    result = evaluate(demo)
    assert result["tokens"] == 60
    assert result["accuracy"] > 0.9
    assert result["synthetic"]
    assert evaluate(project)["confusion"] == result["confusion"]
    assert evaluate(tmp_path / "out/tokens.csv")["confusion"] == result["confusion"]

    assert cli("train", project, "-o", model, "--method", "hmm", "--set", "states=3", "--no-finder").code == 0
    write(demo / "tool/silent.wav", np.zeros(999))
    outcome = cli("classify", model, demo / "tool", tmp_path / "absent.wav")
    assert outcome.out.startswith("file,label,best,confidence\n")
    best_classes = [row["best"] for row in csv_rows(outcome.out)]
    assert len(best_classes) == 20
    assert best_classes.count("tool") >= 18
    assert outcome.code == 1
    assert "silent.wav: is digital silence" in outcome.err
    assert "absent.wav" in outcome.err


def test_formulas_are_guarded_and_come_back_as_they_were(cli, tmp_path):
    labels = ["=1+1", "'=x", "-", "@a", "NA", "007", "'plain"]
    guarded = {"'=1+1", "''=x", "'-", "'@a", "NA", "007", "'plain"}
    for seed, label in enumerate(labels):
        write(tmp_path / "in" / label / "a.wav", noise(seed))

    def import_and_export(source, folder):
        cli("import", folder / "project", source)
        cli("export", folder / "project", "--format", "csv", "-o", folder / "out")
        return folder / "out/tokens.csv"

    first = import_and_export(tmp_path / "in", tmp_path / "first")
    second = import_and_export(first, tmp_path / "second")
    for table in (first, second):
        assert {row["label"] for row in csv_rows(table.read_text())} == guarded


def test_nothing_is_overwritten_unasked(cli, demo, tmp_path):
    model = tmp_path / "model"
    model.write_text("precious")
    outcome = cli("train", demo, "-o", model)
    assert outcome.code == 1
    assert "already exists" in outcome.err
    assert model.read_text() == "precious"
    assert cli("train", demo, "-o", model, "--overwrite", "--no-finder").code == 0


def test_evaluate_writes_a_report_and_replaces_it_only_when_asked(cli, demo, tmp_path):
    command = ["evaluate", demo, "--method", "vq", "-o", tmp_path]
    assert f"Wrote {tmp_path / 'report.html'}." in cli(*command).err
    assert "Evaluation of vq" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "already exists" in cli(*command).err
    assert cli(*command, "--overwrite").code == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method svm", "no method 'svm'"),
        ("--method hmm --set colour=red", "no setting 'colour'"),
        ("--method hmm --set states=0", "states=0: should be greater"),
        ("--method hmm --set states=2 --set constraint=SC1", "at least 3 states"),
        ("--method vq --set criterion=entropy --set bits=0", "undefined"),
        ("--set states", "NAME=VALUE"),
        ("--split groups --test x", "not both"),
    ],
)
def test_wrong_usage_exits_2(cli, demo, options, cause):
    outcome = cli("evaluate", demo, *options.split())
    assert outcome.code == 2
    assert outcome.out == ""
    assert cause in outcome.err


def test_vocode_with_a_saved_codebook_says_when_two_outputs_share_a_name(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("vocode", "in.wav", "out.wav", "--codebook", "book", "--bit-stream", "out.wav")
    assert outcome.code == 2
    assert "each output needs a name of its own" in outcome.err


def test_help_loads_no_heavy_library():
    probe = "import sys, earmark.core.cli.main; print({'numpy', 'PySide6'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", probe], text=True)
    assert printed.strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_one_line_points_to_the_command_line():
    environment = {
        name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name
    }
    command = [sys.executable, "-c", "from earmark.gui.app import main; main()"]
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.count("\n") == 1
    assert "earmark-cli" in process.stderr
