import threading

import pytest
from earmark.core.common import parallel
from earmark.core.common.errors import Cancelled, EarmarkError
from earmark.core.common.parallel import map_skipping, on_one_core, parallel_map, prefetched
from earmark.core.common.progress import SILENT, Progress

WAIT_SECONDS = 20  # reached only when a test fails


@pytest.fixture(params=[1, 3], ids=["serial", "pooled"])
def any_cores(request, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: request.param)


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 3)


def square(number):
    return number * number


def current_thread(_item):
    return threading.current_thread()


@pytest.mark.parametrize("count", [0, 1, 2, 100])
def test_every_item_gives_a_result_and_a_report(any_cores, count):
    fractions = []
    progress = Progress(lambda fraction, _text: fractions.append(fraction))
    assert list(parallel_map(square, range(count), progress)) == [square(number) for number in range(count)]
    assert fractions == [number / count for number in range(count)]


def test_results_keep_their_order_when_a_later_item_finishes_first(three_cores):
    second_is_done = threading.Event()

    def work(item):
        if item == "first":
            assert second_is_done.wait(WAIT_SECONDS)
        else:
            second_is_done.set()
        return item

    assert list(parallel_map(work, ["first", "second"])) == ["first", "second"]


def test_work_runs_only_a_little_ahead_of_the_caller(any_cores):
    started = []
    results = parallel_map(started.append, range(1_000))
    next(results)
    results.close()
    assert 1 <= len(started) < 20


def test_an_error_is_raised_after_the_results_before_it(any_cores):
    results = parallel_map(lambda number: 1 / number, [1, 2, 0, 4])
    assert [next(results), next(results)] == [1, 0.5]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_cancelling_stops_the_map(any_cores):
    progress = Progress()
    results = parallel_map(square, range(100), progress)
    next(results)
    progress.cancel()
    with pytest.raises(Cancelled):
        next(results)


def test_a_nested_map_stays_on_the_thread_that_calls_it(three_cores):
    def stays_on_this_thread(_item):
        return set(parallel_map(current_thread, range(5))) == {threading.current_thread()}

    assert all(parallel_map(stays_on_this_thread, range(5)))


def test_on_one_core_makes_a_map_serial_only_inside_its_block(three_cores):
    with on_one_core():
        assert set(parallel_map(current_thread, range(5))) == {threading.current_thread()}
    assert threading.current_thread() not in set(parallel_map(current_thread, range(5)))


def press_ctrl_c(_item):
    raise KeyboardInterrupt


def test_ctrl_c_cancels_the_jobs_that_are_running(three_cores):
    progress = Progress()
    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(press_ctrl_c, range(5), progress))
    assert progress.cancelled


def test_ctrl_c_with_the_default_progress_does_not_cancel_later_work(three_cores):
    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(press_ctrl_c, range(5), SILENT.part(0, 1)))
    assert list(parallel_map(square, [2, 3])) == [4, 9]


def test_map_skipping_lists_bad_items_in_order_and_keeps_the_rest(any_cores):
    def square_if_even(number):
        if number % 2 == 1:
            raise EarmarkError(f"{number} is odd")
        return square(number)

    problems = ["earlier"]
    assert list(map_skipping(square_if_even, range(5), problems)) == [(0, 0), (2, 4), (4, 16)]
    assert problems == ["earlier", "1 is odd", "3 is odd"]


@pytest.mark.parametrize("error", [ZeroDivisionError, Cancelled])
def test_map_skipping_hides_neither_a_bug_nor_a_cancellation(any_cores, error):
    def fail(_item):
        raise error

    problems = []
    with pytest.raises(error):
        list(map_skipping(fail, range(5), problems))
    assert problems == []


@pytest.mark.parametrize("items", [[], [None, 0, "", []], list(range(50))])
def test_ahead_yields_every_item_in_order(items):
    assert list(prefetched(iter(items))) == items
