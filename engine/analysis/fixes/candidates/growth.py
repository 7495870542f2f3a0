"""Levers that bring more nodes, or bring them sooner."""

from collections.abc import Iterator
from functools import partial

from ....notation.durations import format_duration
from ....notation.phrases import counted
from ....notation.quantities import format_quantity, units, whole
from ....scenario.editing.paths import path_within
from ....scenario.model.actions import Scale
from ....scenario.model.cluster import Pool
from ....scenario.model.pool_machines import machines
from ....simulation.events import NodeRemoved
from ....simulation.reasons.no_node import NodeBooting, PoolMax
from ....systems.karpenter.reasons import BootTooSlow
from ....systems.karpenter.settings import NODES
from ....systems.ray.policy.autoscaler.v1_0 import DEFAULT_TARGET
from ....systems.ray.reasons import UpscalingLimit
from ....systems.vertex.pools import node_ceiling
from ...answers import Answer
from ..situation import MOST_ALIKE, Situation, reasons
from .candidate import Candidate, Change, change, joined, lengthen, only, shorten, switch, through

_IF_FASTER = "if you can make it boot faster"
_SHARES = [tenths / 10 for tenths in range(1, 11)]
_SPEEDS = (0.5, 1, 2, 3, 5, 10, 20, 50, 100, 1000)


def raise_pool_max(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    at_max = [situation.pool(name) for reason in reasons(answer, PoolMax) for name, _ in reason.limits]
    for pool in (at_max or situation.pools(answer))[:MOST_ALIKE]:
        if pool.max is not None:
            values = range(pool.max + 1, max(pool.max, situation.size(pool.name)) + situation.nodes_wanted(pool) + 1)
            yield from through(f"pools[{pool.name}].max", values)


def raise_cluster_max(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if (most := situation.scenario.autoscaler.max_workers) is not None:
        size = sum(situation.size(pool.name) for pool in situation.scenario.pools)
        more = max(map(situation.nodes_wanted, situation.pools(answer)), default=0)
        yield from through("autoscaler.max_workers", range(most + 1, max(most, size) + more + 1))


def raise_pool_limits(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Karpenter's. Each stop adds the smallest machine that the pool may buy."""

    def raised(pool: Pool, steps: dict[str, int], step: int) -> Change:
        amounts = {name: whole(units(pool.limits[name]) + step * size) for name, size in steps.items()}
        path = f"pools[{pool.name}].limits"
        return change({path_within(path, name): format_quantity(amount, name) for name, amount in amounts.items()})

    for pool in situation.pools(answer):
        offers = [{**each.size, NODES: 1} for each in machines(situation.scenario, pool)]
        sizes = {name: [units(each[name]) for each in offers if each.get(name)] for name in pool.limits}
        for names in dict.fromkeys([*((name,) for name in sizes if sizes[name]), tuple(filter(sizes.get, sizes))]):
            if names:
                ratio = max(max(sizes[name]) // min(sizes[name]) for name in names)
                steps = {name: min(sizes[name]) for name in names}
                yield Candidate(partial(raised, pool, steps), ratio * situation.nodes_wanted(pool))


def start_larger(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def raised(pool: Pool, more: int) -> Change:
        size = pool.initial_nodes + more
        return change({f"pools[{pool.name}].initial": size} | _max_for(pool, size))

    for pool in situation.pools(answer):
        yield Candidate(partial(raised, pool), situation.nodes_wanted(pool))


def scale_up_by_hand(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def scaled(pool: Pool, more: int) -> Change:
        size = situation.size(pool.name) + more
        action, room = {"at": situation.clock, "do": "scale", "pool": pool.name, "to": size}, _max_for(pool, size)
        words = f"scale pool {pool.name} from {size - more:,} to {counted(size, 'node')} at {situation.clock}"
        by_hand = Change(situation.with_action(action), words)
        return joined([by_hand, change(room)]) if room else by_hand

    ceiling = node_ceiling(situation.scenario) if situation.scenario.autoscaler.kind == "vertex" else None
    nodes = 1 + sum(situation.size(pool.name) for pool in situation.scenario.pools)
    for pool in situation.pools(answer):
        wanted = situation.nodes_wanted(pool)
        if (steps := wanted if ceiling is None else min(wanted, ceiling - nodes)) > 0:
            yield Candidate(partial(scaled, pool), steps)


def _max_for(pool: Pool, size: int) -> dict[str, int]:
    return {f"pools[{pool.name}].max": size} if pool.max is not None and pool.max < size else {}


def warmer(situation: Situation, pool: Pool, more: int) -> Change:
    """A min would also give nodes at 0s, so the starting size is kept and the autoscaler has to launch them."""
    autoscaler, path, size = situation.scenario.autoscaler, f"pools[{pool.name}]", pool.min + more
    parts = [change({f"{path}.min": size}, "to keep nodes ready")]
    if autoscaler.kind == "vertex":  # It takes no pool that starts below its min.
        if pool.initial is not None and pool.initial < size:
            parts.append(change({f"{path}.initial": size}))
    elif pool.initial is None:
        parts.append(change({f"{path}.initial": pool.min}))
    if situation.reads(autoscaler, "enforce_node_group_min_size") and not autoscaler.enforce_node_group_min_size:
        parts.append(change({"autoscaler.enforce_node_group_min_size": True}))
    return joined(parts)


def keep_nodes_longer(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """A node that is still there need not be launched again."""
    if any(isinstance(event, NodeRemoved) and event.time <= situation.time for event in situation.run.events):
        for path, seconds in situation.timers():
            yield from lengthen(path, seconds, situation.run.duration)


def keep_warm(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    coming = [situation.pool(name) for reason in reasons(answer, NodeBooting) for name in reason.pools]
    for pool in (coming or situation.pools(answer))[:MOST_ALIKE]:
        most = situation.size(pool.name) + situation.nodes_wanted(pool)
        if (steps := min([most, *_most_nodes(situation, pool)]) - pool.min) > 0:
            yield Candidate(partial(warmer, situation, pool), steps)


def _most_nodes(situation: Situation, pool: Pool) -> Iterator[int]:
    """Of its cheapest machine, by each limit that the pool has."""
    if pool.max is not None:
        yield pool.max
    if situation.reads(pool, "limits"):
        size = {**machines(situation.scenario, pool)[0].size, NODES: 1}
        yield from (int(limit // size[name]) for name, limit in pool.limits.items() if size.get(name))


def boot_faster(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """To half at most, since no machine boots at once."""
    for reason in reasons(answer, NodeBooting):
        for pool in map(situation.pool, reason.pools[:MOST_ALIKE]):
            path = f"pools[{pool.name}].boot_time"
            yield from shorten(path, pool.boot_time, pool.boot_time / 2, _IF_FASTER)


def launch_faster(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler
    if autoscaler.kind == "cluster-autoscaler":
        most, more = (
            autoscaler.max_nodes_per_scaleup,
            max(map(situation.nodes_wanted, situation.pools(answer)), default=0),
        )
        yield from through("autoscaler.max_nodes_per_scaleup", range(most + 1, most + more + 1))
    elif autoscaler.kind == "ray" and autoscaler.version != "1.0":
        speed = next((reason.speed for reason in reasons(answer, UpscalingLimit)), autoscaler.upscaling_speed or 0)
        yield from through("autoscaler.upscaling_speed", [each for each in _SPEEDS if each > speed])


def move_load_target(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Ray 1.0 keeps more nodes for a lower target, and fewer for a higher."""
    if "ray:1.0" in situation.scenario.systems():
        now = situation.scenario.autoscaler.target_utilization_fraction or DEFAULT_TARGET
        lower, higher = [share for share in _SHARES[::-1] if share < now], [share for share in _SHARES if share > now]
        yield from through("autoscaler.target_utilization_fraction", higher if answer.nodes else lower)


def lift_ceiling(situation: Situation, _: Answer) -> Iterator[Candidate]:
    return switch("autoscaler.vpc_peering", situation.scenario.autoscaler.vpc_peering, False, "to lift the ceiling")


def look_sooner(situation: Situation, _: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler
    if autoscaler.kind == "karpenter":
        yield from shorten("autoscaler.batch_idle", autoscaler.batch_idle, floor=1)
        yield from shorten("autoscaler.batch_max", autoscaler.batch_max, floor=1)
    elif autoscaler.kind != "vertex":
        yield from shorten("autoscaler.interval", autoscaler.pass_interval, floor=1)


def give_up_sooner(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """Not before a healthy node has booted."""
    if (autoscaler := situation.scenario.autoscaler).kind == "cluster-autoscaler":
        longest = max(pool.boot_time for pool in situation.scenario.pools)
        yield from shorten("autoscaler.max_node_provision_time", autoscaler.max_node_provision_time, 2 * longest + 1)


def switch_autoscaler_on(situation: Situation, _: Answer) -> Iterator[Candidate]:
    scenario = situation.scenario
    if scenario.autoscaler.kind == "none":
        kind = "ray" if scenario.scheduler_kind == "ray" else "cluster-autoscaler"
        yield from switch("autoscaler.kind", "none", kind, "to switch autoscaling on")
    elif not situation.scenario.autoscaler.scales:  # Vertex AI wants a max on every pool, above its min.
        largest = {pool.name: pool.initial_nodes for pool in scenario.pools if pool.max is None}
        for action in scenario.actions:
            if isinstance(action, Scale) and action.pool in largest:
                largest[action.pool] = max(largest[action.pool], action.to)
        maxes = {f"pools[{name}].max": max(size, situation.pool(name).min + 1) for name, size in largest.items()}
        yield only(change({"autoscaler.mode": "auto", **maxes}))


def count_as_needed(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Cluster Autoscaler adds no node for pods below its cutoff."""
    cutoff = situation.scenario.autoscaler.expendable_pods_priority_cutoff
    for job in situation.waiting(answer):
        if job.priority < cutoff:
            yield only(change({f"jobs[{job.name}].priority": cutoff}))


def count_all_as_needed(situation: Situation, _: Answer) -> Iterator[Candidate]:
    lowest = min(job.priority for job in situation.scenario.jobs)
    if lowest < situation.scenario.autoscaler.expendable_pods_priority_cutoff:
        yield only(change({"autoscaler.expendable_pods_priority_cutoff": lowest}))


def wait_longer_for_nodes(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    allowed = situation.scenario.autoscaler.max_node_provision_time
    longest = max(allowed, *(pool.boot_time for pool in situation.pools(answer)))
    minutes = range(int(allowed // 60) + 1, int(3 * longest // 60) + 2)
    yield from through("autoscaler.max_node_provision_time", [format_duration(60 * each) for each in minutes])


def boot_in_time(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, BootTooSlow):
        yield from shorten(f"pools[{reason.pool}].boot_time", reason.allowed, reason.allowed / 2, _IF_FASTER)
