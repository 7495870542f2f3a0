"""The reasons that come from other pods: host ports, spread constraints, and pod affinity and anti-affinity."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import attrgetter

from ...notation.label_selectors import EVERYTHING, Expression, parse_selector
from ...scenario.model.near_misses import KnownLabels
from ...simulation.reasons import Reason
from ...simulation.state import JobState, Node
from ..checker import PlacementChecker, Refusal, Rule
from ..pod_rules import Jobs, Spread, Term
from ..topology import Domains
from .reasons import Exclusion, NoCompany, Nodes, NoTopologyKey, PortTaken, Repelled, Skewed


def exclusions(checker: PlacementChecker, job: JobState, nodes: Iterable[Node]) -> tuple[Exclusion, ...]:
    """The nodes by the first rule that fails on each, without those that pass."""
    by_refusal: dict[Refusal, list[Node]] = {}
    for node in nodes:
        if refusal := checker.refusal(job, node):
            if refusal.rule is Rule.NODE_AFFINITY:
                refusal = refusal._replace(what=tuple(map(str, job.shape.filter.unmet(node.kind.labels, {}))))
            by_refusal.setdefault(refusal, []).append(node)
    found = (Exclusion(*refusal, Nodes.of(alike)) for refusal, alike in by_refusal.items())
    return tuple(sorted(found, key=lambda each: -each.nodes.number))


def by_other_pods(checker: PlacementChecker, job: JobState, nodes: Sequence[Node]) -> list[Reason]:
    """One reason for each code that keeps the pod off some of these nodes, from the rule that keeps it off most."""
    shut_out: dict[Refusal, list[Node]] = {}
    for node in nodes:
        for refusal in checker.refusals(job, node):
            shut_out.setdefault(refusal, []).append(node)
    by_code: dict[str, Reason] = {}
    for refusal in sorted(shut_out, key=lambda refusal: -len(shut_out[refusal])):
        if reason := _reason(checker, job, refusal, shut_out[refusal]):
            by_code.setdefault(reason.code, reason)
    return list(by_code.values())


def lonely(checker: PlacementChecker, job: JobState) -> Iterator[Reason]:
    """A pod that must join others, none of which runs, would be refused by any node that came or had room."""
    if (terms := checker.rules.of(job).affinity) and job not in checker.rules.all_of(terms):
        reason = _no_company(checker, job, terms[0].key)
        if not reason.domains:
            yield reason


def _reason(checker: PlacementChecker, job: JobState, refusal: Refusal, nodes: list[Node]) -> Reason | None:
    rules, what = checker.rules.of(job), "".join(refusal.what[:1])
    match refusal.rule:
        case Rule.HOST_PORT:
            clashing = dict(rules.ports)[what]
            return PortTaken(
                what, _names(ask.job for n in nodes for ask in n.asks if ask.job in clashing), Nodes.of(nodes)
            )
        case Rule.SPREAD_LABEL:
            unmatched = checker.cluster.node_labels.unmatched([Expression(what, "Exists")])
            return NoTopologyKey(what, Nodes.of(nodes), unmatched)
        case Rule.SPREAD:
            spreads = (each for each in rules.spread if each.spec.topology_key == what)
            return _skewed(checker, job, next(spreads))
        case Rule.POD_AFFINITY:
            return _no_company(checker, job, what)
        case Rule.POD_ANTI_AFFINITY:
            return _repelled(rules.anti_affinity, what, nodes, is_own=True)
        case Rule.EXISTING_ANTI_AFFINITY:
            return _repelled(rules.repelled_by, what, nodes, is_own=False)
    return None


def _skewed(checker: PlacementChecker, job: JobState, spread: Spread) -> Skewed:
    spec, counts = spread.spec, checker.spread_counts(spread)
    refusal, domains = Refusal(Rule.SPREAD, (spec.topology_key,)), counts.domains.nodes
    pods = sorted(((str(each), counts.pods.get(each, 0)) for each in domains), key=lambda each: (-each[1], each[0]))
    open_domains = sorted(
        str(each) for each in domains if refusal not in checker.refusals(job, next(iter(domains[each])))
    )
    there = exclusions(checker, job, _nodes_in(counts.domains, open_domains))
    min_domains = spec.min_domains if len(domains) < (spec.min_domains or 1) else None
    return Skewed(spec.topology_key, spec.max_skew, tuple(pods), tuple(open_domains), there, min_domains)


def _no_company(checker: PlacementChecker, job: JobState, key: str) -> NoCompany:
    required = [term for term in job.spec.pod_affinity if term.weight is None]
    selectors = tuple(dict.fromkeys(term.selector for term in required if term.selector))
    namespaces = tuple(dict.fromkeys(name for term in required for name in term.namespaces or [job.spec.namespace]))
    matching = checker.rules.all_of(checker.rules.of(job).affinity)
    counts = checker.counts(matching, key)
    domains = sorted(map(str, counts.pods))
    there = exclusions(checker, job, _nodes_in(counts.domains, domains))
    within = () if matching else checker.rules.selected(job, EVERYTHING, namespaces)
    expressions = (each for selector in selectors for each in parse_selector(selector) if not matching)
    unmatched = KnownLabels(each.spec.labels for each in within).unmatched(expressions)
    some_run = any(ask.node for each in matching for ask in each.asks)
    return NoCompany(key, selectors, namespaces, _names(matching), some_run, tuple(domains), there, unmatched)


def _repelled(terms: Iterable[Term], key: str, nodes: list[Node], *, is_own: bool) -> Repelled:
    domains = {node.labels[key] for node in nodes}
    jobs: Jobs = frozenset().union(*(term.jobs for term in terms if term.key == key))
    in_the_way = (job for job in jobs if any(ask.node and ask.node.labels.get(key) in domains for ask in job.asks))
    return Repelled(key, _names(in_the_way), is_own, tuple(sorted(domains)), Nodes.of(nodes))


def _nodes_in(domains: Domains, names: Iterable[Hashable]) -> list[Node]:
    nodes = (node for name in names for node in domains.nodes.get(name, ()) if isinstance(node, Node))
    return sorted(nodes, key=attrgetter("order"))


def _names(jobs: Iterable[JobState]) -> tuple[str, ...]:
    return tuple(sorted({job.spec.name for job in jobs}))
