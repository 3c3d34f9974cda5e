"""`import earmark.core as em`, as a scientist uses it."""

import copy
import doctest
import inspect
import shutil
import subprocess
import sys

import earmark.core as em
import numpy as np
import pandas as pd
import pytest
from earmark.core.dataset.demo import RATE, demo_clip
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from support.scenes import demo_scene
from support.sounds import write

NAMES = [name for name in em.__all__ if name != "__version__"]
FUNCTIONS = [name for name in NAMES if inspect.isfunction(getattr(em, name))]


@pytest.fixture
def workspace(demo, tmp_path, monkeypatch):
    """The folder that the docstrings' examples assume."""
    shutil.copytree(demo, tmp_path / "sounds")
    write(tmp_path / "door.wav", demo_clip("door", 50).samples, RATE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def model(demo):
    return em.train(em.load(demo))


@pytest.mark.parametrize("name", NAMES)
def test_each_name_has_an_example_that_runs(name, workspace):
    tests = doctest.DocTestFinder().find(getattr(em, name), name, globs={"em": em, "np": np})
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    results = [runner.run(test) for test in tests]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_describes_its_parameters(name):
    function = getattr(em, name)
    headings = [line.split(" : ")[0] for line in inspect.getdoc(function).splitlines()]
    described = {word.strip("*") for heading in headings for word in heading.split(", ")}
    assert set(inspect.signature(function).parameters) <= described


@pytest.mark.parametrize("module", ["earmark.core", "earmark.core.cli.main"])
def test_importing_loads_no_slow_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert module in loaded
    assert {"numpy", "scipy", "numba", "sklearn", "pydantic", "PySide6"}.isdisjoint(loaded)


@pytest.mark.parametrize("call", [em.load, em.scan, em.read_clip, em.load_model, em.load_book, em.Project])
def test_a_mistyped_path_raises_at_once(call, workspace):
    with pytest.raises(em.EarmarkError, match="sonuds"):
        call("sonuds")


def test_a_bad_file_raises_unless_it_is_to_be_skipped(workspace, model):
    (workspace / "sounds/door/bad.wav").write_text("no")
    with pytest.raises(em.EarmarkError, match=r"bad\.wav"):
        em.load("sounds")
    with pytest.raises(em.EarmarkError, match=r"bad\.wav"):
        list(em.scan("sounds", model))
    with em.Project("project", create=True) as project:
        with pytest.raises(em.EarmarkError, match=r"bad\.wav"):
            em.import_paths(project, "sounds")
        assert not project.contents.recordings
        report = em.import_paths(project, "sounds", skip_bad=True)

    data = em.load("sounds", skip_bad=True)
    events = em.scan("sounds", model, skip_bad=True)
    assert len(data.tokens) == len(report.tokens) == 18 and list(events)
    for [problem] in (data.problems, events.problems, report.problems):
        assert "bad.wav" in problem


@pytest.mark.parametrize(
    "call", [em.train, em.evaluate, lambda *given, **options: em.train_books(*given, **options)[0]]
)
def test_a_token_whose_file_is_missing_raises_unless_it_is_to_be_skipped(call, demo_tokens, tmp_path):
    recording = demo_tokens[0].recording._replace(name="gone.wav", path=tmp_path / "gone.wav", digest="gone")
    tokens = [*demo_tokens, demo_tokens[0]._replace(recording=recording)]
    with pytest.raises(em.EarmarkError, match=r"gone\.wav"):
        call(tokens)
    [problem] = call(tokens, skip_bad=True).problems
    assert "gone.wav" in problem


def test_a_scan_makes_a_data_frame(model, tmp_path):
    scene = demo_scene(["tool", "door"])
    table = pd.DataFrame(em.scan(str(write(tmp_path / "night.wav", scene.samples, scene.rate)), model))
    assert list(table.label) == ["tool", "door"] and list(table.start) == pytest.approx([3.5, 6.5], abs=0.2)
    assert all(file.endswith("night.wav") for file in table.file)


def test_arrays_give_the_model_that_their_files_give(demo, model):
    data = em.load(demo)
    arrays = em.Dataset.from_arrays([token.clip().samples for token in data.tokens], RATE, data.labels)
    clips = [demo_clip(label, 60) for label in model.classes]
    found = [em.train(arrays, "vq", finder=False).classify(clip.samples, clip.rate) for clip in clips]
    expected = [em.train(data, "vq", finder=False).classify(clip) for clip in clips]
    assert [each.best for each in found] == [each.best for each in expected] == list(model.classes)


def test_a_tilde_is_the_home_folder_for_reading_and_writing(workspace, model, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace))
    data = em.load("~/sounds")
    clip = em.read_clip("~/door.wav")
    model.save("~/out/model")
    em.write_audio("~/out/door.wav", clip)
    em.write_demo("~/out/demo", per_class=1)
    em.evaluate(data, "statistics").save_report("~/out/report")
    em.save_book(em.train_books(data, em.VocoderSettings(bits=1))[0], "~/out/book")
    with em.Project("~/out/project", create=True) as project:
        em.import_paths(project, "~/sounds")
        em.export_project(project, "csv", "~/out/tables")
    assert list(em.scan("~/sounds", "~/out/model")) and em.load_book("~/out/book")
    assert len(list((workspace / "out").iterdir())) == 7 and not (workspace / "~").exists()


def test_a_nan_is_refused_in_every_form_of_sound(model, tmp_path):
    samples = demo_scene(["door"]).samples.copy()
    samples[RATE] = np.nan
    clip = em.Clip(samples, RATE)
    for call in (
        lambda: em.Listener(RATE, 1, model).push(samples),
        lambda: em.detect(clip),
        lambda: model.classify(clip),
        lambda: model.classify(samples, RATE),
        lambda: em.write_audio(tmp_path / "a.wav", clip),
    ):
        with pytest.raises(em.EarmarkError, match="NaN"):
            call()


def test_a_clip_scales_pcm_and_needs_its_rate_in_hertz():
    clip = em.Clip(np.array([-32_768, 16_384], np.int16), 44_100.0)
    assert list(clip.samples) == [-1, 0.5] and isinstance(clip.rate, int)
    for rate in (44.1, 0, np.nan):
        with pytest.raises(em.EarmarkError, match="whole number of Hz"):
            em.Clip(np.ones(9), rate)


@pytest.mark.parametrize("edit", [em.delete_tokens, em.mark_background, lambda *given: em.set_label(*given, "x")])
def test_only_ids_choose_tokens(edit, project, demo):
    em.import_paths(project, demo)
    before = project.contents
    for wrong in (np.arange(18) >= 15, [True], ["1"], before.token_list()):
        with pytest.raises(em.EarmarkError, match="is not an id"):
            edit(project, wrong)
    assert project.contents is before
    edit(project, np.array([16]))
    assert [each for each in before.tokens if project.contents.tokens.get(each) != before.tokens[each]] == [16]
    project.close()
    with pytest.raises(em.EarmarkError, match="has been closed"):
        edit(project, [1])


def test_labels_from_pandas_keep_their_meaning():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 100)))
    days = pd.to_datetime(pd.Series([None, None, "2020-01-01"]))
    data = em.Dataset.from_arrays(rows, RATE, pd.Series([1, None, 2]), days)
    assert data.labels == ["1", "", "2"] and [bool(token.group) for token in data.tokens] == [False, False, True]
    with pytest.raises(em.EarmarkError, match="flat list"):
        em.Dataset.from_arrays(rows, RATE, rows[[0]])
    with pytest.raises(em.EarmarkError, match="looks like one sound"):
        em.Dataset.from_arrays(np.ones((300, 2)), RATE)


def test_two_datasets_of_arrays_share_no_recording(sounds, demo_tokens):
    labels = [token.label for token in demo_tokens]
    training, test = (em.Dataset.from_arrays(sounds[half::2], RATE, labels[half::2]) for half in (0, 1))
    assert "both sides" not in " ".join(em.evaluate(training, "statistics", test=test).notes)
    assert "both sides" in " ".join(em.evaluate(training, "statistics", test=training).notes)


def test_a_dataset_can_be_copied_as_joblib_copies_it(demo):
    assert em.evaluate(copy.deepcopy(em.load(demo)), "statistics").tokens == 18


@pytest.fixture(scope="module")
def sounds(demo_tokens):
    return [token.clip().samples for token in demo_tokens]


def test_the_estimator_keeps_numeric_labels_and_their_order(sounds):
    labels = np.repeat([10, 2, 7], 6)
    estimator = em.SoundClassifier(rate=RATE).fit(sounds, labels)
    assert list(estimator.classes_) == [2, 7, 10]
    np.testing.assert_array_equal(estimator.predict(sounds), labels)
    np.testing.assert_array_equal(estimator.classes_[estimator.decision_function(sounds).argmax(axis=1)], labels)
    with pytest.raises(NotFittedError):
        clone(estimator).predict(sounds)


def test_the_estimator_works_in_scikit_learns_searches_and_scorers(sounds, demo_tokens):
    labels = [token.label for token in demo_tokens]
    search = GridSearchCV(
        em.SoundClassifier(RATE, "vq"), {"settings": [{"bits": 1}, {"bits": 3}]}, cv=GroupKFold(2)
    )
    assert search.fit(sounds, labels, groups=np.arange(18) % 2).best_score_ > 0.8
    areas = cross_val_score(em.SoundClassifier(RATE), sounds[:12], labels[:12], cv=2, scoring="roc_auc")
    assert list(areas) == [1, 1]
