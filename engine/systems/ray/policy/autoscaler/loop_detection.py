"""Lets a run with no duration settle where Ray would remove nodes and launch them again for ever."""

from collections import Counter
from collections.abc import Sequence

from .....simulation.cluster import Cluster
from .....simulation.decisions import Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.state import MachinePool
from ...causes import RelaunchLoopLeftOut
from .standard_pass import PassState

ROUNDS = 3


class LoopDetector:
    """A round is a launch in a pool, and the removal of a node launched then or since. New work resets the count."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._jobs = [cluster.jobs[job.name] for job in cluster.scenario.jobs]
        self._work: object = None
        self._demands_seen: set[object] = set()
        self._round_began: dict[MachinePool, int] = {}
        self._rounds = Counter[MachinePool]()

    def filter_launches(self, state: PassState, removals: list[Terminate], launches: list[Launch]) -> list[Launch]:
        if self._cluster.scenario.duration is not None or not (removals or launches):
            return launches
        if self._is_new(state.demand):
            self._round_began.clear()
            self._rounds.clear()
        for node in (removal.node for removal in removals):
            if node.launched_at >= self._round_began.get(node.pool, state.now + 1):
                del self._round_began[node.pool]
                self._rounds[node.pool] += 1
        for pool in (launch.pool for launch in launches):
            if self._rounds[pool] < ROUNDS:
                self._round_began.setdefault(pool, state.now)
            else:
                state.obstacles["loop", pool] = RelaunchLoopLeftOut(pool.spec.name, ROUNDS)
        return [launch for launch in launches if self._rounds[launch.pool] < ROUNDS]

    def _is_new(self, demand: Sequence[Demand]) -> bool:
        """An ask that loses its node and starts again is not new, and nor is a demand that comes round again."""
        work = ([len(job.asks) for job in self._jobs], self._cluster.standing_request)
        if work != self._work:
            self._work = work
            self._demands_seen.clear()
        known = len(self._demands_seen)
        self._demands_seen.add(tuple((each.job, each.count) for each in demand))
        return len(self._demands_seen) > known
