"""The server's side of the Why panel: answers at once, fixes as they are proved, and applying one."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from engine.analysis.answers import Explainer
from engine.analysis.fixes.why_panel import explain, for_the_panel, stream_fixes
from engine.charts.streaming import stream_chart_by_reason
from engine.scenario.checks.validation import to_data
from engine.scenario.editing.paths import with_settings
from engine.scenario.imported.caveats import caveats

from ..background import drop_task, keep_task, task_named
from ..player import latest_request, relay
from ..scratch import scratch
from ..state import current_scenario, set_scenario, undo
from .long_runs import LongRun
from .runs import QuickRun, RecordedRun

_TASK = "fixes"
_CHART_TASK = "chart by reason"
_REPLAYING = "This is a long run, so a worker replays it for the answer."
_AWAITED: dict[str, Any] = {"headline": _REPLAYING, "answers": [], "curable": False}


@st.fragment
def serve_questions(recorded: RecordedRun, digest: str) -> None:
    request = latest_request()
    if request.get("digest") != digest:  # It is for the run before this one.
        request = {}
    question = request.get("question")
    if not question:
        drop_task(_TASK)
    if not request.get("chart"):
        drop_task(_CHART_TASK)
    explained = question and _explained(recorded, question)
    chart, awaits_chart = _chart_by_reason(recorded) if request.get("chart") else (None, False)
    reply = {
        "digest": digest,
        "serial": request.get("serial"),
        "applied": _applied(),
        "explained": explained,
        "chart": chart,
        "more": awaits_chart or bool(explained and explained["searching"]),
    }
    order = relay(reply)
    if order.undo and _applied():
        undo()
        st.rerun()
    fixes = explained["fixes"] if explained else []
    fix = next((fix for fix in fixes if order.apply == f"{digest} {fix['flags']}"), None)
    # A fix is proved for the scenario that was run. After an edit, applying it would also take that edit back.
    if fix and recorded.scenario == current_scenario():
        set_scenario(with_settings(recorded.scenario, fix["set"]))
        st.session_state["applied-fix"] = current_scenario(), f"{fix['change']}."
        st.rerun()


def _applied() -> str | None:
    """The fix that the last edit was, if it was one."""
    scenario, words = st.session_state.get("applied-fix", (None, None))
    return str(words) if scenario is current_scenario() else None


def _fixes() -> list[dict[str, Any]]:
    task = task_named(_TASK)
    return [result["fix"] for result in task.results if "fix" in result] if task else []


def _chart_by_reason(recorded: RecordedRun) -> tuple[dict[str, Any] | None, bool]:
    """With whether it is still to come."""
    if isinstance(recorded, QuickRun):
        return recorded.chart_by_reason, False
    task = keep_task(_CHART_TASK, stream_chart_by_reason, recorded.data)
    is_active = task.is_active
    if task.failure:
        st.toast(task.failure)
    return next(iter(task.results), None), is_active


def _explained(recorded: RecordedRun, question: Mapping[str, Any]) -> dict[str, Any]:
    told = _explain(recorded, question) if isinstance(recorded, QuickRun) else _AWAITED
    searching, verdict, notes = False, "", None
    if isinstance(recorded, LongRun) or told["curable"]:
        data = recorded.data if isinstance(recorded, LongRun) else to_data(recorded.scenario)
        task = keep_task(_TASK, stream_fixes, {"scenario": data, "question": question})
        searching = task.is_active
        latest = {name: value for result in task.results for name, value in result.items()}
        told, notes = latest.get("explained", told), latest.get("notes")
        verdict = task.failure or latest.get("verdict", "")
    else:
        drop_task(_TASK)
    return {
        "question": question,
        "headline": told["headline"],
        "answers": [answer | {"note": notes[at] if notes else ""} for at, answer in enumerate(told["answers"])],
        "fixes": _fixes(),
        "searching": searching,
        "verdict": verdict,
        "caveats": caveats(recorded.scenario),
    }


def _explain(recorded: QuickRun, question: Mapping[str, Any]) -> dict[str, Any]:
    """The last one is kept, since the browser asks again and again while fixes are sought."""
    of_run, explainer, asked, told = scratch().get("explained", (None, None, None, {}))
    if of_run is not recorded:
        explainer, asked = Explainer(recorded.run), None
    if asked != question:
        told = for_the_panel(explain(explainer, question))
        scratch()["explained"] = recorded, explainer, question, told
    return dict(told)
