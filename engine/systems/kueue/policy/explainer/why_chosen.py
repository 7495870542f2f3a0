"""Why a workload got its flavors, and why one was chosen as a victim. Both read the nomination that decided it."""

from collections.abc import Iterator

from .....simulation.causes import Cause
from .....simulation.common_reasons import rivals
from .....simulation.decisions import EvictWorkload
from ...causes import Preempted
from ...reasons import choices as reasons
from ...reasons.no_preemption import Trait
from ..nomination import FlavorCheck, Mode, Nomination
from ..quota_tree import Member
from ..workloads import Workload
from .moment import Moment
from .why_no_preemption import by_protection


def why_these_flavors(moment: Moment, nomination: Nomination) -> Iterator[reasons.ThisFlavor]:
    workload, queue = nomination.workload, moment.queue_of(nomination.workload)
    for group in nomination.groups:
        chosen = group.chosen
        assert chosen, "it was admitted"
        tried = {check.option.name: check for check in group.tried}
        options = next(each.flavors for each in queue.needs(group.job).groups if chosen.option in each.flavors)
        losses = (
            (option.name, _lost_on(moment, workload.member, tried.get(option.name), chosen))
            for option in options
            if option != chosen.option
        )
        stopped = not chosen.level or queue.settings.when_can_borrow == "MayStopSearch"
        yield reasons.ThisFlavor(
            chosen.option.name,
            reasons.BestFlavor(_standing(chosen), stopped),
            rivals(losses),
            tuple(each.pair[1] for each in chosen.resources if each.request),
            group.job.spec.name if workload.source.jobs[1:] else None,
        )


def _lost_on(moment: Moment, member: Member, check: FlavorCheck | None, chosen: FlavorCheck) -> Cause:
    if not check or (check.option.suits and not check.resources):
        return reasons.FlavorNotTried()
    if check.mode <= Mode.NO_VICTIMS:
        return reasons.FlavorFailed(moment.failure_of(member, check))
    if _standing(check) == _standing(chosen):
        return reasons.FlavorWorse("borrows_further" if check.level > chosen.level else "tied")
    return reasons.FlavorWorse(_standing(check))


def _standing(check: FlavorCheck) -> reasons.Standing:
    return "preempts" if check.mode is not Mode.FIT else "borrows" if check.level else "fits"


def why_this_victim(moment: Moment, nomination: Nomination, decision: EvictWorkload) -> reasons.ThisWorkload:
    search, cause = nomination.search, decision.cause
    assert search, "it has victims"
    assert isinstance(cause, Preempted)
    victims = [each.workload for each in search.victims]
    victim, spared = (
        next(each for each in victims if each.source is decision.workload),
        {each for each, _ in search.spared},
    )
    is_fair = moment.kueue.settings.fair_sharing

    def outlasted(other: Workload) -> Trait:
        if other in spared:
            return "not_needed"
        if other.member is not victim.member and is_fair:
            return "not_reached"
        if other.member is search.member is not victim.member:
            return "own_queue"
        if other.victim_order < victim.victim_order or victim.member is search.member is not other.member:
            return "not_reached"
        return "priority" if other.priority > victim.priority else "older"

    losses = (
        (other.name, reasons.Spared(trait or outlasted(other)))
        for trait, others in by_protection(moment, search).items()
        for other in others
        if other not in victims and other.source not in moment.kueue.nominations
    )
    rule = reasons.FirstToGo(cause, is_fair, tuple(each.name for each in victims if each is not victim))
    return reasons.ThisWorkload(victim.name, rule, rivals(losses))
