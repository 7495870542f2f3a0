"""The Jobs tab: a table of all jobs, and a form for the chosen one."""

from dataclasses import replace
from typing import get_args

import streamlit as st

from engine.scenario.model import gang_of
from engine.scenario.queues import DEFAULT_QUEUE
from engine.scenario.starters import copy_of_job, leaf_queues, new_job, new_repeat, runtime_as
from engine.scenario.workload import Distribution, Job

from ..state import current_scenario
from ..text import escape_markdown
from .forms import Form, more_settings
from .inputs import grid
from .lists import add_button, picker, remove_button, table
from .session import show_refusal
from .summaries import job_row

_JOBS = ("jobs",)
_RUNTIME_FORMS = {"fixed": "A fixed time", "forever": "Forever"} | {
    name: f"Drawn at random: {name}" for name in get_args(Distribution.model_fields["distribution"].annotation)
}
_GANG_CHOICES: dict[str, tuple[str, object]] = {
    "unset": ("Only in an application of several jobs", None),
    "on": ("Yes: all asks start together", True),
    "off": ("No: asks start one by one", False),
}


def jobs_tab() -> None:
    jobs = current_scenario().jobs
    if not jobs:
        st.info("There is no job yet, so the cluster has nothing to run.")
        add_button("Add a job", _JOBS, new_job)
        return
    table(_JOBS, [job_row(job) for job in jobs])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = picker("Job to edit", _JOBS, [job.name for job in jobs])
        job = jobs[index]
        add_button("Duplicate", _JOBS, lambda scenario: copy_of_job(scenario, job), icon=":material/content_copy:")
        remove_button("Remove", (*_JOBS, index))
        st.space("stretch")
        add_button("Add a job", _JOBS, new_job)
    show_refusal(str(_JOBS))
    show_refusal(str((*_JOBS, index)))
    _job_form(Form(job, (*_JOBS, index), job.name), job)


def _job_form(form: Form, job: Job) -> None:
    scenario = current_scenario()
    asks, runtime, repeat = st.columns([2, 1, 1], border=True)
    with asks:
        queues = [*leaf_queues(scenario), DEFAULT_QUEUE]
        queue = form.choice("queue", queues, open_ended=scenario.scheduler_kind != "yunikorn")
        grid([form.input("name"), queue], 2)
        form.draw(form.names(rare=False, but=["name", "queue", "runtime", "repeat"]), 3)
    with runtime:
        _runtime(form, job)
    with repeat:
        _repeat(form, job)
    members = [other for other in scenario.jobs if job.application and other.application == job.application]
    slot = st.empty()
    if len(members) > 1:
        slot.caption(
            f"The application {escape_markdown(job.application)} has {len(members):,} jobs. "
            "A change to the queue, the repeats or the gang is made to all of them."
        )
    with more_settings():
        if scenario.reads(form.fields["gang"]):
            _gang(form, job, members)
        form.draw(form.names(rare=True, but=["gang"]), 4)


def _runtime(form: Form, job: Job) -> None:
    fixed, runtime = form.input("runtime"), job.runtime
    shape = (
        runtime.distribution if isinstance(runtime, Distribution) else "forever" if runtime == "forever" else "fixed"
    )
    choice = replace(fixed, kind="choice", value=shape, options=_RUNTIME_FORMS, read=lambda to: runtime_as(to, runtime))
    grid([choice], 1)
    if isinstance(runtime, Distribution):
        drawn = Form(runtime, fixed.address, job.name)
        drawn.draw(drawn.names(rare=False, but=["distribution", *runtime.unused_fields]), 2)
    elif shape == "fixed":
        grid([replace(fixed, label="Each ask runs for")], 1)


def _repeat(form: Form, job: Job) -> None:
    grid([form.switch("repeat", new_repeat(current_scenario()))], 1)
    if job.repeat is None:
        st.caption("The job is submitted once.")
        return
    repeat = Form(job.repeat, (*form.address, "repeat"), job.name)
    repeat.draw(repeat.names(rare=False, but=() if job.repeat.pattern == "daily" else ("peak", "swing")), 2)


def _gang(form: Form, job: Job, members: list[Job]) -> None:
    choice = replace(
        form.switch("gang", True),
        kind="choice",
        value="unset" if job.gang is None else "on" if job.gang else "off",
        options={name: words for name, (words, _) in _GANG_CHOICES.items()},
        read=lambda name: _GANG_CHOICES[name][1],
    )
    inputs = [choice]
    if job.gang:
        gang = Form(job.gang, choice.address, job.name)
        inputs += [gang.input(name) for name in gang.fields]
    grid(inputs, 4)
    if job.gang is None and gang_of(members):
        st.caption("It is a gang, with the other jobs of its application. Choose Yes to set the style and timeout.")
