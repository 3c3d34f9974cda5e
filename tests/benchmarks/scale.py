"""Each feature through Python, the command line and the window, at the usual size and at ten times that.

Every cell is a process of its own: its whole time (for the window, the action's), and its peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import DATA

SIZES = {
    "import": "200 tokens", "export": "200 tokens", "evaluate": "200 tokens", "train": "200 tokens", "classify": "200 files",
    "detect": "6 minutes", "scan": "6 minutes", "vocode": "5 s", "study": "60 tokens",
}  # fmt: skip


def prepare(folder, times):
    """One-second cuts of real recordings, a long file and a short one, a project and a model."""
    import numpy as np
    import soundfile
    from earmark.core.project.sources import load_source

    clips = [(t.label, t.clip().samples) for t in load_source(DATA / "household").tokens]
    cuts = [
        (label, cut)
        for at in range(0, 64_001, 4_000)
        for label, samples in clips
        if (cut := samples[at : at + 16_000]).std() > 0.005
    ]
    three = [cut for cut in cuts if cut[0] in sorted({label for label, _ in clips})[:3]]
    for name, some in {
        "sounds": cuts[:: len(cuts) // (200 * times)][: 200 * times],
        "three": three[:: len(three) // (60 * times)][: 60 * times],
    }.items():
        for number, (label, cut) in enumerate(some):
            (folder / name / label).mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / name / label / f"{number}.wav", cut, 16_000)
    long = np.random.default_rng(0).normal(0, 0.001, (36 * times, 160_000))
    long[:, 50_000:66_000] += [cut for _, cut in cuts[: 36 * times]]
    soundfile.write(folder / "long.wav", long.ravel(), 16_000)
    soundfile.write(folder / "short.wav", np.concatenate([cut for _, cut in cuts[: 5 * times]]), 16_000)


def command(feature, out):
    return {
        "import": f"import {out} sounds",
        "export": f"export {out}-project -o {out}",
        "evaluate": "evaluate sounds",
        "train": "train sounds -o model --overwrite",
        "classify": "classify model sounds",
        "detect": "scan long.wav",
        "scan": "scan long.wav --model model",
        "vocode": f"vocode short.wav {out}.wav --codebook-from three",
        "study": f"study woodard three -o {out}",
    }[feature].split()


def in_python(feature, out):
    from earmark.core.audio.reader import read_clip
    from earmark.core.evaluation.evaluate import evaluate
    from earmark.core.evaluation.studies.registry import run_study
    from earmark.core.methods.classifying import classify_files
    from earmark.core.methods.model_file import load_model
    from earmark.core.methods.registry import make_method
    from earmark.core.methods.training import train
    from earmark.core.project.exporting import export_project
    from earmark.core.project.importing import import_paths
    from earmark.core.project.project import Project
    from earmark.core.project.sources import load_source
    from earmark.core.stream.scan import scan
    from earmark.core.vocoder.books import train_books
    from earmark.core.vocoder.settings import VocoderSettings
    from earmark.core.vocoder.vocode import vocode

    {
        "import": lambda: import_paths(Project(out, create=True), ["sounds"]),
        "export": lambda: export_project(Project(f"{out}-project"), "csv", out),
        "evaluate": lambda: evaluate(load_source("sounds").tokens, make_method()),
        "train": lambda: train(load_source("sounds").tokens, make_method()),
        "classify": lambda: list(classify_files(load_model("model"), sorted(Path("sounds").glob("*/*")), [])),
        "detect": lambda: list(scan([Path("long.wav")])),
        "scan": lambda: list(scan([Path("long.wav")], load_model("model"))),
        "vocode": lambda: vocode(
            read_clip("short.wav"), book=train_books(load_source("three").tokens, VocoderSettings())[-1]
        ),
        "study": lambda: run_study("woodard", load_source("three").tokens),
    }[feature]()


def in_window(feature, out):
    """Train evaluates too, and importing includes the first refit. Classifying is of unlabelled tokens in a project."""
    from bench_window import operator_at_window

    with tempfile.TemporaryDirectory() as name, operator_at_window(Path(name)) as at:
        here = Path.cwd()
        first = {
            "import": [],
            "detect": ["long.wav"],
            "scan": ["long.wav"],
            "vocode": ["three", "short.wav"],
            "study": ["three"],
            "classify": ["three"],
        }
        for path in first.get(feature, ["sounds"]):
            at.drop(here / path)
        if feature == "scan":
            at.state.current_model.open(here / "model")
            at.settle()
        Path(out).mkdir()
        began = time.perf_counter()
        {
            "import": lambda: at.drop(here / "sounds"),
            "export": lambda: (at.answer_text(here / out), at.menu("File", "Export tokens>CSV")),
            "train": lambda: at.press("Alt+5", "Ctrl+T"),
            "classify": lambda: at.drop(*here.glob("sounds/*/*")),
            "detect": lambda: at.press("F", "Return"),
            "scan": lambda: (at.click("Live"), at.tab("Scan files"), at.click("Scan the project")),
            "vocode": lambda: at.click("Vocoder"),
            "study": lambda: (at.click("Train"), at.tab("Studies"), at.click("Woodard's study")),
        }[feature]()
        print(time.perf_counter() - began)


def cell(arguments, folder, self_timed=False):
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        said = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    return (
        "failed"
        if status
        else f"{float(said) if self_timed else time.perf_counter() - began:.1f} s, {usage.ru_maxrss // 1024} MB"
    )


if len(sys.argv) > 1:
    {"python": in_python, "window": in_window, "prepare": lambda folder, times: prepare(Path(folder), int(times))}[
        sys.argv[1]
    ](*sys.argv[2:])
else:
    cli, me = Path(sys.executable).with_name("earmark-cli"), Path(__file__).absolute()
    print("| Feature | Size | Python | Command line | Window |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for folder, times in ((small, 1), (large, 10)):
            subprocess.run([sys.executable, me, "prepare", folder, str(times)], check=True)
            for who in "pc":
                cell([cli, "import", f"export-{who}-project", "sounds"], folder)
        for feature, size in SIZES.items():
            for folder, words in ((small, size), (large, "× 10")):
                cells = (
                    cell([me, "python", feature, f"{feature}-p"], folder),
                    cell([cli, *command(feature, f"{feature}-c")], folder),
                )
                window = (
                    "as train"
                    if feature == "evaluate"
                    else cell([me, "window", feature, f"{feature}-w"], folder, True)
                )
                print(f"| {feature} | {words} | {' | '.join(cells)} | {window} |", flush=True)
