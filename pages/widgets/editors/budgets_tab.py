"""The Budgets and quotas tab: PodDisruptionBudgets and ResourceQuotas, each as a table with a form."""

from collections.abc import Mapping, Sequence

import streamlit as st

from engine.api.forms import Form, budget_rows, namespace_limit_form, new_entry_in, quota_rows

from ..state import current_scenario
from .blocks import draw
from .lists import browse


def budgets_tab() -> None:
    scenario = current_scenario()
    _card(
        "disruption_budgets",
        "budget",
        "A **PodDisruptionBudget** limits how many of the pods that it selects may be evicted at once, as when the "
        "autoscaler drains a node. It selects pods by their labels, so it can span several jobs.",
        budget_rows(scenario),
    )
    _card(
        "resource_quotas",
        "quota",
        "A **ResourceQuota** caps what the pods of a namespace request. A pod that would pass it is not created, so "
        "the autoscaler adds no node for it.",
        quota_rows(scenario),
    )


def _card(field: str, noun: str, explanation: str, rows: Sequence[Mapping[str, object]]) -> None:
    scenario, address = current_scenario(), (field,)
    with st.container(border=True, key=field):
        st.subheader(Form(scenario, ()).heading(field).title, anchor=False)
        st.caption(explanation)
        if (index := browse(address, noun, rows, new_entry_in)) is not None:
            draw(namespace_limit_form(Form(scenario, (field, index), f"{noun} {getattr(scenario, field)[index].name}")))
