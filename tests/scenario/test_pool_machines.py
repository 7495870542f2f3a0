import pytest

from engine import ScenarioError
from engine.notation.selectors import tolerates
from tests.support import offered


def test_a_scenario_can_add_to_the_catalogue_and_replace_its_rows():
    for name in ("m9.large", "m5.large"):
        types = f"instance_types: [{{name: {name}, resources: {{cpu: 2}}, price_per_hour: 7}}]"
        assert offered(f"machine_type: {name}", "kind: none", types)[0].price_per_hour == 7


@pytest.mark.parametrize(
    ("pool", "message"),
    [("machine_type: m5.larg", "Did you mean m5.large"), ("max: 1", "resources: .*machine_type.*Karpenter")],
)
def test_a_pool_whose_machine_is_unknown_is_refused(pool, message):
    with pytest.raises(ScenarioError, match=message):
        offered(pool, "kind: none")


@pytest.mark.parametrize(
    ("tolerations", "accepted"), [([], False), (["gpu"], True), (["gpu=yes"], True), (["gpu=no"], False), (["*"], True)]
)
def test_a_taint_is_tolerated_by_its_key_or_its_key_and_value(tolerations, accepted):
    assert tolerates(tolerations, ["gpu=yes:NoSchedule", "soft:PreferNoSchedule"]) is accepted
