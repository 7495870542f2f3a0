"""Scenarios that are refused for their size, because a few lines can describe a huge run."""

import math
from collections.abc import Iterator, Mapping

from ...notation.errors import LocatedProblem, Location
from ...notation.limits import MAX_ASKS, MAX_NODES, MAX_QUEUE_DEPTH, MAX_RESOURCES, TO_RAISE
from ...notation.quantities import units
from ...registry import Feature
from ..model.actions import RequestResources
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
    return sum(_asks_of(job, scenario) for job in scenario.jobs)


def _asks_of(job: Job, scenario: Scenario) -> float:
    nested = job.children.count if job.children else 0
    return job.expected_submissions(scenario.duration) * max(job.count, job.placeholders, 1) * (1 + nested)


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
            yield ("jobs", index, "repeat" if job.repeat else "count"), message


def _bursts(scenario: Scenario) -> Iterator[tuple[Location, int, Mapping[str, float]]]:
    """Asks that the autoscaler sees all at once. A queue's max may hide them from it."""
    maxes = {queue.path: queue.max for queue in scenario.scheduler.queues} if scenario.has(Feature.QUOTAS) else {}
    for index, job in enumerate(scenario.jobs):
        if job.children and scenario.has(Feature.NESTED_TASKS):
            yield ("jobs", index, "children", "count"), job.count * job.children.count, job.children.resources
        if job.count <= MAX_NODES or any(job.resources.keys() & maxes.get(path, ()) for path in lineage(job.queue)):
            continue
        yield ("jobs", index, "count"), job.count, job.resources
    for index, action in enumerate(scenario.actions):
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
