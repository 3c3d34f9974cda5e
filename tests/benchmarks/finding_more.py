"""Find more like these on an hour of audio, with the operator answering while the next round runs."""

import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from bench_window import Heartbeat, operator_at_window, peak_megabytes
from earmark.core.dataset.token import Token
from earmark.core.project import edits
from support.sounds import pings


def answer(operator, heartbeat, should_go_on, title):
    heartbeat.take()
    delays = []
    while should_go_on(delays):
        began = time.perf_counter()
        operator.press("Return", settle=False)
        operator.until(lambda: not operator.is_working_on("view"))
        operator.pump()
        delays.append(1000 * (time.perf_counter() - began))
        operator.wait(1)
    print(
        f"{title}: key to the next find, median {np.median(delays):.0f} ms, worst {max(delays):.0f} ms; "
        f"longest stall {heartbeat.take()} ms; {peak_megabytes()} MB"
    )


with tempfile.TemporaryDirectory() as name, operator_at_window(Path(name)) as operator:
    path, minute = Path(name, "night.wav"), pings(range(2, 60, 10), 60, 48_000)
    with soundfile.SoundFile(path, "w", 48_000, 1, "PCM_16") as file:
        for _ in range(60):
            file.write(minute)
    operator.drop(path)
    state, page, heartbeat = operator.state, operator.page, Heartbeat()
    state.edit(lambda project: edits.add_token(project, Token(state.contents.recordings[1], 2, 2.2, "ping")))
    operator.settle()
    heartbeat.take()
    began = time.perf_counter()
    operator.press("Shift+F", settle=False)
    operator.until(lambda: state.contents.proposals, 600)
    print(f"First finds after {time.perf_counter() - began:.0f} s; {peak_megabytes()} MB")
    operator.until(lambda: not page.finding.is_working, 600)
    print(f"Whole hour after {time.perf_counter() - began:.0f} s; longest stall {heartbeat.take()} ms")
    operator.settle()
    answer(operator, heartbeat, lambda delays: len(delays) < 12, "Between rounds")
    operator.until(lambda: page.finding.is_working)
    answer(operator, heartbeat, lambda delays: len(delays) < 25, "During a round")
    page.review.stop()
