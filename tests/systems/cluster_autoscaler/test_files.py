"""Reading Cluster Autoscaler's own files, and writing tuned flags back."""

import json

import pytest

from engine.exporting.files import export
from engine.scenario.storing.files import parse_scenario
from tests.formats.support import changed_lines, pools, tuned
from tests.importing.support import imported, jobs, refusal, said

VALUES = """\
cloudProvider: aws
autoscalingGroups:
  - {name: eks-general-1a2b, minSize: 1, maxSize: 6}
  - {name: eks-general-spot-3c4d, minSize: 0, maxSize: 9}
extraArgs:
  v: 4
  expander: priority,least-waste   # spot first
  balance-similar-node-groups:
  balancing-ignore-label_1: team
  balancing-ignore-label_2: tier
expanderPriorities:
  10: [".*"]
  50: [".*-spot-.*"]
"""


def deployment(*words, tag="v1.34.0"):
    flags = "".join(f"\n        - {word}" for word in words)
    return f"""\
apiVersion: apps/v1
kind: Deployment
metadata: {{name: ca, namespace: kube-system}}
spec:
  template:
    spec:
      containers:
      - name: main
        image: example.com/autoscaling/cluster-autoscaler:{tag}
        command:
        - ./cluster-autoscaler{flags}
"""


def nodes(*groups, label="eks.amazonaws.com/nodegroup", **metadata):
    items = [
        {
            "kind": "Node",
            "metadata": {"name": f"n{number}", "labels": {label: group} if group else {}, **metadata},
            "status": {"allocatable": {"cpu": "4", "pods": "58"}},
        }
        for number, group in enumerate(groups)
    ]
    return json.dumps({"kind": "List", "items": items})


def bounds(result):
    return {name: (pool.min, pool.initial_nodes, pool.max) for name, pool in pools(result.scenario).items()}


def test_flags_are_read_as_the_program_reads_them_and_the_others_are_reported():
    words = (
        "--scan-interval",
        "30s",
        "--scale-down-enabled=false",
        "--max-nodes-total=0",
        "--v=4",
        "--cores-total=0:8",
    )
    result = imported(deployment(*words, "--ignore-daemonsets-utilization", "--expander=random", "--expander=price"))
    settings = result.scenario.autoscaler
    assert (settings.kind, settings.interval, settings.max_workers) == ("cluster-autoscaler", 30, None)
    assert (settings.scale_down_enabled, settings.ignore_daemonsets_utilization) == (False, True)
    assert settings.expander == ("price",)
    assert "--cores-total" in said(result, "Ignored")
    assert "--v" not in said(result, "Ignored")


def test_an_older_release_has_its_own_defaults():
    settings = imported(deployment(tag="v1.30.2")).scenario.autoscaler
    assert (settings.expander, settings.blocking_system_pod_timeout) == (("random",), "never")


@pytest.mark.parametrize(
    "word", ["--scale-down-unneeded-time=600", "--expander=cheapest", "--nodes=5:1:a", "--max-drain-parallelism=two"]
)
def test_a_flag_that_the_program_would_not_start_with_is_refused_at_its_line(word):
    assert "line 12" in refusal(deployment(word))


def test_helm_values_give_the_pools_of_the_nodes_their_sizes_and_priorities():
    result = imported(VALUES, nodes("general", "general", "general-spot", "system"))
    assert bounds(result) == {"general": (1, 2, 6), "general-spot": (0, 1, 9), "system": (1, 1, 1)}
    assert [pool.priority for pool in result.scenario.pools] == [10, 50, 10]
    settings = result.scenario.autoscaler
    assert (settings.balance_similar_node_groups, settings.balancing_ignore_label) == (True, ("team", "tier"))


def test_flags_can_be_merged_into_a_scenario_that_has_the_nodes():
    result = imported(deployment("--nodes=0:7:general"), into=imported(nodes("general")).scenario)
    assert (bounds(result), result.scenario.pools[0].resources["cpu"]) == ({"general": (0, 1, 7)}, 4)


def test_auto_discovery_gets_marked_sizes_unless_the_status_gives_them():
    files = deployment("--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled"), nodes("general", "")
    result = imported(*files)
    assert list(bounds(result).values()) == [(0, 1, 10), (1, 1, 1)]
    assert "pools[general].max" in result.scenario.stand_ins
    for status in (
        "time: now\nnodeGroups:\n- name: eks-general-1a\n  health: {minSize: 1, maxSize: 4}\n",
        "NodeGroups:\n  Name:        eks-general-1a\n  Health:      Healthy (ready=1 (minSize=1, maxSize=4))\n",
    ):
        config_map = {
            "kind": "ConfigMap",
            "metadata": {"name": "cluster-autoscaler-status"},
            "data": {"status": status},
        }
        assert bounds(imported(*files, json.dumps(config_map)))["general"] == (1, 1, 4)


def test_a_pattern_that_could_take_for_ever_is_left_out():
    result = imported(VALUES.replace('".*-spot-.*"', '"(a+)+$"'), nodes("general"))
    assert "(a+)+$" in said(result, "Ignored")


def test_the_annotation_on_a_node_is_read():
    marked = nodes("general", annotations={"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"})
    assert imported(deployment(), marked).scenario.pools[0].scale_down_disabled == ("n0",)


@pytest.mark.parametrize(
    ("volume", "exempt", "is_local"),
    [("emptyDir: {}", "", True), ("emptyDir: {medium: Memory}", "", False), ("hostPath: {path: /a}", "x,v", False)],
)
def test_a_pods_volumes_and_owner_are_read(volume, exempt, is_local):
    marks = f"{{cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: '{exempt}'}}"
    spec = f"{{volumes: [{{name: v, {volume}}}], containers: [{{name: c}}]}}"
    job = jobs(imported(f"apiVersion: v1\nkind: Pod\nmetadata: {{name: p, annotations: {marks}}}\nspec: {spec}"))["p"]
    assert (job.local_storage, job.owned_by) == (is_local, "nothing")


def test_only_tuned_flags_change_in_a_deployment():
    text = deployment("--scan-interval", "30s", "--nodes=1:5:a", "--scale-down-unneeded-time=600s", "--v=4")
    assert tuned(text, {}).text == text
    settings = {"autoscaler.interval": "1m", "pools[a].max": 8, "autoscaler.skip_nodes_with_local_storage": False}
    assert sorted(changed_lines(text, tuned(text, settings).text.replace('"', ""))) == [
        *("+- --nodes=1:8:a", "+- --skip-nodes-with-local-storage=false", "+- 1m", "-- --nodes=1:5:a", "-- 30s")
    ]


def test_only_tuned_flags_change_in_helm_values():
    assert tuned(VALUES, {}).text == VALUES
    settings = {"autoscaler.expander": ["price"], "autoscaler.balancing_ignore_label": ["team"]}
    text = tuned(VALUES, settings | {"pools[eks-general-1a2b].max": 7}).text
    assert "# spot first" in text
    assert "tier" not in text
    result = imported(text)
    assert (result.scenario.autoscaler.expander, result.scenario.pools[0].max) == (("price",), 7)


def test_a_new_file_of_values_imports_as_the_scenario_was():
    scenario = parse_scenario(
        "pools: [{name: a, resources: {cpu: 4}, min: 1, max: 3, priority: 5}, {name: b, resources: {cpu: 4}, max: 2}]\n"
        "autoscaler: {kind: cluster-autoscaler, scale_down_unneeded_time: 2d, max_workers: 4, expander: priority,\n"
        "  blocking_system_pod_timeout: never, scale_down_utilization_threshold: 0.65, balancing_label: [x, y]}"
    )
    again = imported(export(scenario, "cluster-autoscaler").text).scenario
    assert again.autoscaler == scenario.autoscaler
    assert [(pool.min, pool.max, pool.priority) for pool in again.pools] == [(1, 3, 5), (0, 2, 0)]
