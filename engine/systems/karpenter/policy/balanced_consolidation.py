"""The Balanced policy: a move must save a share of the pool's cost that is worth its share of disruption."""

from collections.abc import Iterable

from ....simulation.state import Node
from ....simulation.vectors import added
from ..causes import NotWorthIt
from .consolidation_trial import Move
from .offerings import price_of
from .snapshot import View

_LEAST_SCORE = 0.5


class Balance:
    def __init__(self, view: View) -> None:
        self._view = view
        self._totals: dict[str, tuple[float, float]] = {}

    def objection(self, move: Move) -> NotWorthIt | None:
        """Each Balanced pool judges its own nodes, and is credited with the saving in proportion to their price."""
        pools = (node.pool.spec for node in move.nodes)
        for pool in dict.fromkeys(pool.name for pool in pools if pool.consolidation_policy == "Balanced"):
            if pool not in self._totals:
                self._totals[pool] = self._costs(self._view.nodes, pool)
            (price, disruption), (all_prices, all_disruption) = self._costs(move.nodes, pool), self._totals[pool]
            saving = move.saving * price / price_of(node.pool for node in move.nodes) / all_prices if price else 0
            if round(saving / (disruption / all_disruption), 9) < _LEAST_SCORE:
                return NotWorthIt(pool, saving, disruption / all_disruption)
        return None

    def _costs(self, nodes: Iterable[Node], pool: str) -> tuple[float, float]:
        view, own = self._view, [node for node in nodes if node.pool.spec.name == pool]
        disruption = added(view.reader.tenants(node, view.now).disruption_cost for node in own)
        return price_of(node.pool for node in own), disruption
