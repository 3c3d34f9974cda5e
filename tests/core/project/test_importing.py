import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset import recording
from earmark.core.project import edits
from earmark.core.project.importing import import_gathered, import_paths
from earmark.core.project.importing.gathering import gather
from earmark.core.project.project import Project
from earmark.core.project.recording_edits import remove_recordings
from earmark.core.project.sources import load_source
from support.sounds import noise, tone, write


def labels(project):
    return [token.label for token in project.contents.token_list()]


def stored(project):
    return [path for path in (project.folder / "audio").rglob("*") if path.is_file()]


def test_identical_audio_is_stored_once_and_keeps_both_labels(project, tmp_path):
    samples = np.rint(noise() * 32768).astype(np.int16)
    for name in ("dog/a.wav", "dog/again.wav", "fox/b.flac"):
        write(tmp_path / "in" / name, samples)
    report = import_paths(project, [tmp_path / "in"])
    assert labels(project) == ["dog", "fox"] and len(stored(project)) == 1
    assert "b.flac" in report.notes[0] and "'dog', 'fox'" in report.notes[0]


def test_importing_again_adds_nothing_and_undoes_no_edit(project, demo):
    ids = import_paths(project, [demo]).tokens
    edits.set_label(project, ids[:1], "gate")
    edits.set_label(project, ids[1:2], "")
    edits.delete_tokens(project, ids[2:3])
    edits.reshape_token(project, project.contents.tokens[ids[3]]._replace(end=0.5))
    remove_recordings(project, [project.contents.tokens[ids[4]].recording.id])
    before = project.contents.token_list()
    project.close()
    with Project(project.folder) as reopened:
        assert import_paths(reopened, [demo, *demo.glob("door/*")]).tokens == []
        assert import_paths(reopened, list(demo.glob("door/*"))).tokens == []
        assert reopened.contents.token_list() == before


def test_an_undone_import_can_be_made_again(project, demo):
    import_paths(project, [demo])
    project.undo()
    assert not project.contents.tokens and not project.contents.classes
    assert len(import_paths(project, [demo]).tokens) == 18


def test_labels_that_come_later_fill_in_an_unlabelled_token(project, demo):
    import_paths(project, [demo / "door"])
    assert labels(project) == [""] * 6
    import_paths(project, [demo / "door", demo / "tool"])
    assert labels(project) == ["door"] * 6 + ["tool"] * 6


def test_bad_files_spoil_no_batch_and_odd_names_survive(project, tmp_path):
    folder = tmp_path / "in" / "дверь <b>"
    write(folder / ("é" * 120 + ".wav"), noise(1))
    write(folder / "silence.WAV", np.zeros(99))
    write(folder / "latin.wav", noise(2)).rename(os.fsdecode(bytes(folder) + b"/caf\xe9.wav"))
    write(folder / "nan.wav", np.r_[tone(), np.nan], subtype="FLOAT")
    (folder / "empty.wav").touch()
    (folder / "._resource.wav").write_text("not audio")
    report = import_paths(project, [tmp_path / "in", tmp_path / "absent.wav"], skip_bad=True)
    assert [
        name in problem for name, problem in zip(["empty", "nan", "absent"], report.problems, strict=True)
    ] == [True] * 3
    with Project(project.folder, read_only=True) as reopened:
        assert labels(reopened) == ["дверь <b>"] * 3 and all(
            token.recording.path.exists() for token in reopened.contents.token_list()
        )


def test_a_long_recording_is_usable_before_it_is_copied_and_is_still_stored_once(project, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "SHORT_SAMPLES", 1_000)
    path = write(tmp_path / "night.wav", noise(seconds=16))
    [first] = import_gathered(project, gather([path]), link=False, skip_bad=False).recordings
    assert first.storage == "copying" and len(first.read(0, 500)) == 500 and not project.contents.tokens
    import_paths(project, [shutil.copy(path, tmp_path / "twin.wav"), write(tmp_path / "other.wav", noise(1, 16))])
    assert [row.storage for row in project.contents.recording_list()] == ["copied"] * 2 and len(
        stored(project)
    ) == 2


def test_linked_audio_that_was_replaced_is_never_taken_for_the_original(tmp_path):
    path = write(tmp_path / "a.wav", noise(77))
    # Another process imports it, so that this one has never held the original samples.
    command = Path(sys.executable).with_name("earmark-cli")
    subprocess.run([command, "import", tmp_path / "project", path, "--link"], check=True, capture_output=True)
    write(path, noise(78))
    with Project(tmp_path / "project") as project, pytest.raises(EarmarkError, match="has changed"):
        assert not stored(project)
        project.contents.token_list()[0].clip()


CLEAN = "file,label,start,end,group,fold\na.wav,NA,0.125,0.25,g,1\nb.wav,café,0,0.2,007,2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("0.", "0,"),
        CLEAN.replace(",", " , ").replace("file", "FILE").replace("label", "Label"),
        "My sounds, 2026\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    write(tmp_path / "a.wav", noise(1))
    write(tmp_path / "b.wav", noise(2))
    write(tmp_path / "ignored" / "c.wav", noise(3))
    (tmp_path / "Manifest.CSV").write_bytes(text.encode(encoding))
    found = [
        (t.recording.path.name, t.label, t.start, t.end, t.group, t.fold) for t in load_source(tmp_path).tokens
    ]
    assert found == [("a.wav", "NA", 0.125, 0.25, "g", "1"), ("b.wav", "café", 0, 0.2, "007", "2")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,kind\na.wav,x", "columns 'file' and 'label'"),
        ("file,label,start\na.wav,x,soon", "line 2: start 'soon' is not a number"),
        ("file,label,start\na.wav,x,0,1", "line 2 has more cells"),
        ("file,label,channel\na.wav,x,2", "on channel 2, but the audio has 1"),
        ("file,label,start\na.wav,x,9", "starts at 9 s"),
        ('file,label\na.wav,"x\na.wav,y\n', "quotation mark"),
        ('file,label,group,fold\na.wav,"x\na.wav\n', "quotation mark"),
        ("file,label,start,end\na.wav,x,0,300", "ends at 300 s, outside"),
    ],
)
def test_a_wrong_manifest_is_explained(tmp_path, text, cause):
    write(tmp_path / "a.wav", noise())
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(EarmarkError, match=cause):
        load_source(tmp_path / "m.csv")


def test_a_bad_row_spoils_no_other(tmp_path):
    write(tmp_path / "a.wav", noise())
    (tmp_path / "m.csv").write_text("file,label,start\na.wav,x,soon\na.wav,y,0.1\n")
    source = load_source(tmp_path / "m.csv")
    assert [token.label for token in source.tokens] == ["y"] and "line 2" in source.problems[0]


def test_a_later_manifest_fills_in_groups_and_folds_once(project, tmp_path):
    write(tmp_path / "in/dog/a.wav", noise())
    [token_id] = import_paths(project, [tmp_path / "in"]).tokens
    (tmp_path / "in/manifest.csv").write_text("file,label,group,fold\ndog/a.wav,dog,yard,3\n")
    import_paths(project, [tmp_path])
    assert [(t.label, t.group, t.fold) for t in project.contents.token_list()] == [("dog", "yard", "3")]
    edits.annotate(project, [token_id], "group", "")
    import_paths(project, [tmp_path / "in"])
    assert project.contents.tokens[token_id].group == ""


def test_importing_again_restores_missing_audio(project, demo):
    import_paths(project, [demo])
    shutil.rmtree(project.folder / "audio")
    assert "restored" in import_paths(project, [demo]).notes[0] and len(stored(project)) == 18


def test_another_project_arrives_with_its_labels(project, demo, tmp_path):
    with Project(tmp_path / "other", create=True) as other:
        import_paths(other, [demo])
    import_paths(project, [tmp_path / "other"])
    assert labels(project) == ["door"] * 6 + ["tool"] * 6 + ["water"] * 6


def test_no_project_is_made_among_sounds_or_over_a_lost_one(project, demo):
    with pytest.raises(EarmarkError, match="holds sounds"):
        Project(demo, create=True)
    import_paths(project, [demo])
    project.close()
    (project.folder / "project.sqlite").write_bytes(b"")
    with pytest.raises(EarmarkError, match="damaged"):
        Project(project.folder, create=True)


def test_long_files_that_cannot_be_used_say_so(project, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "SHORT_SAMPLES", 1_000)
    write(tmp_path / "in/rain/long.wav", noise(seconds=601, rate=1_000), 1_000)
    write(tmp_path / "in/nan.wav", np.r_[noise(seconds=16), np.nan], subtype="FLOAT")
    problems = import_paths(project, [tmp_path / "in"], skip_bad=True).problems
    assert "find its sounds" in problems[0] and "NaN" in problems[1]
    assert [row.name for row in project.contents.recording_list()] == ["long.wav"]


@pytest.mark.parametrize("suffix", ["wav", "aiff", "w64", "au", "ogg"])
def test_a_file_that_was_cut_short_is_named(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", noise(seconds=9))
    assert load_source(path).notes == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert "shorter than" in load_source(path).notes[0]


def test_a_flac_written_as_a_stream_is_read_whole(tmp_path):
    data = bytearray(write(tmp_path / "a.flac", noise()).read_bytes())
    data[22:26] = bytes(4)
    (tmp_path / "a.flac").write_bytes(data)
    np.testing.assert_allclose(load_source(tmp_path / "a.flac").tokens[0].clip().samples, noise(), atol=1e-4)


def test_real_files_import_with_their_duration_and_level(project, data):
    files = [path for path in (data / "formats").rglob("*") if path.is_file()]
    for path in files:
        try:
            [token] = load_source(path).tokens
        except EarmarkError as error:
            assert any(
                word in str(error) for word in ("empty_2c", "early-eof", "incomplete", "36bit", "45bit", "53bit")
            )
            continue
        if path.suffix == ".m4a" or "5S-64bit" in path.name:
            assert token.recording.frames in (76_800, 50_176, 5) and 0.01 < abs(token.frames()).max() < 1.5
        else:
            np.testing.assert_allclose(
                token.frames(), soundfile.read(path, always_2d=True)[0], atol=1e-6, err_msg=path.name
            )
    assert len(import_paths(project, files, skip_bad=True).problems) <= 6
