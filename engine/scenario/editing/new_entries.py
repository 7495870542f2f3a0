"""What a new scenario, pool, job, action or slider starts as: something valid, for the user to change."""

from typing import Any

from ...machines.catalogue import catalogue
from ...notation.durations import format_duration
from ...notation.fields import FOR_PEOPLE
from ...notation.label_selectors import EVERYTHING
from ...notation.phrases import numbered
from ...registry import NO_AUTOSCALER, Feature, autoscalers, parts
from ..checks.validation import from_data, section_in
from ..model.actions import ACTIONS, controllers_for
from ..model.children import child_with_pods, children_of
from ..model.cluster import ListedNode
from ..model.namespaces import PodDisruptionBudget, ResourceQuota
from ..model.pods import CONTROLLER_SETTINGS, HOSTNAME, ZONE, NodeAffinityTerm, PodAffinityTerm
from ..model.queues import DEFAULT_QUEUE, ROOT
from ..model.scenario import Scenario
from ..model.workload import Distribution, Job
from .child_entries import cluster_at, job_names
from .edits import Address, entry_at
from .labels_in_use import node_labels
from .problem_places import entry_noun
from .system_part import USUAL_MACHINE, Editing

NEW_CHILDREN = {"count": 4, "runtime": "1m"}
NEW_BUNDLES = {"resources": {"cpu": 1}}
NEW_SLIDER = {"path": "seed", "label": "Seed", "values": [0, 1, 2, 3]}

_USUAL_RUNTIME = 600.0
_USUAL_PRICE = 0.4


def new_scenario() -> Scenario:
    """One pool and one job, in which the autoscaler adds nodes and takes them away again.

    Nothing refers to either, so each can be renamed, replaced or removed at once.
    """
    pool = {"name": "workers", "resources": USUAL_MACHINE, "min": 1, "max": 10, "boot_time": "1m"}
    job = {"name": "batch", "count": 16, "resources": {"cpu": 2, "memory": "4Gi"}, "runtime": _USUAL_RUNTIME}
    # The simplest autoscaler to start with adds nodes for pods, and leaves the choice of machine to the pool.
    for_pods = [each for each in autoscalers().values() if Feature.KUBERNETES_NODES in each.has]
    autoscaler = min(for_pods, key=lambda each: Feature.MACHINE_CHOICE in each.has, default=NO_AUTOSCALER)
    return from_data(
        {
            "name": "New scenario",
            "description": "Describe your nodes on the Cluster page, and your jobs on the Workload page.",
            "pools": [{**pool, "price_per_hour": _USUAL_PRICE}],
            "autoscaler": {"kind": autoscaler.kind},
            "jobs": [job],
        }
    )


def new_pool(scenario: Scenario) -> dict[str, Any]:
    name = numbered("pool", (pool.name for pool in scenario.pools))
    return {"name": name, "boot_time": "1m", **Editing.of(scenario.node_autoscaler).new_pool(scenario)}


def new_instance_type(scenario: Scenario) -> dict[str, Any]:
    cloud = Editing.of(scenario.node_autoscaler).cloud or "aws"
    name = numbered("custom", catalogue(scenario))
    return {"name": name, "cloud": cloud, "resources": USUAL_MACHINE, "price_per_hour": _USUAL_PRICE}


def new_job(scenario: Scenario, address: Address = ("jobs",)) -> dict[str, Any]:
    """For the scenario's own list, or a child cluster's."""
    queue = next(iter(cluster_at(scenario, address).leaf_queues()), DEFAULT_QUEUE)
    return {"name": numbered("job", job_names(scenario)), "queue": queue, "runtime": _USUAL_RUNTIME}


def copy_of_job(scenario: Scenario, job: Job) -> dict[str, Any]:
    """A copy of a child cluster's pods is an ordinary job, outside that cluster's application."""
    name = numbered(job.name[:240], job_names(scenario))
    left_out = {"running_on", *(["application"] if child_with_pods(scenario, job.name) else [])}
    return job.model_dump(mode="json", exclude=left_out, context=FOR_PEOPLE) | {"name": name}


def copy_of_node(scenario: Scenario, node: ListedNode) -> dict[str, Any]:
    """It has its own hostname."""
    labels = {key: value for key, value in node.labels.items() if key != HOSTNAME}
    name = numbered(f"{node.name[:235]}-copy", _node_names(scenario))
    return node.model_dump(mode="json", context=FOR_PEOPLE) | {"name": name, "labels": labels}


def _node_names(scenario: Scenario) -> list[str]:
    return [node.name for pool in scenario.pools for node in pool.nodes]


def new_entry_in(scenario: Scenario, address: Address) -> dict[str, Any]:
    """An entry for any list of sections. Where a value has no default, it gets one that suits the scenario."""
    if own := next(filter(None, (part.new_entry(scenario, address) for part in parts(Editing))), None):
        return own
    owner, name = entry_at(scenario, address[:-1]), str(address[-1])
    field = type(owner).model_fields[name]
    model = section_in(field.annotation)
    assert model, "the address is that of a list of sections"
    if model is ListedNode:
        return {"name": numbered(f"{owner.name[:235]}-node", _node_names(scenario))}
    if model is NodeAffinityTerm:
        return {"selector": next((f"{key}={value}" for key, value in node_labels(scenario)), EVERYTHING)}
    taken = [getattr(entry, "name", "") for entry in getattr(owner, name)]
    values = {"name": numbered(entry_noun(field.title or name).split()[-1], taken), "max_unavailable": 1}
    if model is not PodAffinityTerm:  # A spread over a label that no node has would keep every pod pending.
        values["topology_key"] = ZONE if any(key == ZONE for key, _ in node_labels(scenario)) else HOSTNAME
    if model in (PodDisruptionBudget, ResourceQuota):
        job = next((job for job in scenario.jobs if job.labels), next(iter(scenario.jobs), Job(name="job")))
        selector = next((f"{key}={value}" for key, value in job.labels.items()), EVERYTHING)
        values |= {"namespace": job.namespace, "selector": selector}
    return {key: value for key, value in values.items() if key in model.model_fields}


def with_controller(scenario: Scenario, job: Job, kind: str) -> dict[str, Any]:
    """The fields that change with a job's controller: those that it cannot have are cleared."""
    cleared = [name for name, of in CONTROLLER_SETTINGS.items() if of != kind]
    cleared += ["runtime", "repeat"] if kind == "DaemonSet" else []
    return {"controller": kind or None} | dict.fromkeys(cleared)


def new_repeat(scenario: Scenario) -> dict[str, Any]:
    if scenario.duration:
        return {"every": max(round(scenario.duration / 12), 1)}
    return {"every": _USUAL_RUNTIME, "times": 10}


def runtime_as(form: str, runtime: float | str | Distribution) -> str | dict[str, Any]:
    """A runtime of about the same length, as `fixed`, `forever` or the distribution of that name."""
    kept = {}
    if isinstance(runtime, Distribution):
        mean, kept = runtime.mean or ((runtime.min or 0) + (runtime.max or 0)) / 2, {"per": runtime.per}
    else:
        mean = 0 if isinstance(runtime, str) else runtime
    mean = mean or _USUAL_RUNTIME
    if form in ("fixed", "forever"):
        return format_duration(mean) if form == "fixed" else form
    parameters = {"min": mean / 2, "max": mean * 1.5} if form == "uniform" else {"mean": mean}
    return {"distribution": form, **parameters, **kept}


def action_targets(scenario: Scenario, verb: str) -> dict[str, list[str]]:
    """For each of an action's fields that names an entry of the scenario, the names to offer."""
    able, pods = controllers_for(verb), [child.pods for child in children_of(scenario).values()]
    of_children = {job for each in pods for job in (each.workers.values() if verb == "resize" else [each.head])}
    targets = {
        "job": [job.name for job in scenario.jobs if not able or job.controller in able or job.name in of_children],
        "pool": [pool.name for pool in scenario.pools],
        "node": _node_names(scenario) or [f"{pool.name}-1" for pool in scenario.pools],
        "queue": list(scenario.queue_tree()),
    }
    return {field: names for field, names in targets.items() if field in ACTIONS[verb].model_fields}


def new_action(scenario: Scenario, verb: str) -> dict[str, Any]:
    """An action halfway through the run, aimed at the first job, pool or queue if the scenario has one."""
    values: dict[str, Any] = {"do": verb, "at": round((scenario.duration or 120) / 2), "bundles": [NEW_BUNDLES]}
    values["lasts"] = 30 if verb == "restart_scheduler" else _USUAL_RUNTIME
    values |= {field: names[0] for field, names in action_targets(scenario, verb).items() if names}
    sizes = [job.count for job in scenario.jobs if job.name == values.get("job")]
    values["to"] = next(iter(sizes or [pool.initial_nodes for pool in scenario.pools]), 0)
    path = next(iter(scenario.leaf_queues()), ROOT)
    owner = Editing.of(scenario.queue_owner or scenario.placement)
    values |= {"queue": path, **owner.new_queue_change(scenario.queue_tree()[path])}
    return {field: value for field, value in values.items() if field in ACTIONS[verb].model_fields}
