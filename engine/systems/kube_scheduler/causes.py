"""Why kube-scheduler placed, nominated or preempted."""

from ...simulation.causes import Cause


class HighestScore(Cause, frozen=True):
    pass
