"""Answers and fixes as plain data for the dashboard's Why panel, and the background task that finds them."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ...notation.errors import ScenarioError
from ...run import Run, simulate
from ...scenario.checks.validation import from_data
from ...simulation.reasons import Question
from ..answers import SUBJECTS, Answer, Explainer, Explanation
from ..answers.main_cause import main_cause
from .finder import Fix, FixFinder

_NO_CHOICE = " Only a placement, a preemption, a launch or a removal has alternatives to show."


def explain(explainer: Explainer, question: Mapping[str, Any]) -> Explanation:
    """Answers a question that the player sends. If the question is invalid, the problem becomes the headline."""
    kind, time, position = question["kind"], question["time"], question["position"]
    try:
        if kind != "event":
            return SUBJECTS[kind](explainer, question["name"], time, position)
        if not position:
            return Explanation(0, "Nothing has happened yet. Step forward to the first event.")
        found = explainer.event(position - 1)
        return found if found.answers else replace(found, headline=found.headline + _NO_CHOICE)
    except ScenarioError as error:
        return Explanation(time, str(error))


def for_the_panel(explanation: Explanation, ask_noun: str) -> dict[str, Any]:
    cause = main_cause(explanation.answers)
    return {
        "headline": explanation.headline,
        "answers": [_answer(answer, ask_noun) | {"is_cause": answer is cause} for answer in explanation.answers],
        "chain": explanation.chain and explanation.chain.to_data(),
        "fixable": any(answer.question is not Question.CHOICE for answer in explanation.answers),
    }


def _answer(answer: Answer, ask_noun: str) -> dict[str, Any]:
    return {
        "title": answer.title,
        "code": answer.code,
        "count": answer.count,
        "noun": "" if answer.question is Question.CHOICE else answer.noun(ask_noun),
        "text": answer.text,
        "about": [each._asdict() for each in answer.about],
    }


def explain_for_panel(run: Run, question: Mapping[str, Any]) -> dict[str, Any]:
    """For a run that is held to be asked one question after another."""
    return for_the_panel(_explain_kept(run, question), run.scenario.placement.ask_noun)


@dataclass
class _Asked:
    explainer: Explainer
    question: Mapping[str, Any] | None = None
    explanation: Explanation | None = None


def _last_asked(_: Run) -> deque[_Asked]:
    return deque(maxlen=1)


def _explain_kept(run: Run, question: Mapping[str, Any]) -> Explanation:
    """The explainer is taken out while in use, so that no other thread has it, or finds it half way after a cancel."""
    try:
        asked = run.kept(_last_asked).pop()
    except IndexError:
        asked = _Asked(Explainer(run))
    if asked.question != question or asked.explanation is None:
        asked.question, asked.explanation = question, explain(asked.explainer, question)
    explanation = asked.explanation
    run.kept(_last_asked).append(asked)
    return explanation


def stream_fixes_afresh(order: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """For a worker that does not hold the run."""
    yield from stream_fixes(simulate(from_data(order["scenario"])), order["question"])


def stream_fixes(run: Run, question: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields each fix as it is proved, a long search's progress, and last the notes on the answers that have none."""
    explanation = _explain_kept(run, question)
    finder = FixFinder(run, explanation)
    for found in finder.search():
        if isinstance(found, Fix):
            yield {"fix": asdict(found) | {"flags": found.flags}}
        else:
            yield {"verdict": f"Trying change {found.tried + 1} of up to {found.total}, the most promising first."}
    yield {"notes": [each.remark for each in finder.by_answer()], "verdict": finder.verdict()}
