"""Each job's rules about other pods, with every selector resolved once to the jobs that it matches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from ..notation.host_ports import HostPort, parse_host_port
from ..notation.label_selectors import EVERYTHING, parse_selector, selects
from ..registry import Feature
from ..scenario.model.node_filters import NodeFilter
from ..scenario.model.pods import PodAffinityTerm, SpreadConstraint
from ..simulation.cluster import Cluster
from ..simulation.state import JobState

Jobs = frozenset[JobState]
"""The pods that a selector matches. A set has no order, so only test it or add up over it."""

NO_JOBS: Jobs = frozenset()


class Term(NamedTuple):
    """A pod affinity or anti-affinity term."""

    key: str
    jobs: Jobs
    weight: int = 0
    """0 if it is required, and below 0 for a preferred anti-affinity."""


class Scope(NamedTuple):
    """The nodes that a count covers: those that have all the keys, and whose labels and taints pass the filter."""

    keys: frozenset[str] = frozenset()
    filter: NodeFilter = NodeFilter(tolerations=("*",))


EVERY_NODE = Scope()


class Spread(NamedTuple):
    spec: SpreadConstraint
    jobs: Jobs
    scope: Scope

    @property
    def counted_jobs(self) -> Jobs:
        """kube-scheduler counts no pod at all for an empty selector."""
        return NO_JOBS if self.spec.selector == EVERYTHING else self.jobs


@dataclass(frozen=True, slots=True, eq=False)
class PodRules:
    ports: tuple[tuple[str, Jobs], ...] = ()
    """Each of its host ports, with the jobs whose ports clash with it."""
    spread: tuple[Spread, ...] = ()
    affinity: tuple[Term, ...] = ()
    anti_affinity: tuple[Term, ...] = ()
    repelled_by: tuple[Term, ...] = ()
    """Required anti-affinity terms that match it, turned round: each has the jobs that own the term."""
    preferred_spread: tuple[Spread, ...] = ()
    preferred: tuple[Term, ...] = ()
    """Its preferred affinity and anti-affinity."""

    @property
    def depends_on_other_pods(self) -> bool:
        """Whether other pods can shut it out of a node that has room."""
        return bool(self.ports or self.spread or self.affinity or self.anti_affinity or self.repelled_by)

    def counts(self, job: JobState) -> bool:
        """Whether a pod of that job bears on any of its required rules."""
        rules: tuple[Spread | Term, ...] = (*self.spread, *self.affinity, *self.anti_affinity, *self.repelled_by)
        return any(job in rule.jobs for rule in rules) or any(job in jobs for _, jobs in self.ports)


NO_RULES = PodRules()


def is_tried(job: JobState) -> bool:
    """A scheduler never sees a pod that is gated, or that names another scheduler."""
    return not (job.spec.scheduling_gates or job.spec.other_scheduler)


class RuleBook:
    """It holds nothing that changes in a run."""

    def __init__(self, cluster: Cluster) -> None:
        self._jobs = list(cluster.jobs.values())
        self._selected = cache(self._select)
        self.all_of = cache(_intersection)
        """The jobs that match every one of some terms."""
        ruled = [job for job in self._jobs if _has_rules(job)] if cluster.scenario.has(Feature.PODS) else []
        self._ports: dict[tuple[int, str], list[tuple[HostPort, JobState]]] = defaultdict(list)
        self._clashing = cache(self._clash)
        owners: dict[Term, list[JobState]] = defaultdict(list)
        for job in ruled:
            for port in map(parse_host_port, job.spec.host_ports):
                self._ports[port[:2]].append((port, job))
            for term in self._terms(job, job.spec.pod_anti_affinity):
                if not term.weight:
                    owners[term].append(job)
        repelled: dict[JobState, list[Term]] = defaultdict(list)
        for term, jobs in owners.items():
            turned = Term(term.key, frozenset(jobs))
            for job in term.jobs:
                repelled[job].append(turned)
        self._rules = {job: self._read(job, repelled.get(job, ())) for job in dict.fromkeys([*ruled, *repelled])}

    def __bool__(self) -> bool:
        """Whether any job has a rule about other pods."""
        return bool(self._rules)

    def of(self, job: JobState) -> PodRules:
        return self._rules.get(job, NO_RULES)

    def is_involved(self, job: JobState) -> bool:
        """Whether it has a rule or a preference about other pods, or one of theirs matches it."""
        return job in self._involved

    @cached_property
    def _involved(self) -> Jobs:
        matched: set[Jobs] = set()
        for rules in self._rules.values():
            matched.update(each.jobs for each in (*rules.spread, *rules.preferred_spread))
            matched.update(term.jobs for term in (*rules.affinity, *rules.preferred))
        return frozenset(self._rules).union(*matched)

    def selected(self, owner: JobState, selector: str | None, namespaces: tuple[str, ...] = ()) -> Jobs:
        """No selector means the owner's own pods, and no namespaces means the owner's."""
        if selector is None:
            return frozenset(owner.listed.with_variants())
        return self._selected(selector, namespaces or (owner.spec.namespace,))

    def spreads(
        self, job: JobState, constraints: Sequence[SpreadConstraint], *, needs_all_keys: bool = True
    ) -> tuple[Spread, ...]:
        """The constraints are all of one kind. Under the system's default ones, a node need not have every key."""
        keys = frozenset(each.topology_key for each in constraints if needs_all_keys)
        return tuple(Spread(each, self.selected(job, each.selector), _scope(job, each, keys)) for each in constraints)

    def _read(self, job: JobState, repelled_by: Iterable[Term]) -> PodRules:
        spec = job.spec
        terms, anti_terms = (
            list(self._terms(job, spec.pod_affinity)),
            list(self._terms(job, spec.pod_anti_affinity, -1)),
        )
        required, preferred = (
            self.spreads(job, [each for each in spec.topology_spread if each.when_unsatisfiable == kind])
            for kind in ("DoNotSchedule", "ScheduleAnyway")
        )
        return PodRules(
            ports=tuple((port, self._clashing(parse_host_port(port))) for port in spec.host_ports),
            spread=required,
            affinity=tuple(term for term in terms if not term.weight),
            anti_affinity=tuple(term for term in anti_terms if not term.weight),
            repelled_by=tuple(repelled_by),
            preferred_spread=preferred,
            preferred=tuple(term for term in terms + anti_terms if term.weight),
        )

    def _terms(self, job: JobState, terms: Iterable[PodAffinityTerm], sign: int = 1) -> Iterator[Term]:
        for each in terms:
            yield Term(each.topology_key, self.selected(job, each.selector, each.namespaces), sign * (each.weight or 0))

    def _clash(self, port: HostPort) -> Jobs:
        return frozenset(job for other, job in self._ports[port[:2]] if port.clashes_with(other))

    def _select(self, text: str, namespaces: tuple[str, ...]) -> Jobs:
        selector, by_label = parse_selector(text), self._by_label
        places: Sequence[str | None] = [None] if EVERYTHING in namespaces else namespaces
        labels: list[Sequence[tuple[str, str] | None]] = [[None]]
        labels += [[(each.key, value) for value in each.values] for each in selector if each.operator == "In"]
        choices = ([by_label.get(key, []) for key in product(places, one_of)] for one_of in labels)
        fewest = min(choices, key=lambda lists: sum(map(len, lists)))
        return frozenset(job for jobs in fewest for job in jobs if selects(selector, job.spec.labels))

    @cached_property
    def _by_label(self) -> dict[tuple[str | None, tuple[str, str] | None], list[JobState]]:
        """By namespace and label, where None stands for any."""
        index = defaultdict(list)
        for job in self._jobs:
            for label in (None, *job.spec.labels.items()):
                for namespace in (None, job.spec.namespace):
                    index[namespace, label].append(job)
        return index


def _has_rules(job: JobState) -> bool:
    spec = job.spec
    return bool(spec.host_ports or spec.topology_spread or spec.pod_affinity or spec.pod_anti_affinity)


def _scope(job: JobState, constraint: SpreadConstraint, keys: frozenset[str]) -> Scope:
    honoured = job.shape.filter if constraint.node_affinity_policy == "Honor" else NodeFilter()
    tolerations = job.shape.tolerations if constraint.node_taints_policy == "Honor" else ("*",)
    return Scope(keys, honoured._replace(tolerations=tolerations))


def _intersection(terms: tuple[Term, ...]) -> Jobs:
    return terms[0].jobs.intersection(*(term.jobs for term in terms[1:])) if terms[1:] else terms[0].jobs
