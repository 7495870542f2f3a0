"""The objects of a new file, before they are tuned: one for each node, priority, job, budget and quota."""

import re
from collections.abc import Iterable, Iterator

from ....formats import Data
from ....formats.found import SCALESCOPE_POOL
from ....formats.resource_names import KUBERNETES_NAMES
from ....formats.writing import quantity
from ....machines.aws import INSTANCE_TYPE
from ....notation.taints import parse_taint
from ....registry import Feature
from ....run import build
from ....scenario.model.actions import Action
from ....scenario.model.child_clusters import SECTION
from ....scenario.model.children import children_of
from ....scenario.model.namespaces import PodDisruptionBudget, ResourceQuota
from ....scenario.model.pods import DEFAULT_NAMESPACE
from ....scenario.model.scenario import Scenario
from ....scenario.model.workload import Job
from ....simulation.events import NodeLaunched
from ..jobs import BUILT_IN_CLASSES
from .rules import in_kubernetes_terms
from .workloads import PodWriter, timing_annotations

IMAGE = "registry.k8s.io/pause:3.10"
_OWN_LABEL = "scalescope/job"


def without_children(scenario: Scenario) -> Scenario:
    """Their operator makes their pods, from objects that have a format of their own."""
    theirs = {name for child in children_of(scenario).values() for name in child.pods.names()}
    jobs = tuple(job for job in scenario.jobs if job.name not in theirs)
    actions = tuple(each for each in scenario.actions if getattr(each, "job", "") not in theirs)
    return scenario.model_copy(update={SECTION: (), "jobs": jobs, "actions": actions})


def as_workloads(scenario: Scenario) -> Scenario:
    """Each job with a controller if it needs one, and with a label by which it and its rules select its own pods."""
    jobs, budgets = [], list(scenario.disruption_budgets)
    for job in scenario.jobs:
        is_bare = job.count == 1 and job.on_preempt == "drop"
        # An admission would take a Deployment's pods one by one.
        is_service = job.runtime == "forever" and not scenario.has(Feature.ADMISSION)
        controller = job.controller or (None if is_bare else "Deployment" if is_service else "Job")
        own = {_OWN_LABEL: re.sub(r"[^\w.-]", "-", job.name, flags=re.ASCII)[-63:].strip("-_.")}
        restated = in_kubernetes_terms(job.model_copy(update={"controller": controller, "labels": own}))
        jobs.append(restated.model_copy(update={"labels": job.labels | own, "max_unavailable": None}))
        if job.max_unavailable is not None:
            limit, selector = str(job.max_unavailable), f"{_OWN_LABEL}={own[_OWN_LABEL]}"
            budgets.append(
                PodDisruptionBudget(
                    name=object_name(job), namespace=job.namespace, selector=selector, max_unavailable=limit
                )
            )
    return scenario.model_copy(update={"jobs": tuple(jobs), "disruption_budgets": tuple(budgets)})


def object_name(job: Job) -> str:
    return job.name.removeprefix(f"{job.namespace}/")


def new_objects(scenario: Scenario) -> list[Data]:
    placed: list[Job | PodDisruptionBudget | ResourceQuota] = [
        *scenario.jobs,
        *scenario.disruption_budgets,
        *scenario.resource_quotas,
    ]
    namespaces = dict.fromkeys(each.namespace for each in placed)
    actions: dict[str, list[Action]] = {}
    for action in sorted(scenario.actions, key=lambda each: each.at):
        actions.setdefault(getattr(action, "job", ""), []).append(action)
    return [
        *(_object("v1", "Namespace", name) for name in namespaces if name != DEFAULT_NAMESPACE),
        *_nodes(scenario),
        *new_priority_classes(scenario.jobs),
        *PodWriter.of(scenario.admission.policy).objects(scenario),
        *(
            _object("v1", "ResourceQuota", each.name, each.namespace) | {"spec": {"hard": {"pods": 10**9}}}
            for each in scenario.resource_quotas
        ),
        *(
            _object("policy/v1", "PodDisruptionBudget", each.name, each.namespace) | {"spec": {"selector": {}}}
            for each in scenario.disruption_budgets
        ),
        *(_workload(job, actions.get(job.name, []), scenario) for job in scenario.jobs),
    ]


def _object(version: str, kind: str, name: str, namespace: str = DEFAULT_NAMESPACE) -> Data:
    metadata = {"name": name} | ({} if namespace == DEFAULT_NAMESPACE else {"namespace": namespace})
    return {"apiVersion": version, "kind": kind, "metadata": metadata}


def _nodes(scenario: Scenario) -> Iterator[Data]:
    """Those that are there at the start, as the simulation names and labels them."""
    start = scenario.model_copy(update={"jobs": (), "actions": (), "duration": 0.0})
    initial = sum(pool.initial_nodes for pool in scenario.pools)
    simulation = build(start)
    simulation.run()
    for launch in [each for each in simulation.events if isinstance(each, NodeLaunched)][:initial]:
        labels, machine = {**launch.labels, SCALESCOPE_POOL: launch.pool}, launch.machine
        node = _object("v1", "Node", launch.node)
        node["metadata"]["labels"] = labels | ({INSTANCE_TYPE: machine.instance_type} if machine.instance_type else {})
        taints = [{key: part for key, part in parse_taint(text)._asdict().items() if part} for text in launch.taints]
        if spec := {
            key: value for key, value in (("unschedulable", launch.unschedulable), ("taints", taints)) if value
        }:
            node["spec"] = spec
        offered = {
            KUBERNETES_NAMES.get(name, name): quantity(amount, name) for name, amount in machine.resources.items()
        }
        yield node | {"status": {"allocatable": offered}}


def new_priority_classes(jobs: Iterable[Job]) -> Iterator[Data]:
    for value, can_preempt in dict.fromkeys((job.priority, job.can_preempt) for job in jobs):
        if not (can_preempt and value in (0, *BUILT_IN_CLASSES.values())):
            name = f"priority-{str(value).replace('-', 'minus-')}{'' if can_preempt else '-never-preempts'}"
            policy = {} if can_preempt else {"preemptionPolicy": "Never"}
            yield _object("scheduling.k8s.io/v1", "PriorityClass", name) | {"value": value} | policy


def _workload(job: Job, actions: list[Action], scenario: Scenario) -> Data:
    kind = job.controller or "Pod"
    document = _object({"Pod": "v1", "Job": "batch/v1"}.get(kind, "apps/v1"), kind, object_name(job), job.namespace)
    if timing := {key: value for key, value in timing_annotations(job, actions).items() if value}:
        document["metadata"]["annotations"] = timing
    spec: Data = {"restartPolicy": "Never"} if kind in ("Pod", "Job") else {}
    if scenario.has(Feature.QUOTAS):
        spec["schedulerName"] = scenario.placement.scheduler_name
    spec["containers"] = [{"name": "main", "image": IMAGE}]
    if kind == "Pod":
        return document | {"spec": spec}
    own = {_OWN_LABEL: job.labels[_OWN_LABEL]}
    counts = {"Job": {"parallelism": 1}, "DaemonSet": {}}.get(kind, {"replicas": 1})
    selector = {} if kind == "Job" else {"selector": {"matchLabels": dict(own)}}
    return document | {"spec": {**counts, **selector, "template": {"metadata": {"labels": own}, "spec": spec}}}
