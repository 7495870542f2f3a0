"""Words for applications that stop and start as a whole."""

from ...scenario.durations import format_duration
from ...simulation import causes
from .phrases import because


def _sequel(cause: causes.ApplicationStopped) -> str:
    if cause.restarts:
        return f"it starts again from {'its last checkpoint' if cause.checkpointed else 'scratch'}"
    return f"it ends, and its work {'since the last checkpoint ' if cause.checkpointed else ''}is lost"


@because.register
def _driver_lost(cause: causes.DriverLost) -> str:
    return f"{cause.application} lost its driver, {cause.job}: {_sequel(cause)}"


@because.register
def _application_stopped(cause: causes.ApplicationStopped) -> str:
    return f"{cause.application} lost an ask and cannot go on without it, so all its asks stop: {_sequel(cause)}"


@because.register
def _gave_way(cause: causes.GaveWay) -> str:
    return (
        f"{cause.application} has held room for {format_duration(cause.waited)} without starting all its asks, and "
        f"{cause.to} is stuck in the same way. {cause.application} gives way and is submitted again"
    )


@because.register
def _room_handed_over(cause: causes.RoomHandedOver) -> str:
    return "another job that could not start all its asks gave way"


@because.register
def _ranks_waiting(cause: causes.RanksWaiting) -> str:
    return (
        f"{cause.application} has room for {cause.running:,} of its {cause.ranks:,} asks, "
        "and makes no progress until all of them run"
    )


@because.register
def _ranks_joined(cause: causes.RanksJoined) -> str:
    return f"All asks of {cause.application} run, so its work begins, after a wait of {format_duration(cause.waited)}"
