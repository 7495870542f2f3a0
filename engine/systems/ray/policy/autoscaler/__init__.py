"""Ray's autoscalers. docs/models/ray.md gives the rules."""

from functools import partial

from .....notation.durations import ticks
from .....simulation.cluster import Cluster
from ...settings import RaySettings
from .load_metrics import LoadMetrics, SampledLoadMetrics
from .standard_autoscaler import StandardAutoscaler
from .v1 import PassV1
from .v1_0 import Pass10
from .v1_3 import DemandScheduler13, Pass13
from .v1_demand_scheduler import DemandSchedulerV1
from .v2 import RayAutoscalerV2


def ray_autoscaler(cluster: Cluster) -> RayAutoscalerV2 | StandardAutoscaler:
    settings = cluster.scenario.autoscaler
    sampled = SampledLoadMetrics(interval=ticks(settings.pass_interval))
    match RaySettings.of(settings).version:
        case "v2":
            return RayAutoscalerV2(cluster)
        case "v1":
            return StandardAutoscaler(cluster, LoadMetrics(), partial(PassV1, DemandSchedulerV1(cluster)))
        case "1.3":
            return StandardAutoscaler(cluster, sampled, partial(Pass13, DemandScheduler13(cluster)))
        case "1.0":
            return StandardAutoscaler(cluster, sampled, Pass10)
