"""Pools of nodes, and the autoscaler that resizes them."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import model_validator

from ...notation.errors import BrokenRules
from ...notation.fields import (
    Duration,
    Lower,
    Name,
    Period,
    Price,
    Priority,
    Resources,
    Section,
    Share,
    Text,
    Whole,
    Words,
    rare_setting,
    setting,
)
from ...notation.limits import MAX_NODES
from ...registry import Feature, Policy, autoscalers
from .composition import with_system_settings
from .pods import pod_setting

if TYPE_CHECKING:
    AutoscalerKind = str
else:
    AutoscalerKind = Literal[*autoscalers()]

_USUAL_INTERVALS = " and ".join(
    f"{each.seconds_between_passes:g}s for {each.title}"
    for each in autoscalers().values()
    if Feature.PASS_INTERVAL in each.has
)


class ListedNode(Section):
    """One of a pool's nodes that is there at 0s under its own name. What it does not say comes from its pool."""

    name: Name = setting("Name", "The node's name, which is also its hostname unless a label gives another.")
    labels: dict[Text, Text] = setting("Labels", "Its labels, in addition to the pool's.", {})
    taints: Words = setting("Taints", "Its taints, in addition to the pool's.", ())
    unschedulable: bool = setting("Cordoned", "The node takes no new pods. Those that run on it stay.", False)
    machine_type: Annotated[Name, Lower] | None = rare_setting(
        "Machine type", "Its own machine type, which gives its price. Empty means the pool's.", None
    )
    resources: Resources = rare_setting("Allocatable", "All that the node offers. Empty means the machine type's.", {})


@with_system_settings("pool")
class Pool(Section):
    """A group of nodes, such as a cloud's node group, a node type or a NodePool."""

    name: Name = setting("Name", "The pool's nodes are named after it: gpu-1, gpu-2 and so on.")
    resources: Resources = setting(
        "Resources of a node",
        "What one node offers: cpu in cores, memory, gpu, or any resource that you name. Empty means "
        "those of the machine type, or of the instance type that the autoscaler chooses.",
        {},
    )
    machine_type: Annotated[Name, Lower] | None = setting(
        "Machine type", "A machine type from the catalogue, which gives the resources and the price.", None
    )
    min: Whole = setting("Min nodes", "The autoscaler keeps at least this many nodes.", 0, ge=0, le=MAX_NODES)
    max: Whole | None = setting(
        "Max nodes",
        "The most nodes that the pool may have. Empty means no limit of its own.",
        None,
        ge=0,
        le=2**31 - 1,
    )
    initial: Whole | None = setting(
        "Nodes at the start",
        "How many nodes are ready at 0s. Empty means the min. Named nodes are always there.",
        None,
        ge=0,
        le=MAX_NODES,
    )
    boot_time: Duration = setting("Boot time", "The time from a node's launch until it can take work.", 0.0)
    price_per_hour: Price = setting(
        "Price per hour",
        "What one node costs, from launch to termination. At 0, a machine type has the catalogue's price.",
        0.0,
    )
    labels: dict[Text, Text] = rare_setting("Labels", "The nodes' labels, which jobs' label selectors match.", {})
    taints: Words = rare_setting(
        "Taints",
        "Only jobs that tolerate all of these run here. Write each as key or key=value, with :NoExecute "
        "or :PreferNoSchedule if its effect is not NoSchedule.",
        (),
    )
    spot: bool = rare_setting(
        "Spot",
        "The cloud may interrupt these nodes, if a fault says so. They cost their machine type's spot price, unless "
        "the pool gives a price.",
        False,
    )
    priority: Priority = rare_setting(
        "Priority",
        "The pool with the higher priority grows first. This breaks ties between pools, or feeds a priority expander.",
        0,
        only=(Feature.POOL_PRIORITIES,),
    )
    zones: Words = pod_setting("Zones", "The zones in which the pool's nodes may be launched.", ())
    nodes: tuple[ListedNode, ...] = pod_setting(
        "Named nodes", "The first of the nodes at the start, each with its own name and labels.", ()
    )

    @property
    def initial_nodes(self) -> int:
        return max(self.min, len(self.nodes)) if self.initial is None else self.initial

    @model_validator(mode="after")
    def _min_is_within_max(self) -> Self:
        if self.max is not None and self.min > self.max:
            message = f"{self.max} is below the pool's min. Use {self.min} or more, or lower the min."
            raise BrokenRules([(("max",), message)])
        return self


@with_system_settings("autoscaler")
class Autoscaler(Section):
    """What adds and removes nodes. Each kind reads only its own settings, so changing the kind loses nothing."""

    kind: Annotated[AutoscalerKind, Lower] = setting(
        "Autoscaler", "What adds and removes nodes. With none, only actions resize the pools.", "none"
    )
    interval: Period | None = rare_setting(
        "Time between passes",
        f"The autoscaler looks at the cluster at 0s and then this often. Empty means {_USUAL_INTERVALS}.",
        None,
        only=(Feature.PASS_INTERVAL,),
    )
    max_workers: Whole | None = setting(
        "Max nodes in all",
        "The most nodes in all pools together, not counting a head node. Empty means no limit.",
        None,
        only=(Feature.CLUSTER_MAX,),
        ge=0,
        le=2**31 - 1,
    )
    spot_discount: Share = rare_setting(
        "Spot discount",
        "The share of the on-demand price that spot saves, where a type has no spot price. The catalogue has Google "
        "Cloud's spot prices but not AWS's, so this is your estimate.",
        0.6,
    )

    @property
    def policy(self) -> Policy:
        return autoscalers()[self.kind]

    @property
    def title(self) -> str:
        """With its release, if there is a choice of them."""
        return next(iter(self.policy.chosen_variants(self).values()), self.policy).title

    def has(self, feature: Feature) -> bool:
        return feature in self.policy.traits(self)

    @property
    def scales(self) -> bool:
        """Whether it adds and removes nodes by itself."""
        return self.has(Feature.AUTOMATIC_SCALING)

    @property
    def pass_interval(self) -> float:
        chosen = self.interval if Feature.PASS_INTERVAL in self.policy.has else None
        return chosen or self.policy.seconds_between_passes
