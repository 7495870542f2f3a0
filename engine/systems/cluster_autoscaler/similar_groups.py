"""Which node groups are similar enough for a scale-up to be shared between them."""

from collections.abc import Mapping

from ...machines.kubelet import STORAGE
from ...scenario.model.pods import HOSTNAME, ZONE
from ...scenario.model.pool_machines import Machine
from .settings import ClusterAutoscalerSettings

_CAPACITY_TOLERANCE = {"memory": 0.015, STORAGE: 0.015}
_TOLERANCE = 0.05
_IGNORED_LABELS = frozenset(
    [
        *(HOSTNAME, ZONE, "topology.kubernetes.io/region", "kops.k8s.io/instancegroup"),
        *("failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region"),
        "beta.kubernetes.io/fluentd-ds-ready",
        # AWS
        *("alpha.eksctl.io/instance-id", "alpha.eksctl.io/nodegroup-name", "eks.amazonaws.com/nodegroup", "lifecycle"),
        *("k8s.amazonaws.com/eniConfig", "topology.ebs.csi.aws.com/zone", "topology.k8s.aws/zone-id"),
        # Google Cloud
        "topology.gke.io/zone",
        # Azure
        *("agentpool", "aksEngineVersion", "creationSource", "poolName", "resourceNameSuffix"),
        *("kubernetes.azure.com/agentpool", "kubernetes.azure.com/node-image-version"),
        *("kubernetes.azure.com/consolidated-additional-properties", "topology.disk.csi.azure.com/zone"),
    ]
)


def are_similar(one: Machine, other: Machine, settings: ClusterAutoscalerSettings) -> bool:
    """`balancing_label` replaces every other test."""
    if keys := settings.balancing_label:
        return all(key in one.labels and one.labels[key] == other.labels.get(key) for key in keys)
    return have_one_size(one, other) and not labels_that_differ(one, other, settings)


def have_one_size(one: Machine, other: Machine) -> bool:
    sizes = ((one.size.get(name, 0), other.size.get(name, 0), name) for name in {**one.size, **other.size})
    has_one_capacity = all(_is_close(a, b, _CAPACITY_TOLERANCE.get(name, 0)) for a, b, name in sizes)
    return has_one_capacity and are_close(one.resources, other.resources)


def are_close(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """For what is allocatable, and for what DaemonSets leave of it."""
    return all(_is_close(one.get(name, 0), other.get(name, 0), _TOLERANCE) for name in {**one, **other})


def labels_that_differ(one: Machine, other: Machine, settings: ClusterAutoscalerSettings) -> list[str]:
    compared = (key for key in {**one.labels, **other.labels} if is_compared(key, settings))
    return [key for key in compared if one.labels.get(key) != other.labels.get(key)]


def is_compared(label: str, settings: ClusterAutoscalerSettings) -> bool:
    if settings.balancing_label:
        return label in settings.balancing_label
    return label not in _IGNORED_LABELS and label not in settings.balancing_ignore_label


def _is_close(one: float, other: float, tolerance: float) -> bool:
    return abs(one - other) <= max(one, other) * tolerance
