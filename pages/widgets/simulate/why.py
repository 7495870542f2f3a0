"""The server's side of the Why panel: answers at once, fixes as they are proved, and applying one."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from engine.analysis.answers import Answer, Explanation
from engine.analysis.answers.answer import TITLES
from engine.analysis.fixes.streaming import explain, stream_fixes
from engine.scenario.errors import ScenarioError
from engine.scenario.paths import with_settings
from engine.scenario.validation import to_data
from engine.simulation.reasons import Question

from ..background import drop_task, keep_task, task_named
from ..player import latest_request, relay
from ..state import current_scenario, set_scenario, undo
from .runs import RecordedRun

_TASK = "fixes"
_NO_CHOICE = " Only a placement, a preemption, a launch or a removal has rivals to show."


@st.fragment
def serve_questions(recorded: RecordedRun) -> None:
    digest, request = recorded.recording.digest, latest_request()
    if request.get("digest") != digest:  # It is for the run before this one.
        request = {}
    question = request.get("question")
    if not question:
        drop_task(_TASK)
    reply = {
        "digest": digest,
        "serial": request.get("serial"),
        "applied": _applied(),
        "explained": question and _explained(recorded, question),
        "chart": recorded.chart_by_reason if request.get("chart") else None,
    }
    order = relay(reply)
    if order.undo and _applied():
        undo()
        st.rerun()
    if fix := next((fix for fix in _fixes() if fix["flags"] == order.apply), None):
        set_scenario(with_settings(recorded.run.scenario, fix["set"]))
        st.session_state["applied-fix"] = current_scenario(), f"{fix['change']}."
        st.rerun()


def _applied() -> str | None:
    """The fix that the last edit was, if it was one."""
    scenario, words = st.session_state.get("applied-fix", (None, None))
    return str(words) if scenario is current_scenario() else None


def _fixes() -> list[dict[str, Any]]:
    task = task_named(_TASK)
    return [result["fix"] for result in task.results if "fix" in result] if task else []


def _explained(recorded: RecordedRun, question: Mapping[str, Any]) -> dict[str, Any]:
    explanation = _explain(recorded, question)
    answers, searching, verdict = explanation.answers, False, ""
    notes = [""] * len(answers)
    if any(answer.question is not Question.CHOICE for answer in answers):
        task = keep_task(_TASK, stream_fixes, {"scenario": to_data(recorded.run.scenario), "question": question})
        searching = task.is_active
        notes = next((result["notes"] for result in task.results if "notes" in result), notes)
        verdict = task.failure or ("" if searching or _fixes() else "No setting helps here. Each answer says why.")
    else:
        drop_task(_TASK)
    return {
        "question": question,
        "headline": explanation.headline + _NO_CHOICE * (question["kind"] == "event" and not answers),
        "answers": [_answer(answer, note) for answer, note in zip(answers, notes, strict=True)],
        "fixes": _fixes(),
        "searching": searching,
        "verdict": verdict,
    }


def _explain(recorded: RecordedRun, question: Mapping[str, Any]) -> Explanation:
    """The last one is kept, since the browser asks again and again while fixes are sought."""
    key = recorded.recording.digest, question
    if st.session_state.get("explained", (None,))[0] != key:
        try:
            if question["kind"] != "event":
                explanation = explain(recorded.explainer, question)
            elif question["position"]:
                explanation = recorded.explainer.event(question["position"] - 1)
            else:
                explanation = Explanation(0, "Nothing has happened yet. Step forward to the first event.")
        except ScenarioError as error:
            explanation = Explanation(question["time"], str(error))
        st.session_state["explained"] = key, explanation
    kept: Explanation = st.session_state["explained"][1]
    return kept


def _answer(answer: Answer, note: str) -> dict[str, Any]:
    kind, names = ("node", answer.nodes) if answer.nodes else ("job", answer.jobs)
    return {
        "title": TITLES[answer.question],
        "code": answer.code,
        "count": answer.count,
        "noun": "" if answer.question is Question.CHOICE else "node" if answer.nodes else "ask",
        "text": answer.text,
        "note": note,
        "about": [{"kind": kind, "name": name} for name in names],
    }
