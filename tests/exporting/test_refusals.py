"""An export is a file that the real system accepts and acts on, or it says what cannot be written."""

import pytest
import yaml

from engine.exporting.files import export, formats_for
from engine.notation.errors import ScenarioError
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.switching import switched
from engine.scenario.storing.files import load_scenario, preset_names
from tests.formats import support as files
from tests.formats.support import changed_lines, exported_into, imported, said, tuned
from tests.support import Mentions

RECENT = files.RAY_CLUSTER.replace("2.52.0", "2.61.0")
STATIC = files.NODE_POOL.replace('  limits:\n    cpu: "200"\n', "  replicas: 3\n")
DELAY = "scheduler.queues[root.web].properties[preemption.quota.delay]"


def spec(result):
    return next(yaml.safe_load_all(result.text))["spec"]


def notes(result):
    return " ".join(result.notes)


def test_memory_that_would_make_a_file_in_megabytes_read_as_bytes_is_refused():
    limit = "scheduler.queues[root.research].max"
    largest = tuned(files.OLD_QUEUES, {f"{limit}.memory": "49999999M"})
    assert imported(largest.text).scenario.queue_tree()["root.research"].max == {"cpu": 100, "memory": 49_999_999e6}
    with pytest.raises(ScenarioError, match="50T") as refusal:
        tuned(files.OLD_QUEUES, {f"{limit}.memory": "50T"})
    assert refusal.value.problems[0].path == limit
    assert "memory: 50" in tuned(files.QUEUES, {f"{limit}.memory": "50T"}).text


def with_group_keys(text, lines):
    return text.replace("      replicas: 2\n", f"      replicas: 2\n      {lines}\n")


def with_v2_variable(text):
    variable = '            env: [{name: RAY_enable_autoscaler_v2, value: "1"}]\n'
    return text.replace("- name: head\n", f"- name: head\n{variable}")


@pytest.mark.parametrize(("field", "key"), [("idle_timeout", "idleTimeoutSeconds"), ("priority", "priority")])
def test_a_groups_setting_that_needs_autoscaler_v2_names_it(field, key):
    written = spec(tuned(RECENT, {f"pools[small].{field}": 30}))
    assert (written["workerGroupSpecs"][0][key], written["autoscalerOptions"]) == (30, {"version": "v2"})


@pytest.mark.parametrize("preset", preset_names())
def test_no_preset_gives_a_file_that_would_be_refused(preset):
    scenario = load_scenario(preset)
    for each in (each for each in formats_for(scenario) if each.takes_original):
        assert " would " not in said(imported(export(scenario, each.key).text), "Does not add up"), each.key


def test_v2_is_not_named_twice():
    text = with_v2_variable(RECENT)
    assert changed_lines(text, tuned(text, {"pools[small].idle_timeout": 30}).text) == ["+idleTimeoutSeconds: 30"]


def test_naming_v2_keeps_pods_from_restarting():
    text = RECENT.replace("serviceAccountName: etl", "restartPolicy: Always")
    result = tuned(text, {"pools[small].idle_timeout": 30})
    assert spec(result)["workerGroupSpecs"][0]["template"]["spec"]["restartPolicy"] == "Never"


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        (files.RAY_CLUSTER, {"pools[small].priority": 2}, "2.56"),
        (RECENT.replace("2.61.0", "2.40.0"), {"pools[small].idle_timeout": 30}, "Only autoscaler v2"),
        (RECENT.replace("ray.io/v1", "ray.io/v1alpha1"), {"pools[small].idle_timeout": 30}, "v1alpha1"),
        (RECENT, {"pools[small].labels": {"team": "a b"}}, "team=a b"),
        (f"{files.LAUNCHER}docker: {{image: 'rayproject/ray:2.52.0'}}\n", {"pools[gpu].priority": 2}, "2.56"),
        (f"{files.LAUNCHER}docker: {{image: 'rayproject/ray:1.3.0'}}\n", {"pools[gpu].labels": {"a": "b"}}, "Ray 1.x"),
        (f"{files.LAUNCHER}docker: {{image: 'rayproject/ray:2.9.0'}}\n", {"pools[gpu].idle_timeout": 9}, "v2"),
        (STATIC, {"pools[batch].weight": 5, "pools[batch].limits.cpu": 64}, "limits.cpu, weight"),
        (STATIC, {"pools[batch].min": 0, "pools[batch].max": 9}, "stays at 3"),
        (files.BETA_NODE_POOL, {"pools[batch].max": 9}, "cannot limit the number of nodes"),
    ],
    ids=range(10),
)
def test_what_would_be_refused_or_ignored_is_not_written_and_that_is_said(text, settings, words):
    result = tuned(text, settings)
    assert result.text == text
    assert words in notes(result)


def test_going_back_to_v1_removes_what_only_v2_takes():
    text = with_v2_variable(with_group_keys(RECENT, "idleTimeoutSeconds: 30"))
    result = tuned(text, {"autoscaler.version": "v1"})
    assert spec(result)["autoscalerOptions"] == {"version": "v1"}
    assert "idleTimeoutSeconds" not in result.text
    assert "RAY_enable_autoscaler_v2" not in result.text


def test_switching_autoscaling_off_removes_the_variable_for_v2():
    text = with_v2_variable(RECENT)
    result = exported_into(text, switched(imported(text).scenario, "autoscaler.kind", "none").scenario)
    assert spec(result)["enableInTreeAutoscaling"] is False
    assert "RAY_enable_autoscaler_v2" not in result.text


def test_no_start_parameter_is_put_beside_a_groups_resources():
    text = with_group_keys(RECENT, 'resources: {licence: "1"}')
    [group] = spec(tuned(text, {"pools[small].resources.cpu": 0}))["workerGroupSpecs"]
    assert (group["resources"], group["rayStartParams"]) == ({"licence": "1", "CPU": "0"}, {})


def test_a_new_node_pool_of_fixed_size_has_no_weight_or_resource_limits():
    pool = {"name": "a", "min": 2, "max": 2, "weight": 5, "limits": {"cpu": 64, "nodes": 3}}
    result = export(from_data({"pools": [pool], "autoscaler": {"kind": "karpenter"}}), "karpenter")
    assert (spec(result)["replicas"], spec(result)["limits"], "weight" in spec(result)) == (2, {"nodes": 3}, False)
    assert "limits.cpu, weight" in notes(result)


def test_an_existing_dynamic_node_pool_gets_no_replicas():
    result = tuned(files.NODE_POOL, {"pools[batch].min": 2, "pools[batch].max": 2})
    assert changed_lines(files.NODE_POOL, result.text) == ["+nodes: 2"]
    assert "refuses to add replicas" in notes(result)


def test_budget_reasons_are_written_into_v1beta1_with_a_note():
    result = tuned(files.BETA_NODE_POOL, {"pools[batch].budgets": [{"nodes": "1", "reasons": ["Empty"]}]})
    assert "Empty\n" in result.text
    assert " ".join(result.notes) == Mentions("v1beta1", "reasons", "batch")


def test_a_static_node_pool_can_be_resized():
    assert tuned(STATIC, {"pools[batch].max": 5, "pools[batch].min": 5}).text == STATIC.replace("s: 3", "s: 5")


def test_a_node_pool_names_no_machine_of_another_cloud():
    data = {"pools": [{"name": "a", "machine_type": "n1-standard-8"}], "autoscaler": {"kind": "karpenter"}}
    result = export(from_data(data), "karpenter")
    assert "n1-standard-8" not in result.text
    assert "AWS has no n1-standard-8" in notes(result)


def test_a_launcher_file_for_google_cloud_declares_what_ray_cannot_look_up():
    data = {"pools": [{"name": "a", "machine_type": "a2-highgpu-1g", "max": 2}], "autoscaler": {"kind": "ray"}}
    declared = yaml.safe_load(export(from_data(data), "ray").text)["available_node_types"]["a"]["resources"]
    assert declared == {"CPU": 12, "GPU": 1, "memory": int(85 * 2**30 * 0.7)}


def test_gpus_on_a_machine_that_takes_none_are_pointed_out():
    pool = {"name": "a", "machine_type": "e2-standard-8", "max": 2, "accelerator_type": "NVIDIA_TESLA_T4"}
    data = {"pools": [pool | {"accelerator_count": 1}], "autoscaler": {"kind": "vertex"}}
    assert "does not go with the machineType e2-standard-8" in notes(export(from_data(data), "vertex"))


def test_a_new_quota_preemption_delay_is_written_for_both_releases():
    lines = changed_lines(files.QUEUES, tuned(files.QUEUES, {DELAY: "1m"}).text)
    assert lines == ["+properties:", "+quota.preemption.delay: 1m", "+preemption.quota.delay: 1m"]


@pytest.mark.parametrize(
    "names",
    [["quota.preemption.delay"], ["preemption.quota.delay"], ["quota.preemption.delay", "preemption.quota.delay"]],
)
def test_a_file_keeps_its_own_names_for_the_quota_preemption_delay(names):
    text = f"{files.QUEUES}            properties: {{{', '.join(f'{name}: 5m' for name in names)}}}\n"
    result = tuned(text, {DELAY: "1m"})
    assert result.text == text.replace("5m", "1m")
    assert ("Only YuniKorn 1.8" in notes(result)) == (names == ["preemption.quota.delay"])


LIMITED = f"{files.QUEUES}            limits: [{{users: [sue], maxapplications: 4, maxresources: {{vcore: 10}}}}]\n"
GPUS = {f"scheduler.queues[root.research{child}].guaranteed.gpu": 0.6 for child in (".vision", ".speech")}


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        (LIMITED, {"scheduler.queues[root.web].max_applications": 3}, r"above the limit of its queue \(root.web"),
        (LIMITED, {"scheduler.queues[root.web].max.cpu": 8}, "above the limit of its queue"),
        (files.QUEUES, {"scheduler.queues[root.research].guaranteed.gpu": 1.2} | GPUS, "whole units"),
        (files.NODE_POOL, {"pools[batch].requirements[0].values": ["Spot"]}, "lower case"),
        (RECENT.replace("2.61.0", "2.9.0"), {"autoscaler.version": "v2"}, "has no autoscaler v2"),
    ],
    ids=range(5),
)
def test_a_tuning_that_makes_the_file_invalid_is_refused(text, settings, words):
    with pytest.raises(ScenarioError, match=words):
        tuned(text, settings)


@pytest.mark.parametrize(("path", "words"), [("root.shop", "not listed"), ("root.web.api", "would be a parent")])
def test_a_queue_that_a_placement_rule_needs_stays_a_leaf(path, words):
    text = files.QUEUES.replace("default\n", "default\n    placementrules: [{name: fixed, value: root.web}]\n")
    data = to_data(imported(text).scenario) | {"jobs": []}
    data["scheduler"]["queues"][-1]["path"] = path
    with pytest.raises(ScenarioError, match=words):
        exported_into(text, from_data(data))


def test_a_new_queue_that_nobody_may_submit_to_is_pointed_out():
    text = files.QUEUES.replace('        submitacl: "*"\n', "")
    data = to_data(imported(text).scenario)
    data["scheduler"]["queues"] += [{"path": "root.ops"}, {"path": "root.research.text"}]
    assert exported_into(text, from_data(data)).notes[0].endswith("submitacl: root.ops.")


@pytest.mark.parametrize("name", ["cpu", "CPU"])
def test_a_queues_limit_is_never_written_under_a_name_that_yunikorn_does_not_count(name):
    text = f"partitions: [{{name: default, queues: [{{name: web, resources: {{max: {{{name}: 3}}}}}}]}}]"
    assert f"{{{name}: 3, vcore: 12}}" in tuned(text, {"scheduler.queues[root.web].max.cpu": 12}).text


def test_removing_all_memory_from_a_file_in_millicores_is_refused_since_they_would_read_as_cores():
    queue = "scheduler.queues[root.research]"
    one_left = tuned(files.OLD_QUEUES, {f"{queue}.max": {"cpu": 100}})
    assert imported(one_left.text).scenario.queue_tree()["root.research"].max == {"cpu": 100}
    scenario = imported(files.OLD_QUEUES).scenario
    limits = [
        (each.path, side, getattr(each, side)) for each in scenario.scheduler.queues for side in ("guaranteed", "max")
    ]
    without_memory = {
        f"scheduler.queues[{path}].{side}": {name: amount for name, amount in limit.items() if name != "memory"}
        for path, side, limit in limits
    }
    with pytest.raises(ScenarioError, match="millicores"):
        tuned(files.OLD_QUEUES, without_memory)
    assert "vcore: 40" in tuned(files.QUEUES, without_memory).text
