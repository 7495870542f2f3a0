"""Whether imported jobs fit the nodes: pod slots, taints, selectors, and requests that no node could hold."""

from collections.abc import Collection

from ...formats import Found
from ...notation.selectors import matches, tolerates
from ...registry import Feature
from ...scenario.model.pool_machines import PODS, Machine, head_machine, machines
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job

USUAL_POD_SLOTS = 110

_UNSELECTED = "no node has the labels that they select"


def settle_pod_slots(found: Found) -> None:
    """Every pod takes one of the resource `pods`. That is modelled only where a queue limits it."""
    limits = (queue.data.get(field, ()) for queue in found.queues.values() for field in ("max", "guaranteed"))
    is_limited = any(PODS in limit for limit in limits)
    for job in found.jobs.values():
        if job.origin is not None and "resources" in job.data:
            others = {name: amount for name, amount in job.data["resources"].items() if name != PODS}
            job.data["resources"] = others | ({PODS: 1} if is_limited else {})
    if not is_limited:
        found.capacity.pop(PODS, None)
    for pool in (pool.data for pool in found.pools.values() if pool.origin is not None or is_limited):
        size = pool.get("resources", {})
        if is_limited and PODS not in size and (size or not found.autoscaler_has(Feature.MACHINE_CHOICE)):
            pool["resources"] = size | {PODS: USUAL_POD_SLOTS}
            found.report.assumed(f"Each node holds up to {USUAL_POD_SLOTS} pods, the kubelet's default.", pool["name"])
        elif not is_limited and PODS in size and len(size) > 1:
            del size[PODS]
            found.report.ignored("The limit on the number of pods that a node holds is not applied.")


def tolerate_gpu_pools(scenario: Scenario, tolerated: Collection[str], found: Found) -> tuple[str, ...]:
    """A trace names no tolerations, so its GPU jobs get those of the `tolerated` pools. Gives the pools to choose from.

    A manifest always names its tolerations, if only as none, so its pods are left as they are.
    """
    jobs = [job for job in scenario.jobs if job.resources.get("gpu") and "tolerations" not in found.jobs[job.name].data]
    pools = [
        pool
        for pool in (scenario.pools if jobs else ())
        if not tolerates((), pool.taints) and any(each.resources.get("gpu") for each in machines(scenario, pool))
    ]
    tolerations: dict[str, None] = {}
    for pool in pools:
        if pool.name in tolerated:
            tolerations |= dict.fromkeys(taint.partition(":")[0] for taint in pool.taints)
            found.report.assumed("GPU jobs that name no tolerations are given those of a GPU pool.", pool.name)
    for pool in (pool for pool in pools if not tolerates(list(tolerations), pool.taints)):
        found.report.warning(
            f"GPU jobs that name no tolerations, as in a trace, cannot run in pool {pool.name}, which has the taint "
            f"{' and '.join(pool.taints)}. To give them its tolerations, tick its box on the Files page, or add "
            f"--tolerate {pool.name} to the command."
        )
    for job in jobs if tolerations else ():
        found.jobs[job.name].data["tolerations"] = list(tolerations)
    return tuple(pool.name for pool in pools)


def check_fit(scenario: Scenario, found: Found) -> bool:
    """Leaves out imported selectors that no node could meet, and reports the jobs that still fit nowhere.

    Gives whether any job has changed.
    """
    offered = [(pool.taints, machine) for pool in scenario.pools for machine in machines(scenario, pool)]
    offered += [((), head) for head in [head_machine(scenario)] if head]
    verdicts: dict[object, str] = {}
    has_changed = False
    for job in scenario.jobs:
        shape = (*job.resources.items(), job.tolerations, *job.label_selector.items())
        if shape not in verdicts:
            verdicts[shape] = _obstacle(job, offered)
        obstacle, entry = verdicts[shape], found.jobs[job.name]
        if obstacle == _UNSELECTED and entry.origin is not None:
            del entry.data["label_selector"]
            has_changed, obstacle = True, ""
            found.report.ignored("Node selectors that no node of the right size meets are removed.", job.name)
        if job.count and obstacle:
            found.report.warning(f"Some jobs never start, because {obstacle}.", job.name)
    return has_changed


def _obstacle(job: Job, offered: list[tuple[tuple[str, ...], Machine]]) -> str:
    obstacle = "no node is large enough"
    for taints, machine in offered:
        if all(machine.resources.get(name, 0) >= amount for name, amount in job.resources.items()):
            if not tolerates(job.tolerations, taints):
                obstacle = obstacle if obstacle == _UNSELECTED else "they do not tolerate the nodes' taints"
            elif matches(job.label_selector, machine.labels):
                return ""
            else:
                obstacle = _UNSELECTED
    return obstacle
