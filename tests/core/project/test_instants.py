"""Labels that give only a time."""

import numpy as np
import pytest
from earmark.core.project import edits
from earmark.core.project.exporting import export_project
from earmark.core.project.importing import import_paths
from earmark.core.project.project import Project
from earmark.core.project.sources import load_source
from praatio import textgrid
from support.sounds import noise, pings, tone, write

PULSES = [(round(1 + 0.035 * number, 3), "pulse") for number in range(8)]
HITS = [(0.0, "kick"), (4.0, "kick"), (4.0, "hat"), (4.02, "snare"), (4.2, "hat"), (8.0, "nothing")]


def labelled(folder, points):
    path = write(folder / "a.wav", pings([time for time, label in PULSES + HITS if label != "nothing"], 20))
    path.with_suffix(".txt").write_text("".join(f"{time}\t{time}\t{label}\n" for time, label in points))
    return path


def described(tokens):
    return sorted((token.start, round(token.end, 4), token.label, token.is_instant) for token in tokens)


def test_each_keeps_its_time_and_ends_with_its_sound_or_at_the_next(tmp_path):
    tokens = load_source(labelled(tmp_path, PULSES + HITS)).tokens
    assert [(token.start, token.label) for token in tokens] == PULSES + HITS
    assert all(token.is_instant for token in tokens)
    assert [token.duration for token in tokens[:7]] == pytest.approx([0.035] * 7)
    assert [token.end for token in tokens[9:12]] == [4.2] * 3
    assert 0.12 < tokens[12].duration < 0.3 and tokens[13].duration == 0.25


def test_simultaneous_instants_are_no_conflict_and_a_new_neighbour_adds_only_itself(project, tmp_path):
    assert import_paths(project, labelled(tmp_path / "in", HITS)).notes == []
    [added] = import_paths(project, labelled(tmp_path / "in", [*HITS, (4.1, "kick")])).tokens
    assert project.contents.tokens[added].start == 4.1


@pytest.mark.parametrize("kind", ["csv", "raven", "audacity", "textgrid"])
def test_they_are_exported_as_instants(project, tmp_path, kind):
    audio = labelled(tmp_path / "in", HITS)
    import_paths(project, audio)
    edits.reshape_token(project, project.contents.tokens[6]._replace(end=9))
    [file] = export_project(project, kind, tmp_path / "out").files
    audio.with_suffix(".txt").unlink()
    with Project(tmp_path / "again", create=True) as again:
        import_paths(again, file) if kind == "csv" else import_paths(again, audio, labels=[file])
        assert described(again.contents.token_list()) == described(project.contents.token_list())
    assert [token.is_instant for token in project.contents.token_list()] == [True] * 5 + [False]
    assert import_paths(project, file).tokens == []
    if kind == "textgrid":
        assert [len(tier.entries) for tier in textgrid.openTextgrid(file, False).tiers] == [1, 4, 1]


def test_they_are_exported_as_clips_with_their_sound(project, tmp_path):
    import_paths(project, labelled(tmp_path / "in", HITS))
    export_project(project, "clips", tmp_path / "out")
    durations = [token.duration for token in load_source(tmp_path / "out").tokens]
    assert sorted(durations) == pytest.approx(sorted(t.duration for t in project.contents.token_list()), abs=1e-3)


def test_an_instants_end_follows_its_own_channel_and_band(tmp_path):
    left = pings([3, 8], 20) + tone(300, 20, level=0.05) * (abs(np.arange(320_000) - 150_000) < 23_000)
    right = pings([5, 8], 20) / 3 + noise(4, 20, level=0.02) * (abs(np.arange(320_000) - 88_000) < 8_000)
    write(tmp_path / "a.wav", np.column_stack([left, right]))
    rows = ["5,5,,,", "8,8,1,1000,2000", "8.002,8.002,2,,", "8.01,8.01,1,4000,7000"]
    (tmp_path / "m.csv").write_text(
        "file,label,start,end,channel,low,high\n" + "".join(f"a.wav,x,{r}\n" for r in rows)
    )
    ends = [token.end for token in load_source(tmp_path / "m.csv").tokens]
    assert ends == pytest.approx([6, 8.2, 8.2, 8.2], abs=0.12)


def test_instants_that_are_stored_as_spans_are_not_doubled_until_those_are_deleted(project, tmp_path):
    audio = labelled(tmp_path / "in", [])
    audio.with_suffix(".txt").write_text("3.99\t4.3\tkick\n")
    spans = import_paths(project, audio).tokens
    assert import_paths(project, labelled(tmp_path / "in", [(4.0, "kick")])).tokens == []
    edits.delete_tokens(project, spans)
    assert len(import_paths(project, audio).tokens) == 1


def test_real_drum_hits_keep_their_times(data):
    for path in sorted((data / "scenes/drums/train").glob("*.flac"))[:2]:
        times = np.loadtxt(path.with_suffix(".txt"), usecols=0)
        assert sorted(token.start for token in load_source(path).tokens) == sorted(times)
