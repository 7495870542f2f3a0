"""Candidates that change nominal quotas, and borrowing and lending limits."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from ....analysis.answers import Answer
from ....analysis.fixes.candidates.candidate import Candidate, Change, joined, only
from ....analysis.fixes.candidates.quotas import limit_path
from ....analysis.fixes.situation import MOST_ALIKE, Situation, reasons
from ....notation.phrases import listed
from ....notation.quantities import (
    describe_amount,
    describe_number,
    describe_resources,
    format_quantity,
    resource_title,
    units,
    whole,
)
from ....scenario.editing.paths import path_within
from ....scenario.model.queues import is_at_or_below
from ..queue_tree import StatedQuota, resource_groups, stated_quotas
from ..reasons.pending import BehindHead, FlavorFailure, FlavorsFail, NoQuotaFor

_MOST_DONORS = 2


class _Quota:
    """One member's quota in one flavor, as it stands at the moment."""

    def __init__(self, situation: Situation, queue: str, stated: StatedQuota) -> None:
        self.queue, self.amounts = queue, stated.quota
        self._situation, self._is_listed = situation, bool(stated.location)
        self.in_flavor = f" in flavor {stated.quota.name}" if self._is_listed else ""

    def path(self, field: str, resource: str) -> str:
        if not self._is_listed:
            return path_within(limit_path(self._situation, self.queue, field), resource)
        flavors = limit_path(self._situation, self.queue, "flavors")
        return path_within(f"{flavors}[{self.amounts.name}].{field}", resource)

    def moved_by(self, field: str, resource: str, change: int) -> Change:
        old = getattr(self.amounts, field)[resource]
        new = whole(units(old) + change)
        noun = f"{resource_title(resource)} {field.replace('_', ' ')}"
        words = (
            f"{'raise' if change > 0 else 'lower'} the {noun} of {self.queue}{self.in_flavor} from "
            f"{describe_number(old, resource)} to {describe_number(new, resource)}"
        )
        return Change({self.path(field, resource): format_quantity(new, resource)}, words)


def _quota(situation: Situation, queue: str, flavor: str) -> _Quota | None:
    stated = (each for each in stated_quotas(situation.queues[queue]) if each.quota.name == flavor)
    return next((_Quota(situation, queue, each) for each in stated), None)


def _shortages(situation: Situation, answer: Answer) -> Iterator[tuple[FlavorsFail, FlavorFailure]]:
    """The flavors that lack quota, for the answer's workloads or the head that they wait behind."""
    found = [*reasons(answer, FlavorsFail), *(each.head_waits_for for each in reasons(answer, BehindHead))]
    if answer.question != "pending":
        found += [reason for each in situation.answers for reason in reasons(each, FlavorsFail)]
    failing = (reason for reason in found if isinstance(reason, FlavorsFail))
    return islice(((each, failure) for each in failing for failure in each.failures if failure.shortages), MOST_ALIKE)


class _Steps:
    """Amounts by which to raise a quota: the first is one pod's request, and the last covers all that is pending."""

    def __init__(self, situation: Situation, answer: Answer, reason: FlavorsFail, failure: FlavorFailure) -> None:
        waiting, tree = situation.waiting(answer), reason.cohort or reason.queue
        rivals = [
            situation.jobs[name] for name in situation.pending if is_at_or_below(situation.jobs[name].queue, tree)
        ]
        self.size: dict[str, int] = {}
        self.count = 1
        for short in failure.shortages:
            name, missing = short.resource, units(short.asked) - units(short.available)
            per_pod = min((units(job.resources[name]) for job in waiting if job.resources.get(name)), default=units(1))
            whole_unit = units(2**30 if name == "memory" else 1)
            self.size[name] = size = min(per_pod, whole_unit)
            # Others may be first in line, and borrowers may take the new quota before the workload arrives.
            pending = sum(units(job.resources.get(name, 0)) * situation.pending[job.name] for job in rivals)
            self.count = max(self.count, math.ceil((missing + max(pending, units(short.asked))) / size))
        missing_units = {each.resource: units(each.asked) - units(each.available) for each in failure.shortages}
        self._needed = {name: math.ceil(amount / self.size[name]) for name, amount in missing_units.items()}

    def at(self, step: int) -> dict[str, int]:
        """The resources grow in proportion to what is missing of each."""
        most = max(self._needed.values())
        return {name: math.ceil(step * needed / most) * self.size[name] for name, needed in self._needed.items()}


def raise_nominal_quota(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    def raised(quota: _Quota, steps: _Steps, step: int) -> Change:
        return joined([quota.moved_by("nominal_quota", name, more) for name, more in steps.at(step).items()])

    for reason, failure in _shortages(situation, answer):
        if quota := _quota(situation, reason.queue, failure.flavor):
            steps = _Steps(situation, answer, reason, failure)
            yield Candidate(partial(raised, quota, steps), steps.count)


def move_nominal_quota(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """The total stays as it is, so it needs no more nodes. The queues that use least of theirs are asked first."""
    for reason, failure in _shortages(situation, answer):
        if not (own := _quota(situation, reason.queue, failure.flavor)):
            continue
        steps, scarce = _Steps(situation, answer, reason, failure), failure.shortages[-1].resource
        others = filter(
            None, (_quota(situation, path, failure.flavor) for path in situation.queues if path != own.queue)
        )
        donors = [each for each in others if all(each.amounts.nominal_quota.get(name) for name in steps.size)]
        donors.sort(key=lambda each: situation.reported(each.queue, scarce) - each.amounts.nominal_quota[scarce])
        for donor in donors[:_MOST_DONORS]:
            spare = min(units(donor.amounts.nominal_quota[name]) // size for name, size in steps.size.items())
            yield Candidate(partial(_moved, donor, own, steps), min(steps.count, spare), is_trade=True)


def _moved(donor: _Quota, own: _Quota, steps: _Steps, step: int) -> Change:
    amounts = steps.at(step)
    moves = [own.moved_by("nominal_quota", name, amount) for name, amount in amounts.items()]
    moves += [donor.moved_by("nominal_quota", name, -amount) for name, amount in amounts.items()]

    def leaves(quota: _Quota, sign: int) -> str:
        after = {name: whole(units(quota.amounts.nominal_quota[name]) + sign * each) for name, each in amounts.items()}
        return listed(describe_number(amount, name) for name, amount in after.items())

    moved = describe_resources({name: whole(each) for name, each in amounts.items()})
    sides = f"from {donor.queue} (leaving {leaves(donor, -1)}) to {own.queue} (making {leaves(own, 1)})"
    return Change(joined(moves).settings, f"move {moved} of nominal quota{own.in_flavor} {sides}")


def raise_limits(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """Every borrowing limit that is in the way at once, or one lending limit."""

    def raised(field: str, quotas: list[tuple[_Quota, str]], steps: _Steps, step: int) -> Change:
        changes = []
        for quota, name in quotas:
            more = steps.at(step)[name]
            if field == "lending_limit" and name in quota.amounts.nominal_quota:
                lendable = units(quota.amounts.nominal_quota[name]) - units(quota.amounts.lending_limit[name])
                more = min(more, lendable) if lendable > 0 else more
            changes.append(quota.moved_by(field, name, more))
        return joined(changes)

    for reason, failure in _shortages(situation, answer):
        steps = _Steps(situation, answer, reason, failure)
        limited = [(path, each.resource) for each in failure.shortages for path, _ in each.limited]
        withheld = [(path, each.resource) for each in failure.shortages for path, _ in each.withheld]
        lenders = list(dict.fromkeys(path for path, _ in withheld))[:MOST_ALIKE]
        groups = [("borrowing_limit", limited)]
        groups += [("lending_limit", [each for each in withheld if each[0] == lender]) for lender in lenders]
        for field, limits in groups:
            if quotas := [(quota, name) for path, name in limits if (quota := _quota(situation, path, failure.flavor))]:
                yield Candidate(partial(raised, field, quotas, steps), steps.count)


def borrow_other_flavor(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """A queue borrows only in the flavors that it lists."""
    for reason in (each for each in reasons(answer, FlavorsFail) if each.cohort):
        queue = situation.queues[reason.queue]
        own = {each.quota.name: each for each in stated_quotas(queue)}
        covered = own[reason.failures[0].flavor].quota.nominal_quota
        if not all(each.location for each in own.values()):
            continue
        tree = (each for path, each in situation.queues.items() if is_at_or_below(path, reason.cohort or ""))
        theirs = (each.quota for other in tree for each in stated_quotas(other))
        names = dict.fromkeys(each.name for each in theirs if each.nominal_quota.keys() >= covered.keys())
        for name in [name for name in names if name not in own][:MOST_ALIKE]:
            path = f"{limit_path(situation, reason.queue, 'flavors')}[{len(own)}]"
            words = f"add flavor {name} to {reason.queue} with a nominal quota of 0, so that it may borrow there"
            yield only(Change({path: {"name": name, "nominal_quota": dict.fromkeys(covered, 0)}}, words))


def cover_resources(situation: Situation, answer: Answer) -> Iterator[Candidate]:
    """All the flavors of a resource group must name the same resources."""

    def covered(quotas: list[_Quota], sizes: Mapping[str, int], step: int) -> Change:
        amounts = {name: whole(size * step) for name, size in sizes.items()}
        settings = {
            quota.path("nominal_quota", name): format_quantity(amount, name)
            for quota in quotas
            for name, amount in amounts.items()
        }
        where = quotas[0].in_flavor if len(quotas) == 1 else f" in each of {listed(q.amounts.name for q in quotas)}"
        given = listed(describe_amount(amount, name) for name, amount in amounts.items())
        return Change(settings, f"give {quotas[0].queue} a nominal quota of {given}{where}")

    for reason in reasons(answer, NoQuotaFor):
        jobs = [job for job in situation.scenario.jobs if job.queue == reason.queue]
        sizes = {name: max(units(job.resources.get(name, 0)) for job in jobs) or units(1) for name in reason.resources}
        first = next(iter(resource_groups(situation.queues[reason.queue])), [])
        if quotas := list(filter(None, (_quota(situation, reason.queue, each.name) for each in first))):
            yield Candidate(partial(covered, quotas, sizes), sum(job.count for job in jobs))
