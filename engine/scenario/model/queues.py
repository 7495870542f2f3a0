"""The scheduler and its queues."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from ...notation.fields import (
    Lower,
    QueuePath,
    Resources,
    Section,
    Text,
    Whole,
    setting,
)
from ...notation.quantities import units
from ...registry import Feature, schedulers
from .composition import with_system_settings

if TYPE_CHECKING:
    SchedulerKind = str
else:
    SchedulerKind = Literal[*schedulers()]

ROOT = "root"
DEFAULT_QUEUE = "root.default"


def parent_of(path: str) -> str | None:
    """Under Ray a queue is any label, so one without a dot hangs from the root too."""
    return None if path == ROOT else path.rpartition(".")[0] or ROOT


def lineage(path: str) -> list[str]:
    """The queue, then its ancestors up to the root."""
    paths = [path]
    while parent := parent_of(paths[-1]):
        paths.append(parent)
    return paths


def effective_limit(resources: dict[str, float]) -> dict[str, float]:
    """YuniKorn ignores a max or guarantee that is all zeros; a zero beside a positive value is a real zero."""
    return resources if any(resources.values()) else {}


@with_system_settings("queue")
class Queue(Section):
    """A queue's settings. Parents are implied, and listed only to give them settings."""

    path: QueuePath = setting("Path", "The queue's place in the tree, such as root.research.vision.")
    guaranteed: Resources = setting(
        "Guarantee",
        "What the queue may take back from others by preemption. It is also its weight when queues share.",
        {},
        only=(Feature.QUOTAS,),
    )
    max: Resources = setting(
        "Max",
        "The most that the queue may hold. A resource that is not named has no limit.",
        {},
        only=(Feature.QUOTAS,),
    )
    max_applications: Whole | None = setting(
        "Max applications",
        "The most applications that run at once here and below. Empty or 0: no limit.",
        None,
        only=(Feature.QUOTAS,),
        ge=0,
    )
    properties: dict[Text, Text] = setting(
        "Properties", "YuniKorn's queue properties, under their own names.", {}, only=(Feature.QUOTAS,), rare=True
    )


@with_system_settings("scheduler")
class Scheduler(Section):
    """What places asks on nodes."""

    kind: Annotated[SchedulerKind, Lower] | None = setting(
        "Scheduler", "What places asks on nodes. Empty: Ray under Ray's autoscaler, else YuniKorn.", None
    )
    queues: tuple[Queue, ...] = setting("Queues", "The queue tree. Under Ray a queue is only a label to group by.", ())


def guaranteed_units(tree: Mapping[str, Queue]) -> Counter[str]:
    """Over the whole tree, by resource. A parent's guarantee includes those below it."""
    sums = defaultdict[str | None, Counter[str]](Counter)
    for path, queue in reversed(list(tree.items())):
        own = Counter({name: units(amount) for name, amount in effective_limit(queue.guaranteed).items()})
        sums[parent_of(path)].update(own | sums[path])
    return sums[None]
