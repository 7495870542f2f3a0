"""Actions: changes and faults that happen at a given time."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Discriminator, Tag, model_validator

from ...notation.errors import BrokenRules
from ...notation.fields import (
    Duration,
    Lower,
    Name,
    Period,
    QueuePath,
    Resources,
    Section,
    Whole,
    Words,
    rare_setting,
    setting,
)
from ...notation.limits import MAX_ASKS, MAX_NODES
from ...registry import Feature
from .composition import with_system_settings
from .queues import Queue

_AT = setting("At", "The time at which the action happens.")


class _Timed(Section):
    at: Duration = _AT


class Cancel(_Timed):
    """End a job's running and pending pods or tasks, and stop its repeats."""

    do: Annotated[Literal["cancel"], Lower]
    job: Name = setting("Job", "The job to cancel.")
    graceful: bool = setting(
        "With grace periods", "What runs keeps its resources through its grace period, as with kubectl delete.", False
    )


class Resize(_Timed):
    """Change the replicas of a Deployment or StatefulSet, or the parallelism of a Job."""

    do: Annotated[Literal["resize"], Lower]
    job: Name = setting("Job", "The job to resize.")
    to: Whole = setting("Pods", "The job's new count.", ge=0, le=MAX_ASKS)


class Suspend(_Timed):
    """Suspend a Kubernetes Job. Its pods stop, which counts as no failure, and it creates none until it is resumed."""

    do: Annotated[Literal["suspend"], Lower]
    job: Name = setting("Job", "The job to suspend.")


class Resume(_Timed):
    """Let a suspended Kubernetes Job create its pods."""

    do: Annotated[Literal["resume"], Lower]
    job: Name = setting("Job", "The job to resume.")


WorkloadAction = Resize | Suspend | Resume
"""The actions that a job's controller carries out."""


def controllers_for(verb: str) -> tuple[str, ...]:
    """The controllers that can carry out such an action. Empty if it needs none."""
    return {"resize": ("Deployment", "StatefulSet", "Job"), "suspend": ("Job",), "resume": ("Job",)}.get(verb, ())


class Scale(_Timed):
    """Resize a pool by hand. An autoscaler may undo it."""

    do: Annotated[Literal["scale"], Lower]
    pool: Name = setting("Pool", "The pool to resize.")
    to: Whole = setting(
        "Nodes",
        "The pool's new size. Booting nodes are removed first, then those that run the least work.",
        ge=0,
        le=MAX_NODES,
    )


class FailNode(_Timed):
    """A node dies at once, with everything that runs on it."""

    do: Annotated[Literal["fail_node"], Lower]
    node: Name = setting("Node", "A named node, or a pool's name and a node's number, such as gpu-3.")


class Interrupt(_Timed):
    """The cloud takes a spot node back, two minutes after this notice."""

    do: Annotated[Literal["interrupt"], Lower]
    node: Name = setting("Node", "A named node, or a pool's name and a node's number, such as gpu-3.")


class NoCapacity(_Timed):
    """The cloud has no machines for a pool, so its launches fail."""

    do: Annotated[Literal["no_capacity"], Lower]
    pool: Name = setting("Pool", "The pool whose launches fail.")
    lasts: Period = setting("Lasts", "How long the shortage lasts.")
    instance_types: Words = rare_setting(
        "Only these instance types",
        "The types that are sold out. Empty means all.",
        (),
        only=(Feature.MACHINE_CHOICE,),
    )
    spot_only: bool = rare_setting(
        "Only spot", "On-demand machines are still available.", False, only=(Feature.MACHINE_CHOICE,)
    )


class NeverJoin(_Timed):
    """A pool's next nodes are launched and paid for, but never become ready."""

    do: Annotated[Literal["never_join"], Lower]
    pool: Name = setting("Pool", "The pool whose nodes do not join.")
    count: Whole = setting("Nodes", "How many of the pool's next launches are affected.", 1, ge=1, le=MAX_NODES)


class StopAutoscaler(_Timed):
    """The autoscaler stops working. Nodes that are booting still join."""

    do: Annotated[Literal["stop_autoscaler"], Lower]
    lasts: Period | None = setting(
        "Lasts", "How long the autoscaler is down. Empty means for the rest of the run.", None
    )


class RestartScheduler(_Timed):
    """The scheduler recounts its queues' usage from what is running, and forgets its reservations."""

    do: Annotated[Literal["restart_scheduler"], Lower]
    lasts: Duration = setting("Lasts", "How long the scheduler is down and places nothing.", 0.0)


@with_system_settings("set_queue")
class SetQueue(_Timed):
    """Replace a queue's limits. Those not given stay as they are."""

    at: Duration = _AT  # Named again so that it comes before the fields of this class in files.
    do: Annotated[Literal["set_queue"], Lower]
    queue: QueuePath = setting("Queue", "The queue to change.")
    guaranteed: Resources | None = setting(
        "Guarantee", "The queue's new guarantee; {} removes it.", None, only=(Feature.QUOTAS,)
    )
    max: Resources | None = setting("Max", "The queue's new max; {} removes it.", None, only=(Feature.QUOTAS,))
    max_applications: Whole | None = setting(
        "Max applications", "The queue's new limit; 0 removes it.", None, only=(Feature.QUOTAS,), ge=0
    )

    def applied_to(self, queue: Queue) -> Queue:
        return queue.model_copy(update=self.changes())

    def changes(self) -> dict[str, object]:
        """The new values, by the names of the queue's fields."""
        return {name: value for name, value in self if value is not None and name in Queue.model_fields}

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.changes():
            fields = ", ".join(name for name in type(self).model_fields if name in Queue.model_fields)
            raise BrokenRules([((), f"set_queue changes nothing. Give it one of {fields}.")])
        return self


class Bundles(Section):
    """Identical bundles in a call to request_resources."""

    count: Whole = setting("Bundles", "How many of these bundles are requested.", 1, ge=0, le=MAX_ASKS)
    resources: Resources = setting("Resources of a bundle", "What each bundle needs.")


class RequestResources(_Timed):
    """Ask the autoscaler for enough nodes to hold these bundles, whatever is running."""

    do: Annotated[Literal["request_resources"], Lower]
    bundles: tuple[Bundles, ...] = setting("Bundles", "These replace the previous request. An empty list clears it.")


def _verb(action: object) -> str:
    verb = action.get("do") if isinstance(action, dict) else getattr(action, "do", None)
    return f"<{str(verb).strip().lower()}>"


Action = Annotated[
    Annotated[Cancel, Tag("<cancel>")]
    | Annotated[Scale, Tag("<scale>")]
    | Annotated[FailNode, Tag("<fail_node>")]
    | Annotated[SetQueue, Tag("<set_queue>")]
    | Annotated[RequestResources, Tag("<request_resources>")]
    | Annotated[Interrupt, Tag("<interrupt>")]
    | Annotated[NoCapacity, Tag("<no_capacity>")]
    | Annotated[NeverJoin, Tag("<never_join>")]
    | Annotated[StopAutoscaler, Tag("<stop_autoscaler>")]
    | Annotated[RestartScheduler, Tag("<restart_scheduler>")]
    | Annotated[Resize, Tag("<resize>")]
    | Annotated[Suspend, Tag("<suspend>")]
    | Annotated[Resume, Tag("<resume>")],
    Discriminator(_verb),
]

ACTIONS: dict[str, type[Section]] = {
    tag.tag.strip("<>"): model for model, tag in map(get_args, get_args(get_args(Action)[0]))
}
"""By the value of `do`."""
