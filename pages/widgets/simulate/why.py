"""The server's side of the Why panel: answers at once, fixes as they are proved, and applying one."""

import streamlit as st

from engine.api.answers import Answerer
from engine.api.runs import RecordedRun

from ..background import session_tasks
from ..memory import tab_cache
from ..player import latest_request, send_reply
from ..state import current_scenario, set_scenario, undo


@st.fragment
def serve_questions(recorded: RecordedRun, digest: str, was_finished: bool) -> None:
    if was_finished and not recorded.is_finished:  # Its worker has gone, and the whole page offers to run it again.
        st.rerun()
    answerer: Answerer | None = tab_cache().get("answerer")
    if answerer is None or answerer.recorded is not recorded:
        answerer = tab_cache()["answerer"] = Answerer(recorded, session_tasks())
    request = latest_request()
    if request.get("digest") != digest:  # It is about the run before this one.
        request = {}
    explained = answerer.explain(request.get("question"))
    cluster = str(request.get("cluster", ""))
    chart = answerer.chart_by_reason(bool(request.get("chart")), cluster)
    addition = answerer.addition(str(request.get("addition", "")))
    if failure := chart.failure or addition.failure:
        st.toast(failure)
    reply = {
        "digest": digest,
        "serial": request.get("serial"),
        "applied": _applied_fix(),
        "explained": explained,
        "chart": chart.result,
        "addition": addition.result,
        "cluster": cluster,
        "more": chart.is_coming or addition.is_coming or bool(explained and explained["searching"]),
    }
    clicked_fix, clicked_undo = send_reply(reply)
    if clicked_undo and _applied_fix():
        undo()
        st.rerun()
    for fix in explained["fixes"] if explained else ():
        # A fix is proved for the scenario that was run. After an edit, applying it would also take that edit back.
        if clicked_fix == f"{digest} {fix['flags']}" and recorded.scenario == current_scenario():
            set_scenario(answerer.with_fix(fix))
            st.session_state["applied-fix"] = current_scenario(), f"{fix['change']}."
            st.rerun()


def _applied_fix() -> str | None:
    """If the last edit was a fix, its description."""
    scenario, words = st.session_state.get("applied-fix", (None, None))
    return str(words) if scenario is current_scenario() else None
