"""Words for kube-scheduler's causes and reasons."""

from ...analysis.wording import Wording
from ...analysis.wording.describing import SystemWording
from ...analysis.wording.phrases import amounts, roughly
from ...kubernetes.unschedulable.wording import describe_unschedulable
from ...notation.phrases import counted, listed, verb
from ...simulation.causes import Cause
from . import causes, reasons
from .settings import BALANCE, FIT, NODE_AFFINITY, POD_AFFINITY, SPREAD, TAINTS

_WHAT_PLUGINS_SCORE = {
    FIT: "use of resources",
    BALANCE: "balance of resources",
    TAINTS: "PreferNoSchedule taints",
    NODE_AFFINITY: "preferred node affinity",
    SPREAD: "spreading",
    POD_AFFINITY: "pod affinity",
}
_WHAT_STRATEGIES_FAVOUR = {"LeastAllocated": "emptier nodes", "MostAllocated": "fuller nodes"}
_SPARED = {
    "not_lower": "did not have a lower priority than the preempting pod",
    "elsewhere": "ran on other nodes",
    "not_in_the_way": "could stay without taking the preempting pod's place",
    "budget": "had the protection of a PodDisruptionBudget",
    "priority": "had a higher priority than the victim",
    "older": "had started earlier than the victim",
    "put_back_first": "had the same priority and age, but came earlier in the order that breaks ties",
}


def _decisions(cause: Cause, _: Wording) -> str | None:
    match cause:
        case causes.HighestScore():
            return "kube-scheduler found no node with a higher score among those that passed its filters"
        case causes.OnNominatedNode():
            return "preemption had made room there"
        case causes.OwnNode():
            return "a DaemonSet makes each pod for one node"
        case causes.AwaitingVictims():
            return "a pod that preempts is nominated to the node that its victims leave"
        case causes.LowerPriority():
            text = f"priority {cause.priority:,} is below the {cause.preemptor:,} of a pod that fitted on no node"
            return f"{text}, and although this breaks a PodDisruptionBudget" if cause.breaks_budget else text
    return None


def _waits(reason: Cause, _: Wording) -> str | None:
    match reason:
        case reasons.HeldForNominated():
            return (
                f"{counted(reason.nodes, 'node')} could take the pod, but kube-scheduler keeps that room for pods of "
                f"{verb(len(reason.jobs), 'job', 'jobs')} {listed(reason.jobs)}, which have preempted and are "
                "nominated there. Only a higher priority may take it"
            )
        case reasons.Parked():
            return (
                f"A node would take the pod now, but kube-scheduler has not tried it since {roughly(reason.since)}. "
                "It tries a failed pod again after an event that may end what refused it, or else after five minutes"
            )
        case reasons.NotShownWhileNominated():
            return "The autoscaler adds no node for a pod that has preempted, because it is nominated to a node already"
    return None


def _no_preemption(reason: Cause, _: Wording) -> str | None:
    match reason:
        case reasons.PreemptionOff():
            return f"The pod may not preempt, because the profile {reason.profile} has preemption switched off"
        case reasons.PreemptionCannotHelp():
            return (
                "Preemption cannot help, because no ready node would take the pod even if its other pods were removed"
            )
        case reasons.NobodyLower():
            text = (
                f"A pod preempts only pods of a lower priority. This one has priority {reason.priority:,}, and no pod "
                "is lower on the nodes where preemption could help"
            )
            return f"{text}: {_priorities(reason.jobs)}" if reason.jobs else text
        case reasons.VictimsNotEnough():
            obstacles = [f"the {amounts(reason.short)} that it requests would not be free"] if reason.short else []
            if reason.by_rules:
                obstacles.append("its host ports, spread constraints or affinity would still shut it out")
            return (
                f"{counted(reason.nodes, 'node')} {verb(reason.nodes, 'has', 'have')} pods below the pod's priority of "
                f"{reason.priority:,}, but even without them {', or '.join(obstacles)}. kube-scheduler takes all of a "
                "pod's victims from one node"
            )
        case reasons.PreemptsWhenWoken():
            return (
                "Preemption would succeed now, but no event has woken the pod. kube-scheduler tries it again by "
                f"{roughly(reason.at)}, once it has been parked for five minutes"
            )
    return None


def _priorities(jobs: tuple[tuple[str, int], ...]) -> str:
    return listed(f"job {job} has {priority:,}" for job, priority in jobs)


def _choices_of_node(cause: Cause, _: Wording) -> str | None:
    match cause:
        case reasons.BestScore(feasible=1):
            return "it was the only node that passed the filters"
        case reasons.BestScore():
            parts = listed(
                (f"{score:,} for {_plugin(name)}" for name, score in cause.scores if score), len(cause.scores)
            )
            favours = _WHAT_STRATEGIES_FAVOUR.get(cause.strategy, "the use that its score shape rates highest")
            return (
                f"its score of {sum(score for _, score in cause.scores):,} was the highest among the "
                f"{cause.feasible:,} nodes that passed the filters{parts and f': {parts}'}. The scoring strategy is "
                f"{cause.strategy}, which favours {favours}"
            )
        case reasons.LowerScore():
            return f"scored {cause.total:,}, losing {listed(f'{gap:,} on {name}' for name, gap in cause.behind)}"
        case reasons.FilteredOut():
            return f"did not pass the filters ({', '.join(cause.reasons)})"
    return None


def _plugin(name: str) -> str:
    return f"{_WHAT_PLUGINS_SCORE.get(name, 'its score')} ({name})"


def _choices_of_victims(cause: Cause, _: Wording) -> str | None:
    match cause:
        case reasons.LeastHarm():
            budgets = f", of which {cause.violations:,} beyond a PodDisruptionBudget" if cause.violations else ""
            priority = f"{verb(cause.victims, 'of', 'of at most')} priority {cause.top_priority:,}"
            return f"preemption did the least harm there, with {counted(cause.victims, 'victim')} {priority}{budgets}"
        case reasons.MoreHarm():
            return {
                "violations": f"would have lost {counted(cause.figure, 'pod')} beyond a PodDisruptionBudget",
                "top_priority": f"would have lost a pod of priority {cause.figure:,}",
                "priority_sum": "would have lost pods whose priorities add up to more",
                "victims": f"would have lost {counted(cause.figure, 'pod')}",
                "earliness": "would have lost a pod that had run for longer",
            }[cause.criterion]
        case reasons.NoCandidate():
            return "would not have taken the pod even without the pods of a lower priority"
        case reasons.NotSampled():
            return "lay outside the sample of nodes in which kube-scheduler looks for victims"
        case reasons.CouldNotStay():
            text = (
                f"it could not stay on node {cause.node} beside the preempting pod and the pods that were spared "
                "first. kube-scheduler spares those that a budget protects, then the higher priority, then the older"
            )
            return f"{text}. A PodDisruptionBudget never forbids a preemption" if cause.breaks_budget else text
        case reasons.Spared():
            return _SPARED[cause.trait]
    return None


class KubeSchedulerWording(SystemWording):
    describers = (_decisions, _waits, _no_preemption, _choices_of_node, _choices_of_victims, describe_unschedulable)
