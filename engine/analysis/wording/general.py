"""Words for the causes that belong to no system."""

from ...notation.durations import format_duration
from ...notation.phrases import counted
from ...simulation import causes
from .phrases import because


@because.register
def _at_start(cause: causes.AtStart) -> str:
    return "there from the start"


@because.register
def _resized(cause: causes.Resized) -> str:
    return f"the pool was resized to {cause.to:,} by hand"


@because.register
def _node_failed(cause: causes.NodeFailed) -> str:
    return "the node failed"


@because.register
def _no_such_node(cause: causes.NoSuchNode) -> str:
    return f"Nothing happened: {cause.node} is not up"


@because.register
def _no_machines(cause: causes.NoMachines) -> str:
    machines = f"{'spot ' * cause.spot}{cause.instance_type or cause.pool}"
    return f"The cloud refused to launch {counted(cause.count, f'{machines} node')}: it has no capacity"


@because.register
def _will_not_join(cause: causes.WillNotJoin) -> str:
    return (
        f"{counted(cause.count, f'{cause.pool} node')} just launched will never join, which the autoscaler cannot tell"
    )


@because.register
def _interruption_notice(cause: causes.InterruptionNotice) -> str:
    return f"Spot interruption: the cloud will take {cause.node} back in {format_duration(cause.seconds)}"


@because.register
def _reclaimed(cause: causes.Reclaimed) -> str:
    return "the cloud took its spot capacity back"


@because.register
def _autoscaler_resumed(cause: causes.AutoscalerResumed) -> str:
    return "The autoscaler is running again"


@because.register
def _scheduler_restarted(cause: causes.SchedulerRestarted) -> str:
    return "The scheduler is back, and has counted afresh what runs"


@because.register
def _release_lost(cause: causes.ReleaseLost) -> str:
    ended = f"{counted(cause.count, 'ask')} of {cause.job}"
    return f"{cause.queues[0]} still counts {ended} that ended: a race with an allocation lost the release"
