"""Candidates that change queues' limits and guarantees, or jobs' priorities."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

from ....notation.quantities import format_quantity, units, whole
from ....registry import Feature
from ....scenario.editing.paths import path_within
from ....scenario.model.actions import SetQueue
from ....scenario.model.queues import effective_limit, lineage
from ....scenario.model.workload import Job
from ....simulation.reasons.pending import MaxApplications, NoRoom, PassedOver, VictimLeaving
from ...answers import Answer
from ..situation import MOST_ALIKE, Situation, reasons
from .candidate import Candidate, Change, shorten, through


def limit_path(situation: Situation, queue: str, field: str) -> str:
    """If an action has replaced the queue's limit, the limit has to be changed in that action."""
    actions = (
        path
        for path, action in situation.actions(SetQueue)
        if action.queue == queue and getattr(action, field) is not None
    )
    return f"{next(actions, f'scheduler.queues[{queue}]')}.{field}"


def _raise_limits(
    situation: Situation, job: Job, field: str, limits: Mapping[tuple[str, str], float]
) -> Iterator[Candidate]:
    """`limits` are by queue and resource. Each step makes room under all of them for one more of the job's asks."""
    asked = {name: units(amount) for name, amount in job.resources.items()}

    def wanted(asks: int) -> dict[str, object]:
        amounts = {(queue, name): units(situation.reported(queue, name)) + asks * asked[name] for queue, name in limits}
        return {
            path_within(limit_path(situation, queue, field), name): format_quantity(whole(amount), name)
            for (queue, name), amount in amounts.items()
            if amount > units(limits[queue, name])
        }

    # Other jobs under the same limit may be first in line, and a gang's placeholders are not in the counts.
    demands = (
        units(situation.jobs[other].resources.get(name, 0)) * count / asked[name]
        for other, count in situation.pending.items()
        for queue, name in limits
        if queue in lineage(situation.jobs[other].queue)
    )
    spare = [(units(limit) - units(situation.reported(*key))) // asked[key[1]] for key, limit in limits.items()]
    if spare:
        first = max(min(spare), 0)
        yield Candidate(lambda step: Change(wanted(first + step)), 2 * math.ceil(sum(demands)))


def raise_queue_max(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for job in situation.waiting(answer):
        limits = {
            (queue, name): limit
            for queue in lineage(job.queue)
            for name, limit in effective_limit(situation.queues[queue].max).items()
            if job.resources.get(name)
        }
        yield from _raise_limits(situation, job, "max", limits)


def raise_guarantee(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    crowded = (reason for each in situation.answers for reason in reasons(each, NoRoom))
    short = [name for reason in crowded for name, _ in reason.asked]
    for job in situation.waiting(answer):
        asked = [name for name, amount in job.resources.items() if amount]
        guarantees = {queue: effective_limit(situation.queues[queue].guaranteed) for queue in lineage(job.queue)}
        scarce = [name for name in asked if name in short] or asked
        named = [name for name in asked if name in guarantees[job.queue]] or scarce[-1:]
        limits = {(queue, name): each[name] for queue, each in guarantees.items() for name in asked if name in each}
        yield from _raise_limits(situation, job, "guaranteed", {(job.queue, name): 0.0 for name in named} | limits)


def raise_max_applications(situation: Situation, _: Answer) -> Iterator[Candidate]:
    def raised(limits: Mapping[str, int], more: int) -> Change:
        wanted = {queue: limit + more for queue, limit in limits.items()}
        for queue in limits:  # A parent may allow no fewer than its child.
            for parent in lineage(queue)[1:]:
                if 0 < wanted.get(parent, situation.queues[parent].max_applications or 0) < wanted[queue]:
                    wanted[parent] = wanted[queue]
        return Change({limit_path(situation, queue, "max_applications"): most for queue, most in wanted.items()})

    for reason in (reason for each in situation.answers for reason in reasons(each, MaxApplications)):
        yield Candidate(partial(raised, dict(reason.limits)), reason.waiting + len(situation.pending))


def go_first(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    if Feature.PRIORITIES in situation.scenario.placement.has:
        others = {situation.jobs[name].priority for name in situation.pending.keys() - answer.jobs}
        for job in situation.waiting(answer)[:1]:
            above = sorted(priority + 1 for priority in others if priority >= job.priority)
            yield from through(f"jobs[{job.name}].priority", above, "to be first in line")


def limit_overtaking_queues(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """A limit on the queue whose asks keep overtaking a job leaves the freed room to that job."""

    def capped(path: str, resource: str, used: int, size: int, step: int) -> Change:
        return Change(
            {path: format_quantity(whole(used - step * size), resource)}, remark="to leave room for the waiting job"
        )

    own = {queue for job in situation.waiting(answer) for queue in lineage(job.queue)}
    for reason in reasons(answer, PassedOver):
        for passer in (situation.jobs[name] for name, _ in reason.passers[:MOST_ALIKE]):
            if passer.queue in own or not situation.reads(situation.queues[passer.queue], "max"):
                continue
            for resource in (name for name in reason.resources if passer.resources.get(name)):
                used, step = units(situation.reported(passer.queue, resource)), units(passer.resources[resource])
                path = path_within(limit_path(situation, passer.queue, "max"), resource)
                yield Candidate(partial(capped, path, resource, used, step), used // step - 1)


def shorten_victims_grace(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, VictimLeaving):
        for job, seconds in reason.grace_periods[:MOST_ALIKE]:
            yield from shorten(f"jobs[{job}].grace_period", seconds)
