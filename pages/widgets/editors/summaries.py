"""Pools, jobs and actions in a few words, for captions and tables."""

from engine.scenario.actions import Action
from engine.scenario.cluster import Pool
from engine.scenario.durations import format_duration
from engine.scenario.fields import FOR_PEOPLE
from engine.scenario.model import Scenario
from engine.scenario.quantities import describe_resources
from engine.scenario.workload import Distribution, Job, Repeat

from .spelling import value_text


def most_nodes(scenario: Scenario, pool: Pool) -> int | None:
    """How large the pool gets without an action; `None` if it has no limit of its own."""
    return pool.initial_nodes if scenario.autoscaler.kind == "none" else pool.max


def pool_summary(scenario: Scenario, pool: Pool) -> str:
    nodes = most_nodes(scenario, pool)
    if nodes is None:
        return "It has no max of its own."
    total = describe_resources({name: amount * nodes for name, amount in pool.resources.items()})
    cost = f", for ${nodes * pool.price_per_hour:,.2f} an hour" if pool.price_per_hour else ""
    return f"{'In all' if scenario.autoscaler.kind == 'none' else 'At its max'}: {total}{cost}"


def job_row(job: Job) -> dict[str, object]:
    return {
        "Job": job.name,
        "Queue": job.queue,
        "Arrives at": format_duration(job.at),
        "Asks": job.count,
        "Each ask needs": describe_resources(job.resources),
        "Runtime": _runtime(job.runtime),
        "Repeats": _repeat(job.repeat) if job.repeat else "",
        "Application": job.application or "",
    }


def _runtime(runtime: float | str | Distribution) -> str:
    if not isinstance(runtime, Distribution):
        return runtime if isinstance(runtime, str) else format_duration(runtime)
    if runtime.mean is None:
        return f"{format_duration(runtime.min or 0)} to {format_duration(runtime.max or 0)}"
    return f"about {format_duration(runtime.mean)}, {runtime.distribution}"


def _repeat(repeat: Repeat) -> str:
    every = f"every {format_duration(repeat.every)}"
    parts = [every if repeat.pattern == "fixed" else f"about {every}"]
    if repeat.pattern == "daily":
        parts.append(f"busiest at {format_duration(repeat.peak)}")
    if repeat.times:
        parts.append(f"{repeat.times:,} times")
    if repeat.until is not None:
        parts.append(f"until {format_duration(repeat.until)}")
    return ", ".join(parts)


def verb_title(verb: str) -> str:
    return verb.replace("_", " ").capitalize()


def action_row(action: Action) -> dict[str, str]:
    fields = type(action).model_fields
    values = action.model_dump(mode="json", exclude={"at", "do"}, exclude_none=True, context=FOR_PEOPLE)
    return {
        "At": format_duration(action.at),
        "Action": verb_title(action.do),
        "Settings": " · ".join(f"{fields[name].title}: {value_text(value)}" for name, value in values.items()),
    }
