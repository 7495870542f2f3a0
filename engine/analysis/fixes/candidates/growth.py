"""Candidates that add more nodes, or add them sooner."""

from collections.abc import Iterator
from functools import partial

from ....notation.fields import Section
from ....notation.phrases import counted
from ....registry import Feature, autoscalers, schedulers
from ....scenario.model.cluster import Pool
from ....scenario.model.pool_machines import Machines, machines
from ....simulation.events import NodeRemoved
from ....simulation.reasons.no_node import NodeBooting, PoolMax
from ...answers import Answer
from ..situation import MOST_ALIKE, MOST_POOLS, NODES, Situation, reasons
from .candidate import Candidate, Change, Settings, joined, lengthen, only, shorten, through
from .system_part import Aim, Fixes

IF_IT_BOOTS_FASTER = "if you can make its nodes boot faster"


def allow_more_nodes(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if situation.scenario.has(Feature.AUTOMATIC_SCALING):
        yield from raise_pool_max(situation, answer)
        yield from keep_warm(situation, answer)
    if situation.scenario.has(Feature.CLUSTER_MAX):
        yield from raise_cluster_max(situation, answer)


def raise_pool_max(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    at_max = [situation.pool(name) for reason in reasons(answer, PoolMax) for name, _ in reason.limits]
    for pool in (at_max or situation.pools(answer))[:MOST_ALIKE]:
        if pool.max is not None:
            values = range(pool.max + 1, max(pool.max, situation.size(pool.name)) + situation.nodes_wanted(pool) + 1)
            yield from through(f"pools[{pool.name}].max", values)


def raise_cluster_max(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if (most := situation.scenario.autoscaler.max_workers) is not None:
        more = max(map(situation.nodes_wanted, situation.pools(answer)), default=0)
        yield from through("autoscaler.max_workers", range(most + 1, max(most, situation.cluster_size) + more + 1))


def start_larger(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def raised(pool: Pool, more: int) -> Change:
        size = pool.initial_nodes + more
        return Change({f"pools[{pool.name}].initial": size} | _max_for(pool, size))

    for pool in situation.pools(answer):
        yield Candidate(partial(raised, pool), situation.nodes_wanted(pool))


def scale_up(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def scaled(pool: Pool, more: int) -> Change:
        by_hand, higher_max = resized(situation, pool, more), _max_for(pool, situation.size(pool.name) + more)
        return joined([by_hand, Change(higher_max)]) if higher_max else by_hand

    scenario = situation.scenario
    room = Fixes.of(scenario.node_autoscaler).most_workers(scenario) - situation.cluster_size
    for pool in situation.pools(answer):
        if (steps := int(min(situation.nodes_wanted(pool), room))) > 0:
            yield Candidate(partial(scaled, pool), steps)


def resized(situation: Situation, pool: Pool, more: int) -> Change:
    """A resize by hand at the moment that was asked about."""
    size = situation.size(pool.name)
    action = {"at": situation.clock, "do": "scale", "pool": pool.name, "to": size + more}
    words = f"scale pool {pool.name} from {size:,} to {counted(size + more, 'node')} at {situation.clock}"
    return Change(situation.with_action(action), words)


def _max_for(pool: Pool, size: int) -> dict[str, int]:
    return {f"pools[{pool.name}].max": size} if pool.max is not None and pool.max < size else {}


def higher_min(situation: Situation, pool: Pool, more: int) -> Change:
    scenario, size = situation.scenario, pool.min + more
    raised = Change({f"pools[{pool.name}].min": size}, remark="to keep nodes ready")
    return joined([raised, *Fixes.of(scenario.node_autoscaler).with_higher_min(scenario, pool, size)])


def idle_timers(situation: Situation) -> Iterator[tuple[str, float]]:
    """The path and the seconds of each setting in force that says how long an unneeded node is kept."""
    scenario = situation.scenario
    sections: dict[str, Section] = {"autoscaler": scenario.autoscaler}
    sections |= {f"pools[{pool.name}]": pool for pool in scenario.pools[:MOST_POOLS]}
    for path, section in sections.items():
        for field in Fixes.of(scenario.node_autoscaler).idle_timers:
            if isinstance(seconds := getattr(section, field, None), float | int) and situation.reads(section, field):
                yield f"{path}.{field}", seconds


def keep_nodes_longer(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """A node that is kept need not be launched again."""
    if any(isinstance(event, NodeRemoved) and event.time <= situation.time for event in situation.run.events):
        for path, seconds in idle_timers(situation):
            yield from lengthen(path, seconds, situation.run.duration)


def keep_warm(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    coming = [situation.pool(name) for reason in reasons(answer, NodeBooting) for name in reason.pools]
    for pool in (coming or situation.pools(answer))[:MOST_ALIKE]:
        most = situation.size(pool.name) + situation.nodes_wanted(pool)
        if (steps := min([most, *_most_nodes(situation, pool)]) - pool.min) > 0:
            yield Candidate(partial(higher_min, situation, pool), steps)


def boot_faster(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """The boot time is halved at most, since no machine boots at once."""
    for reason in reasons(answer, NodeBooting):
        for pool in map(situation.pool, reason.pools[:MOST_ALIKE]):
            path = f"pools[{pool.name}].boot_time"
            yield from shorten(path, pool.boot_time, pool.boot_time / 2, IF_IT_BOOTS_FASTER)


def _most_nodes(situation: Situation, pool: Pool) -> Iterator[int]:
    """How many of the pool's cheapest machine each of its limits allows."""
    if pool.max is not None:
        yield pool.max
    if limits := Machines.of(situation.scenario.node_autoscaler).capacity_limits(pool):
        size = {**machines(situation.scenario, pool)[0].size, NODES: 1}
        yield from (int(limit // size[name]) for name, limit in limits.items() if size.get(name))


def shorten_interval(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if situation.scenario.has(Feature.PASS_INTERVAL):
        yield from shorten("autoscaler.interval", situation.scenario.autoscaler.pass_interval, floor=1)


def switch_scaling_on(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Without an autoscaler, this picks the first that goes with the scheduler and scales the pools as they are."""
    scenario = situation.scenario
    yield from Aim.SWITCH_SCALING_ON(situation, answer)
    for kind, policy in () if scenario.has(Feature.AUTOSCALER) else autoscalers().items():
        is_usual = (policy.usual_scheduler or next(iter(schedulers()))) == scenario.scheduler_kind
        if is_usual and Feature.AUTOMATIC_SCALING in policy.has and Feature.MACHINE_CHOICE not in policy.has:
            yield only(Change({"autoscaler.kind": kind}, remark="to switch autoscaling on"))
            return


def raise_pool_priority(situation: Situation, also: Settings) -> Iterator[Candidate]:
    """Puts each pool first in turn. `also` are the settings that make the autoscaler go by priority."""
    for pool, others in situation.rival_pools():
        highest = max(other.priority for other in others)
        raised = {f"pools[{pool.name}].priority": highest + 1} if pool.priority <= highest else {}
        if settings := {**raised, **also}:
            yield only(Change(settings, remark=f"so that pool {pool.name} is scaled up first"))
