"""Findings on how quota is laid out: more of it than there are nodes, and quota that nobody else can borrow."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from ....analysis.findings.finding import Finding, clock
from ....notation.durations import ticks
from ....notation.phrases import listed, verb
from ....notation.quantities import describe_amount, describe_number, describe_resources, resource_title, units, whole
from ....scenario.checks.largest_size import most_offered
from ....scenario.model.node_filters import NodeFilter
from ....scenario.model.pool_machines import PODS
from ....simulation.cluster import Cluster
from ....simulation.events import NodeLaunched, NodeRemoved
from ..flavors import option_for
from ..policy.quota_tree import Member, Pair, members_of
from ..queue_tree import cluster_queues
from ..settings import DEFAULT_FLAVOR, KueueSettings, ResourceFlavor
from .history import AdmissionHistory, Span, merged, overlaps

_ANY_TAINT = ("*",)
_MOST_CHECKED = 50
"""Only this many of the quotas that cannot be lent are checked against the waits: the largest of each resource."""
_REQUEUE_DELAY = ticks(1)


def quota_beyond_nodes(history: AdmissionHistory) -> Iterator[Finding]:
    """Flavors with the same node labels compete for the same nodes, so their quotas are added up."""
    scenario = history.run.scenario
    labels = {each.name: tuple(each.node_labels.items()) for each in KueueSettings.of(scenario.admission).flavors}
    requested = {name for job in scenario.jobs for name, amount in job.resources.items() if amount} - {PODS}
    quotas = defaultdict[tuple[tuple[str, str], ...], Counter[Pair]](Counter)
    labels.setdefault(DEFAULT_FLAVOR, ())
    for member in members_of(scenario.queue_tree()).values():
        for (flavor, resource), amount in member.nominal.items():
            if resource in requested and flavor in labels:
                quotas[tuple(sorted(labels[flavor]))][flavor, resource] += amount
    found = []
    for selector, quota in quotas.items():
        totals = Counter[str]()
        for (_, resource), amount in quota.items():
            totals[resource] += amount
        offered = _most_on_nodes(history, dict(selector), totals)
        if excess := {name: whole(total) for name, total in totals.items() if whole(total) > offered[name] + 1e-6}:
            found.append(_beyond_nodes(history, dict(selector), list(quota), excess, offered))
    return (finding for _, finding in sorted(found, key=lambda each: not each[0]))


def _most_on_nodes(history: AdmissionHistory, labels: dict[str, str], resources: Mapping[str, int]) -> dict[str, float]:
    """The most that the nodes with these labels offered in the run, or that an autoscaler could make them offer."""
    scenario, up, now, most = history.run.scenario, dict[str, Counter[str]](), Counter[str](), Counter[str]()
    for event in history.run.events:
        if isinstance(event, NodeLaunched) and labels.items() <= event.labels.items():
            up[event.node] = Counter({name: units(event.machine.resources.get(name, 0)) for name in resources})
            now.update(up[event.node])
            most |= now
        elif isinstance(event, NodeRemoved):
            now.subtract(up.pop(event.node, ()))
    offered = {name: whole(most[name]) for name in resources}
    if not scenario.autoscaler.scales:
        return offered
    cluster = Cluster(scenario)
    names = {each.spec.name for each in cluster.shape(cluster.space.zero, labels, _ANY_TAINT).pools}
    narrowed = scenario.model_copy(update={"pools": tuple(pool for pool in scenario.pools if pool.name in names)})
    return {name: max(amount, most_offered(narrowed, name)) for name, amount in offered.items()}


def _beyond_nodes(
    history: AdmissionHistory,
    labels: dict[str, str],
    pairs: list[Pair],
    excess: dict[str, float],
    offered: dict[str, float],
) -> tuple[bool, Finding]:
    """With whether more was in fact admitted than the nodes offer."""
    names = list(dict.fromkeys(flavor for flavor, resource in pairs if resource in excess))
    flavors = f"{verb(len(names), 'flavor', 'flavors')} {listed(names)}"
    nodes = f"the nodes with {listed(f'{key}={value}' for key, value in labels.items())}" if labels else "the nodes"
    peaks = {name: history.peak(pair for pair in pairs if pair[1] == name) for name in excess}
    over = next((name for name, peak in peaks.items() if whole(peak.amount) > offered[name]), None)
    outcome = "In this run it never admitted more than the nodes offer."
    if over:
        outcome = f"At {clock(peaks[over].since)} it had admitted {describe_amount(whole(peaks[over].amount), over)}."
    text = (
        f"The nominal quotas add up to {describe_resources(excess)}, but {nodes} offer at most "
        f"{describe_resources({name: offered[name] for name in excess})}. Kueue admits by quota alone, so it can admit "
        f"workloads whose pods then find no node. {outcome}"
    )
    title = f"The quota in {flavors} exceeds what the nodes offer"
    return bool(over), Finding("quota_beyond_nodes", title, text, peaks[over].since if over else 0)


class _Unlent(NamedTuple):
    member: Member
    pair: Pair
    amount: int
    because: str
    is_slip: bool
    """Whether it is worth a word even if nobody waited, because a cohort is there for sharing."""
    borrowers: list[Member] | None = None
    """The queues that could borrow it but for a limit. None if the cause is no limit."""


_Waits = dict[tuple[str, NodeFilter], list[Span]]
"""When workloads waited for admission, by their queue and by what their pods demand of a flavor."""


def quota_not_lent(history: AdmissionHistory) -> Iterator[Finding]:
    scenario = history.run.scenario
    members, waits = members_of(scenario.queue_tree()), defaultdict[str, _Waits](dict)
    queues = [members[path] for path in cluster_queues(scenario)]
    for job in (job for job in scenario.jobs if job.queue in members):
        for name in (name for name, amount in job.resources.items() if amount):
            waits[name].setdefault((job.queue, NodeFilter.of(job)), []).extend(history.waits.get(job.name, ()))
    listed_flavors = KueueSettings.of(scenario.admission).flavors
    flavors = {each.name: each for each in (ResourceFlavor(name=DEFAULT_FLAVOR), *listed_flavors)}

    @cache
    def waiting(pair: Pair) -> dict[str, list[Span]]:
        """By queue, for the jobs that request the resource and that the flavor suits."""
        spans = defaultdict[str, list[Span]](list)
        for (queue, pod), each in waits[pair[1]].items() if pair[0] in flavors else ():
            if option_for(flavors[pair[0]], pod).suits:
                spans[queue] += each
        return {queue: merged(each) for queue, each in spans.items()}

    by_resource = defaultdict[str, list[_Unlent]](list)
    for each in _unlent(members, queues, waiting):
        by_resource[each.pair[1]].append(each)
    found: dict[str, tuple[int, Finding]] = {}
    for unlent in by_resource.values():
        for each in sorted(unlent, key=lambda each: -each.amount)[:_MOST_CHECKED]:
            wasted, finding = _not_lent(history, each, waiting(each.pair))
            is_worst = wasted >= found.get(each.member.path, (0,))[0]
            if (each.is_slip or wasted > _REQUEUE_DELAY) and is_worst:
                found[each.member.path] = wasted, finding
    return (finding for _, finding in sorted(found.values(), key=lambda each: -each[0]))


def _unlent(
    members: Mapping[str, Member], queues: list[Member], users: Callable[[Pair], Iterable[str]]
) -> Iterator[_Unlent]:
    """`users` gives the queues that have jobs which could use a pair."""
    listing = defaultdict[tuple[Member, Pair], list[Member]](list)
    for queue in queues:
        for pair in queue.nominal:
            listing[queue.root, pair].append(queue)
    for member in members.values():
        for pair, amount in member.nominal.items():
            (flavor, resource), cohort = pair, f"cohort {member.root.path}"
            rivals = (members[path] for path in users(pair) if path != member.path)
            if not amount or not (rival := next(rivals, None)):
                continue
            listers = listing[member.root, pair]
            others = [each for each in listers[:_MOST_CHECKED] if each is not member]
            if not (member.parent or member.children):
                yield _Unlent(member, pair, amount, "it is in no cohort", is_slip=False)
            elif not others:
                nobody = "no queue" if member.children else "no other queue"
                because = f"{nobody} in {cohort} lists flavor {flavor} for {resource_title(resource)}"
                is_slip = any(each.root is member.root for each in (rival, *rivals))
                yield _Unlent(member, pair, amount, because, is_slip)
            elif all(each.borrowing_limit.get(pair) == 0 for each in listers if each is not member):
                because = f"the queues of {cohort} have a borrowing limit of 0"
                yield _Unlent(member, pair, amount, because, is_slip=False, borrowers=listers)
            elif member.kept[pair] and not member.children:
                because = f"its lending limit is {describe_number(whole(member.lending_limit[pair]), resource)}"
                yield _Unlent(member, pair, member.kept[pair], because, is_slip=False, borrowers=listers)


def _not_lent(history: AdmissionHistory, unlent: _Unlent, waiting: Mapping[str, list[Span]]) -> tuple[int, Finding]:
    """With the ticks for which some of the quota lay unused while other queues waited."""
    path, (flavor, resource) = unlent.member.path, unlent.pair
    unused = merged(history.spans_below(path, unlent.pair, unlent.amount))
    able = waiting.keys() if unlent.borrowers is None else {each.path for each in unlent.borrowers}
    shared = {
        queue: list(overlaps(unused, spans)) for queue, spans in waiting.items() if queue != path and queue in able
    }
    spans = merged(span for each in shared.values() for span in each)
    wasted, amount = sum(end - start for start, end in spans), describe_amount(whole(unlent.amount), resource)
    outcome = "No workload that could use it had to wait while it lay unused."
    if wasted:
        queues = listed(queue for queue, each in shared.items() if each)
        outcome = (
            f"For {clock(wasted)} some of it lay unused, while workloads of {queues} that could have used it "
            "waited for admission."
        )
    time = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))[0]
    text = f"That quota, in flavor {flavor}, is not lent, because {unlent.because}. {outcome}"
    return wasted, Finding(
        "quota_not_lent", f"Nobody can borrow {amount} of the quota of {path}", text, time, queue=path
    )
