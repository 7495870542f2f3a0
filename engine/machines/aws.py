"""The labels of an AWS instance type, spelt as Karpenter spells them."""

import re

from .instance_type import ARCH, MI, OS, InstanceType

CAPACITY_TYPE = "karpenter.sh/capacity-type"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
PREFIX = "karpenter.k8s.aws/instance-"

_NAME = re.compile(r"(?P<family>(?P<category>[a-z]+)(?:-\d+tb)?(?P<generation>\d+)(?P<traits>[^.]*))\.(?P<size>.+)")
_FROM_NAME = ("family", "category", "generation", "size")
_ONLY_LISTED = (
    *("capability-flex", "cpu-manufacturer", "cpu-sustained-clock-speed-mhz", "ebs-bandwidth", "network-bandwidth"),
    *("encryption-in-transit-supported", "hypervisor", "local-nvme", "gpu-memory"),
    *("accelerator-count", "accelerator-manufacturer", "accelerator-name"),
)

SIZE_LABELS = frozenset(PREFIX + name for name in ("cpu", "memory", "gpu-count", "gpu-name", "gpu-manufacturer"))
MODELLED_LABELS = SIZE_LABELS.union(
    (CAPACITY_TYPE, INSTANCE_TYPE, ARCH, OS), (PREFIX + name for name in (*_FROM_NAME, *_ONLY_LISTED))
)
"""The labels that a node has from its type and its capacity type. A type that lacks one of them has no such label."""


def labels(instance: InstanceType) -> dict[str, str]:
    common = {INSTANCE_TYPE: instance.name, OS: "linux"}
    is_listed = PREFIX + "cpu" in instance.labels and PREFIX + "family" in instance.labels and ARCH in instance.labels
    return common | instance.labels if is_listed else common | _from_name_and_size(instance) | instance.labels


def _from_name_and_size(instance: InstanceType) -> dict[str, str]:
    name, size = _NAME.fullmatch(instance.name), instance.resources
    own = {"cpu": f"{size.get('cpu', 0):g}", "memory": str(int(size.get("memory", 0) // MI))}
    if name:
        own |= {part: name[part] for part in _FROM_NAME}
    if gpus := size.get("gpu"):
        own |= {"gpu-count": f"{gpus:g}", "gpu-name": instance.gpu_model.lower(), "gpu-manufacturer": "nvidia"}
    is_graviton = bool(name and name["traits"].startswith("g"))
    return {ARCH: "arm64" if is_graviton else "amd64"} | {PREFIX + key: value for key, value in own.items()}
