import base64
import gzip
import json
import textwrap

import pytest
import yaml

from tests.importing.support import GI, config, fixture, imported, jobs, pod, queues, refusal, said
from tests.support import Mentions

BARE = fixture("queues.yaml")
PACKED = base64.b64encode(gzip.compress(BARE.encode(), mtime=0)).decode()


def test_a_queue_file_gives_its_limits_properties_and_node_order():
    result = imported(BARE)
    research = queues(result)["root.research"]
    assert research.guaranteed == {"cpu": 32, "memory": 128 * GI, "gpu": 4}
    assert research.max == {"cpu": 64, "memory": 256 * GI, "gpu": 8}
    assert (research.max_applications, research.properties) == (8, {"preemption.delay": "10s"})
    assert (result.scenario.scheduler.node_sort, result.scenario.scheduler.quota_preemption) == ("binpacking", True)
    assert said(result, "Ignored") == Mentions("group limits", "root.research")


@pytest.mark.parametrize(
    "wrapped",
    [
        "kind: ConfigMap\ndata:\n  queues.yaml: |\n" + textwrap.indent(BARE, "    "),
        "yunikornDefaults:\n  queues.yaml: |\n" + textwrap.indent(BARE, "    "),
        "yunikorn:\n  yunikornDefaults:\n    service.policyGroup: g\n    g.yaml: |\n" + textwrap.indent(BARE, " " * 6),
        "replicaCount: 1\nconfiguration: |\n" + textwrap.indent(BARE, "  "),
        f"kind: ConfigMap\nbinaryData: {{queues.yaml.gz: {PACKED}}}",
        json.dumps(
            yaml.safe_load(BARE.replace("queues:", "Queues:").replace("partitions:", "Checksum: A\nPartitions:"))
        ),
        f"```yaml\n{BARE}```\n",
        f"%YAML 1.2\n---\n# nothing\n---\n{BARE}",
        ("\ufeff" + BARE.replace("\n", "\r\n")).encode(),
        BARE.encode("utf-16"),
    ],
    ids=lambda _: "",
)
def test_a_queue_file_reads_the_same_however_it_is_wrapped_or_saved(wrapped):
    assert imported(wrapped).scenario == imported(BARE).scenario


def test_memory_too_small_to_be_bytes_means_the_units_from_before_1_0():
    result = imported(config("{name: a, resources: {max: {memory: 64000, vcore: 8000}}}"))
    assert queues(result)["root.a"].max == {"memory": 64 * 10**9, "cpu": 8}
    assert "millicores and megabytes" in said(result, "Assumed")


def test_a_large_vcore_alone_is_cores_and_the_report_says_so():
    result = imported(config("{name: a, resources: {max: {vcore: 8000}}}"))
    assert queues(result)["root.a"].max == {"cpu": 8000}
    assert "not millicores (root.a)" in said(result, "Assumed")


def test_the_default_partition_is_chosen_and_a_missing_root_is_implied():
    result = imported("partitions: [{name: gpu, queues: [{name: x}]}, {name: default, queues: [{name: a}, {name: b}]}]")
    assert list(queues(result)) == ["root.a", "root.b"]
    assert said(result, "Ignored") == Mentions("partition", "(gpu)")


def test_preemption_that_is_off_for_the_partition_is_off_for_every_queue():
    result = imported(
        config("{name: a, properties: {preemption.policy: fence}}", partition="preemption: {enabled: no}")
    )
    assert [queue.properties["preemption.policy"] for queue in queues(result).values()] == ["disabled"] * 2


@pytest.mark.parametrize(
    ("child", "message"),
    [
        ("{name: a, resources: {guaranted: {vcore: 1}}}", "Did you mean guaranteed?"),
        ("{name: a, max: {vcore: 1}}", "Check its indentation"),
        ("{name: a, resources: {max: {memory: lots}}}", '"lots" is not an amount'),
        ("{name: a, resources: {max: {vcore: 1}, guaranteed: {vcore: 2}}}", "above the queue's max"),
        ("{name: OK}", "two queues called ok"),
        ("{name: a, name: b}", "name is given twice"),
    ],
)
def test_a_queue_that_yunikorn_would_refuse_is_refused_by_its_line(child, message):
    text = config("{name: ok}", child)
    assert refusal(text).startswith("file1: line 8")
    assert message in refusal(text)
    inside = refusal("kind: ConfigMap\ndata:\n  queues.yaml: |\n" + textwrap.indent(text, "    "))
    assert inside.startswith("file1: line 11")


@pytest.mark.parametrize(
    ("metadata", "queue"),
    [
        ("labels: {queue: root.Batch}", "root.batch"),
        ("labels: {queue: batch}", "root.batch"),
        ("labels: {queue: root.batch}, annotations: {yunikorn.apache.org/queue: root.research}", "root.research"),
        ("namespace: shop, labels: {queue: root.missing}", "root.tenants.shop"),
        ("namespace: shop, labels: {queue: root.tenants}", "root.tenants.shop"),
        ("", "root.tenants.default"),
    ],
)
def test_a_pod_goes_where_the_first_placement_rule_that_finds_a_leaf_sends_it(metadata, queue):
    assert jobs(imported(pod(metadata=metadata), BARE))["p"].queue == queue


def test_a_created_queue_takes_the_child_template_and_its_namespaces_quota():
    annotations = {"yunikorn.apache.org/namespace.quota": '{"cpu": "9"}'}
    quota = json.dumps({"kind": "Namespace", "metadata": {"name": "big", "annotations": annotations}})
    created = queues(imported(BARE, pod("a", "namespace: small") + pod("b", "namespace: big"), quota))
    assert (created["root.tenants.small"].max, created["root.tenants.small"].max_applications) == ({"cpu": 4}, 3)
    assert created["root.tenants.big"].max == {"cpu": 9}


def test_a_rule_for_named_users_is_passed_over_and_reported():
    rules = "placementrules: [{name: fixed, value: a, filter: {users: [ops]}}, {name: fixed, value: b}]"
    result = imported(config("{name: a}", "{name: b}", partition=rules), pod())
    assert jobs(result)["p"].queue == "root.b"
    assert said(result, "Ignored") == Mentions("placement rules", "users")


def test_a_pod_that_no_rule_places_still_runs_and_is_reported():
    result = imported(config("{name: a}"), pod(metadata="labels: {queue: root.typo}"))
    assert jobs(result)["p"].queue == "root.typo"
    assert "YuniKorn would reject" in said(result, "Does not add up")


def test_created_queues_are_fitted_under_their_parent():
    parent = (
        "{name: t, parent: true, maxapplications: 5, resources: {max: {vcore: 6}}, "
        "childtemplate: {resources: {guaranteed: {vcore: 4}, max: {vcore: 10}}}}"
    )
    rules = "placementrules: [{name: tag, value: namespace, create: true, parent: {name: fixed, value: t}}]"
    result = imported(config(parent, partition=rules), pod("a", "namespace: x") + pod("b", "namespace: y"))
    child = queues(result)["root.t.x"]
    assert (child.max, child.guaranteed, child.max_applications) == ({"cpu": 6}, {"cpu": 3}, 5)
    assert "scaled down (root.t.x, root.t.y)" in said(result, "Assumed")
