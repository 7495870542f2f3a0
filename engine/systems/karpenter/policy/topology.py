"""Spread and pod affinity as Karpenter judges them. The counts of running pods come from the placement checker.

Unlike the scheduler, Karpenter knows the domains that any NodePool could give, and can always add a host.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from ....kubernetes.topology import Topology as RunningPods
from ....scenario.model.pods import HOSTNAME
from ....simulation.state import JobState, Node
from ..requirements import ANY, Requirements, Values
from .node_claims import NodeClaim
from .preferences import Group, Stage, Term, as_requirements
from .templates import Template

Leaving = Iterable[tuple[JobState, Node, int]]
"""Running pods that are being scheduled again, and so do not count where they are."""


class _Counts:
    """One group's pods in each domain, as a scheduling simulation goes on."""

    def __init__(self, group: Group, running: RunningPods, offered: Iterable[str], gone: Collection[Node]) -> None:
        is_by_host = group.key == HOSTNAME
        counts = running.counts(group.jobs, None if is_by_host else group.key, group.scope, terminating=False)
        self.domain_of = counts.domains.of
        self._before = counts.pods
        self._change: dict[Hashable, int] = {}
        self.domains: list[str] = []
        """In order. Hosts are not listed."""
        if not is_by_host:
            in_use = (name for name, nodes in counts.domains.nodes.items() if any(each not in gone for each in nodes))
            self.domains = sorted({*offered, *map(str, in_use)})
        self._occupied = len(counts.pods)

    def __getitem__(self, domain: Hashable) -> int:
        return self._before.get(domain, 0) + self._change.get(domain, 0)

    @property
    def has_pods(self) -> bool:
        return self._occupied > 0

    def add(self, domain: Hashable, count: int) -> None:
        before = self[domain]
        self._change[domain] = self._change.get(domain, 0) + count
        self._occupied += bool(before + count) - bool(before)
        if isinstance(domain, str) and count > 0 and domain not in self.domains:
            self.domains = sorted([*self.domains, domain])


class OfferedDomains:
    """The values of a topology key that the NodePools could give."""

    def __init__(self, templates: Collection[Template]) -> None:
        self._templates = templates
        self.of: Callable[[Group], frozenset[str]] = cache(self._of)

    def _of(self, group: Group) -> frozenset[str]:
        tolerated = (each for each in self._templates if not each.untolerated(group.scope.filter.tolerations, False))
        return frozenset(value for each in tolerated for value in each.offered(each.requirements, group.key).listed)


class Topology:
    def __init__(
        self,
        running: RunningPods,
        offered: OfferedDomains,
        stages: Collection[Stage],
        leaving: Leaving,
        gone: Collection[Node],
    ) -> None:
        """`stages` are all those of the pods to be scheduled, and `gone` the nodes that take no part."""
        jobs = frozenset(stage.job for stage in stages)
        groups = dict.fromkeys(term.group for stage in stages for term in stage.terms if _applies(term))
        self._counts = {group: _Counts(group, running, offered.of(group), gone) for group in groups}
        self._planned: dict[JobState, list[tuple[_Counts, Hashable, int]]] = {}
        self._counted_in: dict[JobState, list[Group]] = {}
        for group in groups:
            for job in jobs & group.jobs:
                self._counted_in.setdefault(job, []).append(group)
        for job, node, count in leaving if groups else ():
            self.record_on_node(job, node, -count)

    def terms(self, stage: Stage) -> list[Term]:
        return [term for term in stage.terms if term.group in self._counts]

    def host_refusal(self, stage: Stage, host: Node | NodeClaim | None) -> Term | None:
        """`None` stands for a new node. While pods of one job are added, a host that refuses one refuses them all."""
        for term in self.terms(stage):
            if (group := term.group).key == HOSTNAME:
                counts, matches_itself = self._counts[group], stage.job in group.jobs
                if group.kind == "spread":
                    is_allowed = counts[host] + matches_itself <= term.max_skew
                elif group.kind == "pod affinity":
                    is_allowed = counts[host] > 0 or (matches_itself and not counts.has_pods)
                else:
                    is_allowed = not counts[host]
                if not is_allowed:
                    return term
        return None

    def domain_terms(self, stage: Stage) -> list[Term]:
        return [term for term in self.terms(stage) if term.group.key != HOSTNAME]

    def domain_refusal(self, stage: Stage, node: Node) -> Term | None:
        for term in self.domain_terms(stage):
            value = node.labels.get(term.group.key)
            if value is None or not self.allowed(stage, term, Values.among([value])):
                return term
        return None

    def narrowing(self, stage: Stage, template: Template, requirements: Requirements) -> Requirements | Term:
        """The domains that the pod leaves a planned node, or the term that leaves it none."""
        chosen: dict[str, Values] = {}
        for term in self.domain_terms(stage):
            key = term.group.key
            usable = chosen.get(key) or template.offered(requirements, key)
            allowed = self.allowed(stage, term, template.possible(requirements, key), usable)
            chosen[key] = Values.among(allowed).within(usable)
            if not chosen[key].is_possible:
                return term
        return tuple(sorted(chosen.items()))

    def allowed(self, stage: Stage, term: Term, open_to_node: Values, usable: Values = ANY) -> list[str]:
        """Where Karpenter draws among equal domains until a pass succeeds, this takes the first that is usable."""
        group, counts = term.group, self._counts[term.group]
        open_to_pod = list(filter(dict(stage.required).get(group.key, ANY).allows, counts.domains))
        domains = sorted(filter(open_to_node.allows, open_to_pod), key=lambda domain: not usable.allows(domain))
        matches_itself = stage.job in group.jobs
        if group.kind == "spread":
            fewest = min(map(counts.__getitem__, open_to_pod), default=0) if len(open_to_pod) >= term.min_domains else 0
            emptiest = sorted(domains, key=counts.__getitem__)[:1]
            return [domain for domain in emptiest if counts[domain] + matches_itself - fewest <= term.max_skew]
        if group.kind == "pod anti-affinity":
            return [domain for domain in domains if not counts[domain]]
        if matches_itself and not any(counts[domain] for domain in open_to_pod):
            return domains[:1]
        return [domain for domain in domains if counts[domain]]

    def allowed_anywhere(self, stage: Stage, term: Term) -> list[str]:
        domains = self._counts[term.group].domains
        return [domain for domain in domains if self.allowed(stage, term, Values.among([domain]))]

    def record_on_node(self, job: JobState, node: Node, count: int) -> None:
        for group in self._counted_in.get(job, ()):
            counts = self._counts[group]
            if (domain := counts.domain_of(node)) is not None:
                counts.add(domain, count)

    def record_on_claim(self, job: JobState, claim: NodeClaim, count: int) -> None:
        for group in self._counted_in.get(job, ()):
            for domain in _domains_of_claim(group, claim):
                self._counts[group].add(domain, count)
                self._planned.setdefault(job, []).append((self._counts[group], domain, count))

    @contextmanager
    def without_planned(self, job: JobState) -> Iterator[None]:
        """The counts as they were when the existing nodes would take no more of the job's pods."""
        planned = self._planned.get(job, ())
        for counts, domain, count in planned:
            counts.add(domain, -count)
        yield
        for counts, domain, count in planned:
            counts.add(domain, count)


def _applies(term: Term) -> bool:
    """Other pods' anti-affinity counts only while there are such pods."""
    return term.rule.other is None or any(job.asks for job in term.group.jobs)


def _domains_of_claim(group: Group, claim: NodeClaim) -> Iterator[Hashable]:
    """A node whose zone is still open counts against every zone for anti-affinity, and otherwise in none."""
    template, node_filter = claim.template, group.scope.filter
    selectors = (as_requirements([*node_filter.selector, *term]) for term in node_filter.terms or [()])
    if template.untolerated(node_filter.tolerations, False):
        return
    if not any(template.narrow(claim.requirements, wanted) for wanted in selectors):
        return
    if group.key == HOSTNAME:
        yield claim
    elif (
        len(values := template.possible(claim.requirements, group.key).listed) == 1 or group.kind == "pod anti-affinity"
    ):
        yield from values
