"""Putting a target together from lists, so that nobody has to know how one is written."""

import streamlit as st

from engine.api.notation import Problem, parse_typed_quantity
from engine.api.sweeps import EVERY_QUEUE, TESTS, WAIT, SweepChoices

from ..callbacks import REPEATABLE, when_clicked
from .form_values import kept, kept_key

WHOLE_RUN = "the whole run"

_USUAL_LIMITS = {"seconds": "5m", "dollars": "$100", "share": "50%", "memory": "16Gi"}


def target_form(choices: SweepChoices, problems: list[Problem]) -> str | None:
    """A request's `target`. What is wrong with it as typed is added to `problems`."""
    if not st.toggle("**Recommend the best combination**", **kept("recommend", False)):
        st.caption(
            "Set a target, such as the lowest cost with one queue's p95 wait under 5m. The sweep names the best "
            "combination that meets it and does no less work, and confirms it on new seeds."
        )
        return None
    aims = choices.aims()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Find the", width="content")
        aim = st.selectbox("Aim", aims, label_visibility="collapsed", **kept("aim", aims[0]))
        st.markdown("with", width="content")
    bounds = [_bound(choices, row, problems) for row in st.session_state[_rows_key()]]
    add = when_clicked(_add_row)
    st.button("Add a bound", f"{REPEATABLE}-add-bound", on_click=add, icon=":material/add:", type="tertiary")
    return f"{aim} with {' and '.join(bounds)}" if bounds else aim


def _rows_key() -> str:
    """The key of the bounds' ids. No id is used twice, or a new bound would get the values of a removed one."""
    return kept_key("bounds", [0])


def _add_row() -> None:
    st.session_state[last := kept_key("last-bound", 0)] += 1
    st.session_state[_rows_key()] = [*st.session_state[_rows_key()], st.session_state[last]]


def _remove_row(row: int) -> None:
    st.session_state[_rows_key()] = [each for each in st.session_state[_rows_key()] if each != row]


def _bound(choices: SweepChoices, row: int, problems: list[Problem]) -> str:
    queues = [WHOLE_RUN, EVERY_QUEUE, *choices.queues()]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"sweep-bound-{row}"):
        whose = st.selectbox("Whose", queues, label_visibility="collapsed", **kept(f"whose-{row}", WHOLE_RUN))
        figures = choices.bounded_figures(None if whose == WHOLE_RUN else whose)
        title = st.selectbox("Figure", figures, label_visibility="collapsed", **kept(f"figure-{row}", WAIT.title))
        figure, unit = figures[title]
        test = st.selectbox(
            "Test", TESTS, label_visibility="collapsed", width=105, **kept(f"test-{row}", next(iter(TESTS)))
        )
        usual = _USUAL_LIMITS.get(unit, "10")
        limit = st.text_input("Limit", label_visibility="collapsed", width=75, **kept(f"limit-{row}-{unit}", usual))
        remove = when_clicked(_remove_row, row)
        st.button("", f"sweep-remove-{row}", "Remove this bound", remove, type="tertiary", icon=":material/close:")
    if unit == "memory":
        try:
            parse_typed_quantity(limit, "memory")
        except ValueError as error:
            problems.append(Problem("", f"The bound on {figure}: {error}"))
    return f"{figure} {test} {limit}"
