import pytest

from tests.support import offered


def test_a_g5_xlarge_offers_what_aws_documents():
    (machine,) = offered("machine_type: g5.xlarge", rest="jobs: [{name: j, resources: {pods: 1}}]")
    assert machine.resources == {"cpu": 3.92, "memory": 14162 * 2**20, "gpu": 1, "pods": 58}
    assert machine.size["cpu"] == 4


def test_daemonsets_take_their_share_of_every_node():
    (machine,) = offered("resources: {cpu: 4}", "kind: karpenter, daemonset_overhead: {cpu: 300m, gpu: 1}")
    assert machine.resources == {"cpu": 3.7}


@pytest.mark.parametrize(
    ("requirements", "types"),
    [
        ([("instance-family", "In", "c4"), ("instance-cpu", "Gt", "8")], {"c4.4xlarge", "c4.8xlarge"}),
        ([("instance-category", "In", "trn"), ("instance-accelerator-count", "Lt", "2")], {"trn1.2xlarge"}),
        ([("instance-gpu-name", "In", "t4"), ("instance-cpu", "Lte", "8")], {"g4dn.xlarge", "g4dn.2xlarge"}),
        ([("instance-hypervisor", "In", "xen"), ("instance-memory", "Lt", "600")], {"t2.nano"}),
        (
            [("instance-family", "In", "inf2"), ("instance-size", "NotIn", "xlarge, 8xlarge, 24xlarge")],
            {"inf2.48xlarge"},
        ),
    ],
)
def test_requirements_pick_instance_types_by_their_labels(requirements, types):
    tests = [
        f"{{key: karpenter.k8s.aws/{key}, operator: {test}, values: [{value}]}}" for key, test, value in requirements
    ]
    assert {machine.instance_type for machine in offered(f"requirements: [{', '.join(tests)}]")} == types


def test_with_no_requirement_on_the_capacity_type_spot_is_offered_at_the_discount():
    pool = "requirements: [{key: node.kubernetes.io/instance-type, values: m5.large}]"
    found = offered(pool, "kind: karpenter, spot_discount: 0.75")
    assert [(machine.spot, machine.price_per_hour) for machine in found] == [(True, 0.024), (False, 0.096)]
