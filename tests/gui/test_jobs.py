"""The job runner on its own, with no window."""

import threading

import pytest
from earmark.gui.jobs import JobRunner, Lane


@pytest.fixture
def runner(qtbot):
    jobs = JobRunner()
    yield jobs
    jobs.cancel_where(lambda job: True)
    assert jobs.join(10)


@pytest.fixture
def finish(qtbot, runner):
    return lambda: qtbot.waitUntil(lambda: not runner.active)


def until_cancelled(progress):
    while True:
        progress.check()
        threading.Event().wait(0.001)


def test_work_runs_on_another_thread_and_its_result_arrives_on_this_one(runner, finish):
    threads = []
    Lane(runner, "a").run(
        lambda _: threading.current_thread(), lambda there: threads.extend([there, threading.current_thread()])
    )
    assert threads == []
    finish()
    assert threads[0].name == "earmark a" and threads[1] is threading.main_thread()


def test_a_new_job_replaces_the_running_one(runner, finish):
    lane, results = Lane(runner, "a"), []
    lane.run(until_cancelled, results.append, results.append)
    lane.run(lambda _: "new", results.append)
    finish()
    assert results == ["new"]


def test_a_result_that_is_already_on_its_way_is_dropped_when_it_is_cancelled(runner, finish):
    lane, results = Lane(runner, "a"), []
    lane.run(lambda _: "stale", results.append)
    assert runner.join(10) and lane.is_busy and not lane.is_running
    lane.cancel()
    assert not lane.is_busy
    finish()
    assert results == []


def test_queued_jobs_all_run_in_order(runner, finish):
    lane, results = Lane(runner, "a"), []
    for number in range(200):
        lane.run(lambda _, number=number: number, results.append, replace=False)
    finish()
    assert results == list(range(200))


def test_a_busy_lane_holds_up_no_other(runner, qtbot):
    slow, results = Lane(runner, "slow", urgent=True), []
    slow.run(until_cancelled)
    Lane(runner, "quick").run(lambda _: 1, results.append)
    qtbot.waitUntil(lambda: results == [1])
    assert slow.is_busy and runner.has_urgent_work


def test_an_error_goes_to_the_jobs_own_handler_or_else_to_the_runners_and_the_lane_goes_on(runner, finish):
    lane, own, general, results = Lane(runner, "a"), [], [], []
    runner.failed.connect(general.append)
    lane.run(lambda _: 1 / 0, results.append, own.append)
    lane.run(lambda _: [][0], results.append, replace=False)
    lane.run(lambda _: "fine", results.append, replace=False)
    finish()
    assert [type(error) for error in own + general] == [ZeroDivisionError, IndexError] and results == ["fine"]


def test_every_end_is_announced_and_progress_is_kept(runner, finish):
    ends = []
    runner.job_ended.connect(lambda: ends.append(len(runner.active)))
    lane = Lane(runner, "a")
    lane.run(until_cancelled)
    job = lane.run(lambda progress: progress.update(0.5, "Half"), title="Working")
    finish()
    assert ends == [1, 0] and (job.fraction, job.detail) == (0.5, "Half")
