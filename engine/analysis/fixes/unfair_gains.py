"""A changed setting applies from 0s. These checks find gains from that which a real cluster would not give."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import takewhile

from ...notation.durations import ticks
from ...notation.quantities import units
from ...registry import Feature
from ...run import Run
from ...scenario.model.actions import NeverJoin, NoCapacity
from ...scenario.model.pool_machines import Machines
from ...scenario.model.scenario import Scenario
from ...simulation.causes import AtStart, Resized
from ...simulation.events import AskPlaced, AsksSubmitted, Event, NodeLaunched, NodeRemoved
from ...simulation.simulation import Simulation
from .candidates.system_part import chosen_fixes
from .pod_templates import with_new_templates
from .situation import NODES

Limit = tuple[str | None, str]
"""A pool (or None for the whole cluster), and a resource (or `NODES`)."""

_JUST_AFTER_THE_START = 1
"""The tick at which an import submits the pods that were pending."""
_SLACK = ticks(10)
"""A change may delay the autoscaler's pass that launches nodes for running work by about this much."""


class RunStart:
    """The beginning of the run that was asked about."""

    def __init__(self, run: Run) -> None:
        self._sizes = {launch.node: launch.machine.size for launch in _starting_nodes(run.events)}
        self._running = _already_running(run.scenario)
        self._pinned = _pinned(run)
        self._placements = list(_first_placements(run.events, self._running))

    def free_nodes(self, scenario: Scenario, events: Sequence[Event]) -> dict[str, int | None]:
        """The starting nodes of a changed run that this one lacks, and that a launch would not give at once.

        Each comes with the tick at which it would be ready if it were launched at 0s, or None if the cloud may fail it.
        """
        new = (each for each in _starting_nodes(events) if self._sizes.get(each.node) != each.machine.size)
        ready = {launch.node: _ready_if_launched(scenario, launch) for launch in new}
        return {node: time for node, time in ready.items() if time != 0}

    def launch_free_nodes(self, simulation: Simulation) -> None:
        """Makes those nodes boot like any others. Call it before the simulation's first step."""
        free, first = self.free_nodes(simulation.scenario, simulation.events), simulation.root.agenda.at(0)
        for node in [node for node in first.boots if node.name in free]:
            first.boots.remove(node)
            node.joins_at = free[node.name]
            if node.joins_at is not None:
                simulation.root.agenda.at(node.joins_at).boots.append(node)

    def replaces_pods_of_others(self, paths: Collection[str], waiting: Collection[str]) -> bool:
        """Whether the change is to the template of another job's pods that already run, which keep the old one."""
        return any(job in self._running and job not in waiting for job in with_new_templates(paths))

    def moves_running_work(self, run: Run, paths: Collection[str], *, is_for_nodes: bool) -> bool:
        """Whether a changed run gains by delaying asks that were already running, or by rearranging them."""
        if not self._placements:
            return False
        if not self._pinned <= _pinned(run):
            return True
        placements = list(_first_placements(run.events, self._running))
        in_time = self._placements[-1].time + _SLACK
        if not _counts(self._placements) <= _counts(each for each in placements if each.time <= in_time):
            return True
        placing = {field for part in chosen_fixes(run.scenario) for field in part.placement_settings}
        only_rearranges = is_for_nodes or any(path.rpartition(".")[2] in placing for path in paths)
        return only_rearranges and _layout(placements[: len(self._placements)]) != _layout(self._placements)


def _starting_nodes(events: Sequence[Event]) -> Iterator[NodeLaunched]:
    first = takewhile(lambda event: event.time == 0, events)
    return (each for each in first if isinstance(each, NodeLaunched) and isinstance(each.cause, AtStart) and each.pool)


def _ready_if_launched(scenario: Scenario, launch: NodeLaunched) -> int | None:
    faults = (each for each in scenario.actions if isinstance(each, NoCapacity | NeverJoin) and not each.at)
    if scenario.faults.no_capacity_chance or scenario.faults.never_join_chance:
        return None
    if any(fault.pool == launch.pool for fault in faults):
        return None
    return ticks(next(pool.boot_time for pool in scenario.pools if pool.name == launch.pool))


def _already_running(scenario: Scenario) -> set[str]:
    """If an import's pending pods arrive just after 0s, then every job that arrives at 0s was already running."""
    is_dump = any(ticks(job.at) == _JUST_AFTER_THE_START for job in scenario.jobs)
    return {job.name for job in scenario.jobs if not job.at and (is_dump or job.already_running or job.running_on)}


def _pinned(run: Run) -> Counter[tuple[str, str, Hashable]]:
    """By job, node and the node's machine: the pods that start where `running_on` says."""
    stated = {job.name: job.running_on for job in run.scenario.jobs if job.running_on}
    machines = {
        each.node: (each.machine.instance_type, each.machine.size.get("cpu"), each.machine.size.get("memory"))
        for each in _starting_nodes(run.events)
    }
    first = (each for each in takewhile(lambda event: event.time == 0, run.events) if isinstance(each, AskPlaced))
    placed = Counter((each.job, each.node) for each in first if each.node in stated.get(each.job, ()))
    return Counter(
        {(job, node, machines.get(node)): min(pods, stated[job][node]) for (job, node), pods in placed.items()}
    )


def _first_placements(events: Sequence[Event], jobs: Collection[str]) -> Iterator[AskPlaced]:
    """The placements of the asks that those jobs submitted at 0s."""
    asks: set[int] = set()
    for event in events if jobs else ():
        if isinstance(event, AsksSubmitted):
            if not (event.time or event.placeholder) and event.job in jobs:
                asks.update(event.asks)
        elif isinstance(event, AskPlaced) and event.ask in asks:
            yield event


def _counts(placements: Iterable[AskPlaced]) -> Counter[str]:
    return Counter(each.job for each in placements)


def _layout(placements: Iterable[AskPlaced]) -> list[tuple[str, list[str]]]:
    """Which jobs share a node of which pool, regardless of the nodes' numbers."""
    jobs_on: dict[str, list[str]] = {}
    for each in placements:
        jobs_on.setdefault(each.node, []).append(each.job)
    return sorted((node.rpartition("-")[0], sorted(jobs)) for node, jobs in jobs_on.items())


def over_limits(run: Run) -> Counter[Limit]:
    """How far the starting nodes and those added by hand, which no limit holds back, exceed each limit."""
    limits = _limits(run.scenario)
    used, over = Counter[Limit](), Counter[Limit]()
    sizes: dict[str, Counter[Limit]] = {}
    for event in run.events if limits else ():
        if isinstance(event, NodeLaunched) and event.pool is not None:
            size: dict[Limit, float] = {(event.pool, name): amount for name, amount in event.machine.size.items()}
            size |= {(event.pool, NODES): 1, (None, NODES): 1}
            sizes[event.node] = Counter({key: units(each) for key, each in size.items()})
            used.update(sizes[event.node])
            if isinstance(event.cause, AtStart | Resized):
                over |= Counter({key: used[key] - limits[key] for key in sizes[event.node] if key in limits})
        elif isinstance(event, NodeRemoved) and event.pool is not None:
            used.subtract(sizes.pop(event.node))
    return over


def _limits(scenario: Scenario) -> dict[Limit, int]:
    limits: dict[Limit, float] = {}
    if scenario.autoscaler.max_workers is not None and scenario.has(Feature.CLUSTER_MAX):
        limits[None, NODES] = scenario.autoscaler.max_workers
    for pool in scenario.pools:
        own = Machines.of(scenario.node_autoscaler).capacity_limits(pool)
        limits |= {(pool.name, name): amount for name, amount in own.items()}
        if pool.max is not None:
            limits[pool.name, NODES] = min(pool.max, own.get(NODES, pool.max))
    return {key: units(amount) for key, amount in limits.items()}
