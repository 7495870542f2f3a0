import re

import pytest

from engine import parse_scenario
from engine.scenario.checks.notes import notes
from tests.support import Mentions, notes_on

AUTOSCALERS = ["none", "ray", "vertex", "karpenter", "cluster-autoscaler"]


def guaranteed(autoscaler, each, pool="min: 1, max: 2", rest=""):
    found = notes_on(f"""
        autoscaler: {{kind: {autoscaler}}}
        pools: [{{name: n, resources: {{gpu: 8}}, {pool}}}]
        scheduler:
          kind: yunikorn
          queues:
            - {{path: root.org, guaranteed: {{gpu: {each}}}}}
            - {{path: root.org.a, guaranteed: {{gpu: {each}}}}}
            - {{path: root.b, guaranteed: {{gpu: {each}}}}}
        {rest}
    """)
    return [note for note in found if "guarantees add up" in note]


@pytest.mark.parametrize(
    ("autoscaler", "pool", "most"),
    [
        ("none", "min: 1, max: 2", 8),
        ("ray", "min: 1, max: 2", 16),
        ("ray, max_workers: 3", "min: 0", 24),
        ("vertex", "min: 1, max: 2", 16),
        ("vertex, mode: manual", "initial: 3", 24),
        ("cluster-autoscaler", "max: 2", 16),
        ("cluster-autoscaler, max_workers: 1", "max: 2", 8),
        ("karpenter", "limits: {gpu: 20}", 16),
        ("karpenter", "limits: {nodes: 3}", 24),
    ],
)
def test_guarantees_beyond_the_largest_cluster_get_a_note_and_those_that_just_fit_do_not(autoscaler, pool, most):
    (note,) = guaranteed(autoscaler, most // 2 + 1, pool)
    assert re.findall(r"(\d+) GPUs", note) == [str(most + 2), str(most)]
    assert guaranteed(autoscaler, most // 2, pool) == []


def test_a_cluster_with_no_limit_or_one_grown_by_hand_meets_its_guarantees():
    assert guaranteed("karpenter", 1000, "min: 0") == []
    assert guaranteed("none", 8, rest="actions: [{at: 1m, do: scale, pool: n, to: 2}]") == []


def limited(most, rest=""):
    return notes_on(f"""
        pools: [{{name: n, resources: {{cpu: 4, fpga: 1}}, initial: 1}}]
        jobs: [{{name: j, queue: root.a, resources: {{cpu: 1}}}}]
        scheduler: {{kind: yunikorn, queues: [{{path: root.a, max: {most}}}, {{path: root.b, max: {most}}}]}}
        {rest}
    """)


@pytest.mark.parametrize(
    ("name", "remedy"), [("cpus", "Did you mean cpu?"), ("FPGA", "Did you mean fpga?"), ("pods", "ask for 1 of them.")]
)
def test_a_max_on_a_resource_that_nothing_has_gets_one_note_with_a_remedy(name, remedy):
    (note,) = limited(f"{{{name}: 2}}")
    assert note.startswith(f"scheduler.queues[root.a].max: No job asks for {name}")
    assert note.endswith(remedy)


def test_a_misspelt_max_is_noted_in_an_action_too_but_a_usual_or_offered_resource_never():
    (note,) = limited("{gpu: 2, fpga: 1}", "actions: [{at: 1m, do: set_queue, queue: root.b, max: {gpus: 5}}]")
    assert note.startswith("actions[0].max: No job asks for gpus")


def test_a_guarantee_that_an_action_raises_too_far_is_noted_at_that_action():
    (note,) = guaranteed("none", 4, rest="actions: [{at: 1m, do: set_queue, queue: root.b, guaranteed: {gpu: 5}}]")
    assert note.startswith("actions[0]:")
    assert "9 GPUs" in note


@pytest.mark.parametrize("autoscaler", AUTOSCALERS)
@pytest.mark.parametrize(
    ("pool", "why"),
    [
        ("resources: {cpu: 1}, labels: {zone: a}", "need more than one node"),
        ("resources: {cpu: 4}, labels: {zone: b}", "labels"),
        ("resources: {cpu: 4}, labels: {zone: a}, taints: [gpu]", "taints (gpu)"),
    ],
)
def test_a_pool_that_no_ask_can_use_gets_a_note_with_the_reason(autoscaler, pool, why):
    (note,) = notes_on(f"""
        autoscaler: {{kind: {autoscaler}}}
        pools:
          - {{name: good, resources: {{cpu: 8}}, labels: {{zone: a}}, min: 1, max: 2}}
          - {{name: bad, min: 1, max: 2, {pool}}}
        jobs: [{{name: j, resources: {{cpu: 2}}, label_selector: {{zone: a}}}}]
    """)
    assert note.startswith("pools[bad]:")
    assert why in note


@pytest.mark.parametrize(
    ("autoscaler", "why"), [("none", "nothing adds any"), ("ray, version: '1.3'", "never launches a GPU node")]
)
def test_a_pool_that_will_never_have_a_node_gets_a_note(autoscaler, why):
    (note,) = notes_on(f"""
        autoscaler: {{kind: {autoscaler}}}
        pools: [{{name: n, resources: {{cpu: 8, gpu: 1}}, max: 5}}]
        jobs: [{{name: j}}]
    """)
    assert why in note


def test_jobs_that_fit_no_pool_get_one_note_between_them():
    (note,) = notes_on("""
        pools: [{name: n, resources: {cpu: 8}, min: 1}]
        jobs: [{name: small}, {name: big, resources: {cpu: 9}}, {name: gpu, resources: {gpu: 1}}]
    """)
    assert note.startswith("jobs[big].resources:")
    assert "pending" in note
    assert "1 more job" in note


@pytest.mark.parametrize(("cpus", "warns"), [(4, True), (47.5, False), (0, False)])
def test_resources_that_are_far_from_the_machines_get_a_note(cpus, warns):
    pools = f"pools: [{{name: w, machine_type: g5.12xlarge, resources: {{cpu: {cpus}}}, initial: 1}}]"
    assert any("g5.12xlarge has 48" in note.message for note in notes(parse_scenario(pools))) == warns


def test_memory_of_a_few_bytes_stays_bytes_and_is_noted_once_in_each_part():
    scenario = parse_scenario("""
        pools: [{name: p, resources: {cpu: 8, memory: 64}, min: 1}]
        scheduler: {queues: [{path: root.a, max: {memory: 1Mi}}]}
        jobs: [{name: a, resources: {memory: 16}}, {name: b, resources: {memory: 8}}, {name: c, resources: {memory: 0}}]
    """)
    found = {note.path: note.message for note in notes(scenario) if "bytes" in note.message}
    assert list(found) == ["pools[p].resources.memory", "jobs[a].resources.memory"]
    assert all(words in found["jobs[a].resources.memory"] for words in ("16 bytes", "16Gi", "1 other"))
    assert scenario.jobs[0].resources == {"memory": 16}


@pytest.mark.parametrize("scheduler", ["yunikorn", "ray"])
@pytest.mark.parametrize("autoscaler", AUTOSCALERS)
def test_only_a_pairing_that_nobody_deploys_gets_a_note(scheduler, autoscaler):
    found = notes(parse_scenario(f"{{scheduler: {{kind: {scheduler}}}, autoscaler: {{kind: {autoscaler}}}}}"))
    is_usual = autoscaler == "none" or (scheduler == "ray") == (autoscaler in ("ray", "vertex"))
    assert [note.path for note in found] == ([] if is_usual else ["scheduler.kind"])


def kubernetes_notes(rest):
    return notes_on(f"scheduler: {{kind: kube-scheduler}}\nautoscaler: {{kind: cluster-autoscaler}}\n{rest}")


@pytest.mark.parametrize(
    ("fields", "facts"),
    [
        ("label_selector: {disk: ssdd}", ("jobs[j].label_selector", "disk=ssdd", "disk=ssd")),
        (
            "topology_spread: [{selector: app=wbe}]",
            ("jobs[j].topology_spread[0].selector", "spreads nothing", "app=wbe"),
        ),
        ("pod_affinity: [{selector: app=db}]", ("jobs[j].pod_affinity[0].selector", "app=db", "web")),
    ],
)
def test_a_selector_that_nothing_matches_gets_a_note(fields, facts):
    pools = "pools: [{name: p, resources: {cpu: 4}, nodes: [{name: n1, labels: {disk: ssd, kind: a}}]}]"
    jobs = f"jobs: [{{name: a, label_selector: {{kind: a}}}}, {{name: j, labels: {{app: web}}, {fields}}}]"
    assert kubernetes_notes(f"{pools}\n{jobs}") == [Mentions(*facts)]


@pytest.mark.parametrize(
    ("budget", "facts"),
    [
        ("selector: app=web, min_available: 3", ("never allows", "3 pods")),
        ("selector: app=web, min_available: 90%", ("never allows", "90%")),
        ("selector: app=web, max_unavailable: 0", ("never allows",)),
        ("selector: app=webs, min_available: 1", ("protects nothing", "app=web")),
        ("selector: app=web, min_available: 2", None),
    ],
)
def test_a_budget_that_protects_nothing_or_allows_nothing_gets_a_note(budget, facts):
    rest = "pools: [{name: p, resources: {cpu: 4}}]\njobs: [{name: j, count: 3, labels: {app: web}}]"
    found = kubernetes_notes(f"{rest}\ndisruption_budgets: [{{name: b, {budget}}}]")
    assert found == ([Mentions(*facts)] if facts else [])
