"""The checker must notice each kind of fault, or its silence elsewhere means nothing."""

import pytest

from engine import parse_scenario
from engine.simulation.causes import Cause
from engine.simulation.decisions import Place
from engine.simulation.invariants import BrokenInvariant, InvariantChecker
from engine.simulation.simulation import Simulation
from engine.simulation.state import Cluster
from engine.systems.yunikorn.policy import YuniKorn


class Overbooking(YuniKorn):
    def decide(self, now):
        return super().decide(now) or [Place(ask, self.node, Cause()) for ask in list(self._cohort_of)]

    def ask_placed(self, ask):
        self.node = ask.node
        super().ask_placed(ask)


class Doubling(YuniKorn):
    def decide(self, now):
        return list(super().decide(now)) * 2


class LosingReleases(YuniKorn):
    def ask_ended(self, ask):
        pass


@pytest.mark.parametrize(
    ("faulty", "complaint"),
    [(Overbooking, "over its capacity"), (Doubling, "was not pending"), (LosingReleases, "not the sum of its asks")],
)
def test_a_faulty_scheduler_is_caught(faulty, complaint):
    text = "{pools: [{name: n, resources: {cpu: 2}, initial: 1}], jobs: [{name: j, count: 3, runtime: 1s}]}"
    cluster = Cluster(parse_scenario(text))
    scheduler = faulty(cluster)
    with pytest.raises(BrokenInvariant, match=complaint):
        Simulation(cluster, scheduler, None, InvariantChecker(cluster, scheduler)).run()
