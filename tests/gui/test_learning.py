from earmark.core.methods.model_file import load_model
from PySide6.QtWidgets import QDialog


def test_proposals_follow_labels_and_can_be_accepted(operator, demo):
    operator.drop(*sorted(demo.glob("door/*")), *sorted(demo.glob("water/*")))
    operator.press("/")
    operator.type("door")
    operator.press("Return", "1", *["Down"] * 4, "/")
    operator.type("water")
    operator.press("Return")
    assert not operator.state.learning.guesses
    operator.press("2")
    assert [operator.state.learning.guesses[t.id].prediction.best for t in operator.tokens if not t.label] == [
        "door"
    ] * 4 + ["water"] * 4
    assert "held out" in operator.page.running.accuracy.text()
    operator.press("Return", "U")
    assert operator.tokens[8].label == "water" and not operator.state.token.label

    def lower(dialog):
        operator.enter("Confidence", 1, settle=False)
        QDialog.accept(dialog)

    operator.answer(lower)
    operator.press("Shift+A")
    assert sum(token.origin == "unheard" for token in operator.tokens) >= 5


def test_likeness_doubts_and_the_map(labelled):
    labelled.press("K")
    assert {labelled.state.contents.tokens[each].label for each in labelled.page.listing.ids[:6]} == {"door"}
    labelled.press("3", "W")
    assert labelled.state.token.id == labelled.tokens[0].id
    labelled.click("Train")
    labelled.tab("Learning")
    assert labelled.page.learning.suspects.rows[0] == (labelled.tokens[0].id, "door")
    labelled.tab("Map")
    plot = labelled.page.map.plot
    labelled.click_plot(plot, *plot.places[7])
    assert labelled.state.token.id == plot.ids[7]
    (left, right), (bottom, top) = plot.view.viewRange()
    labelled.drag(plot, (left, bottom), (left, top), (right, top), (right, bottom))
    labelled.press("2")
    assert {token.label for token in labelled.tokens} == {"tool"}


def test_a_moved_threshold_shows_its_cost_and_is_kept(labelled):
    labelled.click("Train")
    labelled.press("Ctrl+T")
    labelled.tab("Unknown")
    labelled.choose("Threshold of", "tool")
    labelled.page.unknown.threshold.setFocus()
    labelled.press("End")
    assert [row[3] for row in labelled.page.unknown.table.rows] == [1, 0, 1]
    assert load_model(labelled.state.current_model.path).class_thresholds == {"tool": 0.999}
