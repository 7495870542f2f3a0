"""Levers on which pool and which machine an autoscaler prefers."""

from collections.abc import Iterator
from typing import get_args

from ....systems.cluster_autoscaler.settings import Expander
from ...answers import Answer
from ..situation import MOST_POOLS, Situation
from .candidate import Candidate, change, only, switch
from .fit import without_requirements

_HEAVIEST = 100


def prefer_another_pool(situation: Situation, _: Answer) -> Iterator[Candidate]:
    """Each pool in turn is put first."""
    pools, autoscaler = situation.scenario.pools, situation.scenario.autoscaler
    for pool in pools[:MOST_POOLS] if len(pools) > 1 else ():
        others = [other for other in pools if other is not pool]
        heaviest = max(other.weight or 0 for other in others)
        if situation.reads(pool, "weight") and (pool.weight or 0) <= heaviest:
            weight = min(heaviest + 1, _HEAVIEST)
            ties = {f"pools[{other.name}].weight": weight - 1 for other in others if other.weight == weight}
            own = {} if pool.weight == weight else {f"pools[{pool.name}].weight": weight}
            yield only(change(own | ties, f"so that pool {pool.name} is tried first"))
        highest = max(other.priority for other in others)
        if situation.reads(pool, "priority"):
            settings: dict[str, object] = (
                {f"pools[{pool.name}].priority": highest + 1} if pool.priority <= highest else {}
            )
            if situation.reads(autoscaler, "expander") and autoscaler.expander[0] != "priority":
                settings["autoscaler.expander"] = ["priority"]
            if settings:
                yield only(change(settings, f"so that pool {pool.name} is grown first"))


def change_expander(situation: Situation, _: Answer) -> Iterator[Candidate]:
    autoscaler = situation.scenario.autoscaler
    if situation.reads(autoscaler, "expander") and len(situation.scenario.pools) > 1:
        for expander in get_args(Expander):
            if expander not in ("random", "priority"):
                yield from switch("autoscaler.expander", list(autoscaler.expander), [expander])


def allow_other_machines(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Other instance types only: the work may not bear spot machines, or another architecture."""
    for pool in situation.pools(answer):
        for index, requirement in enumerate(pool.requirements if situation.reads(pool, "requirements") else ()):
            if "/instance-" in requirement.key:
                yield only(without_requirements(pool, (index,)))
