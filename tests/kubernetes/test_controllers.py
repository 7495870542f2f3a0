"""Deployments, StatefulSets, Jobs and DaemonSets, under every scheduler of pods."""

import json

import pytest

from engine.analysis.answers import Explainer
from engine.analysis.feed import feed
from engine.analysis.figures import figures
from engine.kubernetes.daemon_sets import DaemonSets
from engine.notation.errors import ScenarioError
from engine.run import build
from engine.scenario.storing.files import parse_scenario
from engine.simulation.events import AskEnded, AskPlaced, NodeRemoved
from tests.importing.support import imported
from tests.support import Mentions, events_of, run_checked, seconds

TWO_NODES = "pools: [{name: p, resources: {cpu: 4}, initial: 2, boot_time: 10s}]"
DRAIN_SECOND = "{at: 10s, do: scale, pool: p, to: 1}"


@pytest.fixture(params=["yunikorn", "kube-scheduler"])
def play(request):
    def run(jobs, actions="", rest=TWO_NODES):
        return run_checked(f"scheduler: {{kind: {request.param}}}\njobs: [{jobs}]\nactions: [{actions}]\n{rest}")

    return run


def counts(run, job, at):
    tally = run.snapshot(at)["jobs"][job]
    return tally["running"], tally["pending"]


def starts(run, job):
    return seconds(events_of(run, AskPlaced, job=job))


def codes(run, job, at):
    return {answer.code: answer.count for answer in Explainer(run).job(job, at * 1000).answers}


@pytest.mark.parametrize(("controller", "replaced_at"), [("Deployment", 10), ("StatefulSet", 40), ("null", 40)])
def test_only_a_deployment_replaces_a_pod_that_is_still_terminating(play, controller, replaced_at):
    job = f"{{name: j, controller: {controller}, count: 2, grace_period: 30s, running_on: {{p-1: 1, p-2: 1}}}}"
    assert starts(play(job, DRAIN_SECOND), "j") == [0, 0, replaced_at]


def test_scaling_down_takes_pending_pods_and_then_those_of_the_most_crowded_node(play):
    job = "{name: j, controller: Deployment, count: 6, resources: {cpu: 1}, running_on: {p-1: 1, p-2: 3}}"
    full = "{name: other, count: 4, running_on: {p-1: 3, p-2: 1}}"
    run = play(f"{job}, {full}", "{at: 5s, do: resize, job: j, to: 1}")
    assert [event.node for event in events_of(run, AskEnded)] == [None, None, "p-2", "p-2", "p-2"]
    assert figures(run)["undone"] == 0


def test_a_resize_before_the_job_arrives_sets_its_first_size(play):
    run = play("{name: j, controller: Deployment, at: 10s}", "{at: 5s, do: resize, job: j, to: 3}")
    assert starts(run, "j") == [10, 10, 10]


@pytest.mark.parametrize("controller", ["Deployment", "null"])
def test_a_graceful_deletion_holds_the_room_and_replaces_nothing(play, controller):
    jobs = f"{{name: old, controller: {controller}, count: 9, grace_period: 30s}}, {{name: new, at: 6s}}"
    run = play(jobs, "{at: 5s, do: cancel, job: old, graceful: true}")
    assert (counts(run, "old", 34), counts(run, "old", 35), starts(run, "new")) == ((8, 0), (0, 0), [35])


@pytest.mark.parametrize(
    ("policy", "started", "ended"), [("OrderedReady", [0, 5, 10], [70, 80]), ("Parallel", [0, 0, 0], [70, 70])]
)
def test_a_stateful_set_starts_and_stops_in_order_unless_it_is_parallel(play, policy, started, ended):
    job = f"controller: StatefulSet, count: 3, startup_time: 5s, grace_period: 10s, pod_management_policy: {policy}"
    run = play(f"{{name: db, {job}}}", "{at: 1m, do: resize, job: db, to: 1}")
    assert (starts(run, "db"), seconds(events_of(run, AskEnded))) == (started, ended)
    assert [event.ask for event in events_of(run, AskEnded)] == [2, 1]
    assert codes(run, "db", 1) == ({"waits_for_ordinal": 2} if policy == "OrderedReady" else {})


def test_an_ordinal_is_used_again_only_once_its_pod_has_gone(play):
    resizes = "{at: 5s, do: resize, job: db, to: 1}, {at: 6s, do: resize, job: db, to: 2}"
    run = play("{name: db, controller: StatefulSet, count: 2, grace_period: 10s}", resizes)
    assert starts(run, "db") == [0, 0, 15]


def test_a_job_runs_in_waves_and_is_one_submission(play):
    run = play("{name: j, controller: Job, count: 3, completions: 7, runtime: 9s}")
    assert starts(run, "j") == [0, 0, 0, 10, 10, 10, 20]
    assert (figures(run)["turnaround_mean"], figures(run)["undone"]) == (29, 0)


def test_completions_that_no_pod_has_been_made_for_are_unfinished(play):
    run = play("{name: j, controller: Job, completions: 7, runtime: 9s}", rest=f"{TWO_NODES}\nduration: 15s")
    assert figures(run)["unfinished"] == 6


@pytest.mark.parametrize(("policy", "replaced_at"), [("null", 20), ("Count", 50), ("Ignore", 50)])
def test_a_job_backs_off_from_when_its_pod_fails(play, policy, replaced_at):
    job = f"controller: Job, count: 2, grace_period: 30s, pod_failure_policy: {policy}, running_on: {{p-1: 1, p-2: 1}}"
    run = play(f"{{name: j, {job}}}", DRAIN_SECOND)
    assert (starts(run, "j"), codes(run, "j", replaced_at - 1)) == ([0, 0, replaced_at], {"job_backoff": 1})


@pytest.mark.parametrize(
    ("settings", "running"),
    [("backoff_limit: 0", 0), ("pod_failure_policy: FailJob", 0), ("backoff_limit: 0, pod_failure_policy: Ignore", 2)],
)
def test_a_job_that_fails_stops_its_other_pods(play, settings, running):
    job = f"controller: Job, count: 2, completions: 5, runtime: 1h, running_on: {{p-1: 1, p-2: 1}}, {settings}"
    run = play(f"{{name: j, {job}}}", DRAIN_SECOND, f"{TWO_NODES}\nduration: 1m")
    assert (counts(run, "j", 60), figures(run)["dropped"]) == ((running, 0), 0 if running else 5)
    assert ("Job j failed" in Explainer(run).job("j", 60_000).headline) == (not running)


def test_a_pod_that_is_told_to_stop_does_not_finish_in_its_grace_period(play):
    job = "{name: j, controller: Job, count: 2, runtime: 15s, grace_period: 30s, running_on: {p-1: 1, p-2: 1}}"
    summary = play(job, DRAIN_SECOND).summary()
    assert (summary["completed"], summary["evicted"]) == (2, 1)


def test_suspending_a_job_stops_its_pods_without_a_failure_and_keeps_its_checkpoints(play):
    job = "{name: j, controller: Job, suspend: true, backoff_limit: 0, runtime: 1m, checkpoint_every: 10s}"
    run = play(job, "{at: 5s, do: resume, job: j}, {at: 30s, do: suspend, job: j}, {at: 50s, do: resume, job: j}")
    assert (starts(run, "j"), run.duration, codes(run, "j", 40)) == ([5, 50], 90, {"suspended": 1})


def test_a_pod_holds_its_room_through_its_startup_time_and_works_afterwards(play):
    run = play("{name: j, count: 3, resources: {cpu: 4}, startup_time: 20s, runtime: 10s}")
    assert (counts(run, "j", 5), starts(run, "j"), run.duration) == ((2, 1), [0, 0, 30], 60)


def test_a_stuck_pod_holds_its_room_but_is_pending(play):
    run = play("{name: j, count: 2, resources: {cpu: 4}, runtime: 5s, stuck: ErrImagePull}, {name: next, at: 1s}")
    assert (counts(run, "j", 1), counts(run, "next", 1), codes(run, "j", 1)) == ((0, 2), (0, 1), {"stuck": 2})
    assert run.snapshot()["queues"]["root"]["allocated"]["cpu"] == 8
    assert Explainer(run).job("j", 0).answers[0].text == Mentions("ErrImagePull")


def test_a_node_name_bypasses_taints_but_the_kubelet_rejects_what_does_not_fit(play):
    pod = "node_name: p-2, resources: {cpu: 3}"
    jobs = f"""{{name: first, {pod}, runtime: 1m}}, {{name: bare, {pod}, on_preempt: drop}},
        {{name: web, {pod}, controller: Deployment}}, {{name: lost, node_name: nowhere}}"""
    run = play(jobs, rest="pools: [{name: p, resources: {cpu: 4}, initial: 2, taints: [special]}]")
    assert [(each.job, each.node, each.time) for each in events_of(run, AskPlaced)] == [
        ("first", "p-2", 0),
        ("web", "p-2", 60_000),
    ]
    assert run.snapshot()["jobs"]["bare"]["rejected"] == 1
    assert codes(run, "web", 1) == codes(run, "lost", 1) == {"node_name": 1}


def test_running_pods_are_on_their_nodes_first_whatever_the_rules_say(play):
    jobs = """{name: new, count: 4, priority: 0}, {name: gpu, resources: {cpu: 1, gpu: 8}, running_on: {a: 1}},
        {name: old, count: 2, label_selector: {x: y}, startup_time: 1h, runtime: 1m, running_on: {a: 1, b: 1}}"""
    run = play(jobs, rest="pools: [{name: p, resources: {cpu: 4}, nodes: [{name: a}, {name: b, unschedulable: true}]}]")
    assert [node["jobs"] for node in run.ready_nodes(0)] == [{"gpu": 1, "old": 1, "new": 2}, {"old": 1}]
    assert run.duration == 60


def test_a_daemon_set_follows_the_nodes_that_it_selects_and_starts_before_other_work(play):
    jobs = "{name: d, controller: DaemonSet, label_selector: {kind: a}}, {name: w, count: 9, label_selector: {kind: a}}"
    pools = """pools:
      - {name: p, resources: {cpu: 4}, initial: 1, labels: {kind: a}, boot_time: 10s}
      - {name: q, resources: {cpu: 4}, initial: 1}"""
    run = play(jobs, "{at: 5s, do: scale, pool: p, to: 2}, {at: 1m, do: fail_node, node: p-1}", pools)
    assert [(event.node, event.time) for event in events_of(run, AskPlaced, job="d")] == [("p-1", 0), ("p-2", 15_000)]
    assert (counts(run, "w", 20), counts(run, "d", 60), run.snapshot()["jobs"]["d"]["evicted"]) == ((6, 3), (1, 0), 0)


@pytest.mark.parametrize("autoscaler", ["cluster-autoscaler", "karpenter", "ray"])
def test_daemon_sets_neither_keep_a_node_nor_ask_for_one(play, autoscaler):
    jobs = """{name: d, controller: DaemonSet, startup_time: 9h}, {name: w, runtime: 5m},
        {name: huge, controller: DaemonSet, resources: {cpu: 0.1, memory: 1Ti}, at: 3m}"""
    pools = "pools: [{name: p, resources: {cpu: 4, memory: 8Gi}, max: 5, price_per_hour: 1}]"
    run = play(jobs, rest=f"{pools}\nautoscaler: {{kind: {autoscaler}}}")
    assert (len(events_of(run, NodeRemoved)), run.summary()["completed"], run.summary()["pending"]) == (1, 1, 0)
    assert run.duration < 3600
    assert figures(run)["idle_cost"] == pytest.approx(run.summary()["cost"] - 300 / 3600)


def test_a_daemon_sets_pod_waits_for_its_own_node_or_preempts_there(play):
    full = "{name: w, count: 4, priority: 5, running_on: {p-1: 4}}"
    waits = play(f"{full}, {{name: d, controller: DaemonSet}}")
    assert (counts(waits, "d", 0), Explainer(waits).job("d", 0).answers[0].count) == ((1, 1), 1)
    preempts = play(f"{full}, {{name: d, controller: DaemonSet, priority: 9}}")
    assert ([node["jobs"]["d"] for node in preempts.ready_nodes(60)], preempts.summary()["preempted"]) == ([1, 1], 1)


def test_the_autoscalers_learn_which_daemon_sets_a_new_node_would_run():
    simulation = build(
        parse_scenario("""jobs:
          - {name: all, controller: DaemonSet, tolerations: ['*']}
          - {name: gpu, controller: DaemonSet, node_affinity: [{selector: gpu}], resources: {cpu: 2}}
          - {name: later, controller: DaemonSet, at: 1h}""")
    )
    simulation.step()
    daemon_sets = DaemonSets(simulation.root.cluster)

    def names(labels, taints):
        return [job.spec.name for job in daemon_sets.on_new_node(labels, taints)]

    assert names({"gpu": "a"}, ["node.kubernetes.io/disk-pressure"]) == ["all", "gpu"]
    assert names({"gpu": "a"}, ["team=ml"]) == names({}, []) == ["all"]


def test_the_feed_tells_a_backoff(play):
    run = play("{name: j, controller: Job, count: 2, grace_period: 5s, running_on: {p-1: 1, p-2: 1}}", DRAIN_SECOND)
    assert Mentions("already running", "terminating", "5s", "20s", "backing off") == " ".join(e.text for e in feed(run))


@pytest.mark.parametrize(
    ("job", "action", "facts"),
    [
        ("controller: DaemonSet, runtime: 1m", "", ("runtime", "forever")),
        ("controller: DaemonSet, node_name: p-1", "", ("node_name",)),
        ("running_on: {p-3: 1}", "", ("running_on", "p-3")),
        ("running_on: {p-1: 2}", "", ("count", "2")),
        ("running_on: {p-1: 1}, at: 5s", "", ("at", "0s")),
        ("controller: Job, stops_as_a_whole: true, completions: 2", "", ("completions", "1")),
        ("controller: Job, completions: 1999999, repeat: {every: 1s, times: 2}", "", ("limit",)),
        ("count: 1", "{at: 1s, do: resize, job: j, to: 2}", ("Deployment",)),
        ("controller: Deployment", "{at: 1s, do: suspend, job: j}", ("suspend", "Job")),
        ("controller: Deployment, count: 9", "{at: 1s, do: resize, job: k, to: 2}", ("k",)),
    ],
)
def test_settings_that_kubernetes_has_no_meaning_for_are_refused(job, action, facts):
    with pytest.raises(ScenarioError) as refusal:
        parse_scenario(f"{TWO_NODES}\njobs: [{{name: j, {job}}}]\nactions: [{action}]")
    assert all(fact in str(refusal.value) for fact in facts)


def test_the_allocations_that_yunikorn_reports_stay_on_their_nodes():
    nodes = [{"nodeID": name, "capacity": {"vcore": 8000}} for name in ("a", "b")]
    pods = [{"allocationKey": key, "nodeId": "b", "resource": {"vcore": 1000}} for key in "xy"]
    application = {"applicationID": "app", "queueName": "root.a", "allocations": pods}
    run = run_checked(imported(json.dumps(nodes), json.dumps([application])).scenario)
    assert [node["jobs"] for node in run.ready_nodes(0)] == [{}, {"app": 2}]
