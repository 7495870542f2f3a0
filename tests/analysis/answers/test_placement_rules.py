"""The rule that keeps a pod pending is named, with its figures, and has a fix, under every Kubernetes scheduler."""

import pytest

from engine import registry
from engine.analysis.answers import Explainer
from engine.analysis.answers.history import Wait, read_waits, totals
from engine.analysis.fixes import find_fixes
from engine.machines.catalogue import catalogue
from engine.machines.instance_type import ARCH
from engine.machines.labels import type_labels
from engine.notation.errors import ScenarioError
from engine.scenario.model.pods import HOSTNAME, ZONE
from tests.analysis.answers.support import codes, job, pool, run_of, text, why
from tests.support import Mentions

SCHEDULERS = [kind for kind, policy in registry.schedulers().items() if registry.Feature.PODS in policy.has]


@pytest.fixture(params=SCHEDULERS)
def play(request):
    return lambda **fields: run_of(**{"scheduler": {"kind": request.param}, "duration": "5m"} | fields)


def node(name, zone=None, **fields):
    return {"name": name, **({"labels": {ZONE: zone}} if zone else {})} | fields


def fixes(run, name="j", about="job"):
    """The text of each, by its first setting path."""
    found = find_fixes(run, why(run, "2m", name, about))
    return {next(iter(fix.set)): fix.text for each in found for fix in each.fixes}


def karpenter_pool(*requirements, **fields):
    typed = {"key": "node.kubernetes.io/instance-type", "values": ["m5.large"]}
    return {
        "pools": [{"name": "p", "requirements": [typed, *requirements], **fields}],
        "autoscaler": {"kind": "karpenter"},
    }


def test_a_mistyped_label_is_named_with_the_one_that_was_meant_and_corrected(play):
    run = play(**karpenter_pool(labels={"workload": "apis"}), jobs=[job(label_selector={"workload": "api"})])
    assert text(why(run, 60), "never_fits").endswith("NodePool has the label workload=api. Did you mean workload=apis?")
    assert fixes(run)["jobs[j].label_selector.workload"] == Mentions("from workload=api to workload=apis", "never")


def test_a_mistyped_key_in_node_affinity_is_corrected(play):
    terms = [{"selector": "disktyp=ssd"}]
    run = play(pools=[pool(initial=1, labels={"disktype": "ssd"})], jobs=[job(node_affinity=terms)])
    assert text(why(run, 60), "never_fits") == Mentions("disktyp=ssd", "disktype=ssd")
    found = fixes(run)
    assert found["jobs[j].node_affinity[0].selector"] == Mentions("from disktyp=ssd to disktype=ssd")
    assert found["jobs[j].node_affinity[0].weight"] == Mentions("from required to preferred")


def test_no_value_is_suggested_among_equally_close_ones_but_the_zone_can_be_added(play):
    zones = {"key": ZONE, "values": ["us-east-1a", "us-east-1b"]}
    run = play(**karpenter_pool(zones), jobs=[job(label_selector={ZONE: "us-east-1c"})])
    said = text(why(run, 60), "never_fits")
    assert said == Mentions("us-east-1a", "us-east-1b")
    assert "Did you mean" not in said
    assert fixes(run)["pools[p].requirements[1].values"] == Mentions("zone us-east-1c", "us-east-1a", "us-east-1b")


def test_labels_that_exist_only_on_different_nodes_are_not_called_missing(play):
    pools = [pool("p", initial=1, labels={"a": "1"}), pool("q", initial=1, labels={"b": "2"})]
    said = text(why(play(pools=pools, jobs=[job(label_selector={"a": "1", "b": "2"})]), 60), "never_fits")
    assert said == Mentions("pool p", "b=2", "pool q", "a=1")


@pytest.mark.parametrize(
    ("toleration", "facts"),
    [("team=ml:NoExecute", ("NoExecute", "NoSchedule")), ("team=", ("no value", "ml")), ("teem=ml", ("teem", "team"))],
)
def test_a_toleration_that_nearly_matches_is_named_and_corrected(play, toleration, facts):
    run = play(pools=[pool(initial=1, taints=["team=ml"])], jobs=[job(tolerations=[toleration])])
    assert text(why(run, 60), "never_fits") == Mentions("taint team=ml", "nearly matches", *facts)
    assert fixes(run)["jobs[j].tolerations"] == Mentions(f"from {toleration} to team=ml")


def test_a_toleration_that_another_node_needs_is_no_near_miss(play):
    pools = [pool("p", 1, initial=1, taints=["team=ml"]), pool("q", initial=1, taints=["team=web"])]
    found = why(play(pools=pools, jobs=[job(count=2, tolerations=["team=ml"])]), 60)
    assert "untolerated_taint" not in codes(found, "pending")
    assert text(found, "nodes_ruled_out") == Mentions("q-1", "team=web")


@pytest.mark.parametrize(("taint", "is_fixed"), [("team=ml", True), ("node.kubernetes.io/disk-pressure", False)])
def test_the_taint_of_the_only_node_is_named_and_tolerated_unless_kubernetes_set_it(play, taint, is_fixed):
    run = play(pools=[pool(nodes=[node("n1", taints=[taint])])], jobs=[job()])
    assert text(why(run, 60), "untolerated_taint") == Mentions("n1", taint)
    assert ("jobs[j].tolerations" in fixes(run)) == is_fixed


def test_an_empty_cordoned_node_is_named_and_only_as_many_as_needed_are_uncordoned(play):
    nodes = [node("n1"), node("n2", unschedulable=True), node("n3", unschedulable=True)]
    run = play(pools=[pool(nodes=nodes)], jobs=[job(count=2, cpu=4)])
    assert text(why(run, 60), "cordoned") == Mentions("n2", "n3", "empty", "cordoned")
    assert "n3" not in fixes(run)["pools[p].nodes[n2].unschedulable"]


def test_a_node_that_advertises_no_gpus_is_told_from_its_type(play):
    pools = [{"name": "p", "machine_type": "p4d.24xlarge", "nodes": [node("n1", resources={"cpu": 95})]}]
    run = play(pools=pools, jobs=[{"name": "j", "resources": {"gpu": 8}}])
    assert text(why(run, 60), "device_missing") == Mentions("n1", "no GPUs", "p4d.24xlarge", "8 GPUs")
    assert fixes(run)["pools[p].nodes[n1].resources.gpu"] == Mentions("8 GPUs instead of 0")


def test_a_node_that_runs_its_maximum_of_pods_is_named_and_given_more_slots(play):
    run = play(pools=[{"name": "p", "resources": {"cpu": 64, "pods": 17}, "initial": 1}], jobs=[job(count=20)])
    assert text(why(run, 60), "pod_slots") == Mentions("p-1", "17 pods")
    assert fixes(run)["pools[p].resources.pods"] == Mentions("from 17 to 29", "all 3 pods")


def spread(count=8, **constraint):
    nodes = [node("a1", "a"), node("b1", "b"), node("c1", "c", resources={"cpu": 1})]
    return {"pools": [pool(cpu=8, nodes=nodes)], "jobs": [job(count=count, topology_spread=[constraint])]}


def test_a_spread_gives_the_pods_of_each_zone_and_what_is_wrong_with_the_emptiest(play):
    found = why(play(**spread()), 60)
    assert codes(found, "pending") == {"topology_spread": 3, "no_room": 3, "nodes_ruled_out": 3}
    assert text(found, "topology_spread") == Mentions("maxSkew 1", "a has 2", "b has 2", "c has 1", "c1", "CPU")
    assert text(found, "nodes_ruled_out") == Mentions("0 of 3 nodes", "2 (a1 and b1)", "maxSkew", "1 (c1)", "CPU")
    assert codes(found, "no_node") == {"autoscaler_off": 3}


def test_the_tally_has_kubernetes_own_message_under_kube_scheduler():
    said = text(why(run_of(**spread(), scheduler={"kind": "kube-scheduler"}), 60), "nodes_ruled_out")
    assert said == Mentions("0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't match pod topology spread")


def test_a_spread_is_fixed_by_the_smallest_skew_that_works_or_by_a_preference(play):
    found, path = fixes(play(**spread())), "jobs[j].topology_spread[0]"
    assert found[f"{path}.max_skew"] == Mentions("from 1 to 3", "all 3 pods")
    assert found[f"{path}.when_unsatisfiable"] == Mentions("from DoNotSchedule to ScheduleAnyway")


def test_too_few_zones_for_min_domains_are_named_and_an_autoscaler_gets_another(play):
    fields = spread(count=4, min_domains=3) | {"pools": [pool(zones=["a", "b"], initial=2, max=4, group_per_zone=True)]}
    run = play(**fields, autoscaler={"kind": "cluster-autoscaler"})
    assert text(why(run, 60), "topology_spread") == Mentions("2 zones", "minDomains of 3")
    assert fixes(run)["pools[p].zones"] == Mentions("zone c", "a and b")


def test_the_pending_chart_counts_each_pod_once_under_its_rule(play):
    readings = read_waits(play(**spread()))
    assert totals(readings[max(readings)]) == {Wait("pending", "topology_spread"): 3}


def test_a_host_port_is_named_with_its_holder(play):
    run = play(pools=[pool(initial=1)], jobs=[job("edge", host_ports=["443"]), job(at=5, host_ports=["443"])])
    assert codes(why(run, 60), "pending").keys() - {"nodes_ruled_out"} == {"host_port"}
    assert text(why(run, 60), "host_port") == Mentions("443", "edge", "p-1")


def test_a_missing_companion_is_named_even_while_there_is_no_node(play):
    terms = [{"selector": "app=cashe"}]
    run = play(pools=[pool()], jobs=[job("cache", labels={"app": "cache"}), job(pod_affinity=terms)])
    assert text(why(run, 60), "pod_affinity") == Mentions("app=cashe", "Did you mean app=cache")


def test_a_pods_own_anti_affinity_is_made_a_preference_and_the_rollout_is_admitted(play):
    run = play(pools=[pool(initial=2)], jobs=[job(count=3, controller="Deployment", pod_anti_affinity=[{}])])
    assert text(why(run, 60), "pod_anti_affinity") == Mentions("pod's anti-affinity", "job j", "p-1 and p-2")
    assert fixes(run)["jobs[j].pod_anti_affinity[0].weight"] == Mentions("preferred", "pod template", "2 running pods")


@pytest.mark.parametrize("is_dump", [False, True])
def test_anothers_anti_affinity_is_named_but_no_fix_counts_on_replacing_its_running_pods(play, is_dump):
    terms, where = [{"topology_key": HOSTNAME, "selector": "app=web"}], {"n1": 1} if is_dump else {}
    jobs = [job("db", pod_anti_affinity=terms, running_on=where), job(at=5, labels={"app": "web"})]
    run = play(pools=[pool(nodes=[node("n1")])], jobs=jobs)
    assert text(why(run, 60), "pod_anti_affinity") == Mentions("anti-affinity of job db", "n1")
    assert ("jobs[db].pod_anti_affinity[0].weight" in fixes(run)) != is_dump


@pytest.mark.parametrize(
    ("fields", "code", "path"),
    [
        ({"scheduling_gates": ["approval"]}, "scheduling_gate", "jobs[j].scheduling_gates"),
        ({"other_scheduler": "volcano"}, "other_scheduler", "jobs[j].other_scheduler"),
        ({"controller": "Job", "suspend": True}, "suspended", "actions"),
        ({"node_name": "p-7"}, "node_name", "jobs[j].node_name"),
    ],
)
def test_a_pod_that_no_scheduler_tries_has_one_reason_and_a_fix(play, fields, code, path):
    run = play(pools=[pool(initial=1)], jobs=[job(**fields)])
    assert [each.code for each in why(run, 60).answers] == [code]
    assert path in fixes(run)


def test_a_quota_is_raised_by_just_enough(play):
    quotas = [{"name": "q", "hard": {"cpu": 2}}]
    run = play(pools=[pool(cpu=16, initial=1)], jobs=[job(count=5, controller="Deployment")], resource_quotas=quotas)
    assert fixes(run)["resource_quotas[0].hard.cpu"] == Mentions("requests.cpu", "default/q", "from 2 to 5")


@pytest.mark.parametrize(
    ("limit", "old", "new"), [("min_available", 2, 1), ("min_available", "100%", 1), ("max_unavailable", 0, 1)]
)
def test_a_budget_that_keeps_a_node_is_loosened_by_one_pod(play, limit, old, new):
    run = play(
        pools=[pool(initial=2, price_per_hour=9)],
        autoscaler={"kind": "cluster-autoscaler", "scale_down_unneeded_time": 30},
        jobs=[job(count=2, controller="Deployment")],
        disruption_budgets=[{"name": "b", "selector": "*", limit: old}],
    )
    assert fixes(run, "p", "pool")[f"disruption_budgets[0].{limit}"] == Mentions("default/b", f"from {old} to {new}")


def test_a_namespace_answers_for_its_own_jobs_and_a_wrong_name_gets_the_nearest(play):
    run = play(pools=[pool(initial=1)], jobs=[job("a", 3, 2, namespace="shop"), job("b", at=5, namespace="data")])
    assert {name for each in why(run, 60, "shop", "namespace").answers for name in each.jobs} == {"a"}
    with pytest.raises(ScenarioError, match="Did you mean shop"):
        Explainer(run).namespace("shops", 0)


def test_a_pod_too_large_for_a_dumps_nodes_gets_a_new_pool_of_the_same_architecture(play):
    pools = [{"name": "p", "machine_type": "m5.large", "nodes": [node("n1")]}]
    run = play(pools=pools, jobs=[job("web", running_on={"n1": 1}), job(cpu=12)])
    (fix,) = {fix.flags: fix for each in find_fixes(run, why(run, 60)) for fix in each.fixes}.values()
    assert list(fix.set) == ["pools[1]"]
    assert type_labels(catalogue(run.scenario)[fix.set["pools[1]"]["machine_type"]])[ARCH] == "amd64"


def test_no_fix_enlarges_a_node_under_the_pods_that_run_on_it(play):
    run = play(pools=[pool(nodes=[node("n1")])], jobs=[job("web", running_on={"n1": 1}), job(cpu=12)])
    assert "pools[p].resources.cpu" not in fixes(run)


def test_without_an_autoscaler_a_node_is_added_in_the_emptiest_zone(play):
    fields = spread()
    fields["jobs"][0]["count"] = 6
    assert fixes(play(**fields))["pools[p].initial"] == Mentions("1 node", "zone c")


def test_a_selector_of_an_absent_hostname_is_not_answered_with_a_node_that_does_not_exist(play):
    run = play(**karpenter_pool(), jobs=[job(label_selector={"kubernetes.io/hostname": "retired-host"})])
    told = text(why(run, 60), "never_fits")
    assert "retired-host" in told
    assert "p-1" not in told
