"""The Jobs and Ray tasks tabs: a table of one cluster's jobs, and a form for the chosen one."""

import streamlit as st

from engine.api.editing import Address
from engine.api.forms import Form, cluster_at, copy_of_job, job_form, job_rows, new_job

from ..memory import worked_out
from ..state import current_scenario
from .blocks import draw
from .lists import browse
from .ray_clusters_tab import pick_cluster


def jobs_tab(address: Address = ("jobs",)) -> None:
    scenario = current_scenario()
    cluster = cluster_at(scenario, address)
    if not cluster.jobs:
        st.info("There is no job yet, so the cluster has nothing to run.")
    if (index := browse(address, "job", worked_out(job_rows, cluster), new_job, copy_of_job)) is not None:
        draw(job_form(Form(scenario, (*address, index), cluster.jobs[index].name)))


def tasks_tab() -> None:
    jobs_tab((*pick_cluster("Tasks and actors of"), "jobs"))
