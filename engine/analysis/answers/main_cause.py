"""Which of a subject's answers matters most, for a page that leads with one."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from ...simulation.reasons import Question
from ...simulation.reasons.no_node import AutoscalerOff
from ...simulation.reasons.pending import Blocker, LackOfRoom
from .answer import Answer
from .waiting_pods import is_passing

_NO_CLAIM = {
    "no_guarantee",
    "guarantee_met",
    "cannot_preempt",
    "preemption_off",
    "no_victims",
    "victims_higher_priority",
}
"""The codes that say that preemption was never to be expected."""


def main_cause(answers: Sequence[Answer]) -> Answer | None:
    """What holds up most. For a lack of room that is whatever should have made room: a new node, or a preemption."""
    if not answers or answers[0].question is Question.CHOICE:
        return next(iter(answers), None)
    first = [each for each in answers if each.question is answers[0].question]
    obstacle = _commonest(each for each in first if isinstance(each.reason, Blocker)) or _commonest(first)
    if not obstacle or not isinstance(obstacle.reason, LackOfRoom):
        return obstacle
    related = [each for each in answers if not set(each.jobs).isdisjoint(obstacle.jobs)]
    no_node = _commonest(e for e in related if e.question is Question.NO_NODE and not isinstance(e.reason, AutoscalerOff))
    if no_node and is_passing(no_node):
        return no_node
    claim = _commonest(e for e in related if e.question is Question.NO_PREEMPTION and e.code not in _NO_CLAIM)
    return claim or no_node or obstacle


def _commonest(answers: Iterable[Answer]) -> Answer | None:
    return max(answers, key=attrgetter("count"), default=None)
