"""What the recorded cases do not show of planned nodes, consolidation under placement rules, and their answers."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from engine import parse_scenario
from engine.cli import app
from engine.scenario.storing.files import dump_scenario
from engine.simulation.events import NodeDraining, NodeLaunched, NodeRemoved
from tests.kubernetes.manifests.support import dumped, node, read, thing
from tests.support import run_checked

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
M5 = [
    {"key": "karpenter.k8s.aws/instance-family", "values": ["m5"]},
    {"key": "karpenter.sh/capacity-type", "values": ["on-demand"]},
]
WEB = {"name": "web", "controller": "Deployment", "runtime": "forever", "resources": {"cpu": 0.5}}
AGENT = {"name": "agent", "controller": "DaemonSet", "runtime": "forever", "resources": {"cpu": 0.1}}
APART = {"count": 2, "pod_anti_affinity": [{"topology_key": HOST}]}


def text(jobs, *pools, duration="20m", **settings):
    pools = [{"name": "p", "requirements": M5, "boot_time": 30} | pool for pool in pools or [{}]]
    autoscaler = {"kind": "karpenter", **settings}
    scenario = {"scheduler": {"kind": "kube-scheduler"}, "autoscaler": autoscaler, "pools": pools, "jobs": jobs}
    return yaml.safe_dump(scenario | {"duration": duration})


def events(kind, scenario):
    return [event for event in run_checked(parse_scenario(scenario)).events if isinstance(event, kind)]


@pytest.fixture
def why(tmp_path):
    def ask(scenario, *flags):
        (file := tmp_path / "scenario.yaml").write_text(scenario)
        result = CliRunner().invoke(app, ["why", str(file), "--json", *flags], catch_exceptions=False)
        answer = json.loads(result.stdout)
        return {each["code"]: each["text"] for each in answer["answers"]}, json.dumps(
            [each.get("fixes") for each in answer["answers"]]
        )

    return ask


def test_a_pool_that_names_no_zones_launches_in_the_region_of_the_others():
    other = {"name": "other", "zones": ["eu-west-1b"], "taints": ["other"]}
    web = WEB | {"count": 3, "topology_spread": [{}]}
    zones = [each.labels[ZONE] for each in events(NodeLaunched, text([web], {}, other))]
    assert sorted(zones) == ["eu-west-1a", "eu-west-1b", "eu-west-1c"]


def test_a_pod_may_select_a_label_by_its_older_name():
    selector = {"beta.kubernetes.io/arch": "amd64", "failure-domain.beta.kubernetes.io/zone": "us-east-1c"}
    (node,) = events(NodeLaunched, text([WEB | {"label_selector": selector}]))
    assert node.labels.items() >= (selector | {ZONE: "us-east-1c"}).items()


@pytest.mark.parametrize(("policy", "nodes"), [("Respect", 3), ("Ignore", 1)])
def test_the_preference_policy_decides_whether_a_preferred_anti_affinity_buys_nodes(policy, nodes):
    web = WEB | {"count": 3, "pod_anti_affinity": [{"topology_key": HOST, "weight": 1}]}
    assert len(events(NodeLaunched, text([web], duration="25s", preference_policy=policy))) == nodes


@pytest.mark.parametrize(("policy", "nodes"), [("Strict", 0), ("BestEffort", 1)])
def test_the_min_values_policy_decides_whether_a_pod_that_narrows_too_far_gets_a_node(policy, nodes):
    key = "node.kubernetes.io/instance-type"
    pool = {"requirements": [*M5, {"key": key, "operator": "Exists", "min_values": 2}]}
    scenario = text([WEB | {"label_selector": {key: "m5.large"}}], pool, min_values_policy=policy)
    assert len(events(NodeLaunched, scenario)) == nodes


def test_a_pod_is_tried_again_once_the_pod_that_it_must_be_beside_has_a_planned_node():
    client = WEB | {"name": "client", "resources": {"cpu": 1}, "pod_affinity": [{"selector": "app=web"}]}
    (node,) = events(NodeLaunched, text([client, WEB | {"labels": {"app": "web"}}]))
    assert node.time < 3000


def test_a_saving_that_a_finished_pod_leaves_waits_five_minutes_from_the_last_change(why):
    scenario = text([WEB, {"name": "batch", "count": 3, "resources": {"cpu": 2}, "runtime": 45}])
    (drain,) = events(NodeDraining, scenario)
    assert 31 + 300 + 15 <= drain.time / 1000 <= 31 + 300 + 25
    assert "searched_recently" in why(scenario, "--pool", "p", "--at", "2m", "--no-fixes")[0]


def test_a_daemon_sets_pod_goes_last_and_gets_its_grace_period():
    scenario = text([AGENT | {"grace_period": 40}, {"name": "batch", "runtime": 60}])
    (drain,), (removal,) = events(NodeDraining, scenario), events(NodeRemoved, scenario)
    assert removal.time - drain.time == 40_000


def test_a_node_that_no_node_pool_owns_is_neither_consolidated_nor_expired(why):
    fixed = {"name": "fixed", "managed": False, "resources": {"cpu": 4}, "initial": 1, "expire_after": 60}
    scenario = text([{"name": "batch", "runtime": 60}], {}, fixed | {"requirements": []})
    assert not events(NodeRemoved, scenario)
    assert "not_managed" in why(scenario, "--pool", "fixed", "--at", "10m", "--no-fixes")[0]


def test_a_node_that_keeps_its_start_up_taint_is_counted_on_and_never_replaced(why):
    node = {"name": "n1", "machine_type": "m5.large", "taints": ["cni"]}
    scenario = text([WEB], {"startup_taints": ["cni"], "nodes": [node]})
    assert len(events(NodeLaunched | NodeRemoved, scenario)) == 1
    answers, fixes = why(scenario, "--job", "web", "--at", "5m")
    assert "n1" in answers["startup_taint"]
    assert "remove the taint cni" in fixes.lower()


@pytest.mark.parametrize(
    ("jobs", "pools", "named", "fix"),
    [
        (
            [WEB | {"count": 3, "resources": {"cpu": 1.5}, "topology_spread": [{}]}],
            [{"zones": ["us-east-1a"], "consolidate_after": "never"}, {"name": "gpu", "taints": ["gpu"]}],
            "us-east-1b",
            "zones",
        ),
        ([WEB | {"count": 4, "pod_anti_affinity": [{"topology_key": ZONE}]}], [], "pod anti-affinity", "[0].weight"),
        ([WEB | {"host_ports": ["80"]}, AGENT | {"host_ports": ["80"]}], [], "DaemonSet agent", ""),
        ([WEB | {"resources": {"cpu": 95}}, AGENT | {"resources": {"cpu": 2}}], [], "(agent)", ""),
    ],
)
def test_why_names_the_rule_under_which_no_node_is_bought(why, jobs, pools, named, fix):
    answers, fixes = why(text(jobs, *pools), "--job", "web", "--at", "10m", *([] if fix else ["--no-fixes"]))
    assert named in answers["no_node_pool"]
    assert fix in fixes


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        (APART, "job's pod anti-affinity"),
        ({"count": 2, "host_ports": ["80"]}, "host port 80"),
        ({"count": 3, "topology_spread": [{"when_unsatisfiable": "ScheduleAnyway"}]}, "preferred topology spread"),
    ],
)
def test_why_names_the_rule_and_the_job_that_keep_a_node_from_consolidation(why, rule, named):
    answers, _ = why(text([WEB | rule]), "--pool", "p", "--at", "10m", "--no-fixes")
    assert named in answers["no_room_elsewhere"]
    assert "job web" in answers["no_room_elsewhere"]


@pytest.mark.parametrize(("requirements", "bought"), [(M5[:1], "m5.xlarge"), (M5, "m5.large")])
def test_a_daemon_set_for_spot_nodes_is_charged_to_every_node_of_a_pool_that_allows_spot(requirements, bought):
    agent = AGENT | {"resources": {"cpu": 1.5}, "label_selector": {"karpenter.sh/capacity-type": "spot"}}
    web = WEB | {"label_selector": {"karpenter.sh/capacity-type": "on-demand"}}
    (launch,) = events(NodeLaunched, text([agent, web], {"requirements": requirements}))
    assert launch.machine.instance_type == bought


def test_a_dumped_node_that_is_marked_do_not_disrupt_stays_while_its_neighbour_goes(why):
    labels = {"karpenter.sh/nodepool": "p", "node.kubernetes.io/instance-type": "m5.xlarge"}
    kept, other, used = (node(name, labels) for name in ("kept", "other", "used"))
    kept["metadata"]["annotations"] = {"karpenter.sh/do-not-disrupt": "true"}
    spec = {"template": {"spec": {"requirements": []}}, "disruption": {"consolidationPolicy": "WhenEmpty"}}
    pool = thing("NodePool", "p", spec=spec) | {"apiVersion": "karpenter.sh/v1"}
    scenario = dump_scenario(read(pool, kept, other, used, dumped("web", "used")).scenario)
    assert [event.node for event in events(NodeRemoved, scenario)] == ["other"]
    answers, fixes = why(scenario, "--node", "kept")
    assert "node kept" in answers["do_not_disrupt"]
    assert "do_not_disrupt_nodes" in fixes
