"""Lays out the sweep's part of the Compare page."""

import streamlit as st

from ..assets import add_styles
from ..background import follow_task
from ..stand_in_mark import mark_stand_ins
from .form import sweep_form
from .outcome import show_outcome
from .session import current_sweep


def sweep_section() -> None:
    add_styles("sweep/page.css")
    sweep_form()
    with st.container(key="sweep-outcome"):
        sweep = current_sweep()
        if sweep:
            with st.container():
                mark_stand_ins(sweep.results.plan.scenario, key="sweep")
        if sweep and sweep.task:
            follow_task(sweep.task, lambda _: show_outcome(sweep))
        elif sweep:
            show_outcome(sweep)
