"""Pools, jobs and actions in a few words, for captions and tables."""

import math
from collections.abc import Mapping

from ...notation.durations import format_duration
from ...notation.fields import FOR_PEOPLE, is_rare
from ...notation.quantities import describe_resources
from ...registry import Feature
from ..editing.stand_in_jobs import describe_runtime
from ..model.actions import Action
from ..model.children import child_with_pods
from ..model.cluster import Pool
from ..model.pods import DEFAULT_NAMESPACE
from ..model.pool_machines import Machines, as_served, machines
from ..model.scenario import Scenario
from ..model.workload import Distribution, Job, Repeat
from .input_text import value_text
from .kubernetes_tables import rules_in_words
from .system_part import Forms, chosen_forms

_VERBS = {
    "cancel": "Cancel a job",
    "resize": "Resize a job",
    "suspend": "Suspend a Job",
    "resume": "Resume a Job",
    "scale": "Scale a pool",
    "fail_node": "Fail a node",
    "set_queue": "Change a queue",
    "interrupt": "Interrupt a spot node",
    "no_capacity": "Run out of capacity",
    "never_join": "Keep new nodes from joining",
    "stop_autoscaler": "Stop the autoscaler",
    "restart_scheduler": "Restart the scheduler",
}
_JOB_TRAITS = {
    "driver": "driver",
    "stops_as_a_whole": "stops as a whole",
    "gang": "gang",
    "placement_group": "placement group",
    "in_group": "inside a placement group",
    "detached": "detached",
    "children": "nested tasks",
    "keeps_result": "keeps its result",
    "suspend": "suspended",
    "running_on": "already running",
    "stuck": "stuck",
}
_RULES_OF_TASKS = {"tolerations": "tolerations", "label_selector": "label selector"}


def pool_summary(scenario: Scenario, pool: Pool) -> str:
    """How large the pool can become without an action, and what it then costs."""
    (machine, *others), served = machines(scenario, pool), as_served(scenario, pool)
    scales, part = scenario.has(Feature.AUTOMATIC_SCALING), Machines.of(scenario.node_autoscaler)
    if others:
        limits = dict(part.capacity_limits(pool))
        if pool.max is not None:
            limits["nodes"] = min(pool.max, limits.get("nodes", math.inf))
        return f"Up to {describe_resources(limits)}" if limits else "It has no limits."
    cluster_max = scenario.autoscaler.max_workers if scenario.has(Feature.CLUSTER_MAX) else None
    caps = (served.max, cluster_max, part.nodes_within_limits(scenario, pool))
    nodes = min(cap for cap in caps if cap is not None) if scales else served.initial_nodes
    if math.isinf(nodes):
        return "It has no max of its own."
    total = describe_resources({name: amount * nodes for name, amount in machine.resources.items()})
    cost = f", for ${nodes * machine.price_per_hour:,.2f} an hour" if machine.price_per_hour else ""
    if cost and not pool.price_per_hour and (source := Forms.of(scenario.node_autoscaler).price_source):
        cost += f" at {source} prices"
    return f"{'At its max' if scales else 'At the start'}: {total}{cost}"


def job_rows(scenario: Scenario) -> list[dict[str, object]]:
    """A column that would be empty for every job is left out."""
    has_pods, noun = scenario.has(Feature.PODS), scenario.placement.ask_noun
    traits = _JOB_TRAITS | {name: words for forms in chosen_forms(scenario) for name, words in forms.job_traits.items()}
    traits |= {} if has_pods else _RULES_OF_TASKS
    traits = {name: words for name, words in traits.items() if scenario.reads(Job.model_fields[name])}
    rows = [_job_row(job, noun, traits, has_pods) | _as_operated(scenario, job) for job in scenario.jobs]
    hidden = {name for name in (rows[0] if rows else ()) if all(row[name] == "" for row in rows)}
    if scenario.goes_by_namespace or scenario.has(Feature.NODES_ARE_PODS):
        hidden.add("Queue")
    if not scenario.goes_by_namespace and (
        not has_pods or all(j.namespace == DEFAULT_NAMESPACE for j in scenario.jobs)
    ):
        hidden.add("Namespace")
    return [{name: cell for name, cell in row.items() if name not in hidden} for row in rows]


def _job_row(job: Job, noun: str, traits: Mapping[str, str], has_pods: bool) -> dict[str, object]:
    runtime = job.runtime
    spread = f", {runtime.distribution}" if isinstance(runtime, Distribution) and runtime.mean else ""
    return {
        "Job": job.name,
        "Queue": job.queue,
        "Namespace": job.namespace,
        "Controller": (job.controller or "") if has_pods else "",
        "Arrives at": format_duration(job.at),
        f"{noun.capitalize()}s": f"{job.count:,}" if job.uses("count") or not has_pods else "1 a node",
        f"Each {noun} needs": describe_resources(job.resources),
        "Runtime": describe_runtime(runtime) + spread,
        "Repeats": _repeat(job.repeat) if job.repeat else "",
        "Application": job.application or "",
        "Where it may run": "; ".join(rules_in_words(job)) if has_pods else "",
        "Also": ", ".join(words for name, words in traits.items() if getattr(job, name)),
    }


def _as_operated(scenario: Scenario, job: Job) -> dict[str, object]:
    """The cells that an operator decides, if the job's pods are a child cluster's."""
    if not (child := child_with_pods(scenario, job.name)):
        return {}
    pods = f"{next(each.count for each in scenario.served_jobs() if each.name == job.name):,}"
    for pool in child.scenario.pools if child.scenario.has(Feature.AUTOSCALER) else ():
        if child.job_of_pool(pool.name) == job.name:
            pods = f"{pool.min:,} or more" if pool.max is None else f"{pool.min:,} to {pool.max:,}"
    cells = {"Arrives at": format_duration(child.entry.at), "Pods": pods, "Runtime": ""}
    return {"Controller": f"Ray cluster {child.name}", **cells}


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
