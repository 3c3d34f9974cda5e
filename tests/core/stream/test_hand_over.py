"""A new model takes over a running Live, with no sound lost or reported twice."""

from dataclasses import replace

import numpy as np
import pytest
from earmark.core.audio.clip import Clip
from earmark.core.dsp.event import Event
from earmark.core.methods.training import train
from earmark.core.project.event_log import EventLog
from earmark.core.stream.live import Live
from support.inputs import ArrayInput
from support.scenes import demo_scene
from support.sounds import noise

LABELS = ["door", "water", "tool"]
SCENE = demo_scene(LABELS)  # the sounds start at 3.5, 6.5 and 9.5 s


@pytest.fixture(scope="module")
def models(demo_tokens):
    model = train(demo_tokens)
    plain = replace(model, finder=None)
    longer_gap = plain.stream_settings.detector.changed(gap=plain.stream_settings.detector.gap + 0.2)
    return {
        "finder": model,
        "other finder": replace(model, finder=replace(model.finder, networks=model.finder.networks[:1])),
        "plain": plain,
        "other plain": replace(plain, stream_settings=plain.stream_settings.changed(detector=longer_gap)),
    }


def listen(first, swaps, log=None):
    """Return the final events. `swaps` holds a time and the model that takes over then."""
    events, swaps, source = [], list(swaps), ArrayInput(SCENE.samples, SCENE.rate, SCENE.rate // 10)
    live = Live(lambda: source, first, log, lambda event, scores, is_final: is_final and events.append(event))
    read = source.read

    def swap_and_read():
        if swaps and live.monitor.history.seconds >= swaps[0][0]:
            _, live.model = swaps.pop(0)
        return read()

    source.read = swap_and_read
    live.run()
    assert not swaps and live.listener.finder.model is live.model
    return events


def assert_each_sound_once(events):
    assert [event.label for event in events] == LABELS
    np.testing.assert_allclose([event.start for event in events], [3.5, 6.5, 9.5], atol=0.4)


PAIRS = [("finder", "other finder"), ("finder", "plain"), ("plain", "finder"), ("plain", "other plain")]


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_a_swap_at_any_moment_loses_and_repeats_nothing(models, old, new):
    end = listen(models[old], [])[1].end
    # While the noise level is measured, just before a sound, within it, at its end, and just after it is reported.
    for moment in (1, 6.5, 7, end, end + 0.5):
        assert_each_sound_once(listen(models[old], [(moment, models[new])]))


def test_many_swaps_within_one_sound(models):
    names = ["other finder", "plain", "finder", "other plain"] * 3
    swaps = [(6.3 + 0.2 * number, models[name]) for number, name in enumerate(names)]
    assert_each_sound_once(listen(models["finder"], swaps))


def test_a_reviewed_event_keeps_its_band_and_what_came_before_it(models, project):
    log = EventLog(project)
    first, *_ = listen(models["finder"], [], log)
    token = log.token_of(log.review(1, ""))
    assert token.is_background and token.start == pytest.approx(1, abs=0.01)
    assert token.duration == pytest.approx(first.duration, abs=0.01)
    assert log.clip_of(log.latest()[-1]).duration == pytest.approx(first.duration, abs=0.01)

    entry = log.add(Event(5, 6, "owl", "owl", 0.9, low=500, high=900, level=-20), Clip(noise(seconds=1), 16_000))
    token = log.token_of(log.review(entry.number, "owl"))
    assert token.is_whole_recording and token.band == (500, 900)
