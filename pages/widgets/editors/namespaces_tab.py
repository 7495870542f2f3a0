"""The Queues page under a scheduler that has no queues: its settings, beside the namespaces and the priorities."""

from collections.abc import Mapping, Sequence

import streamlit as st

from engine.api.forms import Form, namespace_rows, priority_rows

from ..state import current_scenario
from .lists import table_height
from .system_cards import admission_card, scheduler_card

_ROWS_SHOWN = 7


def namespaces_tab() -> None:
    scenario = current_scenario()
    left, right = st.container(key="wide-columns").columns([4, 3])
    with left, st.container(border=True):
        scheduler_card(Form(scenario, ("scheduler",)))
    with left, st.container(border=True):
        admission_card(Form(scenario, ("admission",)), on_queues_page=True)
    with right:
        _card(
            "Namespaces",
            namespace_rows(scenario),
            "A namespace has no guarantee and no fair share. To cap one, add a quota under **Budgets and quotas** on "
            "the Workload page.",
        )
        _card(
            "Priorities", priority_rows(scenario), "The highest goes first. Set a job's priority on the Workload page."
        )


def _card(title: str, rows: Sequence[Mapping[str, object]], explanation: str) -> None:
    with st.container(border=True):
        st.subheader(title, anchor=False)
        if rows:
            st.dataframe(rows, hide_index=True, height=table_height(len(rows), _ROWS_SHOWN))
        st.caption(explanation)
