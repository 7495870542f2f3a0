"""The Act dialog's forms. Each returns the job or the action that it would add to the scenario."""

from collections.abc import Callable, Iterable
from typing import Literal

import streamlit as st

from engine.api.acting import (
    Changeable,
    Job,
    Moment,
    NewJob,
    changeable,
    changed_limits,
    changed_settings,
    child_with_job,
    child_with_pods,
    children_of,
    job_to_copy,
    possible_faults,
    some_job_can,
)
from engine.api.notation import Problem, ScenarioError, counted, ticks
from engine.api.scenarios import Scenario

from ..text import escape_markdown
from .act_fields import Fields

Addition = tuple[Literal["jobs", "actions"], dict[str, object]]
_NO_RAY_CLUSTER = "No Ray cluster is up at this moment."
Form = Callable[[Moment, Fields], Addition | str]
"""It draws its fields, or else returns why the action is not possible."""


def _submit_job(now: Moment, fields: Fields) -> Addition:
    scenario, noun = now.scenario, now.scenario.placement.ask_noun
    with st.container(horizontal=True):
        name = fields.text("Name", NewJob.free_name(scenario))
        if scenario.goes_by_namespace:
            group = {"namespace": st.selectbox("Namespace", NewJob.namespaces(scenario))}
        else:
            group = {"queue": st.selectbox("Queue", NewJob.queues(scenario))}
        original = _pick_job_to_copy(scenario, *group.values())
    with st.container(horizontal=True):
        count = fields.whole_number(
            f"{noun.capitalize()}s", 10, least=1, help=f"How many identical {noun}s the job has."
        )
        runtime_help = f"How long each {noun} runs: 90s, 1h30m or forever."
        runtime = fields.runtime("Runtime", _usual_runtime(now), help=runtime_help)
    job, copied = NewJob.like(scenario, original), original.name if original else ""
    resources = fields.amounts(f"per {noun}", job.resource_names(scenario), job.resources, copied, "none")
    if settings := job.settings_in_words():
        st.caption(escape_markdown(f"It also takes these settings from {copied}: {settings}."))
    work = {"name": name, **group, "count": count, "runtime": runtime, "resources": resources}
    return "jobs", job.settings | work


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
        help="The new job gets this job's size, labels, placement rules, priority and other settings.",
    )
    return jobs.get(name)


def _pick_cluster(now: Moment) -> str:
    names = list(now.ray_nodes)
    return st.selectbox("Ray cluster", names, names.index(now.cluster_in_focus) if now.cluster_in_focus in names else 0)


def _in_focus_first(now: Moment, jobs: Iterable[str]) -> list[str]:
    """The tasks and pods of the Ray cluster that the player shows come before the other jobs."""
    child = children_of(now.scenario).get(now.cluster_in_focus)
    own = {*child.templates, *(job.name for job in child.scenario.jobs)} if child else set()
    return sorted(jobs, key=lambda name: name not in own)


def _submit_tasks(now: Moment, fields: Fields) -> Addition | str:
    if not now.ray_nodes:
        return _NO_RAY_CLUSTER
    with st.container(horizontal=True):
        name = fields.text("Name", NewJob.free_name(now.scenario))
        cluster = _pick_cluster(now)
    with st.container(horizontal=True):
        count = fields.whole_number("Tasks", 10, least=1, help="How many identical tasks the job has.")
        runtime = fields.runtime("Runtime", _usual_runtime(now), help="How long each task runs: 90s, 1h30m or forever.")
    inside = children_of(now.scenario)[cluster].scenario
    job = NewJob.like(inside, next(iter(inside.jobs), None))
    resources = fields.amounts("per task", job.resource_names(inside), job.resources, cluster, "none")
    return "jobs", {"name": name, "count": count, "runtime": runtime, "resources": resources, "cluster": cluster}


def _kill_ray_node(now: Moment, fields: Fields) -> Addition | str:
    if not now.ray_nodes:
        return _NO_RAY_CLUSTER
    with st.container(horizontal=True):
        cluster = _pick_cluster(now)
        nodes = now.ray_nodes[cluster]
        node = st.selectbox("Worker or head", nodes, format_func=lambda name: f"{name} ({nodes[name]})")
    st.caption(
        "Its pod fails at once. A worker's tasks are retried if they have retries left. With the head, the cluster "
        "loses its drivers and their work."
    )
    return "actions", {"do": "fail_node", "node": node, "cluster": cluster}


def _cancel_job(now: Moment, fields: Fields) -> Addition | str:
    noun = now.scenario.placement.ask_noun
    if not (states := now.jobs_to_cancel):
        return f"No job has {noun}s running, pending or still to come at this moment."
    job = st.selectbox("Job", _in_focus_first(now, states), format_func=lambda name: f"{name} ({states[name]})")
    if child := child_with_pods(now.scenario, job):
        st.caption(f"Ray cluster {escape_markdown(child.name)} is deleted, with its pods and its tasks.")
        return "actions", {"do": "cancel", "job": job}
    noun = "task" if child_with_job(now.scenario, job) else noun
    has_grace = any(each.grace_period for each in now.scenario.jobs if each.name == job)
    graceful = has_grace and st.toggle("With grace periods, as kubectl delete does")
    when = "once their grace period is over" if graceful else "at once"
    st.caption(f"Its running and pending {noun}s end {when}, and it is not submitted again.")
    return "actions", {"do": "cancel", "job": job, "graceful": graceful}


def _resize_job(now: Moment, fields: Fields) -> Addition | str:
    sizes = now.job_sizes
    with st.container(horizontal=True):
        job = st.selectbox("Job", _in_focus_first(now, sizes), format_func=lambda name: f"{name} (now {sizes[name]:,})")
        is_group = child_with_pods(now.scenario, job) is not None
        label, noun = ("Replicas", "replica") if is_group else ("Pods", "pod")
        size = fields.whole_number(label, sizes[job], least=0, owner=job)
    if size == sizes[job]:
        fields.problems.append(Problem(label, f"{job} is already set to {counted(size, noun)}. Give another number."))
    if is_group:
        st.caption("This sets the replicas of a worker group. If Ray's autoscaler is on, it may undo that.")
    else:
        st.caption("This sets the replicas of a Deployment or StatefulSet, or the parallelism of a Job.")
    return "actions", {"do": "resize", "job": job, "to": size}


def _suspend_job(now: Moment, fields: Fields) -> Addition | str:
    verbs = {name: "resume" if is_suspended else "suspend" for name, is_suspended in now.suspended.items()}
    clusters = {child.pods.head: f"Ray cluster {name}" for name, child in children_of(now.scenario).items()}
    jobs = _in_focus_first(now, verbs)
    job = st.selectbox("Job", jobs, format_func=lambda name: f"{verbs[name].capitalize()} {clusters.get(name, name)}")
    if job in clusters:
        st.caption("A suspended Ray cluster loses all its pods. Its unfinished work starts again when it is resumed.")
    else:
        st.caption("A suspended Job's pods stop, which counts as no failure. It creates new ones when it is resumed.")
    return "actions", {"do": verbs[job], "job": job}


def _resize_pool(now: Moment, fields: Fields) -> Addition | str:
    if not (sizes := now.pool_sizes):
        return "There are no pools. Add one on the Cluster page."
    with st.container(horizontal=True):
        pool = st.selectbox("Pool", sizes, format_func=lambda name: f"{name} (now {sizes[name]:,})")
        size = fields.whole_number("Nodes", sizes[pool], least=0, owner=pool)
    if size == sizes[pool]:
        nodes = counted(sizes[pool], "node")
        fields.problems.append(Problem("Nodes", f"{pool} already has {nodes}. Give another size."))
    autoscaled = " The autoscaler may undo it." if now.scenario.autoscaler.scales else ""
    st.caption(f"New nodes take time to boot. Booting nodes are removed first, then the least busy.{autoscaled}")
    return "actions", {"do": "scale", "pool": pool, "to": size}


def _fail_node(now: Moment, fields: Fields) -> Addition | str:
    if not (nodes := now.nodes):
        return "No node is up at this moment."
    node = st.selectbox("Node", nodes)
    st.caption("The node fails at once, and so does everything that runs on it.")
    return "actions", {"do": "fail_node", "node": node}


def _cause_fault(now: Moment, fields: Fields) -> Addition | str:
    faults = possible_faults(now.scenario)
    verb, model = faults[st.selectbox("Fault", faults)]
    action = dict[str, object](do=verb)
    targets = {"node": now.nodes, "pool": [pool.name for pool in now.scenario.pools]}
    with st.container(horizontal=True):
        for name, field in model.model_fields.items():
            label = field.title or name
            if name in targets:
                if not targets[name]:
                    return f"There is no {name} for it to hit at this moment."
                action[name] = st.selectbox(label, targets[name])
            elif name == "count":
                action[name] = fields.whole_number(label, 1, least=1, owner=verb, help=field.description)
            elif name == "lasts":
                usual = "0s" if field.default == 0 else _usual_runtime(now)
                if_empty = "the rest of the run" if field.default is None else None
                action[name] = fields.duration(label, usual, verb, help=field.description, placeholder=if_empty)
    st.caption(model.__doc__)
    return "actions", action


def _change_limits(now: Moment, fields: Fields) -> Addition | str:
    if (queues := now.queues_with_limits()) is None:
        return f"{now.scenario.placement.title} has no queue limits. Here a queue is only a label to group jobs by."
    if not queues:
        return "There are no queues. Add one on the Queues page."
    queue = queues[st.selectbox("Queue", queues)]
    names = now.scenario.resource_names()
    if settings := changeable(now.scenario, queue):
        values, changes = _typed_settings(settings, queue.path, fields), {}
        try:
            changes = {} if fields.problems else changed_settings(queue, values)
        except ScenarioError as error:
            fields.problems += error.problems
        return "actions", {"do": "set_queue", "queue": queue.path, **changes}
    if len(names) < 2:  # A max of 0 counts only if another resource has a max above 0.
        names = tuple(dict.fromkeys([*names, "cpu", "memory"]))[:2]
    guaranteed = fields.amounts("guarantee", names, queue.guaranteed, queue.path, "none")
    most = fields.amounts("max", names, queue.max, queue.path, "no limit")
    before = queue.max_applications or None
    applications = fields.whole_number("Max applications", before, least=0, owner=queue.path, placeholder="no limit")
    changes = {}
    if not fields.problems:
        try:
            changes = changed_limits(queue, guaranteed, most, applications)
        except ScenarioError as error:
            fields.problems += error.problems
    return "actions", {"do": "set_queue", "queue": queue.path, **changes}


def _typed_settings(settings: list[Changeable], queue: str, fields: Fields) -> dict[tuple[str | int, ...], object]:
    groups = list(dict.fromkeys(each.group for each in settings))
    group = st.selectbox("What to change", groups)
    shown = [each for each in settings if each.group == group]
    named = list(dict.fromkeys(name for each in shown if not each.options for name in each.value))
    return {
        each.location: st.selectbox(
            escape_markdown(each.title),
            each.options,
            each.options.index(each.value),
            key=f"{fields.prefix}-{queue}-{each.title}",
        )
        if each.options
        else fields.amounts(each.title.lower(), named, each.value, f"{queue}-{group}", each.when_empty)
        for each in shown
    }


def _usual_runtime(now: Moment) -> str:
    """Long enough to see on the charts."""
    spans = (6 * 3600, "2h"), (3600, "20m"), (900, "5m")
    return next((text for seconds, text in spans if now.run.end >= ticks(seconds)), "1m")


def forms_for(scenario: Scenario) -> dict[str, Form]:
    """By title. Those for a job's controller are there only if some job has such a controller."""
    forms: dict[str, Form | None] = {
        "Submit tasks": _submit_tasks if scenario.ray_clusters else None,
        "Submit a job": _submit_job,
        "Cancel a job": _cancel_job,
        "Resize a job": _resize_job if some_job_can(scenario, "resize") else None,
        "Suspend or resume": _suspend_job if some_job_can(scenario, "suspend") else None,
        "Resize a pool": _resize_pool,
        "Kill a worker or the head": _kill_ray_node if scenario.ray_clusters else None,
        "Fail a node": _fail_node,
        "Change a queue's limits": None if scenario.goes_by_namespace else _change_limits,
        "Cause a fault": _cause_fault,
    }
    return {title: form for title, form in forms.items() if form}
