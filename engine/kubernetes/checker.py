"""The one place that says whether a pod may run on a node, real or planned, and which rule shuts it out if not.

These are kube-scheduler's filters, which YuniKorn's shim and the node autoscalers run too.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum, auto
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from ..notation.taints import untolerated
from ..simulation.cluster import Cluster
from ..simulation.state import JobState, MachinePool, Node, NodeKind, NodeState, Shape
from ..simulation.vectors import Vector, copies_that_fit, fits
from .pod_rules import RuleBook, Spread, Term
from .topology import DomainCounts, PlannedNode, Site, Topology


class Rule(StrEnum):
    """In the order in which they are applied."""

    CORDON = auto()
    TAINT = auto()
    NODE_AFFINITY = auto()
    """The node selector, or required node affinity."""
    HOST_PORT = auto()
    RESOURCES = auto()
    SPREAD_LABEL = auto()
    """The node lacks a spread constraint's topology key."""
    SPREAD = auto()
    POD_AFFINITY = auto()
    POD_ANTI_AFFINITY = auto()
    EXISTING_ANTI_AFFINITY = auto()
    """A pod in the node's domain has an anti-affinity that the new pod matches."""


class Refusal(NamedTuple):
    rule: Rule
    what: tuple[str, ...] = ()
    """The untolerated taints, every resource that is short, the host port, or the topology key."""


Test = Callable[[Site], Refusal | None]

_CORDONED = Refusal(Rule.CORDON)


def refusal_by_kind(shape: Shape, kind: NodeKind) -> Refusal | None:
    """The rules that give the same answer throughout a run: the cordon, taints and labels."""
    return None if shape.allows[kind] else next(refusals_by_kind(shape, kind))


def refusals_by_kind(shape: Shape, kind: NodeKind) -> Iterator[Refusal]:
    if kind.unschedulable and not shape.allows.tolerates_cordon:
        yield _CORDONED
    if taints := untolerated(shape.tolerations, kind.taints):
        yield Refusal(Rule.TAINT, taints)
    if not shape.filter.selects(kind.labels):
        yield Refusal(Rule.NODE_AFFINITY)


def _is_closed(job: JobState, node: Site) -> bool:
    """A draining node takes nothing but its own DaemonSet pods, whatever a pod tolerates."""
    return isinstance(node, Node) and node.state is NodeState.DRAINING and not job.is_daemon


class PlacementChecker(Topology):
    def __init__(self, cluster: Cluster, rules: RuleBook | None = None) -> None:
        """Whoever makes many checkers of one cluster should read its rules once, and give them to each."""
        super().__init__(cluster)
        self.rules = RuleBook(cluster) if rules is None else rules
        self._tests = cache(self._make_tests)
        self._by_kind = cache(refusal_by_kind)
        self._planned = count(1)

    def refusal(self, job: JobState, node: Site, free: Vector | None = None) -> Refusal | None:
        """The first rule that shuts a pod of the job out. `free` overrides the node's room."""
        if _is_closed(job, node):
            return _CORDONED
        if refusal := self._by_kind(job.shape, node.kind):
            return refusal
        before_resources, after_resources = self._tests(job)
        return (
            _first(before_resources, node)
            or self._lack_of_room(job.shape, self.free(node) if free is None else free)
            or _first(after_resources, node)
        )

    def refusals(self, job: JobState, node: Site) -> list[Refusal]:
        """Every rule that shuts a pod of the job out, in order."""
        before_resources, after_resources = self._tests(job)
        found = [
            *([_CORDONED] if _is_closed(job, node) else []),
            *refusals_by_kind(job.shape, node.kind),
            *(test(node) for test in before_resources),
            self._lack_of_room(job.shape, self.free(node)),
            *(test(node) for test in after_resources),
        ]
        return list(dict.fromkeys(filter(None, found)))

    def refusal_by_other_pods(self, job: JobState, node: Site) -> Refusal | None:
        """Only host ports, spread constraints and pod affinity."""
        before_resources, after_resources = self._tests(job)
        return _first(before_resources, node) or _first(after_resources, node)

    def room_for(self, job: JobState, node: Site, most: int, free: Vector | None = None) -> int:
        """How many pods of the job the node would take one after another, up to `most`."""
        if self.refusal(job, node, free):
            return 0
        most = copies_that_fit(job.shape.amounts, self.free(node) if free is None else free, most)
        if most <= 1 or not self.rules.of(job).depends_on_other_pods:
            return most
        with self.trial():
            for taken in range(1, most):
                self.add_pods(job, node)
                if self.refusal_by_other_pods(job, node):
                    return taken
        return most

    def tally(self, job: JobState, nodes: Iterable[Site] | None = None) -> Counter[Refusal | None]:
        """The nodes by the rule that shuts each out; None counts those that pass. By default, all that have joined."""
        if nodes is None:
            nodes = (node for node in self.cluster.nodes() if node.state is not NodeState.BOOTING)
        return Counter(self.refusal(job, node) for node in nodes)

    def plan_node(self, pool: MachinePool, labels: Mapping[str, str] = {}) -> PlannedNode:
        """An empty node with a hostname of its own and these labels, such as a zone. `add_node` makes it count."""
        name = f"(new node {next(self._planned)})"
        labels = self.cluster.labels_of(pool, name, labels)
        return PlannedNode(self.cluster.kinds.of(pool, name, labels, pool.spec.taints), labels, pool.expected)

    def spread_counts(self, spread: Spread) -> DomainCounts:
        return self.counts(spread.counted_jobs, spread.spec.topology_key, spread.scope, terminating=False)

    def counts_for(self, job: JobState) -> list[tuple[str | None, DomainCounts]]:
        """All that `refusal_by_other_pods` reads, by topology key. Nodes that are alike in these get one answer."""
        rules = self.rules.of(job)
        return [
            *((None, self.counts(jobs, None)) for _, jobs in rules.ports),
            *((each.spec.topology_key, self.spread_counts(each)) for each in rules.spread),
            *((term.key, self.counts(self.rules.all_of(rules.affinity), term.key)) for term in rules.affinity),
            *((term.key, self.counts(term.jobs, term.key)) for term in (*rules.anti_affinity, *rules.repelled_by)),
        ]

    def _lack_of_room(self, shape: Shape, free: Vector) -> Refusal | None:
        if fits(shape.needs, free):
            return None
        names = self.cluster.space.names
        return Refusal(Rule.RESOURCES, tuple(names[at] for at in shape.named if free[at] < shape.amounts[at]))

    def _make_tests(self, job: JobState) -> tuple[list[Test], list[Test]]:
        """Those that come before the test of resources, and those that come after it."""
        rules = self.rules.of(job)
        ports = [
            partial(_occupied, self.counts(jobs, None), Refusal(Rule.HOST_PORT, (port,))) for port, jobs in rules.ports
        ]
        tests: list[Test] = [
            partial(_skewed, each, self.spread_counts(each), job in each.jobs) for each in rules.spread
        ]
        if rules.affinity:
            jobs = self.rules.all_of(rules.affinity)
            counts = {term.key: self.counts(jobs, term.key) for term in rules.affinity}
            tests.append(partial(_lacks_company, counts, job in jobs))
        tests += self._anti_affinity(rules.anti_affinity, Rule.POD_ANTI_AFFINITY)
        tests += self._anti_affinity(rules.repelled_by, Rule.EXISTING_ANTI_AFFINITY)
        return [*ports], tests

    def _anti_affinity(self, terms: Iterable[Term], rule: Rule) -> Iterator[Test]:
        return (partial(_occupied, self.counts(term.jobs, term.key), Refusal(rule, (term.key,))) for term in terms)


def _first(tests: list[Test], node: Site) -> Refusal | None:
    for test in tests:
        if refusal := test(node):
            return refusal
    return None


def _occupied(counts: DomainCounts, refusal: Refusal, node: Site) -> Refusal | None:
    return refusal if counts.domains.of(node) in counts.pods else None


def _skewed(spread: Spread, counts: DomainCounts, matches_itself: bool, node: Site) -> Refusal | None:
    spec = spread.spec
    if (domain := node.labels.get(spec.topology_key)) is None:
        return Refusal(Rule.SPREAD_LABEL, (spec.topology_key,))
    fewest = counts.fewest() if len(counts.domains.nodes) >= (spec.min_domains or 1) else 0
    is_within = counts.pods.get(domain, 0) + matches_itself - fewest <= spec.max_skew
    return None if is_within else Refusal(Rule.SPREAD, (spec.topology_key,))


def _lacks_company(by_key: Mapping[str, DomainCounts], matches_itself: bool, node: Site) -> Refusal | None:
    """The first of the pods that want to be together may go wherever the keys are."""
    is_first = matches_itself and not any(counts.pods for counts in by_key.values())
    for key, counts in by_key.items():
        if not (key in node.labels if is_first else node.labels.get(key) in counts.pods):
            return Refusal(Rule.POD_AFFINITY, (key,))
    return None
