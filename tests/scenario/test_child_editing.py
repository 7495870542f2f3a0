"""Editing Ray clusters: their pods' jobs, and all that names them, are kept in step."""

import pytest

from engine import ScenarioError, load_scenario, parse_scenario, simulate
from engine.analysis.expectations import differences
from engine.api.stand_ins import figure_titles, stand_in_groups, stand_in_rows, with_figures
from engine.scenario.checks.notes import notes
from engine.scenario.editing.child_entries import child_editing, copy_of_cluster, copy_of_group
from engine.scenario.editing.drafts import Draft, Edit
from engine.scenario.editing.edits import with_entry, with_values
from engine.scenario.editing.new_entries import action_targets, new_scenario
from engine.scenario.editing.problem_places import in_words
from engine.scenario.editing.removing import removed_with, without_entry
from engine.scenario.editing.switching import switched
from engine.scenario.imported.stand_ins import marked
from engine.scenario.model.children import children_of
from tests.formats.support import NODE_POOL, RAY_CLUSTER
from tests.importing.support import imported
from tests.support import Mentions
from tests.systems.kuberay.stacks import stack

# The worker group has the name of a pool of real nodes.
TEXT = """
duration: 30m
scheduler: {kind: kube-scheduler}
pools: [{name: cpu, resources: {cpu: 16}, initial: 4, consolidation_policy: WhenEmpty}]
ray_clusters:
  - name: ray
    autoscaler: {head: {cpu: 0}}
    pools: [{name: cpu, max: 4}, {name: spare, max: 0}]
    ray_job: {shutdown_after_job_finishes: true}
    jobs:
      - {name: bundles, count: 2, runtime: 10m, placement_group: PACK}
      - {name: work, in_group: bundles, runtime: 1m}
    actions: [{at: 8m, do: fail_node, node: cpu-1}, {at: 9m, do: cancel, job: work}]
jobs:
  - {name: ray-head}
  - {name: ray-spare}
  - {name: ray-cpu, resources: {cpu: 2}}
  - {name: web}
actions: [{at: 20m, do: fail_node, node: cpu-4}, {at: 7m, do: resize, job: ray-cpu, to: 2}]
sliders:
  - {path: "ray_clusters[ray].pools[cpu].max", label: Workers, values: [4, 8]}
  - {path: "jobs[ray-cpu].startup_time", label: Start, values: [0s, 1m]}
  - {path: "ray_clusters[ray].jobs[work].count", label: Tasks, values: [1, 2]}
  - {path: "pools[cpu].initial", label: Nodes, values: [4, 8]}
expect:
  - at: 5m
    pools: {cpu: {ready: 4}}
    ray_clusters: {ray: {pools: {cpu: {ready: 1}, spare: {ready: 0}}}}
    jobs: {ray-cpu: {running: 1}, ray-spare: {running: 0}, work: {completed: 1}, web: {running: 1}}
"""
STACK = marked(parse_scenario(TEXT), ["ray_clusters[ray].jobs[work]", "jobs[ray-cpu].startup_time"])
RAY = ("ray_clusters", 0)


def names(entries):
    return [entry.name for entry in entries]


def test_renaming_a_cluster_its_group_and_its_tasks_at_once_changes_only_names():
    new = {(*RAY, "pools", 0): "big", (*RAY, "jobs", 0): "slots", (*RAY, "jobs", 1): "fit", RAY: "ml"}
    renamed = with_values(STACK, {(*address, "name"): name for address, name in new.items()})

    assert names(renamed.jobs) == ["ml-head", "ml-spare", "ml-big", "web", "ml-submitter"]
    assert [slider.path for slider in renamed.sliders] == [
        "ray_clusters[ml].pools[big].max",
        "jobs[ml-big].startup_time",
        "ray_clusters[ml].jobs[fit].count",
        "pools[cpu].initial",
    ]
    (entry,) = renamed.ray_clusters
    assert (entry.actions[0].node, entry.actions[1].job, entry.jobs[1].in_group) == ("big-1", "fit", "slots")
    assert (renamed.actions[0].node, renamed.actions[1].job) == ("cpu-4", "ml-big")
    assert {"ray_clusters[ml].jobs[fit]", "jobs[ml-big].startup_time"} <= renamed.stand_ins.keys()
    assert list(renamed.expect[0].ray_clusters["ml"]["pools"]) == ["big", "spare"]
    assert differences(simulate(renamed)) == []
    old = dict(zip(new, ("cpu", "bundles", "work", "ray"), strict=True))
    assert with_values(renamed, {(*address, "name"): name for address, name in old.items()}) == STACK


def test_renaming_a_pool_leaves_the_worker_group_of_the_same_name_alone():
    renamed = with_values(STACK, {("pools", 0, "name"): "m5"})
    assert renamed.ray_clusters == STACK.ray_clusters
    assert renamed.expect[0].ray_clusters == STACK.expect[0].ray_clusters
    assert renamed.sliders[:3] == STACK.sliders[:3]


@pytest.mark.parametrize("name", ["spare", "head", "", "a[b]"])
def test_a_group_cannot_take_a_name_that_is_used_or_invalid(name):
    draft = Draft(STACK).edited((*RAY, "pools", 0, "name"), Edit("Name", name))
    assert (draft.scenario, len(draft.refused)) == (STACK, 1)


def test_a_group_goes_with_its_job_and_later_jobs_keep_their_refused_edits():
    assert removed_with(STACK, (*RAY, "pools", 1)) == ["the expectation at 5m"]
    draft = Draft(STACK).edited(("jobs", 3, "count"), Edit("Pods", "x")).removed((*RAY, "pools", 1))
    assert names(draft.scenario.jobs) == ["ray-head", "ray-cpu", "web", "ray-submitter"]
    assert list(draft.refused) == [("jobs", 2, "count")]
    assert differences(simulate(draft.scenario)) == []


@pytest.mark.parametrize(
    ("address", "users"),
    [
        ((*RAY, "pools", 0), ("fail_node", "Workers", "resize", "Start")),
        ((*RAY, "jobs", 0), ("job work",)),
        (RAY, ("Workers", "Tasks", "resize", "Start")),
        (("jobs", 0), ("ray-head", "Ray cluster ray", "Cluster page")),
    ],
)
def test_what_is_still_in_use_is_not_removed(address, users):
    with pytest.raises(ScenarioError) as refusal:
        without_entry(STACK, address)
    assert refusal.value.problems[0].message == Mentions(*users)


def test_a_cluster_goes_with_its_pods_and_all_that_was_expected_of_it():
    left = without_entry(with_values(STACK, {("sliders",): None, ("actions",): None}), RAY)
    assert (names(left.jobs), left.stand_ins) == (["web"], {})
    assert (list(left.expect[0].jobs), left.expect[0].ray_clusters) == (["web"], {})


def test_a_copy_of_a_cluster_runs_as_the_original_does():
    scenario = with_values(STACK, {("actions",): None, ("jobs", 0, "application"): "ray"})
    both = with_entry(scenario, RAY[:1], copy_of_cluster(scenario, scenario.ray_clusters[0]))
    jobs = simulate(both).snapshot("9m")["jobs"]
    for old, new in (("work", "work-1"), ("bundles", "bundles-1"), ("ray-cpu", "ray-1-cpu")):
        assert jobs[old] == jobs[new]
    assert without_entry(both, ("ray_clusters", 1)) == scenario


def test_a_copy_of_a_group_has_pods_like_the_original():
    copied = with_entry(STACK, (*RAY, "pools"), copy_of_group(STACK, (*RAY, "pools", 0)))
    assert (copied.jobs[-1].name, copied.jobs[-1].resources) == ("ray-cpu-1", {"cpu": 2})
    assert without_entry(copied, (*RAY, "pools", 2)) == STACK


@pytest.mark.parametrize("kind", child_editing().kinds)
@pytest.mark.parametrize("source", ["new", "kuberay-cold-start", "karpenter-blocked-node"])
def test_a_new_cluster_and_a_new_group_run_their_tasks(source, kind):
    scenario = new_scenario() if source == "new" else load_scenario(source)
    scenario = with_entry(scenario, RAY[:1], child_editing().new_cluster(scenario, kind))
    *_, child = children_of(scenario).values()
    scenario = with_entry(scenario, ("ray_clusters", child.index, "pools"), child_editing().new_group(scenario, child))
    assert simulate(scenario).snapshot()["jobs"]["tasks-1"]["completed"] == 8


def test_a_change_to_the_namespace_of_one_pod_is_made_to_its_whole_cluster():
    moved = with_values(STACK, {("jobs", 2, "namespace"): "ml", ("jobs", 2, "priority"): 5})
    assert [job.namespace for job in moved.jobs] == ["ml", "ml", "ml", "default", "ml"]
    assert [job.priority for job in moved.jobs] == [0, 0, 5, 0, 0]


def test_groups_can_be_resized_and_whole_clusters_suspended():
    assert action_targets(STACK, "resize")["job"] == ["ray-spare", "ray-cpu"]
    assert action_targets(STACK, "suspend")["job"] == ["ray-head"]


def test_a_problem_inside_a_cluster_is_placed_in_the_words_of_its_form():
    with pytest.raises(ScenarioError) as refusal:
        with_values(STACK, {(*RAY, "pools", 0, "min"): 9})
    assert in_words(STACK, refusal.value.problems[0]).path == "Max replicas of worker group cpu in Ray cluster ray"


@pytest.mark.parametrize(
    ("path", "value", "back"),
    [("scheduler.kind", "yunikorn", "kube-scheduler"), ("admission.kind", "kueue", "none")]
    + [("autoscaler.kind", kind, "none") for kind in ("karpenter", "cluster-autoscaler")],
)
def test_a_switch_keeps_the_tasks_running_and_the_way_back_loses_nothing(path, value, back):
    there = switched(STACK, path, value).scenario
    assert simulate(there).snapshot()["jobs"]["work"]["completed"] == 1
    assert switched(there, path, back).scenario == STACK


def test_a_switch_to_a_scheduler_without_pods_says_why_not():
    with pytest.raises(ScenarioError) as refusal:
        switched(STACK, "scheduler.kind", "ray")
    assert refusal.value.problems[0].message == Mentions("Ray clusters", "pods", "Remove them")


def test_the_stand_in_tasks_of_an_import_are_rows_whose_figures_can_be_replaced():
    scenario = imported(RAY_CLUSTER, NODE_POOL).scenario
    row, *others = stand_in_rows(scenario)
    assert figure_titles([row])["count"] == "Tasks in a job"
    assert next(group for group in stand_in_groups(scenario) if group.what == "workload").is_about_jobs

    changed = with_figures(scenario, row.job, {"count": "77"})
    assert changed.ray_clusters[0].jobs[0].count == 77
    assert stand_in_rows(changed)[0].made_up == row.made_up - {"count"}
    assert len(stand_in_rows(with_figures(scenario, row.job, {"repeat.times": "0"}))) == len(others)


def test_a_new_cluster_whose_queue_has_no_cpu_quota_gets_a_note_of_its_own():
    scenario = load_scenario("kueue-lending")
    scenario = with_entry(scenario, RAY[:1], child_editing().new_cluster(scenario, "RayCluster"))
    (note,) = (each for each in notes(scenario) if each.path == "ray_clusters[raycluster-1]")
    assert note.message == Mentions("never starts", "root.lab.vision", "cpu", "admission.quota_check")


def test_switching_a_ray_job_that_does_not_shut_down_to_kueue_names_the_setting_to_turn_on():
    queues = "scheduler: {kind: yunikorn, queues: [{path: root.a, max: {cpu: 20}}]}"
    scenario = parse_scenario(stack("ray_job: {}", head="queue: root.a", worker="queue: root.a", rest=queues))
    with pytest.raises(ScenarioError) as refusal:
        switched(scenario, "admission.kind", "kueue")
    (problem,) = refusal.value.problems
    assert problem.path.endswith("ray_job.shutdown_after_job_finishes")
    assert problem.message == Mentions("Kueue", "shutdownAfterJobFinishes")
