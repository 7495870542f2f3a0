"""Words for why a workload is not admitted."""

from collections.abc import Sequence

from ....analysis.wording import Wording
from ....analysis.wording.admission import quota_in_flavors
from ....analysis.wording.phrases import are, clauses, roughly, the_taints
from ....notation.durations import format_duration
from ....notation.phrases import capitalised, counted, listed, verb
from ....notation.quantities import describe_amount, describe_number, resource_title
from ....simulation.causes import Cause
from ..reasons import pending as reasons

_MOST_FLAVORS = 5


def workloads(names: tuple[str, ...]) -> str:
    return f"{verb(len(names), 'workload', 'workloads')} {listed(names)}"


def _first_of(first: Sequence[str], count: int) -> str:
    return listed([*first, f"{count - len(first):,} more"] if count > len(first) else first)


def why_not_queued(reason: Cause, _: Wording) -> str | None:
    match reason:
        case reasons.Inadmissible():
            return f"Kueue never admits the workload, for this reason: {reason.because.removesuffix('.')}"
        case reasons.Uncounted():
            return (
                "The workload is admitted, but Kueue counts a worker group's replicas as written, and they are below "
                "its min. The further pods stay gated until the replicas are raised"
            )
        case reasons.NoLocalQueue():
            return (
                f"The job names the LocalQueue {reason.name}, but namespace {reason.namespace} has none of that name, "
                "so the workload is in no queue"
            )
        case reasons.NoClusterQueue():
            return f"The job's LocalQueue points to the ClusterQueue {reason.name}, which does not exist"
        case reasons.FlavorsMissing():
            flavors = f"{verb(len(reason.flavors), 'ResourceFlavor', 'ResourceFlavors')} {listed(reason.flavors)}"
            return (
                f"{reason.queue} is inactive and admits nothing in any flavor, because it has quota in the {flavors}, "
                f"which {verb(len(reason.flavors), 'does', 'do')} not exist"
            )
        case reasons.NamespaceNotSelected():
            selects = f"selects only {listed(reason.selected)}"
            if not reason.selected:
                selects = "selects no namespace. An absent selector selects none, and an empty one selects all"
            return f"The job is in namespace {reason.namespace}, but the namespaceSelector of {reason.queue} {selects}"
        case reasons.Stopped():
            queue = f"LocalQueue {reason.local_queue}" if reason.local_queue else reason.queue
            return f"{queue} admits nothing, because its stop policy is {reason.policy}"
        case reasons.Inactive(timeouts=0):
            return "The workload has been deactivated, and Kueue does not queue it until it is resumed"
        case reasons.Inactive():
            return (
                f"Kueue has deactivated the workload. Its pods were not ready in time {_often(reason.timeouts)}, and "
                "waitForPodsReady's backoffLimitCount allows no more requeues. It is not queued until it is resumed"
            )
        case reasons.RequeueBackoff():
            evicted, until = format_duration(reason.evicted_at), format_duration(reason.until)
            return (
                f"Kueue has evicted the workload {_often(reason.timeouts)}, because its pods were not all ready within "
                f"waitForPodsReady's timeout. It holds no quota, and is queued again at {until}. The answer for a "
                f"moment just before {evicted} says what kept its pods from starting"
            )
        case reasons.StillStopping():
            return "Kueue has evicted the workload, and queues it again once its old pods have stopped"
    return None


def _often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times:,} times")


def why_no_quota(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.NoQuotaFor():
            names = listed(map(resource_title, reason.resources))
            return (
                f"The workload requests {names}, for which {reason.queue} lists no quota. Kueue "
                "admits a workload only if its queue covers every resource that it requests"
            )
        case reasons.FlavorsFail():
            return _flavors_fail(reason)
        case reasons.AdmissionBlocked():
            return (
                "waitForPodsReady has blockAdmission on, so Kueue admits nothing in any queue until all the pods of "
                f"{verb(reason.count, 'workload', 'workloads')} {_first_of(reason.unready, reason.count)} are ready"
            )
        case reasons.AwaitsVictims():
            return (
                f"The workload is preempting, and waits for {workloads(reason.victims)} to give the quota back, which "
                "happens when the pods have stopped"
            )
        case reasons.KeepsLosingQuota():
            return (
                f"The workload has preempted {reason.preemptions:,} times in a row, and each time other workloads were "
                "admitted first and took the quota. It keeps trying"
            )
        case reasons.BehindHead():
            return _behind_head(reason, words)
        case reasons.QuotaBooked():
            heads = listed(f"workload {name} of {queue}" for name, queue in reason.heads)
            return (
                f"Enough quota is unused, but Kueue keeps it for {heads}. A workload that is first in its queue and "
                "waits for more quota books what it can in each cycle, so that others do not take that first"
            )
        case reasons.SetAside():
            return f"The workload would fit now, but {set_aside(reason)}"
    return None


def set_aside(reason: reasons.SetAside) -> str:
    when = f"a second after a workload in {reason.tree} gives quota back, or a queue there is changed"
    if reason.back_at is not None:
        when = f"at {format_duration(reason.back_at)}, a second after quota came free or a queue was changed"
    return f"Kueue set it aside when it, or one just like it, could not be admitted. It is tried again {when}"


def _behind_head(reason: reasons.BehindHead, words: Wording) -> str:
    head = f"workload {reason.head} (priority {reason.head_priority:,})"
    text = {
        "strict": f"is StrictFIFO, so it admits nothing before {head}, which is first in line",
        "preempting": f"tries nothing else while {head} is preempting at the head of its line",
        "skipped": f"tries nothing else while {head} is first in line, and has not failed for lack of unused quota",
    }[reason.rule]
    text = f"{'The workload would fit now, but ' if reason.would_fit else ''}{reason.queue} {text}"
    if reason.head_waits_for:
        text += f". As for {reason.head}: {words.describe(reason.head_waits_for)}"
    return text


def _flavors_fail(reason: reasons.FlavorsFail) -> str:
    of_job = f" of job {reason.pod_set}" if reason.pod_set else ""
    match reason:
        case reasons.NoFlavorMatches():
            lead = f"No flavor of {reason.queue} suits the pods{of_job}"
        case reasons.ExceedsQuota():
            lead = "The workload needs more quota at once than its queue could get even if nothing else were admitted"
        case _:
            lead = "Kueue admits a workload only when there is unused quota for all its pods at once"
    if reason.pod_set and not isinstance(reason, reasons.NoFlavorMatches):
        lead += f". Kueue adds up its jobs in order, and these amounts go only as far as the pods{of_job}"
    failures = sorted(reason.failures, key=_hopelessness)
    shown, rest = failures[:_MOST_FLAVORS], failures[_MOST_FLAVORS:]
    sentences = [lead, *(sentence for failure in shown for sentence in _failure(failure, reason))]
    if rest:
        sentences.append(f"{counted(len(rest), 'more flavor')} also failed")
    if barred := reason.barred:
        sentences.append(
            f"It cannot use {verb(len(barred), 'flavor', 'flavors')} {listed(barred)}, since a workload grows only in "
            "the flavors in which it was admitted. Kueue chooses those even for a group that starts with no pods"
        )
    return ". ".join(sentences)


def _hopelessness(failure: reasons.FlavorFailure) -> tuple[bool, bool]:
    """An answer's lead quotes the first flavor, which should not be one that has none of what is needed."""
    shortages = failure.shortages
    return any(not each.maximum for each in shortages), any(each.asked > each.maximum for each in shortages)


def _failure(failure: reasons.FlavorFailure, reason: reasons.FlavorsFail) -> list[str]:
    if not failure.shortages:
        return [f"Flavor {failure.flavor} {mismatch(failure)}"]
    return [
        f"In flavor {failure.flavor} it needs {describe_amount(each.asked, each.resource)}, {_lack(each)}: "
        f"{_standing(each, reason)}"
        for each in failure.shortages
    ]


def mismatch(failure: reasons.FlavorFailure) -> str:
    if failure.taints:
        return f"has {the_taints(failure.taints)}, which the pods do not tolerate"
    labels = f"{verb(len(failure.labels), 'label', 'labels')} {listed(failure.labels)}"
    return f"has the node {labels}, and the pods' node selector or affinity rules that out"


def _lack(short: reasons.Shortage) -> str:
    if short.asked > short.maximum:
        return f"but the most that it could ever get is {describe_number(short.maximum, short.resource)}"
    if not short.available:
        return "but none is available"
    available, missing = (describe_number(n, short.resource) for n in (short.available, short.asked - short.available))
    return f"but is {missing} short, with only {available} available"


def _standing(short: reasons.Shortage, reason: reasons.FlavorsFail) -> str:
    """What the queue has of its own, and what keeps it from borrowing the rest."""

    def number(amount: float) -> str:
        return describe_number(amount, short.resource)

    is_ever = short.asked > short.maximum
    own = f"{reason.queue} has a nominal quota of {number(short.nominal)}"
    if short.used and not is_ever:
        own += f" and uses {number(short.used)}"
    if not reason.cohort:
        return f"{own}, and it is in no cohort, so it cannot borrow"
    bounds = [
        f"{'its' if path == reason.queue else f'cohort {path} has a'} borrowing limit "
        f"{'is' if path == reason.queue else 'of'} {number(most)}"
        for path, most in short.limited
    ]
    if short.withheld:
        kept = listed(f"{number(amount)} in {path}" for path, amount in short.withheld)
        bounds.append(f"{verb(len(short.withheld), 'a lending limit keeps', 'lending limits keep')} back {kept}")
    if not short.limited:
        spare = (short.maximum if is_ever else short.available) - max(short.nominal - short.used * (not is_ever), 0)
        lends = f"cohort {reason.cohort} has {f'only {number(spare)}' if spare else 'nothing'}"
        lends += " to lend" if is_ever else " left to lend"
        bounds.insert(
            0, lends if spare >= 0 else f"others in cohort {reason.cohort} have borrowed {number(-spare)} of it"
        )
    return f"{own}, and {', and '.join(bounds)}"


def circumstances(reason: Cause, _: Wording) -> str | None:
    match reason:
        case reasons.QuotaHolders():
            return ". ".join(map(_held, reason.flavors))
        case reasons.InLine():
            first = _first_of([f"{name} (priority {priority:,})" for name, priority in reason.first], reason.ahead)
            return (
                f"{counted(reason.ahead, 'workload')} {are(reason.ahead)} ahead of {reason.workload} (priority "
                f"{reason.priority:,}) in {reason.queue}, by priority and then age: {first}"
                f"{'' if reason.is_strict else '. It may pass those that do not fit'}"
            )
        case reasons.AdmittedUnplaced():
            return _admitted(reason)
    return None


def _held(held: reasons.HeldQuota) -> str:
    holders = clauses(_holder(each, held.resource) for each in held.holders)
    text = f"Of the {resource_title(held.resource)} quota in flavor {held.flavor}, {holders}"
    hold = verb(len(held.idle), "holds its quota although not all its", "hold theirs although not all their")
    return f"{text}. {capitalised(workloads(held.idle))} {hold} pods are on nodes" if held.idle else text


def _holder(holder: reasons.Holder, resource: str) -> str:
    used, borrowed = (describe_number(each, resource) for each in (holder.used, holder.used - holder.nominal))
    largest = listed(f"{describe_number(amount, resource)} for {name}" for name, amount in holder.workloads)
    whose = f"for workload {holder.workloads[0][0]}" if len(holder.workloads) == 1 else largest
    borrows = f", of which it borrows {borrowed if holder.nominal else 'all'}" if holder.used > holder.nominal else ""
    return f"{holder.queue} holds {used} ({whose}){borrows}"


def _admitted(reason: reasons.AdmittedUnplaced) -> str:
    holds = f"holds quota for {quota_in_flavors(reason.quota)}" if reason.quota else "needs no quota"
    text = (
        f"Kueue is not holding the pods back: it admitted the workload to {reason.queue} at {roughly(reason.at)}, and "
        f"the workload {holds}. But admission does not check that the pods fit on nodes"
    )
    if reason.leaving:
        text += (
            f". The quota of {verb(len(reason.leaving), 'job', 'jobs')} {listed(reason.leaving)} came free at once, "
            "while the pods keep their nodes for their grace period"
        )
    if reason.node_labels:
        text += f". The workload's flavor confines its pods to nodes with {listed(reason.node_labels)}"
    if reason.evicted_at is None:
        return f"{text}. No waitForPodsReady timeout applies, so it keeps the quota for as long as it waits"
    return f"{text}. Unless all its pods are ready by {roughly(reason.evicted_at)}, waitForPodsReady evicts it then"
