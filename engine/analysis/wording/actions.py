"""Words for the scenario's actions, by how they turned out."""

from ...notation.durations import format_clock, format_duration
from ...notation.fields import Section
from ...notation.phrases import counted, listed, uncapitalised
from ...notation.quantities import describe_resources
from ...scenario.model import actions
from ...scenario.model.actions import Action
from ...scenario.model.queues import Queue, effective_limit
from ...simulation import action_outcomes as outcomes
from ...simulation.causes import Cause, NoMachines, NoSuchNode
from .describing import Wording

_OF_THE_SCHEDULER = ("guaranteed", "max", "max_applications")


def describe_action(action: Action, outcome: Cause | None, words: Wording) -> str:
    """An action with no outcome did what it asked for."""
    if outcome is None:
        return _carried_out(action)
    match action, outcome:
        case actions.Scale(pool=pool, to=to), NoMachines():
            return f"Pool {pool} was not resized to {counted(to, 'node')}. {words.describe(outcome)}"
        case actions.FailNode(node=node), NoSuchNode():
            return f"Node {node} could not be made to fail, because it was not up"
        case actions.Interrupt(node=node), NoSuchNode():
            return f"Node {node} could not be interrupted, because it was not up"
    return words.describe(outcome)


def _carried_out(action: Action) -> str:
    match action:
        case actions.Cancel():
            return f"Job {action.job} was {'deleted' if action.graceful else 'cancelled'}"
        case actions.Resize():
            return f"Job {action.job} was resized to {counted(action.to, 'pod')}"
        case actions.Suspend() | actions.Resume():
            return f"Job {action.job} was {'suspended' if action.do == 'suspend' else 'resumed'}"
        case actions.Scale():
            return f"Pool {action.pool} was resized to {counted(action.to, 'node')}"
        case actions.FailNode():
            return f"Node {action.node} was made to fail"
        case actions.SetQueue():
            return f"Queue {action.queue} was changed, and now has {listed(_new_limits(action))}"
        case actions.RequestResources(bundles=()):
            return "The request_resources() request was cleared"
        case actions.RequestResources():
            sizes = (
                f"{counted(each.count, 'bundle')} of {describe_resources(each.resources)}" for each in action.bundles
            )
            return f"request_resources() asked for room for {', and for '.join(sizes)}"
        case actions.Interrupt():
            return f"A spot interruption was triggered for node {action.node}"
        case actions.NoCapacity():
            machines = f"{'spot ' if action.spot_only else ''}{' or '.join(action.instance_types) or 'machines'}"
            return f"For the next {format_duration(action.lasts)}, the cloud has no {machines} for pool {action.pool}"
        case actions.NeverJoin():
            return f"The next {counted(action.count, 'node')} of pool {action.pool} will never join the cluster"
        case actions.StopAutoscaler():
            length = format_duration(action.lasts) if action.lasts else "the rest of the run"
            return f"The autoscaler was stopped for {length}"
        case actions.RestartScheduler():
            return (
                f"The scheduler was restarted{f', which takes {format_duration(action.lasts)}' if action.lasts else ''}"
            )


def _new_limits(action: actions.SetQueue) -> list[str]:
    changes = []
    for name, limit in {"guarantee": action.guaranteed, "limit": action.max}.items():
        if limit and effective_limit(limit):
            changes.append(f"a {name} of {describe_resources(limit)}")
        elif limit:
            changes.append(f"no {name} (the scheduler ignores a {name} whose amounts are all 0)")
        elif limit is not None:
            changes.append(f"no {name}")
    if (most := action.max_applications) is not None:
        changes.append(f"a limit of {counted(most, 'application')}" if most else "no limit on applications")
    own = {name: value for name, value in action.changes().items() if name not in _OF_THE_SCHEDULER}
    return changes + [_new_value(uncapitalised(Queue.model_fields[name].title or name), own[name]) for name in own]


def _new_value(noun: str, value: object) -> str:
    """For a field that a system has added to queues."""
    match value:
        case dict():
            return f"a {noun} of {describe_resources(value)}" if value else f"no {noun}"
        case tuple():
            return f"{noun} as follows: {'; '.join(map(_entry, value))}" if value else f"no {noun}"
        case float():
            return f"a {noun} of {value:g}"
    return f"the {noun} {value}"


def _entry(entry: Section) -> str:
    fields = type(entry).model_fields
    stated = ((name, value) for name, value in entry if name != "name" and value != fields[name].default)
    values = listed(_new_value(uncapitalised(fields[name].title or name), value) for name, value in stated)
    return " with ".join(filter(None, [getattr(entry, "name", ""), values]))


def action_outcomes(cause: Cause, words: Wording) -> str | None:
    match cause:
        case outcomes.NoAsksToCancel(was_cancelled=True):
            return f"Job {cause.job} had already been cancelled"
        case outcomes.NoAsksToCancel():
            return (
                f"Job {cause.job} had no running or pending {words.noun}s to cancel, and will submit none from now on"
            )
        case outcomes.NoController():
            return f"Job {cause.job} was not changed, because only Kubernetes pods have a controller"
        case outcomes.AlreadyThatSize():
            return f"Pool {cause.pool} was not resized, because it already had {counted(cause.size, 'node')}"
        case outcomes.AlreadyInterrupted():
            return f"Node {cause.node} already had an interruption notice, so a second one changed nothing"
        case outcomes.NoAutoscalerToStop():
            return "There was no autoscaler to stop, because this cluster is scaled only by hand"
        case outcomes.AutoscalerAlreadyDown():
            length = "for the rest of the run" if cause.until is None else f"until {format_clock(cause.until)}"
            return f"The autoscaler was already down, and stays down {length}"
        case outcomes.SchedulerAlreadyDown():
            return f"The scheduler was already restarting, and stays down until {format_clock(cause.until)}"
        case outcomes.NoQueueLimits():
            return f"Queue {cause.queue} was not changed, because this scheduler has no queue limits"
        case outcomes.SameLimits():
            return f"Queue {cause.queue} was not changed, because the new limits have the same effect as the old ones"
        case outcomes.RequestNotRead():
            return "request_resources() changed nothing, because this cluster has no autoscaler that reads it"
        case outcomes.SameRequest(is_empty=True):
            return "There was no request_resources() request to clear"
        case outcomes.SameRequest():
            return "request_resources() changed nothing, because the same request was already in force"
    return None
