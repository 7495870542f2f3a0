"""kube-scheduler: Kubernetes' own scheduler, with its queue, filters, scores and preemption by priority."""

from ...registry import Feature, Policy, System
from .settings import KubeSchedulerJobSettings, KubeSchedulerSettings

SYSTEM = System(
    package=__name__,
    placement=Policy(
        kind="kube-scheduler",
        title="kube-scheduler",
        factory="policy.scheduler:KubeScheduler",
        ask_noun="pod",
        scheduler_name="default-scheduler",
        has=(Feature.PODS, Feature.PREEMPTION, Feature.PRIORITIES, Feature.NODE_SCORES),
    ),
    settings=(KubeSchedulerSettings, KubeSchedulerJobSettings),
)
