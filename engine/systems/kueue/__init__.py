"""Kueue: it admits whole workloads against the quotas of ClusterQueues and cohorts, in front of kube-scheduler."""

from ...registry import Feature, Policy, System
from .settings import KueueJobSettings, KueueQueueChange, KueueQueueSettings, KueueSettings

SYSTEM = System(
    package=__name__,
    admission=Policy(
        kind="kueue",
        title="Kueue",
        factory="policy.explainer:ExplainedKueue",
        has=(Feature.ADMISSION, Feature.QUEUE_TREE),
        usual_scheduler="kube-scheduler",
    ),
    settings=(KueueSettings, KueueQueueSettings, KueueQueueChange, KueueJobSettings),
)
