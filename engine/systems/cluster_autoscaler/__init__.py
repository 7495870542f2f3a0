"""Kubernetes' Cluster Autoscaler: it grows and shrinks node groups of one machine each."""

from ...registry import Feature, Policy, System
from .settings import ClusterAutoscalerJobSettings, ClusterAutoscalerSettings, NodeGroupSettings

SYSTEM = System(
    package=__name__,
    node_autoscaler=Policy(
        kind="cluster-autoscaler",
        title="Cluster Autoscaler",
        factory="policy.autoscaler:ClusterAutoscaler",
        has=(
            Feature.AUTOSCALER,
            Feature.AUTOMATIC_SCALING,
            Feature.KUBERNETES_NODES,
            Feature.PRIORITIES,
            Feature.CLUSTER_MAX,
            Feature.PASS_INTERVAL,
            Feature.POOL_PRIORITIES,
        ),
        seconds_between_passes=10.0,
    ),
    settings=(ClusterAutoscalerSettings, NodeGroupSettings, ClusterAutoscalerJobSettings),
)
