from earmark.core.methods.registry import METHODS
from PySide6.QtWidgets import QDialog


def test_compare_store_repeat_and_report(labelled, tmp_path):
    labelled.click("Train")
    labelled.tab("Compare")
    labelled.click("Compare all methods")
    assert {row[0].text for row in labelled.page.compare.view.grid.rows} == set(METHODS)
    labelled.tab("Runs")
    labelled.click("Repeat")
    assert (
        labelled.messages[-1] == "Every prediction came out the same."
        and len(labelled.page.runs.table.rows) == len(METHODS) + 1
    )
    labelled.answer_text(tmp_path)
    labelled.click("Save its report…")
    assert (tmp_path / "report.html").exists()


def test_a_click_on_a_sweeps_point_makes_that_model(labelled):
    def fill(dialog):
        labelled.choose("First setting", "bits", settle=False)
        labelled.find("First values").setText("1-3")
        QDialog.accept(dialog)

    labelled.click("Train")
    labelled.choose("Method", "vq")
    labelled.tab("Compare")
    labelled.answer(fill)
    labelled.click("Sweep settings…")
    view = labelled.page.compare.view
    labelled.click_plot(view.plot, 2, view.report.parts[0].series[0].y[1])
    assert labelled.state.model.method.settings.bits == 2


def test_a_study_fills_in_as_it_goes(labelled):
    labelled.click("Train")
    labelled.tab("Studies")
    labelled.click("Woodard's study", settle=False)
    view = labelled.page.studies.view
    labelled.until(lambda: view.report.parts)
    assert len(view.report.parts) < 10
    labelled.settle()
    for row in range(len(view.report.parts)):
        labelled.click_row(view.parts, row)
    assert "conclusions" in view.report.parts[0].title and "figure 19" in view.plot.name
