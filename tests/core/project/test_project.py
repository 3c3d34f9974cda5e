import shutil
import sqlite3

import numpy as np
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.proposal import proposal_at
from earmark.core.project import class_edits, edits, recording_edits
from earmark.core.project.checked_edits import mark_checked, mark_unchecked
from earmark.core.project.importing import import_paths
from earmark.core.project.project import Project
from support.sounds import noise, write


def snapshot(project):
    contents = project.contents
    return (
        contents.tokens,
        contents.proposals,
        contents.sounds,
        contents.checked,
        contents.classes,
        contents.recordings,
    )


def add_proposal(project, token, label):
    with project.edit("Propose") as edit:
        edit.add(proposal_at(token, "model", label, 0.75))


def random_edit(project, random):
    tokens, name = project.contents.sound_list(), str(random.choice(["door", "tool", "=1+1", "<b>", "007"]))
    token, ids = tokens[random.integers(len(tokens))], [tokens[n].id for n in random.integers(len(tokens), size=2)]
    choices = [
        lambda: edits.set_label(project, ids, name),
        lambda: edits.mark_background(project, ids),
        lambda: edits.delete_tokens(project, ids[:1]),
        lambda: edits.add_token(project, token._replace(low=100, high=900, is_instant=True, label="")),
        lambda: add_proposal(project, token, name),
        lambda: edits.annotate(project, ids, "note", name),
        lambda: edits.reshape_token(project, token._replace(low=50, high=700)),
        lambda: mark_checked(project, token.recording.id, token.start, token.end),
        lambda: mark_unchecked(project, token.recording.id, token.start, (token.start + token.end) / 2),
        lambda: edits.accept(project, dict.fromkeys(ids, name), heard=ids[:1]),
        lambda: edits.merge_tokens(project, edits.split_token(project, token.id, (token.start + token.end) / 2)),
        lambda: edits.split_token(project, token.id, (token.start + token.end) / 2),
        lambda: class_edits.rename_class(project, token.label, name),
        lambda: class_edits.set_class_key(project, name, "2"),
        lambda: class_edits.delete_class(project, name),
        lambda: recording_edits.calibrate(project, [token.recording.id], 120.5, 1),
    ]
    choices[random.integers(len(choices))]()


@pytest.mark.parametrize("seed", range(3))
def test_every_edit_is_on_the_disk_and_can_be_undone_and_redone(project, demo, seed):
    import_paths(project, [demo])
    random, start = np.random.default_rng(seed), snapshot(project)
    for _ in range(50):
        random_edit(project, random)
        with Project(project.folder, read_only=True) as other:
            assert snapshot(other) == snapshot(project)
        assert {token.label for token in project.contents.token_list()} <= {
            "",
            *(c.name for c in project.contents.class_list()),
        }
    end = snapshot(project)
    while project.undo_description != "Import":
        project.undo()
    assert snapshot(project) == start
    while project.redo_description:
        project.redo()
    assert snapshot(project) == end


def test_a_second_writer_is_refused(project, cli, demo):
    outcome = cli("import", project.folder, demo)
    assert outcome.code == 1 and "open in another Earmark" in outcome.err


def test_a_moved_project_opens_with_its_audio(project, demo, tmp_path):
    import_paths(project, [demo])
    project.close()
    with Project(shutil.move(project.folder, tmp_path / "é #1?%20")) as moved:
        assert len(moved.contents.tokens) == 18 and recording_edits.missing_recordings(moved) == []


def test_missing_audio_is_named_and_relinked_by_its_content(project, tmp_path):
    path = write(tmp_path / "a.wav", noise(1))
    import_paths(project, [path], link=True)
    write(tmp_path / "new" / "a.wav", noise(2))
    path.rename(tmp_path / "new" / "renamed.wav")
    assert [row.name for row in recording_edits.missing_recordings(project)] == ["a.wav"]
    assert recording_edits.relink(project, tmp_path / "new") == []
    assert project.contents.token_list()[0].recording.path.name == "renamed.wav"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("PRAGMA user_version = 99", "newer Earmark"),
        ("DELETE FROM recordings", "damaged"),
        ("DROP TABLE tokens", "no such table"),
        ("CREATE TRIGGER t AFTER INSERT ON tokens BEGIN DELETE FROM tokens; END", "triggers"),
        (b"junk" * 999, "damaged"),
        (b"", "damaged"),
    ],
)
def test_a_damaged_or_newer_project_is_explained_and_left_alone(project, demo, damage, cause):
    import_paths(project, [demo])
    project.close()
    file = project.folder / "project.sqlite"
    if isinstance(damage, bytes):
        file.write_bytes(damage)
    else:
        sqlite3.connect(file).executescript(damage).connection.close()
    before = file.read_bytes()
    with pytest.raises(EarmarkError, match=f"project.sqlite: .*{cause}"):
        Project(project.folder)
    assert file.read_bytes() == before
