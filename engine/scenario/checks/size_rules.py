"""Scenarios that are refused for their size, because a few lines can describe a huge run."""

import math
from collections.abc import Iterator, Mapping

from ...notation.errors import LocatedProblem, Location
from ...notation.limits import MAX_ASKS, MAX_NODES, MAX_QUEUE_DEPTH, MAX_RESOURCES, TO_RAISE
from ...notation.quantities import units
from ...registry import Feature
from ..model.actions import RequestResources, Resize
from ..model.pool_machines import machines
from ..model.queues import lineage
from ..model.scenario import Scenario
from ..model.workload import Job
from .largest_size import most_nodes, most_workers


def size_problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    yield from _asks(scenario)
    if (nodes := sum(max(pool.min, pool.initial_nodes) for pool in scenario.pools)) > MAX_NODES:
        yield ("pools",), f"The pools start with {nodes:,} nodes; the limit is {MAX_NODES:,}. Use fewer. {TO_RAISE}"
    for where, count, resources in _bursts(scenario) if scenario.has(Feature.AUTOSCALER) else ():
        if count > MAX_NODES and (nodes := _nodes_needed(scenario, count, resources)) > MAX_NODES:
            message = f"This many at once would need {nodes:,} nodes, and the limit is {MAX_NODES:,}."
            yield where, f"{message} Give the pools a max. {TO_RAISE}"
    if (resources_named := len(scenario.resource_names())) > MAX_RESOURCES:
        yield (), f"The scenario names {resources_named} resources; the limit is {MAX_RESOURCES}. Leave some out."
    for index, queue in enumerate(scenario.scheduler.queues):
        if queue.path.count(".") > MAX_QUEUE_DEPTH:
            message = f"The queue is nested too deep. Use {MAX_QUEUE_DEPTH} levels or fewer."
            yield ("scheduler", "queues", index, "path"), message


def expected_asks(scenario: Scenario) -> float:
    return sum(_asks_of(job, scenario) for job in scenario.served_jobs()) + later_pods(scenario)


def later_pods(scenario: Scenario) -> int:
    """The pods that no job's count shows: those of DaemonSets on the first nodes, and those that resizes add."""
    if not scenario.has(Feature.PODS):
        return 0
    jobs, nodes = {job.name: job for job in scenario.jobs}, sum(pool.initial_nodes for pool in scenario.pools)
    pods, sizes = nodes * sum(job.controller == "DaemonSet" for job in scenario.jobs), dict[str, int]()
    for action in sorted((each for each in scenario.actions if isinstance(each, Resize)), key=lambda each: each.at):
        if (job := jobs.get(action.job)) and job.controller != "Job":
            added = max(action.to - sizes.get(job.name, job.count), 0)
            pods += added * math.ceil(min(job.expected_submissions(scenario.duration), MAX_ASKS))
            sizes[job.name] = action.to
    return pods


def _asks_of(job: Job, scenario: Scenario) -> float:
    nested = job.children.count if job.children else 0
    return (
        job.expected_submissions(scenario.duration)
        * max(job.count, job.pods_in_all, job.placeholders, 1)
        * (1 + nested)
    )


def _asks(scenario: Scenario) -> Iterator[LocatedProblem]:
    asks = 0.0
    for index, job in enumerate(scenario.jobs):
        if math.isinf(more := _asks_of(job, scenario)):
            message = "The repeat never ends. Give it times or until, or give the scenario a duration."
            yield ("jobs", index, "repeat"), message
            continue
        before, asks = asks, asks + more
        if before <= MAX_ASKS < asks:
            total = f"This job brings the run to {asks:,.0f} {scenario.placement.ask_noun}s"
            message = f"{total}; the limit is {MAX_ASKS:,}. Submit fewer, or less often. {TO_RAISE}"
            field = "repeat" if job.repeat else "completions" if job.pods_in_all > job.count else "count"
            yield ("jobs", index, field), message
    if asks <= MAX_ASKS < (asks := asks + later_pods(scenario)):
        message = f"DaemonSets and resizes bring the run to {asks:,.0f} pods; the limit is {MAX_ASKS:,}."
        yield ("jobs",), f"{message} Use fewer pods or nodes. {TO_RAISE}"


def _bursts(scenario: Scenario) -> Iterator[tuple[Location, int, Mapping[str, float]]]:
    """Asks that the autoscaler sees all at once. A queue's max may hide them from it."""
    maxes = {queue.path: queue.max for queue in scenario.scheduler.queues} if scenario.has(Feature.QUOTAS) else {}
    for index, job in enumerate(scenario.jobs):
        if job.children and scenario.has(Feature.NESTED_TASKS):
            yield ("jobs", index, "children", "count"), job.count * job.children.count, job.children.resources
        if job.count <= MAX_NODES or any(job.resources.keys() & maxes.get(path, ()) for path in lineage(job.queue)):
            continue
        yield ("jobs", index, "count"), job.count, job.resources
    requests = {job.name: job.resources for job in scenario.jobs}
    for index, action in enumerate(scenario.actions):
        if isinstance(action, Resize) and action.job in requests:
            yield ("actions", index, "to"), action.to, requests[action.job]
        for position, bundles in enumerate(action.bundles if isinstance(action, RequestResources) else ()):
            yield ("actions", index, "bundles", position, "count"), bundles.count, bundles.resources


def _nodes_needed(scenario: Scenario, count: int, resources: Mapping[str, float]) -> int:
    """A lower bound, which puts every ask on the largest machine."""
    asked = {name: units(amount) for name, amount in resources.items() if amount}
    most_on_one, allowed = 0, 0.0
    for pool in scenario.pools:
        fitting = (
            min((units(machine.resources.get(name, 0)) // amount for name, amount in asked.items()), default=count)
            for machine in machines(scenario, pool)
        )
        if on_one := max(fitting, default=0):
            most_on_one = max(most_on_one, on_one)
            allowed += most_nodes(scenario, pool)
    return int(min(-(-count // most_on_one), allowed, most_workers(scenario))) if most_on_one else 0
