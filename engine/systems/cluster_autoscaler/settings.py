"""Cluster Autoscaler's settings, named after its flags."""

from typing import Annotated, Literal

from ...notation.fields import Duration, Listed, Lower, Number, Period, Whole, setting
from ...registry import SystemSettings

CLUSTER_AUTOSCALER = ("autoscaler:cluster-autoscaler",)

Expander = Literal["least-waste", "random", "most-pods", "least-nodes", "priority", "price"]


class ClusterAutoscalerSettings(SystemSettings):
    section = "autoscaler"

    expander: Annotated[tuple[Annotated[Expander, Lower], ...], Listed] = setting(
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
        "A node can be unneeded only while at most this share of both its CPU and its memory is asked for.",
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

    def timers(self) -> list[float]:
        delays = (self.scale_down_delay_after_add, self.scale_down_delay_after_delete)
        return [self.scale_down_unneeded_time, self.max_node_provision_time, *delays]


class ClusterAutoscalerJobSettings(SystemSettings):
    section = "job"
    after = "grace_period"

    safe_to_evict: bool = setting(
        "Safe to evict",
        "If not, Cluster Autoscaler never removes a node that runs it, unless its priority makes it expendable.",
        True,
        only=CLUSTER_AUTOSCALER,
        rare=True,
    )
