"""Whether imported jobs fit the nodes: pod slots, taints, selectors, and requests that no node could hold."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ...formats import Found
from ...notation.selectors import tolerates
from ...registry import Feature
from ...scenario.model.node_filters import NodeFilter, OpenLabels
from ...scenario.model.pods import HOSTNAME, NODE_NAME
from ...scenario.model.pool_machines import PODS, Machines, head_machine, machines
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job

USUAL_POD_SLOTS = 110
DISK = "ephemeral-storage"

_UNSELECTED = "no node that is large enough has the labels that they select"


def settle_pod_slots(found: Found) -> None:
    """Every pod takes a slot on its node anyway. It asks for the resource `pods` only where a queue limits that."""
    limits = (queue.data.get(field, ()) for queue in found.queues.values() for field in ("max", "guaranteed"))
    is_limited = any(PODS in limit for limit in limits)
    for job in found.jobs.values():
        if job.origin is not None and "resources" in job.data:
            others = {name: amount for name, amount in job.data["resources"].items() if name != PODS}
            job.data["resources"] = others | ({PODS: 1} if is_limited else {})
    if not is_limited:
        found.capacity.pop(PODS, None)
        return
    for pool in (pool.data for pool in found.pools.values()):
        size = pool.get("resources", {})
        if PODS not in size and (size or not found.autoscaler_has(Feature.MACHINE_CHOICE)):
            pool["resources"] = size | {PODS: USUAL_POD_SLOTS}
            found.report.assumed(f"Each node holds up to {USUAL_POD_SLOTS} pods, the kubelet's default.", pool["name"])


def leave_out_unknown_disks(scenario: Scenario, found: Found) -> bool:
    """Every node has a disk, but only a Node and the catalogue say how large. Gives whether any job has changed."""
    asking = [job for job in found.jobs.values() if job.origin is not None and DISK in job.data.get("resources", ())]
    offered = (machine for pool in scenario.pools for machine in machines(scenario, pool))
    if not asking or any(pool.nodes for pool in scenario.pools) or any(DISK in each.resources for each in offered):
        return False
    for job in asking:
        del job.data["resources"][DISK]
        found.report.ignored("No pool gives its ephemeral storage, so requests for it are left out.", job.data["name"])
    return True


def tolerate_gpu_pools(scenario: Scenario, tolerated: Collection[str], found: Found) -> tuple[str, ...]:
    """A trace names no tolerations, so its GPU jobs get those of the `tolerated` pools. Gives the pools to choose from.

    A manifest always names its tolerations, if only as none, so its pods are left as they are.
    """
    jobs = [job for job in scenario.jobs if job.resources.get("gpu") and "tolerations" not in found.jobs[job.name].data]
    given = {job.tolerations for job in scenario.as_admitted(jobs)}
    pools = [
        pool
        for pool in (scenario.pools if jobs else ())
        if not all(tolerates(each, pool.taints) for each in given)
        if any(each.resources.get("gpu") for each in machines(scenario, pool))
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


class _Offer(NamedTuple):
    """A node that is there, or that a pool could add."""

    resources: Mapping[str, float]
    labels: Mapping[str, str]
    open_labels: OpenLabels
    taints: tuple[str, ...]


def check_fit(scenario: Scenario, found: Found) -> None:
    """Reports the jobs that no node could ever hold. They are left as they are, and wait."""
    jobs = [job for job in scenario.jobs if job.count and job.controller != "DaemonSet" and not job.running_on]
    offers = list(_offers(scenario)) if jobs else []
    verdicts: dict[object, str] = {}
    for job in scenario.as_admitted([job for job in jobs if not job.node_name]):
        shape = (*job.resources.items(), wants := NodeFilter.of(job, is_pod=scenario.has(Feature.PODS)))
        if shape not in verdicts:
            verdicts[shape] = _obstacle(job, wants, offers)
        if verdicts[shape]:
            found.report.warning(f"Some jobs never start, because {verdicts[shape]}.", job.name)


def _offers(scenario: Scenario) -> Iterator[_Offer]:
    system = Machines.of(scenario.node_autoscaler)
    if head := head_machine(scenario):
        yield _Offer(head.resources, head.labels, {}, ())
    for pool in scenario.pools:
        offered, open_labels = machines(scenario, pool), system.open_labels(scenario, pool)
        for node in pool.nodes:
            own = {HOSTNAME: node.name, **pool.labels, **node.labels, NODE_NAME: node.name}
            yield _Offer(node.resources or offered[0].resources, own, {}, (*pool.taints, *node.taints))
        if not pool.nodes or (scenario.autoscaler.scales and pool.max != len(pool.nodes)):
            yield from (_Offer(each.resources, each.labels, open_labels, pool.taints) for each in offered)


def _obstacle(job: Job, wants: NodeFilter, offers: list[_Offer]) -> str:
    obstacle = "no node is large enough"
    asked = [(name, amount) for name, amount in job.resources.items() if name != PODS]
    for offer in offers:
        if all(offer.resources.get(name, 0) >= amount for name, amount in asked):
            if not tolerates(job.tolerations, offer.taints):
                obstacle = obstacle if obstacle == _UNSELECTED else "they do not tolerate the nodes' taints"
            elif wants.could_select(offer.labels, offer.open_labels):
                return ""
            else:
                obstacle = _UNSELECTED
    return obstacle
