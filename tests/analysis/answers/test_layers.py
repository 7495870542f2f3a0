"""Why, fixes, findings and the feed, for Ray clusters inside Kubernetes."""

import json

import pytest
from typer.testing import CliRunner

from engine import parse_scenario, simulate
from engine.analysis.acting import act, jobs_to_cancel, sizes_at
from engine.analysis.answers import Explainer
from engine.analysis.answers.history import read_waits, totals
from engine.analysis.comparing.settings import differing_settings, setting_labels
from engine.analysis.feed import feed
from engine.analysis.findings import findings
from engine.analysis.fixes import find_fixes
from engine.analysis.fixes.why_panel import explain, for_the_panel
from engine.analysis.sweeps.sweepable_settings import sweepable_settings
from engine.analysis.sweeps.unread_settings import UnreadSettings
from engine.analysis.wording.layers import sparing_names
from engine.cli import app
from engine.notation.durations import parse_duration, ticks
from engine.scenario.checks.validation import to_data
from engine.scenario.editing.paths import with_settings
from engine.scenario.model.children import children_of
from tests.systems.kuberay.stacks import intruder, stack

COLD = """
autoscaler: {kind: karpenter}
scheduler: {kind: kube-scheduler}
pools:
  - {name: vm, machine_type: m5.xlarge, boot_time: 2m, consolidation_policy: WhenEmpty, consolidate_after: 5m}
ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}, idle_timeout: 3m}
    pools: [{name: cpu, max: 10}]
    jobs: [{name: work, count: 6, runtime: 10m}]
jobs:
  - {name: ray-head, resources: {cpu: 2}, startup_time: 1m}
  - {name: ray-cpu, resources: {cpu: 3}, startup_time: 1m, grace_period: 30s}
"""
"""The head is up at 3m1s, the workers' nodes at 5m6s and the workers at 6m6s. They are idle from 16m6s."""
CONSOLIDATED = {
    "pools[vm].consolidation_policy": "WhenEmptyOrUnderutilized",
    "pools[vm].consolidate_after": "1m",
    "jobs[ray-head].do_not_disrupt": True,
    "jobs[ray-head].resources.cpu": 3,
    "jobs[ray-cpu].resources.cpu": 1,
    "ray_clusters[ray].jobs[work].runtime": {"distribution": "uniform", "min": "2m", "max": "2h"},
}
KUEUE = "{admission: {kind: kueue}, scheduler: {queues: [{path: root.a, nominal_quota: {cpu: %d}}]}}"
YUNIKORN = "{scheduler: {kind: yunikorn, queues: [{path: root.a, max: {cpu: %d}}]}}"
IN_A = {"head": "queue: root.a", "worker": "queue: root.a"}
ELASTIC = IN_A | {"head": "queue: root.a, elastic: true"}
RAY_JOB = "ray_job: {shutdown_after_job_finishes: true}"
OFF = {"options": "kind: none", "group": "min: 2"}


def run_of(text, settings=None):
    return simulate(with_settings(parse_scenario(text), settings or {}))


def ask(run, at, name="work", kind="job"):
    return getattr(Explainer(run), kind)(name, ticks(parse_duration(at)))


def cause(explanation):
    return next((link.layer, link.code) for link in explanation.chain.links if link.is_cause)


def fixes(run, explanation):
    return [fix for each in find_fixes(run, explanation) for fix in each.fixes]


@pytest.mark.parametrize(
    ("at", "layers"),
    [
        ("1m", "tasks workers pods scheduler autoscaler >boot startup"),
        ("2m30s", "tasks workers >startup"),
        ("3m2s", "tasks >workers"),
        ("3m5s", "tasks workers pods scheduler >autoscaler startup"),
        ("4m", "tasks workers pods scheduler autoscaler >boot startup"),
        ("5m30s", "tasks workers >startup"),
    ],
)
def test_the_cause_of_a_cold_start_moves_through_the_layers(at, layers):
    links = ask(run_of(COLD), at).chain.links
    assert " ".join(f"{'>' * link.is_cause}{link.layer}" for link in links) == layers


def test_a_chain_can_be_followed_from_a_task_down_to_the_nodes_that_boot_for_it():
    question = {"kind": "job", "name": "work", "time": 240_000, "position": None}
    links = for_the_panel(explain(Explainer(run_of(COLD)), question), "pod")["chain"]["links"]
    about = [[each["name"] for each in link["about"]] for link in links]
    assert about == [["work"], ["ray/cpu"], ["ray-cpu"], ["ray-cpu"], ["vm"], ["vm-2", "vm-3"], ["ray-cpu"]]
    assert "3m05s" in links[1]["text"]


WAITS = {
    "max": (stack(group="max: 1"), ("workers", "pool_max"), {"ray_clusters[ray].pools[cpu].max": 2}),
    "full": (stack(nodes=1), ("scheduler", "no_room"), {"pools[vm].initial": 2}),
    "queue": (
        stack(rest=YUNIKORN % 6, **IN_A),
        ("scheduler", "queue_max"),
        {"scheduler.queues[root.a].max.cpu": 9.5},
    ),
    "gated": (
        stack(rest=KUEUE % 6, group="min: 1, max: 2", **ELASTIC),
        ("admission", "quota_in_use"),
        {"scheduler.queues[root.a].nominal_quota.cpu": 10},
    ),
    "not admitted": (
        stack(RAY_JOB, rest=KUEUE % 6, **OFF, **IN_A),
        ("admission", "exceeds_quota"),
        {"scheduler.queues[root.a].nominal_quota.cpu": 10},
    ),
    "pod too large": (
        stack(worker="resources: {cpu: 6}"),
        ("scheduler", "never_fits"),
        {"jobs[ray-cpu].resources.cpu": 4},
    ),
    "worker too small": (
        stack(worker="resources: {cpu: 2}"),
        ("tasks", "never_fits"),
        {"jobs[ray-cpu].resources.cpu": 4},
    ),
    "part of a replica": (
        stack(group="max: 1, num_of_hosts: 4", nodes=4),
        ("pods", "part_of_replica"),
        {"ray_clusters[ray].pools[cpu].min": 1},
    ),
    "a worker of a RayJob": (
        stack(RAY_JOB, nodes=1, **OFF),
        ("scheduler", "no_room"),
        {"ray_clusters[ray].ray_job.submission_mode": "SidecarMode"},
    ),
    "the submitter": (
        stack(RAY_JOB, head="resources: {cpu: 2}", **OFF),
        ("scheduler", "no_room"),
        {"ray_clusters[ray].ray_job.submission_mode": "HTTPMode"},
    ),
}


@pytest.mark.parametrize(("text", "wanted", "fix"), WAITS.values(), ids=WAITS)
def test_a_wait_is_traced_to_its_layer_and_fixed(text, wanted, fix):
    run = run_of(text, {"duration": "30m"})
    explanation = ask(run, "2m")
    assert cause(explanation) == wanted
    assert fix in [each.set for each in fixes(run, explanation)]


def test_pods_that_are_stuck_matter_more_than_the_max_that_they_fill():
    run = run_of(stack(tasks="{name: work, count: 9, resources: {cpu: 4}, runtime: 10m}", nodes=1))
    explanation = ask(run, "2m")
    assert {each.code: each.count for each in explanation.answers} == {"no_room": 8, "worker_pending": 1, "pool_max": 7}
    assert cause(explanation) == ("scheduler", "no_room")


def test_a_queue_answers_for_its_pods_and_for_their_tasks():
    explanation = ask(run_of(stack(rest=YUNIKORN % 6, **IN_A)), "2m", "root.a", "queue")
    assert {(each.cluster, each.code) for each in explanation.answers} >= {("", "queue_max"), ("ray", "worker_pending")}
    assert cause(explanation) == ("scheduler", "queue_max")


def test_a_node_is_traced_to_its_idle_worker_and_both_timers_are_offered():
    run = run_of(COLD)
    explanation = ask(run, "17m", "vm-2", "node")
    assert cause(explanation) == ("workers", "idle_timer")
    assert "19m10s" in explanation.chain.lead
    assert [link.code for link in explanation.chain.links] == ["runs_pods", "idle_timer", "pod_exits", "node_goes"]
    paths = {path for fix in fixes(run, explanation) for path in fix.set}
    assert paths >= {"ray_clusters[ray].autoscaler.idle_timeout", "pools[vm].consolidate_after"}
    assert cause(ask(run, "21m", "vm-2", "node")) == ("autoscaler", "node_goes")
    assert cause(ask(run, "21m", "ray-cpu")) == ("workers", "worker_gone")


def test_a_task_that_consolidation_stopped_is_spared_by_either_setting():
    run = run_of(COLD, CONSOLIDATED)
    explanation = Explainer(run).job("work", run.end)
    assert cause(explanation) == ("autoscaler", "pod_lost")
    found = [fix.set for fix in fixes(run, explanation)]
    assert found == [{"jobs[ray-cpu].do_not_disrupt": True}, {"pools[vm].consolidation_policy": "WhenEmpty"}]
    assert not any(run_of(COLD, CONSOLIDATED | fix).summary()["evicted"] for fix in found)


def test_tasks_that_were_lost_with_the_head_name_the_job_that_preempted_it_and_who_would_lose():
    run = run_of(stack(others=intruder("head")))
    explanation = ask(run, "6m")
    assert explanation.chain.links[-1].about == (("job", "urgent-5m"),)
    (fix,) = fixes(run, explanation)
    assert fix.set == {"jobs[ray-head].priority": 100}
    assert "1 more pod is still pending" in fix.others


def test_the_pending_chart_counts_tasks_under_what_holds_their_workers_pods():
    reading = totals(read_waits(run_of(COLD).children["ray"])[186_000])
    assert {(wait.of, wait.code): tasks for wait, tasks in reading.items()} == {("workers", "node_booting"): 6}


def test_the_feed_tells_of_a_new_worker_once_and_names_its_cluster():
    (entry,) = (each for each in feed(run_of(COLD)) if each.time == 185_000)
    assert (entry.cluster, entry.pool, len(entry.events)) == ("ray", "ray/cpu", 2)


@pytest.mark.parametrize(
    ("tasks", "text", "renamed"),
    [
        ("name: work", "Node node-1 of pool cpu and the head node", "Worker node-1 of group cpu and the head"),
        ("name: node", "Jobs a and node wait for pool cpu", "Jobs a and node wait for group cpu"),
        ("name: big pool", "Jobs a and big pool wait for pool cpu", "Jobs a and big pool wait for group cpu"),
        ("name: work, label_selector: {pool: a}", "No node has pool=a", "No worker has pool=a"),
    ],
)
def test_a_ray_clusters_words_leave_names_alone(tasks, text, renamed):
    child = children_of(parse_scenario(stack(tasks=f"{{{tasks}}}")))["ray"]
    assert sparing_names(child.scenario)(text) == renamed


GANG = {"rest": "{scheduler: {kind: yunikorn}}", "head": "gang: true"}
FINDINGS = {
    "idle_timers_add_up": (COLD, {}, {"pools[vm].consolidate_after": "10s"}),
    "busy_worker_lost": (COLD, CONSOLIDATED, {"jobs[ray-cpu].do_not_disrupt": True}),
    "head_lost": (stack(others=intruder("head")), {}, {"jobs[ray-head].priority": 100}),
    "pending_waves": (stack(nodes=1), {}, {"ray_clusters[ray].pools[cpu].max": 1}),
    "gang_off": (stack(**GANG), {}, {"ray_clusters[ray].pools[cpu].min": 1}),
    "placeholder_too_small": (stack(group="min: 1", **GANG), {}, {"ray_clusters[ray].autoscaler.kind": "none"}),
    "offer_above_request": (stack(group="resources: {cpu: 8}"), {}, {"ray_clusters[ray].pools[cpu].resources.cpu": 4}),
    "cluster_kept": (stack("ray_job: {}"), {}, {"ray_clusters[ray].ray_job.shutdown_after_job_finishes": True}),
    "never_submitted": (stack(RAY_JOB, nodes=1, **OFF), {}, {"pools[vm].min": 2}),
    "worker_never_joined": (stack(worker="resources: {cpu: 6}"), {}, {"jobs[ray-cpu].resources.cpu": 4}),
    "never_fits": (stack(worker="resources: {cpu: 2}"), {}, {"jobs[ray-cpu].resources.cpu": 4}),
}


@pytest.mark.parametrize("code", FINDINGS)
def test_a_failure_between_the_layers_is_found_until_it_is_mended(code):
    text, settings, remedy = FINDINGS[code]
    assert code in [each.code for each in findings(run_of(text, settings))]
    assert code not in [each.code for each in findings(run_of(text, settings | remedy))]


def test_sweeps_offer_a_ray_clusters_settings_but_none_that_kuberay_decides_or_ignores():
    scenario, timeout = parse_scenario(COLD), "ray_clusters[ray].autoscaler.idle_timeout"
    offered = sweepable_settings(scenario)
    assert {timeout, "ray_clusters[ray].pools[cpu].max", "ray_clusters[ray].jobs[work].max_retries"} <= set(offered)
    assert "jobs[ray-cpu].count" not in offered
    off = {"ray_clusters[ray].autoscaler.kind": "none", timeout: "1m", "ray_clusters[ray].jobs[work].max_retries": 1}
    assert UnreadSettings(to_data(scenario)).paths(off) == (timeout,)
    pair = [scenario, with_settings(scenario, {timeout: "1m"})]
    assert [(each.path, each.values) for each in differing_settings(pair)] == [(timeout, ("3m", "1m"))]
    assert timeout in setting_labels(pair)


def test_tasks_can_be_cancelled_in_mid_run():
    run = run_of(stack(group="min: 1, num_of_hosts: 2"))
    assert list(jobs_to_cancel(run, 60_000)) == ["work", "ray-head"]
    assert sizes_at(run, 60_000) == {"ray-cpu": 1}
    after = simulate(act(run, 60_000, "actions", {"do": "cancel", "job": "work"}))
    assert after.snapshot()["jobs"]["work"]["cancelled"] == 2


def test_a_group_is_resized_in_mid_run_by_replicas():
    run = run_of(stack(group="initial: 1, num_of_hosts: 2", options="kind: none", nodes=4))
    after = simulate(act(run, 60_000, "actions", {"do": "resize", "job": "ray-cpu", "to": 2}))
    assert [after.snapshot(at)["jobs"]["ray-cpu"]["running"] for at in ("1m", "2m")] == [2, 4]
    assert sizes_at(after, 120_000) == {"ray-cpu": 2}


def test_a_cluster_that_is_suspended_in_mid_run_does_its_work_again_when_it_is_resumed():
    held = simulate(act(run_of(stack(rest="duration: 30m")), 60_000, "actions", {"do": "suspend", "job": "ray-head"}))
    assert [held.snapshot("5m")["jobs"][job]["running"] for job in ("ray-head", "ray-cpu", "work")] == [0, 0, 0]
    after = simulate(act(held, 300_000, "actions", {"do": "resume", "job": "ray-head"}))
    assert [after.snapshot(at)["jobs"]["work"]["completed"] for at in ("14m", "16m")] == [0, 2]


def test_a_lower_max_is_offered_where_kueue_cannot_admit_all_that_ray_asks_for():
    queues = "admission: {kind: kueue}\nscheduler: {queues: [{path: root.a, nominal_quota: {cpu: 10}}]}\nduration: 1h"
    tasks, pods = "{name: work, at: 1m, count: 4, resources: {cpu: 4}, runtime: 5m}", "queue: root.a, elastic: true"
    run = run_of(stack(tasks=tasks, group="max: 4", head=pods, worker=pods, rest=queues, nodes=4))
    found = fixes(run, Explainer(run).job("work", ticks(120)))
    assert {"ray_clusters[ray].pools[cpu].max": 2} in [fix.set for fix in found]


def test_the_command_gives_the_chain_as_json(tmp_path):
    (file := tmp_path / "cold.yaml").write_text(COLD)
    output = CliRunner().invoke(app, ["why", str(file), "--at", "4m", "--pool", "ray/cpu", "--no-fixes", "--json"])
    data = json.loads(output.stdout)
    assert [link["code"] for link in data["chain"]["links"] if link["is_cause"]] == ["node_booting"]
    assert [(each["ray_cluster"], each["nodes"]) for each in data["answers"]] == [("ray", ["ray/cpu-1", "ray/cpu-2"])]


def test_workers_that_wait_for_room_in_a_group_that_began_empty_are_not_said_never_to_fit():
    blocker = "{name: other, count: 2, resources: {cpu: 4}, label_selector: {role: worker}, runtime: forever}"
    run = simulate(parse_scenario(stack(tasks="{name: work, at: 1m}", others=blocker, rest="duration: 10m")))
    assert run.snapshot("10m")["jobs"]["ray-cpu"]["pending"] == 1
    assert "never_fits" not in {each.code for each in findings(run)}


def test_the_worst_cluster_comes_first_among_findings_of_a_kind():
    text = "scheduler: {kind: kube-scheduler}\npools: [{name: vm, resources: {cpu: 64}, min: 1}]\nray_clusters:\n"
    for size in range(1, 8):
        tasks = f"{{name: t{size}, count: {size}, resources: {{cpu: 99}}}}"
        text += f"- {{name: c{size}, jobs: [{tasks}]}}\n"
    text += "jobs:\n" + "".join(f"- {{name: c{size}-head, resources: {{cpu: 1}}}}\n" for size in range(1, 8))
    assert [each.job for each in findings(simulate(parse_scenario(text)))] == ["t7", "t6", "t5", "t4", "t3"]


def test_a_sweep_suggests_only_values_that_a_ray_cluster_can_have():
    found = sweepable_settings(parse_scenario(stack()))
    assert list(found["ray_clusters[ray].autoscaler.upscaling_speed"].values) == [1, 1000]
    assert "0s" not in found["ray_clusters[ray].autoscaler.interval"].values
    assert (
        "0s"
        in sweepable_settings(parse_scenario(stack(options="idle_timeout: 10s")))[
            "ray_clusters[ray].autoscaler.idle_timeout"
        ].values
    )


def test_the_head_is_not_counted_among_the_ready_workers():
    text = stack(tasks="{name: work, count: 12, runtime: 10m}", group="min: 2, max: 2", options="head: {cpu: 1}")
    assert "the head and 2 ready workers" in str(ask(run_of(text), "1m"))


def test_without_a_node_autoscaler_a_node_is_not_said_to_be_up_because_of_its_worker():
    assert cause(ask(run_of(stack()), "5m", "vm", "pool")) == ("autoscaler", "node_goes")


def test_a_node_that_is_drained_under_a_submitter_is_not_said_to_wait_until_it_is_empty():
    run = run_of("""
    duration: 30m
    autoscaler: {kind: cluster-autoscaler}
    scheduler: {kind: kube-scheduler}
    pools: [{name: vm, resources: {cpu: 8}, initial: 2}]
    ray_clusters: [{name: ray, ray_job: {}, jobs: [{name: work, runtime: 1h}]}]
    jobs: [{name: ray-head, resources: {cpu: 6}}]
    """)
    chain = ask(run, "5m", "vm-2", "node").chain
    assert "submitter" in chain.lead
    assert "0s" not in chain.lead
    assert "unneeded" in chain.links[-1].text


def test_workers_whose_pods_were_never_pending_are_not_said_to_come_in_waves():
    group, tasks = "min: 1, max: 2, initial: 2, num_of_hosts: 2", "{name: work, resources: {cpu: 4}, runtime: 5m}"
    run = run_of(stack(group=group, tasks=tasks, worker="grace_period: 90s", rest="duration: 30m", nodes=4))
    assert any("below its minimum" in entry.text for entry in feed(run))
    assert "pending_waves" not in [each.code for each in findings(run)]
