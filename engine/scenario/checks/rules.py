"""Rules that span several parts of a scenario."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ...machines.catalogue import catalogue
from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, Location, quote, suggest
from ...systems.karpenter import rules
from ...systems.ray import rules as ray_rules
from ...systems.vertex import rules as vertex_rules
from ...systems.yunikorn.rules import breaches
from ..model.actions import Cancel, FailNode, Interrupt, NeverJoin, NoCapacity, Scale, SetQueue
from ..model.queues import DEFAULT_QUEUE, ROOT, lineage
from ..model.workload import SHARED_IN_APPLICATION
from . import size_rules

if TYPE_CHECKING:
    from ..model.cluster import Pool
    from ..model.scenario import Scenario


_AUTOSCALER_RULES: dict[str, Callable[[Scenario], Iterable[LocatedProblem]]] = {
    "ray": ray_rules.faults,
    "vertex": vertex_rules.faults,
    "karpenter": rules.faults,
}


def faults(scenario: Scenario) -> Iterator[LocatedProblem]:
    yield from _repeated([pool.name for pool in scenario.pools], ("pools",), "name")
    yield from _repeated([job.name for job in scenario.jobs], ("jobs",), "name")
    yield from _repeated([queue.path for queue in scenario.scheduler.queues], ("scheduler", "queues"), "path")
    yield from _repeated([each.name for each in scenario.instance_types], ("instance_types",), "name")
    yield from size_rules.faults(scenario)
    yield from _pools(scenario)
    yield from _endless_faults(scenario)
    yield from _AUTOSCALER_RULES.get(scenario.autoscaler.kind, lambda _: ())(scenario)
    yield from _applications(scenario)
    yield from _action_targets(scenario)
    if scenario.scheduler_kind == "yunikorn":
        yield from _yunikorn_queues(scenario)


def _repeated(names: Sequence[str], where: Location, field: str) -> Iterator[LocatedProblem]:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            yield (*where, index, field), f"{quote(name)} is used twice. Give each its own {field}."
        seen.add(name)


def _beyond_max(scenario: Scenario, pool: Pool, nodes: int, where: Location) -> Iterator[LocatedProblem]:
    # Ray's autoscaler has a rule for surplus nodes; elsewhere the cloud would not supply them.
    if scenario.autoscaler.kind != "ray" and pool.max is not None and nodes > pool.max:
        yield where, f"{nodes} is above the max of pool {pool.name}. Use {pool.max} or less, or raise that max."


def _pools(scenario: Scenario) -> Iterator[LocatedProblem]:
    for index, pool in enumerate(scenario.pools):
        yield from _beyond_max(scenario, pool, pool.initial_nodes, ("pools", index, "initial"))
        if pool.machine_type and pool.machine_type not in (known := catalogue(scenario)):
            message = f"The catalogue has no {quote(pool.machine_type)}. {suggest(pool.machine_type, known)}"
            yield ("pools", index, "machine_type"), f"{message} Or add it under instance_types."
        if not (pool.resources or pool.machine_type or scenario.autoscaler.kind == "karpenter"):
            message = "It is missing. Give resources, like {cpu: 8}, or a machine_type: only Karpenter picks its own."
            yield ("pools", index, "resources"), message


def _endless_faults(scenario: Scenario) -> Iterator[LocatedProblem]:
    for field in ("extra_overhead", "ignore_pending_groups"):
        is_on = getattr(scenario.faults, field) and scenario.reads(type(scenario.faults).model_fields[field])
        if is_on and scenario.duration is None:
            yield ("faults", field), "It can keep the autoscaler busy for ever. Give the scenario a duration."


def _applications(scenario: Scenario) -> Iterator[LocatedProblem]:
    position = {job.name: index for index, job in enumerate(scenario.jobs)}
    for jobs in scenario.applications():
        for field in SHARED_IN_APPLICATION:
            first, *others = [job for job in jobs if field != "gang" or job.gang is not None] or jobs[:1]
            for job in others:
                if getattr(job, field) != getattr(first, field):
                    message = (
                        f"It differs from that of {first.name}, in the same application. Give both the same {field}."
                    )
                    yield ("jobs", position[job.name], field), message


def _action_targets(scenario: Scenario) -> Iterator[LocatedProblem]:
    pools = {pool.name: pool for pool in scenario.pools}
    jobs = dict.fromkeys(job.name for job in scenario.jobs)
    tree = scenario.queue_tree()
    for index, action in enumerate(scenario.actions):
        match action:
            case Cancel(job=job) if job not in jobs:
                yield ("actions", index, "job"), f"There is no job {quote(job)}. {suggest(job, jobs)}"
            case Scale(pool=pool) | NoCapacity(pool=pool) | NeverJoin(pool=pool) if pool not in pools:
                yield ("actions", index, "pool"), f"There is no pool {quote(pool)}. {suggest(pool, pools)}"
            case Scale() if scenario.autoscaler.kind != "vertex":  # Vertex AI refuses during the run.
                yield from _beyond_max(scenario, pools[action.pool], action.to, ("actions", index, "to"))
            case SetQueue(queue=queue) if queue not in tree:
                yield ("actions", index, "queue"), f"There is no queue {quote(queue)}. {suggest(queue, tree)}"
            case FailNode(node=node) | Interrupt(node=node):
                pool, _, number = node.rpartition("-")
                if pool not in pools or not number.isdecimal():
                    example = f"{next(iter(pools), 'gpu')}-1"
                    message = f"{quote(node)} is no pool's node. Write a pool's name and a number, such as {example}."
                    yield ("actions", index, "node"), message


def _yunikorn_queues(scenario: Scenario) -> Iterator[LocatedProblem]:
    position = {queue.path: index for index, queue in enumerate(scenario.scheduler.queues)}
    known = dict.fromkeys(path for listed in (ROOT, *position, DEFAULT_QUEUE) for path in lineage(listed))
    unknown = {job.queue: index for index, job in reversed(list(enumerate(scenario.jobs))) if job.queue not in known}
    for path, index in reversed(unknown.items()):
        message = f"There is no queue {quote(path)}. {suggest(path, known)} Or add it to the scheduler's queues."
        yield ("jobs", index, "queue"), message
    if unknown:
        return
    tree = scenario.queue_tree()
    found = list(breaches(tree))
    for path, field, message in found:
        if path in position:
            yield ("scheduler", "queues", position[path], *field), message
        elif field != ("path",):  # A bad name shows again in the listed queue that implies this one.
            yield ("scheduler", "queues"), message
    for index, action in scenario.queue_changes():
        if found or action.queue not in tree:
            return
        tree[action.queue] = action.applied_to(tree[action.queue])
        found = list(breaches(tree))
        for path, field, message in found:
            start = f"At {format_duration(action.at)} YuniKorn would refuse the {field[0]} of {path}."
            yield ("actions", index), f"{start} {message}"
