"""Start-up, redrawing, the longest stall in each page under each job, and how soon each job stops when cancelled."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench_window import Heartbeat, operator_at_window
from timing import DATA, best_time

START = """
import os, tempfile
os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = tempfile.gettempdir()
from PySide6.QtWidgets import QApplication
from earmark.gui.app import main
QApplication.exec = lambda *_: (QApplication.processEvents(), os._exit(0))
main()
"""
for what, command in {
    "Start to a window": ["-c", START],
    "earmark-cli --help": [Path(sys.executable).with_name("earmark-cli"), "--help"],
}.items():
    print(
        f"{what}: "
        f"{best_time(lambda command=command: subprocess.run([sys.executable, *command], capture_output=True), 3):.2f} s"
    )

with tempfile.TemporaryDirectory() as name, operator_at_window(Path(name)) as operator:
    heartbeat, jobs = Heartbeat(), operator.state.jobs

    def step(what, action):
        began = time.perf_counter()
        heartbeat.take()
        action()
        print(f"{what}: {time.perf_counter() - began:.1f} s, longest stall {heartbeat.take()} ms", flush=True)

    def redraw(setting, values, lane):
        delays = []
        for value in values:
            began = time.perf_counter()
            operator.enter(setting, value, settle=False)
            operator.until(lambda: not operator.is_working_on(lane))
            operator.pump()
            delays.append(1000 * (time.perf_counter() - began))
            operator.settle()
        print(f"{operator.page.title}: a changed setting to redrawn plots, 5 s token: {np.median(delays):.0f} ms")

    def cancel(what, start):
        delays = []
        for wait in (0.3, 1.1, 2.5):
            start()
            operator.wait(wait)
            began = time.perf_counter()
            jobs.cancel_where(lambda job: bool(job.title))
            operator.until(lambda: not any(job.title for job in jobs.active))
            delays.append(time.perf_counter() - began)
            operator.settle()
        print(f"Cancelling {what}: at worst {max(delays):.2f} s; longest stall {heartbeat.take()} ms", flush=True)

    step("Import esc10, and learn", lambda: operator.drop(DATA / "esc10"))
    operator.state.select([next(token.id for token in operator.tokens if token.label.lower() == "rain")])
    step("Gallery", lambda: operator.click("Gallery of spectrograms"))
    step("Analyse", lambda: operator.click("Analyse"))
    redraw("Order", [6, 8, 10], "analyse")
    for title in ("Over time", "Order", "Codewords"):
        step(f"Analyse, {title}", lambda title=title: operator.tab(title))
    step("Vocoder", lambda: operator.click("Vocoder"))
    redraw("Size", [3, 5, 9, 6, 8], "vocode")
    operator.click("Train")
    cancel("training", lambda: operator.press("Ctrl+T", settle=False))
    step("Train", lambda: operator.press("Ctrl+T"))
    for title in ("Mistakes", "Learning", "Unknown", "Map", "Runs", "Compare"):
        step(title, lambda title=title: operator.tab(title))
    cancel("a comparison", lambda: operator.click("Compare all methods", settle=False))
    step("Compare all methods", lambda: operator.click("Compare all methods"))
    operator.tab("Studies")
    for title in ("Woodard's study", "Cowling and Sitte's study"):
        cancel(title, lambda title=title: operator.click(title, settle=False))
    step("Live", lambda: operator.click("Live"))
    operator.tab("Scan files")
    cancel("a scan", lambda: operator.click("Scan the project", settle=False))
    step("Scan", lambda: operator.click("Scan the project"))
