import subprocess
import time

from engine.worker import Task, Tasks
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


def test_cancelling_ends_the_worker_and_its_children():
    task = Task(work.starts_a_child, None)
    wait_for(lambda: task.results)
    assert all(map(is_alive, task.results[0]))
    task.cancel()
    wait_for(lambda: not any(map(is_alive, task.results[0])))
    assert task.state == "cancelled"


def test_a_task_is_kept_until_its_argument_changes():
    tasks = Tasks()
    first = tasks.keep("name", work.starts_a_child, 1)
    assert tasks.keep("name", work.starts_a_child, 1) is first
    second = tasks.keep("name", work.count, 2)
    assert (first.state, finished(second).results) == ("cancelled", [0, 1])
