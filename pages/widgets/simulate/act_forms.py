"""A form for each act. It gives what the act would add to the scenario."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from engine.analysis.acting import changed_limits, job_to_copy, jobs_to_cancel, nodes_up, queues_at, treatment_of
from engine.charts.queues import first_resource
from engine.notation.durations import TICKS_PER_SECOND
from engine.notation.errors import Problem, ScenarioError
from engine.notation.phrases import counted, numbered
from engine.run import Run
from engine.scenario.model.actions import ACTIONS
from engine.scenario.model.queues import DEFAULT_QUEUE, ROOT, Queue
from engine.scenario.model.scenario import Scenario
from engine.scenario.model.workload import Job

from ..text import escape_markdown
from .act_fields import Fields

Addition = tuple[Literal["jobs", "actions"], dict[str, object]]
Form = Callable[[Run, int, Fields], Addition | str]
"""It draws its fields, or else returns why the act is not possible."""


def _submit_job(run: Run, time: int, fields: Fields) -> Addition:
    scenario = run.scenario
    with st.container(horizontal=True):
        name = fields.text("Name", numbered("extra", (job.name for job in scenario.jobs)))
        queue = st.selectbox("Queue", scenario.leaf_queues() or [DEFAULT_QUEUE])
        like = _pick_job_to_copy(scenario, queue)
    with st.container(horizontal=True):
        asks = fields.whole("Asks", 10, least=1, help=Job.model_fields["count"].description)
        runtime = fields.runtime("Runtime", _usual_runtime(run), help="How long each ask runs: 90s, 1h30m or forever.")
    size = like.resources if like else {first_resource(scenario): 1}
    resources = fields.amounts("of an ask", scenario.resource_names() or size, size, like.name if like else "", "none")
    treatment = treatment_of(scenario, like) if like else {}
    if like and treatment:
        titles = ", ".join(f"{Job.model_fields[field].title} ({_spelt(value)})" for field, value in treatment.items())
        st.caption(escape_markdown(f"It also takes these settings from {like.name}: {titles}."))
    work = {"name": name, "queue": queue, "count": asks, "runtime": runtime, "resources": resources}
    return "jobs", treatment | work


def _spelt(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case dict():
            return ", ".join(f"{name}: {each}" for name, each in value.items()) or "yes"
        case list():
            return ", ".join(value)
    return str(value)


def _pick_job_to_copy(scenario: Scenario, queue: str) -> Job | None:
    jobs, usual = {job.name: job for job in scenario.jobs}, job_to_copy(scenario, queue)
    if usual is None:
        return None
    name = st.selectbox(
        "Copy of",
        ["", *jobs],
        index=1 + list(jobs).index(usual.name),
        format_func=lambda name: name or "No job",
        key=f"act-copy-{queue}",
        help="The new job gets this job's size, tolerations, label selector, priority and other settings.",
    )
    return jobs.get(name)


def _cancel_job(run: Run, time: int, fields: Fields) -> Addition | str:
    if not (states := jobs_to_cancel(run, time)):
        return "No job has asks running, pending or still to come at this moment."
    job = st.selectbox("Job", states, format_func=lambda name: f"{name} ({states[name]})")
    st.caption("Its running and pending asks end at once, and it is not submitted again.")
    return "actions", {"do": "cancel", "job": job}


def _resize_pool(run: Run, time: int, fields: Fields) -> Addition | str:
    figures = run.snapshot(time / TICKS_PER_SECOND)["pools"]
    sizes = {name: now["ready"] + now["booting"] - now["draining"] for name, now in figures.items()}
    if not sizes:
        return "There are no pools. Add one on the Cluster page."
    with st.container(horizontal=True):
        pool = st.selectbox("Pool", sizes, format_func=lambda name: f"{name} (now {sizes[name]:,})")
        size = fields.whole("Nodes", sizes[pool], least=0, owner=pool)
    if size == sizes[pool]:
        nodes = counted(sizes[pool], "node")
        fields.problems.append(Problem("Nodes", f"{pool} already has {nodes}. Give another size."))
    autoscaled = " The autoscaler may undo it." if run.scenario.autoscaler.scales else ""
    st.caption(f"New nodes take their time to boot. Booting nodes go first, then those that run least.{autoscaled}")
    return "actions", {"do": "scale", "pool": pool, "to": size}


def _fail_node(run: Run, time: int, fields: Fields) -> Addition | str:
    if not (nodes := nodes_up(run, time)):
        return "No node is up at this moment."
    node = st.selectbox("Node", nodes)
    st.caption("It dies at once, with everything that runs on it.")
    return "actions", {"do": "fail_node", "node": node}


def _cause_fault(run: Run, time: int, fields: Fields) -> Addition | str:
    titles = dict(_FAULTS)
    if not run.scenario.autoscaler.scales:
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
                action[name] = fields.whole(label, 1, least=1, owner=verb, help=field.description)
            elif name == "lasts":
                usual = "0s" if field.default == 0 else _usual_runtime(run)
                if_empty = "the rest of the run" if field.default is None else None
                action[name] = fields.duration(label, usual, verb, help=field.description, placeholder=if_empty)
    st.caption(model.__doc__)
    return "actions", action


def _change_limits(run: Run, time: int, fields: Fields) -> Addition | str:
    if not run.scenario.reads(Queue.model_fields["max"]):
        return "Only YuniKorn has queue limits. Under Ray's scheduler a queue is a label to group by."
    queues = {path: queue for path, queue in queues_at(run, time).items() if path != ROOT}
    if not queues:
        return "There are no queues. Add one on the Queues page."
    queue = queues[st.selectbox("Queue", queues)]
    names = run.scenario.resource_names()
    if len(names) < 2:  # A max of 0 holds only beside another that is above 0.
        names = tuple(dict.fromkeys([*names, "cpu", "memory"]))[:2]
    guaranteed = fields.amounts("guarantee", names, queue.guaranteed, queue.path, "none")
    most = fields.amounts("max", names, queue.max, queue.path, "no limit")
    before = queue.max_applications or None
    applications = fields.whole("Max applications", before, least=0, owner=queue.path, placeholder="no limit")
    changes: dict[str, object] = {}
    if not fields.problems:
        try:
            changes = changed_limits(queue, guaranteed, most, applications)
        except ScenarioError as error:
            fields.problems += error.problems
    return "actions", {"do": "set_queue", "queue": queue.path, **changes}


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
FORMS: dict[str, Form] = {
    "Submit a job": _submit_job,
    "Cancel a job": _cancel_job,
    "Resize a pool": _resize_pool,
    "Fail a node": _fail_node,
    "Change a queue's limits": _change_limits,
    "Cause a fault": _cause_fault,
}
