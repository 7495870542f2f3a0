"""Pools of nodes, and the autoscaler that resizes them."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import model_validator

from ...notation.errors import BrokenRules
from ...notation.fields import (
    Duration,
    Lower,
    Name,
    Number,
    Period,
    Resources,
    Section,
    Text,
    Whole,
    Words,
    setting,
)
from ...notation.limits import MAX_NODES
from ...registry import Feature, Policy, autoscalers
from .composition import with_system_settings

if TYPE_CHECKING:
    AutoscalerKind = str
else:
    AutoscalerKind = Literal[*autoscalers()]


@with_system_settings("pool")
class Pool(Section):
    """A group of nodes, such as a Ray node type, a cloud's node group or a Karpenter NodePool."""

    name: Name = setting("Name", "Its nodes are named after it: gpu-1, gpu-2 and so on.")
    resources: Resources = setting(
        "Resources of a node",
        "What one node offers: cpu in cores, memory, gpu, or any resource that you name. Empty: those of the machine "
        "type, or under Karpenter those of any instance type that meets the requirements.",
        {},
    )
    machine_type: Annotated[Name, Lower] | None = setting(
        "Machine type", "A type from the catalogue, which gives the resources and the price.", None
    )
    min: Whole = setting("Min nodes", "The autoscaler leaves at least this many nodes.", 0, ge=0, le=MAX_NODES)
    max: Whole | None = setting(
        "Max nodes", "The pool grows no larger than this. Empty: no limit of its own.", None, ge=0, le=2**31 - 1
    )
    initial: Whole | None = setting(
        "Nodes at the start", "Nodes that are ready at 0s. Empty: the min.", None, ge=0, le=MAX_NODES
    )
    boot_time: Duration = setting("Boot time", "From a node's launch until it can take work.", 0.0)
    price_per_hour: Number = setting(
        "Price per hour",
        "What one node costs, from its launch to its termination. At 0, a catalogue machine has the catalogue's price.",
        0.0,
        ge=0,
        le=10**9,
    )
    labels: dict[Text, Text] = setting("Labels", "What a job's label selector is matched against.", {}, rare=True)
    taints: Words = setting(
        "Taints", "Only jobs that tolerate all of these run here. Each is a key, or key=value.", (), rare=True
    )
    spot: bool = setting(
        "Spot", "The cloud may take its nodes back; see the faults. The price stays as it is given.", False, rare=True
    )
    priority: Whole = setting(
        "Priority",
        "The higher pool is grown first: by Ray when pools score the same, and by the priority expander.",
        0,
        only=(Feature.POOL_PRIORITIES,),
        rare=True,
        ge=-(2**31),
        le=2**31 - 1,
    )

    @property
    def initial_nodes(self) -> int:
        return self.min if self.initial is None else self.initial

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
        "Autoscaler", "What adds and removes nodes. With none, pools change only by actions.", "none"
    )
    interval: Period | None = setting(
        "Time between passes",
        "It looks at the cluster at 0s and then this often. Empty: 5s for Ray, 10s for Cluster Autoscaler.",
        None,
        only=(Feature.PASS_INTERVAL,),
        rare=True,
    )
    max_workers: Whole | None = setting(
        "Max nodes in all",
        "The most nodes over all pools, not counting Ray's head. Empty: no limit.",
        None,
        only=(Feature.CLUSTER_MAX,),
        ge=0,
        le=2**31 - 1,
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
    def has_head(self) -> bool:
        return self.has(Feature.HEAD_NODE)

    @property
    def scales(self) -> bool:
        """Whether it adds and removes nodes by itself."""
        return self.has(Feature.AUTOMATIC_SCALING)

    @property
    def pass_interval(self) -> float:
        chosen = self.interval if Feature.PASS_INTERVAL in self.policy.has else None
        return chosen or self.policy.seconds_between_passes
