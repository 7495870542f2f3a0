import pytest

from engine import ScenarioError, parse_scenario
from engine.notation.selectors import tolerates
from engine.scenario.model.pool_machines import head_machine, machines


def offered(pool, autoscaler="kind: karpenter", rest=""):
    scenario = parse_scenario(f"pools: [{{name: p, {pool}}}]\nautoscaler: {{{autoscaler}}}\n{rest}")
    return machines(scenario, scenario.pools[0])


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
        ([("instance-family", "In", "c5d")], {"c5d.4xlarge"}),
        ([("instance-category", "In", "c"), ("instance-generation", "Gt", "6")], {"c7g.2xlarge"}),
        ([("instance-gpu-name", "In", "t4"), ("instance-cpu", "Lte", "8")], {"g4dn.xlarge", "g4dn.2xlarge"}),
        ([("instance-gpu-count", "DoesNotExist", ""), ("instance-memory", "Lt", "8192")], {"t3.medium"}),
        ([("instance-family", "In", "m4"), ("instance-size", "NotIn", "xlarge")], {"m4.4xlarge"}),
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


def test_a_scenario_can_add_to_the_catalogue_and_replace_its_rows():
    for name in ("m9.large", "m5.large"):
        types = f"instance_types: [{{name: {name}, resources: {{cpu: 2}}, price_per_hour: 7}}]"
        assert offered(f"machine_type: {name}", "kind: none", types)[0].price_per_hour == 7


@pytest.mark.parametrize(
    ("pool", "gpus", "price"),
    [
        ("machine_type: n1-standard-16, accelerator_type: NVIDIA_TESLA_T4, accelerator_count: 2", 2, 0.76 + 0.7),
        ("machine_type: a2-highgpu-4g, accelerator_type: NVIDIA_TESLA_A100, accelerator_count: 4", 4, 14.69),
    ],
)
def test_on_vertex_a_gpu_is_priced_on_top_unless_it_is_built_in(pool, gpus, price):
    (machine,) = offered(f"{pool}, max: 2", "kind: vertex")
    assert (machine.resources["gpu"], machine.price_per_hour) == (gpus, pytest.approx(price, abs=0.01))


def test_the_head_on_vertex_is_billed_but_offers_no_cpus():
    head = head_machine(parse_scenario("autoscaler: {kind: vertex, head_machine_type: n1-standard-16}"))
    assert (head.resources["cpu"], head.price_per_hour) == (0, pytest.approx(0.76, abs=0.01))


@pytest.mark.parametrize(
    ("pool", "message"),
    [("machine_type: m5.larg", "Did you mean m5.large"), ("max: 1", "only Karpenter picks its own")],
)
def test_a_pool_whose_machine_is_unknown_is_refused(pool, message):
    with pytest.raises(ScenarioError, match=message):
        offered(pool, "kind: none")


@pytest.mark.parametrize(
    ("tolerations", "accepted"), [([], False), (["gpu"], True), (["gpu=yes"], True), (["gpu=no"], False), (["*"], True)]
)
def test_a_taint_is_tolerated_by_its_key_or_its_key_and_value(tolerations, accepted):
    assert tolerates(tolerations, ["gpu=yes:NoSchedule", "soft:PreferNoSchedule"]) is accepted
