"""An answer gathers all the reasons that share a code, counts what they apply to, and puts them into words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...notation.phrases import counted, listed
from ...simulation.reasons import JobReason, NodeReason, Question, Reason
from ...simulation.reasons.no_node import NodeBooting
from ...simulation.state import JobState
from ..wording import Wording
from ..wording.layers import as_workers
from .chain import Chain, Subject, qualified

_MOST_SENTENCES = 3

TITLES = {
    Question.PENDING: "Why is it pending?",
    Question.NO_NODE: "Why has no node been added for it?",
    Question.NO_PREEMPTION: "Why has it not preempted anything?",
    Question.STILL_UP: "Why is it still up?",
    Question.STOPPED: "Why was its work stopped?",
    Question.CHOICE: "Why was this chosen?",
}


@dataclass(frozen=True, slots=True)
class Answer:
    question: Question
    code: str
    count: int
    """The asks or nodes that it applies to."""
    text: str
    """Whole sentences. They hold users' names, so a page has to escape them."""
    reasons: tuple[Reason, ...]
    """More than one if the asks or nodes differ in the figures. The commonest comes first."""
    jobs: tuple[str, ...] = ()
    nodes: tuple[str, ...] = ()
    cluster: str = ""
    """The child cluster whose jobs or nodes these are, if they are not the root's."""
    beneath: tuple["Answer", ...] = ()
    """The answers of other layers that lie behind it. A fix for one of those counts for this one."""

    @property
    def about(self) -> list[Subject]:
        nodes = [Subject("node", qualified(self.cluster, node)) for node in self.nodes]
        return nodes or [Subject("job", job) for job in self.jobs]

    @property
    def title(self) -> str:
        title = "Is a node on its way?" if self.code == NodeBooting.code else TITLES[self.question]
        return as_workers(title) if self.cluster else title

    def noun(self, ask_noun: str) -> str:
        """What it counts. `ask_noun` is the root cluster's."""
        if self.question is Question.STILL_UP:
            return "worker" if self.cluster else "node"
        return "task" if self.cluster else ask_noun

    @property
    def reason(self) -> Reason:
        return self.reasons[0]

    def to_data(self) -> dict[str, Any]:
        data = {"question": self.question.value, "code": self.code, "count": self.count, "text": self.text}
        nodes = [qualified(self.cluster, node) for node in self.nodes]
        named = {"jobs": list(self.jobs), "nodes": nodes, "ray_cluster": self.cluster}
        return data | {key: value for key, value in named.items() if value}


@dataclass(frozen=True, slots=True)
class Explanation:
    time: int
    """In ticks."""
    headline: str
    """How things stand, and what happens later in the run. It is there even if there is no answer."""
    answers: tuple[Answer, ...] = ()
    """By question, and within one the most important first."""
    chain: Chain | None = None
    """Set where the answer goes through the layers of a cluster that has children."""


def answers_for_asks(question: Question, held: Iterable[JobReason], words: Wording) -> Iterator[Answer]:
    by_code: dict[str, list[JobReason]] = {}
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
        parts = [f"{f'For {listed(jobs_of[each])}: ' if differ else ''}{words.sentences(each)}" for each in shown]
        if rest:
            parts.append(f"Similar reasons apply to {words.asks(sum(counts[reason] for reason in rest), 'more')}.")
        yield Answer(question, code, counts.total(), " ".join(parts), reasons, jobs)


def answers_for_nodes(kept: Iterable[NodeReason], words: Wording) -> Iterator[Answer]:
    by_code: dict[str, list[NodeReason]] = {}
    for each in sorted(kept, key=lambda each: -len(each.nodes)):
        if each.nodes:
            by_code.setdefault(each.reason.code, []).append(each)
    for code, group in by_code.items():
        nodes = sorted({node for each in group for node in each.nodes}, key=lambda node: node.order)
        reasons = tuple(dict.fromkeys(each.reason for each in group))
        text = " ".join(f"{words.describe(reason)}." for reason in reasons[:_MOST_SENTENCES])
        covered = {node for each in group if each.reason in reasons[:_MOST_SENTENCES] for node in each.nodes}
        if len(nodes) > len(covered):
            text += f" Similar reasons apply to {counted(len(nodes) - len(covered), 'more node')}."
        yield Answer(Question.STILL_UP, code, len(nodes), text, reasons, nodes=tuple(node.name for node in nodes))


def at_most(
    asks: Mapping[JobState, int], held: Iterable[JobReason], *, for_each_code: bool = True
) -> Iterator[JobReason]:
    """Caps the counts at each job's number of asks, because a gang's placeholders may outnumber its members.

    The cap is for each code, or else for all of a job's reasons together, of which the earlier take its asks first.
    """
    left: dict[tuple[JobState, str], int] = {}
    for each in held:
        key = (each.job, each.reason.code if for_each_code else "")
        if (count := min(each.asks, left.setdefault(key, asks.get(each.job, 0)))) > 0:
            left[key] -= count
            yield each if count == each.asks else each._replace(asks=count)
