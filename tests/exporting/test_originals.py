"""Exporting into a person's own file."""

import codecs
import json

import pytest
import yaml

from engine.exporting.files import export, format_of
from engine.notation.errors import ScenarioError
from engine.scenario.checks.validation import from_data, to_data
from engine.scenario.editing.paths import with_settings
from engine.scenario.editing.switching import switched
from tests.formats import support as files
from tests.formats.support import changed_lines, exported_into, imported, pools, tuned

EVERY_FILE = {name: text for name, text in vars(files).items() if name.isupper()}
GUARANTEE = "scheduler.queues[root.research].guaranteed"


def edited(text, change):
    data = to_data(imported(text).scenario)
    data["jobs"] = []
    change(data)
    return exported_into(text, from_data(data))


@pytest.mark.parametrize("text", EVERY_FILE.values(), ids=EVERY_FILE)
def test_an_untuned_scenario_gives_the_original_back(text):
    result = exported_into(text, imported(text).scenario)
    assert (result.content, result.changes, result.file_name) == (text.encode(), [], "mine.yaml")


@pytest.mark.parametrize("text", [files.QUEUES, files.CONFIG_MAP, files.HELM_VALUES])
def test_only_a_tuned_guarantee_changes_wherever_the_queues_are(text):
    result = tuned(text, {f"{GUARANTEE}.cpu": 62.5, f"{GUARANTEE}.memory": "200G"})
    assert result.text == text.replace("{vcore: 40, memory: 160G}", "{vcore: 62500m, memory: 200G}")
    assert result.changes[0].endswith("queues[Research].resources.guaranteed.vcore: 40 is now 62500m.")


def test_a_file_in_the_old_units_stays_in_them():
    result = tuned(files.OLD_QUEUES, {f"{GUARANTEE}.cpu": 62.5, f"{GUARANTEE}.memory": "200G"})
    assert result.text == files.OLD_QUEUES.replace("40000, memory: 160000", "62500, memory: 200000")


def test_new_settings_go_above_a_queues_children():
    result = tuned(files.QUEUES, {"scheduler.queues[root.research].properties[preemption.delay]": "5s"})
    assert result.text == files.QUEUES.replace(
        "400G\n", "400G\n            properties:\n              preemption.delay: 5s\n"
    )


def test_queues_are_added_and_removed_and_a_renamed_one_keeps_its_other_keys():
    def change(data):
        queues = [each for each in data["scheduler"]["queues"] if each["path"] != "root.research.speech"]
        queues = [each | {"path": each["path"].replace("research", "science")} for each in queues]
        data["scheduler"]["queues"] = [*queues, {"path": "root.web.api", "max_applications": 2}]

    assert changed_lines(files.QUEUES, edited(files.QUEUES, change).text) == [
        *("-- name: Research", "+- name: science", "-- name: speech"),
        *("+queues:", "+- name: api", "+maxapplications: 2"),
    ]


def test_queues_that_a_placement_rule_creates_are_not_written():
    text = files.QUEUES.replace(
        "default\n", "default\n    placementrules: [{name: tag, value: namespace, create: true}]\n"
    )
    pod = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop}, spec: {containers: [{name: c}]}}"
    result = exported_into(text, imported(text, pod).scenario)
    assert result.text == text
    assert result.left_out == ["root.shop"]


def test_a_byte_order_mark_and_windows_line_endings_stay():
    content = codecs.BOM_UTF8 + files.CONFIG_MAP.replace("\n", "\r\n").encode()
    scenario = with_settings(imported(files.CONFIG_MAP).scenario, {f"{GUARANTEE}.cpu": 50})
    assert export(scenario, "yunikorn", ("q.yaml", content)).content == content.replace(b"vcore: 40", b"vcore: 50")


def test_of_a_repeated_key_the_last_is_changed():
    text = f"{files.LAUNCHER}idle_timeout_minutes: 2\n"
    assert tuned(text, {"autoscaler.idle_timeout": "3m"}).text == f"{files.LAUNCHER}idle_timeout_minutes: 3\n"


def test_a_kubectl_list_in_json_stays_json():
    text = json.dumps({"kind": "List", "items": list(yaml.safe_load_all(files.NODE_POOL))}, indent=4)
    result = tuned(text, {"pools[batch].weight": 5, "pools[batch].limits.cpu": 300})
    spec = json.loads(result.text)["items"][0]["spec"]
    assert (spec["weight"], spec["limits"]) == (5, {"cpu": "300"})


@pytest.mark.parametrize(
    ("text", "settings", "lines"),
    [
        ("LAUNCHER", {"autoscaler.idle_timeout": "90s"}, ["-idle_timeout_minutes: 10", "+idle_timeout_minutes: 1.5"]),
        ("LAUNCHER", {"pools[cheap].spot": False}, ["-InstanceMarketOptions:", "-MarketType: spot"]),
        (
            "LAUNCHER",
            {"autoscaler.max_workers": 20},
            ["-max_workers: 12   # the budget", "+max_workers: 20   # the budget", "+max_workers: 12"],
        ),
        (
            "LAUNCHER",
            {"pools[gpu].resources.licence": 1},
            ['-resources: {"CPU": 3, "licence": 2}', '+resources: {"CPU": 3, "licence": 1}'],
        ),
        ("OLD_LAUNCHER", {"autoscaler.max_workers": 9, "pools[worker].max": 9}, ["-max_workers: 6", "+max_workers: 9"]),
        ("RAY_CLUSTER", {"pools[small].max": 20}, ["-maxReplicas: 8", "+maxReplicas: 20"]),
        ("RAY_CLUSTER", {"pools[small].resources.cpu": 6}, ['-cpu: "4"', '+cpu: "6"'] * 2),
        ("RAY_CLUSTER", {"pools[small].resources.memory": "16G"}, ["-memory: 8G", "+memory: 16G"]),
        ("RAY_CLUSTER", {"autoscaler.upscaling_speed": 1}, ["+autoscalerOptions:", "+upscalingMode: Conservative"]),
        ("NODE_POOL", {"pools[batch].limits.cpu": 64}, ['-cpu: "200"', '+cpu: "64"']),
        ("NODE_POOL", {"pools[batch].expire_after": "7d"}, ["+expireAfter: 168h"]),
        (
            "NODE_POOL",
            {"pools[batch].requirements[0].values": ["on-demand", "spot"]},
            ['-values: ["on-demand"]   # finance said so', '+values: ["on-demand", "spot"]   # finance said so'],
        ),
        (
            "BETA_NODE_POOL",
            {"pools[batch].consolidation_policy": "WhenEmptyOrUnderutilized", "pools[batch].consolidate_after": 0},
            ["-consolidationPolicy: WhenEmpty", "-consolidateAfter: 2m", "+consolidationPolicy: WhenUnderutilized"],
        ),
        (
            "PROVISIONER",
            {"pools[batch].consolidate_after": "5m"},
            ["-ttlSecondsAfterEmpty: 45  # short", "+ttlSecondsAfterEmpty: 300  # short"],
        ),
    ],
)
def test_a_tuned_value_changes_only_its_own_lines(text, settings, lines):
    assert changed_lines(EVERY_FILE[text], tuned(EVERY_FILE[text], settings).text) == lines


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("QUEUES", {f"{GUARANTEE}.gpu": 2.4}, "gpu: 2.4}"),
        ("LAUNCHER", {"pools[gpu].boot_time": "4m"}, "no place for these settings: Boot time (gpu)"),
        ("LAUNCHER", {"pools[gpu].resources.gpu": 4}, "gpu declares more GPU than"),
        ("RAY_CLUSTER", {"autoscaler.upscaling_speed": 2}, "upscaling_speed is 2, but the file can only give 1"),
        ("RAY_CLUSTER", {"autoscaler.max_workers": 3}, "Max nodes in all"),
        ("BETA_NODE_POOL", {"pools[batch].consolidation_policy": "Balanced"}, "Consolidation (batch)"),
        ("PROVISIONER", {"pools[batch].budgets": [{"nodes": "1"}]}, "Disruption budgets (batch)"),
    ],
)
def test_what_the_file_cannot_hold_is_said(text, settings, words):
    assert words in " ".join(tuned(EVERY_FILE[text], settings).notes)


def test_a_new_node_type_takes_the_first_workers_image():
    result = edited(files.LAUNCHER, lambda data: data["pools"].append({"name": "big", "machine_type": "r5.4xlarge"}))
    config = yaml.safe_load(result.text)["available_node_types"]["big"]["node_config"]
    assert config == {"InstanceType": "r5.4xlarge", "ImageId": "ami-123"}


def test_a_renamed_node_type_keeps_its_lines():
    result = edited(files.LAUNCHER, lambda data: data["pools"][0].update(name="spot"))
    assert result.text == files.LAUNCHER.replace("cheap:", "spot:")
    assert result.changes == ["available_node_types: cheap is now called spot."]


def test_a_new_worker_group_takes_the_first_ones_pod_template():
    result = edited(files.RAY_CLUSTER, lambda data: data["pools"].append({"name": "big", "resources": {"cpu": 16}}))
    assert result.text.startswith(files.RAY_CLUSTER)
    assert result.text.count("serviceAccountName: etl") == 2
    assert pools(imported(result.text).scenario)["big"].resources == {"cpu": 16}


def test_a_fixed_cluster_that_was_given_an_autoscaler_gets_it_switched_on():
    text = files.RAY_CLUSTER.replace("Autoscaling: true", "Autoscaling: false")
    result = exported_into(text, switched(imported(text).scenario, "autoscaler.kind", "ray").scenario)
    scenario = imported(result.text).scenario
    assert (scenario.autoscaler.kind, scenario.autoscaler.idle_timeout, list(pools(scenario))) == (
        "ray",
        300,
        ["small"],
    )


def test_node_pools_from_other_files_are_not_added_and_that_is_said():
    scenario = imported(files.NODE_POOL, files.NODE_POOL.replace("name: batch", "name: web")).scenario
    result = exported_into(files.NODE_POOL, scenario)
    assert result.text == files.NODE_POOL
    assert result.notes[0].endswith(": web.")


@pytest.mark.parametrize(
    ("key", "original", "words"),
    [
        ("yunikorn", files.LAUNCHER, "mine.yaml: .* no YuniKorn"),
        ("yunikorn", "partitions: [", "mine.yaml: line 2: This is not valid YAML"),
        ("ray", files.LAUNCHER, "does not use Ray's autoscaler"),
        ("vertex", files.LAUNCHER, "always written anew"),
        ("yunikorn", "#" * 5_000_000, "up to 4 MiB"),
    ],
    ids=range(5),
)
def test_a_wrong_original_is_refused(key, original, words):
    with pytest.raises(ScenarioError, match=words):
        export(imported(files.QUEUES).scenario, key, ("mine.yaml", original.encode()))


@pytest.mark.parametrize("content", [b"", b"\x00\x01", b"a: [", b"name,cpu\nx,1", b"kind: Secret"])
def test_any_other_upload_is_the_original_of_nothing(content):
    assert format_of("upload", content) is None


def test_a_pool_that_the_file_cannot_list_is_named():
    idle = {"name": "boss", "resources": {"cpu": 1}, "max": 0}
    result = edited(files.LAUNCHER, lambda data: data["pools"].append(idle))
    assert "The file has no place for these pools: boss." in result.notes
