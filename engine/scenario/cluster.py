"""Pools of nodes, and the autoscaler that resizes them."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from .errors import BrokenRules
from .fields import (
    CLUSTER_AUTOSCALER,
    RAY_AUTOSCALER,
    Duration,
    Lower,
    Name,
    Number,
    Period,
    Resources,
    Section,
    Text,
    Whole,
    setting,
)
from .limits import MAX_NODES

AutoscalerKind = Literal["none", "ray", "cluster-autoscaler"]
Expander = Literal["least-waste", "random", "most-pods", "least-nodes", "priority", "price"]

_AUTOSCALED = RAY_AUTOSCALER + CLUSTER_AUTOSCALER


class Pool(Section):
    """A group of identical nodes: a Ray node type, or a Cluster Autoscaler node group."""

    name: Name = setting("Name", "Its nodes are named after it: gpu-1, gpu-2 and so on.")
    resources: Resources = setting(
        "Resources of a node", "What one node offers: cpu in cores, memory, gpu, or any resource that you name."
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
        "Price per hour", "What one node costs, from its launch to its termination.", 0.0, ge=0, le=10**9
    )
    labels: dict[Text, Text] = setting("Labels", "What a job's label selector is matched against.", {}, rare=True)
    idle_timeout: Duration | None = setting(
        "Idle timeout", "Replaces the autoscaler's idle timeout for this pool.", None, only=RAY_AUTOSCALER, rare=True
    )
    priority: Whole = setting(
        "Priority",
        "The higher pool is grown first: by Ray when pools score the same, and by the priority expander.",
        0,
        only=_AUTOSCALED,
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


def _chain(value: object) -> object:
    """Cluster Autoscaler's own flag separates a chain with commas."""
    return value.split(",") if isinstance(value, str) else value


class Autoscaler(Section):
    """What adds and removes nodes. Each kind reads only its own settings, so changing the kind loses nothing."""

    kind: Annotated[AutoscalerKind, Lower] = setting(
        "Autoscaler", "What adds and removes nodes. With none, pools change only by actions.", "none"
    )
    interval: Period | None = setting(
        "Time between passes",
        "It looks at the cluster at 0s and then this often. Empty: 5s for Ray, 10s for Cluster Autoscaler.",
        None,
        only=_AUTOSCALED,
        rare=True,
    )
    max_workers: Whole | None = setting(
        "Max nodes in all",
        "The most nodes over all pools, not counting Ray's head. Empty: no limit.",
        None,
        only=_AUTOSCALED,
        ge=0,
        le=2**31 - 1,
    )

    version: Annotated[Literal["v2"], Lower] = setting(
        "Version", "The generation of Ray's autoscaler.", "v2", only=RAY_AUTOSCALER, rare=True
    )
    head: Resources = setting(
        "Head node",
        "What the head node offers to tasks. It is in no pool, is never removed and is not priced.",
        {"cpu": 0},
        only=RAY_AUTOSCALER,
    )
    upscaling_speed: Number = setting(
        "Upscaling speed",
        "A pass launches up to this many times a pool's running nodes: at least 1, and at most 10 over all pools. "
        "0 does not switch scaling off.",
        1.0,
        only=RAY_AUTOSCALER,
        ge=0,
        le=10**9,
    )
    idle_timeout: Duration = setting(
        "Idle timeout", "A node that has run nothing for longer than this is removed.", 300.0, only=RAY_AUTOSCALER
    )

    expander: Annotated[tuple[Annotated[Expander, Lower], ...], BeforeValidator(_chain)] = setting(
        "Expander",
        "How the pool to grow is chosen. With several, each breaks the ties of the one before.",
        ("least-waste",),
        only=CLUSTER_AUTOSCALER,
        min_length=1,
    )
    scale_down_enabled: bool = setting(
        "Scale down", "Whether unneeded nodes are removed at all.", True, only=CLUSTER_AUTOSCALER, rare=True
    )
    scale_down_unneeded_time: Duration = setting(
        "Unneeded time",
        "A node goes once it has been unneeded this long without a break.",
        600.0,
        only=CLUSTER_AUTOSCALER,
    )
    scale_down_delay_after_add: Duration = setting(
        "Delay after a scale-up",
        "No node goes for this long after any pool has grown.",
        600.0,
        only=CLUSTER_AUTOSCALER,
    )
    scale_down_delay_after_delete: Duration = setting(
        "Delay after a removal",
        "No node goes for this long after one was removed.",
        0.0,
        only=CLUSTER_AUTOSCALER,
        rare=True,
    )
    scale_down_utilization_threshold: Number = setting(
        "Utilisation threshold",
        "A node can be unneeded only while less than this share of both its CPU and its memory is asked for.",
        0.5,
        only=CLUSTER_AUTOSCALER,
        ge=0,
        le=1,
    )
    scale_down_gpu_utilization_threshold: Number = setting(
        "GPU utilisation threshold",
        "The same for nodes with GPUs, which are judged by their GPUs alone.",
        0.5,
        only=CLUSTER_AUTOSCALER,
        ge=0,
        le=1,
    )
    max_scale_down_parallelism: Whole = setting(
        "Nodes removed at once", "The most nodes on their way out.", 10, only=CLUSTER_AUTOSCALER, rare=True, ge=1
    )
    max_drain_parallelism: Whole = setting(
        "Nodes drained at once", "How many of those may still hold pods.", 1, only=CLUSTER_AUTOSCALER, rare=True, ge=1
    )
    max_graceful_termination: Duration = setting(
        "Longest drain",
        "Pods on a draining node get their grace period, but no longer than this.",
        600.0,
        only=CLUSTER_AUTOSCALER,
        rare=True,
    )
    max_nodes_per_scaleup: Whole = setting(
        "Nodes added at once", "The most nodes that one pass adds.", 1000, only=CLUSTER_AUTOSCALER, rare=True, ge=1
    )
    max_node_provision_time: Period = setting(
        "Time allowed to boot",
        "A node that takes longer is given up, and its pool rests for 5m, growing to 30m.",
        900.0,
        only=CLUSTER_AUTOSCALER,
        rare=True,
    )
    enforce_node_group_min_size: bool = setting(
        "Raise pools to their min",
        "By default a pool below its min grows only when pods need it.",
        False,
        only=CLUSTER_AUTOSCALER,
        rare=True,
    )
    expendable_pods_priority_cutoff: Whole = setting(
        "Expendable below priority",
        "Pods of lower priority neither add nodes nor keep them.",
        -10,
        only=CLUSTER_AUTOSCALER,
        rare=True,
    )

    @property
    def pass_interval(self) -> float:
        return self.interval or (10.0 if self.kind == "cluster-autoscaler" else 5.0)
