"""Words for actions, by how they turned out."""

from ...notation.durations import format_clock, format_duration
from ...notation.phrases import counted
from ...notation.quantities import describe_resources
from ...scenario.model.actions import (
    Action,
    Cancel,
    FailNode,
    Interrupt,
    NeverJoin,
    NoCapacity,
    RequestResources,
    RestartScheduler,
    Scale,
    SetQueue,
    StopAutoscaler,
)
from ...scenario.model.queues import effective_limit
from ...simulation import action_outcomes as outcomes
from ...simulation.causes import Cause, NoMachines, NoSuchNode
from .phrases import because


def describe_action(action: Action, outcome: Cause | None) -> str:
    """With no outcome, it did what it asked for."""
    if outcome is None:
        return _done(action)
    match action, outcome:
        case Scale(pool=pool, to=to), NoMachines():
            return f"{pool} was not resized to {counted(to, 'node')}. {because(outcome)}"
        case FailNode(node=node), NoSuchNode():
            return f"{node} was not up, so it could not fail"
        case Interrupt(node=node), NoSuchNode():
            return f"{node} was not up, so it could not be interrupted"
    return because(outcome)


def _done(action: Action) -> str:
    match action:
        case Cancel():
            return f"Cancelled {action.job}"
        case Scale():
            return f"Resized {action.pool} to {counted(action.to, 'node')}"
        case FailNode():
            return f"Made {action.node} fail"
        case SetQueue():
            return f"Changed {action.queue}: {'; '.join(_new_limits(action))}"
        case RequestResources():
            wanted = [
                f"{counted(each.count, 'bundle')} of {describe_resources(each.resources)}" for each in action.bundles
            ]
            return f"Requested room for {' and '.join(wanted)}" if wanted else "Cleared the standing request"
    return _fault_caused(action)


def _new_limits(action: SetQueue) -> list[str]:
    changes = []
    for name, limit in {"guarantee": action.guaranteed, "max": action.max}.items():
        if limit and effective_limit(limit):
            changes.append(f"{name} {describe_resources(limit)}")
        elif limit:
            changes.append(f"no {name}, because YuniKorn ignores a {name} whose amounts are all 0")
        elif limit is not None:
            changes.append(f"no {name}")
    if (most := action.max_applications) is not None:
        changes.append(f"at most {counted(most, 'application')}" if most else "no limit on applications")
    return changes


def _fault_caused(action: Interrupt | NoCapacity | NeverJoin | StopAutoscaler | RestartScheduler) -> str:
    match action:
        case Interrupt():
            return f"Interrupted {action.node}"
        case NoCapacity():
            machines = f"{'spot ' * action.spot_only}{' or '.join(action.instance_types) or 'machines'}"
            return f"The cloud has no {machines} for {action.pool} for {format_duration(action.lasts)}"
        case NeverJoin():
            return f"The next {counted(action.count, 'node')} of {action.pool} will never join"
        case StopAutoscaler():
            return f"The autoscaler stopped for {format_duration(action.lasts) if action.lasts else 'good'}"
        case RestartScheduler():
            return f"Restarted the scheduler{f', which takes {format_duration(action.lasts)}' if action.lasts else ''}"


@because.register
def _no_asks_to_cancel(cause: outcomes.NoAsksToCancel) -> str:
    if cause.was_cancelled:
        return f"{cause.job} had already been cancelled"
    return f"{cause.job} had no running or pending asks to cancel, and will submit none from here on"


@because.register
def _already_that_size(cause: outcomes.AlreadyThatSize) -> str:
    return f"{cause.pool} was not resized, because it already had {counted(cause.size, 'node')}"


@because.register
def _already_interrupted(cause: outcomes.AlreadyInterrupted) -> str:
    return f"{cause.node} already had an interruption notice, so a second one changed nothing"


@because.register
def _no_autoscaler_to_stop(cause: outcomes.NoAutoscalerToStop) -> str:
    return "There was no autoscaler to stop, because this cluster is scaled only by hand"


@because.register
def _autoscaler_already_down(cause: outcomes.AutoscalerAlreadyDown) -> str:
    length = "for the rest of the run" if cause.until is None else f"until {format_clock(cause.until)}"
    return f"The autoscaler was already down, and stays down {length}"


@because.register
def _scheduler_already_down(cause: outcomes.SchedulerAlreadyDown) -> str:
    return f"The scheduler was already restarting, and stays down until {format_clock(cause.until)}"


@because.register
def _no_queue_limits(cause: outcomes.NoQueueLimits) -> str:
    return f"{cause.queue} was not changed, because this scheduler has no queue limits"


@because.register
def _same_limits(cause: outcomes.SameLimits) -> str:
    return f"{cause.queue} was not changed, because the limits that were set amount to those that it had"


@because.register
def _request_not_read(cause: outcomes.RequestNotRead) -> str:
    return "request_resources changed nothing, because only Ray's autoscaler reads it, and this cluster runs none"


@because.register
def _same_request(cause: outcomes.SameRequest) -> str:
    if cause.is_empty:
        return "There was no standing request to clear"
    return "request_resources changed nothing, because the same request was already standing"
