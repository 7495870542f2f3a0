"""Findings on nodes: money spent on idle ones, and ones that are removed only to be launched again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from ...notation.durations import ticks
from ...notation.phrases import counted, listed
from ...registry import Feature
from ...scenario.model.figures import FIGURES
from ...simulation.causes import AtStart, NodeFailed, Reclaimed, Resized
from ...simulation.events import AskEnded, NodeLaunched, NodeRemoved, Outcome
from ...simulation.ledger import TICKS_PER_HOUR
from ...simulation.reasons.layers import ByOperator
from ..figures import Measurements
from ..figures.node_costs import NodeCost
from ..wording import wording_for
from ..wording.phrases import were
from .finding import Finding, clock, share_of

_NOTABLE_IDLE_SHARE = 0.1
_SOON_SECONDS = 300
_BACK_OFF_SECONDS = 1800
"""An autoscaler may wait this long before it tries again after a node that never joined."""
_USELESS_ROUNDS = 2
_BUSY_ROUNDS = 3
_NOTABLE_RELAUNCH_SHARE = 0.25
_NOT_THE_AUTOSCALER = (AtStart, Resized, NodeFailed, Reclaimed, ByOperator)


def idle_nodes(measured: Measurements) -> Iterator[Finding]:
    """By cost, or by node-hours where no node has a price. The head node is idle by design, so it is left out."""
    nodes = measured.node_costs.nodes.values()
    workers = [node for node in nodes if node.launch.pool is not None]
    are_pods = measured.run.scenario.has(Feature.NODES_ARE_PODS)
    priced = any(node.price for node in workers)

    def worth(node: NodeCost, span: int) -> float:
        return span * node.price if priced else span / TICKS_PER_HOUR

    def spell(amount: float) -> str:
        return FIGURES["cost"].spell(amount) if priced else f"{FIGURES['node_hours'].spell(amount)} node-hours"

    by_pool, booting, unborn = defaultdict[str, float](float), 0.0, 0.0
    for node in workers:
        by_pool[str(node.launch.pool)] += worth(node, sum(end - start for start, end in node.idle))
        boot = worth(node, (node.settled_at if node.ready_at is None else node.ready_at) - node.launch.time)
        if are_pods:  # One that has not joined may have no pod, and so hold nothing.
            by_pool[str(node.launch.pool)], unborn = by_pool[str(node.launch.pool)] - boot, unborn + boot
        else:
            booting += boot
    idle, total = sum(by_pool.values()), sum(worth(node, node.ticks) for node in (nodes if priced else workers))
    total -= unborn
    if round(idle, 2) == 0 or idle < _NOTABLE_IDLE_SHARE * total:
        return
    pool = max(by_pool, key=by_pool.__getitem__)
    mostly_booting = booting > idle / 2
    time, most = _most_idle([node for node in workers if node.launch.pool == pool], booting=mostly_booting)
    parts = {"while they booted": booting, "while they were ready and empty": idle - booting}
    text = (
        f"That is {share_of(idle, total)} of the total {'cost' if priced else 'node-hours'}: "
        f"{listed(f'{spell(part)} {when}' for when, part in parts.items() if round(part, 3))}."
    )
    if by_pool[pool] < idle * 0.995:
        text += f" Pool {pool} accounts for {spell(by_pool[pool])} of it."
    if most:
        state = "booting" if mostly_booting else "empty"
        text += f" At {clock(time)}, {counted(most, 'node')} of pool {pool} {were(most)} {state}."
    title = f"{spell(idle)} {'was' if priced else 'were'} spent on nodes while they ran nothing"
    yield Finding("idle_cost", title, text, time, pool=pool, size=idle)


def _most_idle(nodes: list[NodeCost], *, booting: bool) -> tuple[int, int]:
    """When the most of them were booting, or else ready and empty, and how many."""
    steps = Counter[int]()
    for node in nodes:
        ready = node.settled_at if node.ready_at is None else node.ready_at
        for start, end in [(node.launch.time, ready)] if booting else node.idle:
            if end > (start := start if booting else max(start, ready)):
                steps[start] += 1
                steps[end] -= 1
    times = sorted(steps)
    levels = zip(times, accumulate(steps[time] for time in times), strict=True)
    return max(levels, key=lambda each: each[1], default=(nodes[0].launch.time, 0))


@dataclass
class _Turnover:
    """A pool's removals that a launch of the same machine soon followed."""

    launches: int = 0
    relaunched: list[NodeRemoved] = field(default_factory=list)
    rounds: int = 0
    """How often launching began again after fresh removals."""
    longest_gap: int = 0
    last_removal: int = -1
    longest_useless_chain: int = 0


def relaunch_loops(measured: Measurements) -> Iterator[Finding]:
    """Either the same useless node comes and goes, or many of a pool's launches replace a node just removed."""
    if sum(pool.terminated for pool in measured.ledger.pools.values()) < _USELESS_ROUNDS:
        return
    useful = {  # A child cluster deletes the pods that have done their work.
        event.node
        for event in measured.run.events
        if isinstance(event, AskEnded)
        if event.outcome is (Outcome.CANCELLED if measured.ledger.jobs[event.job].holds_work else Outcome.COMPLETED)
    }
    for name, pool in sorted(_turnovers(measured, useful).items(), key=lambda each: -len(each[1].relaunched)):
        churning = pool.rounds >= _BUSY_ROUNDS and len(pool.relaunched) >= _NOTABLE_RELAUNCH_SHARE * pool.launches
        if not churning and pool.longest_useless_chain < _USELESS_ROUNDS:
            continue
        wasted_nodes = sum(removal.node not in useful for removal in pool.relaunched)
        commonest = Counter(type(removal.cause) for removal in pool.relaunched).most_common(1)[0][0]
        typical = next(removal for removal in pool.relaunched if type(removal.cause) is commonest)
        words = wording_for(measured.run.scenario)
        wasted = f" No {words.noun} ever finished on {wasted_nodes:,} of the removed nodes." if wasted_nodes else ""
        gap = f"within {clock(pool.longest_gap)} of" if pool.longest_gap else "at the same moment as"
        yield Finding(
            "relaunch_loop",
            f"Pool {name} removed nodes and launched them again, {counted(pool.rounds, 'time')}",
            f"{len(pool.relaunched):,} of its {pool.launches:,} launches came {gap} the removal of a node of the same "
            f"type.{wasted} For example, {typical.node} was removed at {clock(typical.time)}, because "
            f"{words.describe(typical.cause)}.",
            typical.time,
            pool=name,
            size=len(pool.relaunched),
        )


def _turnovers(measured: Measurements, useful: set[str | None]) -> dict[str, _Turnover]:
    pools = defaultdict[str, _Turnover](_Turnover)
    removed = defaultdict[tuple[str, str, bool], list[NodeRemoved]](list)
    chains = Counter[str]()
    for event in measured.run.events:
        if not isinstance(event, NodeLaunched | NodeRemoved) or isinstance(event.cause, _NOT_THE_AUTOSCALER):
            continue
        machine, pool = measured.node_costs.nodes[event.node].launch.machine, pools[str(event.pool)]
        recent = removed[str(event.pool), machine.instance_type, machine.spot]
        if isinstance(event, NodeRemoved):
            recent.append(event)
            continue
        pool.launches += 1
        joined = recent and measured.node_costs.nodes[recent[-1].node].ready_at is not None
        if recent and event.time - recent[-1].time <= ticks(_SOON_SECONDS if joined else _BACK_OFF_SECONDS):
            removal = recent.pop()
            pool.relaunched.append(removal)
            pool.longest_gap = max(pool.longest_gap, event.time - removal.time)
            if removal.time > pool.last_removal:
                pool.rounds += 1
                pool.last_removal = removal.time
            if removal.node not in useful:
                chains[event.node] = chains[removal.node] + 1
                pool.longest_useless_chain = max(pool.longest_useless_chain, chains[event.node])
    return pools
