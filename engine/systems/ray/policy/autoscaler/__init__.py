"""Ray's autoscalers. docs/models/ray.md gives the rules."""

from collections.abc import Callable

from .....simulation.policies import NodeAutoscaler
from .....simulation.state import Cluster
from ...settings import RayVersion
from .v1 import RayAutoscalerV1
from .v1_0 import RayAutoscaler10
from .v1_3 import RayAutoscaler13
from .v2 import RayAutoscalerV2

__all__ = ["RayAutoscalerV2", "ray_autoscaler"]

_RELEASES: dict[RayVersion, Callable[[Cluster], NodeAutoscaler]] = {
    "v2": RayAutoscalerV2,
    "v1": RayAutoscalerV1,
    "1.3": RayAutoscaler13,
    "1.0": RayAutoscaler10,
}


def ray_autoscaler(cluster: Cluster) -> NodeAutoscaler:
    return _RELEASES[cluster.scenario.autoscaler.version](cluster)
