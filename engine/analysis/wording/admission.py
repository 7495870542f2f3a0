"""Words for what admission does with whole workloads, whichever system admits them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ...notation.phrases import listed
from ...notation.quantities import describe_resources, units, whole
from ...simulation.causes import Cause
from ...simulation.events import FlavorAmount, QuotaReleased, WorkloadAdmitted, WorkloadEvent, WorkloadEvicted
from ...simulation.reasons.no_node import HeldByAdmission
from ...simulation.reasons.not_created import NotAdmitted
from .describing import Wording
from .phrases import were


def why_held(reason: Cause, _: Wording) -> str | None:
    match reason:
        case NotAdmitted():
            return f"Workload {reason.workload} waits in {reason.queue} for its turn to be admitted"
        case HeldByAdmission():
            return (
                "Until a workload is admitted, neither the scheduler nor an autoscaler is given its pods. So no node "
                "is added for it, and more nodes would not get it admitted"
            )
    return None


def quota_in_flavors(quota: Iterable[FlavorAmount]) -> str:
    """`4 GPUs in flavor a100`."""
    by_flavor: dict[str, Counter[str]] = {}
    for flavor, resource, amount in quota:
        by_flavor.setdefault(flavor, Counter())[resource] += units(amount)
    return ", and ".join(
        f"{describe_resources({name: whole(each) for name, each in amounts.items()})} in flavor {flavor}"
        for flavor, amounts in by_flavor.items()
    )


def what_happened(events: Sequence[WorkloadEvent]) -> str:
    """For events of one kind and the same jobs. It has no cause, and no full stop."""
    first, count = events[0], len(events)
    who = f"Workload {first.workload}" if count == 1 else f"{count:,} workloads of job {listed(first.jobs)}"
    quota = quota_in_flavors(amount for event in events for amount in getattr(event, "quota", ()))
    match first:
        case WorkloadAdmitted(is_growth=True):
            return f"{who} {were(count)} allowed to grow in {first.queue}{quota and f' by {quota}'}"
        case WorkloadAdmitted():
            return f"{who} {were(count)} admitted to {first.queue}{quota and f' with {quota}'}"
        case WorkloadEvicted(for_job=None):
            return f"{who} {were(count)} evicted from {first.queue}"
        case WorkloadEvicted():
            return f"{who} ({first.queue}) {were(count)} preempted for job {first.for_job}"
        case QuotaReleased():
            fewer = "" if first.is_all else ", because fewer pods are needed now"
            return f"{who} gave {quota or 'its quota'} back to {first.queue}{fewer}"
    return f"{who} began to wait for admission in {first.queue}"
