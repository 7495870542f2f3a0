"""Packing pods onto new nodes. It gives what taking one pod at a time would, but works by kind and count."""

import heapq
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ....scenario.model.cluster import Pool
from ....simulation.causes import Cause
from ....simulation.state import Cluster, MachinePool
from ....simulation.vectors import Vector, minus
from ..causes import LimitsReached, NoTypeLeft
from .limits import Limits
from .node_claims import Claim, meets_min_values
from .pods import Pod


@dataclass(slots=True)
class Plan:
    sold_out: frozenset[MachinePool]
    remaining: dict[str, Vector]
    """What each pool's limits leave."""
    claims: list[Claim] = field(default_factory=list)


def ranked(pools: Iterable[Pool]) -> list[Pool]:
    """In the order in which a new node is sought from them."""
    return sorted(pools, key=lambda pool: (pool.weight or 0, pool.name), reverse=True)


class Planner:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        pools = ranked(cluster.scenario.pools)
        self._limits = {pool.name: Limits(pool, cluster.offerings[pool.name]) for pool in pools}
        # Consolidation asks the same questions at every poll.
        self._blank = lru_cache(256)(lambda options: Claim(options, cluster.space.zero))
        self._opening = lru_cache(4096)(self._open)

    def begin(self, nodes: Mapping[MachinePool, int], sold_out: Collection[MachinePool]) -> Plan:
        """`nodes` counts those that stay: nodes being deleted use up no limit."""
        return Plan(frozenset(sold_out), {pool: limits.remaining(nodes) for pool, limits in self._limits.items()})

    def within_limits(
        self, options: Sequence[MachinePool], nodes: Mapping[MachinePool, int], most: int
    ) -> tuple[tuple[MachinePool, ...], int]:
        """Of one pool's options, those of which its limits leave room for the most, and how many, up to `most`."""
        limits = self._limits[options[0].spec.name]
        room = {each: limits.room_for(each, limits.remaining(nodes), most) for each in options}
        count = max(room.values())
        return tuple(each for each in options if room[each] == count), count

    def add(self, plan: Plan, pod: Pod, count: int, most_claims: int) -> int:
        """Returns how many found no place."""
        count = _top_up(plan.claims, pod, count)
        for pool in self._limits:
            while count and len(plan.claims) < most_claims:
                blank, charge = self._opening(pool, pod, plan.remaining[pool], plan.sold_out)
                if not (taken := min(blank.room_for(pod), count)):
                    break
                plan.claims.append(blank.plus(pod, taken))
                plan.remaining[pool] = minus(plan.remaining[pool], charge)
                count -= taken
        return count

    def _open(self, pool: str, pod: Pod, remaining: Vector, sold_out: frozenset[MachinePool]) -> tuple[Claim, Vector]:
        """A new node, and its charge against the limits: that of the largest type open to its first pod."""
        limits = self._limits[pool]
        options = limits.within([each for each in self._suited(pool, pod) if each not in sold_out], remaining)
        return self._blank(options), limits.largest(options)

    def _suited(self, pool: str, pod: Pod) -> list[MachinePool]:
        return [each for each in pod.shape.expected_pools if each.spec.name == pool]

    def obstacle(self, plan: Plan, pod: Pod) -> Cause:
        """Why a pod gets no node, if the plan has none yet."""
        job = pod.job.spec.name
        if not pod.shape.expected_pools:
            return NoTypeLeft(job, "group" if pod.asks > 1 else "fit")
        suited = {pool: options for pool in self._limits if meets_min_values(options := self._suited(pool, pod))}
        if not suited:
            return NoTypeLeft(job, "min values")
        limits = [
            limit
            for pool, options in suited.items()
            if meets_min_values(on_sale := [each for each in options if each not in plan.sold_out])
            for limit in self._limits[pool].in_the_way(on_sale, plan.remaining[pool])
        ]
        return LimitsReached(job, tuple(limits)) if limits else NoTypeLeft(job, "sold out")


def _top_up(claims: list[Claim], pod: Pod, count: int) -> int:
    """Each pod goes to the planned node with the fewest pods that takes it. Returns how many are left."""
    room = {index: room for index, claim in enumerate(claims) if (room := claim.room_for(pod))}
    given = room
    if sum(room.values()) > count:
        given = dict.fromkeys(room, 0)
        emptiest = sorted((claims[index].count, index) for index in room)
        for _ in range(count):
            pods, index = heapq.heappop(emptiest)
            given[index] += 1
            if given[index] < room[index]:
                heapq.heappush(emptiest, (pods + 1, index))
    for index, taken in given.items():
        if taken:
            claims[index] = claims[index].plus(pod, taken)
    return count - sum(given.values())
