"""Stand-ins for whatever the files leave open, so that what comes out runs and shows the imported settings at work."""

from collections.abc import Collection

from ...formats import Found
from ...registry import Feature
from ...scenario.imported.stand_ins import marked
from ...scenario.model.pool_machines import head_machine
from ...scenario.model.scenario import Scenario
from ..merging import assembled
from .children import add_tasks, with_children_at_full_size
from .fitting import check_fit, leave_out_unknown_disks, settle_pod_slots, tolerate_gpu_pools
from .nodes import add_nodes
from .values import fill_values
from .workload import add_workload


def with_stand_ins(found: Found, tolerated: Collection[str]) -> tuple[Scenario, tuple[str, ...]]:
    """The finished scenario, and the GPU pools that `tolerated` may name. Raises `ScenarioError`."""
    settle_pod_slots(found)
    fill_values(found)
    scenario = assembled(found)
    head = head_machine(scenario)
    if not scenario.pools and not (head and head.resources.get("cpu")):
        add_nodes(with_children_at_full_size(scenario), found)
        fill_values(found)
        scenario = assembled(found)
    tainted_pools = tolerate_gpu_pools(scenario, tolerated, found)
    if not set(tainted_pools).isdisjoint(tolerated):
        scenario = assembled(found)
    if leave_out_unknown_disks(scenario, found):
        scenario = assembled(found)
    check_fit(with_children_at_full_size(scenario), found)
    if add_tasks(scenario, found):
        scenario = assembled(found)
    if _lacks_work(scenario):
        add_workload(scenario, found)
        scenario = assembled(found)
    return marked(scenario, found.stand_ins), tainted_pools


def _lacks_work(scenario: Scenario) -> bool:
    """DaemonSets are work enough on nodes that the files name, unless there is an autoscaler or a queue to show."""
    is_fixed = any(pool.nodes for pool in scenario.pools) and not scenario.has(Feature.AUTOSCALER)
    if scenario.jobs and is_fixed and not scenario.has(Feature.QUEUE_TREE):
        return False
    return all(job.controller == "DaemonSet" and not job.running_on for job in scenario.jobs)
