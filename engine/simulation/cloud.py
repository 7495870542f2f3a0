"""The cloud as a provider of nodes: whether it has a machine, how long that takes to boot, and when it is reclaimed."""

from collections import Counter
from functools import cache, partial

from ..notation.durations import ticks
from ..notation.limits import MAX_SECONDS
from ..scenario.model.actions import NeverJoin, NoCapacity
from .causes import Cause, WillNotJoin
from .events import Noted
from .nodes import NodeLifecycle
from .random_streams import generator, lognormal
from .state import MachinePool, Node


class Cloud:
    def __init__(self, nodes: NodeLifecycle) -> None:
        self._nodes = nodes
        self._faults = nodes.cluster.scenario.faults
        self._generator = cache(partial(generator, nodes.cluster.scenario.seed))
        """One for each fault and pool."""
        self._shortages: list[NoCapacity] = []
        self._will_not_join = Counter[str]()
        """How many of each pool's next launches fail."""

    def inject_fault(self, action: NoCapacity | NeverJoin) -> None:
        if isinstance(action, NoCapacity):
            self._shortages.append(action)
        else:
            self._will_not_join[action.pool] += action.count

    def has_capacity(self, pool: MachinePool, now: int) -> bool:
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
        return not (chance and self._generator("no capacity", pool.spec.name).random() < chance)

    def provision(self, node: Node, *, is_initial: bool) -> None:
        pool, now = node.pool, node.launched_at
        if pool.machine.spot and (mean := self._faults.spot_lifetime):
            lifetime = min(self._generator("spot", pool.spec.name).expovariate(1 / mean), MAX_SECONDS)
            self._nodes.agenda.at(now + ticks(lifetime)).calls.append(partial(self._nodes.interrupt, node))
        if (boot_time := 0 if is_initial else self._boot_time(pool)) is None:
            self._nodes.log.record(Noted(now, WillNotJoin(pool.spec.name, 1)))
        else:
            self._nodes.boot_at(node, now + boot_time)

    def release(self, node: Node, cause: Cause) -> None:
        """The bill is read from the log, so the cloud keeps no record of its machines."""

    def _boot_time(self, pool: MachinePool) -> int | None:
        """None for a node that never joins."""
        name, seconds, chance = pool.spec.name, pool.spec.boot_time, self._faults.never_join_chance
        if seconds and (spread := self._faults.boot_time_spread):
            seconds = lognormal(self._generator("boot time", name), seconds, spread * seconds)
        if chance and self._generator("never join", name).random() < chance:
            return None
        if self._will_not_join[name]:
            self._will_not_join[name] -= 1
            return None
        return ticks(seconds)
