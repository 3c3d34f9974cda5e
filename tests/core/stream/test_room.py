import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from earmark.core.audio.capture import InputLost
from earmark.core.common.errors import Cancelled, EarmarkError
from earmark.core.common.progress import Progress
from earmark.core.labelling import refitting
from earmark.core.methods.training import train
from earmark.core.project.takes import keep_take, open_takes
from earmark.core.stream import room as rooms
from earmark.core.stream.live import Live
from earmark.core.stream.room import RoomRecorder
from support.inputs import ArrayInput
from support.sounds import noise

RATE = 16_000
HUM = noise(seconds=5, level=0.003)


@pytest.fixture(scope="module")
def model(demo_tokens):
    return train(demo_tokens, "vq", finder=False)


@pytest.fixture(autouse=True)
def _short_rooms(monkeypatch):
    monkeypatch.setattr(rooms, "ROOM_SECONDS", 2.99)


def heard(model, samples, each_block=lambda live, seconds: None):
    """Return a recorder to which a Live has passed all these samples."""
    source = ArrayInput(samples, RATE)
    live = Live(lambda: source, model)
    live.room = RoomRecorder()
    read = source.read
    source.read = lambda: each_block(live, live.monitor.history.seconds) or read()
    live.run()
    return live.room


def test_a_room_becomes_background_and_undo_keeps_its_audio(model, project):
    kept, problems = heard(model, HUM).run(project)
    [token] = project.dataset().tokens
    assert problems == [] and token.id == kept.background and token.is_background and not open_takes(project)
    np.testing.assert_allclose(token.clip().samples, HUM[: 3 * RATE], atol=1e-6)
    project.undo()
    project.undo()
    assert not project.contents.tokens and project.contents.recording_list()[0].path.exists()


def test_what_earmark_plays_is_left_out_and_made_up_for(model, project):
    samples = HUM.copy()
    samples[round(0.85 * RATE) : 2 * RATE] = 0.5  # it starts before Live is told, and echoes afterwards
    recorder = heard(model, samples, lambda live, seconds: 1 <= seconds <= 1.5 and live.note_own_playback())
    audio = recorder.run(project).kept.recording.read()
    assert len(audio) == 3 * RATE and np.abs(audio).max() < 0.1


def test_a_discarded_or_muted_room_leaves_nothing(model, project):
    recorder = heard(model, HUM)
    recorder.discard()
    assert recorder.run(project) == (None, [])
    kept, [problem] = heard(model, 0 * HUM).run(project)
    assert kept is None and "muted" in problem
    assert not project.contents.recordings and not list((project.folder / "takes").iterdir())


def test_a_lost_device_keeps_what_was_heard(model, project):
    def unplug(live, seconds):
        if seconds >= 1:
            live.stopped = True
            raise InputLost("It was unplugged.")

    kept, problems = heard(model, HUM, unplug).run(project)
    assert kept.recording.duration == 1 and problems == ["It was unplugged."]


def test_a_room_that_is_cut_off_is_recovered_as_background(model, project):
    closing = Progress()
    closing.cancel()
    with pytest.raises(Cancelled):
        heard(model, HUM[:RATE]).run(project, closing)
    [path] = open_takes(project)
    kept = keep_take(project, path)
    assert kept.recording.duration == 1 and project.contents.tokens[kept.background].is_background


def test_a_full_disk_keeps_what_was_heard_and_the_new_model(model, project, monkeypatch):
    def refuse(project, model):
        raise EarmarkError("no space left on device")

    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    kept, [problem] = heard(model, HUM).run(project)
    assert "disk is full" in problem and kept.recording.duration >= 0.5

    monkeypatch.setattr(refitting, "refit", lambda project, old, progress: old)
    monkeypatch.setattr(refitting, "keep_model", refuse)
    assert refitting.refit_and_keep(project, model, 0) == (model, None, "no space left on device")
