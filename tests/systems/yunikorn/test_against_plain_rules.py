from hypothesis import given
from msgspec.structs import replace

from engine.run import build
from engine.simulation.cluster import Cluster
from engine.simulation.simulation import Simulation
from tests.strategies import scenarios
from tests.systems.yunikorn.plain_rules import PlainYuniKorn


def log_without_causes(simulation):
    simulation.run()
    return [replace(event, cause=None) if hasattr(event, "cause") else event for event in simulation.events]


@given(scenarios(plain=True, duration=120))
def test_indexes_and_skipped_retries_change_no_decision(scenario):
    cluster = Cluster(scenario)
    assert log_without_causes(build(scenario)) == log_without_causes(Simulation(cluster, PlainYuniKorn(cluster), None))
