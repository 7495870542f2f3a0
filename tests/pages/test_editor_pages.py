import pytest

from engine.machines.catalogue import InstanceType
from engine.notation.fields import is_rare
from engine.scenario.model.actions import ACTIONS, Bundles
from engine.scenario.model.admission import Admission
from engine.scenario.model.child_clusters import ChildCluster
from engine.scenario.model.cluster import Autoscaler, ListedNode, Pool
from engine.scenario.model.faults import Faults
from engine.scenario.model.namespaces import PodDisruptionBudget, ResourceQuota
from engine.scenario.model.pods import NodeAffinityTerm, PodAffinityTerm, SpreadConstraint
from engine.scenario.model.queues import Queue, Scheduler
from engine.scenario.model.scenario import Scenario, Slider
from engine.scenario.model.workload import Children, Distribution, Gang, Job, Repeat
from engine.scenario.storing.files import load_preset, parse_scenario, preset_names
from engine.systems.karpenter.settings import Budget, Requirement
from engine.systems.kuberay.settings import AutoscalerOptions, DeletionRule, RayJob, WorkerGroup
from engine.systems.kueue.settings import LocalQueue, ResourceFlavor
from engine.systems.yunikorn.queue_properties import PROPERTIES
from tests.pages.support import Editor
from tests.support import PRESETS_ABOUT_A_NOTE

EVERYTHING = """
duration: 1h
sliders: [{path: seed, label: Seed, values: [1, 2]}]
pools: [{name: p, resources: {cpu: 8}, max: 2}]
instance_types: [{name: mine, resources: {cpu: 1}, price_per_hour: 1}]
scheduler: {queues: [{path: root.a}], bugs: [YUNIKORN-2950]}
jobs:
  - name: j
    queue: root.a
    gang: true
    runtime: {distribution: normal, mean: 1m}
    repeat: {every: 5m, pattern: daily}
    children: {count: 1}
  - {name: k, queue: root.a, controller: Job, runtime: 1m, node_affinity: [{selector: a}], topology_spread: [{}],
     pod_affinity: [{}], pod_anti_affinity: [{}]}
  - {name: s, queue: root.a, controller: StatefulSet}
disruption_budgets: [{name: b, selector: a}]
resource_quotas: [{name: q}]
actions:
  - {at: 1m, do: cancel, job: j}
  - {at: 1m, do: scale, pool: p, to: 1}
  - {at: 1m, do: fail_node, node: p-1}
  - {at: 1m, do: set_queue, queue: root.a, max: {cpu: 1}}
  - {at: 1m, do: request_resources, bundles: [{resources: {cpu: 1}}]}
  - {at: 1m, do: interrupt, node: p-1}
  - {at: 1m, do: no_capacity, pool: p, lasts: 1m}
  - {at: 1m, do: never_join, pool: p}
  - {at: 1m, do: stop_autoscaler}
  - {at: 1m, do: restart_scheduler}
  - {at: 1m, do: resize, job: k, to: 2}
  - {at: 1m, do: suspend, job: k}
  - {at: 2m, do: resume, job: k}
"""

STACK = """
scheduler: {kind: kube-scheduler}
pools: [{name: p, resources: {cpu: 8}}]
ray_clusters:
  - {name: ray, pools: [{name: g}], ray_job: {deletion_rules: [{policy: DeleteCluster}]}, jobs: [{name: t}]}
jobs: [{name: ray-head}, {name: ray-g}]
"""

SYSTEMS = [
    {
        "admission": {"kind": "kueue", "fair_sharing": True, "flavors": [{"name": "f"}]},
        "scheduler.queues[root.a]": {"path": "root.a", "local_queues": [{"name": "l"}]},
        "jobs[j].created_ago": "1m",
        "jobs[j].admitted_ago": "1m",
    },
    {"autoscaler.kind": "cluster-autoscaler", "pools[p].nodes": [{"name": "n"}]},
    {
        "scheduler.kind": "kube-scheduler",
        "scheduler.profiles": [{"name": "other", "default_constraints": [{"topology_key": "a"}]}],
    },
    {"autoscaler": {"kind": "ray", "version": "v1"}},
    {"autoscaler.kind": "vertex", "pools[p].machine_type": "n1-standard-8", "pools[p].accelerator_type": "X"},
    {
        "autoscaler.kind": "karpenter",
        "pools[p]": {"name": "p", "requirements": [{"key": "zone", "values": "a"}], "budgets": [{}]},
    },
]


@pytest.mark.parametrize("preset", preset_names())
def test_looking_at_every_tab_changes_nothing_and_warns_of_nothing(preset):
    editor = Editor("cluster", preset)
    for page, tab in [
        *(("cluster", tab) for tab in ("Ray clusters", "Instance types", "Faults")),
        ("queues", None),
        ("workload", None),
        *(("workload", t) for t in ("Jobs", "Actions", "Scenario", "YAML")),
    ]:
        editor.go(page, tab)
        assert not editor.errors
        assert not editor.app.warning or preset in PRESETS_ABOUT_A_NOTE
    assert editor.scenario == load_preset(preset)


def test_every_setting_has_an_input_under_some_system():
    words = set()
    for system in SYSTEMS:
        editor = Editor("cluster", parse_scenario(EVERYTHING, system))

        def look(editor=editor):
            words.update(editor.labels)
            words.update(text.value.strip("*") for text in editor.app.markdown)

        editor.go("queues")
        editor.toggle_queue("root.a")
        for page, tab in [
            ("cluster", None),
            ("queues", None),
            *(("queues", tab) for tab in ("Flavors", "Configuration") if "admission" in system),
            ("workload", None),
            *(("cluster", tab) for tab in ("Instance types", "Faults", "Scenario", "Named nodes")),
            ("workload", "Budgets and quotas"),
        ]:
            editor.go(page, tab)
            look()
        editor.go("workload", "Jobs")
        for position in (1, 2):
            editor.set("Job to edit", position)
            look()
        editor.go("workload", "Actions")
        for position in range(len(editor.scenario.actions)):
            editor.set("Action to edit", position)
            look()
    stack = Editor("cluster", parse_scenario(STACK))
    for page, tab in (("cluster", "Ray clusters"), ("workload", "Ray tasks")):
        stack.go(page, tab)
        look(stack)
    models = [Scenario, Slider, Pool, Autoscaler, Scheduler, Queue, Job, Repeat, Distribution, Gang, Bundles]
    models += [Children, InstanceType, Faults, Requirement, Budget, ListedNode, PodDisruptionBudget, ResourceQuota]
    models += [NodeAffinityTerm, PodAffinityTerm, SpreadConstraint, Admission, ResourceFlavor, LocalQueue]
    models += [ChildCluster, AutoscalerOptions, WorkerGroup, RayJob, DeletionRule]
    titles = {field.title for model in [*models, *ACTIONS.values()] for field in model.model_fields.values()}
    titles |= {known.title for known in PROPERTIES.values()}
    titles = titles - {"Asks", "Resources of an ask"} | {"Pods", "Tasks", "Resources of a pod", "Resources of a task"}
    lists = {"Pools", "Queues", "Jobs", "Actions", "Sliders", "Properties", "Instance types", "Faults", "Named nodes"}
    lists |= {"Worker groups"}
    lists |= {field.title for field in Scenario.model_fields.values() if is_rare(field)}  # Or what the product writes.
    assert titles - words - lists == {None, "Format", "Expectations", "Distribution"}  # Runtime picks the last.
    assert {action.do for action in editor.scenario.actions} == set(ACTIONS)


def test_only_the_chosen_autoscalers_settings_are_shown():
    editor = Editor("cluster", "ray-burst")
    assert {"Upscaling speed", "Expander"} & {widget.label for widget in editor.inputs} == {"Upscaling speed"}
    editor.set("Autoscaler", "cluster-autoscaler")
    assert {"Upscaling speed", "Expander"} & {widget.label for widget in editor.inputs} == {"Expander"}


def test_an_unusual_pairing_is_noted_on_both_pages_that_choose_a_system():
    editor = Editor("cluster")
    editor.set("Autoscaler", "ray")
    for page, count in (("cluster", 1), ("queues", 1), ("workload", 0)):
        editor.go(page)
        assert sum("not a pairing" in note.value for note in editor.app.warning) == count


def test_a_refused_value_waits_in_its_input_while_other_edits_go_through():
    editor = Editor("cluster")
    editor.set("Boot time", "soon")
    editor.set("Price per hour", "10")
    editor.go("queues")
    editor.go("cluster")
    assert editor.input("Boot time").value == "soon"
    [message] = editor.errors
    assert message.startswith('**Boot time of gpu:** "soon" is not a duration. Use 0s or more')
    assert message.endswith("Still using 1m.")
    assert (editor.scenario.pools[0].boot_time, editor.scenario.pools[0].price_per_hour) == (60, 10)
    editor.set("Boot time", "2m")
    assert not editor.errors
    assert editor.scenario.pools[0].boot_time == 120


def test_a_value_that_breaks_another_setting_names_both():
    editor = Editor("queues")
    editor.set("Max of root.a (gpu)", "20")
    assert '"20" clashes with Guarantee of queue root.a (gpu): 100 GPUs' in editor.errors[0]


def test_inputs_follow_undo():
    editor = Editor("queues")
    editor.set("Guarantee of root.a (gpu)", "50")
    editor.click("Undo")
    assert editor.input("Guarantee of root.a (gpu)").value == "100"
    assert editor.scenario == load_preset("gpu-preemption")


def test_the_origin_moves_when_another_scenario_is_opened_and_not_on_edits():
    editor = Editor("queues")
    session = editor.app.session_state["scenario-session"]
    editor.set("Guarantee of root.a (gpu)", "50")
    origins = [session.origin]
    for button in ("preset-ray-burst", "Undo", "Undo"):
        editor.click(button)
        origins.append(session.origin)
    assert origins == [0, 1, 2, 2]


def test_a_queue_is_added_given_a_limit_on_any_resource_and_removed():
    editor = Editor("queues")
    editor.input("New queue").set_value("Team.Vision")
    editor.click("Add a queue")
    editor.set("Resource", "memory")
    editor.set("Max of root.team (memory)", "1Ti")
    assert editor.scenario.queue_tree()["root.team"].max == {"memory": 2**40}
    editor.toggle_queue("root.team.vision")
    editor.click("Remove")
    assert list(editor.scenario.queue_tree()) == ["root", "root.a", "root.b", "root.team"]


def test_a_job_is_given_a_distribution_repeats_a_gang_and_a_selector():
    editor = Editor("workload")
    editor.click("Add a job")
    for label, value in [
        ("Runtime", "uniform"),
        ("Longest", "1h"),
        ("Repeat", True),
        ("Every", "1m"),
        ("Gang", "on"),
        ("Gang style", "hard"),
        ("Label selector", "zone: !in(a,b)\nspot: !true"),
        ("gpu", "0.5"),
    ]:
        editor.set(label, value)
    assert editor.scenario.jobs[-1] == Job(
        name="job-1",
        queue="root.a",
        resources={"cpu": 1, "gpu": 0.5},
        runtime={"distribution": "uniform", "min": "5m", "max": "1h"},
        repeat={"every": "1m"},
        gang={"style": "hard"},
        label_selector={"zone": "!in(a,b)", "spot": "!true"},
    )


def test_an_empty_scenario_can_be_built_up():
    editor = Editor("cluster", Scenario())
    editor.click("Add a pool")
    editor.go("queues")
    editor.go("workload")
    editor.click("Add a job")
    assert (len(editor.scenario.pools), len(editor.scenario.jobs)) == (1, 1)


def test_a_long_list_turns_to_the_entry_just_added():
    pools = [{"name": f"p{number}", "resources": {"cpu": 1}} for number in range(12)]
    editor = Editor("cluster", Scenario(pools=pools))
    editor.click("Add a pool")
    assert [box.value for box in editor.app.text_input if box.label == "Name"] == ["p10", "p11", "pool-1"]


def test_a_slider_that_points_nowhere_gets_a_warning():
    editor = Editor("cluster")
    editor.go("cluster", "Scenario")
    editor.set("Setting", "pools[gpus].max")
    assert "Did you mean gpu" in editor.app.warning[0].value


def test_refused_yaml_outlasts_other_edits_until_it_is_discarded():
    editor = Editor("cluster")
    editor.go("cluster", "YAML")
    editor.set("Scenario as YAML", "pools: [")
    editor.go("queues")
    editor.set("Guarantee of root.a (gpu)", "50")
    editor.go("queues", "YAML")
    assert editor.input("Scenario as YAML").value == "pools: ["
    assert "has changed since" in editor.app.warning[0].value
    editor.click("Discard my text")
    assert parse_scenario(editor.input("Scenario as YAML").value) == editor.scenario
