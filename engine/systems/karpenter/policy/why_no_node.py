"""Why Karpenter has added no node, from a batch packed on trial."""

from collections import Counter
from collections.abc import Iterator

from ....notation.durations import TICKS_PER_SECOND
from ....simulation.common_reasons import pool_names
from ....simulation.reasons import Held, Reason
from ....simulation.reasons.no_node import CountsOn, NextPass, NoCapacity, NoPoolFits, PoolMax
from ....simulation.state import Cluster, Node, NodeState
from ..causes import LimitsReached, NoTypeLeft
from ..reasons import BootTooSlow, PoolLimits, TooFewTypes
from ..settings import NODES, REGISTRATION_SECONDS
from .forceful_disruption import Lifetimes
from .node_claim_planning import Plan
from .offerings import launch_order
from .packing import Packer, Seat
from .pods import Pod
from .snapshot import View


def why_no_node(cluster: Cluster, packer: Packer, lifetimes: Lifetimes, view: View) -> Iterator[Held]:
    packing = packer.pack(view)
    seats, left, counts = list(packing.seats), Counter(dict(view.pending)), Counter(view.counts)
    while True:
        for seat in packing.seats:
            left[seat.pod] -= seat.pods
        if not (packing.plan.claims and +left):
            break
        # Limits are charged high within a pass, so only later ones show what is in the way.
        counts.update(launch_order(claim.options)[0] for claim in packing.plan.claims)
        packing = packer.pack_onto_new_nodes(+left, counts, view.sold_out)
        seats += packing.seats
    for seat in seats:
        yield Held(seat.pod.job, seat.pods * seat.pod.asks, _awaited(cluster, lifetimes, seat))
    for pod, count in (+left).items():
        yield from (Held(pod.job, count * pod.asks, each) for each in _obstacles(cluster, packer, packing.plan, pod))


def _awaited(cluster: Cluster, lifetimes: Lifetimes, seat: Seat) -> Reason:
    place = seat.place
    pool = place.pool.spec.name if isinstance(place, Node) else place
    if lifetimes.boots_too_slowly(pool) and not (isinstance(place, Node) and place.state is NodeState.READY):
        return BootTooSlow(pool, cluster.pools[pool].spec.boot_time, REGISTRATION_SECONDS)
    return CountsOn((place,)) if isinstance(place, Node) else NextPass((place,))


def _obstacles(cluster: Cluster, packer: Packer, plan: Plan, pod: Pod) -> Iterator[Reason]:
    match packer.planner.obstacle(plan, pod):
        case LimitsReached(limits=limits):
            by_max = [
                each for each in limits if (each.resource, each.limit) == (NODES, cluster.pools[each.pool].spec.max)
            ]
            if by_max:
                yield PoolMax(tuple((each.pool, int(each.limit)) for each in by_max))
            if others := tuple(each for each in limits if each not in by_max):
                yield PoolLimits(others)
        case NoTypeLeft(why="min values"):
            yield TooFewTypes()
        case NoTypeLeft(why="fit" | "group"):
            yield NoPoolFits()
    if refused := [each for each in pod.shape.expected_pools if each in plan.sold_out]:
        yield NoCapacity(pool_names(refused), max(each.refused_at or 0 for each in refused) / TICKS_PER_SECOND)
