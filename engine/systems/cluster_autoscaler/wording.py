"""Cluster Autoscaler's causes and reasons, put into words."""

from ...analysis.wording import Wording
from ...analysis.wording.describing import SystemWording
from ...analysis.wording.phrases import pools, so_far, span
from ...kubernetes.checker import Rule
from ...kubernetes.wording import describe_kubernetes_reason
from ...notation.durations import format_clock, format_duration
from ...notation.phrases import counted, listed
from ...simulation.causes import Cause
from . import causes, reasons

_PREFERENCES = {
    "least-waste": "the pool that leaves the least CPU and memory unused",
    "most-pods": "the pool that holds the most pods",
    "least-nodes": "the pool that needs the fewest nodes",
    "priority": "the pool with the highest priority",
    "price": "the pool that is the best value for a cluster of this size",
    "random": "any suitable pool",
}
_REFUSALS = {
    Rule.RESOURCES: "would have too little {} left{}",
    Rule.HOST_PORT: "would have host port {} in use{}",
    Rule.SPREAD_LABEL: "would lack the label {}, which the pod's spread constraint needs",
    Rule.SPREAD: "would break the pod's spread constraint on {}",
    Rule.POD_AFFINITY: "would not share its {} with the pods that this pod must run beside",
    Rule.POD_ANTI_AFFINITY: "would share its {} with a pod that this pod must stay away from",
    Rule.EXISTING_ANTI_AFFINITY: "would share its {} with a pod whose anti-affinity excludes this pod",
}
_LIMITS = {
    "pool_max": "The pool's maximum of {}",
    "cluster_max": "The cluster's maximum of {}",
    "launch_limit": "The limit of {} in one scale-up",
}


def _scale_up(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.Unschedulable():
            parts = [f"there was no room for {words.asks(cause.asks, 'pending')}"]
            if cause.limit:
                limit = _LIMITS[cause.limit.kind].format(counted(cause.limit.nodes, "node"))
                parts.append(f"{limit} left room for only {cause.helped:,} of them")
            elif cause.helped < cause.asks:
                parts.append(f"This pool suits {cause.helped:,} of them")
            if cause.shared_with:
                parts.append(f"The scale-up is shared with the similar {pools(cause.shared_with)}")
            if cause.expander:
                parts.append(
                    f"The pool was chosen over {listed(cause.passed_over)}, because {_prefers(cause.expander)}"
                )
            return ". ".join(parts)
        case causes.BackingOff():
            why = "the cloud had no capacity for it" if cause.no_capacity else "its last nodes took too long to boot"
            length = format_duration(cause.backoff)
            return f"Pool {cause.pool} is in backoff and gets no new node for {length}, because {why}"
        case causes.PoolsAtMax():
            full = listed(f"pool {pool} is at its maximum of {counted(most, 'node')}" for pool, most in cause.pools)
            return f"No node can be added for {words.asks(cause.asks, 'pending')}, because {full}"
        case causes.ClusterAtMax():
            asks, most = words.asks(cause.asks, "pending"), counted(cause.max, "node")
            return f"No node can be added for {asks}, because the cluster is at its maximum of {most}"
        case causes.FitsNoPool():
            what = "all its bundles together" if cause.whole_group else f"one of its {words.noun}s"
            return f"No node will be added for job {cause.job}, because no pool's node could hold {what}"
        case causes.Expendable():
            return f"No node will be added for job {cause.job}, because {_expendable(cause.priority, cause.cutoff)}"
        case causes.RoomHeldByExpendable():
            why = _left_to_preemption(cause.cutoff, words)
            return f"No node will be added for some pending {words.noun}s, because they {why}"
    return None


def _scale_down(cause: Cause, words: Wording) -> str | None:
    match cause:
        case causes.NeverReady():
            return f"it was still not ready after the maximum provision time of {format_duration(cause.allowed)}"
        case causes.Empty():
            but_for = f" except for {words.asks(cause.expendable, 'expendable')}" if cause.expendable else ""
            return f"it was empty{but_for}, and {_unneeded(cause.unneeded_time)}"
        case causes.Underused():
            moved = f"the other nodes had room for its {words.asks(cause.asks)}"
            if not cause.resource:
                return f"it {_unneeded(cause.unneeded_time)}, and {moved}"
            return (
                f"it {_unneeded(cause.unneeded_time)}. Its {_utilisation(cause.resource)} was {cause.share:.0%}, "
                f"against a threshold of {cause.threshold:.0%}, and {moved}"
            )
        case causes.DrainFailed():
            return (
                f"The drain of {cause.node} failed and the node stays, because a PodDisruptionBudget refused to evict "
                f"a {words.noun} of {cause.job} for {format_duration(cause.allowed)}"
            )
        case causes.ScaleDownHeld():
            nodes, until = counted(cause.nodes, "unneeded node"), format_clock(cause.until)
            return (
                f"Cluster Autoscaler keeps {nodes} until at least {until}, because {_delay(cause.after, cause.delay)}"
            )
    return None


def _no_node(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.BackoffAfterSlowBoot():
            state = (
                "is not tried again" if reason.until is None else f"is in backoff until {format_duration(reason.until)}"
            )
            allowed = f"the maximum provision time of {format_duration(reason.allowed)}"
            return f"Pool {reason.pool} {state}, because its last nodes were not ready within {allowed}"
        case reasons.BackoffAfterRefusal():
            return (
                f"Cluster Autoscaler has put {pools(reason.pools)} in backoff until {format_duration(reason.until)}, "
                f"because the cloud had no capacity at {format_duration(reason.refused_at)}"
            )
        case reasons.ScaleUpLimit():
            most = counted(reason.limit, "node")
            return f"Some {words.noun}s must wait for a later scale-up, because one scale-up adds at most {most}"
        case reasons.TemplateRefuses():
            return _template_refuses(reason)
        case reasons.IsExpendable():
            return f"No node is added for this {words.noun}, because {_expendable(reason.priority, reason.cutoff)}"
        case reasons.ExpendableRoom():
            return f"No node is added, because this {words.noun} {_left_to_preemption(reason.cutoff, words)}"
    return None


def _still_up(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.ScaleDownOff():
            return "Cluster Autoscaler removes no node, because scale-down is switched off"
        case reasons.AboveThreshold():
            return (
                f"The {_utilisation(reason.resource)} there is {span(f'{reason.least:.0%}', f'{reason.most:.0%}')} by "
                f"requests, and Cluster Autoscaler considers removing a node only at {reason.threshold:.0%} or less"
            )
        case reasons.UnneededTimer():
            return (
                "Cluster Autoscaler removes a node only after it has been unneeded for "
                f"{format_duration(reason.timeout)} without a break. The unneeded time so far is {so_far(reason)}"
            )
        case reasons.ScaleDownDelay():
            until = format_duration(reason.until)
            return f"No node is removed before {until}, because {_delay(reason.after, reason.delay)}"
        case reasons.RemovalLimit():
            return (
                f"Cluster Autoscaler removes at most {counted(reason.nodes, 'node')} at once, and drains at most "
                f"{reason.drains:,} at once"
            )
    return None


def _blocking_pods(reason: Cause, words: Wording) -> str | None:
    match reason:
        case reasons.NotReplicated():
            why = "it has no controller to create it again"
            if reason.has_custom_controller:
                why = "it belongs to a custom controller, and --skip-nodes-with-custom-controller-pods is on"
            return f"{_never_evicts(reason.job, words)}, because {why}"
        case reasons.HasLocalStorage():
            return (
                f"{_never_evicts(reason.job, words)}, because it has an emptyDir or hostPath volume, and "
                "--skip-nodes-with-local-storage is on"
            )
        case reasons.SystemPod():
            until = "" if reason.until is None else f" before {format_duration(reason.until)}"
            return (
                f"{_never_evicts(reason.job, words)}{until}, because it is in kube-system with no "
                "PodDisruptionBudget, and --skip-nodes-with-system-pods is on"
            )
        case reasons.BudgetPromised():
            budget = f"PodDisruptionBudget {reason.name}" if reason.name else f"The budget of job {reason.job}"
            return (
                f"{budget} allows {counted(reason.allowed, 'eviction')}, and Cluster Autoscaler has set that aside "
                "for other unneeded nodes"
            )
        case reasons.RulesLeaveNoNode():
            return (
                f"The {words.noun}s of {reason.job} could not all move to the other nodes that have room and keep to "
                "the rules on spread, pod affinity and host ports"
            )
        case reasons.ScaleDownDisabled():
            return "Cluster Autoscaler never removes a node that has the annotation scale-down-disabled"
    return None


def _never_evicts(job: str, words: Wording) -> str:
    return f"Cluster Autoscaler does not evict a {words.noun} of {job}"


def _template_refuses(reason: reasons.TemplateRefuses) -> str:
    what = listed(reason.what)
    daemons = f" beside the DaemonSet pods of {listed(reason.daemon_sets)}" if reason.daemon_sets else ""
    why = _REFUSALS.get(reason.rule, "would not match the pod's node selector or affinity").format(what, daemons)
    sentence = f"Pool {reason.pool} does not grow, because a new node of it {why}"
    if reason.zone and reason.rule not in (Rule.RESOURCES, Rule.HOST_PORT):
        sentence += f". The pool spans several zones, and Cluster Autoscaler expects a new node to be in {reason.zone}"
    return sentence


def _choices(cause: Cause, words: Wording) -> str | None:
    match cause:
        case reasons.BestBy():
            return _prefers(cause.expander) if cause.expander else "it was the only pool that could help"
        case reasons.LostBy(score=score, best=best):
            return {  # The lowest score wins, so those of most-pods and priority are negated.
                "least-waste": f"would have left more unused: {score:.0%} against {best:.0%}, adding CPU and memory",
                "most-pods": f"had room for {-score:,.0f} of the pods against {-best:,.0f}",
                "least-nodes": f"would have needed {score:,.0f} nodes against {best:,.0f}",
                "priority": f"had a priority of {-score + 0:,.0f} against {-best + 0:,.0f}",
                "price": f"had a worse price score, {score:,.2f} against {best:,.2f}",
                "random": "would have done equally well. The pick among equals is random",
            }[cause.expander]
        case reasons.TemplateRefusedAll():
            return "had a template node that would take none of the pods, because of its DaemonSets, zone or neighbours"
        case reasons.WasInBackoff():
            return "had been put in backoff after a failed scale-up"
    return None


def _prefers(expander: str) -> str:
    return f"the {expander} expander picks {_PREFERENCES[expander]}"


def _expendable(priority: int, cutoff: int) -> str:
    return f"its priority of {priority} is below the cutoff of {cutoff}, which makes it expendable"


def _left_to_preemption(cutoff: int, words: Wording) -> str:
    return (
        f"would fit in place of expendable {words.noun}s, whose priority is below {cutoff}. "
        "Cluster Autoscaler leaves it to the scheduler to preempt those"
    )


def _utilisation(resource: str) -> str:
    return f"{resource.upper() if resource in ('cpu', 'gpu') else resource} utilisation"


def _delay(after: str, seconds: float) -> str:
    event = {"add": "a node is added", "delete": "a node is removed", "failure": "a drain fails"}[after]
    return f"scale-down pauses for {format_duration(seconds)} after {event}"


def _unneeded(seconds: float) -> str:
    return f"had been unneeded for at least {format_duration(seconds)}" if seconds else "was unneeded"


class ClusterAutoscalerWording(SystemWording):
    describers = (_scale_up, _scale_down, _no_node, _still_up, _blocking_pods, _choices, describe_kubernetes_reason)
