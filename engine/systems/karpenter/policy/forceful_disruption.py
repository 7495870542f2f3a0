"""The ends that no budget holds back: a node never registers, expires, or is taken back by the cloud."""

from collections import Counter

from ....notation.durations import ticks
from ....simulation.causes import Cause
from ....simulation.decisions import Decision, Note
from ....simulation.state import Cluster, Node
from ..causes import BootsTooSlowly, Expired, Interrupted, NeverRegistered
from ..settings import REGISTRATION_SECONDS
from .snapshot import BOOTING
from .timers import earliest

_REGISTRATION_TICKS = ticks(REGISTRATION_SECONDS)
_HOPELESS_ROUNDS = 3


class Lifetimes:
    def __init__(self, cluster: Cluster) -> None:
        scenario = cluster.scenario
        self._hears_notices = scenario.autoscaler.interruption_queue
        self._must_settle = scenario.duration is None
        self._lives = {
            pool.name: ticks(pool.expire_after) for pool in scenario.pools if not isinstance(pool.expire_after, str)
        }
        self._too_slow = {
            pool.name: pool.boot_time
            for pool in scenario.pools
            if pool.boot_time > REGISTRATION_SECONDS and not scenario.faults.boot_time_spread
        }
        self._lost_rounds = Counter[str]()
        self._booting: list[Node] = []
        self.next_expiry: int | None = None

    def ended(self, nodes: list[Node], now: int) -> dict[Node, Cause]:
        ended: dict[Node, Cause] = {}
        self._booting, expiries = [], []
        for node in nodes:
            if (life := self._lives.get(node.pool.spec.name)) is not None:
                if node.launched_at + life > now:
                    expiries.append(node.launched_at + life)
                else:
                    ended[node] = Expired(float(node.pool.spec.expire_after))
            if node.state is BOOTING:
                self._booting.append(node)
                if node.launched_at + _REGISTRATION_TICKS <= now:
                    ended[node] = NeverRegistered(REGISTRATION_SECONDS)
            if node.reclaimed_at is not None and self._hears_notices:
                ended[node] = Interrupted()
        self.next_expiry = min(expiries, default=None)
        return ended

    def count_losses(self, ended: dict[Node, Cause]) -> list[Decision]:
        """The real Karpenter buys nodes that cannot boot in time for ever. A run with no duration has to end."""
        if not ended:
            return []
        lost = dict.fromkeys(node.pool.spec.name for node, cause in ended.items() if isinstance(cause, NeverRegistered))
        self._lost_rounds.update(pool for pool in lost if pool in self._too_slow)
        return [
            Note(BootsTooSlowly(pool, self._too_slow[pool], REGISTRATION_SECONDS))
            for pool in lost
            if self._must_settle and self._lost_rounds[pool] == _HOPELESS_ROUNDS
        ]

    def boots_too_slowly(self, pool: str) -> bool:
        """Whether it has lost nodes that way."""
        return self._lost_rounds[pool] > 0

    def is_hopeless(self, pool: str) -> bool:
        return self._must_settle and self._lost_rounds[pool] >= _HOPELESS_ROUNDS

    def next_wake(self, now: int) -> int | None:
        """A wake prolongs the run, so that for the time-out is asked for only once a node is late."""
        return earliest(_next_look(node, now) for node in self._booting if node.state is BOOTING)


def _next_look(node: Node, now: int) -> int:
    due, deadline = node.launched_at + ticks(node.pool.spec.boot_time), node.launched_at + _REGISTRATION_TICKS
    return due if now < due < deadline else deadline
