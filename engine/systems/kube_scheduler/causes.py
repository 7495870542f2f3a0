"""Why kube-scheduler placed, nominated or preempted."""

from ...simulation.causes import Cause


class HighestScore(Cause, frozen=True):
    pass


class OnNominatedNode(Cause, frozen=True):
    pass


class OwnNode(Cause, frozen=True):
    """A DaemonSet's pod is made for one node."""


class AwaitingVictims(Cause, frozen=True):
    pass


class LowerPriority(Cause, frozen=True):
    priority: int
    preemptor: int
    """The priority of the pod that preempts."""
    breaks_budget: bool
