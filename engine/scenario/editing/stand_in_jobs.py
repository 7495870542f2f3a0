"""The jobs that an import made up, as rows of the few figures that users know. Each can be replaced by itself."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from ...notation.durations import format_duration
from ...notation.errors import quote, refuse
from ...notation.quantities import format_quantity, parse_typed_quantity
from ..checks.validation import from_data, to_data
from ..imported.stand_ins import made_up_work
from ..model.children import children_of
from ..model.scenario import Scenario
from ..model.workload import Distribution, Job
from .child_entries import job_address
from .edits import entry_at
from .removing import without_entry

JOBS, RATE, ASKS, RUNTIME = "repeat.times", "repeat.every", "count", "runtime"
RESOURCE = "resources."
"""How the name of a resource's figure begins."""

_MOST_PER_HOUR = 3_600_000


@dataclass(frozen=True)
class Row:
    job: str
    title: str
    """Its queue or Ray cluster, or its own name where that has several rows."""
    figures: Mapping[str, str]
    """The figures as the user would type them."""
    made_up: frozenset[str]
    """The figures that nobody has replaced."""
    noun: str
    """What the job consists of: pod or task."""


def stand_in_rows(scenario: Scenario) -> list[Row]:
    names = made_up_work(scenario)
    clusters = [("", scenario), *((f"{child.path}.", child.scenario) for child in children_of(scenario).values())]
    rows = []
    for prefix, cluster in clusters:
        jobs = [job for job in cluster.jobs if job.name in names]
        owners = [f"Ray cluster {cluster.name}" if prefix else job.queue for job in jobs]
        sharers = Counter(owners)
        for job, owner in zip(jobs, owners, strict=True):
            figures = _figures(job)
            made_up = frozenset(name for name in figures if f"{prefix}jobs[{job.name}].{name}" in scenario.stand_ins)
            title = owner if sharers[owner] == 1 else job.name
            rows.append(Row(job.name, title, figures, made_up, cluster.placement.ask_noun))
    return rows


def with_figures(scenario: Scenario, name: str, typed: Mapping[str, str]) -> Scenario:
    """A copy in which these figures of one job have changed, and no others. Raises `ScenarioError`.

    A count of 0 jobs, in all or in an hour, removes the job.
    """
    data = to_data(scenario)
    address = job_address(scenario, name)
    job: Any = reduce(getitem, address, data)  # type: ignore[arg-type]
    job["resources"] = dict(entry_at(scenario, address).resources)
    try:
        if any(_number(typed[figure]) == 0 for figure in (JOBS, RATE) if typed.get(figure)):
            return without_entry(scenario, address)
        for figure, text in typed.items():
            _put(job, figure, text)
    except ValueError as error:
        raise refuse("", str(error)) from None
    return from_data(data)


def _figures(job: Job) -> dict[str, str]:
    repeat = job.repeat
    figures = {
        JOBS: str(repeat.times or "") if repeat else "1",
        RATE: f"{3600 / repeat.every:.4g}" if repeat else "",
        ASKS: str(job.count),
        RUNTIME: describe_runtime(job.runtime),
    }
    return figures | {f"{RESOURCE}{name}": str(format_quantity(amount, name)) for name, amount in job.resources.items()}


def describe_runtime(runtime: float | str | Distribution) -> str:
    if not isinstance(runtime, Distribution):
        return runtime if isinstance(runtime, str) else format_duration(runtime)
    if runtime.mean:
        return f"about {format_duration(runtime.mean)}"
    return f"{format_duration(runtime.min or 0)} to {format_duration(runtime.max or 0)}"


def _put(job: dict[str, Any], figure: str, text: str) -> None:
    """Whatever is not checked here is checked when the job is validated."""
    if figure == RATE:
        if not 0 < (rate := _number(text)) <= _MOST_PER_HOUR:
            raise ValueError(f"{quote(text)} jobs an hour is not possible. Use 0 to {_MOST_PER_HOUR:,}.")
        job.setdefault("repeat", {"times": 1})["every"] = round(3600 / rate, 3)
    elif figure == JOBS:
        job.setdefault("repeat", {"every": 3600})["times"] = text or None
    elif figure == ASKS:
        job["count"] = text
    elif figure == RUNTIME:
        shortest, is_range, longest = text.partition(" to ")
        job["runtime"] = {"distribution": "uniform", "min": shortest, "max": longest} if is_range else text
    else:
        resource = figure.removeprefix(RESOURCE)
        job["resources"].pop(resource, None)
        if text and (amount := parse_typed_quantity(text, resource)):
            job["resources"][resource] = amount


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{quote(text)} is not a number of jobs. Write it like 12 or 0.5.") from None
