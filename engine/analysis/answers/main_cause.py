"""Which of a subject's answers matters most, for a page that leads with one."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from ...simulation.reasons import Question
from ...simulation.reasons.choice import LoggedCause
from ...simulation.reasons.no_node import AutoscalerOff
from ...simulation.reasons.pending import Blocker, GangIncomplete, LackOfRoom
from ...simulation.reasons.still_up import Busy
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
    if not answers or answers[0].question is Question.CHOICE:  # An event's headline already gives its logged cause.
        return next((each for each in answers if not isinstance(each.reason, LoggedCause)), next(iter(answers), None))
    first = [each for each in answers if each.question is answers[0].question]
    if answers[0].question is Question.STILL_UP:
        return _of_nodes(first)
    obstacle = _commonest(each for each in first if isinstance(each.reason, Blocker)) or _commonest(first)
    if not obstacle or not isinstance(obstacle.reason, LackOfRoom | GangIncomplete):
        return obstacle
    related = [each for each in answers if not set(each.jobs).isdisjoint(obstacle.jobs)]
    no_node = _commonest(
        e for e in related if e.question is Question.NO_NODE and not isinstance(e.reason, AutoscalerOff)
    )
    if no_node and is_passing(no_node):
        return no_node
    claim = _commonest(e for e in related if e.question is Question.NO_PREEMPTION and e.code not in _NO_CLAIM)
    return claim or no_node or obstacle


def _of_nodes(answers: Sequence[Answer]) -> Answer | None:
    """That a node has work is no news where something also keeps that work from being moved."""
    others = [each for each in answers if not isinstance(each.reason, Busy)]
    nodes = {node for each in answers for node in each.nodes}
    return _commonest(others if 2 * len({node for each in others for node in each.nodes}) >= len(nodes) else answers)


def _commonest(answers: Iterable[Answer]) -> Answer | None:
    return max(answers, key=attrgetter("count"), default=None)
