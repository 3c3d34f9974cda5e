"""What each released format version saved must open whole."""

import json
import shutil
from pathlib import Path

import pytest
from earmark.core.blind_tests.store import BlindTests
from earmark.core.dsp.detector import detect
from earmark.core.evaluation.store import stored_runs
from earmark.core.methods.model_file import load_model
from earmark.core.project import edits
from earmark.core.project.event_log import EventLog
from earmark.core.project.project import Project
from earmark.core.stream.listener import Listener
from earmark.core.vocoder.bit_stream import decode_file
from earmark.core.vocoder.books import load_book
from support.scenes import demo_scene, named_events


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_saved_project_and_its_models_open_whole(version, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "fixtures" / version, tmp_path / "moved")
    with Project(folder / "project") as project:
        first, *_ = tokens = project.contents.token_list()
        assert [token.label for token in tokens] == ["door"] * 3 + ["water"] * 3
        assert (first.note, first.group, first.fold, first.high, first.recording.full_scale_db) == (
            "=é",
            "hall",
            "1",
            900,
            120,
        )
        for name, expected in json.loads((folder / "predictions.json").read_text()).items():
            model = load_model(project.folder / "models" / f"{name}.earmark")
            found = [model.classify(token.clip()) for token in tokens]
            assert [(one.best, pytest.approx(one.confidence, abs=0.01)) for one in found] == [
                tuple(row[1:]) for row in expected
            ]
        [run], [(number, plan)] = (
            stored_runs(project).latest().values(),
            (tests := BlindTests(project)).plans.latest().items(),
        )
        assert (
            run.tokens == 6 and len(tests.sounds(plan)[0]) == 2 and tests.answers(number) == {"script": {0: [1]}}
        )
        [entry] = (log := EventLog(project)).latest()
        assert (entry.event.label, entry.event.duration, entry.event.level) == ("door", 1, -20)
        assert log.audio_path(entry.number).exists()
        edits.set_label(project, [first.id], "gate")
    assert decode_file(folder / "water.emvq", load_book(folder / "three.codebook")).duration == pytest.approx(
        tokens[-1].duration
    )


def test_a_saved_finder_finds_what_it_did():
    folder = Path(__file__).parents[1] / "fixtures" / "format-2"
    expected = json.loads((folder / "events.json").read_text())
    events = named_events(load_model(folder / "project/models/modulation.earmark"), demo_scene(["door", "water"]))
    assert [event.label for event in events] == ["door", "water"]
    assert [list(event[:5]) for event in events] == [pytest.approx(row, abs=0.02) for row in expected]


def test_a_model_of_format_1_names_what_the_detector_cuts_out():
    model = load_model(Path(__file__).parents[1] / "fixtures/format-1/project/models/modulation.earmark")
    scene = demo_scene(["door", "water"]).resampled(model.method.rate)
    events = Listener(scene.rate, 1, model).push(scene.samples, last=True)
    assert model.finder is None and [event.best for event in events] == ["door", "water"]
    assert [event[:2] for event in events] == [
        event[:2] for event in detect(scene, model.stream_settings.detector)
    ]
