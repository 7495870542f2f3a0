"""Guarantees as shares of a fixed total: `gpu=64:8` is every way to share out 64 GPUs, 8 at a time."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from ...notation.errors import quote, refuse, suggest
from ...notation.quantities import format_quantity, resource_name
from ...registry import Feature, schedulers
from ...scenario.checks.largest_size import most_offered
from ...scenario.editing.paths import path_within
from ...scenario.model.queues import ROOT, lineage
from ...scenario.model.scenario import Scenario
from .grid import Settings, amounts_of

_SHARES = re.compile(r"([^\[\]=]+)(?:\[([^\[\]]*)\])?\s*=([^:]+)(?::(.+))?")
_MOST_STEPS = 1_000
_QUICK_SPLITS = 100


@dataclass(frozen=True)
class GuaranteeShares:
    resource: str
    queues: tuple[str, ...]
    steps: int
    step: Decimal

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(guarantee_path(queue, self.resource) for queue in self.queues)

    @property
    def size(self) -> int:
        return _splits(self.steps, len(self.queues))

    def at(self, index: int) -> Settings:
        """The ways to split the total are numbered in dictionary order."""
        taken: list[int] = []
        left = self.steps
        for others in range(len(self.queues) - 1, 0, -1):
            share = 0
            while index >= (with_this_share := _splits(left - share, others)):
                index -= with_this_share
                share += 1
            taken.append(share)
            left -= share
        amounts = [amounts_of(self.resource).value(share * self.step) for share in (*taken, left)]
        return dict(zip(self.paths, amounts, strict=True))


def _splits(steps: int, queues: int) -> int:
    return math.comb(steps + queues - 1, queues - 1)


def guarantee_path(queue: str, resource: str) -> str:
    return path_within(f"scheduler.queues[{queue}].guaranteed", resource)


def queues_that_ask_for(resource: str, scenario: Scenario) -> list[str]:
    asking = {job.queue for job in scenario.jobs if job.resources.get(resource)}
    return [queue for queue in scenario.queue_tree() if queue in asking]


def read_shares(text: str, scenario: Scenario) -> GuaranteeShares:
    """Reads `RESOURCE[QUEUE,...]=TOTAL:STEP`. If no queues are named, those that request the resource share it."""
    match = _SHARES.fullmatch(text.strip())
    if not match:
        example = "gpu=64:8, or gpu[root.a,root.b]=64:8 to name the queues"
        raise refuse("", f"{quote(text)} is not RESOURCE=TOTAL:STEP. Write it like {example}.")
    if not scenario.has(Feature.QUOTAS):
        able = " or ".join(policy.title for policy in schedulers().values() if Feature.QUOTAS in policy.has)
        raise refuse("", f"{scenario.placement.title} has no guarantees to share out. Choose {able} as the scheduler.")
    resource = resource_name(match[1])
    if resource not in scenario.resource_names():
        raise refuse("", f"There is no resource {quote(resource)}. {suggest(resource, scenario.resource_names())}")
    try:
        total, step = map(amounts_of(resource).number, (match[3], match[4] or "1"))
    except ValueError as error:
        raise refuse("", str(error)) from None
    if not step or not 0 < total / step <= _MOST_STEPS or total % step:
        remedy = f"Give a step that divides the total evenly into at most {_MOST_STEPS:,} parts, as in gpu=64:8."
        raise refuse("", f"{quote(match[3])} cannot be shared out in steps of {quote(match[4] or 1)}. {remedy}")
    return GuaranteeShares(resource, _queues(match[2], resource, scenario), int(total / step), step)


def _queues(listed: str | None, resource: str, scenario: Scenario) -> tuple[str, ...]:
    queues = (listed or "").lower().replace(",", " ").split() or queues_that_ask_for(resource, scenario)
    known = [queue for queue in scenario.queue_tree() if queue != ROOT]
    for queue in queues:
        if queue not in known:
            raise refuse("", f"There is no queue {quote(queue)} below the root. {suggest(queue, known)}")
        if parents := set(lineage(queue)[1:]).intersection(queues):
            raise refuse("", f"{queue} is inside {min(parents)}, so their shares would overlap. Name one of the two.")
    if len(set(queues)) < 2:
        raise refuse("", f"Sharing {resource} takes at least two queues. Name them, as in gpu[root.a,root.b]=64:8.")
    return tuple(dict.fromkeys(queues))


def default_shares(resource: str, scenario: Scenario) -> tuple[object, object]:
    """A total to start from, and the finest round step that gives a quick sweep."""
    tree, queues = scenario.queue_tree(), queues_that_ask_for(resource, scenario)
    unit = 2**30 if resource == "memory" else 1
    offered = most_offered(scenario, resource)
    guaranteed = sum(tree[queue].guaranteed.get(resource, 0) for queue in queues)
    total = guaranteed or (offered if math.isfinite(offered) else 0)
    whole = round(total / unit) or 8 * len(queues)
    quick = (count for count in range(1, 11) if whole % count == 0 and _splits(count, len(queues)) <= _QUICK_SPLITS)
    steps = max(quick, default=1)
    return format_quantity(whole * unit, resource), format_quantity(whole // steps * unit, resource)
