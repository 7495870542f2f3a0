"""Why no node has come for asks: the autoscaler's plan, corrected for the faults that it cannot see."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property

from ...notation.durations import TICKS_PER_SECOND, ticks
from ...simulation.children import Operator
from ...simulation.common_reasons import amounts_at, on_booting_nodes, pool_names
from ...simulation.policies import ManagedService
from ...simulation.reasons import JobReason, Reason
from ...simulation.reasons.layers import WorkersPending
from ...simulation.reasons.no_node import (
    CountsOn,
    DaemonSetPod,
    DemandLate,
    LaunchLimit,
    NextPass,
    NoCapacity,
    NodeBooting,
    NodeNotJoined,
    NoPoolFits,
    OverheadMisjudged,
    SeesRoom,
)
from ...simulation.reasons.pending import LackOfRoom, NeverFits, ShutOut
from ...simulation.state import JobState, MachinePool, Node, NodeState
from .answer import at_most
from .replay import ChildReplay, Replay


class NoNode:
    """For one moment. The autoscaler is asked once, for all jobs."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._cluster = replay.cluster
        self._off = replay.why_off()

    def of(self, pending: Sequence[JobReason]) -> Iterator[JobReason]:
        """`pending` says why some jobs' asks are pending."""
        never = _asks_with(NeverFits, pending)
        lacking = _asks_with(LackOfRoom, pending) - never
        yield from (JobReason(job, lacking.pop(job), DaemonSetPod()) for job in list(lacking) if job.is_daemon)
        planned = self._without_autoscaler(lacking, self._off) if self._off else self._with_autoscaler(lacking)
        yield from at_most(lacking, (each for job, held in planned for each in self._with_faults(job, held)))
        if not self._off:  # An ask that never fits may still be given nodes in vain.
            held = at_most(never, (each for job in never for each in self._with_faults(job, self._plan.get(job, []))))
            yield from (each for each in held if isinstance(each.reason, OverheadMisjudged | SeesRoom))

    def _with_autoscaler(self, lacking: Counter[JobState]) -> Iterator[tuple[JobState, list[JobReason]]]:
        hidden = _by_job(self._replay.scheduler.why_not_shown(lacking) if lacking else ())
        return ((job, [*self._plan.get(job, ()), *hidden.get(job, ())]) for job in lacking)

    def _without_autoscaler(
        self, lacking: Counter[JobState], off: Reason
    ) -> Iterator[tuple[JobState, list[JobReason]]]:
        service = self._replay.plane.node_autoscaler
        for job, asks in lacking.items():
            coming = self._on_booting_nodes.get(job, [])
            by_hand = service.why_not_by_hand(job) if isinstance(service, ManagedService) else ()
            rest = asks - sum(each.asks for each in coming)
            yield job, [*coming, *(JobReason(job, rest, reason) for reason in (off, *by_hand))]

    @cached_property
    def _plan(self) -> dict[JobState, list[JobReason]]:
        autoscaler, demand = self._replay.autoscaler, self._replay.plane.passes.demand()
        return _by_job(autoscaler.why_no_node(self._replay.now, demand) if autoscaler and demand else ())

    @cached_property
    def _on_booting_nodes(self) -> dict[JobState, list[JobReason]]:
        """Other jobs than those asked about take their share too."""
        replay = self._replay
        if not any(node.state is NodeState.BOOTING for node in self._cluster.nodes()):
            return {}
        lacking = _asks_with(LackOfRoom, replay.scheduler.why_pending(replay.pending))
        return {job: coming for job, coming, _ in on_booting_nodes(self._cluster, lacking.items())}

    def _with_faults(self, job: JobState, held: Iterable[JobReason]) -> Iterator[JobReason]:
        counted_on, others = [], []
        for each in held:
            if isinstance(each.reason, CountsOn):
                counted_on.append((each.asks, each.reason.nodes))
            else:
                others += [each._replace(reason=reason) for reason in self._underlying_reasons(job, each.reason)]
        yield from self._by_state_of_nodes(job, counted_on)
        yield from others

    def _underlying_reasons(self, job: JobState, reason: Reason) -> list[Reason]:
        match reason:
            case NextPass():
                pools = [pool for name in reason.pools for pool in self._cluster.offerings[name]]
                if pools and not any(pool in job.shape.pools for pool in pools):
                    return [self._misjudged(job, pools) or reason]
                return [self._refusal(reason.pools) or self._lateness(job) or reason]
            case LaunchLimit():
                return [*filter(None, [self._refusal((reason.pool,))]), reason]
            case NoPoolFits():
                return [self._misjudged(job, job.shape.pools) or reason]
        return [reason]

    def _refusal(self, pools: Sequence[str]) -> Reason | None:
        """If the cloud refused the latest launch, and that was in the latest pass."""
        since = self._replay.now - ticks(self._cluster.scenario.autoscaler.pass_interval)
        refused = {
            name: pool.refused_at
            for name in pools
            for pool in self._cluster.offerings[name]
            if pool.refused_at is not None and pool.refused_at > since
        }
        return NoCapacity(tuple(refused), max(refused.values()) / TICKS_PER_SECOND) if refused else None

    def _lateness(self, job: JobState) -> Reason | None:
        lag, passes = self._cluster.scenario.faults.demand_lag, self._replay.plane.passes
        if not lag:
            return None
        seen, shown = (
            sum(each.count for each in demand if each.job is job) for demand in (passes.delayed_demand, passes.demand())
        )
        return DemandLate(lag) if seen < shown else None

    def _misjudged(self, job: JobState, pools: Iterable[MachinePool]) -> Reason | None:
        for pool in pools:
            if differ := [at for at in job.shape.named if pool.capacity[at] != pool.expected[at]]:
                expected, real = (amounts_at(self._cluster, each, differ) for each in (pool.expected, pool.capacity))
                return OverheadMisjudged(pool.spec.name, expected, real)
        return None

    def _by_state_of_nodes(self, job: JobState, counted_on: list[tuple[int, tuple[Node, ...]]]) -> Iterator[JobReason]:
        """The asks are taken to be spread evenly over the nodes."""
        asks, nodes_of = Counter[str](), dict[str, dict[Node, None]]()
        for count, nodes in counted_on:
            for number, node in enumerate(nodes):
                useless = node.state is not NodeState.BOOTING or node.pool not in job.shape.pools
                kind = "useless" if useless else "never joins" if node.joins_at is None else "booting"
                asks[kind] += count * (number + 1) // len(nodes) - count * number // len(nodes)
                nodes_of.setdefault(kind, {})[node] = None
        if never_ready := list(nodes_of.get("never joins", ())):
            yield JobReason(job, asks["never joins"], self._not_joined(never_ready))
        if coming := list(nodes_of.get("booting", ())):
            yield JobReason(job, asks["booting"], NodeBooting(*booting(coming)))
        if useless_nodes := nodes_of.get("useless"):
            pools = [node.pool for node in useless_nodes]
            misjudged = self._misjudged(job, (pool for pool in pools if pool not in job.shape.pools))
            yield JobReason(job, asks["useless"], misjudged or SeesRoom(pool_names(pools), len(pools)))

    def _not_joined(self, nodes: Sequence[Node]) -> Reason:
        """Nobody names a time for a child cluster's node, which joins when its pod does."""
        if isinstance(self._replay, ChildReplay):
            return workers_pending(self._replay.operator, nodes)
        return NodeNotJoined(*never_joining(nodes))


class Progress(IntEnum):
    """How far a child cluster's booting node has come."""

    WITHOUT_POD, UNPLACED, STARTING, AWAITING_HEAD = range(4)


def progress_of(operator: Operator, node: Node) -> Progress:
    if not (pod := operator.pod_of(node)):
        return Progress.WITHOUT_POD
    if pod.node is None or pod.job.is_stuck:
        return Progress.UNPLACED
    return Progress.STARTING if pod.starting else Progress.AWAITING_HEAD


def workers_pending(operator: Operator, nodes: Sequence[Node]) -> WorkersPending:
    counts = Counter(progress_of(operator, node) for node in nodes)
    names, pools = tuple(node.name for node in nodes), pool_names(node.pool for node in nodes)
    return WorkersPending(names, pools, *(counts[each] for each in Progress))


def _asks_with(kind: type[Reason], held: Iterable[JobReason]) -> Counter[JobState]:
    """Placement rules are given beside the other reasons, so the same asks can come under several."""
    by_code, asks = Counter[tuple[JobState, str]](), Counter[JobState]()
    for job, count, reason in held:
        if isinstance(reason, kind):
            key = job, reason.code if isinstance(reason, ShutOut) else ""
            by_code[key] += count
            asks[job] = max(asks[job], by_code[key])
    return asks


def _by_job(held: Iterable[JobReason]) -> dict[JobState, list[JobReason]]:
    by_job: dict[JobState, list[JobReason]] = {}
    for each in held:
        by_job.setdefault(each.job, []).append(each)
    return by_job


def booting(nodes: Sequence[Node]) -> tuple[tuple[str, ...], int, float, float]:
    ready_at = [node.joins_at / TICKS_PER_SECOND for node in nodes if node.joins_at is not None]
    return pool_names(node.pool for node in nodes), len(nodes), min(ready_at), max(ready_at)


def never_joining(nodes: Sequence[Node]) -> tuple[tuple[str, ...], int, float]:
    launched_at = min(node.launched_at for node in nodes) / TICKS_PER_SECOND
    return pool_names(node.pool for node in nodes), len(nodes), launched_at
