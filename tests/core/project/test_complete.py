"""Label files that list every sound of their classes."""

import shutil

import earmark.core as em
import pytest
from support.sounds import noise, pings, write

LABEL_FILES = {
    "labelled": "1\t2\tdoor\n",
    "empty": "",
    "undecided": "1\t2\tdoor\n3\t4\t\n",
    "bad row": "1\t2\tdoor\n3\t4\tdoor\n5\tsoon\tdoor\n",
    "outside": "1\t2\tdoor\n30\t40\tdoor\n",
    "no label file": None,
}
CHECKED = [("empty", 0, 20), ("labelled", 0, 20), ("undecided", 0, 3), ("undecided", 4, 20)]


def write_scenes(folder, label_files):
    for seed, (name, text) in enumerate(label_files.items()):
        write(folder / f"{name}.wav", noise(seed, seconds=20, rate=1_000), 1_000)
        if text is not None:
            (folder / f"{name}.txt").write_text(text)
    return folder


def checked(data):
    return sorted((each.recording.path.stem, each.start, each.end) for each in data.checked)


@pytest.fixture
def scenes(tmp_path):
    return write_scenes(tmp_path / "scenes", LABEL_FILES)


def test_only_label_files_that_were_read_in_full_check_their_recordings(scenes):
    assert em.load(scenes, skip_bad=True).checked == []
    data = em.load(scenes, complete=True, skip_bad=True)
    assert checked(data) == CHECKED
    assert "3 recordings did not count as checked" in data.notes[-1]


def test_an_import_checks_the_same_even_after_an_earlier_one(project, scenes):
    em.import_paths(project, scenes, skip_bad=True)
    assert not project.contents.checked
    report = em.import_paths(project, scenes, complete=True, skip_bad=True)
    assert checked(project.dataset()) == CHECKED and "3 recordings marked as checked" in report.summary()
    em.import_paths(project, scenes, complete=True, skip_bad=True)
    project.undo()  # the third import changed nothing
    assert not project.contents.checked and project.contents.tokens


def test_a_duplicate_is_checked_once(project, tmp_path):
    folder = write_scenes(tmp_path / "scenes", {"a": "1\t2\tdoor\n"})
    for suffix in ("wav", "txt"):
        shutil.copy(folder / f"a.{suffix}", folder / f"b.{suffix}")
    em.import_paths(project, folder, complete=True)
    assert len(project.contents.checked) == len(em.load(folder, complete=True).checked) == 1


def test_a_bad_row_in_a_table_may_belong_to_any_of_its_recordings(tmp_path):
    folder = write_scenes(tmp_path / "scenes", {"a": None, "b": None, "clip": None})
    rows = "file,label,start,end\na.wav,door,1,2\nb.wav,door,1,2\nclip.wav,door,,\n"
    (folder / "manifest.csv").write_text(rows)
    assert checked(em.load(folder, complete=True)) == [("a", 0, 20), ("b", 0, 20)]
    (folder / "manifest.csv").write_text(rows + ",door,5,6\n")
    assert checked(em.load(folder, complete=True, skip_bad=True)) == []


def test_an_unreadable_second_label_file_leaves_a_recording_unchecked(tmp_path):
    folder = write_scenes(tmp_path / "scenes", {"a": "1\t2\tdoor\n"})
    (folder / "a.csv").write_text('start,end,label\n3,4,"door\n5,6,door\n')
    data = em.load(folder, complete=True, skip_bad=True)
    assert data.problems and data.tokens and not data.checked


def test_whole_clips_cannot_be_complete(project, demo):
    with pytest.raises(em.EarmarkError, match="no recording has a label file"):
        em.load(demo, complete=True)
    with pytest.raises(em.EarmarkError, match="no recording has a label file"):
        em.import_paths(project, demo, complete=True)
    assert not project.contents.recordings
    em.import_paths(project, demo)
    with pytest.raises(em.EarmarkError, match="press C on the Label page"):
        em.load(project.folder, complete=True)


def test_a_complete_project_is_checked_where_it_has_labelled_spans(project, tmp_path):
    folder = write_scenes(tmp_path / "scenes", {"labelled": "1\t2\tdoor\n", "part": None, "untouched": None})
    ids = em.import_paths(project, folder).recording_ids
    em.mark_checked(project, ids[folder / "part.wav"], 5, 6)
    expected = [("labelled", 0, 20), ("part", 5, 6)]
    assert checked(em.load(project.folder, complete=True)) == expected
    with em.Project(tmp_path / "other", create=True) as other:
        em.import_paths(other, project.folder)
        assert checked(other.dataset()) == [("part", 5, 6)]
        em.import_paths(other, project.folder, complete=True)
        assert checked(other.dataset()) == expected


def test_importing_a_new_class_cautions_about_what_was_checked_before(project, tmp_path):
    first = em.import_paths(project, write_scenes(tmp_path / "doors", {"a": "1\t2\tdoor\n"}), complete=True)
    second = em.import_paths(project, write_scenes(tmp_path / "taps", {"a": None, "b": "1\t2\ttap\n"}))
    assert first.notes == [] and "no unlabelled 'tap'" in second.notes[-1]
    assert checked(project.dataset()) == [("a", 0, 20)]


def test_the_commands_take_complete(cli, demo, tmp_path, least_effort):
    scenes = tmp_path / "scenes"
    for seed in range(6):
        label, hertz = [("low", 500), ("high", 3_000)][seed % 2]
        write(scenes / f"{seed}.wav", pings([1, 2], 3, hertz=hertz, seed=seed))
        (scenes / f"{seed}.txt").write_text(f"1\t1.25\t{label}\n2\t2.25\t{label}\n")
    assert "6 recordings marked as checked" in cli("import", tmp_path / "project", scenes, "--complete").err
    for command in (["evaluate"], ["train", "-o", tmp_path / "model", "--overwrite"]):
        assert cli(*command, scenes, "--complete").code == 0
        refused = cli(*command, demo, "--complete")
        assert refused.code == 2 and "leave it out" in refused.err
