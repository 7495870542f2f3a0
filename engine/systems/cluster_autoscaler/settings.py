"""Cluster Autoscaler's settings, named after its flags."""

from typing import Annotated, Literal

from ...notation.fields import Duration, Listed, Lower, Period, Share, Whole, rare_setting, setting
from ...registry import SystemSettings

Expander = Literal["least-waste", "random", "most-pods", "least-nodes", "priority", "price"]


class ClusterAutoscalerSettings(SystemSettings):
    section = "autoscaler"

    expander: Annotated[tuple[Annotated[Expander, Lower], ...], Listed] = setting(
        "Expander",
        "How the pool to grow is chosen. With several expanders, each breaks the ties of the one before.",
        ("least-waste",),
        min_length=1,
    )
    scale_down_enabled: bool = rare_setting("Scale down", "Whether unneeded nodes are removed at all.", True)
    scale_down_unneeded_time: Duration = setting(
        "Unneeded time", "A node is removed after it has been unneeded this long without a break.", 600.0
    )
    scale_down_delay_after_add: Duration = setting(
        "Delay after a scale-up", "No node is removed for this long after any pool has grown.", 600.0
    )
    scale_down_delay_after_delete: Duration = rare_setting(
        "Delay after a removal", "No node is removed for this long after another was.", 0.0
    )
    scale_down_utilization_threshold: Share = setting(
        "Utilisation threshold",
        "A node can be unneeded only while pods request at most this share of its CPU and of its memory.",
        0.5,
    )
    scale_down_gpu_utilization_threshold: Share = setting(
        "GPU utilisation threshold", "The threshold for nodes with GPUs, where only GPU requests count.", 0.5
    )
    max_scale_down_parallelism: Whole = rare_setting(
        "Nodes removed at once", "The most nodes that may be draining or terminating at once.", 10, ge=1
    )
    max_drain_parallelism: Whole = rare_setting(
        "Nodes drained at once", "The most nodes with pods that may be draining at once.", 1, ge=1
    )
    max_graceful_termination: Duration = rare_setting(
        "Max graceful termination", "Pods on a draining node get their grace period, but no longer than this.", 600.0
    )
    max_nodes_per_scaleup: Whole = rare_setting("Nodes added at once", "The most nodes that one pass adds.", 1000, ge=1)
    max_node_provision_time: Period = rare_setting(
        "Max node provision time",
        "A node that takes longer to join is deleted, and its pool backs off for 5m, growing to 30m.",
        900.0,
    )
    enforce_node_group_min_size: bool = rare_setting(
        "Raise pools to their min", "By default a pool below its min grows only when pods need it.", False
    )
    expendable_pods_priority_cutoff: Whole = rare_setting(
        "Expendable below priority", "Pods with a lower priority cause no scale-up and block no scale-down.", -10
    )

    def timers(self) -> list[float]:
        delays = (self.scale_down_delay_after_add, self.scale_down_delay_after_delete)
        return [self.scale_down_unneeded_time, self.max_node_provision_time, *delays]


class ClusterAutoscalerJobSettings(SystemSettings):
    section = "job"
    after = "grace_period"

    safe_to_evict: bool = rare_setting(
        "Safe to evict",
        "If false, a node that runs one of its pods is never removed, unless the pod is expendable.",
        True,
    )
