"""An answer: all that holds under one code, counted and put into words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...notation.phrases import counted, listed
from ...simulation.reasons import Held, Kept, Question, Reason
from ...simulation.state import JobState
from ..wording import because

_MOST_SENTENCES = 3

TITLES = {
    Question.PENDING: "Why is it pending?",
    Question.NO_NODE: "Why has no node come for it?",
    Question.NO_PREEMPTION: "Why has it preempted nobody?",
    Question.STILL_UP: "Why is it still up?",
    Question.CHOICE: "Why this?",
}


@dataclass(frozen=True, slots=True)
class Answer:
    question: Question
    code: str
    count: int
    """The asks or nodes that it holds for."""
    text: str
    """Whole sentences. They hold users' names, so a page has to escape them."""
    reasons: tuple[Reason, ...]
    """More than one if the asks or nodes differ in the figures. The one that holds for most comes first."""
    jobs: tuple[str, ...] = ()
    nodes: tuple[str, ...] = ()

    @property
    def reason(self) -> Reason:
        return self.reasons[0]

    def to_data(self) -> dict[str, Any]:
        data = {"question": self.question.value, "code": self.code, "count": self.count, "text": self.text}
        return data | {key: list(names) for key, names in (("jobs", self.jobs), ("nodes", self.nodes)) if names}


@dataclass(frozen=True, slots=True)
class Explanation:
    time: int
    """In ticks."""
    headline: str
    """How things stand, and what the rest of the run makes of them. It is there even if there is no answer."""
    answers: tuple[Answer, ...] = ()
    """By question, and within one the weightiest first."""


def sentence(reason: Reason) -> str:
    return f"{because(reason)}."


def answers_for_asks(question: Question, held: Iterable[Held]) -> Iterator[Answer]:
    by_code: dict[str, list[Held]] = {}
    for each in held:
        by_code.setdefault(each.reason.code, []).append(each)
    for code, group in by_code.items():
        counts = Counter[Reason]()
        jobs_of: dict[Reason, dict[str, None]] = {}
        for job, asks, reason in group:
            counts[reason] += asks
            jobs_of.setdefault(reason, {})[job.spec.name] = None
        reasons = tuple(reason for reason, _ in counts.most_common())
        jobs = tuple(dict.fromkeys(each.job.spec.name for each in group))
        shown, rest = reasons[:_MOST_SENTENCES], reasons[_MOST_SENTENCES:]
        differ = len(jobs) > 1 and len(reasons) > 1
        told = [f"For {listed(jobs_of[reason])}: " * differ + sentence(reason) for reason in shown]
        if rest:
            told.append(f"The like holds for {counted(sum(counts[reason] for reason in rest), 'more ask')}.")
        yield Answer(question, code, counts.total(), " ".join(told), reasons, jobs)


def answers_for_nodes(kept: Iterable[Kept]) -> Iterator[Answer]:
    by_code: dict[str, list[Kept]] = {}
    for each in sorted(kept, key=lambda each: -len(each.nodes)):
        if each.nodes:
            by_code.setdefault(each.reason.code, []).append(each)
    for code, group in by_code.items():
        nodes = sorted({node for each in group for node in each.nodes}, key=lambda node: node.order)
        reasons = tuple(dict.fromkeys(each.reason for each in group))
        text = " ".join(map(sentence, reasons[:_MOST_SENTENCES]))
        told = {node for each in group if each.reason in reasons[:_MOST_SENTENCES] for node in each.nodes}
        if len(nodes) > len(told):
            text += f" The like holds for {counted(len(nodes) - len(told), 'more node')}."
        yield Answer(Question.STILL_UP, code, len(nodes), text, reasons, nodes=tuple(node.name for node in nodes))


def at_most(asks: Mapping[JobState, int], held: Iterable[Held]) -> Iterator[Held]:
    """No code holds for none of a job's asks, or for more than there are: placeholders may outnumber the members."""
    left: dict[tuple[JobState, str], int] = {}
    for each in held:
        key = (each.job, each.reason.code)
        if (count := min(each.asks, left.setdefault(key, asks.get(each.job, 0)))) > 0:
            left[key] -= count
            yield each if count == each.asks else each._replace(asks=count)
