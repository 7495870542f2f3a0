"""Cluster Autoscaler's settings, named after its flags."""

from typing import Annotated, Literal

from ...notation.fields import (
    Duration,
    Listed,
    Lower,
    Period,
    Share,
    SpeltDuration,
    Whole,
    Words,
    duration_or,
    rare_setting,
    setting,
)
from ...registry import SystemSettings

Expander = Literal["least-waste", "random", "most-pods", "least-nodes", "priority", "price"]
DurationOrNever = Annotated[float | Literal["never"], duration_or("never", "To switch it off"), SpeltDuration]

SYSTEM_NAMESPACE = "kube-system"
EVERY_NODE = "*"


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

    balance_similar_node_groups: bool = rare_setting(
        "Balance similar pools",
        "A scale-up is shared between pools of the same size and labels, such as one for each zone, smallest first.",
        False,
    )
    balancing_ignore_label: Words = rare_setting(
        "Labels that balancing ignores", "Pools are similar even if these labels differ, as their zones may.", ()
    )
    balancing_label: Words = rare_setting(
        "Labels that balancing goes by", "If any are given, pools are similar exactly when they agree in these.", ()
    )
    ignore_daemonsets_utilization: bool = rare_setting(
        "Leave DaemonSets out of utilisation", "Their requests count neither as used nor as allocatable.", False
    )
    skip_nodes_with_local_storage: bool = rare_setting(
        "Keep nodes with local storage", "A node stays while it runs a pod that has local storage.", True
    )
    skip_nodes_with_custom_controller_pods: bool = rare_setting(
        "Keep nodes with custom controllers' pods",
        "A node stays while it runs a pod of a custom controller, such as a Spark driver.",
        True,
    )
    skip_nodes_with_system_pods: bool = rare_setting(
        "Keep nodes with system pods",
        "A node stays while it runs a kube-system pod that has no disruption budget and is not a DaemonSet's.",
        True,
    )
    blocking_system_pod_timeout: DurationOrNever = rare_setting(
        "System pods keep a node for",
        "A kube-system pod that is older than this may be evicted. Before release 1.33 this was never.",
        3600.0,
    )
    max_pod_eviction_time: Duration = rare_setting(
        "Max pod eviction time", "A drain fails if a disruption budget refuses an eviction for this long.", 120.0
    )
    scale_down_delay_after_failure: Duration = rare_setting(
        "Delay after a failed drain", "No node is removed for this long after a drain has failed.", 180.0
    )

    def timers(self) -> list[float]:
        delays = (self.scale_down_delay_after_add, self.scale_down_delay_after_delete)
        return [self.scale_down_unneeded_time, self.max_node_provision_time, *delays]


class NodeGroupSettings(SystemSettings):
    section = "pool"
    facts = ("group_per_zone", "scale_down_disabled")

    group_per_zone: bool = rare_setting(
        "A node group in each zone",
        "The autoscaler chooses each new node's zone, as on GKE. Otherwise the pool is one group, like an Auto "
        "Scaling group: the autoscaler expects the zone of its oldest node, and the cloud picks the emptiest.",
        False,
    )
    scale_down_disabled: Words = rare_setting(
        "Nodes that are never removed", "The nodes that have the annotation scale-down-disabled, or * for all.", ()
    )


class ClusterAutoscalerJobSettings(SystemSettings):
    section = "job"
    after = "grace_period"
    facts = ("marked_safe_to_evict", "owned_by", "local_storage", "pod_age")

    safe_to_evict: bool = rare_setting(
        "Safe to evict",
        "If false, a node that runs one of its pods is never removed, unless the pod is expendable.",
        True,
    )
    marked_safe_to_evict: bool = rare_setting(
        "Marked safe to evict",
        "The pods have the annotation safe-to-evict: true, so no owner, storage, namespace or budget keeps their node.",
        False,
    )
    owned_by: Annotated[Literal["built-in", "custom", "nothing"], Lower] = rare_setting(
        "Owned by",
        "A built-in controller is a ReplicaSet, StatefulSet or Job. Pods of a custom one, or of nothing, keep their "
        "node.",
        "built-in",
    )
    local_storage: bool = rare_setting(
        "Local storage", "The pods have a hostPath volume, or an emptyDir on disk, which keeps their node.", False
    )
    pod_age: Duration = rare_setting(
        "Age at 0s", "For kube-system pods that are there at 0s: how long ago they were created.", 0.0
    )
