import re

import pytest

import engine
from engine.analysis.acting import act, sizes_at, treatment_of
from engine.analysis.comparing.settings import differing_settings
from engine.analysis.sweeps.sweepable_settings import sweepable_settings
from engine.notation.errors import ScenarioError
from engine.registry import autoscalers, schedulers
from engine.scenario.editing.edits import entry_at, with_entry, with_values
from engine.scenario.editing.labels_in_use import labels_left_behind
from engine.scenario.editing.new_entries import copy_of_node, new_action, new_entry_in
from engine.scenario.editing.paths import get_setting, with_settings
from engine.scenario.editing.removing import without_entry
from engine.scenario.editing.setting_words import describe_change
from engine.scenario.editing.switching import switched
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.forms.action_form import available_actions
from engine.scenario.forms.input_text import read_pairs
from engine.scenario.forms.summaries import job_rows
from engine.scenario.model.pods import RULE_LISTS
from engine.scenario.storing.files import dump_scenario
from tests.scenario.kubernetes_cluster import CLUSTER

NODES = ("pools", 1, "nodes")
CHANGES = {
    "jobs[web].topology_spread[0].max_skew": (2, "max skew of topology spread constraint 1 of job web from 1 to 2"),
    "jobs[web].running_on.n1": (2, "pods already on n1 of job web from 1 to 2"),
    "jobs[web].startup_time": ("30s", "start-up time of job web from 0s to 30s"),
    "jobs[report].node_affinity[0].selector": ("disk=hdd", "node affinity term 1 of job report from disk=ssd"),
    "pools[main].nodes[n1].unschedulable": (True, "of node n1 of pool main from off to on"),
    "pools[main].nodes[n1].resources.cpu": (4, "allocatable CPU of node n1"),
    "disruption_budgets[web].min_available": ("2", "budget web from 3 to 2"),
    "resource_quotas[shop].hard.gpu": (8, "GPU limit of resource quota shop from no limit to 8"),
}


@pytest.mark.parametrize("path", CHANGES)
def test_a_path_sets_the_value_and_is_named_in_words_and_in_a_comparison(path):
    value, words = CHANGES[path]
    changed = with_settings(CLUSTER, {path: value})
    assert get_setting(changed, path) == value
    assert words in describe_change(CLUSTER, {path: value})
    assert [each.path for each in differing_settings([CLUSTER, changed])] == [path]


def test_null_removes_a_rule_or_a_nodes_running_pods():
    changed = with_settings(CLUSTER, {"jobs[web].topology_spread[0]": None, "jobs[web].running_on.n1": None})
    assert (changed.jobs[0].topology_spread, changed.jobs[0].running_on) == ((), {})


def test_a_sweep_offers_rules_budgets_and_quotas_and_only_the_controllers_own_settings():
    offered = sweepable_settings(CLUSTER)
    for path in [
        "jobs[web].topology_spread[0].max_skew",
        "disruption_budgets[web].min_available",
        "resource_quotas[shop].hard.cpu",
    ]:
        assert all(with_settings(CLUSTER, {path: value}) for value in offered[path].values)
    assert ("jobs[report].backoff_limit" in offered, "jobs[web].backoff_limit" in offered) == (True, False)


def test_two_nodes_can_swap_names_and_all_that_names_them_follows():
    swapped = with_values(CLUSTER, {(*NODES, 0, "name"): "n2", (*NODES, 1, "name"): "n1"})
    assert swapped.jobs[0].running_on == {"n2": 1}
    assert swapped.jobs[1].node_affinity[1].selector == "metadata.name in (n1,spare-1)"
    assert (swapped.actions[0].node, swapped.sliders[0].path) == ("n1", "pools[main].nodes[n2].labels.disk")


def test_renaming_a_pool_renames_its_numbered_nodes_and_not_its_named_ones():
    renamed = with_values(CLUSTER, {("pools", 0, "name"): "extra", ("pools", 1, "name"): "core"})
    assert renamed.jobs[1].node_affinity[1].selector == "metadata.name in (n2,extra-1)"
    assert (renamed.actions[2].node, renamed.sliders[0].path) == ("main-9", "pools[core].nodes[n1].labels.disk")


def test_a_name_that_a_selector_cannot_hold_is_refused():
    with pytest.raises(ScenarioError, match="node affinity of job report"):
        with_values(CLUSTER, {(*NODES, 1, "name"): "n,2"})


@pytest.mark.parametrize(
    ("address", "users"),
    [
        ((*NODES, 0), "job web.*slider"),
        ((*NODES, 1), "fail_node.*job report"),
        (("pools", 0), "job report"),
        (("pools", 1), "fail_node.*job web"),
        (("jobs", 0), "resize"),
    ],
)
def test_what_is_still_named_cannot_be_removed(address, users):
    with pytest.raises(ScenarioError, match=users):
        without_entry(CLUSTER, address)


def test_a_slider_follows_a_renamed_budget():
    slider = {"path": "disruption_budgets[web].min_available", "label": "Kept", "values": [1, 2]}
    renamed = with_values(with_entry(CLUSTER, ("sliders",), slider), {("disruption_budgets", 0, "name"): "Front"})
    assert renamed.sliders[1].path == "disruption_budgets[Front].min_available"


def test_rules_are_named_when_their_label_is_taken_off_its_last_pod_or_node():
    changed = with_settings(CLUSTER, {"jobs[web].labels.app": "front", "pools[main].nodes[n2].labels.rack": None})
    of_nodes, of_pods = labels_left_behind(CLUSTER, changed)
    assert re.search("rack.*job web", of_nodes)
    assert re.search("app=web.*budget web", of_pods)
    assert labels_left_behind(CLUSTER, with_settings(CLUSTER, {"jobs[web].labels.contact": None})) == []


@pytest.mark.parametrize(
    "address",
    [
        *(("jobs", 1, name) for name in RULE_LISTS),
        *(("scheduler", name) for name in ("profiles", "default_constraints")),
        NODES,
        ("disruption_budgets",),
        ("resource_quotas",),
    ],
    ids=lambda address: address[-1],
)
def test_every_list_takes_a_new_entry_and_gives_it_up_again(address):
    longer = with_entry(CLUSTER, address, new_entry_in(CLUSTER, address))
    length = len(entry_at(longer, address))
    assert longer != CLUSTER == without_entry(longer, (*address, length - 1))


def test_a_pool_that_starts_with_just_its_named_nodes_grows_and_shrinks_with_them():
    exact = with_settings(CLUSTER, {"pools[main].initial": 3})
    longer = with_entry(exact, NODES, copy_of_node(exact, exact.pools[1].nodes[0]))
    assert longer.pools[1].initial == 4
    assert without_entry(longer, (*NODES, 3)) == exact


def test_a_new_action_is_aimed_at_something_that_can_take_it():
    actions = {verb: new_action(CLUSTER, verb) for verb in available_actions(CLUSTER)}
    assert all(with_entry(CLUSTER, ("actions",), action) for action in actions.values())
    assert (actions["suspend"]["job"], actions["resize"]["to"], actions["fail_node"]["node"]) == ("report", 4, "n1")
    assert "suspend" not in available_actions(without_entry(CLUSTER, ("jobs", 1)))


@pytest.mark.parametrize(
    ("path", "kind"),
    [*(("scheduler.kind", kind) for kind in schedulers()), *(("autoscaler.kind", kind) for kind in autoscalers())],
)
def test_switching_to_any_system_runs_and_switching_back_gives_the_same_scenario(path, kind):
    there = switched(CLUSTER, path, kind).scenario
    engine.simulate(there)
    assert switched(engine.parse_scenario(dump_scenario(there)), path, get_setting(CLUSTER, path)).scenario == CLUSTER


def test_a_switch_to_rays_scheduler_says_what_it_sets_aside_and_what_it_does_not_read():
    switch = switched(CLUSTER, "scheduler.kind", "ray")
    assert [(pool.nodes, pool.zones, pool.initial_nodes) for pool in switch.scenario.pools] == [
        ((), (), 1),
        ((), (), 3),
    ]
    assert "3 named nodes" in " ".join(switch.changes)
    assert {"topology spread constraints", "controller", "resource quotas"} <= set(switch.unread)


def test_a_pool_keeps_the_zones_that_karpenter_gave_it_if_jobs_spread_over_zones():
    scenario = engine.parse_scenario("""
        autoscaler: {kind: karpenter}
        pools: [{name: p}]
        jobs: [{name: web, count: 3, topology_spread: [{min_domains: 3}]}]
    """)
    there = switched(scenario, "autoscaler.kind", "cluster-autoscaler").scenario
    assert len(there.pools[0].zones) == 3
    assert switched(there, "autoscaler.kind", "karpenter").scenario == scenario
    assert switched(scenario, "autoscaler.kind", "ray").scenario.pools[0].zones == ()


def test_running_pods_come_back_with_their_nodes_although_their_job_was_renamed():
    there = switched(CLUSTER, "autoscaler.kind", "ray").scenario
    back = switched(with_values(there, {("jobs", 0, "name"): "front"}), "autoscaler.kind", "cluster-autoscaler")
    assert (there.jobs[0].running_on, back.scenario.jobs[0].running_on) == ({}, {"n1": 1})


def test_budgets_of_one_name_in_two_namespaces_are_told_apart_by_position():
    two = with_entry(CLUSTER, ("disruption_budgets",), {"name": "web", "selector": "*"})
    with pytest.raises(ScenarioError, match=r"disruption_budgets\[1\]"):
        with_settings(two, {"disruption_budgets[web].min_available": 1})
    changed = with_settings(two, {"disruption_budgets[0].min_available": 1})
    assert [each.path for each in differing_settings([two, changed])] == ["disruption_budgets[0].min_available"]


def test_a_link_keeps_only_the_imported_labels_that_rules_name_and_runs_the_same():
    keys = ["topology.kubernetes.io/zone", "disk", "owner", "rack", "app", "contact"]
    imported = with_settings(CLUSTER, {"imported_labels": keys, "jobs[report].labels.rack": "secret"})
    shared = without_unused_labels(imported)
    assert [word for word in ("owner", "contact", "secret") if word in dump_scenario(shared)] == []
    assert shared.imported_labels == ("topology.kubernetes.io/zone", "disk", "rack", "app")
    assert engine.simulate(shared).summary() == engine.simulate(imported).summary()


def test_a_job_that_act_copies_takes_the_rules_but_is_not_already_running():
    run, settings = engine.simulate(CLUSTER), treatment_of(CLUSTER, CLUSTER.jobs[0])
    copy = act(run, 60_000, "jobs", settings | {"name": "extra", "runtime": "1m"}).jobs[-1]
    assert (copy.topology_spread, copy.labels) == (CLUSTER.jobs[0].topology_spread, CLUSTER.jobs[0].labels)
    assert (copy.running_on, copy.controller) == ({}, None)
    assert [sizes_at(run, time)["web"] for time in (0, 400_000)] == [4, 5]


def test_the_table_of_jobs_has_namespaces_in_place_of_queues_and_gives_the_rules():
    web, report = job_rows(CLUSTER)
    assert ("Queue" in web, web["Namespace"]) == (False, "shop")
    assert web["Where it may run"] == "spread by zone; one per rack if possible"
    assert "disk=ssd or" in report["Where it may run"]


def test_labels_can_be_typed_as_kubectl_shows_them():
    assert read_pairs("app=web, tier=db\nzone: in(a,b)") == {"app": "web", "tier": "db", "zone": "in(a,b)"}
    with pytest.raises(ValueError, match="app!=web"):
        read_pairs("app!=web")
