"""Apache YuniKorn v1.8, and two faults of earlier releases. docs/models/yunikorn.md gives the rules."""

from ....simulation.state import Cluster
from .bug_2270 import Bug2270
from .bug_2950 import Bug2950
from .scheduler import YuniKorn


class _BothBugs(Bug2950, Bug2270):
    pass


def yunikorn(cluster: Cluster) -> YuniKorn:
    bugs = cluster.scenario.scheduler.bugs
    if "YUNIKORN-2270" in bugs:
        return _BothBugs(cluster) if "YUNIKORN-2950" in bugs else Bug2270(cluster)
    return Bug2950(cluster) if "YUNIKORN-2950" in bugs else YuniKorn(cluster)


__all__ = ["YuniKorn", "yunikorn"]
