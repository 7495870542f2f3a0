"""Words for applications that stop and start as a whole."""

from ...notation.durations import format_duration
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
def _rendezvous_timed_out(cause: causes.RendezvousTimedOut) -> str:
    return (
        f"{cause.application} has only {cause.running:,} of its {cause.ranks:,} asks running after its rendezvous "
        f"timeout of {format_duration(cause.timeout)}, so it frees their room and is submitted again in "
        f"{format_duration(cause.backoff)}"
    )


@because.register
def _ranks_waiting(cause: causes.RanksWaiting) -> str:
    return (
        f"{cause.application} has room for {cause.running:,} of its {cause.ranks:,} asks, "
        "and makes no progress until all of them run"
    )


@because.register
def _ranks_joined(cause: causes.RanksJoined) -> str:
    return f"All asks of {cause.application} run, so its work begins, after a wait of {format_duration(cause.waited)}"
