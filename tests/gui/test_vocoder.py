import numpy as np
import pytest
from earmark.core.blind_tests.plan import trials_of
from PySide6.QtWidgets import QDialog


def test_every_plot_follows_the_cursor_and_the_settings(labelled):
    labelled.click("Analyse")
    page, frame = labelled.page, labelled.page.views["Frame"]
    labelled.click_plot(page.wave, 0.2, 0)
    labelled.press("Right", "P", "Down")
    labelled.enter("Order", 12)
    assert {row[0] for row in frame.spectrum.table()} >= {"FFT", "LPC", "Nearest codeword", "Pinned token"}
    assert {row[0] for row in page.states.table()} >= {"Standard", "Product: shape", "Product: gain"} and len(
        frame.resonances.rows
    ) >= 6
    labelled.click("Class averages")
    for title in ("Over time", "Codewords", "Order"):
        labelled.tab(title)
    assert sum(row[0] == "water" for row in page.views["Order"].plot.table()) == 29


def test_a_key_switches_stage_in_mid_play(card, labelled):
    labelled.click("Vocoder")
    stages = labelled.page.stages
    assert "1,094 bit/s" in stages.figures.text() and "among" in stages.caution.text()
    labelled.press("L", "Space")
    voice = labelled.state.playback.voice
    labelled.press("V")
    assert labelled.state.playback.voice is voice and voice.track == 0
    labelled.choose("Train on", "others")
    assert not stages.caution.text()


def make(operator, kind):
    def fill(dialog):
        operator.choose("Kind", kind, settle=False)
        operator.enter("Size", 6, settle=False)
        QDialog.accept(dialog)

    operator.click("Vocoder")
    operator.tab("Blind tests")
    operator.answer(fill)
    operator.click("New test…")
    return operator.page.tests.table.current[1]


def sit(operator, name, keys_for, trials=slice(None)):
    operator.page.tests.listener.setText(name)
    operator.click("Start or resume")
    for trial in trials_of(operator.page.sitting.plan, name)[trials]:
        operator.press(*keys_for(trial))


def test_abx_resumes_and_only_knowing_passes(card, labelled, tmp_path):
    def knowing(trial):
        return "A", "B", "X", "12"[trial.conditions.index(trial.conditions[2])]

    make(labelled, "abx")
    sit(labelled, "one", knowing, slice(2))
    labelled.press("1")
    labelled.click("Pause")
    assert "once a listener has finished" in labelled.page.tests.verdict.text()
    sit(labelled, "ONE", knowing, slice(2, None))
    coin = iter([0, 1] * 3)
    sit(
        labelled,
        "two",
        lambda trial: ("A", "B", "X", "12"[trial.conditions.index(trial.conditions[2]) ^ next(coin)]),
    )
    assert [(row[1].text, row[3].text) for row in labelled.page.tests.figures.rows[:2]] == [
        ("6 of 6", "difference heard"),
        ("3 of 6", "no difference shown"),
    ]
    labelled.answer_text(tmp_path / "answers.csv")
    labelled.click("Export…")
    assert len((tmp_path / "answers.csv").read_text().splitlines()) == 13


def test_ratings_reach_their_conditions(card, labelled):
    make(labelled, "mushra")
    sit(
        labelled,
        "one",
        lambda trial: [
            "R",
            *(
                key
                for n, c in enumerate(trial.conditions[1:], 1)
                for key in [str(n), *["PgUp"] * 3, *["PgDown"] * c]
            ),
            "Return",
        ],
    )
    assert [[row[0].text, row[1].text] for row in labelled.page.tests.figures.rows] == [
        ["Original", "100.0"],
        ["VQ 7 bits", "80.0"],
        ["Anchor", "60.0"],
    ]


def test_identification_beside_a_model(card, labelled):
    plan = make(labelled, "identify")
    sit(labelled, "one", lambda trial: [str(plan.truth[trial.item] + 1)])
    listeners, model = (plot.counts for plot in labelled.page.tests.matrices)
    assert listeners == pytest.approx(2 * np.eye(3)) and model.sum() == 6
