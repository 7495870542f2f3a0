"""ResourceQuotas, PodDisruptionBudgets, and figures by namespace."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.analysis.answers import Explainer
from engine.analysis.comparing import Comparison, Result
from engine.analysis.comparing.tables import figure_tables
from engine.analysis.feed import feed
from engine.analysis.figures import figures
from engine.analysis.timelines import Timelines
from engine.charts.queues import use_chart
from engine.kubernetes.budgets import DisruptionBudgets
from engine.kubernetes.controllers.retries import RetryQueue
from engine.run import build
from engine.scenario.storing.files import parse_scenario
from engine.simulation.events import AskPlaced, NodeLaunched
from tests.importing.support import imported
from tests.kubernetes.manifests.support import container, node, read, thing, workload
from tests.support import Mentions, events_of, run_checked, seconds

CLUSTER = "scheduler: {kind: kube-scheduler}\npools: [{name: p, resources: {cpu: 8}, initial: 1, price_per_hour: 8}]"


def with_quota(jobs, quota="hard: {cpu: 2}", cluster=CLUSTER):
    return run_checked(f"{cluster}\nresource_quotas: [{{name: q, {quota}}}]\njobs: [{jobs}]")


def answers(run, job, at=0):
    return {answer.code: answer for answer in Explainer(run).job(job, at * 1000).answers}


@pytest.mark.parametrize("autoscaler", ["cluster-autoscaler", "karpenter"])
def test_refused_pods_are_pending_and_buy_no_node(autoscaler):
    cluster = f"autoscaler: {{kind: {autoscaler}}}\npools: [{{name: p, resources: {{cpu: 1}}, max: 9}}]"
    run = with_quota("{name: j, count: 5}, {name: outside, namespace: other}", cluster=cluster)
    assert (len(events_of(run, NodeLaunched)), run.summary()["pending"]) == (3, 3)
    (answer,) = answers(run, "j", 600).values()
    assert (answer.code, answer.count, answer.text) == ("resource_quota", 3, Mentions("default/q", "requests.cpu", "2"))


@pytest.mark.parametrize(
    ("controller", "freed_at", "started_at"),
    [("Deployment", 45, 81.915), ("Deployment", 5000, 5310.715), ("Job", 45, 63), ("Job", 200, 243)],
)
def test_a_controller_takes_freed_quota_only_at_its_next_retry(controller, freed_at, started_at):
    run = with_quota(f"{{name: first, count: 2, runtime: {freed_at}}}, {{name: j, controller: {controller}}}")
    assert seconds(events_of(run, AskPlaced, job="j")) == [started_at]
    assert answers(run, "j", freed_at)["quota_retry"].reason.at == started_at


def test_workloads_that_were_refused_together_retry_together():
    run = with_quota("{name: first, count: 2, runtime: 45}, {name: a, controller: Job}, {name: b, controller: Job}")
    assert seconds(events_of(run, AskPlaced)) == [0, 0, 63, 63]


@pytest.mark.parametrize(
    ("spec", "defaults", "is_refused"),
    [
        ({"containers": [container(), {"name": "proxy"}]}, {}, True),
        ({"initContainers": [{"name": "setup"}]}, {}, True),
        ({"initContainers": [{"name": "setup"}]}, {"cpu": 1}, False),
        ({"initContainers": [{"name": "setup"}], "resources": {"requests": {"cpu": 1}}}, {}, False),
    ],
)
def test_a_quota_refuses_a_pod_if_any_container_omits_a_request(spec, defaults, is_refused):
    quota = thing("ResourceQuota", "q", spec={"hard": {"requests.cpu": 4}})
    limit_range = thing("LimitRange", "l", spec={"limits": [{"type": "Container", "defaultRequest": defaults}]})
    run = run_checked(read(node("a"), quota, limit_range, workload(**spec)).scenario)
    assert list(answers(run, "web")) == (["resource_quota"] if is_refused else [])


def test_a_bare_pod_is_not_tried_again():
    run = with_quota("{name: first, count: 2, runtime: 45}, {name: j, on_preempt: drop}")
    assert (run.summary()["pending"], list(answers(run, "j", 45))) == (1, ["resource_quota"])


@pytest.mark.parametrize(
    ("quota", "job", "running"),
    [
        ("hard: {pods: 3}", "resources: {}", 3),
        ("hard: {memory: 1Gi}", "resources: {cpu: 1}", 0),
        ("hard: {cpu: 0, gpu: 0}", "resources: {cpu: 0}", 5),
        ("limits: {cpu: 4}", "limits: {cpu: 2}", 2),
        ("limits: {cpu: 4}", "resources: {cpu: 1}", 0),
        ("hard: {cpu: 2}", "running_on: {p-1: 4}", 4),
    ],
)
def test_what_a_quota_counts(quota, job, running):
    assert with_quota(f"{{name: j, count: 5, {job}}}", quota).summary()["running"] == running


@given(st.lists(st.integers(0, 40), min_size=1, max_size=5), st.lists(st.integers(0, 300), max_size=5))
def test_the_retry_queue_agrees_with_playing_every_retry(refusals, later):
    queue, tries = RetryQueue(1, 12), set()
    for number, time in enumerate(sorted(refusals)):
        queue.add(number, time)
        for failures in range(60):
            time += min(2**failures, 12)
            tries.add((time, number))
    for now in sorted(max(refusals) + each for each in later):
        assert queue.first_from(now) == min(each for each in tries if each[0] >= now)
        assert queue.next_try(0, now) == min(time for time, number in tries if time > now and not number)


def allowance(budgets, jobs):
    simulation = build(parse_scenario(f"{CLUSTER}\ndisruption_budgets: [{budgets}]\njobs: [{jobs}]"))
    simulation.step()
    cluster = simulation.root.cluster
    return DisruptionBudgets(cluster).allowance(), [ask for node in cluster.nodes() for ask in node.asks]


WEB = "labels: {app: web}, controller: Deployment"


@pytest.mark.parametrize(
    ("limit", "second", "evicted"),
    [
        ("min_available: 3", WEB, 2),
        ("min_available: 50%", WEB, 2),
        ("max_unavailable: 30%", WEB, 2),
        ("max_unavailable: 3", f"{WEB}, resources: {{cpu: 99}}", 1),
        ("min_available: 2", f"{WEB}, startup_time: 1m", 3),
        ("min_available: 3", f"{WEB}, namespace: other", 2),
        ("max_unavailable: 3", "labels: {app: web}, controller: Job", 0),
        ("min_available: 4", "labels: {app: web}, controller: Job", 1),
    ],
)
def test_a_budget_spans_the_jobs_that_it_selects(limit, second, evicted):
    budget = f"{{name: b, selector: app=web, {limit}}}"
    allowed, asks = allowance(budget, f"{{name: a, count: 3, {WEB}}}, {{name: b, count: 2, {second}}}")
    assert sum(allowed.evict(ask) is None for ask in asks) == evicted


def test_preemption_starts_afresh_and_finds_the_pods_past_the_allowance():
    allowed, asks = allowance("", "{name: a, count: 3, max_unavailable: 1}")
    assert allowed.violating(asks) == allowed.violating(asks) == set(asks[1:])


def test_a_budget_with_an_empty_selector_stops_evictions_but_steers_no_preemption():
    allowed, asks = allowance("{name: b, selector: '*', min_available: 1}", f"{{name: a, {WEB}}}")
    assert allowed.evict(asks[0])
    assert not allowed.violating(asks)


def test_a_pod_with_two_budgets_is_never_evicted():
    budgets = "{name: x, selector: '*', min_available: 0}, {name: y, selector: app, min_available: 0}"
    allowed, (ask,) = allowance(budgets, f"{{name: a, {WEB}}}")
    assert allowed.reason(ask, allowed.evict(ask)).names == ("x", "y")


def test_with_no_queues_figures_charts_and_tables_go_by_namespace():
    run = run_checked(f"{CLUSTER}\nduration: 1h\njobs: [{{name: a, namespace: ml, count: 3}}, {{name: b}}]")
    assert {name: each["cost"] for name, each in figures(run)["namespaces"].items()} == {"default": 2, "ml": 6}
    assert run.snapshot()["namespaces"]["ml"]["running"] == run.snapshot()["queues"]["root.ml"]["running"] == 3
    assert [key.label for key in use_chart(Timelines(run), "cpu").keys] == ["default", "ml", "capacity"]
    assert feed(run)[1].text == Mentions("a", "namespace ml")
    costs = figure_tables(Comparison([Result.of(run)]), "cpu")[1]
    assert (costs.header[0].text, [row.group for row in costs.rows][:2]) == ("Namespace", ["default", "ml"])


def test_a_job_in_a_queue_keeps_the_figures_by_queue():
    run = run_checked(f"{CLUSTER}\njobs: [{{name: a, namespace: ml, queue: root.a}}]")
    assert ("namespaces" in run.snapshot(), list(run.snapshot()["queues"])) == (False, ["root", "root.a"])


@pytest.mark.parametrize(("second", "running"), [("resources: {limits: {cpu: 1}}", 2), ("image: app", 0)])
def test_an_imported_quota_bounds_the_sum_of_the_containers_limits(second, running):
    scenario = imported(f"""
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec:
  replicas: 5
  template:
    spec: {{containers: [{{name: a, resources: {{limits: {{cpu: 2}}}}}}, {{name: b, {second}}}]}}
---
{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q}}, spec: {{hard: {{limits.cpu: 7}}}}}}
---
{{apiVersion: v1, kind: Node, metadata: {{name: n}}, status: {{allocatable: {{cpu: 8, memory: 8Gi, pods: 9}}}}}}
""").scenario
    assert run_checked(scenario).summary()["running"] == running
