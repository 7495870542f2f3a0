"""Acting in the middle of a run: the action is added to the scenario one tick later, so the past stays as it was."""

import math
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import takewhile
from operator import getitem
from typing import Any, Literal, NamedTuple

from ..notation.durations import TICKS_PER_SECOND, format_clock
from ..notation.errors import Location, refuse
from ..notation.fields import FOR_PEOPLE
from ..notation.phrases import counted
from ..run import Run
from ..scenario.checks.validation import from_data, to_data
from ..scenario.model.actions import Action, Cancel, Resize, Resume, SetQueue, Suspend, controllers_for
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.children import child_with_job, child_with_pods, children_of
from ..scenario.model.pods import CONTROLLER_SETTINGS
from ..scenario.model.queues import Queue, effective_limit
from ..scenario.model.scenario import Scenario, gang_of
from ..scenario.model.workload import WORK_FIELDS, Job
from ..simulation.events import ActionTaken, AskEnded, AskPlaced, Event, NodeLaunched, NodeReady, NodeRemoved

_EXTENSION = 0.25
_NOT_COPIED = {
    *(*WORK_FIELDS, "queue", "application", "driver"),
    *("controller", *CONTROLLER_SETTINGS, "already_running", "running_on", "stuck"),
    *("scored_requests", "unstated_requests", "limits"),
}
"""A copy is an application of its own, of plain new pods with their own requests."""


class RunEnd(NamedTuple):
    """All that acting needs to know of a run."""

    scenario: Scenario
    end: int
    stopped_early: bool


def act(run: Run | RunEnd, playhead: int, section: Literal["jobs", "actions"], entry: Mapping[str, object]) -> Scenario:
    """The scenario with a job or an action added one tick after the playhead. Raises `ScenarioError`.

    It goes into the child cluster that its key `cluster` names, or whose job it names.
    At the very end of a run that has a duration, the duration grows, to leave time for the effect.
    """
    if run.stopped_early and playhead >= run.end:
        end = format_clock(run.end / TICKS_PER_SECOND)
        raise refuse("", f"The run reached its event limit at {end}. Act before then.")
    data = to_data(run.scenario)
    entry = dict(entry)
    cluster = str(entry.pop("cluster", ""))
    child = children_of(run.scenario)[cluster] if cluster else child_with_job(run.scenario, str(entry.get("job")))
    holder = data[SECTION][child.index] if child else data
    holder[section] = [*holder.get(section, []), {**entry, "at": (playhead + 1) / TICKS_PER_SECOND}]
    if (duration := extended_duration(run, playhead)) is not None:
        data["duration"] = duration
    return from_data(data)


def extended_duration(run: Run | RunEnd, playhead: int) -> float | None:
    """The duration that acting at the playhead needs: a quarter more, in whole minutes. None if it can stay."""
    if run.scenario.duration is None or playhead < run.end:
        return None
    seconds = run.end / TICKS_PER_SECOND
    return seconds + 60 * max(math.ceil(seconds * _EXTENSION / 60), 1)


def job_to_copy(scenario: Scenario, queue: str) -> Job | None:
    """The likeliest model for a new job in the queue: one of its own, and no driver, DaemonSet or Ray pod.

    Where there are no queues, `queue` is a namespace.
    """

    def unlikeness(job: Job) -> tuple[bool, ...]:
        is_served = child_with_pods(scenario, job.name) is not None
        return queue not in (job.queue, job.namespace), job.driver or job.controller == "DaemonSet", is_served

    return min(scenario.jobs, key=unlikeness, default=None)


def treatment_of(scenario: Scenario, job: Job) -> dict[str, object]:
    """The settings that a copy of the job takes, as plain data without defaults: those on how it is scheduled."""
    application = next(jobs for jobs in scenario.applications() if any(each.name == job.name for each in jobs))
    gang = gang_of(application) if scenario.reads(Job.model_fields["gang"]) else job.gang
    alone = job.model_copy(update={"gang": gang})
    return alone.model_dump(mode="json", exclude=_NOT_COPIED, exclude_defaults=True, context=FOR_PEOPLE)


def changed_limits(
    queue: Queue, guaranteed: dict[str, float], most: dict[str, float], applications: int | None
) -> dict[str, object]:
    """The fields of a `set_queue` action, without those that stay as they are. Raises `ScenarioError`.

    A limit of 0 is refused where the scheduler would take it for no limit, which is the opposite of what was meant.
    """
    changes: dict[str, object] = {}
    if effective_limit(guaranteed) != effective_limit(queue.guaranteed):
        changes["guaranteed"] = effective_limit(guaranteed)
    if most != queue.max:
        if most and not effective_limit(most):
            raise refuse(
                "Max",
                "The scheduler ignores a max whose amounts are all 0, so this would lift the limit. To allow no "
                f"{' or '.join(most)}, also give another resource a max above 0. To lift the limit, empty the field.",
            )
        changes["max"] = most
    if applications == 0:
        raise refuse("Max applications", "0 would mean no limit. Use 1 or more, or empty the field to lift the limit.")
    if applications != (queue.max_applications or None):
        changes["max_applications"] = applications or 0
    if not changes:
        raise refuse("", f"These are the limits that {queue.path} already has. Change one of them.")
    return changes


def changed_settings(queue: Queue, values: Mapping[Location, object]) -> dict[str, object]:
    """The fields of a `set_queue` action that gives these places in the queue new values. Raises `ScenarioError`."""
    data: Any = queue.model_dump(mode="json")
    for (*owner, field), value in values.items():
        reduce(getitem, owner, data)[field] = value
    changes = {name: data[name] for name, value in queue.model_dump(mode="json").items() if data[name] != value}
    if not changes:
        raise refuse("", f"These are the settings that {queue.path} already has. Change one of them.")
    return changes


def jobs_to_cancel(run: Run, playhead: int, snapshot: Mapping[str, Any] | None = None) -> dict[str, str]:
    """Those that have work running, pending or to come, each with its state in words. The busy ones come first."""
    seconds = playhead / TICKS_PER_SECOND
    figures = (snapshot or run.snapshot(seconds))["jobs"]
    scenarios = [each.scenario for each in (*run.children.values(), run)]
    actions = (action for scenario in scenarios for action in scenario.actions)
    cancelled = {action.job for action in actions if isinstance(action, Cancel) and action.at <= seconds}
    busy, idle = {}, {}
    for job in (job for scenario in scenarios for job in scenario.jobs if job.name not in cancelled):
        now, repeats = figures[job.name], ", repeats" if job.repeat else ""
        if child := child_with_pods(run.scenario, job.name):
            if job.name == child.pods.head and (now["running"] or now["pending"]):
                busy[job.name] = f"deletes Ray cluster {child.name}"
        elif now["running"] or now["pending"]:
            busy[job.name] = f"{now['running']:,} running, {now['pending']:,} pending{repeats}"
        elif job.at > seconds:
            idle[job.name] = f"arrives at {format_clock(job.at)}{repeats}"
        elif job.repeat or job.keeps_result:
            idle[job.name] = f"nothing running or pending{repeats}"
    return busy | idle


def sizes_at(run: Run, playhead: int) -> dict[str, int]:
    """The jobs that can be resized, each with the count that it has by then. A worker group's is in replicas."""
    sizes = {job.name: job.count for job in run.scenario.jobs if job.controller in controllers_for("resize")}
    sizes |= {each.job: each.to for each in _actions_taken(run, playhead) if isinstance(each, Resize)}
    for view in run.children.values():
        for pool, now in view.snapshot(playhead / TICKS_PER_SECOND)["pools"].items():
            pods = {f"pools[{pool}].initial": now["ready"] + now["booting"] - now["draining"]}
            (sizes[view.child.job_of_pool(pool)],) = view.child.settings_in_parent(pods).values()
    return sizes


def suspended_at(run: Run, playhead: int) -> dict[str, bool]:
    """The jobs that can be suspended, each with whether it is by then."""
    jobs = {job.name: job.suspend for job in run.scenario.jobs if job.controller in controllers_for("suspend")}
    jobs |= {view.child.pods.head: getattr(view.child.entry, "suspend", False) for view in run.children.values()}
    changes = (each for each in _actions_taken(run, playhead) if isinstance(each, Suspend | Resume))
    return jobs | {each.job: isinstance(each, Suspend) for each in changes}


def _actions_taken(run: Run, playhead: int) -> Iterator[Action]:
    return (event.action for event in _past(run, playhead) if isinstance(event, ActionTaken))


def nodes_up(run: Run, playhead: int) -> list[str]:
    """The pools' nodes that are booting, ready or draining, oldest first."""
    nodes: dict[str, None] = {}
    for event in _past(run, playhead):
        if isinstance(event, NodeLaunched) and event.pool is not None:
            nodes[event.node] = None
        elif isinstance(event, NodeRemoved):
            del nodes[event.node]
    return list(nodes)


def ray_nodes_up(run: Run, playhead: int) -> dict[str, dict[str, str]]:
    """For each child cluster that has any: the head and workers that have joined, each with its state in words."""
    clusters = {}
    for name, view in run.children.items():
        tasks: dict[str, int] = {}
        for event in _past(view, playhead):
            match event:
                case NodeReady():
                    tasks.setdefault(event.node, 0)
                case NodeRemoved():
                    tasks.pop(event.node, None)
                case AskPlaced(node=node) | AskEnded(node=node) if node in tasks:
                    tasks[node] += 1 if isinstance(event, AskPlaced) else -1
        if tasks:
            busiest = sorted(tasks, key=lambda node: -tasks[node])
            clusters[name] = {node: counted(tasks[node], "task") if tasks[node] else "no tasks" for node in busiest}
    return clusters


def queues_at(run: Run, playhead: int) -> dict[str, Queue]:
    """The queue tree, with the limits that actions have given it by then."""
    tree = run.scenario.queue_tree()
    for action in _actions_taken(run, playhead):
        if isinstance(action, SetQueue):
            tree[action.queue] = action.applied_to(tree[action.queue])
    return tree


def _past(run: Run, playhead: int) -> Iterator[Event]:
    return takewhile(lambda event: event.time <= playhead, run.events)
