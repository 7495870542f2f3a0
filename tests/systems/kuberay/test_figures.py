import csv

import pytest

from engine.analysis.comparing import Comparison, Result
from engine.analysis.figures import figures
from engine.analysis.run_tables import table_csv
from tests.systems.kuberay.stacks import TASKS, intruder, run_stack

FAIL = "actions: [{at: 5m, do: fail_node, node: cpu-1}]"


def test_tasks_count_in_their_clusters_queue_and_removed_workers_are_not_dropped_work():
    queue = "queue: root.team"
    found = figures(run_stack(head=queue, worker=f"{queue}, startup_time: 1m"))
    team = found["queues"]["root.team"]
    assert (team["completed"], team["wait_max"], team["turnaround_max"]) == (2, 60, 660)
    assert (found["cancelled"], found["undone"]) == (2, 0)


@pytest.mark.parametrize(
    ("ray", "settings", "dropped", "minutes_lost"),
    [
        (FAIL, "", 0, 5),
        (FAIL, "max_retries: 0", 1, 5),
        (FAIL, "stops_as_a_whole: true", 2, 10),
        (FAIL, "stops_as_a_whole: true, max_retries: 1", 0, 10),
        (f"{FAIL}, ray_job: {{backoff_limit: 1}}", "max_retries: 0", 0, 10),
    ],
)
def test_a_task_is_dropped_only_if_nothing_starts_it_again(ray, settings, dropped, minutes_lost):
    tasks = f"{{name: work, count: 2, resources: {{cpu: 4}}, runtime: 10m, {settings}}}"
    found = figures(run_stack(ray, tasks=tasks, group="min: 2, max: 2"))
    assert (found["dropped"], found["undone"]) == (dropped, dropped)
    assert found["work_lost"] * 60 == pytest.approx(minutes_lost)


def test_work_that_goes_with_the_head_is_dropped():
    assert figures(run_stack(others=intruder("head")))["dropped"] == 2


def test_tasks_count_as_unfinished_in_place_of_the_pods_that_they_wait_for():
    found = figures(run_stack(nodes=0, rest="duration: 10m"))
    assert (found["pending"], found["unfinished"], found["turnaround_max"]) == (4, 2, 600)


def test_the_tasks_of_a_ray_job_that_never_runs_are_not_done():
    found = figures(run_stack("ray_job: {pre_running_deadline: 1m}", group="min: 3, max: 3", rest="duration: 10m"))
    assert (found["completed"], found["undone"], found["turnaround_mean"]) == (0, 2, 600)


def test_a_comparison_notices_other_tasks_but_not_other_workers():
    more_tasks = run_stack(tasks=TASKS.replace("count: 2", "count: 3"))
    comparison = Comparison([Result.of(each) for each in (run_stack(), run_stack(group="min: 2, max: 2"), more_tasks)])
    assert [entry.other_work for entry in comparison.others] == [False, True]
    assert comparison.work_noun == "task"


def test_the_csv_files_have_the_tasks_and_the_workers():
    run = run_stack(worker="startup_time: 1m")
    rows = csv.DictReader(table_csv(run, "timelines").splitlines())
    values = {(row["name"], row["measure"], float(row["time"])): float(row["value"]) for row in rows}
    assert (values["ray", "pending", 0], values["ray/cpu", "ready", 60]) == (2, 2)
    events = csv.DictReader(table_csv(run, "events").splitlines())
    assert {(row["job"], row["ray_cluster"]) for row in events} >= {("work", "ray"), ("ray-cpu", "")}


def test_the_mean_wait_of_a_ray_cluster_is_that_of_its_tasks_without_its_head():
    assert run_stack(head="startup_time: 2m").summary()["wait_mean"] == 120
