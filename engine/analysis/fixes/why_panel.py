"""Answers and fixes as plain data for the Why panel, and their search as its background task."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from ...notation.errors import ScenarioError
from ...run import simulate
from ...scenario.checks.validation import from_data
from ...simulation.reasons import Question
from ..answers import Answer, Explainer, Explanation
from ..answers.answer import TITLES
from .finder import FixFinder

_SUBJECTS = {"job": Explainer.job, "queue": Explainer.queue, "pool": Explainer.pool, "node": Explainer.node}
_NO_CHOICE = " Only a placement, a preemption, a launch or a removal has rivals to show."


def explain(explainer: Explainer, question: Mapping[str, Any]) -> Explanation:
    """For a question as the player puts it. A refusal becomes the headline."""
    kind, time, position = question["kind"], question["time"], question["position"]
    try:
        if kind != "event":
            return _SUBJECTS[kind](explainer, question["name"], time, position)
        if not position:
            return Explanation(0, "Nothing has happened yet. Step forward to the first event.")
        told = explainer.event(position - 1)
        return told if told.answers else replace(told, headline=told.headline + _NO_CHOICE)
    except ScenarioError as error:
        return Explanation(time, str(error))


def for_the_panel(explanation: Explanation) -> dict[str, Any]:
    return {
        "headline": explanation.headline,
        "answers": list(map(_answer, explanation.answers)),
        "curable": any(answer.question is not Question.CHOICE for answer in explanation.answers),
    }


def _answer(answer: Answer) -> dict[str, Any]:
    kind, names = ("node", answer.nodes) if answer.nodes else ("job", answer.jobs)
    return {
        "title": TITLES[answer.question],
        "code": answer.code,
        "count": answer.count,
        "noun": "" if answer.question is Question.CHOICE else "node" if answer.nodes else "ask",
        "text": answer.text,
        "about": [{"kind": kind, "name": name} for name in names],
    }


def stream_fixes(order: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The answers, then each fix as it is proved, and last the notes on the answers that have none."""
    run = simulate(from_data(order["scenario"]))
    explanation = explain(Explainer(run), order["question"])
    yield {"explained": for_the_panel(explanation)}
    finder, fixes = FixFinder(run, explanation), []
    for fix in finder.fixes():
        fixes.append(fix)
        yield {"fix": asdict(fix) | {"flags": fix.flags}}
    by_answer = finder.by_answer(fixes)
    yield {"notes": [each.remark for each in by_answer], "verdict": next((each.verdict for each in by_answer), "")}
