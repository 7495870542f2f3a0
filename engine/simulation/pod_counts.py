"""The `pods: 1` that every ask takes under a Kubernetes scheduler.

It is a resource like any other in a scenario that names `pods`, as a node or a queue's max may. Elsewhere no figure
shows it, and only preemption counts it.
"""

from collections.abc import Mapping
from dataclasses import replace

from ..registry import Feature
from ..scenario.model.pool_machines import PODS, Machine, machines
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Job
from .vectors import ResourceSpace

_KUBELET_MAX_PODS = 110


class PodSlots:
    """Once any node says how many pods it holds, every pod takes a slot without asking for it."""

    def __init__(self, scenario: Scenario, space: ResourceSpace) -> None:
        self._has_pods = scenario.has(Feature.PODS)
        self._has_groups = scenario.has(Feature.PLACEMENT_GROUPS)
        is_named = self._has_pods and PODS in space.index
        self._all_count = is_named and any(
            any(PODS in node.resources for node in pool.nodes)
            or any(PODS in machine.resources for machine in machines(scenario, pool))
            for pool in scenario.pools
        )
        self._are_limited = is_named and (self._all_count or any(map(self.is_pod, scenario.jobs)))

    def is_pod(self, job: Job) -> bool:
        return self._all_count or (job.counts_as_pod and self._has_pods)

    def requested(self, job: Job, *, placeholder: bool = False) -> Mapping[str, float]:
        """Of its node. A task inside a placement group takes nothing, since its bundle holds the room."""
        if job.in_group and self._has_groups:
            return {}
        resources = (placeholder and job.placeholder_resources) or job.resources
        return {PODS: 1, **resources} if self.is_pod(job) else resources

    def offered(self, machine: Machine) -> Machine:
        """A machine that does not say how many pods it holds has the kubelet's default."""
        if not self._are_limited or PODS in machine.resources:
            return machine
        return replace(machine, resources={**machine.resources, PODS: _KUBELET_MAX_PODS})
