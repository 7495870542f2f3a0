"""Answers and fixes as plain data for the dashboard's Why panel, and the background task that finds them."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from ...notation.errors import ScenarioError
from ...run import simulate
from ...scenario.checks.validation import from_data
from ...simulation.reasons import Question
from ..answers import SUBJECTS, Answer, Explainer, Explanation
from .finder import FixFinder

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
    return {
        "headline": explanation.headline,
        "answers": [_answer(answer, ask_noun) for answer in explanation.answers],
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


def stream_fixes(order: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields the answers, then each fix as it is proved, and last the notes on the answers that have none."""
    run = simulate(from_data(order["scenario"]))
    explanation = explain(Explainer(run), order["question"])
    yield {"explained": for_the_panel(explanation, run.scenario.placement.ask_noun)}
    finder, fixes = FixFinder(run, explanation), []
    for fix in finder.fixes():
        fixes.append(fix)
        yield {"fix": asdict(fix) | {"flags": fix.flags}}
    by_answer = finder.by_answer(fixes)
    yield {"notes": [each.remark for each in by_answer], "verdict": next((each.verdict for each in by_answer), "")}
