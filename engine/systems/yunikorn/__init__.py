"""Apache YuniKorn: a Kubernetes scheduler with a tree of queues, preemption and gangs."""

from ...registry import Feature, Policy, System
from .settings import YuniKornJobSettings, YuniKornSettings

SYSTEM = System(
    package=__name__,
    placement=Policy(
        kind="yunikorn",
        title="YuniKorn",
        package=__name__,
        factory="policy:yunikorn",
        ask_noun="pod",
        has=(Feature.PODS, Feature.QUOTAS, Feature.PREEMPTION, Feature.PRIORITIES, Feature.GANGS),
        also_has=lambda settings: [f"bug:{bug}" for bug in YuniKornSettings.of(settings).bugs],
    ),
    settings=(YuniKornSettings, YuniKornJobSettings),
)
