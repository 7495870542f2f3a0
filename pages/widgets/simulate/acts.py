"""The dialog for acting at the playhead. Each act's form gives what it would add to the scenario."""

from collections.abc import Callable, Mapping
from typing import Literal

import streamlit as st

from engine.analysis.acting import act, extended_duration, nodes_up, queues_at
from engine.charts.queues import first_resource
from engine.run import Run
from engine.scenario.actions import ACTIONS
from engine.scenario.durations import TICKS_PER_SECOND, format_clock, format_duration
from engine.scenario.errors import ScenarioError
from engine.scenario.quantities import format_quantity
from engine.scenario.queues import DEFAULT_QUEUE, ROOT
from engine.scenario.words import numbered
from engine.scenario.workload import Job

from ..player import Playhead
from ..state import set_scenario
from ..text import escape_markdown, list_problems
from .playhead import move_playhead

_Addition = tuple[Literal["jobs", "actions"], dict[str, object]]
_Form = Callable[[Run, int], _Addition | str]
"""It draws its fields, or else returns why the act is not possible."""


def open_acts(run: Run, time: int) -> None:
    st.dialog(f"Act at {format_clock(time / TICKS_PER_SECOND)}", width="medium")(_show_acts)(run, time)


def _show_acts(run: Run, time: int) -> None:
    name = st.segmented_control("Act", _FORMS, default=next(iter(_FORMS)), required=True, label_visibility="collapsed")
    with st.container(key="act-form"):
        addition = _FORMS[name](run, time)
    if isinstance(addition, str):
        st.info(addition)
        return
    longer = extended_duration(run, time)
    st.caption(
        "The past stays as it was, and the run goes on from here. The act becomes part of the scenario; Undo takes it "
        "back." + (f" The run is at its end, so it will be extended to {format_duration(longer)}." if longer else "")
    )
    if st.button("Apply", key="act", type="primary"):
        try:
            set_scenario(act(run, time, *addition))
        except ScenarioError as error:
            st.error(list_problems(error.problems))
        else:
            move_playhead(Playhead(time + 1, None))
            st.rerun()


def _submit_job(run: Run, time: int) -> _Addition:
    scenario = run.scenario
    with st.container(horizontal=True):
        name = st.text_input("Name", numbered("extra", (job.name for job in scenario.jobs)))
        queue = st.selectbox("Queue", scenario.leaf_queues() or [DEFAULT_QUEUE])
        asks = st.number_input("Asks", min_value=1, value=10, help=Job.model_fields["count"].description)
        runtime = st.text_input("Runtime", _usual_runtime(run), help="How long each ask runs: 90s, 1h30m or forever.")
    like = next((job.resources for job in scenario.jobs if job.queue == queue), {first_resource(scenario): 1})
    resources = _amounts(run, "of an ask", like, "none", queue)
    return "jobs", {"name": name, "queue": queue, "count": asks, "runtime": runtime, "resources": resources}


def _cancel_job(run: Run, time: int) -> _Addition | str:
    figures = run.snapshot(time / TICKS_PER_SECOND)["jobs"]
    states = {
        job.name: f"{now['running']:,} running, {now['pending']:,} pending" + (", repeats" if job.repeat else "")
        for job in run.scenario.jobs
        if (now := figures[job.name])["running"] or now["pending"] or job.repeat
    }
    if not states:
        return "No job has asks running or pending at this moment."
    job = st.selectbox("Job", states, format_func=lambda name: f"{name} ({states[name]})")
    st.caption("Its running and pending asks end at once, and it is not submitted again.")
    return "actions", {"do": "cancel", "job": job}


def _resize_pool(run: Run, time: int) -> _Addition | str:
    figures = run.snapshot(time / TICKS_PER_SECOND)["pools"]
    sizes = {name: now["ready"] + now["booting"] - now["draining"] for name, now in figures.items()}
    if not sizes:
        return "There are no pools. Add one on the Cluster page."
    with st.container(horizontal=True):
        pool = st.selectbox("Pool", sizes, format_func=lambda name: f"{name} (now {sizes[name]:,})")
        size = st.number_input("Nodes", min_value=0, value=sizes[pool], key=f"act-size-{pool}")
    autoscaled = " The autoscaler may undo it." if run.scenario.autoscaler.kind != "none" else ""
    st.caption(f"New nodes take their time to boot. Booting nodes go first, then those that run least.{autoscaled}")
    return "actions", {"do": "scale", "pool": pool, "to": size}


def _fail_node(run: Run, time: int) -> _Addition | str:
    if not (nodes := nodes_up(run, time)):
        return "No node is up at this moment."
    node = st.selectbox("Node", nodes)
    st.caption("It dies at once, with everything that runs on it.")
    return "actions", {"do": "fail_node", "node": node}


def _cause_fault(run: Run, time: int) -> _Addition | str:
    titles = dict(_FAULTS)
    if run.scenario.autoscaler.kind == "none":
        del titles["stop_autoscaler"]
    verb = st.selectbox("Fault", titles, format_func=titles.__getitem__)
    model, action = ACTIONS[verb], dict[str, object](do=verb)
    targets = {"node": nodes_up(run, time), "pool": [pool.name for pool in run.scenario.pools]}
    with st.container(horizontal=True):
        for name, field in model.model_fields.items():
            label = field.title or name
            if name in targets:
                if not targets[name]:
                    return f"There is no {name} for it to hit at this moment."
                action[name] = st.selectbox(label, targets[name])
            elif name == "count":
                action[name] = st.number_input(label, min_value=1, help=field.description)
            elif name == "lasts":
                usual = "0s" if field.default == 0 else _usual_runtime(run)
                action[name] = (
                    st.text_input(label, usual, help=field.description, key=f"act-lasts-{verb}").strip() or None
                )
    st.caption(model.__doc__)
    return "actions", action


def _change_limits(run: Run, time: int) -> _Addition | str:
    if run.scenario.scheduler_kind != "yunikorn":
        return "Only YuniKorn has queue limits. Under Ray's scheduler a queue is a label to group by."
    queues = {path: queue for path, queue in queues_at(run, time).items() if path != ROOT}
    if not queues:
        return "There are no queues. Add one on the Queues page."
    queue = queues[st.selectbox("Queue", queues)]
    limits: dict[str, object] = {
        "guaranteed": _amounts(run, "guarantee", queue.guaranteed, "none", queue.path),
        "max": _amounts(run, "max", queue.max, "no limit", queue.path),
    }
    before = queue.max_applications or 0
    key = f"act-applications-{queue.path}"
    if (most := st.number_input("Max applications (0: no limit)", min_value=0, value=before, key=key)) != before:
        limits["max_applications"] = most
    return "actions", {"do": "set_queue", "queue": queue.path, **limits}


def _amounts(run: Run, what: str, now: Mapping[str, float], empty: str, owner: str) -> dict[str, str]:
    """A field for each resource; those left empty are left out."""
    with st.container(horizontal=True):
        typed = {
            name: st.text_input(
                f"{escape_markdown(name)} {what}",
                str(format_quantity(now[name], name)) if name in now else "",
                placeholder=empty,
                key=f"act-{what}-{owner}-{name}",
            )
            for name in run.scenario.resource_names() or ("cpu",)
        }
    return {name: text for name, text in typed.items() if text.strip()}


def _usual_runtime(run: Run) -> str:
    """Long enough to see on the charts."""
    return next(
        (text for seconds, text in ((6 * 3600, "2h"), (3600, "20m"), (900, "5m")) if run.duration >= seconds), "1m"
    )


_FAULTS = {
    "no_capacity": "The cloud runs out of machines",
    "never_join": "New nodes never join",
    "interrupt": "A spot interruption",
    "stop_autoscaler": "The autoscaler stops",
    "restart_scheduler": "The scheduler restarts",
}
_FORMS: dict[str, _Form] = {
    "Submit a job": _submit_job,
    "Cancel a job": _cancel_job,
    "Resize a pool": _resize_pool,
    "Fail a node": _fail_node,
    "Change a queue's limits": _change_limits,
    "Cause a fault": _cause_fault,
}
