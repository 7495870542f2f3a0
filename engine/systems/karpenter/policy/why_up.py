"""Explains why Karpenter keeps a pool's nodes, by running the disruption search without acting."""

from collections.abc import Collection, Hashable, Iterator, Sequence

from ....kubernetes.reasons import DoNotDisrupt, NoRoomElsewhere, kept_alike
from ....notation.durations import TICKS_PER_SECOND
from ....simulation.common_reasons import busy
from ....simulation.reasons import NodeReason, Reason
from ....simulation.reasons.still_up import NeededByPending, PoolMin
from ....simulation.state import Node
from ..causes import NotWorthIt, Offering, PoolNotDisruptable, SpotNotReplaced
from ..reasons import (
    ConsolidateAfterTimer,
    ConsolidationOff,
    NodeBudget,
    Nominated,
    NothingCheaper,
    NotManaged,
    OnlyWhenEmpty,
    RepeatsWithoutSaving,
    SavesTooLittle,
    SearchedRecently,
    SpotToSpotRefused,
    StartupTaint,
)
from ..settings import DisruptionReason, NodePoolSettings
from .consolidation import Command, Unconsolidatable
from .disruption_search import DisruptionSearch, Protection, protections_of
from .nominations import Nominations
from .scheduler import Assignment
from .snapshot import consolidatable_at, startup_taints


class WhyUp:
    def __init__(
        self,
        search: DisruptionSearch,
        nominations: Nominations,
        assignments: Collection[Assignment],
        skipped_until: int | None,
    ) -> None:
        """`assignments` say where the next batch would put the pending pods."""
        self._skipped_until = skipped_until
        self._search = search
        self._now = search.snapshot.now
        self._nominations = nominations
        self._assignments = assignments

    def reasons(self, nodes: Sequence[Node]) -> Iterator[NodeReason]:
        pods_on, pool = self._search.snapshot.pods_on, nodes[0].pool.spec
        if not NodePoolSettings.of(pool).managed:
            yield from busy(nodes)
            yield NodeReason(nodes, NotManaged(pool.name))
            return
        yield from (
            NodeReason([node], StartupTaint(node.name, each)) for node in nodes for each in startup_taints(node)
        )
        nodes = [node for node in nodes if not startup_taints(node)]
        in_use = [node for node in nodes if not pods_on(node).is_empty]
        empty = sorted(set(nodes).difference(in_use), key=lambda node: (consolidatable_at(node), node.order))
        if (wait := NodePoolSettings.of(pool).consolidate_after) == "never":
            yield from busy(nodes)
            yield NodeReason(nodes, ConsolidationOff(pool.name))
            return
        allowance = self._search.snapshot.pod_cache.budgets.allowance()
        protections = {node: protections_of(node, pods_on(node), self._now, allowance)[0] for node in nodes}
        refusals = dict(self._refusals(in_use))
        movable = [node for node in in_use if node not in refusals]
        yield from busy(node for node in in_use if node in refusals or protections[node])
        yield from kept_alike((node, reason) for node, reasons in refusals.items() for reason in reasons)
        yield from kept_alike((node, protection_reason(each)) for node in nodes for each in protections[node])
        yield from self._wanted_for_pods([*empty, *movable])
        if too_early := [node for node in (*empty, *movable) if consolidatable_at(node) > self._now]:
            waited = [(self._now - node.changed_at) / TICKS_PER_SECOND for node in too_early]
            setting = f"pools[{pool.name}].consolidate_after"
            timer = ConsolidateAfterTimer(pool.name, float(wait), setting, min(waited), max(waited))
            yield NodeReason(too_early, timer)
        if self._skipped_until is not None:
            due = [node for node in movable if not protections[node] and consolidatable_at(node) < self._skipped_until]
            yield NodeReason(due, SearchedRecently(self._skipped_until / TICKS_PER_SECOND))
        yield from self._kept_by_min_or_budget([node for node in empty if not protections[node]], "Empty")
        yield from self._kept_by_min_or_budget([node for node in movable if not protections[node]], "Underutilized")

    def _refusals(self, in_use: list[Node]) -> Iterator[tuple[Node, list[Reason]]]:
        """The nodes that could not be consolidated even if their turn had come, each with the reason."""
        outcomes: dict[Hashable, list[Reason]] = {}
        for node in in_use:
            if (key := self._search.equivalence_key(node)) not in outcomes:
                outcomes[key] = self._with_rules(node, refusal) if (refusal := self._refusal(node)) else []
            if reasons := outcomes[key]:
                yield node, reasons

    def _with_rules(self, node: Node, refusal: Reason) -> list[Reason]:
        """Where a rule keeps the pods off nodes that have room, a lack of room is not the reason."""
        if not isinstance(refusal, NoRoomElsewhere | NothingCheaper | SpotToSpotRefused):
            return [refusal]
        rules = self._search.consolidation.why_not_elsewhere(self._search.snapshot, node)
        return [*rules] if rules and isinstance(refusal, NoRoomElsewhere) else [*rules, refusal]

    def _refusal(self, node: Node) -> Reason | None:
        if NodePoolSettings.of(node.pool.spec).consolidation_policy == "WhenEmpty":
            return OnlyWhenEmpty(node.pool.spec.name)
        match outcome := self._search.outcome([node]):
            case Command():
                return None
            case Unconsolidatable.NOTHING_CHEAPER:
                return NothingCheaper(Offering.of(node.pool))
            case Unconsolidatable.NO_ROOM:
                return NoRoomElsewhere()
            case SpotNotReplaced():
                return SpotToSpotRefused(outcome)
            case NotWorthIt():
                return SavesTooLittle(outcome)
        return RepeatsWithoutSaving(outcome)

    def _wanted_for_pods(self, nodes: list[Node]) -> Iterator[NodeReason]:
        asked_about = set(nodes)
        assignments = [each for each in self._assignments if each.target in asked_about]
        targets = {each.target for each in assignments}
        jobs = tuple(dict.fromkeys(each.pod.job.spec.name for each in assignments))
        yield NodeReason([node for node in nodes if node in targets], NeededByPending(jobs))
        nominated = [node for node in nodes if node not in targets and self._nominations.is_nominated(node, self._now)]
        yield NodeReason(nominated, Nominated(self._nominations.window / TICKS_PER_SECOND))

    def _kept_by_min_or_budget(self, nodes: list[Node], reason: DisruptionReason) -> Iterator[NodeReason]:
        if not nodes:
            return
        pool = nodes[0].pool.spec
        above_min = max(self._search.nodes_above_min(pool), 0)
        yield NodeReason(nodes[above_min:], PoolMin(pool.name, pool.min))
        allowed = self._search.allowed_disruptions(pool.name, reason)
        if budget := allowed.tightest_budget:
            due = [node for node in nodes[:above_min] if not allowed.nodes or consolidatable_at(node) <= self._now]
            why = NodeBudget(pool.name, budget.nodes, budget.schedule, allowed.deleting)
            yield NodeReason(due[int(allowed.nodes) :], why)


def protection_reason(protection: Protection) -> Reason:
    if isinstance(protection, PoolNotDisruptable):
        if protection.node:
            return DoNotDisrupt(f"node {protection.node}", f"pools[{protection.pool}].do_not_disrupt_nodes")
        return DoNotDisrupt(f"pool {protection.pool}", f"pools[{protection.pool}].do_not_disrupt")
    return protection.budget or DoNotDisrupt(protection.job, f"jobs[{protection.job}].do_not_disrupt")
