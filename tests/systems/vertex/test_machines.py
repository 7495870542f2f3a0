import pytest

from engine import parse_scenario
from engine.scenario.model.pool_machines import head_machine
from tests.support import offered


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
