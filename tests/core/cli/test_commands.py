import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from support.sounds import noise, write


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_from_the_demo_to_classified_files(cli, tmp_path):
    assert "synthetic" in cli("demo", tmp_path / "demo").err
    assert cli("import", tmp_path / "project", tmp_path / "demo").code == 0
    assert cli("export", tmp_path / "project", "--format", "csv", "-o", tmp_path / "out").code == 0
    results = [
        json.loads(cli("evaluate", tmp_path / source, "--method", "vq", "--json").out)
        for source in ("demo", "project", "out/tokens.csv")
    ]
    assert results[0]["confusion"] == results[1]["confusion"] == results[2]["confusion"]
    assert results[0]["tokens"] == 60 and results[0]["accuracy"] > 0.9 and results[0]["synthetic"]
    assert (
        cli("train", tmp_path / "project", "-o", tmp_path / "model", "--method", "hmm", "--set", "states=3").code
        == 0
    )
    write(tmp_path / "demo/tool/silent.wav", np.zeros(999))
    outcome = cli("classify", tmp_path / "model", tmp_path / "demo/tool", tmp_path / "absent.wav")
    assert outcome.out.startswith("file,label,best,confidence\n") and len(rows(outcome.out)) == 20
    assert [row["best"] for row in rows(outcome.out)].count("tool") >= 18
    assert outcome.code == 1 and "silent.wav: is digital silence" in outcome.err and "absent.wav" in outcome.err


def test_formulas_are_guarded_and_come_back_as_they_were(cli, tmp_path):
    names = ["=1+1", "'=x", "-", "@a", "NA", "007", "'plain"]
    for seed, name in enumerate(names):
        write(tmp_path / "in" / name / "a.wav", noise(seed))
    for source, step in ((tmp_path / "in", "1"), (tmp_path / "out1/tokens.csv", "2")):
        cli("import", tmp_path / step, source)
        cli("export", tmp_path / step, "--format", "csv", "-o", tmp_path / f"out{step}")
        written = {row["label"] for row in rows((tmp_path / f"out{step}/tokens.csv").read_text())}
        assert written == {"'=1+1", "''=x", "'-", "'@a", "NA", "007", "'plain"}


def test_nothing_is_overwritten_unasked(cli, demo, tmp_path):
    (tmp_path / "model").write_text("precious")
    outcome = cli("train", demo, "-o", tmp_path / "model")
    assert outcome.code == 1 and "already exists" in outcome.err and (tmp_path / "model").read_text() == "precious"
    assert cli("train", demo, "-o", tmp_path / "model", "--overwrite").code == 0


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
    assert (outcome.code, outcome.out) == (2, "") and cause in outcome.err


def test_help_loads_no_heavy_library():
    probe = "import sys, earmark.core.cli.main; print({'numpy', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_one_line_points_to_the_command_line():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    command = [sys.executable, "-c", "from earmark.gui.app import main; main()"]
    ended = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert ended.returncode == 1 and ended.stderr.count("\n") == 1 and "earmark-cli" in ended.stderr
