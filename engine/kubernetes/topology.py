"""Counts of pods by selector and topology domain, with trials that add and remove pods and nodes and roll back.

A count is made from the cluster when it is first asked for, and is kept true from then on. So a scheduler keeps one
`Topology` and reports each change to it, while an autoscaler can make a new one for each pass at no cost.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from ..simulation.cluster import Cluster
from ..simulation.state import Ask, JobState, Node, NodeKind, NodeState
from ..simulation.vectors import Vector, minus, times
from .pod_rules import EVERY_NODE, Jobs, Scope

_JOINED = (NodeState.READY, NodeState.DRAINING)


@dataclass(slots=True, eq=False)
class PlannedNode:
    """A node that exists only in an autoscaler's simulation."""

    kind: NodeKind
    labels: Mapping[str, str]
    free: Vector


Site = Node | PlannedNode


class Domains:
    """The values of one label among the nodes in a scope. Without a key, each node is a domain of its own."""

    def __init__(self, key: str | None, scope: Scope) -> None:
        self._key, self._scope = key, scope
        self._passes: dict[NodeKind, bool] = {}
        self.nodes: dict[Hashable, set[Site]] = {}

    def of(self, node: Site) -> Hashable | None:
        """None for a node that is not counted."""
        if self._scope is not EVERY_NODE:
            if node.kind not in self._passes:
                self._passes[node.kind] = self._scope.filter.allows(node.kind.labels, node.kind.taints)
            if not (self._passes[node.kind] and node.labels.keys() >= self._scope.keys):
                return None
        return node if self._key is None else node.labels.get(self._key)

    def set_present(self, node: Site, is_present: bool) -> None:
        if (domain := self.of(node)) is None:
            return
        if is_present:
            self.nodes.setdefault(domain, set()).add(node)
        elif nodes := self.nodes.get(domain):
            nodes.discard(node)
            if not nodes:
                del self.nodes[domain]


@dataclass(slots=True, eq=False)
class DomainCounts:
    domains: Domains
    with_terminating: bool
    pods: dict[Hashable, int] = field(default_factory=dict)
    """By domain, without those that have none."""
    _domains_with: Counter[int] = field(default_factory=Counter)

    def add(self, node: Site, count: int) -> None:
        if count and (domain := self.domains.of(node)) is not None:
            if before := self.pods.pop(domain, 0):
                self._domains_with[before] -= 1
                if not self._domains_with[before]:
                    del self._domains_with[before]
            if after := before + count:
                self.pods[domain] = after
                self._domains_with[after] += 1

    def fewest(self) -> int:
        """The number of pods in the emptiest domain."""
        return min(self._domains_with, default=0) if len(self.pods) >= len(self.domains.nodes) else 0


class Topology:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._domains: dict[tuple[str | None, Scope], Domains] = {}
        self._counts: dict[tuple[Jobs, str | None, Scope, bool], DomainCounts] = {}
        self._counts_of: dict[JobState, list[DomainCounts]] = {}
        self._undo: list[Callable[[], None]] = []
        # What the trials under way have changed:
        self._pods_of: dict[JobState, Counter[tuple[Site, bool]]] = defaultdict(Counter)
        self._pods_on: dict[Site, Counter[tuple[JobState, bool]]] = defaultdict(Counter)
        self._free: dict[Site, Vector] = {}
        self._present: dict[Site, bool] = {}

    def counts(
        self, jobs: Jobs, key: str | None, scope: Scope = EVERY_NODE, *, terminating: bool = True
    ) -> DomainCounts:
        """The pods of these jobs by the value of a node label, or by node if there is no key. It stays up to date."""
        counts = self._counts.get((jobs, key, scope, terminating))
        if counts is None:
            counts = self._counts[jobs, key, scope, terminating] = DomainCounts(self.domains(key, scope), terminating)
            for job in jobs:
                self._counts_of.setdefault(job, []).append(counts)
                for ask in job.asks:
                    if ask.node and (terminating or not ask.leaving):
                        counts.add(ask.node, 1)
                for (node, is_terminating), count in self._pods_of.get(job, {}).items():
                    counts.add(node, count if terminating or not is_terminating else 0)
        return counts

    def domains(self, key: str | None, scope: Scope = EVERY_NODE) -> Domains:
        """Cordoned and draining nodes are among them. Booting ones are not, unless a trial adds them."""
        if (key, scope) not in self._domains:
            domains = self._domains[key, scope] = Domains(key, scope)
            for node in self.cluster.nodes():
                domains.set_present(node, node.state in _JOINED)
            for site, is_present in self._present.items():
                domains.set_present(site, is_present)
        return self._domains[key, scope]

    def free(self, node: Site) -> Vector:
        """Its room, after what the trials under way have added and removed."""
        return self._free.get(node, node.free)

    # Changes of the real cluster. Report each before asking for a count, and never during a trial.

    def ask_placed(self, ask: Ask) -> None:
        if ask.node and ask.job in self._counts_of:
            self._count(ask.job, ask.node, 1, terminating=False)

    def ask_leaving(self, ask: Ask) -> None:
        if ask.node and ask.job in self._counts_of:
            self._count(ask.job, ask.node, -1, terminating=False)
            self._count(ask.job, ask.node, 1, terminating=True)

    def ask_ended(self, ask: Ask) -> None:
        if ask.node and ask.job in self._counts_of:
            self._count(ask.job, ask.node, -1, terminating=ask.leaving)

    def node_changed(self, node: Node) -> None:
        for domains in self._domains.values():
            domains.set_present(node, node.state in _JOINED)

    def _count(self, job: JobState, node: Site, count: int, *, terminating: bool) -> None:
        for counts in self._counts_of.get(job, ()):
            if counts.with_terminating or not terminating:
                counts.add(node, count)

    # Trials.

    @contextmanager
    def trial(self) -> Iterator[None]:
        """What is added and removed within it is rolled back at its end. Trials can be nested."""
        mark = self.mark()
        try:
            yield
        finally:
            self.roll_back(mark)

    def mark(self) -> int:
        return len(self._undo)

    def roll_back(self, mark: int) -> None:
        """Undo all that was added and removed since `mark` was called."""
        while len(self._undo) > mark:
            self._undo.pop()()
        if not mark:
            for changes in (self._pods_of, self._pods_on, self._free, self._present):
                changes.clear()

    def add_pods(self, job: JobState, node: Site, count: int = 1, *, terminating: bool = False) -> None:
        """A count below zero takes pods away."""
        self._change_pods(job, node, count, terminating)
        self._undo.append(partial(self._change_pods, job, node, -count, terminating))

    def remove_ask(self, ask: Ask) -> None:
        assert ask.node, "only a placed ask can be removed"
        self.add_pods(ask.job, ask.node, -1, terminating=ask.leaving)

    def put_back(self, ask: Ask) -> None:
        assert ask.node, "only a placed ask can be put back"
        self.add_pods(ask.job, ask.node, terminating=ask.leaving)

    def add_node(self, node: Site) -> None:
        """A planned or booting node, whose domains then count for spread constraints."""
        self._set_present(node, True)

    def remove_node(self, node: Site) -> None:
        """With all the pods that are on it."""
        pods = Counter((ask.job, ask.leaving) for ask in (node.asks if isinstance(node, Node) else ()))
        pods.update(self._pods_on.get(node, {}))
        for (job, terminating), count in pods.items():
            self.add_pods(job, node, -count, terminating=terminating)
        self._set_present(node, False)

    def _change_pods(self, job: JobState, node: Site, count: int, terminating: bool) -> None:
        self._pods_of[job][node, terminating] += count
        self._pods_on[node][job, terminating] += count
        self._free[node] = minus(self.free(node), times(job.shape.amounts, count))
        self._count(job, node, count, terminating=terminating)

    def _set_present(self, node: Site, is_present: bool) -> None:
        was_present = self._present.get(node, isinstance(node, Node) and node.state in _JOINED)
        self._change_presence(node, is_present)
        self._undo.append(partial(self._change_presence, node, was_present))

    def _change_presence(self, node: Site, is_present: bool) -> None:
        self._present[node] = is_present
        for domains in self._domains.values():
            domains.set_present(node, is_present)
