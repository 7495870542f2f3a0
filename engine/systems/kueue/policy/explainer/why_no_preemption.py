"""Why a workload that lacks quota has preempted nobody."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from .....notation.quantities import whole
from .....simulation.causes import Amounts
from .....simulation.reasons import Reason
from ...reasons import no_preemption as reasons
from ...reasons.pending import QuotaInUse
from ..classical import ClassicalSearch, Standing
from ..fair import FairSearch
from ..nomination import FlavorCheck, Mode
from ..quota_tree import Member, Pair, Share
from ..victims import VictimSearch
from ..workloads import State, Workload
from .moment import Moment, is_beyond_maximum
from .why_held import set_aside

ByTrait = dict[reasons.Trait | None, list[Workload]]
"""The workloads that hold contested quota, by what protects them. Under None are those that nothing protects."""


def why_no_preemption(moment: Moment, workload: Workload) -> Iterable[Reason]:
    """Where flavors fail for the same kind of reason, the first flavor's stands for all."""
    if not isinstance(moment.quota_failure(workload), QuotaInUse):
        return ()
    nomination, queue = moment.nomination(workload), moment.queue_of(workload)
    if victims := [victim.workload for victim in nomination.victims]:
        is_under_way = workload.next_preemption_at is not None or any(each.state is State.EVICTED for each in victims)
        if queue.head() is workload and is_under_way:
            return ()
        aside = set_aside(moment, workload) if queue.is_set_aside(workload) else None
        return [reasons.NotTried(tuple(each.name for each in victims), aside)]
    found = list(_after_search(moment, nomination.search)) if nomination.search else []
    failing = (group for group in nomination.groups if not group.chosen or group.chosen.mode <= Mode.NO_VICTIMS)
    for check in (check for group in failing for check in group.tried if not is_beyond_maximum(check)):
        found += _in_flavor(moment, workload.member, check)
    return reversed({reason.code: reason for reason in reversed(found)}.values())


def _in_flavor(moment: Moment, member: Member, check: FlavorCheck) -> Iterator[Reason]:
    if barred := [each for each in check.resources if each.mode is Mode.NO_FIT]:
        asked = _amounts((each.pair, each.request) for each in barred)
        nominal = _amounts((each.pair, member.quota[each.pair]) for each in barred)
        yield reasons.AboveNominal(member.path, check.option.name, asked, nominal, moment.kueue.settings.fair_sharing)
    elif search := next((each.search for each in check.resources if each.mode is Mode.NO_VICTIMS), None):
        yield from _after_search(moment, search)


def by_protection(moment: Moment, search: VictimSearch) -> ByTrait:
    """The lowest priority comes first in each list."""
    found = defaultdict[reasons.Trait | None, list[Workload]](list)
    out_of_reach = _out_of_reach(search)
    for queue in moment.tree_of(search.preemptor).queues:
        holders = [each for each in queue.admitted_workloads() if any(map(each.usage.get, search.contested))]
        shield = _shield(search, queue.member, is_active=queue.is_active) if holders else None
        candidates = set(search.candidates_in(queue.member)) if holders and not shield else set()
        for each in (each for each in holders if each.source is not search.preemptor.source):
            found[shield or (out_of_reach.get(each) if each in candidates else "not_lower")].append(each)
    if isinstance(search, FairSearch) and search.is_outranked and None in found:
        found["share"] += found.pop(None)
    return {trait: sorted(workloads, key=lambda each: each.victim_order) for trait, workloads in found.items()}


def _shield(search: VictimSearch, member: Member, *, is_active: bool) -> reasons.Trait | None:
    """What protects all the workloads of one ClusterQueue."""
    if member is search.member:
        return "own_queue_never" if search.settings.within_cluster_queue == "Never" else None
    cohorts = _side(member, search.member)[1:]
    is_fair = isinstance(search, FairSearch)
    above = (each.is_borrowing if is_fair else each.borrows_any(search.contested) for each in cohorts)
    if not (member.borrows_any(search.contested) and all(above)):
        return "not_borrowing"
    if search.settings.reclaim_within_cohort == "Never":
        return "reclaim_never"
    return None if is_active else "inactive"


def _side(member: Member, other: Member) -> list[Member]:
    """The member, and its cohorts below the one that it has in common with the other."""
    return list(takewhile(lambda each: each not in other.lineage, member.lineage))


def _out_of_reach(search: VictimSearch) -> dict[Workload, reasons.Trait]:
    """Of the candidates, those that the search was not allowed to take."""
    if isinstance(search, FairSearch):
        below = (
            each for side in search.passed_over for member in side.subtree() for each in search.candidates_in(member)
        )
        passes = dict.fromkeys(below, False) | {each: compared.passes for each, compared in search.comparisons.items()}
        return {workload: "share" for workload in passes if not passes[workload]}
    is_modest = not any(search.member.borrows(*each) for each in search.usage.items())
    if not isinstance(search, ClassicalSearch) or is_modest or (search.victims and not search.may_borrow):
        return {}
    elsewhere = (each for each in search.elsewhere if each.standing is Standing.ELSEWHERE)
    return {each.workload: "out_of_reach" for each in elsewhere if not search.yields_to_borrower(each)}


def _after_search(moment: Moment, search: VictimSearch) -> Iterator[Reason]:
    found, member, priority = by_protection(moment, search), search.member, search.preemptor.priority
    if borrowers := found.get("reclaim_never"):
        yield reasons.ReclaimNever(member.path, _names(borrowers))
    if own := found.get("own_queue_never"):
        yield reasons.OwnQueueNever(member.path, _names(own), any_lower=own[0].priority < priority)
    if higher := found.get("not_lower"):
        policies = {
            ("withinClusterQueue", search.settings.within_cluster_queue)
            if each.member is member
            else ("reclaimWithinCohort", search.settings.reclaim_within_cohort)
            for each in higher
        }
        ranked = tuple((each.name, each.priority) for each in higher)
        yield reasons.NotLower(member.path, tuple(sorted(policies)), priority, ranked)
    if beyond := found.get("out_of_reach"):
        yield _would_borrow(search, beyond[0].priority)
    if isinstance(search, FairSearch) and (shielded := found.get("share")):
        yield _shares_forbid(search, shielded, moment.kueue.settings.preemption_strategies)
    if inactive := found.get("inactive"):
        yield reasons.VictimsInactive(tuple(dict.fromkeys(each.member.path for each in inactive)))
    if within := found.get("not_borrowing"):
        queues = dict.fromkeys(each.member for each in within)
        paths = (
            next(each for each in _side(queue, member) if not each.borrows_any(search.contested)) for queue in queues
        )
        yield reasons.NotBorrowing(tuple(dict.fromkeys(each.path for each in paths)))
    if exposed := found.get(None):
        held = _amounts((pair, each.usage.get(pair, 0)) for each in exposed for pair in search.contested)
        yield reasons.TooFewVictims(_names(exposed), held)


def _would_borrow(search: VictimSearch, lowest: int) -> reasons.WouldBorrow:
    member, settings = search.member, search.settings
    over = [pair for pair, amount in search.usage.items() if member.borrows(pair, amount)]
    bounds = (search.preemptor.priority - 1, settings.max_priority_threshold)
    return reasons.WouldBorrow(
        member.path,
        _amounts((pair, member.usage[pair] + search.usage[pair]) for pair in over),
        _amounts((pair, member.quota[pair]) for pair in over),
        None if settings.borrow_within_cohort == "Never" else min(each for each in bounds if each is not None),
        lowest,
    )


def _shares_forbid(search: FairSearch, shielded: list[Workload], strategies: tuple[str, ...]) -> reasons.SharesForbid:
    """The shares are those of the two children of the cohort that it has in common with the first of the others."""
    own = _side(search.member, shielded[0].member)[-1]
    search.member.add(search.usage)
    share = _ratio(own.share)
    search.member.remove(search.usage)
    others: dict[Member, tuple[str, float, float | None]] = {}
    for workload in shielded:
        side, compared = _side(workload.member, search.member)[-1], search.comparisons.get(workload)
        if side.parent is own.parent:
            before, after = (compared.before, _ratio(compared.after)) if compared else (side.share, None)
            others.setdefault(side, (side.path, _ratio(before), after))
    return reasons.SharesForbid((own.path, share), tuple(others.values()), strategies)


def _ratio(share: Share) -> float:
    return math.inf if share.is_infinite else share.value / 1000


def _names(workloads: list[Workload]) -> tuple[str, ...]:
    return tuple(each.name for each in workloads)


def _amounts(usage: Iterable[tuple[Pair, int]]) -> Amounts:
    totals = Counter[str]()
    for (_, resource), amount in usage:
        totals[resource] += amount
    return tuple((resource, whole(amount)) for resource, amount in totals.items())
