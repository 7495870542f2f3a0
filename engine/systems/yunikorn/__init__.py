"""Apache YuniKorn: a Kubernetes scheduler with a tree of queues, preemption and gangs."""

from typing import get_args

from ...registry import Feature, Policy, System, Variant
from .settings import Bug, YuniKornJobSettings, YuniKornSettings

SYSTEM = System(
    package=__name__,
    placement=Policy(
        kind="yunikorn",
        title="YuniKorn",
        factory="policy:yunikorn",
        ask_noun="pod",
        scheduler_name="yunikorn",
        has=(Feature.PODS, Feature.QUEUE_TREE, Feature.QUOTAS, Feature.PREEMPTION, Feature.PRIORITIES, Feature.GANGS),
        variants={
            f"bug:{bug}": Variant(f"YuniKorn with {bug}", "bugs", bug, (Feature.HISTORICAL_BUGS,))
            for bug in get_args(Bug)
        },
    ),
    settings=(YuniKornSettings, YuniKornJobSettings),
)
