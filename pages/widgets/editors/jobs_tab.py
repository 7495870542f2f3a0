"""The Jobs tab: a table of all jobs, and a form for the chosen one."""

import streamlit as st

from engine.api.forms import Form, copy_of_job, job_form, job_row, new_job

from ..refusals import show_refusal
from ..state import current_scenario
from .blocks import draw
from .lists import add_button, duplicate_button, picker, remove_button, table

_JOBS = ("jobs",)


def jobs_tab() -> None:
    scenario = current_scenario()
    if not scenario.jobs:
        st.info("There is no job yet, so the cluster has nothing to run.")
        add_button("Add a job", _JOBS, new_job)
        return
    table(_JOBS, [job_row(scenario, job) for job in scenario.jobs])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = picker("Job to edit", _JOBS, [job.name for job in scenario.jobs])
        duplicate_button((*_JOBS, index), copy_of_job)
        remove_button("Remove", (*_JOBS, index))
        st.space("stretch")
        add_button("Add a job", _JOBS, new_job)
    show_refusal(str(_JOBS))
    show_refusal(str((*_JOBS, index)))
    draw(job_form(Form(scenario, (*_JOBS, index), scenario.jobs[index].name)))
