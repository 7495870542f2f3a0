"""What a queue tree's limits say about the cluster and the work that it was written for."""

import math
from dataclasses import dataclass

from ...formats.resource_names import schedulable
from ...notation.quantities import whole
from ...registry import Feature
from ...scenario.model.pool_machines import PODS
from ...scenario.model.queues import effective_limit, guaranteed_units, parent_of
from ...scenario.model.scenario import Scenario

_STEPS = ((1, 1), (0.5, 0.1), (0.05, 0.01), (-math.inf, 0.001))
"""The step to round to, for amounts from the first number upwards."""


@dataclass(frozen=True)
class Leaf:
    path: str
    guaranteed: dict[str, float]
    ceiling: dict[str, float]
    """The lowest max on the way up to the root."""
    max_applications: int | None


def leaves(scenario: Scenario) -> list[Leaf]:
    """None without quotas, where a queue is only a label."""
    tree = scenario.queue_tree() if scenario.has(Feature.QUOTAS) else {}
    leaf_paths = set(scenario.leaf_queues())
    ceilings: dict[str | None, dict[str, float]] = {None: {}}
    for path, queue in tree.items():
        ceilings[path] = ceilings[parent_of(path)] | effective_limit(queue.max)
    return [
        Leaf(path, queue.guaranteed, ceilings[path], queue.max_applications)
        for path, queue in tree.items()
        if path in leaf_paths
    ]


def guaranteed_in_all(scenario: Scenario) -> dict[str, float]:
    return schedulable({name: whole(total) for name, total in guaranteed_units(scenario.queue_tree()).items()})


def fitting_cluster(scenario: Scenario) -> dict[str, float]:
    """Large enough for every guarantee and for a max to bind, and small enough that queues compete."""
    guaranteed, ceilings = guaranteed_in_all(scenario), [schedulable(leaf.ceiling) for leaf in leaves(scenario)]
    size = {}
    for name in dict.fromkeys([*guaranteed, *(name for ceiling in ceilings for name in ceiling)]):
        largest = max((ceiling[name] for ceiling in ceilings if name in ceiling), default=0)
        promised = guaranteed.get(name, 0)
        size[name] = 1.2 * max(promised, min(largest, 1.5 * promised or largest))
    size.pop(PODS, None)
    return size


def _bytes_step(amount: float) -> int:
    return 1 << max(int(amount).bit_length() - 3, 0)


def round_down(amount: float, resource: str) -> float:
    """To an amount that a person might have written."""
    if resource == "memory":
        return max(int(amount) // _bytes_step(amount) * _bytes_step(amount), 1)
    step = 0.25 if resource == "cpu" and 1 < amount < 4 else next(step for least, step in _STEPS if amount >= least)
    return max(round(math.floor(round(amount / step, 6)) * step, 3), 0.001)


def round_up(amount: float, resource: str) -> float:
    step = _bytes_step(amount) if resource == "memory" else 1 if amount >= 1 or resource != "cpu" else 0.1
    return round(math.ceil(round(amount / step, 6)) * step, 3)
