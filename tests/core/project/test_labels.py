import csv
import re

import crowsetta
import pytest
from earmark.core.common.errors import EarmarkError
from earmark.core.dataset.token import Token
from earmark.core.dsp.event import Event
from earmark.core.labelling.proposals import propose
from earmark.core.project import edits
from earmark.core.project.exporting import export_project, export_tokens
from earmark.core.project.formats.labels import parse_labels, read_labels
from earmark.core.project.formats.tables import read_text
from earmark.core.project.importing import import_paths
from earmark.core.project.project import Project
from earmark.core.project.sources import load_source
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from support.sounds import noise, pings, write

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
NAMES = ["NA", "007", "=1+1", "<b>", '"quoted"', 'a "b, c; d', "'-x", "дверь"]


def events(text):
    return [(e.start, e.end, e.label.casefold(), e.low, e.high) for e in parse_labels(text).entries]


def resaved(text, separator, decimal="."):
    rows = [
        [re.sub(r"^(-?\d+)\.(\d+)$", rf"\1{decimal}\2", cell) for cell in line.split("\t")]
        for line in text.splitlines()
    ]
    return "\r\n".join(separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in rows)


def test_real_label_files_however_they_are_saved(data):
    with (data / "annotations/counts.csv").open() as counts:
        for row in csv.DictReader(counts):
            text = read_text(data / "annotations" / row["file"])
            clean = events(text)
            assert len(clean) == int(row["events"]) and not parse_labels(text).problems, row
            variants = [text.upper(), text.lower(), "Site 4, night 2\n\n" + text, text.replace("\n", "\n\n")]
            if "textgrid" in row["file"]:
                variants.append(re.sub(r"(\d)\.(\d)", r"\1,\2", text))
            else:
                variants += [resaved(text, *marks) for marks in (",.", ";,", "\t,", ";.", ",,")]
            for index, variant in enumerate(variants):
                assert events(variant) == clean, (row, index)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\t2\t\n3\t4\t5\n\\\t-1\t900\n", [(1, 2, "", None, None), (3, 4, "5", -1, 900)]),
        ("1.5\tknock\n2.5\t7\n", [(1.5, 1.5, "knock", None, None), (2.5, 2.5, "7", None, None)]),
        ("Start (sec),Duration,Analyst,Call\n2,3,A,owl\n2,,A,owl\n,,,total\n", [(2, 5, "owl", None, None)]),
        ("0,5 1,5 car door\n", [(0.5, 1.5, "car door", None, None)]),
        ("filename;onset;offset;event_label\na.wav;1;2;dog\n", [(1, 2, "dog", None, None)]),
        (
            f"{RAVEN}\tCaller\n1\tWaveform 1\t1\t1\t2\t0\t8\tx\n1\tSpectrogram 1\t1\t1\t2\t3\t4\tx\n",
            [(1, 2, "x", 3, 4)],
        ),
        (f"{RAVEN}\tBegin File\tFile Offset (s)\n1\tS\t1\t61\t62.5\t0\t9\tb.wav\t1\n", [(1, 2.5, "", 0, 9)]),
    ],
)
def test_the_corners_of_each_format(text, expected):
    assert events(text) == expected


def test_a_bad_first_row_is_reported_and_not_taken_for_a_title():
    assert parse_labels("a.wav\tNA\t2\towl\na.wav\t3\t4\towl\n").problems == ["line 1 has no start or end time"]


def test_label_files_beside_audio_are_a_source_and_a_point_ends_with_its_sound(tmp_path):
    write(tmp_path / "a.b.wav", pings([1, 4], 6))
    write(tmp_path / "a.wav", noise())
    write(tmp_path / "c.wav", noise(1))
    (tmp_path / "A.B_labels.TXT").write_text("4.02\t4.02\tping\n")
    (tmp_path / "a.Table.1.selections.txt").write_text(RAVEN)
    (tmp_path / "c.txt").write_text("Recorded in the hall.")
    source = load_source(tmp_path)
    ping, bare = source.tokens
    assert ping.label == "ping" and ping.start == 4.02 and 4.12 < ping.end < 4.4
    assert bare.recording.path.name == "c.wav" and "c.txt" in source.notes[0] and not source.problems


def test_a_chosen_label_file_and_column(cli, tmp_path):
    audio = write(tmp_path / "a.wav", noise(seconds=3))
    (tmp_path / "a.txt").write_text("0\t1\tbeside\n")
    (tmp_path / "mine.txt").write_text(f"{RAVEN}\tSpecies\tCall\n1\tS\t1\t1\t2\t0\t900\towl\thoot\n")
    assert (
        "no column 'Song'"
        in cli("import", tmp_path / "q", audio, "--labels", tmp_path / "mine.txt", "--column", "Song").err
    )
    assert cli("import", tmp_path / "p", audio, "--labels", tmp_path / "mine.txt", "--column", "call").code == 0
    assert [(t.label, t.high) for t in load_source(tmp_path / "p").tokens] == [("hoot", 900)]
    assert cli("import", tmp_path / "p", tmp_path / "a.txt").code == 0
    assert len(load_source(tmp_path / "p").tokens) == 2


def test_labels_reach_only_the_recording_that_they_are_about(project, tmp_path):
    for seed, name in enumerate(["d/s1/r.wav", "d/s2/r.wav", "e/wav/a.wav"]):
        write(tmp_path / name, noise(seed, 3))
    texts = {
        "L/s1/r.txt": "1\t2\towl",
        "L/s2/r.txt": "1\t2\tdog",
        "L/b.txt": "0\t1\tlost",
        "e/labels/a.txt": "1\t2\tcat",
    }
    for name, text in (texts | {"e/more.csv": "", "rows.txt": "b.wav\t0\t1\tlost"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert "b.txt" in import_paths(project, [tmp_path / "d"], labels=[tmp_path / "L"], skip_bad=True).problems[0]
    assert "more.csv" in import_paths(project, [tmp_path / "e"]).notes[0]
    with pytest.raises(EarmarkError, match=r"b\.wav"):
        import_paths(project, [tmp_path / "e/wav/a.wav"], labels=[tmp_path / "rows.txt"])
    assert [token.label for token in project.contents.token_list()] == ["owl", "dog", "cat"]


@pytest.mark.parametrize("kind", ["csv", "raven", "audacity", "textgrid"])
def test_an_export_imported_again_adds_nothing(project, marked, tmp_path, kind):
    report = import_paths(project, export_project(project, kind, tmp_path / "out").files)
    assert report.tokens == report.proposals == []


@pytest.fixture
def marked(project, tmp_path):
    audio = write(tmp_path / "night.wav", noise(seconds=16))
    [recording] = import_paths(project, [audio]).recordings
    for index, name in enumerate(NAMES):
        edits.add_token(
            project, Token(recording, index + 0.125, index + 1.5, name, None, 100, 900, "g", "", "a note")
        )
    propose(project, {recording.id: [Event(12, 13, "NA")]}, "file")
    return audio, project.contents.sound_list()


@pytest.mark.parametrize(
    ("kind", "kept", "dropped"),
    [
        ("csv", "start end label low high group note", []),
        ("raven", "start end label low high group note", []),
        ("audacity", "start end label low high", ["proposed span", "note", "group"]),
        ("textgrid", "start end label", ["proposed span", "frequency band", "note", "group"]),
        ("clips", "duration label low high group note", ["proposed span"]),
    ],
)
def test_a_round_trip_keeps_what_the_format_holds_and_names_the_rest(
    project, marked, tmp_path, kind, kept, dropped
):
    audio, tokens = marked
    report = export_project(project, kind, tmp_path / "out")
    assert all(word in note for word, note in zip(dropped, report.notes, strict=True))
    with Project(tmp_path / "again", create=True) as again:
        given = (
            {"paths": [tmp_path / "out"]}
            if kind in ("csv", "clips")
            else {"paths": [audio], "labels": report.files}
        )
        assert import_paths(again, **given).problems == []
        back = again.contents.sound_list()
        proposed = [proposal.event.label for proposal in again.contents.proposals.values()]
    assert proposed == ([] if dropped else ["NA"])

    def fields(some):
        return {tuple(getattr(token, name) for name in kept.split()) for token in some}

    assert fields(back) == fields(tokens[: len(tokens) - bool(dropped)])
    with pytest.raises(EarmarkError, match="already exists"):
        export_project(project, kind, tmp_path / "out")


def test_other_programs_read_the_exports(marked, tmp_path):
    tokens = [token._replace(label=f"call{index}") for index, token in enumerate(marked[1][:4])]
    raven, audacity, grid = (
        export_tokens(tokens, kind, tmp_path).files[0] for kind in ("raven", "audacity", "textgrid")
    )
    for boxes in (
        crowsetta.formats.bbox.Raven.from_file(raven),
        crowsetta.formats.bbox.AudBBox.from_file(audacity),
    ):
        assert [(b.onset, b.label, b.high_freq) for b in boxes.to_bbox()] == [
            (t.start, t.label, 900) for t in tokens
        ]
    assert [len(tier.entries) for tier in textgrid.openTextgrid(grid, False).tiers] == [2, 2]
    assert read_labels(grid, "Earmark 2").entries[0].label == "call1"


def test_a_scans_guess_is_cleaned_as_a_label_is_and_survives_an_odd_confidence():
    text = "file,start,end,label,best,confidence\na.wav,0,1,barn  owl,owl,0.5\na.wav,1,2,fox,fox,97%\n"
    entries = parse_labels(text).entries
    assert [(entry.proposal, entry.confidence) for entry in entries] == [("barn owl", 0.5), ("fox", None)]


PIECES = [
    *'\t\n,;"\\.- 0',
    "1.5",
    "1e999",
    "9" * 400,
    "x",
    "\0",
    RAVEN,
    "file,label,start",
    '"ooTextFile" "TextGrid"',
    '"IntervalTier"',
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_gives_labels_or_a_clear_error(pieces):
    try:
        assert all(isinstance(entry.label, str) for entry in parse_labels("".join(pieces)).entries)
    except EarmarkError as error:
        assert str(error)
