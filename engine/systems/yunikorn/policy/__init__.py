"""Apache YuniKorn v1.8, and two bugs of earlier releases. docs/models/yunikorn.md gives the rules."""

from ....simulation.cluster import Cluster
from ..settings import YuniKornSettings
from .bug_2270 import Allocations2270, Preemptor2270, QueueState2270
from .bug_2950 import SchedulerCache2950
from .preemption import Preemptor
from .scheduler import YuniKorn
from .scheduler_cache import SchedulerCache


def yunikorn(cluster: Cluster) -> YuniKorn:
    bugs = YuniKornSettings.of(cluster.scenario.scheduler).bugs
    cache = SchedulerCache2950 if "YUNIKORN-2950" in bugs else SchedulerCache
    if "YUNIKORN-2270" in bugs:
        return YuniKorn(cache(cluster, QueueState2270, Allocations2270), Preemptor2270)
    return YuniKorn(cache(cluster), Preemptor)
