import json
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from engine import dump_scenario, simulate
from engine.cli import app
from engine.importing.kubectl import dump_command
from engine.scenario.editing.unused_labels import without_unused_labels
from tests.formats.support import NODE_POOL
from tests.importing.support import imported, jobs, refusal, said
from tests.kubernetes.manifests.support import ZONE, as_list, dumped, node, read, thing, workload
from tests.support import Mentions

TYPE, GROUP = "node.kubernetes.io/instance-type", "eks.amazonaws.com/nodegroup"
NOT_PULLED = {"containerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull", "message": "not found"}}}]}
TERMINATING = {"deletionTimestamp": "2026-03-01T10:00:00Z", "deletionGracePeriodSeconds": 45}


def refused_by(message):
    return {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}]}


def born(minute):
    return {"creationTimestamp": f"2026-03-01T09:{minute:02}:00Z"}


def state(result, at=1):
    counts = simulate(result.scenario, at).snapshot(at)["jobs"]
    return {name: (each["running"], each["pending"]) for name, each in counts.items()}


def test_a_deployment_its_replica_set_and_its_pods_are_one_job_on_the_pods_nodes():
    owned = {"ownerReferences": [{"kind": "Deployment", "name": "web", "controller": True}]}
    pods = [dumped(f"web-{n}", on, "Deployment/web", cpu=3) for n, on in enumerate(("a", "b", None))]
    result = read(
        node("a"), node("b"), workload(own={"replicas": 4}), workload("ReplicaSet", "web-5d9", None, owned), *pods
    )
    (job,) = result.scenario.jobs
    assert (job.controller, job.count, job.resources, job.running_on) == ("Deployment", 4, {"cpu": 3}, {"a": 1, "b": 1})
    assert (state(result), result.agreement.pods, result.agreement.disagreements) == ({"web": (2, 2)}, 3, ())


def test_dumps_that_overlap_count_each_object_once():
    objects = node("a"), dumped("p", "a"), workload()
    result = imported(as_list(*objects), as_list(*reversed(objects)))
    assert (state(result), result.scenario.pools[0].initial) == ({"p": (1, 0), "web": (1, 0)}, 1)


def test_stuck_and_terminating_pods_hold_their_room_and_finished_ones_do_not():
    result = read(
        node("a", cpu=3),
        workload(own={"replicas": 3}),
        dumped("ok", "a", "Deployment/web"),
        dumped("stuck", "a", "Deployment/web", status=NOT_PULLED),
        dumped("going", "a", "Deployment/web", metadata=TERMINATING),
        dumped("next", None, "Deployment/web"),
        dumped("done", "a", status={"phase": "Succeeded"}),
    )
    assert state(result, 44) == {"web": (1, 1), "web-stuck": (0, 1), "web-terminating": (1, 0)}
    assert state(result, 46) == {"web": (2, 0), "web-stuck": (0, 1), "web-terminating": (0, 0)}
    assert (jobs(result)["web-stuck"].stuck, result.agreement.disagreements) == ("ImagePullBackOff", ())


def test_the_oldest_pending_pod_gets_the_room_that_comes_free():
    waiting = [dumped(name, cpu=4, metadata=born(minute)) for name, minute in (("late", 30), ("early", 10))]
    result = read(node("a"), dumped("going", "a", cpu=4, metadata=TERMINATING), *waiting)
    assert (state(result, 60)["early"], state(result, 60)["late"]) == ((1, 0), (0, 1))


def test_a_job_goes_on_from_the_completions_and_failures_that_it_has():
    job = workload("Job", "fit", own={"parallelism": 2, "completions": 9}, status={"succeeded": 4, "failed": 2})
    found = jobs(read(node("a"), job, dumped("fit-1", "a", "Job/fit", restartPolicy="Never")))["fit"]
    assert (found.count, found.completions, found.backoff_limit, found.running_on) == (2, 5, 4, {"a": 1})


def test_a_cron_job_in_a_dump_adds_no_pods_at_the_start():
    cron = thing("CronJob", "nightly", metadata={"uid": "1"}, spec={"jobTemplate": {"spec": workload()["spec"]}})
    result = read(node("a"), cron, dumped("p", "a"))
    assert (list(jobs(result)), said(result, "Ignored")) == (["p"], Mentions("CronJobs", "(nightly)"))


def daemon(on, **options):
    fields = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [on]}]}]
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": fields}}}
    return dumped(f"agent-{on}", options.pop("placed", on), "DaemonSet/agent", affinity=affinity, **options)


@pytest.mark.parametrize("owner", [[], [workload("DaemonSet", "agent")]], ids=["alone", "with its DaemonSet"])
def test_each_node_keeps_its_one_daemon_whether_that_runs_waits_or_is_stuck(owner):
    pods = daemon("a"), daemon("b", status=NOT_PULLED), daemon("c", placed=None), dumped("full", "c", cpu=4)
    result = read(node("a"), node("b"), node("c"), *owner, *pods)
    assert state(result) == {"agent": (1, 1), "agent-stuck": (0, 1), "full": (1, 0)}
    assert result.agreement.disagreements == ()


def test_static_pods_stay_on_their_own_nodes():
    result = read(node("a"), node("b"), node("c"), *(dumped(f"etcd-{on}", on, f"Node/{on}") for on in "ab"))
    assert (state(result), jobs(result)["etcd"].running_on) == ({"etcd": (2, 0)}, {"a": 1, "b": 1})


def test_nodes_that_are_cordoned_not_ready_or_without_their_gpus_keep_their_pods_and_take_none():
    labels = {GROUP: "gpu", TYPE: "g5.xlarge"}
    gpu = [{"name": "main", "resources": {"limits": {"nvidia.com/gpu": 1}}}]
    result = read(
        node("cordoned", labels, {"unschedulable": True}, **{"nvidia.com/gpu": 2}),
        node("down", labels, ready="Unknown", **{"nvidia.com/gpu": 2}),
        node("no-plugin", labels),
        *(dumped(f"on-{name}", name, containers=gpu) for name in ("cordoned", "down", "no-plugin")),
        dumped("new", containers=gpu),
    )
    (pool,) = result.scenario.pools
    assert (pool.name, pool.taints, state(result)["new"], result.agreement.disagreements) == ("gpu", (), (0, 1), ())


def test_a_node_groups_spot_nodes_are_a_pool_of_their_own_with_their_zones():
    on_demand = [node(name, {GROUP: "apps", TYPE: "m5.xlarge", ZONE: name}) for name in "ab"]
    spot = node("c", {GROUP: "apps", TYPE: "m5.xlarge", "eks.amazonaws.com/capacityType": "SPOT"})
    pools = read(*on_demand, spot).scenario.pools
    assert [(pool.name, pool.spot, pool.zones) for pool in pools] == [
        ("apps", False, ("a", "b")),
        ("apps-spot", True, ()),
    ]


@pytest.mark.parametrize("order", ["together", "pool first", "nodes first"])
def test_a_node_pools_nodes_join_it_in_whatever_order_they_are_imported(order):
    dump = as_list(node("a", {"karpenter.sh/nodepool": "batch", TYPE: "m5.xlarge"}), dumped("p", "a"))
    first, second = (NODE_POOL, dump) if order == "pool first" else (dump, NODE_POOL)
    result = imported(first, second) if order == "together" else imported(second, into=imported(first).scenario)
    (pool,) = result.scenario.pools
    assert (bool(pool.requirements), pool.nodes[0].machine_type, jobs(result)["p"].running_on) == (
        True,
        "m5.xlarge",
        {"a": 1},
    )


def test_a_dump_of_a_yunikorn_cluster_keeps_its_pods_on_their_nodes_and_in_their_queues():
    marks = {"labels": {"applicationId": "etl", "queue": "root.data"}}
    pods = [dumped(f"etl-{n}", on, "Job/etl", 3, marks, schedulerName="yunikorn") for n, on in enumerate(("b", None))]
    result = read(node("a", cpu=2), node("b"), *pods, dumped("dns", "a", schedulerName="default-scheduler"))
    assert (result.scenario.scheduler_kind, jobs(result)["etl"].queue) == ("yunikorn", "root.data")
    assert (state(result)["etl"], result.agreement.disagreements) == ((1, 1), ())
    assert result.scenario.ignored == (Mentions("one scheduler", "(dns)"),)


def test_workloads_of_one_name_in_two_namespaces_stay_apart():
    result = read(node("a"), *(dumped("web-1", "a", "Deployment/web", namespace=name) for name in ("dev", "prod")))
    assert {name: job.namespace for name, job in jobs(result).items()} == {"web": "dev", "prod/web": "prod"}


def test_without_nodes_the_running_pods_are_placed_first():
    result = read(dumped("web-1", "a", "Deployment/web"), dumped("web-2", None, "Deployment/web"))
    assert {name: bool(job.at) for name, job in jobs(result).items()} == {"web": False, "web-waiting": True}
    assert result.agreement is None


def test_labels_that_no_rule_selects_reach_no_link():
    secret = {"labels": {"app": "p", "owner-email": "ann.example.com"}}
    scenario = read(node("a", secret["labels"]), node("b"), dumped("p", "a", metadata=secret)).scenario
    assert dump_scenario(scenario).count("ann.example.com") == 2
    assert "owner-email" not in dump_scenario(without_unused_labels(scenario))


UNBOUND = dumped("db", status=refused_by("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."))


def test_a_pending_pod_that_the_simulation_places_is_listed_with_kubernetes_own_message():
    result = read(node("a"), dumped("p", "a"), UNBOUND)
    (found,) = result.agreement.disagreements
    assert (found.pod, found.kubernetes, found.simulation) == (
        "default/db",
        Mentions("unbound"),
        Mentions("placed on a"),
    )
    assert result.scenario.ignored == (Mentions("disagreed", "(db)"),)


def test_a_preemption_that_the_real_scheduler_has_not_made_is_a_disagreement():
    high = dumped("high", cpu=4, priority=9, status=refused_by("Preemption is not helpful"))
    found = read(node("a"), dumped("low", "a", cpu=4), high).agreement.disagreements
    assert [(each.pod, each.simulation) for each in found] == [
        ("default/low", Mentions("preempted for high")),
        ("default/high", Mentions("preempted default/low")),
    ]
    going = dumped("low", "a", cpu=4, metadata=TERMINATING)
    nominated = dumped("high", cpu=4, priority=9, status={"nominatedNodeName": "a"})
    assert read(node("a"), going, nominated).agreement.disagreements == ()


def test_a_pod_on_a_node_that_the_dump_lacks_is_listed_with_our_reason():
    (found,) = read(node("a"), dumped("big", "gone", cpu=9)).agreement.disagreements
    assert (found.kubernetes, found.simulation) == (
        Mentions("gone"),
        Mentions("gone", "not among the files", "pending", "9 CPUs"),
    )


def test_the_command_prints_the_disagreements_and_its_json_still_runs(tmp_path):
    (tmp_path / "cluster.json").write_text(as_list(node("a"), UNBOUND))
    result = CliRunner().invoke(app, ["import", str(tmp_path / "cluster.json"), "--json"])
    assert result.stderr == Mentions("1 of 1 pod", "default/db", "Kubernetes", "unbound", "Simulation")
    assert [each["job"] for each in json.loads(result.stdout)["agreement"]["disagreements"]] == ["db"]
    (tmp_path / "scenario.json").write_text(result.stdout)
    assert CliRunner().invoke(app, ["run", str(tmp_path / "scenario.json")]).exit_code == 0


def as_kubectl_yaml(*objects):
    return yaml.safe_dump(
        {"apiVersion": "v1", "items": objects, "kind": "List", "metadata": {"resourceVersion": "X"}}
    ).replace("X", '""')


NODES, PODS = [node("a")], [dumped("p", "a")]
NO_SUCH_KIND = 'error: the server doesn\'t have a resource type "nodepools"\n'
LOG = "==== START logs for container c of pod p ====\n{oops\n==== END logs for container c of pod p ====\n"


@pytest.mark.parametrize(
    "content",
    [
        f"{as_list(*NODES, *PODS)}\n{NO_SUCH_KIND}{as_list()}\n",
        f"Warning: v1 Endpoints is deprecated in v1.33+\n{as_list(*NODES, *PODS)}",
        f"ann@laptop:~$ kubectl get nodes,pods -A -o json\n{as_list(*NODES, *PODS)}",
        f"{as_list(*NODES)}\n{LOG}{as_list(*PODS)}\n",
        as_kubectl_yaml(*NODES) + as_kubectl_yaml(*PODS),
        as_list(*NODES, *PODS).replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["with errors", "with a warning", "with the prompt", "cluster-info", "appended YAML", "from PowerShell"],
)
def test_a_dump_as_people_save_it_gives_the_same_scenario(content):
    assert imported(content).scenario == read(*NODES, *PODS).scenario


@pytest.mark.parametrize(
    "text",
    [
        "$ kubectl get pods -A\nNAMESPACE   NAME   READY   STATUS   AGE\nml   a   0/1   Pending   1m\n",
        "NAME   STATUS   ROLES    AGE   VERSION\nn1     Ready    <none>   3d    v1.34.3\n",
        "NAME   CPU(cores)   MEMORY(bytes)\nweb    5m           20Mi\n",
        "web-0   1/1   Running   0     3d\n",
        "Name:               n1\nRoles:              <none>\nLabels:             a=b\n                    c=d\n",
    ],
    ids=["pods", "nodes", "top", "no headers", "describe"],
)
def test_kubectls_tables_and_descriptions_get_the_command_in_reply(text):
    assert dump_command(" ") in refusal(text)


def test_the_manual_shows_the_command_that_the_product_gives():
    assert dump_command() in (Path(__file__).parents[3] / "docs/importing-kubernetes.md").read_text("utf-8")
    assert "secret" not in dump_command()
