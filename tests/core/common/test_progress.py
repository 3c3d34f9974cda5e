import subprocess
import sys

import pytest
from earmark.core.common.errors import Cancelled
from earmark.core.common.progress import SILENT, Progress


@pytest.fixture
def reports():
    return []


@pytest.fixture
def progress(reports):
    return Progress(lambda fraction, text: reports.append((fraction, text)))


def test_each_reports_the_fraction_done_before_every_item(progress, reports):
    assert list(progress.each("abcd", "Reading")) == ["a", "b", "c", "d"]
    assert reports == [(0, "Reading"), (0.25, "Reading"), (0.5, "Reading"), (0.75, "Reading")]


def test_each_of_no_items_reports_nothing(progress, reports):
    assert list(progress.each([])) == []
    assert reports == []


def test_nested_parts_report_within_their_ranges(progress, reports):
    second_half = progress.part(0.5, 1)
    third_quarter = second_half.part(0, 0.5)
    second_half.update(1)
    third_quarter.update(0)
    third_quarter.update(1)
    assert [fraction for fraction, _ in reports] == [1, 0.5, 0.75]


def test_a_part_supplies_its_text_only_when_the_step_gives_none(progress, reports):
    part = progress.part(0, 1, "Training")
    part.update(0)
    part.update(0, "Fold 2")
    assert [text for _, text in reports] == ["Training", "Fold 2"]


def test_a_quiet_handle_reports_nothing(progress, reports):
    progress.quiet().update(0.5, "Hidden")
    assert reports == []


@pytest.mark.parametrize("cancelled", ["whole", "part", "quiet"])
def test_cancelling_any_handle_of_a_job_cancels_them_all(progress, reports, cancelled):
    handles = {"whole": progress, "part": progress.part(0, 0.5), "quiet": progress.quiet()}
    assert not progress.cancelled
    handles[cancelled].cancel()
    for handle in handles.values():
        assert handle.cancelled
        with pytest.raises(Cancelled):
            handle.check()
        with pytest.raises(Cancelled):
            handle.update(0.5)
    assert reports == []


def test_cancelling_stops_a_loop_before_its_next_item(progress):
    items = progress.each("abc")
    assert next(items) == "a"
    progress.cancel()
    with pytest.raises(Cancelled):
        next(items)


def test_the_shared_default_handle_is_never_cancelled():
    SILENT.cancel()
    SILENT.part(0, 1).cancel()
    SILENT.quiet().cancel()
    assert not SILENT.cancelled


def test_errors_and_progress_do_not_import_numpy():
    """The command line imports both before it can print its help."""
    script = "import sys, earmark.core.common.errors, earmark.core.common.progress; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
