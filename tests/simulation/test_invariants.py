"""The checker must notice each kind of mistake, or its silence elsewhere means nothing."""

import pytest

from engine import parse_scenario
from engine.simulation.causes import Cause
from engine.simulation.cluster import Cluster
from engine.simulation.decisions import Place
from engine.simulation.invariants import BrokenInvariant, InvariantChecker
from engine.simulation.simulation import Simulation
from engine.systems.yunikorn.policy import Preemptor, SchedulerCache, YuniKorn


class Overbooking(YuniKorn):
    def decide(self, now):
        cache = self.listener
        return super().decide(now) or [Place(ask, next(cache.cluster.nodes()), Cause()) for ask in cache.group_of]


class Doubling(YuniKorn):
    def decide(self, now):
        return list(super().decide(now)) * 2


class LosingReleases(SchedulerCache):
    def ask_ended(self, ask):
        pass


@pytest.mark.parametrize(
    ("scheduler_type", "cache", "complaint"),
    [
        (Overbooking, SchedulerCache, "over its capacity"),
        (Doubling, SchedulerCache, "was not pending"),
        (YuniKorn, LosingReleases, "not the sum of its asks"),
    ],
)
def test_a_broken_scheduler_is_caught(scheduler_type, cache, complaint):
    text = "{pools: [{name: n, resources: {cpu: 2}, initial: 1}], jobs: [{name: j, count: 3, runtime: 1s}]}"
    cluster = Cluster(parse_scenario(text))
    scheduler = scheduler_type(cache(cluster), Preemptor)
    with pytest.raises(BrokenInvariant, match=complaint):
        Simulation(cluster, scheduler, None, InvariantChecker(cluster, scheduler)).run()
