"""A recording as a scenario and an event log, which the ledger, the figures, the charts and the feed read as a run."""

from .cluster import Gap, ObservedCluster, ObservedRun
from .histories import PodHistory
from .messages import Waiting

__all__ = ["Gap", "ObservedCluster", "ObservedRun", "PodHistory", "Waiting"]
