"""Levers on YuniKorn's queues, and on who may preempt whom."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

from ....notation.quantities import format_quantity, units, whole
from ....scenario.editing.paths import path_within
from ....scenario.model.actions import SetQueue
from ....scenario.model.queues import effective_limit, lineage
from ....scenario.model.workload import Job
from ....simulation.reasons.no_preemption import CannotPreempt, VictimsHigherPriority, VictimsProtected
from ....simulation.reasons.pending import LimitUse, MaxApplications, NoRoom, PassedOver, VictimLeaving
from ....systems.yunikorn.reasons import Fenced, PreemptionDelay
from ...answers import Answer
from .candidate import Change, Lever, change, only, shorten, switch, through
from .situation import MOST_ALIKE, Case, reasons


def _limit(case: Case, queue: str, field: str) -> str:
    """A limit that an action has replaced is changed in that action."""
    actions = (
        path for path, action in case.actions(SetQueue) if action.queue == queue and getattr(action, field) is not None
    )
    return f"{next(actions, f'scheduler.queues[{queue}]')}.{field}"


def _property(queue: str, name: str) -> str:
    return path_within(f"scheduler.queues[{queue}].properties", name)


def _raising(case: Case, job: Job, field: str, limits: Mapping[tuple[str, str], float]) -> Iterator[Lever]:
    """By queue and resource. Each stop makes room within all the limits for one more of the job's asks."""
    asked = {name: units(amount) for name, amount in job.resources.items()}

    def wanted(asks: int) -> dict[str, object]:
        amounts = {(queue, name): units(case.reported(queue, name)) + asks * asked[name] for queue, name in limits}
        return {
            path_within(_limit(case, queue, field), name): format_quantity(whole(amount), name)
            for (queue, name), amount in amounts.items()
            if amount > units(limits[queue, name])
        }

    # Other jobs under the same limit may be first in line, and a gang's placeholders are not in the counts.
    demands = (
        units(case.jobs[other].resources.get(name, 0)) * count / asked[name]
        for other, count in case.pending.items()
        for queue, name in limits
        if queue in lineage(case.jobs[other].queue)
    )
    spare = [(units(limit) - units(case.reported(*key))) // asked[key[1]] for key, limit in limits.items()]
    if spare:
        first = max(min(spare), 0)
        yield Lever(lambda stop: change(wanted(first + stop)), 2 * math.ceil(sum(demands)))


def raise_queue_max(case: Case, answer: Answer) -> Iterator[Lever]:
    for job in case.waiting(answer):
        limits = {
            (queue, name): limit
            for queue in lineage(job.queue)
            for name, limit in effective_limit(case.queues[queue].max).items()
            if job.resources.get(name)
        }
        yield from _raising(case, job, "max", limits)


def raise_guarantee(case: Case, answer: Answer) -> Iterator[Lever]:
    crowded = (reason for each in case.answers for reason in reasons(each, NoRoom))
    short = [name for reason in crowded for name, _ in reason.asked]
    for job in case.waiting(answer):
        asked = [name for name, amount in job.resources.items() if amount]
        guarantees = {queue: effective_limit(case.queues[queue].guaranteed) for queue in lineage(job.queue)}
        scarce = [name for name in asked if name in short] or asked
        named = [name for name in asked if name in guarantees[job.queue]] or scarce[-1:]
        limits = {(queue, name): each[name] for queue, each in guarantees.items() for name in asked if name in each}
        yield from _raising(case, job, "guaranteed", {(job.queue, name): 0.0 for name in named} | limits)


def raise_max_applications(case: Case, _: Answer) -> Iterator[Lever]:
    def raised(limits: Mapping[str, int], more: int) -> Change:
        wanted = {queue: limit + more for queue, limit in limits.items()}
        for queue in limits:  # A parent may allow no fewer than its child.
            for parent in lineage(queue)[1:]:
                if 0 < wanted.get(parent, case.queues[parent].max_applications or 0) < wanted[queue]:
                    wanted[parent] = wanted[queue]
        return change({_limit(case, queue, "max_applications"): most for queue, most in wanted.items()})

    for reason in (reason for each in case.answers for reason in reasons(each, MaxApplications)):
        yield Lever(partial(raised, dict(reason.limits)), reason.waiting + len(case.pending))


def shorten_preemption_delay(_: Case, answer: Answer) -> Iterator[Lever]:
    for reason in reasons(answer, PreemptionDelay):
        if reason.delay > 1:  # YuniKorn takes no delay of 0, and knows no days.
            yield from shorten(_property(reason.queue, "preemption.delay"), min(reason.delay, 86_400), floor=1)


def allow_preempting(_: Case, answer: Answer) -> Iterator[Lever]:
    for reason in reasons(answer, CannotPreempt):
        yield only(change({f"jobs[{reason.job}].can_preempt": True}))


def open_fence(case: Case, answer: Answer) -> Iterator[Lever]:
    for reason in reasons(answer, Fenced):
        if reason.at_max:
            yield from raise_queue_max(case, answer)
        else:
            yield from _reset(case, reason.queue, "preemption.policy", "fence")


def unprotect_victims(case: Case, answer: Answer) -> Iterator[Lever]:
    def lowered(limit: LimitUse, step: int, stop: int) -> Change:
        path = path_within(_limit(case, limit.queue, "guaranteed"), limit.resource)
        return change({path: format_quantity(whole(max(units(limit.limit) - stop * step, 0)), limit.resource)})

    for reason in reasons(answer, VictimsProtected):
        for limit in reason.guarantees[:MOST_ALIKE]:
            step = units(limit.asked or 1)
            if limit.limit:
                yield Lever(partial(lowered, limit, step), math.ceil(units(limit.limit) / step))
        for leaf in reason.disabled[:MOST_ALIKE]:
            yield from _reset(case, leaf, "preemption.policy", "disabled")


def outrank_victims(case: Case, answer: Answer) -> Iterator[Lever]:
    for reason in reasons(answer, VictimsHigherPriority):
        gaps = {victim.priority - victim.highest for victim in reason.victims if victim.highest is not None}
        for job in case.waiting(answer):
            if job.priority == reason.priority:
                yield from through(f"jobs[{job.name}].priority", sorted(job.priority + int(g) for g in gaps))
        for queue in dict.fromkeys(victim.queue for victim in reason.victims if victim.highest is None):
            yield from _reset(case, queue, "priority.policy", "fence")


def go_first(case: Case, answer: Answer) -> Iterator[Lever]:
    if case.scenario.scheduler_kind == "yunikorn":
        others = {case.jobs[name].priority for name in case.pending.keys() - answer.jobs}
        for job in case.waiting(answer)[:1]:
            above = sorted(priority + 1 for priority in others if priority >= job.priority)
            yield from through(f"jobs[{job.name}].priority", above, "to be first in line")


def hold_back_passers(case: Case, answer: Answer) -> Iterator[Lever]:
    """A max on the queue of the asks that keep passing it leaves the room that comes free to it."""

    def capped(path: str, resource: str, used: int, step: int, stop: int) -> Change:
        return change({path: format_quantity(whole(used - stop * step), resource)}, "to leave room for it")

    own = {queue for job in case.waiting(answer) for queue in lineage(job.queue)}
    for reason in reasons(answer, PassedOver):
        for passer in (case.jobs[name] for name, _ in reason.passers[:MOST_ALIKE]):
            if passer.queue in own or not case.reads(case.queues[passer.queue], "max"):
                continue
            for resource in (name for name in reason.resources if passer.resources.get(name)):
                used, step = units(case.reported(passer.queue, resource)), units(passer.resources[resource])
                path = path_within(_limit(case, passer.queue, "max"), resource)
                yield Lever(partial(capped, path, resource, used, step), used // step - 1)


def pack_tighter(case: Case, _: Answer) -> Iterator[Lever]:
    if case.scenario.scheduler_kind == "yunikorn":
        yield from switch("scheduler.node_sort", case.scenario.scheduler.node_sort, "binpacking")


def shorten_victims_grace(_: Case, answer: Answer) -> Iterator[Lever]:
    for reason in reasons(answer, VictimLeaving):
        for job, seconds in reason.grace_periods[:MOST_ALIKE]:
            yield from shorten(f"jobs[{job}].grace_period", seconds)


def _reset(case: Case, leaf: str, name: str, value: str) -> Iterator[Lever]:
    """Wherever the queue or an ancestor has that value."""
    holders = [queue for queue in lineage(leaf) if case.queues[queue].properties.get(name, "").lower() == value]
    if holders:
        yield only(change({_property(queue, name): "default" for queue in holders}))
