"""Findings on asks that had no chance: they fit nowhere, or were rejected."""

from collections import Counter
from collections.abc import Iterator

from ...notation.phrases import listed
from ...notation.quantities import describe_amount
from ...registry import Feature
from ...scenario.checks.largest_size import most_nodes
from ...scenario.model.actions import SetQueue
from ...scenario.model.queues import ROOT, Queue, effective_limit, lineage
from ...scenario.model.workload import Job
from ...simulation.causes import Cause
from ...simulation.cluster import Cluster
from ...simulation.common_reasons import never_fits
from ...simulation.events import AskEnded, Noted, Outcome
from ...simulation.state import Shape
from ...simulation.vectors import copies_that_fit, fits, times
from ..figures import Measurements
from ..wording import Wording, wording_for
from ..wording.phrases import pools, were
from .finding import Finding, clock


def never_fitting(measured: Measurements) -> Iterator[Finding]:
    """Jobs that are stuck for the same reason make one finding."""
    scenario, tallies = measured.run.scenario, measured.ledger.jobs
    never_ran = (name for name, job in tallies.items() if job.unstarted and not job.waits)
    waiting = [name for name in never_ran if not tallies[name].ended[Outcome.REJECTED]]
    if not waiting or measured.run.is_observed:  # A recording's scenario lacks the nodes that could still come.
        return
    cluster, tree, words = Cluster(scenario), scenario.queue_tree(), wording_for(scenario)
    changed = {action.queue for action in scenario.actions if isinstance(action, SetQueue) and action.max is not None}
    stuck: dict[str, list[str]] = {}
    for name in waiting:
        job = cluster.jobs[name].spec
        limiting = [tree[path] for path in lineage(job.queue) if path != ROOT and path not in changed]
        if why := _too_large(cluster, job, words) or (scenario.has(Feature.QUOTAS) and _over_max(job, limiting, words)):
            stuck.setdefault(why, []).append(name)
    counts = {why: sum(len(tallies[name].unstarted) for name in names) for why, names in stuck.items()}
    for why in sorted(stuck, key=lambda why: -counts[why]):
        arrivals = {name: next(iter(tallies[name].unstarted.values())) for name in stuck[why]}
        first = min(arrivals, key=arrivals.__getitem__)
        title = f"{words.asks(counts[why])} of {listed(stuck[why], 3)} can never fit"
        yield Finding(
            "never_fits",
            title,
            why if why.endswith("?") else f"{why}.",
            arrivals[first],
            job=first,
            queue=tallies[first].queue,
            size=counts[why],
        )


def _too_large(cluster: Cluster, job: Job, words: Wording) -> str | None:
    """A flavor can add tolerations to a job's pods, so every shape that they can have must fail."""
    found = [_why_no_node(cluster, job, each.shape, words) for each in cluster.jobs[job.name].with_variants()]
    return found[0] if all(found) else None


def _why_no_node(cluster: Cluster, job: Job, shape: Shape, words: Wording) -> str | None:
    strategy = job.placement_group if cluster.scenario.has(Feature.PLACEMENT_GROUPS) else None
    together = job.count if strategy == "STRICT_PACK" else 1
    if not any(fits(times(shape.amounts, together), pool.capacity) for pool in shape.pools):
        return words.describe(never_fits(cluster, shape, together))
    at_once = max(job.count, 1)  # A workload may start with no pods, and grow.
    each: dict[str | None, tuple[int, float]] = {}
    for pool in shape.pools:
        copies = copies_that_fit(shape.amounts, pool.capacity, 1 if strategy == "STRICT_SPREAD" else at_once)
        name, nodes = (None, 1.0) if pool.is_head else (pool.spec.name, most_nodes(cluster.scenario, pool.spec))
        each[name] = max(each.get(name, (0, 0)), (copies, nodes))
    room = sum(copies * nodes for copies, nodes in each.values())
    if not room:
        return (
            f"Only {pools(map(str, each))} could hold such a {words.noun}, but can never have a node in this scenario"
        )
    if strategy and room < job.count:
        return (
            f"A placement group starts only when all its bundles fit at once. Even with every pool at its maximum, "
            f"there is room for only {room:,.0f} of its {job.count:,} bundles"
        )
    return None


def _over_max(job: Job, queues: list[Queue], words: Wording) -> str | None:
    for queue in queues:
        for name, most in effective_limit(queue.max).items():
            if (asked := job.resources.get(name, 0)) > most:
                requested, limit = describe_amount(asked, name), describe_amount(most, name)
                return f"Each {words.noun} requests {requested}, but {queue.path} has a limit of {limit}"
    return None


def rejected(measured: Measurements) -> Iterator[Finding]:
    counts = Counter({name: job.ended[Outcome.REJECTED] for name, job in measured.ledger.jobs.items()})
    firsts: dict[str, tuple[int, Cause]] = {}
    noted = None
    for event in measured.run.events if counts.total() else ():
        if isinstance(event, Noted):  # A rejection is logged just before the asks that it ends.
            noted = event.cause
        elif noted and isinstance(event, AskEnded) and event.outcome is Outcome.REJECTED:
            firsts.setdefault(event.job, (event.time, noted))
    alike: dict[tuple[str, type[Cause]], list[str]] = {}
    for name, (_, cause) in firsts.items():
        alike.setdefault((measured.ledger.jobs[name].queue, type(cause)), []).append(name)
    words = wording_for(measured.run.scenario)
    totals = {key: sum(counts[name] for name in names) for key, names in alike.items()}
    for key in sorted((key for key in alike if totals[key]), key=lambda key: -totals[key]):
        names, total = alike[key], totals[key]
        time, cause = firsts[names[0]]
        title = f"{words.asks(total)} of {listed(names, 3)} {were(total)} rejected"
        text = f"The first rejection was at {clock(time)}. {words.describe(cause)}."
        yield Finding("rejected", title, text, time, job=names[0], queue=key[0], size=total)
