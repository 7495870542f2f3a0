"""The cloud behind the pools: whether it has a machine, how long that takes to boot, and when it wants it back."""

import random
from collections import Counter

from ..notation.durations import ticks
from ..notation.limits import MAX_SECONDS
from ..scenario.model.actions import NeverJoin, NoCapacity
from ..scenario.model.scenario import Scenario
from .random_streams import generator, lognormal
from .state import MachinePool

INTERRUPTION_NOTICE_SECONDS = 120


class Cloud:
    def __init__(self, scenario: Scenario) -> None:
        self._faults = scenario.faults
        self._seed = scenario.seed
        self._generators: dict[tuple[str, str], random.Random] = {}
        self._shortages: list[NoCapacity] = []
        self._duds = Counter[str]()

    def _draws(self, fault: str, pool: MachinePool) -> random.Random:
        key = (fault, pool.spec.name)
        if key not in self._generators:
            self._generators[key] = generator(self._seed, *key)
        return self._generators[key]

    def run_short(self, action: NoCapacity) -> None:
        self._shortages.append(action)

    def spoil_launches(self, action: NeverJoin) -> None:
        self._duds[action.pool] += action.count

    def has_machines(self, pool: MachinePool, now: int) -> bool:
        machine = pool.machine
        for shortage in self._shortages:
            if (
                shortage.pool == pool.spec.name
                and now < ticks(shortage.at + shortage.lasts)
                and machine.instance_type in (shortage.instance_types or [machine.instance_type])
                and (machine.spot or not shortage.spot_only)
            ):
                return False
        chance = self._faults.no_capacity_chance
        return not (chance and self._draws("no capacity", pool).random() < chance)

    def boot_time(self, pool: MachinePool) -> int | None:
        """None for a node that never joins."""
        seconds, chance = pool.spec.boot_time, self._faults.never_join_chance
        if seconds and (spread := self._faults.boot_time_spread):
            seconds = lognormal(self._draws("boot time", pool), seconds, spread * seconds)
        if chance and self._draws("never join", pool).random() < chance:
            return None
        if self._duds[pool.spec.name]:
            self._duds[pool.spec.name] -= 1
            return None
        return ticks(seconds)

    def time_to_interruption(self, pool: MachinePool) -> int | None:
        if not (pool.machine.spot and self._faults.spot_lifetime):
            return None
        return ticks(min(self._draws("spot", pool).expovariate(1 / self._faults.spot_lifetime), MAX_SECONDS))
