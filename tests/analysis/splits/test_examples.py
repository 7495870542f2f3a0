"""Runs whose parts can be worked out by hand. Nodes cost a cent a second."""

import pytest

from engine.analysis.figures import figures
from engine.analysis.splits import Splits
from engine.simulation.events import AskEnded
from tests.support import events_of, run_checked, seconds
from tests.systems.kuberay.stacks import run_stack

# With the autoscaler's sidecar, the head fills its node.
COLD_START = """
duration: 1000s
scheduler: {kind: kube-scheduler}
autoscaler: {kind: cluster-autoscaler}
pools:
  - {name: system, resources: {cpu: 2}, max: 1, boot_time: 50s, price_per_hour: 36, labels: {role: head}}
  - {name: vm, resources: {cpu: 8}, max: 1, boot_time: 100s, price_per_hour: 36, labels: {role: worker}}
ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}, idle_timeout: 60s}
    pools: [{name: cpu, max: 1}]
    jobs: [{name: work, at: %s, resources: {cpu: 2}, runtime: 200s}]
jobs:
  - {name: ray-head, resources: {cpu: 1.5}, startup_time: 20s, label_selector: {role: head}}
  - {name: ray-cpu, resources: {cpu: 4}, startup_time: 30s, label_selector: {role: worker}}
"""
NODE = "pools: [{name: vm, resources: {cpu: 4}, initial: %d, max: 1, boot_time: 60s, price_per_hour: 36}]\n"


def nonzero(split):
    return {name: pytest.approx(amount) for name, amount in split["parts"].items() if amount}


def wait(run, job):
    return nonzero(Splits.of(run).to_data()["jobs"][job])


def bill(run):
    return nonzero(Splits.of(run).to_data()["cost"])


def test_a_cold_start_goes_through_ray_the_node_autoscaler_the_boot_and_the_start_up():
    # Ray's pass at 205s asks for the worker, and the scan at 210s launches its node.
    run = run_checked(COLD_START % "201s")
    assert wait(run, "work") == {"ray_reaction": 4, "node_reaction": 5, "boot": 100, "startup": 30}


def test_a_task_that_comes_before_its_head_waits_for_the_heads_node_too():
    parts = wait(run_checked(COLD_START % "0s"), "work")
    assert (parts["boot"], parts["startup"]) == (50 + 100, 20 + 30)
    assert "room" not in parts


def test_of_a_head_and_a_worker_that_start_together_the_slower_is_blamed():
    parts = wait(run_checked((COLD_START % "0s").replace("name: cpu, max", "name: cpu, min: 1, max")), "work")
    assert (parts["boot"], parts["startup"]) == (100, 30)


def test_the_bill_of_a_cold_start():
    # The worker takes half of its node from 310s, runs a task that fills half of it from 340s, and goes at 610s.
    run = run_checked(COLD_START % "201s")
    assert seconds(events_of(run, AskEnded, job="ray-cpu")) == [610]
    data = Splits.of(run).to_data()
    head = {"starting": 0.2, "idle_in_workers": 9.3}
    worker = {"starting": 0.15, "working": 0.5, "idle_in_workers": 0.5 + 0.35, "spare_room": 1.5}
    assert nonzero(data["ray_clusters"]["ray"]) == {part: head.get(part, 0) + worker[part] for part in worker}
    assert nonzero(data["nobody"]) == {"starting": 0.5 + 1, "empty_nodes": 3.9}
    assert data["ray_clusters"]["ray"]["cost_share"] == pytest.approx(12.5 / 17.9)


def test_two_ray_clusters_and_other_pods_share_a_node_by_their_requests():
    run = run_checked("""
        duration: 100s
        pools: [{name: vm, resources: {cpu: 10}, min: 1, price_per_hour: 36}]
        ray_clusters:
          - {name: a, autoscaler: {kind: none}, jobs: [{name: work, resources: {cpu: 1}, runtime: 50s}]}
          - {name: b, autoscaler: {kind: none}}
        jobs:
          - {name: a-head, resources: {cpu: 1}}
          - {name: b-head, resources: {cpu: 3}}
          - {name: web, resources: {cpu: 1}, runtime: forever}
    """)
    data = Splits.of(run).to_data()
    assert nonzero(data["ray_clusters"]["a"]) == {"working": 0.05, "idle_in_workers": 0.05, "spare_room": 0.1}
    assert nonzero(data["ray_clusters"]["b"]) == {"idle_in_workers": 0.3, "spare_room": 0.3}
    assert nonzero(data["other_work"]) == {"working": 0.1, "spare_room": 0.1}


@pytest.mark.parametrize(
    "queues",
    [
        "{admission: {kind: kueue}, scheduler: {queues: [{path: root.team, nominal_quota: {cpu: 6}}]}}",
        "{scheduler: {kind: yunikorn, queues: [{path: root.team, max: {cpu: 6}}]}}",
    ],
)
def test_tasks_that_take_turns_because_a_workers_pod_is_over_quota_wait_for_the_queue(queues):
    pods = "queue: root.team" + (", elastic: true" if "kueue" in queues else "")
    parts = Splits.of(run_stack(group="min: 1, max: 2", head=pods, worker=pods, rest=queues)).to_data()["jobs"]["work"][
        "parts"
    ]
    assert parts["queue"] == pytest.approx(300, abs=3)
    assert parts["room"] == 0


def test_ray_on_machines_reacts_boots_and_idles():
    run = run_checked(f"""
{NODE % 0}
duration: 200s
autoscaler: {{kind: ray, head: {{cpu: 0}}, idle_timeout: 10m}}
jobs: [{{name: work, at: 1s, count: 2, resources: {{cpu: 3}}, runtime: 40s}}]
""")
    assert wait(run, "work") == {"ray_reaction": 4, "boot": 60, "room": 20}
    assert bill(run) == {"working": 0.6, "idle_in_workers": 0.75, "starting": 0.6}


@pytest.mark.parametrize(
    ("settings", "job", "part"),
    [
        ("scheduler: {kind: kube-scheduler}", "resources: {cpu: 4}", "room"),
        ("scheduler: {queues: [{path: root.a, max: {cpu: 1}}]}", "queue: root.a", "queue"),
        ("scheduler: {queues: [{path: root.a, max_applications: 1}]}", "queue: root.a", "queue"),
        (
            "admission: {kind: kueue}\nscheduler: {queues: [{path: root.a, nominal_quota: {cpu: 1}}]}",
            "queue: root.a",
            "queue",
        ),
    ],
)
def test_a_pod_that_waits_for_another_to_end_waits_for_room_or_for_its_queue(settings, job, part):
    jobs = f"jobs: [{{name: first, runtime: 100s, {job}}}, {{name: second, at: 10s, runtime: 5s, {job}}}]"
    assert wait(run_checked(f"{NODE % 1}{settings}\n{jobs}"), "second") == {part: 91 if "kueue" in settings else 90}


def test_a_suspended_job_waits_for_the_queue_and_then_for_its_node():
    run = run_checked(f"""
{NODE % 0}
autoscaler: {{kind: cluster-autoscaler}}
jobs: [{{name: work, controller: Job, suspend: true, runtime: 5s, startup_time: 7s}}]
actions: [{{at: 95s, do: resume, job: work}}]
""")
    assert wait(run, "work") == {"queue": 95, "node_reaction": 5, "boot": 60}
    assert Splits.of(run).wait.own_startup == 7


def test_time_at_a_pools_max_is_not_blamed_on_the_autoscaler_that_replaces_a_node():
    run = run_checked(f"""
{NODE % 1}
autoscaler: {{kind: cluster-autoscaler}}
jobs:
  - {{name: first, resources: {{cpu: 4}}, runtime: 1h, on_preempt: drop}}
  - {{name: second, at: 1s, resources: {{cpu: 4}}, runtime: 5s}}
actions: [{{at: 595s, do: fail_node, node: vm-1}}]
""")
    assert wait(run, "second") == {"room": 594, "node_reaction": 5, "boot": 60}


def test_work_that_never_starts_waits_for_what_held_it_until_it_is_cancelled():
    run = run_checked(f"""
{NODE % 0}
duration: 100s
autoscaler: {{kind: cluster-autoscaler}}
jobs: [{{name: work, at: 1s, runtime: 5s}}, {{name: huge, resources: {{cpu: 99}}, runtime: 5s}}]
actions: [{{at: 30s, do: cancel, job: work}}]
""")
    assert wait(run, "work") == {"node_reaction": 9, "boot": 20, "abandoned": 70}
    assert wait(run, "huge") == {"room": 100}


def test_a_pods_start_up_is_billed_as_starting_and_the_rest_of_its_node_as_spare():
    run = run_checked(f"{NODE % 1}duration: 100s\njobs: [{{name: web, runtime: 40s, startup_time: 20s}}]")
    assert bill(run) == {"starting": 0.05, "working": 0.1, "spare_room": 0.45, "empty_nodes": 0.4}


def test_a_placeholder_smaller_than_its_pod_is_charged_at_its_own_size():
    run = run_checked(f"""
{NODE % 1}
duration: 100s
scheduler: {{queues: [{{path: root.a}}, {{path: root.b}}]}}
jobs:
  - {{name: other, queue: root.b, resources: {{cpu: 3}}, runtime: forever}}
  - {{name: gang, queue: root.a, at: 50s, count: 2, resources: {{cpu: 2}}, gang: true,
      placeholder_resources: {{cpu: 1}}}}
""")
    assert figures(run)["queues"]["root.a"]["cost"] == pytest.approx(0.5 / 4)
    assert bill(run)["starting"] == 0.5 / 4
