"""The `pods: 1` that every ask takes under a Kubernetes scheduler.

It is a resource like any other in a scenario that names `pods`, as a queue's max may. Elsewhere no figure shows it,
and only preemption counts it.
"""

from collections.abc import Mapping
from dataclasses import replace

from ..registry import Feature
from ..scenario.model.pool_machines import PODS, Machine
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Job
from .vectors import ResourceSpace

_KUBELET_MAX_PODS = 110


def is_pod(scenario: Scenario, job: Job) -> bool:
    return job.counts_as_pod and scenario.has(Feature.PODS)


def requested(scenario: Scenario, job: Job) -> Mapping[str, float]:
    return {PODS: 1, **job.resources} if is_pod(scenario, job) else job.resources


def with_pod_slots(scenario: Scenario, space: ResourceSpace, machine: Machine) -> Machine:
    """A machine that does not say how many pods it holds has the kubelet's default."""
    if PODS not in space.index or PODS in machine.resources or not any(is_pod(scenario, job) for job in scenario.jobs):
        return machine
    return replace(machine, resources={**machine.resources, PODS: _KUBELET_MAX_PODS})
