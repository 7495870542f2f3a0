"""What a new pool, job, action or slider starts as: something valid, for a person to change."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from .actions import ACTIONS
from .durations import format_duration
from .fields import FOR_PEOPLE
from .model import Scenario
from .queues import DEFAULT_QUEUE, ROOT, parent_of
from .workload import Distribution, Job

_USUAL_RUNTIME = 600.0


def leaf_queues(scenario: Scenario) -> list[str]:
    tree = scenario.queue_tree()
    parents = {ROOT, *map(parent_of, tree)}
    return [path for path in tree if path not in parents]


def new_pool(scenario: Scenario) -> dict[str, Any]:
    name = _unused("pool", (pool.name for pool in scenario.pools))
    size = {"initial": 1} if scenario.autoscaler.kind == "none" else {"max": 10}
    return {"name": name, "resources": {"cpu": 8, "memory": "32Gi"}, "boot_time": "1m", **size}


def new_job(scenario: Scenario) -> dict[str, Any]:
    name = _unused("job", (job.name for job in scenario.jobs))
    return {"name": name, "queue": next(iter(leaf_queues(scenario)), DEFAULT_QUEUE), "runtime": _USUAL_RUNTIME}


def copy_of_job(scenario: Scenario, job: Job) -> dict[str, Any]:
    name = _unused(job.name[:240], (job.name for job in scenario.jobs))
    return job.model_dump(mode="json", context=FOR_PEOPLE) | {"name": name}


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


def new_action(scenario: Scenario, verb: str) -> dict[str, Any]:
    """Halfway through the run, and aimed at the first job, pool or queue. One that the scenario lacks is left out."""
    values: dict[str, Any] = {"do": verb, "at": round((scenario.duration or 120) / 2), "bundles": [new_bundles()]}
    values["lasts"] = _USUAL_RUNTIME
    for job in scenario.jobs[:1]:
        values["job"] = job.name
    for pool in scenario.pools[:1]:
        values |= {"pool": pool.name, "to": pool.initial_nodes, "node": f"{pool.name}-1"}
    path = next(iter(leaf_queues(scenario)), ROOT)
    values |= {"queue": path, "max": scenario.queue_tree()[path].max}
    return {field: value for field, value in values.items() if field in ACTIONS[verb].model_fields}


def new_bundles() -> dict[str, Any]:
    return {"resources": {"cpu": 1}}


def new_slider() -> dict[str, Any]:
    return {"path": "seed", "label": "Seed", "values": [0, 1, 2, 3]}


def _unused(stem: str, names: Iterable[str]) -> str:
    taken = set(names)
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)
