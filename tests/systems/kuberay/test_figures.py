import pytest

from engine.analysis.figures import figures
from tests.systems.kuberay.stacks import intruder, run_stack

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
