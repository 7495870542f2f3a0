"""The scheduler and its queues."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from ...notation.fields import Lower, QueuePath, Resources, Section, Text, Whole, rare_setting, setting
from ...notation.quantities import units
from ...registry import Feature, default_scheduler, schedulers
from .composition import with_system_settings

if TYPE_CHECKING:
    SchedulerKind = str
else:
    SchedulerKind = Literal[*schedulers()]

ROOT = "root"
DEFAULT_QUEUE = "root.default"


def parent_of(path: str) -> str | None:
    """Without quotas a queue is any label, so one without a dot hangs from the root too."""
    return None if path == ROOT else path.rpartition(".")[0] or ROOT


def lineage(path: str) -> list[str]:
    """The queue, then its ancestors up to the root."""
    paths = [path]
    while parent := parent_of(paths[-1]):
        paths.append(parent)
    return paths


def is_at_or_below(path: str, other: str) -> bool:
    return path == other or path.startswith(f"{other}.")


def effective_limit(resources: dict[str, float]) -> dict[str, float]:
    """A max or guarantee that is all zeros is not set. A zero beside a positive value is a real zero."""
    return resources if any(resources.values()) else {}


@with_system_settings("queue")
class Queue(Section):
    """A queue's settings. Parents are implied, and listed only to give them settings."""

    path: QueuePath = setting("Path", "The queue's place in the tree, such as root.research.vision.")
    guaranteed: Resources = setting(
        "Guarantee",
        "What the queue may take back from others by preemption. It is also the queue's weight in fair sharing.",
        {},
        only=(Feature.QUOTAS,),
    )
    max: Resources = setting(
        "Max", "The most that the queue may use. A resource that is not named has no limit.", {}, only=(Feature.QUOTAS,)
    )
    max_applications: Whole | None = setting(
        "Max applications",
        "The most applications that may run at once in this queue and those below it. Empty or 0 means no limit.",
        None,
        only=(Feature.QUOTAS,),
        ge=0,
    )
    properties: dict[Text, Text] = rare_setting(
        "Properties", "The scheduler's queue properties, under their own names.", {}, only=(Feature.QUOTAS,)
    )


@with_system_settings("scheduler")
class Scheduler(Section):
    """What places pods or tasks on nodes."""

    kind: Annotated[SchedulerKind, Lower] | None = setting(
        "Scheduler",
        f"What places pods or tasks on nodes. Empty means the autoscaler's own, or else {default_scheduler().title}.",
        None,
    )
    queues: tuple[Queue, ...] = setting(
        "Queues", "The queue tree. Under a scheduler with no quotas, a queue only groups jobs in the charts.", ()
    )


def guaranteed_units(tree: Mapping[str, Queue]) -> Counter[str]:
    """Over the whole tree, by resource. A parent's guarantee includes those below it."""
    sums = defaultdict[str | None, Counter[str]](Counter)
    for path, queue in reversed(list(tree.items())):
        own = Counter({name: units(amount) for name, amount in effective_limit(queue.guaranteed).items()})
        sums[parent_of(path)].update(own | sums[path])
    return sums[None]
