"""The Jobs tab: a table of all jobs, and a form for the chosen one."""

import streamlit as st

from engine.api.forms import Form, copy_of_job, job_form, job_rows, new_job

from ..state import current_scenario
from .blocks import draw
from .lists import browse

_JOBS = ("jobs",)


def jobs_tab() -> None:
    scenario = current_scenario()
    if not scenario.jobs:
        st.info("There is no job yet, so the cluster has nothing to run.")
    if (index := browse(_JOBS, "job", job_rows(scenario), new_job, copy_of_job)) is not None:
        draw(job_form(Form(scenario, (*_JOBS, index), scenario.jobs[index].name)))
