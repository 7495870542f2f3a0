"""The expanders choose which node group to grow. Each gives every option a score, and the lowest score wins."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import takewhile

from ....simulation.cluster import Cluster
from ....simulation.random_streams import generator
from ....simulation.state import MachinePool
from ....simulation.vectors import added
from ..reasons import LostBy
from ..settings import ClusterAutoscalerSettings, Expander
from .estimator import Option

# The price expander needs a price for pods as well as nodes. These are the Compute Engine provider's, per hour.
_POD_PRICES = {"cpu": 0.033174, "memory": 0.004446 / 2**30, "gpu": 0.7}
_STABILISING_POD = {"cpu": 0.5, "memory": 500 * 2**20}
# The preferred node has one core, and twice as many each time the cluster outgrows one of these sizes.
_CLUSTER_SIZES = (2, 6, 20, 60, 200)
_GPU_UNFITNESS = 1000.0


class Expanders:
    def __init__(self, cluster: Cluster) -> None:
        self._space = cluster.space
        self._chain = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler).expander
        self._random = generator(cluster.scenario.seed, "expander")

    def choose(self, options: Sequence[Option], cluster_size: int) -> tuple[Option, dict[MachinePool, LostBy]]:
        """Returns the winner, and how each other node group lost, in the order in which they dropped out."""
        scores: dict[Expander, Callable[[Option], float | Fraction]] = {
            "least-waste": self._waste,
            "most-pods": lambda option: -option.pods,
            "least-nodes": lambda option: option.nodes,
            "priority": lambda option: -option.group.spec.priority,
            "price": lambda option: self._price(option, cluster_size),
        }
        losses: dict[MachinePool, LostBy] = {}
        for expander in takewhile(lambda expander: expander != "random", self._chain if len(options) > 1 else ()):
            scored = [(option, scores[expander](option)) for option in options]
            best = min(score for _, score in scored)
            losses |= {each.group: LostBy(expander, float(own), float(best)) for each, own in scored if own > best}
            options = [option for option, score in scored if score == best]
        winner = self._random.choice(options) if len(options) > 1 else options[0]
        return winner, losses | {option.group: LostBy("random", 0, 0) for option in options if option is not winner}

    def _waste(self, option: Option) -> Fraction:
        """The idle share of the new nodes' CPU plus that of their memory. GPUs play no part."""
        waste = Fraction()
        for name in ("cpu", "memory"):
            index = self._space.index.get(name)
            if index is not None and (bought := option.group.expected[index] * option.nodes):
                waste += 1 - Fraction(option.requested[index], bought)
        return waste

    def _price(self, option: Option, cluster_size: int) -> float:
        """The price of the nodes over the price of their pods, times how badly their size suits the cluster."""
        stabiliser = _pod_price(_STABILISING_POD)
        cost = option.group.machine.price_per_hour * option.nodes
        ratio = (cost + stabiliser) / (_pod_price(self._space.amounts(option.requested)) + stabiliser)
        resources = option.group.machine.size
        if resources.get("gpu"):
            return _GPU_UNFITNESS * ratio
        preferred = 1 << bisect_left(_CLUSTER_SIZES, cluster_size)
        cores = resources.get("cpu") or preferred
        unfitness = max(preferred / cores, cores / preferred)
        # Size matters less the more nodes are bought at once.
        return ((unfitness - 1) * (1 - math.tanh((option.nodes - 1) / 15)) + 1) * ratio


def _pod_price(amounts: dict[str, float]) -> float:
    return added(price * amounts.get(name, 0) for name, price in _POD_PRICES.items())
