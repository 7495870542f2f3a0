"""Why a workload is not admitted, what surrounds that, and what it means that another one is."""

from collections.abc import Iterator
from itertools import takewhile

from .....notation.durations import TICKS_PER_SECOND
from .....notation.quantities import whole
from .....simulation.events import FlavorAmount
from .....simulation.reasons import JobReason, Reason
from .....simulation.state import JobState
from ...queue_tree import local_queue_of, object_name
from ...reasons import pending as reasons
from ...settings import KueueJobSettings
from ..cycle import Verdict
from ..queues import ClusterQueue
from ..quota_tree import Pair
from ..workloads import State, Workload
from .moment import Moment

_MOST_NAMED = 3


def why_held(moment: Moment, workload: Workload) -> Iterator[Reason]:
    queue = moment.queue_of(workload)
    if own := _out_of_queue(moment, workload):
        yield own
    elif workload.state is State.ADMITTED and not workload.wanted:
        yield reasons.Uncounted()
    if not queue.exists:
        yield from (
            () if isinstance(own, reasons.NoLocalQueue) else [reasons.NoClusterQueue(object_name(queue.member.queue))]
        )
        return
    if queue.flavors.missing:
        yield reasons.FlavorsMissing(queue.path, queue.flavors.missing)
    if queue.settings.stop_policy != "None":
        yield reasons.Stopped(queue.path, None, queue.settings.stop_policy)
    if workload.wanted and queue.is_active:
        yield from _in_line(moment, workload, queue)


def _out_of_queue(moment: Moment, workload: Workload) -> Reason | None:
    queue, job = moment.queue_of(workload), workload.source.jobs[0].spec
    is_growing = workload.state is State.ADMITTED
    match moment.kueue.lifecycle.waiting_state(workload) if is_growing else workload.state:
        case State.INADMISSIBLE:
            stated = (KueueJobSettings.of(each.spec).inadmissible for each in workload.source.jobs)
            return reasons.Inadmissible(next(filter(None, stated)))
        case State.DEACTIVATED:
            return reasons.Inactive(workload.deactivated_after)
        case State.NO_LOCAL_QUEUE:
            return reasons.NoLocalQueue(KueueJobSettings.of(job).local_queue or "", job.namespace)
        case State.LOCAL_QUEUE_STOPPED if local := local_queue_of(job, queue.member.queue):
            return reasons.Stopped(queue.path, local.name, local.stop_policy)
        case State.NAMESPACE_NOT_SELECTED if queue.exists:
            return reasons.NamespaceNotSelected(queue.path, job.namespace, queue.settings.namespaces)
        case State.BACKOFF:
            since, until = (each / TICKS_PER_SECOND for each in (workload.waiting_since, workload.requeue_at or 0))
            return reasons.RequeueBackoff(workload.requeues, since, until)
        case State.EVICTED:
            return reasons.StillStopping()
    return None


def _in_line(moment: Moment, workload: Workload, queue: ClusterQueue) -> Iterator[Reason]:
    kueue, head, failure = moment.kueue, queue.head(), moment.quota_failure(workload)
    if failure:
        yield failure
    if kueue.blocks and (unready := list(kueue.lifecycle.not_ready)):
        yield reasons.AdmissionBlocked(tuple(each.name for each in unready[:_MOST_NAMED]), len(unready))
    if queue.is_set_aside(workload):
        if not failure:
            yield set_aside(moment, workload)
    elif head is workload:
        yield from _at_head(moment, workload)
    elif head and (queue.is_strict or not kueue.halted):
        waits_for = next(_at_head(moment, head), None) or moment.quota_failure(head)
        rule: reasons.HeadRule = "strict" if queue.is_strict else "preempting" if head is queue.preemptor else "skipped"
        yield reasons.BehindHead(queue.path, rule, head.name, head.priority, waits_for, would_fit=not failure)


def set_aside(moment: Moment, workload: Workload) -> reasons.SetAside:
    back_at = moment.tree_of(workload).return_at
    return reasons.SetAside(workload.member.root.path, None if back_at is None else back_at / TICKS_PER_SECOND)


def _at_head(moment: Moment, head: Workload) -> Iterator[Reason]:
    turns = moment.turns(moment.tree_of(head))
    nomination, verdict, _ = turns[head]
    if leaving := [victim.workload for victim in nomination.victims if victim.workload.state is State.EVICTED]:
        graces = {job.spec.name: job.spec.grace_period for each in leaving for job in each.source.jobs}
        yield reasons.AwaitsVictims(tuple(each.name for each in leaving), tuple(graces.items()))
    elif moment.kueue.halted:  # No cycle runs, so the verdict is not one that Kueue has reached.
        return
    elif verdict is Verdict.PREEMPTS:
        yield reasons.KeepsLosingQuota(head.preemptions)
    elif verdict in (Verdict.NO_LONGER_FITS, Verdict.SHARES_VICTIM):
        earlier = takewhile(lambda each: each is not head, turns)
        booking = (each for each in earlier if any(turns[each].booked.get(pair) for pair in nomination.usage))
        yield reasons.QuotaBooked(tuple((each.name, each.member.path) for each in booking))


def circumstances(moment: Moment, workload: Workload) -> Iterator[Reason]:
    queue, failure = moment.queue_of(workload), moment.quota_failure(workload)
    if isinstance(failure, reasons.QuotaInUse):
        # Of a flavor's resources the last is the likeliest to matter, since GPUs come after CPUs.
        scarce = ((each.flavor, each.shortages[-1]) for each in failure.failures if each.shortages)
        pairs = [(flavor, short.resource) for flavor, short in scarce if short.asked <= short.maximum]
        if held := tuple(each for pair in pairs[:_MOST_NAMED] if (each := _holders(moment, workload, pair)).holders):
            yield reasons.QuotaHolders(held)
    if failure is None or isinstance(failure, reasons.QuotaInUse):
        line = moment.line(queue)
        if ahead := line.index(workload):
            first = tuple((each.name, each.priority) for each in line[: min(ahead, _MOST_NAMED)])
            yield reasons.InLine(workload.name, queue.path, workload.priority, ahead, first, queue.is_strict)


def _holders(moment: Moment, workload: Workload, pair: Pair) -> reasons.HeldQuota:
    queues = [each for each in moment.tree_of(workload).queues if each.member.usage[pair]]
    queues.sort(
        key=lambda each: (each.member is not workload.member, each.member.quota[pair] - each.member.usage[pair])
    )
    holders, idle = [], []
    for queue in queues:
        admitted = sorted(queue.admitted_workloads(), key=lambda each: -each.usage.get(pair, 0))
        amounts = tuple((each.name, whole(each.usage[pair])) for each in admitted if each.usage.get(pair))
        holders.append(
            reasons.Holder(queue.path, whole(queue.member.usage[pair]), whole(queue.member.quota[pair]), amounts)
        )
        idle += [each.name for each in admitted if each.usage.get(pair) and _lacks_nodes(moment, each)]
    return reasons.HeldQuota(*pair, tuple(holders), tuple(idle))


def _lacks_nodes(moment: Moment, workload: Workload) -> bool:
    is_unready = workload.state is State.ADMITTED and workload in moment.kueue.lifecycle.not_ready
    return is_unready and len(list(workload.source.placed())) < sum(workload.admitted_pods.values())


def admitted_unplaced(moment: Moment, workload: Workload, job: JobState) -> JobReason | None:
    """`job` may be one of a listed job's variants."""
    listed, flavors = job.listed, moment.queue_of(workload).flavors
    additions = flavors.additions(flavor for flavor, _ in workload.pod_usage[listed])
    running = sum(ask.job.listed is listed and not ask.job.is_stuck for ask in workload.source.placed())
    if running >= workload.admitted_pods[listed] or job not in (listed, listed.variants.get(additions)):
        return None
    reason = reasons.AdmittedUnplaced(
        workload.member.path,
        max(workload.admitted_at, 0) / TICKS_PER_SECOND,
        tuple(FlavorAmount(*pair, whole(amount)) for pair, amount in workload.usage.items() if amount),
        tuple(f"{key}={value}" for key, value in additions.node_labels),
        tuple(each.spec.name for each in moment.terminating if _competes(each, job)),
        None if workload.ready_deadline is None else workload.ready_deadline / TICKS_PER_SECOND,
    )
    return JobReason(job, workload.admitted_pods[listed] - running, reason)


def _competes(other: JobState, job: JobState) -> bool:
    shares_pool = not set(other.shape.pools).isdisjoint(job.shape.pools)
    return shares_pool and any(other.spec.resources.get(name) for name, amount in job.spec.resources.items() if amount)
