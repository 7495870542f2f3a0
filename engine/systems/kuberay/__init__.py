"""KubeRay: Ray clusters whose head and workers are pods. A RayCluster imported alone is a Ray cluster of its own."""

from ...registry import Feature, Policy, System
from .settings import KubeRaySettings, TaskSettings

SYSTEM = System(
    package=__name__,
    child_clusters=Policy(
        kind="kuberay", title="KubeRay", factory="policy:RayClusterOperator", has=(Feature.NODES_ARE_PODS,)
    ),
    settings=(KubeRaySettings, TaskSettings),
)
