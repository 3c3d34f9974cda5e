"""Detection, live classification and scanning. `--soak` adds 30 minutes live beside training, and 10 hours fed fast."""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile
from bench_window import Heartbeat, operator_at_window
from earmark.core.audio.capture import DeviceInput, InputChoice
from earmark.core.audio.clip import Clip
from earmark.core.dsp.bearing import ArraySettings, bearing, sector
from earmark.core.dsp.detector import DetectorSettings, detect
from earmark.core.methods.model_file import save_model
from earmark.core.methods.registry import make_method
from earmark.core.methods.training import train
from earmark.core.project.event_log import EventLog
from earmark.core.project.sources import load_source
from earmark.core.stream.listener import Listener
from earmark.core.stream.live import Live
from room_test import RATE, room_scene, samples_and_rests, taught_and_tested
from support.scenes import delayed_pair, drifting_noise, f1, held_out_scene_score, onset_counts, scene, taps_f1
from timing import DATA

office = load_source(DATA / "office")
model = train([token for token in office.tokens if token.fold != "1"], make_method(), office.cache)
taught, tested = taught_and_tested()
rooms = samples_and_rests()
unseen = [token for token in office.tokens if token.fold == "1"]


def accuracy():
    print(
        f"Onset F1 on taps: {taps_f1(DATA, DetectorSettings()):.3f}; at sensitivity 10: "
        f"{taps_f1(DATA, DetectorSettings(sensitivity=10)):.3f}"
    )
    for snr in (20, 6):
        clip, truth = scene(office.tokens, snr)
        onsets = f1(onset_counts([event[0] for event in truth], [span.start for span in detect(clip)], 0.2))
        print(
            f"Office scenes at {snr} dB: onset F1 {onsets:.3f}; event F1 {held_out_scene_score(office, snr).f1:.3f}"
        )
    events = Listener(16_000, 1, model).push(drifting_noise(3_600, seed=5).samples[:, None], last=True)
    print(f"Named events in an hour of drifting noise and hum: {sum(bool(e.prediction.label) for e in events)}")
    random = np.random.default_rng(0)
    pairs = [
        (a, bearing(delayed_pair(t.clip(), a, 0.2, 10, random), 44_100, ArraySettings(spacing=0.2)))
        for t, a in zip(office.tokens, random.uniform(-85, 85, 220), strict=True)
    ]
    right, near = np.mean(
        [(b is not None and sector(a) == sector(b), b is not None and abs(a - b) < 2) for a, b in pairs], axis=0
    )
    print(f"Bearings at 10 dB: {right:.1%} in the right sector, {near:.1%} within 2°")


def scan_speed(folder):
    """An hour of the room test's scenes, with a model that knows none of the rooms."""
    save_model(train(taught), folder / "model")
    scenes = [room_scene(tested, rest, 12)[0].samples for _, rest in rooms.values()]
    hour = Clip(0.3 * np.resize(np.concatenate(scenes), 3_600 * RATE), RATE)
    for rate in (RATE, 48_000):
        soundfile.write(folder / "hour.wav", hour.resampled(rate).samples, rate)
        command = [Path(sys.executable).with_name("earmark-cli"), "scan", "hour.wav", "--model", "model"]
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        print(
            f"Scanning an hour of rooms at {rate:,} Hz, whole process: {3_600 / (time.perf_counter() - began):.0f}×"
        )


def latency(operator):
    """From the end of each sound in the café to its class appearing on screen."""
    sample, rest = rooms["cafe"]
    clip, true = room_scene(tested[::2], rest, 12)
    clip = Clip(0.5 * clip.samples / np.abs(clip.samples).max(), RATE).resampled(48_000)
    truth = [event[:3] for event in true]
    operator.click("Live")
    operator.state.current_model.use(train([*taught, sample]))
    pane, delays = operator.page.listen, []
    operator.click("Listen", settle=False)
    operator.until(lambda: pane.verdict.idle == "Listening")
    began = time.monotonic()
    room = operator.card.sound(clip.samples)
    heartbeat = Heartbeat()
    for start, end, label in truth:
        operator.wait(max(began + start - time.monotonic(), 0))
        pane.verdict.announce("", "")
        operator.until(
            lambda label=label, end=end: pane.verdict.label == label or time.monotonic() > began + end + 0.9
        )
        delays += [time.monotonic() - began - end] * (pane.verdict.label == label)
    operator.until(lambda: room.poll() is not None)
    print(
        f"End of a sound to its class on screen, 95th percentile: {1000 * np.percentile(delays, 95):.0f} ms "
        f"({len(delays)} of {len(truth)} named rightly)"
    )
    print(f"Live: longest stall {heartbeat.take()} ms")
    operator.click("Stop")


def soak(operator):
    def megabytes():
        return psutil.Process().memory_info().rss // 2**20

    clip, sizes = scene(unseen, 20, rate=48_000)[0], []
    live = Live(lambda: DeviceInput(InputChoice(rate=48_000)), model, EventLog(operator.state.project, 20_000_000))
    (thread := threading.Thread(target=live.run)).start()
    began = time.monotonic()
    while time.monotonic() - began < 1_800:
        room = operator.card.sound(clip.samples)
        train(office.tokens, make_method())
        room.wait()
        sizes.append(megabytes())
    live.stopped = True
    thread.join()
    print(
        f"Live for {time.monotonic() - began:.0f} s: {live.monitor.history.seconds:.0f} s heard, "
        f"{live.monitor.source.overruns} overruns, MB {sizes}"
    )
    listener, sizes = Listener(48_000, 1, model), []
    while listener.finder.history.seconds < 36_000:
        listener.push(clip.samples[:, None])
        sizes.append(megabytes())
    print(f"Ten hours fed fast: MB {sizes[::20]}")


with tempfile.TemporaryDirectory() as name, operator_at_window(Path(name)) as at_window:
    at_window.state.new_project("live", lambda: None)
    at_window.settle()
    if "--soak" in sys.argv:
        soak(at_window)
    else:
        scan_speed(Path(name))
        latency(at_window)
        accuracy()
