"""Putting a target together from lists, so that nobody has to know how one is written."""

from dataclasses import replace

import streamlit as st

from engine.analysis.sweeps.targets import EVERY_QUEUE, TESTS, WAIT, WORST_QUEUE, phrase
from engine.notation.errors import Problem
from engine.notation.quantities import parse_typed_quantity
from engine.scenario.model.figures import Figure, figures_for
from engine.scenario.model.queues import ROOT
from engine.scenario.model.scenario import Scenario

from ..callbacks import REPEATABLE, when_clicked
from .keys import kept, kept_key

WHOLE_RUN = "the whole run"

_USUAL_LIMITS = {"seconds": "5m", "dollars": "$100", "share": "50%", "memory": "16Gi"}


def target_form(scenario: Scenario, problems: list[Problem]) -> str | None:
    """A request's `target`. What is wrong with it as typed is added to `problems`."""
    if not st.toggle("**Recommend the best combination**", **kept("recommend", False)):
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
        aim = st.selectbox("Aim", aims, label_visibility="collapsed", **kept("aim", aims[0]))
        st.markdown("with", width="content")
    bounds = [_bound(scenario, row, problems) for row in st.session_state[_rows_key()]]
    st.button(
        "Add a bound",
        f"{REPEATABLE}-add-bound",
        icon=":material/add:",
        type="tertiary",
        on_click=when_clicked(_add_row),
    )
    return f"{aim} with {' and '.join(bounds)}" if bounds else aim


def _rows_key() -> str:
    """Of the bounds' ids. None is used twice, or a new bound would come with the values of one that was removed."""
    return kept_key("bounds", [0])


def _add_row() -> None:
    st.session_state[last := kept_key("last-bound", 0)] += 1
    st.session_state[_rows_key()] = [*st.session_state[_rows_key()], st.session_state[last]]


def _remove_row(row: int) -> None:
    st.session_state[_rows_key()] = [each for each in st.session_state[_rows_key()] if each != row]


def _bound(scenario: Scenario, row: int, problems: list[Problem]) -> str:
    queues = [path for path in scenario.queue_tree() if path != ROOT]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"sweep-bound-{row}"):
        whose = st.selectbox(
            "Whose", [WHOLE_RUN, EVERY_QUEUE, *queues], label_visibility="collapsed", **kept(f"whose-{row}", WHOLE_RUN)
        )
        known = {
            each.title: each for each in figures_for(scenario.resource_names(), None if whose == WHOLE_RUN else whose)
        }
        title = st.selectbox("Figure", known, label_visibility="collapsed", **kept(f"figure-{row}", WAIT.title))
        figure: Figure = known[title]
        unit = "memory" if figure.resource == "memory" and figure.unit != "share" else figure.unit
        test = st.selectbox(
            "Test", TESTS, label_visibility="collapsed", width=105, **kept(f"test-{row}", next(iter(TESTS)))
        )
        limit = st.text_input(
            "Limit",
            label_visibility="collapsed",
            width=75,
            **kept(f"limit-{row}-{unit}", _USUAL_LIMITS.get(unit, "10")),
        )
        st.button(
            "",
            f"sweep-remove-{row}",
            "Remove this bound",
            when_clicked(_remove_row, row),
            type="tertiary",
            icon=":material/close:",
        )
    if unit == "memory":
        try:
            parse_typed_quantity(limit, "memory")
        except ValueError as error:
            problems.append(Problem("", f"The bound on {phrase(figure)}: {error}"))
    return f"{phrase(figure)} {test} {limit}"
