import csv
import io
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from earmark.core.audio.capture import DeviceInput, InputChoice
from earmark.core.audio.clip import Clip
from earmark.core.common.errors import Cancelled, EarmarkError
from earmark.core.common.progress import Progress
from earmark.core.dataset.cache import FeatureCache
from earmark.core.dataset.demo import demo_clip
from earmark.core.dsp.bearing import ArraySettings, bearing, sector
from earmark.core.dsp.filters import band_pass
from earmark.core.labelling.accepting import accept_recording, accept_selected
from earmark.core.methods.finder.matching import score_events
from earmark.core.methods.model_file import save_model
from earmark.core.methods.registry import METHODS, make_method
from earmark.core.methods.training import train
from earmark.core.project.event_log import EventLog
from earmark.core.project.importing import import_paths
from earmark.core.project.sources import load_source
from earmark.core.stream import scan as scanning
from earmark.core.stream.after_scan import compare_with_labels, export_finds, propose_finds
from earmark.core.stream.listener import Listener
from earmark.core.stream.live import Live
from earmark.core.stream.scan import scan
from support.inputs import ArrayInput
from support.scenes import delayed_pair, demo_scene, drifting_noise, held_out_scene_score, named_events
from support.sounds import noise, write

LABELS = ["door", "water", "tool", "door"]
SCENE = demo_scene(LABELS)


@pytest.fixture(scope="module")
def model(demo_tokens):
    return train(demo_tokens, make_method())


def live_events(model, clip, block=800, log=None, at_6_4_seconds=lambda live: None):
    events, source = [], ArrayInput(clip.samples, clip.rate, block)
    live = Live(lambda: source, model, log, lambda event, scores, is_final: is_final and events.append(event))
    read = source.read
    source.read = lambda: (6.3 < live.monitor.history.seconds < 6.5 and at_6_4_seconds(live)) or read()
    live.run()
    return events


@pytest.mark.parametrize("name", METHODS)
def test_live_and_scan_give_the_same_events_at_any_block_size(name, demo_tokens, tmp_path):
    model = train(demo_tokens, make_method(name))
    [scanned] = scan([write(tmp_path / "scene.wav", SCENE.samples, SCENE.rate, subtype="FLOAT")], model)
    assert len(scanned.finds) == 4
    for block in (333, 100_000):
        events = live_events(model, SCENE, block)
        assert [(*e[:4], pytest.approx(e.confidence)) for e in events] == [e[:5] for e in scanned.finds]


@pytest.mark.parametrize("rate", [22_050, 44_100, 96_000])
def test_the_devices_rate_changes_no_event(model, rate):
    events = live_events(model, SCENE.resampled(rate))
    assert [event.prediction.label for event in events] == LABELS
    np.testing.assert_allclose([e[:2] for e in events], [e[:2] for e in live_events(model, SCENE)], atol=0.03)


def test_a_channel_of_loud_rumble_does_not_hide_a_clean_one(model):
    rumble = band_pass(Clip(noise(seconds=SCENE.duration, rate=SCENE.rate, level=2), SCENE.rate), 60, 200).samples
    events = Listener(SCENE.rate, 2, model).push(np.column_stack([rumble, SCENE.samples]), last=True)
    assert rumble.std() > 0.15 and [event.prediction.best for event in events] == LABELS


@pytest.mark.parametrize("route", ["proposals", "csv", "raven"])
def test_accepting_a_scan_trains_on_the_channel_that_was_classified(route, model, project, tmp_path):
    rumble = band_pass(Clip(noise(seconds=SCENE.duration, rate=SCENE.rate, level=2), SCENE.rate), 60, 200).samples
    path = write(tmp_path / "pair.wav", np.column_stack([rumble, SCENE.samples]), SCENE.rate, subtype="FLOAT")
    scans = list(scan(path, model))
    assert [event.channel for event in scans[0].finds] == [1] * 4
    if route == "proposals":
        propose_finds(project, scans, [])
    elif route == "csv":
        import_paths(project, export_finds(scans, "csv", tmp_path / "events.csv").files)
    else:
        import_paths(project, path, labels=export_finds(scans, "raven", tmp_path / "tables").files)
    accept_recording(project, 1)
    tokens = project.contents.token_list()
    assert [(token.label, token.channel) for token in tokens] == [(label, 1) for label in LABELS]
    assert [model.classify(token.clip()).best for token in tokens] == LABELS


def test_events_at_unheard_tokens_are_neither_hits_nor_false_alarms(model, project, tmp_path):
    scans = list(scan(write(tmp_path / "scene.wav", SCENE.samples, SCENE.rate), model))
    heard, *unheard, _ = propose_finds(project, scans, [])
    accept_selected(project, [heard], {})
    accept_selected(project, unheard, {})
    score = score_events(compare_with_labels(scans, project.contents, []))
    assert (score.hits, score.true, score.found) == (1, 1, 2)


def test_what_earmark_plays_is_never_named(model):
    events = live_events(model, SCENE, at_6_4_seconds=Live.note_own_playback)
    assert [event.prediction.label for event in events] == ["door", "", "tool", "door"]


def test_steady_sounds_are_noticed_and_classified_in_windows(tmp_path):
    def steady(label, seed, seconds=2):
        return np.convolve(noise(seed, seconds), [1, 1] if label == "rumble" else [1, -1])

    for seed in range(8):
        write(tmp_path / ("rumble", "hiss")[seed % 2] / f"{seed}.wav", steady(("rumble", "hiss")[seed % 2], seed))
    model = train(load_source(tmp_path).tokens, make_method())
    events = Listener(16_000, 1, model, continuous=True).push(
        np.r_[steady("hiss", 20, 4), steady("rumble", 21, 3.5)][:, None], True
    )
    assert model.stream_settings.steady and [e.prediction.best for e in events] == [
        "hiss",
        "hiss",
        "rumble",
        "rumble",
    ]


def test_at_the_limit_only_the_oldest_unreviewed_audio_goes(model, project):
    log = EventLog(project)
    live_events(model, SCENE, log=log)
    log.review(1, "gate")
    log.most_bytes = 300_000
    live_events(model, SCENE, log=log)
    assert len(log.latest()) == 8 and log.audio_path(8).exists()
    assert sum(path.stat().st_size for path in (project.folder / "events").iterdir()) <= 300_000
    assert project.contents.token_list()[0].clip().duration > 0.5 and ",gate" in log.as_csv()
    with pytest.raises(EarmarkError, match="disk limit"):
        log.review(2, "")


def test_live_goes_on_when_the_device_returns(card, model):
    live = Live(lambda: DeviceInput(InputChoice()), model)

    def until(condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline and not running.done()
            time.sleep(0.02)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(live.run)
        try:
            until(lambda: live.listener)
            card.unplug()
            until(lambda: live.lost_seconds)
            card.plug_in()
            until(lambda: not live.trouble)
        finally:
            live.stopped = True
    running.result()


def test_an_interrupted_scan_resumes(model, tmp_path, monkeypatch):
    paths, progress = [write(tmp_path / f"{n}.wav", SCENE.samples, SCENE.rate) for n in range(30)], Progress()
    with pytest.raises(Cancelled):
        for _ in scan(paths, model, progress=progress, journal=FeatureCache(tmp_path / "journal")):
            progress.cancel()
    monkeypatch.setattr(scanning, "Listener", None)
    assert next(scan(paths[:1], model, journal=FeatureCache(tmp_path / "journal"))).finds[3].label == "door"


def test_the_scan_command(cli, model, project, tmp_path):
    save_model(model, tmp_path / "model")
    scene = write(tmp_path / "in/scene.wav", SCENE.samples, SCENE.rate)
    (tmp_path / "in/bad.wav").write_text("no")
    scene.with_suffix(".txt").write_text(
        "".join(f"{3.5 + 3 * n}\t{4.5 + 3 * n}\t{label}\n" for n, label in enumerate(LABELS))
    )
    named, bare = cli("scan", tmp_path / "in", "--model", tmp_path / "model", "--score"), cli("scan", scene)
    assert named.code == 1 and "bad.wav" in named.err and "F1 100.0%" in named.err
    assert [row["label"] for row in csv.DictReader(io.StringIO(named.out))] == LABELS
    assert (
        bare.code == 0
        and bare.out.startswith("file,start,end,label,best,confidence,channel,low,high\n")
        and bare.out.count(",,,,,,") == 4
    )
    assert cli("scan", scene, "--model", tmp_path / "model", "--format", "raven", "-o", tmp_path / "out").code == 0
    assert (tmp_path / "out/scene.Table.1.selections.txt").read_text().count("door") == 2
    outcome = cli("scan", scene, "--model", tmp_path / "model", "--score", "-o", scene.with_suffix(".csv"))
    assert "Against 4 labelled" in outcome.err
    report = import_paths(project, scene.with_suffix(".csv"))
    assert (len(report.proposals), report.tokens) == (4, [])
    assert "one of the inputs" in cli("scan", scene, "-o", scene, "--overwrite").err and not list(
        tmp_path.glob(".*")
    )


def test_bearings_of_delayed_clips_and_none_where_there_is_no_support():
    array, random, clip = ArraySettings(spacing=0.2), np.random.default_rng(0), demo_clip("tool", 1)
    for degrees, expected in ((-75, 1), (-25, 3), (0, 4), (50, 6)):
        found = bearing(delayed_pair(clip, degrees, 0.2, 10, random), clip.rate, array)
        assert found == pytest.approx(degrees, abs=2) and sector(found) == expected
    one, other = clip.samples, np.resize(demo_clip("water", 1).samples, len(clip.samples))
    for pair in ([one], [one, one], [one, 0 * one], [one, other], delayed_pair(clip, 60, 0.6, 20, random).T):
        assert bearing(np.column_stack(pair), clip.rate, array) is None


@pytest.mark.skipif(not os.environ.get("EARMARK_THOROUGH"), reason="it trains eleven finders")
def test_real_scenes_and_a_quiet_screen(data, full_effort):
    office = load_source(data / "office")
    assert held_out_scene_score(office, 20).f1 >= 0.94 and held_out_scene_score(office, 6).f1 >= 0.9
    assert named_events(train(office), drifting_noise(300)) == []
