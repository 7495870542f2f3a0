"""Guarantees or nominal quotas as shares of a total: `gpu=64:8` is every way to share out 64 GPUs, 8 at a time."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from ...notation.errors import quote, refuse, suggest
from ...notation.phrases import listed
from ...notation.quantities import format_quantity, resource_name, resource_title
from ...registry import Feature, policies_by_section
from ...scenario.checks.largest_size import most_offered
from ...scenario.editing.paths import path_within
from ...scenario.model.queues import ROOT, lineage
from ...scenario.model.quotas import QuotaSetting
from ...scenario.model.scenario import Scenario
from .grid import Settings, amounts_of

_SHARES = re.compile(r"([^\[\]=]+)(?:\[([^\[\]]*)\])?\s*=([^:]+)(?::(.+))?")
_MOST_STEPS = 1_000
_QUICK_SPLITS = 100


@dataclass(frozen=True)
class GuaranteeShares:
    resource: str
    queues: tuple[str, ...]
    paths: tuple[str, ...]
    """Each queue's setting."""
    title: str
    """Such as "GPU guarantees"."""
    steps: int
    step: Decimal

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


def shareable_settings(resource: str, flavor: str | None, scenario: Scenario) -> dict[str, QuotaSetting]:
    """By queue. Where quota is by flavor, a queue takes part only if it lists the resource in that flavor."""
    quotas = scenario.quotas
    return {
        path: setting
        for path, queue in scenario.queue_tree().items()
        for setting in quotas.assured_settings(queue)
        if path != ROOT and (setting.flavor is None or (setting.flavor == flavor and resource in setting.amounts))
    }


def flavors_with(resource: str, scenario: Scenario) -> list[str]:
    settings = (each for queue in scenario.scheduler.queues for each in scenario.quotas.assured_settings(queue))
    return list(dict.fromkeys(each.flavor for each in settings if each.flavor and resource in each.amounts))


def queues_that_ask_for(resource: str, scenario: Scenario, flavor: str | None = None) -> list[str]:
    asking = {job.queue for job in scenario.jobs if job.resources.get(resource)}
    return [queue for queue in shareable_settings(resource, flavor, scenario) if queue in asking]


def read_shares(text: str, scenario: Scenario) -> GuaranteeShares:
    """Reads `RESOURCE@FLAVOR[QUEUE,...]=TOTAL:STEP`. If no queues are named, those that request it share it."""
    match = _SHARES.fullmatch(text.strip())
    if not match:
        example = "gpu=64:8, or gpu[root.a,root.b]=64:8 to name the queues"
        raise refuse("", f"{quote(text)} is not RESOURCE=TOTAL:STEP. Write it like {example}.")
    if not scenario.has(Feature.QUEUE_TREE):
        remedies = (
            f"{policy.title} as the {section}"
            for section, policies in policies_by_section().items()
            for policy in policies.values()
            if Feature.QUEUE_TREE in policy.has
        )
        raise refuse("", f"{scenario.placement.title} has no guarantees to share out. Choose {', or '.join(remedies)}.")
    resource, flavor = read_resource(match[1], scenario)
    try:
        total, step = map(amounts_of(resource).number, (match[3], match[4] or "1"))
    except ValueError as error:
        raise refuse("", str(error)) from None
    if not step or not 0 < total / step <= _MOST_STEPS or total % step:
        remedy = f"Give a step that divides the total evenly into at most {_MOST_STEPS:,} parts, as in gpu=64:8."
        raise refuse("", f"{quote(match[3])} cannot be shared out in steps of {quote(match[4] or 1)}. {remedy}")
    queues, settings = _queues(match[2], resource, flavor, scenario), shareable_settings(resource, flavor, scenario)
    paths = tuple(path_within(settings[queue].path, resource) for queue in queues)
    of_flavor = f" of flavor {flavor}" if len(flavors_with(resource, scenario)) > 1 else ""
    title = f"{resource_title(resource)} {scenario.quotas.assured_noun}s{of_flavor}"
    return GuaranteeShares(resource, queues, paths, title, int(total / step), step)


def read_resource(text: str, scenario: Scenario) -> tuple[str, str | None]:
    """Reads `gpu` or `gpu@a100`. The flavor need not be named if only one has the resource."""
    name, _, flavor = (part.strip() for part in text.partition("@"))
    resource, noun = resource_name(name), scenario.quotas.assured_noun
    if resource not in scenario.resource_names():
        raise refuse("", f"There is no resource {quote(resource)}. {suggest(resource, scenario.resource_names())}")
    flavors = flavors_with(resource, scenario)
    if flavor and flavor not in flavors:
        remedy = suggest(flavor, flavors) if flavors else "Leave the flavor out."
        raise refuse("", f"No queue has a {noun} of {resource} in a flavor {quote(flavor)}. {remedy}")
    if not flavor and len(flavors) > 1:
        remedy = f"Name the one to share out, as in {resource}@{flavors[0]}=64:8."
        raise refuse("", f"The queues have {noun}s of {resource} in the flavors {listed(flavors)}. {remedy}")
    return resource, flavor or next(iter(flavors), None)


def _queues(named: str | None, resource: str, flavor: str | None, scenario: Scenario) -> tuple[str, ...]:
    queues = (named or "").lower().replace(",", " ").split() or queues_that_ask_for(resource, scenario, flavor)
    known, able = (
        [each for each in scenario.queue_tree() if each != ROOT],
        shareable_settings(resource, flavor, scenario),
    )
    for queue in queues:
        if queue not in known:
            raise refuse("", f"There is no queue {quote(queue)} below the root. {suggest(queue, known)}")
        if queue not in able:
            quota = f"{scenario.quotas.assured_noun} of {resource}{f' in flavor {flavor}' if flavor else ''}"
            raise refuse("", f"{queue} lists no {quota}. Give it one, which may be 0, or leave the queue out.")
        if parents := set(lineage(queue)[1:]).intersection(queues):
            raise refuse("", f"{queue} is inside {min(parents)}, so their shares would overlap. Name one of the two.")
    if len(set(queues)) < 2:
        raise refuse("", f"Sharing {resource} takes at least two queues. Name them, as in gpu[root.a,root.b]=64:8.")
    return tuple(dict.fromkeys(queues))


def default_shares(resource: str, scenario: Scenario, flavor: str | None = None) -> tuple[object, object]:
    """A total to start from, and the finest round step that gives a quick sweep."""
    settings, queues = shareable_settings(resource, flavor, scenario), queues_that_ask_for(resource, scenario, flavor)
    unit = 2**30 if resource == "memory" else 1
    offered = most_offered(scenario, resource)
    guaranteed = sum(settings[queue].amounts.get(resource, 0) for queue in queues)
    total = guaranteed or (offered if math.isfinite(offered) else 0)
    whole = round(total / unit) or 8 * len(queues)
    quick = (count for count in range(1, 11) if whole % count == 0 and _splits(count, len(queues)) <= _QUICK_SPLITS)
    steps = max(quick, default=1)
    return format_quantity(whole * unit, resource), format_quantity(whole // steps * unit, resource)
