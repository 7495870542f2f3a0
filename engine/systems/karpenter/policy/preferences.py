"""Karpenter takes a pod's preferences as requirements, and drops them one by one while the pod has nowhere to go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from ....kubernetes.pod_rules import EVERY_NODE, Jobs, RuleBook, Scope
from ....notation.label_selectors import Expression, Selector, parse_selector
from ....notation.taints import untolerated
from ....registry import Feature
from ....simulation.cluster import Cluster
from ....simulation.state import JobState, NodeKind
from ..causes import PodRule, RuleKind
from ..labels import with_current_keys
from ..requirements import Requirements, Values
from ..settings import KarpenterSettings


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """The pods that a spread constraint or an affinity term counts. Equal groups share one object."""

    kind: RuleKind
    key: str
    jobs: Jobs
    scope: Scope


class Term(NamedTuple):
    group: Group
    rule: PodRule
    max_skew: int = 0
    min_domains: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class Stage:
    """What a pod asks of a node after some number of relaxations."""

    job: JobState
    required: Requirements
    """Its selector, and the first of the required node affinity terms that remain."""
    wanted: Requirements
    """The same with the heaviest of the preferred terms that remain."""
    preference: PodRule | None
    """That term."""
    terms: tuple[Term, ...]
    ignores_preferred_taints: bool = False
    verdicts: dict[NodeKind, PodRule | None] = field(default_factory=dict, init=False)
    """What it has against each kind of node that has been judged."""


class Preferences:
    def __init__(self, cluster: Cluster, rules: RuleBook) -> None:
        scenario = cluster.scenario
        self._rules = rules
        self._has_pods = scenario.has(Feature.PODS)
        self._are_respected = KarpenterSettings.of(scenario.autoscaler).preference_policy == "Respect"
        self._pool_taints = [taint for pool in scenario.pools for taint in pool.taints]
        self._group = cache(Group)
        self.stages = cache(self._stages)
        """In the order in which they are tried."""

    def _stages(self, job: JobState) -> tuple[Stage, ...]:
        stages = list(self._relaxations(job))
        # Karpenter overlooks PreferNoSchedule taints, those of nodes too, only if some NodePool has one.
        if untolerated((), self._pool_taints, preferences=True):
            stages.append(replace(stages[-1], ignores_preferred_taints=True))
        return tuple(stages)

    def _relaxations(self, job: JobState) -> Iterator[Stage]:
        alternatives = list(job.shape.filter.terms)
        kept, affinities, spreads = self._terms(job) if self._has_pods else ([], [], [])
        node_terms = self._preferred_node_terms(job) if self._has_pods and self._are_respected else []

        def stage() -> Stage:
            required = [*job.shape.filter.selector, *(alternatives[0] if alternatives else ())]
            preferred, rule = node_terms[0] if node_terms else ((), None)
            terms = sorted([*kept, *affinities, *spreads], key=lambda term: term.group.kind == "spread")
            return Stage(job, as_requirements(required), as_requirements([*required, *preferred]), rule, tuple(terms))

        yield stage()
        for droppable, least in ((alternatives, 1), (affinities, 0), (node_terms, 0), (spreads, 0)):
            while len(droppable) > least:
                del droppable[0]
                yield stage()

    def _preferred_node_terms(self, job: JobState) -> list[tuple[Selector, PodRule]]:
        terms = sorted(enumerate(job.spec.node_affinity), key=lambda each: -(each[1].weight or 0))
        return [
            (parse_selector(term.selector), PodRule("label", term.selector, True, "node_affinity", index))
            for index, term in terms
            if term.weight
        ]

    def _terms(self, job: JobState) -> tuple[list[Term], list[Term], list[Term]]:
        """The required ones, the preferred affinities in the order in which they go, and the preferred spreads."""
        spec = job.spec
        affinities = [*self._affinities(job, "pod affinity"), *self._affinities(job, "pod anti-affinity")]
        spreads = []
        for index, each in enumerate(self._rules.spreads(job, spec.topology_spread, needs_all_keys=False)):
            key, is_preferred = each.spec.topology_key, each.spec.when_unsatisfiable == "ScheduleAnyway"
            rule = PodRule("spread", key, is_preferred, "topology_spread", index)
            group = self._group("spread", key, each.jobs, each.scope)
            spreads.append(Term(group, rule, each.spec.max_skew, each.spec.min_domains or 0))
        required = [term for term in affinities + spreads if not term.rule.is_preference]
        for key, owners, _ in self._rules.of(job).repelled_by:
            owner = min(each.spec.name for each in owners)
            rule = PodRule("anti-affinity of others", key, other=owner)
            required.append(Term(self._group("pod anti-affinity", key, owners, EVERY_NODE), rule))
        return required, self._preferred(affinities), self._preferred(spreads)

    def _preferred(self, terms: list[Term]) -> list[Term]:
        return [term for term in terms if term.rule.is_preference and self._are_respected]

    def _affinities(self, job: JobState, kind: RuleKind) -> Iterator[Term]:
        field = "pod_affinity" if kind == "pod affinity" else "pod_anti_affinity"
        for index, each in sorted(enumerate(getattr(job.spec, field)), key=lambda each: -(each[1].weight or 0)):
            jobs = self._rules.selected(job, each.selector, each.namespaces)
            rule = PodRule(kind, each.topology_key, bool(each.weight), field, index)
            yield Term(self._group(kind, each.topology_key, jobs, EVERY_NODE), rule)


def as_requirements(expressions: Sequence[Expression]) -> Requirements:
    return with_current_keys((each.key, Values.of(each)) for each in expressions)
