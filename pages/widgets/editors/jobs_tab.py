"""The Jobs tab: a table of all jobs, and a form for the chosen one."""

from dataclasses import replace
from typing import get_args

import streamlit as st

from engine.scenario.editing.drafts import Draft
from engine.scenario.editing.edits import Address, entry_at
from engine.scenario.editing.new_entries import copy_of_job, new_children, new_job, new_repeat, runtime_as
from engine.scenario.forms.summaries import job_row
from engine.scenario.model.queues import DEFAULT_QUEUE
from engine.scenario.model.scenario import gang_of
from engine.scenario.model.workload import Distribution, Job

from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .forms import Form, more_settings
from .inputs import grid
from .lists import add_button, duplicate_button, picker, remove_button, table

_JOBS = ("jobs",)
_RUNTIME_FORMS = {"fixed": "A fixed time", "forever": "Forever"} | {
    name: f"Drawn at random: {name}" for name in get_args(Distribution.model_fields["distribution"].annotation)
}
_GANG_CHOICES: dict[str, tuple[str, object]] = {
    "unset": ("Only in an application of several jobs", None),
    "on": ("Yes: all asks start together", True),
    "off": ("No: asks start one by one", False),
}
_SHIELDS = {"false": "No", "true": "Yes, while it runs", "10m": "For its first 10m", "1h": "For its first 1h"}
_TOGETHER = (
    "application",
    "driver",
    "stops_as_a_whole",
    "rendezvous_timeout",
    "checkpoint_every",
    "kind",
    "placement_group",
)
_PLACEMENT = ("tolerations", "label_selector")


def jobs_tab() -> None:
    jobs = current_scenario().jobs
    if not jobs:
        st.info("There is no job yet, so the cluster has nothing to run.")
        add_button("Add a job", _JOBS, new_job)
        return
    table(_JOBS, [job_row(current_scenario(), job) for job in jobs])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = picker("Job to edit", _JOBS, [job.name for job in jobs])
        job = jobs[index]
        duplicate_button((*_JOBS, index), copy_of_job)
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
        queues = [*scenario.leaf_queues(), DEFAULT_QUEUE]
        queue = form.choice("queue", queues, open_ended=scenario.scheduler_kind != "yunikorn")
        grid([form.input("name"), queue], 2)
        form.draw(form.names(rare=False, but=["name", "queue", "runtime", "repeat"]), 3)
    with runtime:
        _runtime(form, job.runtime)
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
        _rare_settings(form, job, members)


def _rare_settings(form: Form, job: Job, members: list[Job]) -> None:
    names = form.names(rare=True)
    together, placement, disruption = st.columns(3, border=True)
    with together:
        st.markdown("**What it belongs to**")
        form.draw([name for name in names if name in _TOGETHER], 2)
        if "gang" in names:
            _gang(form, job, members)
        form.draw([name for name in names if name == "gang_members"], 2)
    with placement:
        st.markdown("**Where it may run**")
        form.draw([name for name in names if name in _PLACEMENT], 1)
    with disruption:
        st.markdown("**How it ends**")
        drawn = (*_TOGETHER, *_PLACEMENT, "gang", "gang_members", "children", "do_not_disrupt")
        form.draw([name for name in names if name not in drawn], 2)
        if "do_not_disrupt" in names:
            one = form.choice("do_not_disrupt", [], open_ended=True)
            grid([replace(one, value=str(one.value).lower(), options=_SHIELDS)], 1)
    if "children" in names:
        with st.container(border=True):
            _children(form, job)


def _children(form: Form, job: Job) -> None:
    grid([replace(form.switch("children", new_children()), label="Each ask submits nested tasks")], 1)
    if job.children:
        nested = Form(job.children, (*form.address, "children"), job.name)
        asks, runtime = st.columns([2, 1])
        with asks:
            grid([nested.input("count"), nested.input("wait")], 4)
            nested.draw(nested.names(rare=False, but=["count", "wait", "runtime"]), 4)
        with runtime:
            _runtime(nested, job.children.runtime, "Each nested task runs for")


def _runtime(form: Form, runtime: float | str | Distribution, label: str = "Each ask runs for") -> None:
    fixed = form.input("runtime")
    shape = (
        runtime.distribution if isinstance(runtime, Distribution) else "forever" if runtime == "forever" else "fixed"
    )
    choice = replace(fixed, kind="choice", value=shape, options=_RUNTIME_FORMS, apply=_with_runtime_as)
    grid([choice], 1)
    if isinstance(runtime, Distribution):
        drawn = Form(runtime, fixed.address, form.subject)
        drawn.draw(drawn.names(rare=False, but=["distribution", *runtime.unused_fields]), 2)
    elif shape == "fixed":
        grid([replace(fixed, label=label)], 1)


def _with_runtime_as(draft: Draft, address: Address, shape: str) -> Draft:
    return draft.changed({address: runtime_as(shape, entry_at(draft.scenario, address))})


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
    grid([choice], 1)
    if job.gang:
        gang = Form(job.gang, choice.address, job.name)
        grid([gang.input(name) for name in gang.fields], 2)
    if job.gang is None and gang_of(members):
        st.caption("It is a gang, with the other jobs of its application. Choose Yes to set the style and timeout.")
