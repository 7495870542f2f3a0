"""A chain while it is being put together, and the links that several kinds of chain share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...notation.durations import TICKS_PER_SECOND
from ...notation.phrases import counted
from ...registry import child_system
from ...simulation.reasons import Question, Reason
from ...simulation.reasons.layers import ByOperator
from ..lives import WorkerLife
from ..wording import Wording
from ..wording.phrases import moments
from .answer import Answer
from .chain import Chain, Layer, Link, subjects

RAY, RAYS_AUTOSCALER = "Ray", "Ray's autoscaler"


@dataclass(frozen=True, slots=True)
class Trail:
    chain: Chain
    evidence: tuple[Answer, ...] = ()
    """The other layers' answers on which it rests."""
    is_passing: bool = False
    """Whether its cause ends by itself, as a boot does."""

    def after(self, *links: Link) -> "Trail":
        return replace(self, chain=self.chain.after(*links))

    def before(self, *links: Link) -> "Trail":
        return replace(self, chain=self.chain.before(*links))


def ending_at(link: Link, lead: str = "", *evidence: Answer, is_passing: bool = False) -> Trail:
    return Trail(Chain(lead or telling_sentence(link.text), (link.as_cause(),)), evidence, is_passing)


def telling_sentence(text: str) -> str:
    """The first with a figure in it, since some answers open with a general rule."""
    sentences = re.split(r"(?<=\.) ", text)
    return next((each for each in sentences if re.search(r" \d", each)), sentences[0])


def answer_of(
    question: Question, reason: Reason, words: Wording, count: int, *, job: str = "", cluster: str = ""
) -> Answer:
    text = words.sentences(reason)
    return Answer(question, reason.code, count, text, (reason,), (job,) if job else (), cluster=cluster)


def operator_link(code: str, text: str, job: str) -> Link:
    return Link(Layer.PODS, child_system().title, code, text, subjects("job", [job]))


def named(worker: WorkerLife) -> str:
    return "the head" if worker.is_head else f"worker {worker.launch.node}"


def asked_for(workers: Sequence[WorkerLife], words: Wording) -> Link:
    """Why some workers of one group exist. The words are their cluster's."""
    launches = [worker.launch for worker in workers]
    first = min(launches, key=lambda launch: launch.time)
    is_operators = isinstance(first.cause, ByOperator)
    alike = [each for each in launches if isinstance(each.cause, ByOperator) == is_operators]
    when = moments(first.time / TICKS_PER_SECOND, max(each.time for each in alike) / TICKS_PER_SECOND)
    system = child_system().title if is_operators else RAYS_AUTOSCALER
    what = f"{counted(len(alike), 'worker')} of group {first.pool}" if first.pool else "the head"
    text = f"{system if is_operators else RAY} {'added' if is_operators else 'asked for'} {what} {when}"
    clause = words.describe(first.cause)
    which = "each " if len(alike) > 1 and clause.startswith("it") else ""
    text += f", {which if all(each.cause == first.cause for each in alike) else 'the first '}because {clause}."
    if rest := len(launches) - len(alike):
        text += f" {'Ray asked for' if is_operators else f'{child_system().title} added'} {rest:,} more later."
    about = subjects("pool", filter(None, [first.pool]), workers[0].cluster)
    return Link(Layer.WORKERS, system, "asked_for", text, about)
