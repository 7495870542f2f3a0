"""Which of YuniKorn's settings may fix each reason, and how a sweep treats its queue properties."""

import math
from collections.abc import Iterator
from functools import partial

from ...analysis.answers import Answer
from ...analysis.fixes.candidates import faults, quotas
from ...analysis.fixes.candidates.by_reason import FIXED_WAIT
from ...analysis.fixes.candidates.candidate import Candidate, Change, only, shorten, switch, through
from ...analysis.fixes.candidates.system_part import Aim, Fixes
from ...analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ...analysis.sweeps.sweepable_settings import SweepableSetting, Sweeping, durations_around
from ...kubernetes.unschedulable.fixes import FOR_PODS
from ...notation.phrases import uncapitalised
from ...notation.quantities import format_quantity, units, whole
from ...scenario.editing.paths import path_within
from ...scenario.model.queues import Queue, lineage
from ...scenario.model.scenario import Scenario
from ...simulation.causes import Cause
from ...simulation.reasons.no_preemption import CannotPreempt, VictimsHigherPriority, VictimsProtected
from ...simulation.reasons.pending import LimitUse
from .causes import UnderGuarantee
from .queue_properties import PROPERTIES, inherited, value_of
from .reasons import Fenced, PreemptionDelay
from .settings import YuniKornSettings


def _property_path(queue: str, name: str) -> str:
    return path_within(f"scheduler.queues[{queue}].properties", name)


def _reset_property(situation: Situation, leaf: str, name: str, value: str) -> Iterator[Candidate]:
    """Sets the property to its default wherever the queue or one of its ancestors has that value."""
    holders = [queue for queue in lineage(leaf) if situation.queues[queue].properties.get(name, "").lower() == value]
    if holders:
        yield only(Change({_property_path(queue, name): "default" for queue in holders}))


def _upgrade(situation: Situation, _: Answer) -> Iterator[Candidate]:
    bugs = YuniKornSettings.of(situation.scenario.scheduler).bugs
    for bug in bugs:
        settings = {"scheduler.bugs": [other for other in bugs if other != bug]}
        yield only(Change(settings, f"upgrade YuniKorn to a release without {bug}"), ends_fault=True)


def _pack_tighter(situation: Situation, _: Answer) -> Iterator[Candidate]:
    return switch("scheduler.node_sort", YuniKornSettings.of(situation.scenario.scheduler).node_sort, "binpacking")


def _spread_out(situation: Situation, _: Answer) -> Iterator[Candidate]:
    return switch("scheduler.node_sort", YuniKornSettings.of(situation.scenario.scheduler).node_sort, "fair")


def _change_order_in_queue(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer)[:1]:
        highest = max((other.priority for other in situation.scenario.jobs if other.name != job.name), default=None)
        if highest is not None and highest >= job.priority:
            yield from through(f"jobs[{job.name}].priority", [highest + 1], "to be first in line")
        properties = inherited(situation.queues[queue].properties for queue in reversed(lineage(job.queue)))
        for name in ("application.sort.policy", "application.sort.priority", "preemption.delay"):
            for value in PROPERTIES[name].choices or ["1s"]:
                yield from switch(_property_path(job.queue, name), value_of(name, properties), value)


def _shorten_preemption_delay(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, PreemptionDelay):
        if reason.delay > 1:  # YuniKorn accepts neither a delay of 0 nor one in days.
            yield from shorten(_property_path(reason.queue, "preemption.delay"), min(reason.delay, 86_400), floor=1)


def _allow_preempting(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, CannotPreempt):
        yield only(Change({f"jobs[{reason.job}].can_preempt": True}))


def _open_fence(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, Fenced):
        if reason.at_max:
            yield from quotas.raise_queue_max(situation, answer)
        else:
            yield from _reset_property(situation, reason.queue, "preemption.policy", "fence")


def _unprotect_victims(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def lowered(limit: LimitUse, size: int, step: int) -> Change:
        path = path_within(quotas.limit_path(situation, limit.queue, "guaranteed"), limit.resource)
        return Change({path: format_quantity(whole(max(units(limit.limit) - step * size, 0)), limit.resource)})

    for reason in reasons(answer, VictimsProtected):
        for limit in reason.guarantees[:MOST_ALIKE]:
            step = units(limit.asked or 1)
            if limit.limit:
                yield Candidate(partial(lowered, limit, step), math.ceil(units(limit.limit) / step))
        for leaf in reason.disabled[:MOST_ALIKE]:
            yield from _reset_property(situation, leaf, "preemption.policy", "disabled")


def _outrank_victims(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, VictimsHigherPriority):
        gaps = {victim.priority - victim.highest for victim in reason.victims if victim.highest is not None}
        for job in situation.waiting(answer):
            if job.priority == reason.priority:
                yield from through(f"jobs[{job.name}].priority", sorted(job.priority + int(g) for g in gaps))
        for queue in dict.fromkeys(victim.queue for victim in reason.victims if victim.highest is None):
            yield from _reset_property(situation, queue, "priority.policy", "fence")


class YuniKornFixes(Fixes):
    for_asks = {
        **FOR_PODS,
        **dict.fromkeys(("phantom_usage", "preemption_spent", "no_attempts"), (faults.restart_scheduler,)),
        "node_reserved": (quotas.go_first,),
        "over_quota": (quotas.raise_queue_max, quotas.raise_max_applications),
        "preemption_delay": (_shorten_preemption_delay,),
        "cannot_preempt": (_allow_preempting,),
        "fenced": (_open_fence,),
        "victims_too_large": (quotas.raise_guarantee,),
        "victims_too_few": (_pack_tighter,),
        "victims_protected": (_unprotect_victims,),
        "victims_higher_priority": (_outrank_victims,),
    }
    for_aims = {
        Aim.FIX_BUGS: (_upgrade,),
        Aim.PACK_TIGHTER: (_pack_tighter,),
        Aim.GET_AHEAD: (quotas.raise_guarantee, quotas.raise_queue_max, _change_order_in_queue),
        Aim.PLACE_DIFFERENTLY: (_pack_tighter, _spread_out),
    }
    no_setting_for = {
        "no_victims": "Preemption cannot help while there is no pod to preempt.",
        "victims_reserved": "Another pod reserved those nodes first.",
        "next_attempt": FIXED_WAIT,
    }
    temporary_codes = ("preemption_delay",)
    placement_settings = ("node_sort",)


class YuniKornSweeping(Sweeping):
    switches = ("quota_preemption",)

    def queue_settings(self, scenario: Scenario, queue: Queue) -> Iterator[SweepableSetting]:
        for name, known in PROPERTIES.items():
            now, label = queue.properties.get(name), f"{queue.path}: {uncapitalised(known.title)}"
            delays = [each for each in durations_around(now or known.default) if known.accepts(each)]
            values = known.choices or (delays if known.is_delay else (-10, 0, 10))
            yield SweepableSetting(_property_path(queue.path, name), label, known.description, now, values, rare=True)

    def reads_property(self, scenario: Scenario, name: str) -> bool:
        return name in PROPERTIES and (YuniKornSettings.of(scenario.scheduler).quota_preemption or "quota" not in name)

    def ignores_property_value(self, name: str, value: str) -> bool:
        return name in PROPERTIES and not PROPERTIES[name].accepts(value)

    def claiming_queue(self, cause: Cause) -> str | None:
        return cause.guarantor if isinstance(cause, UnderGuarantee) else None
