"""Putting a target together from lists, so that nobody has to know how one is written."""

from dataclasses import replace

import streamlit as st

from engine.analysis.sweeps.points import WAIT, WORST_QUEUE
from engine.analysis.sweeps.targets import EVERY_QUEUE, TESTS, phrase
from engine.scenario.figures import Figure, figures_for
from engine.scenario.model import Scenario
from engine.scenario.queues import ROOT

from .keys import kept

WHOLE_RUN = "the whole run"

_USUAL_LIMITS = {"seconds": "5m", "dollars": "$100", "share": "50%"}


def target_form(scenario: Scenario) -> str | None:
    """A request's `target`."""
    if not st.toggle("**Recommend the best combination**", **kept("recommend")):
        st.caption(
            "Set a target, such as the lowest cost with one queue's p95 wait under 5m. The sweep names the best "
            "combination that meets it and does no less work, and confirms it on new seeds."
        )
        return None
    figures = [*figures_for(scenario.resource_names()), replace(WAIT, queue=WORST_QUEUE)]
    aims = [
        f"{'lowest' if each.better == 'lower' else 'highest'} {phrase(each).removeprefix('the ')}"
        for each in figures
        if each.better
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Find the", width="content")
        aim = st.selectbox("Aim", aims, label_visibility="collapsed", **kept("aim"))
        st.markdown("with", width="content")
    rows: list[int] = st.session_state.setdefault(kept("bounds")["key"], [0])
    bounds = [_bound(scenario, rows, row) for row in rows]
    st.button("Add a bound", icon=":material/add:", type="tertiary", on_click=_add_row, args=(rows,))
    return f"{aim} with {' and '.join(bounds)}" if bounds else aim


def _add_row(rows: list[int]) -> None:
    rows.append(max(rows, default=-1) + 1)


def _remove_row(rows: list[int], row: int) -> None:
    rows[:] = [each for each in rows if each != row]


def _bound(scenario: Scenario, rows: list[int], row: int) -> str:
    queues = [path for path in scenario.queue_tree() if path != ROOT]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"sweep-bound-{row}"):
        whose = st.selectbox(
            "Whose", [WHOLE_RUN, EVERY_QUEUE, *queues], label_visibility="collapsed", **kept(f"whose-{row}")
        )
        known = {
            each.title: each for each in figures_for(scenario.resource_names(), None if whose == WHOLE_RUN else whose)
        }
        title = st.selectbox(
            "Figure", known, list(known).index(WAIT.title), label_visibility="collapsed", **kept(f"figure-{row}")
        )
        figure: Figure = known[title]
        test = st.selectbox("Test", TESTS, label_visibility="collapsed", width=105, **kept(f"test-{row}"))
        limit = st.text_input(
            "Limit",
            _USUAL_LIMITS.get(figure.unit, "10"),
            label_visibility="collapsed",
            width=75,
            **kept(f"limit-{row}-{figure.unit}"),
        )
        st.button(
            "",
            f"sweep-remove-{row}",
            "Remove this bound",
            _remove_row,
            (rows, row),
            type="tertiary",
            icon=":material/close:",
        )
    return f"{phrase(figure)} {test} {limit}"
