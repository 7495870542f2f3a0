"""Candidates that change the order of workloads and flavors, and who may preempt whom."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import get_args

from ....analysis.answers import Answer
from ....analysis.fixes.candidates.candidate import Candidate, Change, joined, only, shorten
from ....analysis.fixes.candidates.quotas import limit_path
from ....analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ....notation.quantities import format_quantity
from ....scenario.model.workload import Job
from ..queue_tree import cluster_queues
from ..reasons.no_preemption import NotLower, SharesForbid, WouldBorrow
from ..reasons.pending import AdmittedUnplaced, AwaitsVictims, BehindHead, QuotaBooked, QuotaHolders
from ..settings import KueueJobSettings, KueueQueueSettings, KueueSettings, PreemptionStrategy

_KUEUE_NAMES = {
    "queueing_strategy": "queueingStrategy",
    "within_cluster_queue": "withinClusterQueue",
    "reclaim_within_cohort": "reclaimWithinCohort",
    "borrow_within_cohort": "borrowWithinCohort",
    "max_priority_threshold": "maxPriorityThreshold",
    "when_can_borrow": "whenCanBorrow",
    "when_can_preempt": "whenCanPreempt",
}
_EFFECTS = {
    ("queueing_strategy", "BestEffortFIFO"): "so that a workload that does not fit is passed over",
    ("queueing_strategy", "StrictFIFO"): "so that its first workload keeps its place",
    ("within_cluster_queue", "LowerPriority"): "so that it may preempt its own workloads of a lower priority",
    ("reclaim_within_cohort", "LowerPriority"): "so that it may take its quota back from lower priorities",
    ("reclaim_within_cohort", "Any"): "so that it may take its quota back from any borrower",
    ("borrow_within_cohort", "LowerPriority"): "so that it may preempt lower priorities while it borrows",
    ("when_can_borrow", "TryNextFlavor"): "so that it uses its own quota in a later flavor before it borrows",
    ("when_can_preempt", "MayStopSearch"): "so that it preempts in an earlier flavor before it tries a later one",
}
_WEIGHT_FACTORS = (1.5, 2, 3, 4, 6, 10)


def _settings(situation: Situation) -> KueueSettings:
    return KueueSettings.of(situation.scenario.admission)


def _of(situation: Situation, queue: str) -> KueueQueueSettings:
    return KueueQueueSettings.of(situation.queues[queue])


def _queues(situation: Situation, answer: Answer) -> list[str]:
    known = cluster_queues(situation.scenario)
    return list(dict.fromkeys(job.queue for job in situation.waiting(answer) if job.queue in known))


def _change(situation: Situation, queue: str, field: str, value: str | int) -> Change:
    old = getattr(_of(situation, queue), field)
    words = f"change the {_KUEUE_NAMES[field]} of {queue} from {old} to {value}"
    return Change({f"scheduler.queues[{queue}].{field}": value}, words, _EFFECTS.get((field, str(value)), ""))


def _switch(situation: Situation, queue: str, field: str, *values: str) -> Iterator[Candidate]:
    """The values begin with the smallest change."""
    if left := [value for value in values if value != getattr(_of(situation, queue), field)]:
        yield Candidate(lambda step: _change(situation, queue, field, left[step - 1]), len(left))


def _priority(job: Job) -> int:
    own = KueueJobSettings.of(job).workload_priority
    return job.priority if own is None else own


def _raise_above(situation: Situation, answer: Answer, priorities: Iterable[int], remark: str) -> Iterator[Candidate]:
    def raised(job: Job, above: Sequence[int], step: int) -> Change:
        words = f"raise the workload priority of job {job.name} from {_priority(job):,} to {above[step - 1]:,}"
        members = [each for each in situation.scenario.jobs if job.application and each.application == job.application]
        return Change(
            {f"jobs[{each.name}].workload_priority": above[step - 1] for each in members or [job]}, words, remark
        )

    steps = sorted({priority + 1 for priority in priorities})
    for job in situation.waiting(answer)[:1]:
        above = [priority for priority in steps if priority > _priority(job)]
        yield Candidate(partial(raised, job, above), len(above))


def go_first(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    others = (_priority(situation.jobs[name]) for name in situation.pending if name not in answer.jobs)
    return _raise_above(situation, answer, others, "to be first in line")


def outrank_victims(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    theirs = (priority for reason in reasons(answer, NotLower) for _, priority in reason.workloads)
    return _raise_above(situation, answer, theirs, "so that it may preempt")


def outrank_all(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    others = (_priority(job) for job in situation.scenario.jobs if job.name not in answer.jobs)
    return _raise_above(situation, answer, others, "to be first in line")


def let_others_pass(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, BehindHead):
        yield from _switch(situation, reason.queue, "queueing_strategy", "BestEffortFIFO")


def end_bookings(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for queue in dict.fromkeys(queue for each in reasons(answer, QuotaBooked) for _, queue in each.heads):
        yield from _switch(situation, queue, "queueing_strategy", "BestEffortFIFO")
        yield from _switch(situation, queue, "reclaim_within_cohort", "Any")


def never_set_aside(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for queue in _queues(situation, answer):
        yield from _switch(situation, queue, "queueing_strategy", "StrictFIFO")


def change_order(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    yield from never_set_aside(situation, answer)
    yield from share_fairly(situation, answer)
    yield from raise_weight(situation, answer)


def change_fungibility(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for queue in _queues(situation, answer):
        if _of(situation, queue).flavors[1:]:
            yield from _switch(situation, queue, "when_can_borrow", "TryNextFlavor")
            yield from _switch(situation, queue, "when_can_preempt", "MayStopSearch")


def send_borrowers_elsewhere(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    held = (each for reason in reasons(answer, QuotaHolders) for each in reason.flavors)
    borrowers = dict.fromkeys(each.queue for quota in held for each in quota.holders if each.used > each.nominal)
    for queue in [path for path in borrowers if _of(situation, path).flavors[1:]][:MOST_ALIKE]:
        yield from _switch(situation, queue, "when_can_borrow", "TryNextFlavor")


def try_other_flavor_first(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, AdmittedUnplaced):
        flavors, given = _of(situation, reason.queue).flavors, {each.flavor for each in reason.quota}
        covered = [each.nominal_quota.keys() for each in flavors if each.name in given]
        for other in [each for each in flavors if each.name not in given and each.nominal_quota.keys() in covered][:2]:
            order = [other, *(each for each in flavors if each is not other)]
            data = [_spelt(each.model_dump(exclude_defaults=True)) for each in order]
            words = f"put flavor {other.name} first in the list of {reason.queue}"
            if other is not flavors[0]:
                yield only(Change({limit_path(situation, reason.queue, "flavors"): data}, words))


def _spelt(quota: dict[str, object]) -> dict[str, object]:
    return {
        field: {name: format_quantity(amount, name) for name, amount in value.items()}
        if isinstance(value, dict)
        else value
        for field, value in quota.items()
    }


def allow_reclaiming(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for queue in _queues(situation, answer):
        yield from _switch(situation, queue, "reclaim_within_cohort", "LowerPriority", "Any")


def allow_preempting_own(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for queue in _queues(situation, answer):
        yield from _switch(situation, queue, "within_cluster_queue", "LowerPriority")


def reclaim_from_any(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, NotLower):
        if "reclaimWithinCohort" in dict(reason.policies):
            yield from _switch(situation, reason.queue, "reclaim_within_cohort", "Any")


def preempt_while_borrowing(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Kueue refuses borrowWithinCohort while reclaimWithinCohort is Never."""
    for queue in _queues(situation, answer):
        own, changes = _of(situation, queue), []
        if own.reclaim_within_cohort == "Never":
            changes.append(_change(situation, queue, "reclaim_within_cohort", "LowerPriority"))
        if own.borrow_within_cohort == "Never" and not _settings(situation).fair_sharing:
            changes.append(_change(situation, queue, "borrow_within_cohort", "LowerPriority"))
        if changes:
            yield only(joined(changes))
    for reason in reasons(answer, WouldBorrow):
        if reason.highest is not None:
            threshold = _of(situation, reason.queue).max_priority_threshold
            if threshold is not None and threshold < reason.lowest:
                yield only(_change(situation, reason.queue, "max_priority_threshold", reason.lowest))
            yield from _raise_above(situation, answer, [reason.lowest], "so that it may preempt")


def share_fairly(situation: Situation, _: Answer) -> Iterator[Candidate]:
    if not _settings(situation).fair_sharing:
        yield only(Change({"admission.fair_sharing": True}, "switch on Kueue's fair sharing"))


def raise_weight(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def raised(path: str, step: int) -> Change:
        old = _of(situation, path).weight
        new = round((old or 1 / _WEIGHT_FACTORS[0]) * _WEIGHT_FACTORS[step - 1], 3)
        words = f"raise the fair sharing weight of {path} from {old:g} to {new:g}"
        return Change({limit_path(situation, path, "weight"): new}, words)

    sides = [reason.own[0] for reason in reasons(answer, SharesForbid)] or _queues(situation, answer)
    for path in dict.fromkeys(sides) if _settings(situation).fair_sharing else ():
        yield Candidate(partial(raised, path), len(_WEIGHT_FACTORS))


def use_both_strategies(situation: Situation, _: Answer) -> Iterator[Candidate]:
    both = get_args(PreemptionStrategy)
    if missing := [each for each in both if each not in _settings(situation).preemption_strategies]:
        words = f"add {missing[0]} to the preemptionStrategies of fair sharing"
        yield only(Change({"admission.preemption_strategies": list(both)}, words))


def ignore_undeclared(_: Situation, __: Answer) -> Iterator[Candidate]:
    words = "have Kueue ignore requests for resources that a queue lists no quota for"
    yield only(Change({"admission.quota_check": "IgnoreUndeclared"}, words, "quotaCheckStrategy: IgnoreUndeclared"))


def shorten_victims_grace(_: Situation, answer: Answer) -> Iterator[Candidate]:
    for reason in reasons(answer, AwaitsVictims):
        for job, seconds in reason.grace_periods[:MOST_ALIKE]:
            yield from shorten(f"jobs[{job}].grace_period", seconds)
