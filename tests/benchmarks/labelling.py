"""The Label page on a 10-hour WAV and 50,000 tokens."""

import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from bench_window import Heartbeat, operator_at_window, peak_megabytes
from earmark.core.dataset.token import Token
from support.sounds import pings

with tempfile.TemporaryDirectory() as name, operator_at_window(Path(name)) as operator:
    path, minute = Path(name, "night.wav"), pings(range(2, 60, 10), 60, 48_000)
    with soundfile.SoundFile(path, "w", 48_000, 1, "PCM_16") as file:
        for _ in range(600):
            file.write(minute)
    state, heartbeat, began = operator.state, Heartbeat(), time.perf_counter()
    print(f"Before the import: {peak_megabytes()} MB")
    operator.drop(path, settle=False)
    operator.until(lambda: operator.page.title == "Label" and operator.page.viewer.shown)
    print(f"First view of 10 hours at 48 kHz: {time.perf_counter() - began:.2f} s")
    operator.settle()
    print(
        f"Copied after {time.perf_counter() - began:.0f} s; {peak_megabytes()} MB; longest stall {heartbeat.take()} ms"
    )
    operator.press("Ctrl+F", *"++++++++--")
    print(f"Zooming: longest stall {heartbeat.take()} ms")
    began = time.perf_counter()
    operator.press("F", "Return")
    found = len(state.contents.sounds)
    print(f"Found {found} sounds in {time.perf_counter() - began:.0f} s; longest stall {heartbeat.take()} ms")

    def fill(project):
        with project.edit("Fill") as edit:
            for index in range(50_000 - len(edit.contents.sounds)):
                edit.add(
                    Token(
                        state.shown_recording.value, 0.7 * index, 0.7 * index + 0.5, "ab"[index % 2] * (index < 20)
                    )
                )

    state.edit(fill)
    operator.until(lambda: state.learning.guesses)  # the rest are proposed in the background, during what follows
    print(f"Adding up to 50,000 tokens: longest stall {heartbeat.take()} ms")
    operator.press("Down", "Ctrl+E", "Down", settle=False)
    operator.wait(0.5)
    heartbeat.take()
    delays = []
    for number in range(60):
        began = time.perf_counter()
        operator.press("1", settle=False)
        operator.until(lambda: state.playback.voice and not operator.is_working_on("view"))
        operator.pump()
        delays.append(1000 * (time.perf_counter() - began))
        operator.wait(0.25 if number % 10 else 2.5)
    print(
        f"Key to the next token drawn and sounding: median {np.median(delays):.0f} ms, worst {max(delays):.0f} ms"
    )
    print(f"Labelling: longest stall {heartbeat.take()} ms")
