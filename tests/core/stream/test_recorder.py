import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from earmark.core.audio.capture import DeviceInput, InputChoice
from earmark.core.audio.devices import Device
from earmark.core.audio.history import History
from earmark.core.common.errors import EarmarkError
from earmark.core.stream.recorder import Recorder
from hypothesis import given
from hypothesis import strategies as st
from support.inputs import ArrayInput
from support.sounds import pings, tone


@contextmanager
def recording(project):
    recorder = Recorder(lambda: DeviceInput(InputChoice(rate=48_000)))
    recorder.start()
    with ThreadPoolExecutor() as pool:
        result = pool.submit(recorder.run, project)
        try:
            while not (result.done() or (recorder.take and recorder.take.seconds > 0.3)):
                time.sleep(0.01)
            yield recorder, result
        finally:
            recorder.stop()


def test_capture_is_bit_exact(card, project):
    steps = np.r_[32_767, -32_768, np.random.default_rng(0).integers(-32_768, 32_768, 24_000)]
    with recording(project) as (_, result):
        card.sound(np.r_[np.zeros(9_600), steps / 32_768, np.zeros(9_600)]).wait()
        time.sleep(0.3)
    captured = result.result().kept.recording.read()[:, 0] * 32_768
    np.testing.assert_array_equal(np.trim_zeros(captured), steps)


def test_an_unplugged_device_is_reported_and_the_take_kept(card, project):
    with recording(project) as (_, result):
        card.unplug()
        kept, problems = result.result(10)
    assert "unplugged" in problems[0] and kept.recording.duration >= 0.3


def test_a_frozen_device_is_reported_and_the_take_kept(card, project):
    with recording(project) as (_, result), card.frozen():
        kept, problems = result.result(10)
    assert "frozen" in problems[0] and kept.recording.duration >= 0.3


def take(project, samples, label=""):
    recorder = Recorder(lambda: ArrayInput(samples))
    recorder.start(label)
    return recorder.run(project)


def test_examples_of_a_class_are_proposals(project):
    kept, problems = take(project, pings([1, 2, 3], 5), "a/b")
    proposals = project.contents.proposals.values()
    assert [(each.proposer, each.event.label) for each in proposals] == [("take", "a/b")] * 3
    assert not project.contents.tokens
    assert problems == [] and kept.recording.start_time and project.contents.class_named("a/b")


def test_all_zero_input_is_reported(project):
    assert "all zeros" in take(project, np.zeros(48_000)).problems[0]


def test_a_filling_disk_stops_the_take_while_it_can_still_be_kept(project, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    kept, problems = take(project, pings([], 5))
    assert "disk is full" in problems[0] and 0.5 <= kept.recording.duration < 1


def test_overruns_are_counted_and_a_refused_rate_is_resampled():
    callbacks = []

    def stream(*_, callback, samplerate, **options):
        if samplerate != 48_000:
            raise EarmarkError("invalid sample rate")
        callbacks.append(callback)
        return SimpleNamespace(running=True)

    source = DeviceInput(InputChoice(rate=16_000), stream, Device("fake", 0, 1, 48_000))
    for second in range(63):
        callbacks[0](
            tone(rate=48_000, seconds=1)[:, None].astype("f"),
            48_000,
            None,
            SimpleNamespace(input_overflow=second == 1),
        )
    assert (source.overruns, source.dropped_seconds) == (3, 2)
    assert len(source.read()) == pytest.approx(61 * 16_000, rel=0.01)


@given(st.lists(st.integers(0, 25)), st.integers(-5, 99), st.integers(0, 99))
def test_history_against_a_plain_array(sizes, start, stop):
    history, stream = History(1, 10, 1), np.arange(sum(sizes), dtype="f")[:, None]
    for block in np.split(stream, np.cumsum(sizes, dtype=int)):
        history.push(block)
    np.testing.assert_array_equal(history.read(start, stop), stream[max(start, len(stream) - 10, 0) : stop])
