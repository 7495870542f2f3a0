"""Zones, DaemonSets, the placement rules, and the pods that keep a node."""

from collections import Counter

import pytest

from engine.analysis.answers import Explainer
from engine.simulation.events import NodeRemoved
from engine.systems.cluster_autoscaler.causes import DrainFailed
from tests.support import events_of, in_words, notes_on
from tests.systems.cluster_autoscaler.support import launched, launches, notes, removals, run

ZONE = "topology.kubernetes.io/zone"


def cluster(pools, jobs, rest="", duration="30m", **settings):
    head = f"duration: {duration}\nscheduler: {{kind: kube-scheduler}}\n"
    return run(f"{head}pools: [{pools}]\njobs: [{jobs}]\n{rest}", **settings)


def zonal(extra="", zones="abc"):
    return ", ".join(
        f"{{name: {zone}, resources: {{cpu: 4}}, zones: [{zone}], boot_time: 30{extra}}}" for zone in zones
    )


def sizes(result):
    return Counter(event.pool for event in launched(result))


def codes(explanation, question):
    return {answer.code for answer in explanation.answers if answer.question == question}


def test_a_scale_up_goes_to_one_group_unless_similar_groups_are_balanced():
    job = "{name: j, count: 7, resources: {cpu: 4}}"
    assert sorted(sizes(cluster(zonal(), job)).values()) == [7]
    result = cluster(zonal(), job, balance_similar_node_groups=True)
    assert sorted(sizes(result).values()) == [2, 2, 3]
    assert len({time for time, _, _ in launches(result)}) == 1


def test_balancing_fills_the_smallest_group_first_and_keeps_to_each_max():
    pools = f"{zonal(', initial: 3', 'a')}, {zonal(', max: 1', 'b')}, {zonal('', 'c')}"
    result = cluster(pools, "{name: j, count: 9, resources: {cpu: 4}}", balance_similar_node_groups=True)
    assert sizes(result) == {"a": 1, "b": 1, "c": 4}


def test_groups_that_differ_in_a_label_or_do_not_suit_the_pods_are_not_balanced():
    pools = f"{zonal(', labels: {team: x}', 'a')}, {zonal('', 'b')}"
    job = "{name: j, count: 4, resources: {cpu: 4}}"
    assert len(sizes(cluster(pools, job, balance_similar_node_groups=True))) == 1
    settings = {"balance_similar_node_groups": True, "balancing_ignore_label": "team"}
    assert sizes(cluster(pools, job, **settings)) == {"a": 2, "b": 2}
    assert sizes(cluster(pools, f"{job[:-1]}, label_selector: {{{ZONE}: b}}}}", **settings)) == {"b": 4}
    autoscaler = "autoscaler: {kind: cluster-autoscaler, balance_similar_node_groups: true}"
    assert any("team" in note for note in notes_on(f"pools: [{pools}]\n{autoscaler}"))


def test_pods_that_repel_each_other_get_a_node_each():
    result = cluster(zonal(zones="a"), "{name: j, count: 3, pod_anti_affinity: [{}]}")
    assert [count for _, _, count in launches(result)] == [3]
    assert not removals(result)
    assert "no_room_elsewhere" in codes(Explainer(result).node("a-1", 1_500_000), "still_up")


def test_a_spread_constraint_grows_the_group_of_each_zone():
    result = cluster(zonal(", initial: 1"), "{name: j, count: 9, resources: {cpu: 4}, topology_spread: [{}]}")
    assert sizes(result) == {"a": 2, "b": 2, "c": 2}


def test_no_node_is_added_that_a_spread_constraint_would_refuse():
    pools = f"{zonal(', initial: 1', 'a')}, {zonal(', initial: 1, max: 1', 'b')}"
    result = cluster(pools, "{name: j, count: 6, resources: {cpu: 4}, topology_spread: [{}]}")
    assert sizes(result) == {"a": 1}
    explanation = Explainer(result).job("j", 600_000)
    assert codes(explanation, "no_node") == {"template_refuses", "pool_max"}
    assert all(in_words(result, reason) for answer in explanation.answers for reason in answer.reasons)


@pytest.mark.parametrize(("per_zone", "zones"), [("false", []), ("true", ["b"])])
def test_one_group_across_zones_is_expected_to_add_a_node_in_the_zone_of_its_oldest(per_zone, zones):
    pool = f"{{name: p, resources: {{cpu: 4}}, zones: [a, b], initial: 1, min: 1, group_per_zone: {per_zone}}}"
    result = cluster(pool, f"{{name: j, label_selector: {{{ZONE}: b}}}}")
    assert [event.labels[ZONE] for event in launched(result)] == zones


AGENT = "{name: agent, controller: DaemonSet, resources: {cpu: %s}%s}"


@pytest.mark.parametrize(("agent", "nodes"), [(AGENT % (1, ""), 4), (AGENT % (1, ", label_selector: {a: b}"), 3)])
def test_a_template_node_runs_the_daemon_sets_that_select_it(agent, nodes):
    result = cluster(zonal(zones="a"), f"{agent}, {{name: j, count: 12}}", duration="5m")
    assert [count for _, _, count in launches(result)] == [nodes]


def test_a_pod_that_fits_only_without_the_daemon_sets_gets_no_node():
    result = cluster(zonal(zones="a"), f"{AGENT % (1, '')}, {{name: j, resources: {{cpu: 4}}}}")
    assert not launches(result)
    assert codes(Explainer(result).job("j", 60_000), "no_node") & {"template_refuses", "no_pool_fits"}


@pytest.mark.parametrize(("cores", "ignored", "removed"), [(1, False, 2), (3, False, 0), (3, True, 2)])
def test_daemon_sets_count_in_utilisation_unless_ignored_and_never_keep_a_node(cores, ignored, removed):
    result = cluster(zonal(", initial: 2", "a"), AGENT % (cores, ""), ignore_daemonsets_utilization=ignored)
    assert len(events_of(result, NodeRemoved)) == removed


def kept(fields, rest="", **settings):
    """Two nodes, of which only the one that runs the job is underused."""
    jobs = f"{{name: big, resources: {{cpu: 3}}, running_on: {{m: 1}}}}, {{name: j, running_on: {{n: 1}}, {fields}}}"
    pool = f"{{name: p, resources: {{cpu: 4}}, nodes: [{{name: m}}, {{name: n}}]{settings.pop('pool', '')}}}"
    return cluster(pool, jobs, rest, "2h", **settings)


@pytest.mark.parametrize(
    ("fields", "code", "flag"),
    [
        ("owned_by: nothing", "not_replicated", None),
        ("owned_by: custom", "not_replicated", "skip_nodes_with_custom_controller_pods"),
        ("local_storage: true", "local_storage", "skip_nodes_with_local_storage"),
        ("namespace: kube-system", "system_pod", "skip_nodes_with_system_pods"),
    ],
)
def test_some_pods_keep_their_node_unless_an_annotation_or_a_flag_frees_them(fields, code, flag):
    result = kept(fields, blocking_system_pod_timeout="never")
    assert not removals(result)
    (answer,) = (each for each in Explainer(result).node("n", 900_000).answers if each.code == code)
    assert " j" in in_words(result, answer.reasons[0])
    assert removals(kept(f"{fields}, marked_safe_to_evict: true")) == [(600, "p", 1)]
    assert flag is None or removals(kept(fields, **{flag: False})) == [(600, "p", 1)]


def test_a_system_pod_keeps_its_node_for_an_hour_unless_it_has_a_budget():
    assert removals(kept("namespace: kube-system")) == [(4200, "p", 1)]
    assert removals(kept("namespace: kube-system, pod_age: 50m")) == [(1200, "p", 1)]
    assert removals(kept("namespace: kube-system, max_unavailable: 1")) == [(600, "p", 1)]


def test_a_node_with_the_annotation_is_never_removed():
    result = kept("count: 1", pool=", scale_down_disabled: [n]")
    assert not removals(result)
    assert "scale_down_disabled" in codes(Explainer(result).node("n", 900_000), "still_up")


def test_unneeded_nodes_share_a_budget():
    job = "{name: web, controller: Deployment, count: 6, labels: {app: web}, resources: {cpu: 100m}}"
    budget = "disruption_budgets: [{name: web, selector: app=web, max_unavailable: 2}]"
    result = cluster(zonal(", initial: 6", "a"), job, budget, "15m")
    assert len(events_of(result, NodeRemoved)) == 2
    assert "pod_budget" in codes(Explainer(result).node("a-4", 300_000), "still_up")


@pytest.mark.parametrize(("startup", "failures", "removed_at"), [(20, 0, [640]), (100, 1, [])])
def test_a_drain_goes_as_fast_as_the_budget_allows_and_fails_after_two_minutes(startup, failures, removed_at):
    web = f"controller: Deployment, count: 4, resources: {{cpu: 100m}}, max_unavailable: 1, startup_time: {startup}"
    jobs = (
        f"{{name: big, resources: {{cpu: 3}}, running_on: {{m: 1}}}}, {{name: web, running_on: {{n: 3, m: 1}}, {web}}}"
    )
    result = cluster("{name: p, resources: {cpu: 4}, nodes: [{name: m}, {name: n}]}", jobs, duration="20m")
    assert len(notes(result, DrainFailed)) == failures
    assert [time for time, _, _ in removals(result)] == removed_at


def test_listed_nodes_with_machines_of_their_own_count_towards_their_group():
    pool = "{name: p, resources: {cpu: 4}, min: 1, max: 3, nodes: [{name: m, resources: {cpu: 2}}, {name: n}]}"
    result = cluster(pool, "{name: j, count: 20, runtime: 1m}", duration="1h")
    assert (sizes(result), len(events_of(result, NodeRemoved))) == ({"p": 1}, 2)
