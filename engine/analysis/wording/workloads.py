"""Words for what workload controllers do, and for why they have not created a pod."""

from ...notation.durations import format_duration
from ...notation.phrases import counted, listed, verb
from ...notation.quantities import describe_resources, format_quantity
from ...simulation import causes
from ...simulation.reasons import not_created as reasons
from ...simulation.reasons.no_node import DaemonSetPod
from .describing import Wording

_KUBELET_RULES = {
    "node_affinity": "the node's labels do not match its selector or affinity",
    "host_port": "a host port that it needs is taken",
    "taint": "it does not tolerate the node's NoExecute taint",
}


def workloads(cause: causes.Cause, words: Wording) -> str | None:
    match cause:
        case causes.AlreadyRunning():
            return "it was already running there"
        case causes.BoundByName():
            return "its nodeName bypasses the scheduler"
        case causes.StartedWithNode():
            return "a new node starts its DaemonSets' pods before it takes other work"
        case causes.StartedUp():
            return f"{words.asks(cause.count)} of job {cause.job} became ready after the start-up time"
        case causes.PodsTerminating():
            grace = format_duration(cause.grace_period)
            return f"{words.asks(cause.count)} of job {cause.job} began terminating, with a grace period of {grace}"
        case causes.PodsNotCreated():
            return words.describe(cause.reason)
        case causes.JobFailed(backoff_limit=None):
            return f"Job {cause.job} failed, because its pod failure policy fails it when a pod is disrupted"
        case causes.JobFailed():
            failed = (
                f"{words.asks(cause.failures)} failed, which is more than its backoff limit of {cause.backoff_limit}"
            )
            return f"Job {cause.job} failed, because {failed}. A pod that is preempted or evicted counts as failed"
    return None


def why_not_created(reason: causes.Cause, words: Wording) -> str | None:
    match reason:
        case reasons.Suspended():
            return f"Job {reason.job} is suspended, and creates no pods until it is resumed"
        case reasons.JobBackoff():
            return (
                f"Job {reason.job} creates no pods until {format_duration(reason.until)}, because it is backing off "
                f"after {counted(reason.failures, 'failed pod')}. A pod that is preempted or evicted counts as failed"
            )
        case reasons.JobSyncDelay():
            return "The Job controller creates the next pods about a second after one has finished"
        case reasons.WaitsForOrdinal():
            return (
                f"StatefulSet {reason.job} creates its pods in order, and waits for {reason.job}-{reason.ordinal} to "
                "be ready"
            )
        case reasons.OverQuota():
            uses = ", and ".join(map(_use, reason.uses))
            retry = "" if reason.is_retried else ". A bare Pod has no controller to try again"
            return f"{_quota_refuses(reason)}, because {uses}{retry}"
        case reasons.QuotaNeedsAmounts():
            unstated = f"it limits {listed(reason.unstated)}, which not all their containers state"
            return f"{_quota_refuses(reason)}, because {unstated}"
        case reasons.QuotaRetry():
            return (
                f"The quota of namespace {reason.namespace} has room again, but the controller of job {reason.job} "
                f"next tries at {format_duration(reason.at)}, because it waits longer after each refusal"
            )
        case reasons.NodeNotThere():
            return f"The pods of job {reason.job} have the nodeName {reason.node}, and no node of that name is up"
        case reasons.KubeletRejects():
            asked, free = (describe_resources(dict(amounts)) for amounts in (reason.asked, reason.free))
            why = _KUBELET_RULES.get(reason.rule) or f"it requests {asked}, and the node has {free} free"
            return f"The kubelet of {reason.node} rejects a pod of job {reason.job} that names the node, because {why}"
    return _why_not_scheduled(reason)


def _why_not_scheduled(reason: causes.Cause) -> str | None:
    match reason:
        case reasons.Gated():
            gates = f"{verb(len(reason.gates), 'gate', 'gates')} {listed(reason.gates)}"
            return (
                f"The pod has the scheduling {gates}, so the scheduler does not try it. In a real cluster, the "
                "controller that set a gate removes it. Nothing does so here"
            )
        case reasons.OtherScheduler():
            return f"The pod's schedulerName is {reason.name}, and no scheduler of that name is simulated here"
        case reasons.OwnNodeRefuses():
            why = f"has too little {listed(reason.what)} free" if reason.rule == "resources" else "does not take it"
            why = {"cordon": "is being drained", "host_port": "has its host port in use"}.get(reason.rule, why)
            return f"A DaemonSet's pod can run only on its own node, and {reason.node} {why}"
        case DaemonSetPod():
            return "A DaemonSet's pod is tied to a node that is already there, so no autoscaler adds one for it"
        case reasons.Stuck():
            return (
                f"The pods of job {reason.job} have been placed and hold their resources, but they do not run because "
                f"of {reason.because}. That has nothing to do with scheduling, so no new node would help"
            )
    return None


def _quota_refuses(reason: reasons.OverQuota | reasons.QuotaNeedsAmounts) -> str:
    return f"ResourceQuota {reason.namespace}/{reason.quota} refuses to create pods of job {reason.job}"


def _use(use: reasons.QuotaUse) -> str:
    hard, used, asked = (format_quantity(each, use.name.partition(".")[2]) for each in (use.hard, use.used, use.asked))
    return f"{use.name} is at {used} of {hard} and each pod adds {asked}"
