import subprocess
import sys
import tempfile
import time
from threading import BoundedSemaphore

import pytest

from engine.api.calls import Call
from engine.notation.errors import Problem, ScenarioError
from engine.worker import Holder, OnTheSpot, Task, Tasks, WorkerStopped, tasks
from tests import worker_tasks as work


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished(task):
    wait_for(lambda: not task.is_active)
    return task


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


def test_results_arrive_in_order():
    task = finished(Task(work.count, 3))
    assert (task.state, task.results) == ("done", [0, 1, 2])


def test_a_refusal_keeps_its_words_and_the_results_before_it():
    task = finished(Task(work.refuses, None))
    assert (task.state, task.results, task.failure) == ("failed", ["first"], "pools: There is none.")


def test_a_crash_is_told_without_a_traceback():
    task = finished(Task(work.breaks, None))
    assert (task.state, task.failure[:29]) == ("failed", "The work stopped unexpectedly")


def test_a_worker_that_cannot_start_fails_its_task_and_whoever_waits_for_it(monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    holder = Holder(work.makes_a_list, 1)
    assert holder.ended.wait(10)
    with pytest.raises(WorkerStopped, match="could not start"):
        holder.call(work.pair_with, 1)


def test_cancelling_ends_the_worker_and_its_children():
    task = Task(work.starts_a_child, None)
    wait_for(lambda: task.results)
    assert all(map(is_alive, task.results[0]))
    task.cancel()
    wait_for(lambda: not any(map(is_alive, task.results[0])))
    assert task.state == "cancelled"


def test_a_task_is_kept_until_its_argument_changes():
    visitor = Tasks()
    first = visitor.keep("name", work.starts_a_child, 1)
    assert visitor.keep("name", work.starts_a_child, 1) is first
    second = visitor.keep("name", work.count, 2)
    assert (first.state, finished(second).results) == ("cancelled", [0, 1])


@pytest.fixture
def holder():
    made = Holder(work.makes_a_list, 3)
    yield made
    made.cancel()


def test_a_thing_answers_alike_in_its_worker_and_on_the_spot(holder):
    for host in (holder, OnTheSpot([0, 1, 2])):
        assert host.call(work.pair_with, "a") == [[0, 1, 2], "a"]
        assert finished(host.ask(work.each_times, 2)).results == [0, 2, 4]
        refused = finished(host.ask(work.refuses_to_say))
        assert (refused.state, refused.results, refused.failure) == ("failed", [3], "pools[0]: There is none.")
        with pytest.raises(ScenarioError) as raised:
            host.call(work.refuses_at_once)
        assert raised.value.problems == (Problem("pools[0]", "There is none.", ("pools", 0)),)


def test_a_question_that_crashes_or_is_cancelled_leaves_the_holder_answering(holder):
    with pytest.raises(WorkerStopped):
        holder.call(work.pair_with_nothing)
    endless = holder.ask(work.never_ends)
    wait_for(lambda: endless.results)
    assert holder.call(work.pair_with, 1) == [[0, 1, 2], 1]
    endless.cancel()
    assert endless.ended.wait(60)
    assert (endless.state, holder.state, holder.call(work.pair_with, 2)[1]) == ("cancelled", "done", 2)


def test_a_holder_that_dies_says_so_to_those_who_ask(holder):
    endless = holder.ask(work.never_ends)
    wait_for(lambda: endless.results)
    for _ in range(2):
        with pytest.raises(WorkerStopped, match="stopped unexpectedly"):
            holder.call(work.dies)
    assert (holder.state, finished(endless).failure) == ("failed", holder.failure)


def test_idle_holders_take_no_slot_and_end_when_the_visitor_leaves(monkeypatch):
    monkeypatch.setattr(tasks, "SLOTS", BoundedSemaphore(1))
    visitor = Tasks()
    holders = [visitor.hold(name, work.makes_a_list, 1) for name in "ab"]
    processes = [finished(each).results[0] for each in holders]
    endless = visitor.keep("endless", work.never_ends, None, holders[0])
    wait_for(lambda: endless.results)
    assert holders[1].call(work.pair_with, 1) == [[0], 1]
    assert holders[1].ask(work.each_times, 1).state == "waiting"
    visitor.cancel_all()
    wait_for(lambda: not any(map(is_alive, processes)))
    with pytest.raises(WorkerStopped, match="cancelled"):
        holders[1].call(work.pair_with, 1)


@pytest.mark.parametrize("is_cancelled", [True, False])
def test_a_call_that_is_cancelled_or_fails_leaves_no_files_even_while_it_is_kept(is_cancelled, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    call = Call(Tasks(), "import", divmod)  # It fails for lack of arguments.
    assert any(tmp_path.iterdir())
    if is_cancelled:
        call.task.cancel()
    wait_for(lambda: not any(tmp_path.iterdir()))
    assert call.task.state == ("cancelled" if is_cancelled else "failed")
