"""The Faults tab: what goes wrong at a seeded rate, and what the autoscaler wrongly believes."""

import streamlit as st

from engine.notation.fields import read_by

from ..state import current_scenario
from .forms import Form


def faults_tab() -> None:
    form = Form(current_scenario().faults, ("faults",))
    names = form.names(rare=False) + form.names(rare=True)
    beliefs = [name for name in names if read_by(form.fields[name])]
    left, right = st.columns(2)
    with left, st.container(border=True):
        st.subheader("The cloud lets you down", anchor=False)
        st.caption(
            "These are drawn from the scenario's seed, and a chance runs from 0 to 0.99. For one incident at a set "
            "time, add an action on the Workload page. YuniKorn's historical faults are on the Queues page."
        )
        form.draw([name for name in names if name not in beliefs], 2)
    if current_scenario().autoscaler.kind != "none":
        with right, st.container(border=True):
            st.subheader("The autoscaler believes something untrue", anchor=False)
            st.caption("Each is off by default. If one is on and never has an effect, the Simulate page says so.")
            form.draw(beliefs, 2)
