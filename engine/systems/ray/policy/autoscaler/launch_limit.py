"""The launch limit of v1 and 1.3, which bounds each pool's booting nodes. What it holds back is forgotten."""

from collections import Counter
from collections.abc import Mapping

from .....simulation.causes import Cause
from .....simulation.cluster import Cluster
from .....simulation.decisions import Launch
from .....simulation.state import MachinePool, Node, NodeState
from ...causes import HeldByBootingLimit, SpeedReadAs, WithinLimit
from ...settings import RaySettings
from .launch_obstacles import Obstacles

ALWAYS_ALLOWED = 5
"""Ray's `AUTOSCALER_UPSCALING_INITIAL_NUM_NODES`."""
_LEAST_TARGET = 0.001


def effective_speed(settings: RaySettings) -> float:
    """Ray tests each setting for truth, so it reads 0 as not set."""
    if settings.upscaling_speed:
        return settings.upscaling_speed
    target = settings.target_utilization_fraction
    return 1 / max(target, _LEAST_TARGET) - 1 if target else 1.0


class LaunchLimit:
    def __init__(self, cluster: Cluster, least_running: int) -> None:
        settings = RaySettings.of(cluster.scenario.autoscaler)
        self._pools = cluster.pools
        self._least_running = least_running
        self._speed = effective_speed(settings)
        given, target = settings.upscaling_speed, settings.target_utilization_fraction or None
        self._unexpected_speed = (
            SpeedReadAs(given, self._speed, target) if given == 0 or (target and not given) else None
        )

    def apply(
        self,
        wanted: Mapping[MachinePool, Counter[Cause]],
        exempt: Counter[MachinePool],
        nodes: list[Node],
        obstacles: Obstacles,
    ) -> list[Launch]:
        """A pool launches what the limit allows or its exempt nodes, whichever is more."""
        if self._unexpected_speed:
            obstacles[SpeedReadAs] = self._unexpected_speed
        launches = []
        for pool in (pool for pool in self._pools.values() if pool in wanted):
            states = [node.state for node in nodes if node.pool is pool]
            booting, running = states.count(NodeState.BOOTING), states.count(NodeState.READY)
            limit = max(ALWAYS_ALLOWED, int(self._speed * max(running, self._least_running)))
            spare = min(wanted[pool].total(), max(limit - booting, exempt[pool]))
            if held := wanted[pool].total() - spare:
                cause = HeldByBootingLimit(pool.spec.name, held, limit, ALWAYS_ALLOWED, self._speed, running)
                obstacles["held", pool] = cause
            beyond = spare > limit - booting
            for reason, count in wanted[pool].items():
                if count := min(count, spare):
                    spare -= count
                    shown = limit if held or beyond else None
                    launches.append(Launch(pool, count, WithinLimit(reason, shown, booting, beyond)))
        return launches
