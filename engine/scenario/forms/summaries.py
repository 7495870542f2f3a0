"""Pools, jobs and actions in a few words, for captions and tables."""

from ...notation.durations import format_duration
from ...notation.fields import FOR_PEOPLE, is_rare
from ...notation.quantities import describe_resources
from ...systems.karpenter.settings import NODES
from ..editing.machine_choice import nodes_within_limits
from ..model.actions import Action
from ..model.cluster import Autoscaler, Pool
from ..model.pool_machines import as_served, machines
from ..model.scenario import Scenario
from ..model.workload import Distribution, Job, Repeat
from .input_text import value_text

_VERBS = {
    "cancel": "Cancel a job",
    "scale": "Scale a pool",
    "fail_node": "Fail a node",
    "set_queue": "Change a queue",
    "interrupt": "Interrupt a spot node",
    "no_capacity": "Run out of capacity",
    "never_join": "Lose booting nodes",
    "stop_autoscaler": "Stop the autoscaler",
    "restart_scheduler": "Restart the scheduler",
}
_JOB_TRAITS = {
    "driver": "driver",
    "stops_as_a_whole": "stops as a whole",
    "gang": "gang",
    "placement_group": "placement group",
    "children": "nested tasks",
    "keeps_result": "keeps its result",
    "do_not_disrupt": "do not disrupt",
    "tolerations": "tolerations",
    "label_selector": "label selector",
}


def _most_nodes_unaided(scenario: Scenario, pool: Pool) -> int | None:
    """How large the pool gets without an action; `None` if no count limits it."""
    settings, pool = scenario.autoscaler, as_served(scenario, pool)
    if not settings.scales:
        return pool.initial_nodes
    caps = [pool.max, settings.max_workers if scenario.reads(Autoscaler.model_fields["max_workers"]) else None]
    if settings.kind == "karpenter":
        offers = machines(scenario, pool)
        caps.append(nodes_within_limits(pool, offers[0].size if len(offers) == 1 else {}))
    return min((cap for cap in caps if cap is not None), default=None)


def pool_summary(scenario: Scenario, pool: Pool) -> str:
    machine, *others = machines(scenario, pool)
    nodes = _most_nodes_unaided(scenario, pool)
    if others:
        limits = pool.limits | ({} if nodes is None else {NODES: nodes})
        return f"Up to {describe_resources(limits)}" if limits else "It has no limits."
    if nodes is None:
        return "It has no max of its own."
    total = describe_resources({name: amount * nodes for name, amount in machine.resources.items()})
    cost = f", for ${nodes * machine.price_per_hour:,.2f} an hour" if machine.price_per_hour else ""
    if cost and scenario.autoscaler.kind == "vertex" and not pool.price_per_hour:
        cost += " at Compute Engine's prices"
    return f"{'At its max' if scenario.autoscaler.scales else 'At the start'}: {total}{cost}"


def job_row(scenario: Scenario, job: Job) -> dict[str, object]:
    traits = [
        words for name, words in _JOB_TRAITS.items() if getattr(job, name) and scenario.reads(Job.model_fields[name])
    ]
    return {
        "Job": job.name,
        "Queue": job.queue,
        "Arrives at": format_duration(job.at),
        "Asks": job.count,
        "Each ask needs": describe_resources(job.resources),
        "Runtime": _runtime(job.runtime),
        "Repeats": _repeat(job.repeat) if job.repeat else "",
        "Application": job.application or "",
        "Also": ", ".join(traits),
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
    return _VERBS.get(verb) or verb.replace("_", " ").capitalize()


def action_row(action: Action) -> dict[str, str]:
    fields = type(action).model_fields
    values = action.model_dump(mode="json", exclude={"at", "do"}, exclude_none=True, context=FOR_PEOPLE)
    values = {name: value for name, value in values.items() if value or not is_rare(fields[name])}
    return {
        "At": format_duration(action.at),
        "Action": verb_title(action.do),
        "Settings": " · ".join(f"{fields[name].title}: {value_text(value)}" for name, value in values.items()),
    }
