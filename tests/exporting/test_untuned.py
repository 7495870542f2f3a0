"""What an import made up, or kept from the open scenario, stays out of a person's own file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.exporting.files import export, format_of
from engine.importing.files import File, import_files
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.paths import with_settings
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.scenario.storing.files import load_scenario, preset_names
from tests.formats import support as files
from tests.formats.support import changed_lines, exported_into, said

TRACE = "name,queue,arrival,runtime,cpu\na,vision,0s,1m,1\nb,speach,0s,1m,1\nc,finance,0s,1m,1\n"
NODES = "name,cpu,memory\nn1,8,32Gi\nn2,8,32Gi\n"
POD = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop}, spec: {containers: [{name: c}]}}"
QUOTA = """\
apiVersion: v1
kind: Namespace
metadata: {name: shop, annotations: {yunikorn.apache.org/namespace.quota: '{"cpu": "8"}'}}
"""
CREATING = files.QUEUES.replace(
    "default\n", "default\n    placementrules: [{name: tag, value: namespace, create: true}]\n"
)


def scenario_of(*texts, into=None):
    """As it is after being saved and opened again."""
    listed = [File(f"file-{index}", text.encode()) for index, text in enumerate(texts)]
    return from_data(to_data(import_files(listed, into).scenario))


def with_queue(scenario, queue):
    data = to_data(scenario)
    data["scheduler"]["queues"].append(queue)
    return from_data(data)


def test_a_traces_unknown_teams_are_named_with_the_near_name():
    result = import_files([File("q.yaml", files.QUEUES.encode()), File("t.csv", TRACE.encode())])
    assert "root.speach, root.finance" in said(result, "Assumed")
    assert "root.speach. Did you mean root.research.speech?" in said(result, "Does not add up")
    assert "finance" not in said(result, "Does not add up")


def test_a_trace_alone_has_no_unknown_teams():
    assert "made up" not in said(import_files([File("t.csv", TRACE.encode())]), "Assumed")


def test_queues_for_unknown_teams_are_written_only_when_asked_for():
    scenario = scenario_of(files.QUEUES, TRACE)
    result = exported_into(files.QUEUES, scenario)
    assert (result.text, result.left_out) == (files.QUEUES, ["root.speach", "root.finance"])
    asked = export(scenario, "yunikorn", ("q.yaml", files.QUEUES.encode()), everything=True)
    assert (changed_lines(files.QUEUES, asked.text), asked.left_out) == (["+- name: speach", "+- name: finance"], [])


def test_a_made_up_queue_that_was_given_a_limit_is_written():
    scenario = with_settings(scenario_of(files.QUEUES, TRACE), {"scheduler.queues[root.finance].max_applications": 2})
    result = exported_into(files.QUEUES, scenario)
    assert changed_lines(files.QUEUES, result.text) == ["+- name: finance", "+maxapplications: 2"]
    assert result.left_out == ["root.speach"]


def test_a_queue_that_the_person_added_is_written_even_without_settings():
    result = exported_into(CREATING, with_queue(scenario_of(CREATING, TRACE), {"path": "root.ops"}))
    assert changed_lines(CREATING, result.text) == ["+- name: ops"]


def test_a_made_up_queue_that_the_file_has_gained_keeps_its_settings():
    text = f"{files.QUEUES}          - name: finance\n            maxapplications: 3\n"
    assert exported_into(text, scenario_of(files.QUEUES, TRACE)).text == text


def test_a_made_up_queue_that_was_removed_and_added_again_is_the_persons_own():
    data = to_data(scenario_of(files.QUEUES, TRACE))
    data["jobs"], data["scheduler"]["queues"] = [], data["scheduler"]["queues"][:-1]
    result = exported_into(files.QUEUES, with_queue(from_data(data), {"path": "root.finance"}))
    assert changed_lines(files.QUEUES, result.text) == ["+- name: finance"]


def test_a_renamed_queue_with_stand_in_work_is_renamed_in_the_file():
    data = to_data(scenario_of(files.QUEUES))
    for entry, key in [*((job, "queue") for job in data["jobs"]), *((q, "path") for q in data["scheduler"]["queues"])]:
        entry[key] = entry[key].replace("vision", "sight")
    assert exported_into(files.QUEUES, from_data(data)).text == files.QUEUES.replace("vision", "sight")


@pytest.mark.parametrize(
    ("text", "others"),
    [
        (CREATING, [POD, QUOTA]),
        (files.QUEUES, [files.QUEUES.replace("web", "shop").replace("40", "50")]),
        (files.LAUNCHER, [NODES, TRACE]),
        (files.LAUNCHER, [files.RAY_CLUSTER]),
        (
            files.RAY_CLUSTER,
            [files.RAY_CLUSTER.replace("name: etl", "name: web").replace("small", "large").replace("2Gi", "4Gi")],
        ),
        (files.LAUNCHER, [files.QUEUES.replace("vcore: 100", "pods: 100")]),
        (files.NODE_POOL, [NODES, POD]),
        (files.RAY_CLUSTER, [files.QUEUES]),
    ],
    ids=[
        "namespace quota",
        "other queues",
        "node list",
        "other cluster",
        "other groups",
        "pod slots",
        "NodePool",
        "as pods",
    ],
)
def test_other_files_of_the_import_add_nothing(text, others):
    assert exported_into(text, scenario_of(text, *others)).text == text


TUNINGS = {
    "CONFIG_MAP": ("scheduler.queues[root.web].max_applications", "maxapplications: {}", 5),
    "LAUNCHER": ("pools[gpu].max", "max_workers: {}\n", 3),
    "NODE_POOL": ("pools[batch].limits.cpu", 'cpu: "{}"', 200),
}


@settings(max_examples=settings().max_examples // 2)
@given(st.sampled_from(list(TUNINGS)), st.sampled_from(preset_names()), st.booleans(), st.integers(16, 99))
def test_after_a_merge_into_any_preset_only_the_tuned_value_changes(name, preset, has_trace, value):
    text, (path, line, old) = getattr(files, name), TUNINGS[name]
    scenario = scenario_of(text, *[TRACE] * has_trace, into=load_scenario(preset))
    assert exported_into(text, scenario).text == text
    tuned = exported_into(text, with_settings(scenario, {path: value}))
    assert tuned.text == text.replace(line.format(old), line.format(value))


def test_a_setting_of_the_open_scenario_is_left_out_until_it_is_tuned():
    opened = from_data({"scheduler": {"node_sort": "binpacking", "queues": [{"path": "root.old", "max": {"cpu": 1}}]}})
    scenario = scenario_of(TRACE, into=scenario_of(files.QUEUES, into=opened))
    result = exported_into(files.QUEUES, scenario)
    assert result.text == files.QUEUES
    assert {"root.old", "scheduler.node_sort"} <= set(result.left_out)
    tuned = with_settings(scenario, {"scheduler.queues[root.old].max.cpu": 2})
    assert "name: old" in exported_into(files.QUEUES, tuned).text


@pytest.mark.parametrize("name", TUNINGS)
def test_what_was_tuned_before_more_files_were_added_is_still_written(name):
    text, (path, line, old) = getattr(files, name), TUNINGS[name]
    scenario = scenario_of(TRACE, NODES, into=with_settings(scenario_of(text), {path: 20}))
    assert exported_into(text, scenario).text == text.replace(line.format(old), line.format(20))


def test_a_label_that_a_link_dropped_stays_and_one_that_the_person_removed_goes():
    scenario = scenario_of(files.NODE_POOL)
    assert exported_into(files.NODE_POOL, without_unused_labels(scenario)).text == files.NODE_POOL
    assert "team: data" not in exported_into(files.NODE_POOL, with_settings(scenario, {"pools[batch].labels": {}})).text


def test_stand_in_nodes_are_written_only_when_asked_for():
    text = files.RAY_CLUSTER.partition("  workerGroupSpecs")[0]
    scenario, original = scenario_of(text), ("c.yaml", text.encode())
    result = exported_into(text, scenario)
    assert (result.text, result.left_out) == (text, ["stand-in"])
    assert "groupName: stand-in" in export(scenario, format_of(*original).key, original, everything=True).text


@pytest.mark.parametrize(
    ("text", "pool"),
    [
        (files.RAY_CLUSTER.replace('                  cpu: "4"\n', ""), "small"),
        (files.LAUNCHER.replace("m5.xlarge", "unheard-of"), "cheap"),
    ],
    ids=["KubeRay", "launcher"],
)
def test_stand_in_cpus_are_not_written_with_tuned_memory(text, pool):
    result = exported_into(text, with_settings(scenario_of(text), {f"pools[{pool}].resources.memory": "16G"}))
    assert ["memory" in change for change in result.changes] == [True]
