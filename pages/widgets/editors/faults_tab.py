"""The Faults tab: the failures that strike at random, and what the autoscaler wrongly believes."""

import streamlit as st

from engine.api.forms import Feature, Form, read_by

from ..state import current_scenario
from .blocks import draw


def faults_tab() -> None:
    form = Form(current_scenario(), ("faults",))
    left, right = st.columns(2)
    with left, st.container(border=True):
        st.subheader("Failures in the cloud", anchor=False)
        st.caption(
            "These strike at random, as the scenario's seed decides. For one incident at a set time, add an action on "
            "the Workload page. A scheduler's historical faults are on the Queues page."
        )
        draw(form.rows([name for name, field in form.fields.items() if not read_by(field)], 2))
    if form.scenario.has(Feature.AUTOSCALER):
        with right, st.container(border=True):
            st.subheader("Errors in what the autoscaler sees", anchor=False)
            st.caption("Each is off by default. If one is on and never has an effect, the Simulate page says so.")
            draw(form.rows(form.fields, 2))
