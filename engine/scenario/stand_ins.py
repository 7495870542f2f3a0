"""Stand-ins: values that an import made up because the files left them open. Each is marked until it is changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from . import fingerprints
from .durations import format_duration, parse_duration
from .errors import refuse
from .model import Scenario
from .references import forget, users
from .validation import from_data, to_data
from .words import numbered, some_of
from .workload import Distribution, Job

STAND_IN = "stand-in"
"""How the names of made-up pools and jobs begin."""

_USUAL_SECONDS = 3600.0
_FEWEST_SUBMISSIONS = 10


@dataclass(frozen=True)
class StandIn:
    path: str
    """A setting path: `jobs[x]` or `pools[x]` for a whole entry, or one value such as `pools[x].boot_time`."""
    what: str
    """Such as `workload`, `nodes` or `boot time`."""
    of: str
    """The queue, pool or job that it belongs to. Empty for a setting of the autoscaler."""


@dataclass(frozen=True)
class Workload:
    """A queue's work in the few figures that people know."""

    jobs_per_hour: float
    count: int
    """Asks in each job."""
    resources: Mapping[str, float | str]
    """Of each ask."""
    runtime: float | str
    """Seconds, or a duration such as `10m`."""


def standing(scenario: Scenario) -> list[StandIn]:
    """The stand-ins whose values nobody has replaced."""
    return [_described(each) for each in fingerprints.unchanged(scenario.stand_ins, vars(scenario))]


def _described(marked: fingerprints.Marked) -> StandIn:
    path, owner, field = marked
    if field:
        title = type(owner).model_fields[field].title or field
        return StandIn(path, title.lower(), getattr(owner, "name", ""))
    if isinstance(owner, Job):
        return StandIn(path, "workload", owner.queue)
    return StandIn(path, "nodes", getattr(owner, "name", ""))


def stand_in_sentence(scenario: Scenario) -> str:
    """Plain text to put beside a result. Empty if nothing stands in."""
    owners: dict[str, dict[str, None]] = {}
    for each in standing(scenario):
        owners.setdefault(each.what, {})[each.of] = None
    parts = [f"{what} ({some_of(names)})" if any(names) else what for what, names in owners.items()]
    return f"These results rest on stand-ins, not on your own figures: {'; '.join(parts)}." if parts else ""


def marked(scenario: Scenario, paths: Iterable[str]) -> Scenario:
    """A copy in which the present values at these paths are stand-ins too."""
    found = fingerprints.find(dict.fromkeys(paths, ""), vars(scenario))
    marks = scenario.stand_ins | {each.path: each.fingerprint() for each in found}
    return scenario.model_copy(update={"stand_ins": marks})


def accepted(scenario: Scenario, paths: Iterable[str]) -> Scenario:
    """A copy without these marks, for values that happen to be right."""
    gone = set(paths)
    marks = {path: mark for path, mark in scenario.stand_ins.items() if path not in gone}
    return scenario.model_copy(update={"stand_ins": marks})


def stand_in_jobs(scenario: Scenario) -> list[Job]:
    paths = {each.path for each in standing(scenario)}
    return [job for job in scenario.jobs if f"jobs[{job.name}]" in paths]


def stand_in_workloads(scenario: Scenario) -> dict[str, Workload]:
    """For each queue whose work is made up, its largest job, as figures for a person to correct."""
    hours = (scenario.duration or _USUAL_SECONDS) / 3600
    workloads: dict[str, Workload] = {}
    for job in stand_in_jobs(scenario):
        rate = 3600 / job.repeat.every if job.repeat else 1 / hours
        runtime = job.runtime.mean or job.runtime.max if isinstance(job.runtime, Distribution) else job.runtime
        spelt = format_duration(runtime) if isinstance(runtime, float) else "forever"
        if job.queue not in workloads or job.count > workloads[job.queue].count:
            workloads[job.queue] = Workload(round(rate, 2), job.count, job.resources, spelt)
    return workloads


def with_workload(scenario: Scenario, queue: str, workload: Workload) -> Scenario:
    """A copy in which one job, submitted at random, replaces the queue's stand-in jobs. Raises `ScenarioError`.

    At a rate of 0 nothing replaces them.
    """
    if not 0 <= workload.jobs_per_hour <= 3_600_000:
        raise refuse(queue, f"{workload.jobs_per_hour:g} jobs an hour is not possible. Use 0 to 3,600,000.")
    data = to_data(scenario)
    gone = [job for job in stand_in_jobs(scenario) if job.queue == queue]
    for job in gone:
        if found := users(data, "jobs", job.name):
            raise refuse(queue, f"{job.name} is still used by {some_of(found)}. Change or remove that first.")
        forget(data, "jobs", job.name, None)
    names = {job.name for job in gone}
    data["jobs"] = [job for job in data.get("jobs", ()) if job["name"] not in names]
    if workload.jobs_per_hour:
        taken = {job["name"] for job in data["jobs"]}
        stem = queue.removeprefix("root.")[:240]
        name = numbered(stem, taken, 2) if stem in taken else stem
        every = 3600 / workload.jobs_per_hour
        repeat: dict[str, object] = {"every": every, "pattern": "random"}
        if scenario.duration is None:
            repeat["until"] = _long_enough(every, workload.runtime)
        sizes = {"count": workload.count, "resources": dict(workload.resources), "runtime": workload.runtime}
        placing = {"tolerations": gone[0].tolerations} if gone else {}
        data["jobs"].append({"name": name, "queue": queue, **sizes, "repeat": repeat, **placing})
    return from_data(data)


def _long_enough(every: float, runtime: float | str) -> float:
    """How long arrivals go on, so that the queue reaches a steady state."""
    try:
        seconds = parse_duration(runtime)
    except ValueError:  # Either forever, or a mistake that the job's own field will name.
        seconds = 0
    return max(_USUAL_SECONDS, _FEWEST_SUBMISSIONS * every, 3 * seconds)
