"""Karpenter: it buys the cheapest machines that pending pods fit on, and consolidates them later."""

from ...registry import Feature, Policy, System
from .settings import KarpenterJobSettings, KarpenterSettings, NodeClassSettings, NodePoolSettings

SYSTEM = System(
    package=__name__,
    node_autoscaler=Policy(
        kind="karpenter",
        title="Karpenter",
        factory="policy.autoscaler:Karpenter",
        has=(
            Feature.AUTOSCALER,
            Feature.AUTOMATIC_SCALING,
            Feature.KUBERNETES_NODES,
            Feature.PRIORITIES,
            Feature.MACHINE_CHOICE,
        ),
        seconds_between_passes=1.0,
    ),
    settings=(KarpenterSettings, NodePoolSettings, NodeClassSettings, KarpenterJobSettings),
)
