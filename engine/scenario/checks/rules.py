"""Rules that span several sections of a scenario."""

from collections.abc import Iterable, Iterator, Sequence

from ...machines.catalogue import catalogue
from ...notation.errors import LocatedProblem, Location, quote, suggest
from ...registry import Feature, Part, child_system, titles_with
from ..model.actions import Cancel, FailNode, Interrupt, NeverJoin, NoCapacity, Scale, SetQueue
from ..model.child_clusters import SECTION
from ..model.children import child_with_job
from ..model.cluster import Pool
from ..model.scenario import Scenario
from ..model.workload import SHARED_IN_APPLICATION
from .child_rules import child_problems
from .node_rules import node_problems
from .size_rules import size_problems
from .workload_rules import workload_problems


class Rules(Part):
    """What a system refuses, in each role that the scenario has chosen it for."""

    module = "rules"

    def admission_problems(self, scenario: Scenario) -> Iterable[LocatedProblem]:
        return ()

    def scheduler_problems(self, scenario: Scenario) -> Iterable[LocatedProblem]:
        return ()

    def autoscaler_problems(self, scenario: Scenario) -> Iterable[LocatedProblem]:
        return ()

    def child_problems(self, scenario: Scenario) -> Iterable[LocatedProblem]:
        return ()


def problems(scenario: Scenario) -> Iterator[LocatedProblem]:
    yield from _repeated([pool.name for pool in scenario.pools], ("pools",), "name")
    yield from _repeated([job.name for job in scenario.jobs], ("jobs",), "name")
    yield from _repeated([queue.path for queue in scenario.scheduler.queues], ("scheduler", "queues"), "path")
    yield from _repeated([each.name for each in scenario.instance_types], ("instance_types",), "name")
    yield from size_problems(scenario)
    yield from _pools(scenario)
    yield from node_problems(scenario)
    yield from _endless_faults(scenario)
    yield from Rules.of(scenario.node_autoscaler).autoscaler_problems(scenario)
    yield from _applications(scenario)
    yield from _action_targets(scenario)
    yield from workload_problems(scenario)
    yield from Rules.of(scenario.admission.policy).admission_problems(scenario)
    yield from Rules.of(scenario.placement).scheduler_problems(scenario)
    if scenario.ray_clusters:
        yield from _repeated([entry.name for entry in scenario.ray_clusters], (SECTION,), "name")
        yield from child_problems(scenario, problems)
        yield from Rules.of(child_system()).child_problems(scenario)


def _repeated(names: Sequence[str], where: Location, field: str) -> Iterator[LocatedProblem]:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            yield (*where, index, field), f"{quote(name)} is used twice. Give each its own {field}."
        seen.add(name)


def _beyond_max(scenario: Scenario, pool: Pool, nodes: int, where: Location) -> Iterator[LocatedProblem]:
    if pool.max is not None and nodes > pool.max and not scenario.has(Feature.SURPLUS_NODES):
        yield where, f"{nodes} is above the max of pool {pool.name}. Use {pool.max} or less, or raise that max."


def _pools(scenario: Scenario) -> Iterator[LocatedProblem]:
    for index, pool in enumerate(scenario.pools):
        yield from _beyond_max(scenario, pool, pool.initial_nodes, ("pools", index, "initial"))
        if pool.machine_type and pool.machine_type not in (known := catalogue(scenario)):
            message = f"The catalogue has no {quote(pool.machine_type)}. {suggest(pool.machine_type, known)}"
            yield ("pools", index, "machine_type"), f"{message} Or add it under instance_types."
        if not (pool.resources or pool.machine_type or scenario.has(Feature.MACHINE_CHOICE)):
            message = "The size of the pool's nodes is missing. Give resources, like {cpu: 8}, or a machine_type."
            message += "".join(f" {title} can choose one by itself." for title in titles_with([Feature.MACHINE_CHOICE]))
            yield ("pools", index, "resources"), message


def _endless_faults(scenario: Scenario) -> Iterator[LocatedProblem]:
    for field in ("extra_overhead", "ignore_pending_groups"):
        is_on = getattr(scenario.faults, field) and scenario.reads(type(scenario.faults).model_fields[field])
        if is_on and scenario.duration is None:
            yield ("faults", field), "This fault can keep the autoscaler busy for ever. Give the scenario a duration."


def _applications(scenario: Scenario) -> Iterator[LocatedProblem]:
    position = {job.name: index for index, job in enumerate(scenario.jobs)}
    for jobs in scenario.applications():
        for field in SHARED_IN_APPLICATION:
            first, *others = [job for job in jobs if field != "gang" or job.gang is not None] or jobs[:1]
            for job in others:
                if getattr(job, field) != getattr(first, field):
                    message = f"This job and {first.name} are in one application. Give both the same {field}."
                    yield ("jobs", position[job.name], field), message


def _action_targets(scenario: Scenario) -> Iterator[LocatedProblem]:
    pools = {pool.name: pool for pool in scenario.pools}
    jobs = dict.fromkeys(job.name for job in scenario.jobs)
    listed = dict.fromkeys(node.name for pool in scenario.pools for node in pool.nodes)
    listed |= {"head": None} if scenario.has(Feature.NODES_ARE_PODS) else {}
    tree = scenario.queue_tree()
    for index, action in enumerate(scenario.actions):
        match action:
            case Cancel(job=job) if job not in jobs and (child := child_with_job(scenario, job)):
                yield ("actions", index, "job"), f"Job {job} runs in {child.name}. Move this to {child.path}.actions."
            case Cancel(job=job) if job not in jobs:
                yield ("actions", index, "job"), f"There is no job {quote(job)}. {suggest(job, jobs)}"
            case Scale(pool=pool) | NoCapacity(pool=pool) | NeverJoin(pool=pool) if pool not in pools:
                yield ("actions", index, "pool"), f"There is no pool {quote(pool)}. {suggest(pool, pools)}"
            case Scale() if not scenario.has(Feature.RESIZE_REFUSALS):  # Those come during the run.
                yield from _beyond_max(scenario, pools[action.pool], action.to, ("actions", index, "to"))
            case SetQueue(queue=queue) if queue not in tree:
                yield ("actions", index, "queue"), f"There is no queue {quote(queue)}. {suggest(queue, tree)}"
            case FailNode(node=node) | Interrupt(node=node) if node not in listed:
                pool, _, number = node.rpartition("-")
                if pool not in pools or not number.isdecimal():
                    example = f"{next(iter(pools), 'gpu')}-1"
                    message = f"{quote(node)} is not a node. Write a pool's name and a number, such as {example}."
                    yield ("actions", index, "node"), f"{message} {suggest(node, listed)}" if listed else message
