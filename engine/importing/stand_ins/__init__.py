"""Stand-ins for whatever the files leave open, so that what comes out runs and shows the imported settings at work."""

from ...formats.found import Found
from ...scenario.imported.stand_ins import marked
from ...scenario.model.scenario import Scenario
from ..merging import assembled
from .fitting import check_fit, settle_pod_slots
from .nodes import add_nodes
from .tolerations import tolerate_gpu_pools
from .values import fill_values
from .workload import add_workload, add_workload_queues


def filled(found: Found) -> Scenario:
    """Raises `ScenarioError`."""
    add_workload_queues(found)
    settle_pod_slots(found)
    fill_values(found)
    scenario = assembled(found)
    if not scenario.pools and not _has_a_working_head(scenario):
        add_nodes(scenario, found)
        fill_values(found)
        scenario = assembled(found)
    if tolerate_gpu_pools(scenario, found):
        scenario = assembled(found)
    if not scenario.jobs:
        add_workload(scenario, found)
        scenario = assembled(found)
    elif check_fit(scenario, found):
        scenario = assembled(found)
    return marked(scenario, found.stand_ins)


def _has_a_working_head(scenario: Scenario) -> bool:
    return scenario.autoscaler.kind == "ray" and bool(scenario.autoscaler.head.get("cpu"))
