import csv

import pytest

from engine import ScenarioError
from engine.machines.catalogue import Catalogue
from engine.notation.quantities import parse_quantity
from engine.scenario.model.pool_machines import machines
from engine.shipped_data import DATA
from tests.importing.support import imported, refusal
from tests.support import offered

MI, GI = 2**20, 2**30
ON_DEMAND = "{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}"
DEVICES = ("vpc.amazonaws.com/efa", "amd.com/gpu", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore")


def node_pool(kind="EC2NodeClass", *requirements):
    return f"""
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {{name: p}}
spec:
  template:
    spec:
      nodeClassRef: {{group: example.com, kind: {kind}, name: c}}
      requirements: [{", ".join(requirements)}]
"""


def bought(*files):
    scenario = imported(*files).scenario
    return machines(scenario, scenario.pools[0])


def test_every_aws_type_offers_what_karpenters_reference_says():
    asks = ", ".join(f"{name}: 1" for name in DEVICES)
    found = offered(f"requirements: [{ON_DEMAND}]", rest=f"jobs: [{{name: j, resources: {{{asks}}}}}]")
    with (DATA / "aws-instance-types.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    listed = {
        row["name"]: {
            key.removeprefix("allocatable:").removeprefix("nvidia.com/"): parse_quantity(cell)
            for key, cell in row.items()
            if key.startswith("allocatable:") and cell
        }
        for row in rows
    }
    assert {each.instance_type: each.resources for each in found} == listed
    assert len(listed) == 1345


def test_the_catalogue_has_both_clouds():
    assert (len(Catalogue([]).of_cloud("aws")), len(Catalogue([]).of_cloud("gcp"))) == (1349, 522)


def test_a_retired_type_is_bought_only_where_it_is_named():
    def types(key, value):
        return {each.instance_type for each in offered(f"requirements: [{{key: {key}, values: {value}}}]")}

    assert types("karpenter.k8s.aws/instance-gpu-name", "v100") == {"p3dn.24xlarge"}
    assert types("node.kubernetes.io/instance-type", "p3.2xlarge") == {"p3.2xlarge"}


def test_capacity_is_less_than_the_nominal_memory():
    (machine,) = offered("machine_type: m5.xlarge")
    assert (machine.nominal["memory"], machine.size["memory"]) == (16 * GI, 15155 * MI)


@pytest.mark.parametrize("kind", ["none", "ray", "cluster-autoscaler", "karpenter"])
@pytest.mark.parametrize(
    ("pool", "price"),
    [("m5.large", 0.0384), ("e2-standard-4", 0.08042), ("m5.large, price_per_hour: 0.05", 0.05)],
)
def test_spot_nodes_cost_spot_prices_unless_the_pool_gives_one(kind, pool, price):
    assert offered(f"spot: true, max: 1, machine_type: {pool}", f"kind: {kind}")[0].price_per_hour == price


def test_a_named_type_has_its_pod_slots_and_labels_only_on_kubernetes():
    (node,) = offered("machine_type: t4g.medium", "kind: cluster-autoscaler")
    assert (node.resources["pods"], node.labels["kubernetes.io/arch"]) == (17, "arm64")
    assert "pods" not in offered("machine_type: t4g.medium, max: 1", "kind: ray")[0].resources


@pytest.mark.parametrize(
    ("spec", "pods", "mib", "cores"),
    [
        ("{}", 29, 6903, 1.93),
        ("{kubelet: {maxPods: 110}}", 110, 6903, 1.93),
        ("{kubelet: {maxPods: 110}, amiSelectorTerms: [{alias: bottlerocket@latest}]}", 110, 6012, 1.93),
        ("{kubelet: {podsPerCore: 4}}", 8, 6903, 1.93),
        ("{kubelet: {kubeReserved: {memory: 1Gi}, systemReserved: {cpu: 100m, memory: 100Mi}}}", 29, 6353, 1.83),
        ("{kubelet: {evictionHard: {memory.available: 500Mi}}}", 29, 6503, 1.93),
    ],
)
def test_a_node_class_sets_the_slots_and_reserves_of_its_node_pools(spec, pods, mib, cores):
    node_class = f"{{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {{name: c}}, spec: {spec}}}"
    one_type = "{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}"
    machine = bought(node_pool("EC2NodeClass", one_type), f"---\n{node_class}")[0]
    assert machine.resources == {"pods": pods, "memory": mib * MI, "cpu": cores}


@pytest.mark.parametrize(
    ("settings", "size"), [("", 17 * GI), (", disk_gib: 100", 89 * GI), (", instance_store: true", 67.5e9 - GI)]
)
def test_ephemeral_storage_is_the_disk_less_its_reserves(settings, size):
    job = "jobs: [{name: j, resources: {ephemeral-storage: 1Gi}}]"
    assert offered(f"machine_type: m5d.large{settings}", rest=job)[0].resources["ephemeral-storage"] == size


def test_a_node_pool_on_google_cloud_buys_its_types_at_its_spot_prices():
    family = "{key: karpenter.k8s.gcp/instance-family, operator: In, values: [t2a]}"
    found = bought(node_pool("GCENodeClass", family))
    assert {(each.instance_type[:4], each.labels["kubernetes.io/arch"]) for each in found} == {("t2a-", "arm64")}
    assert found[0].price_per_hour == Catalogue([])["t2a-standard-1"].spot_price_per_hour


def test_a_node_pool_on_another_cloud_needs_the_persons_own_types():
    sizes = "{key: karpenter.azure.com/sku-name, operator: In, values: [Standard_D4s_v3]}"
    assert "Azure" in refusal(node_pool("AKSNodeClass", sizes))
    table = "name,cpu,memory_gib,price\nStandard_D4s_v3,4,16,0.192\nStandard_D8s_v3,8,32,0.384\n"
    assert {each.instance_type for each in bought(node_pool("AKSNodeClass", sizes), table)} == {"standard_d4s_v3"}
    assert bought(node_pool("HCloudNodeClass"), "name,cpu,memory,price\ncx22,2,4,0.01\n")[0].instance_type == "cx22"


def test_a_size_that_does_not_exist_is_not_made_up():
    with pytest.raises(ScenarioError, match=r"t3a\.12xlarge.*t3a\.2xlarge"):
        imported(node_pool("EC2NodeClass", "{key: node.kubernetes.io/instance-type, values: [t3a.12xlarge]}"))


def test_a_stored_scenario_keeps_a_size_of_its_own():
    own = "instance_types: [{name: t3a.12xlarge, resources: {cpu: 48, memory: 192Gi}, price_per_hour: 2}]"
    size = "requirements: [{key: karpenter.k8s.aws/instance-size, values: 12xlarge}, "
    found = offered(size + "{key: karpenter.k8s.aws/instance-family, values: t3a}]", rest=own)
    assert {each.instance_type for each in found} == {"t3a.12xlarge"}
