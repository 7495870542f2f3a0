"""An AWS instance type as a Kubernetes node: its labels, its pod slots and what is reserved for the system."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache

from .catalogue import InstanceType

CAPACITY_TYPE = "karpenter.sh/capacity-type"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"

_PREFIX = "karpenter.k8s.aws/instance-"
_MI = 2**20
_NAME = re.compile(r"(?P<family>(?P<category>[a-z]+)(?:-\d+tb)?(?P<generation>\d+)(?P<traits>[^.]*))\.(?P<size>.+)")
_FROM_NAME = ("family", "category", "generation", "size")
_CPU_RESERVE = ((1, 0.06), (1, 0.01), (2, 0.005), (math.inf, 0.0025))
"""The share that is kept of the first core, the second, the next two and the rest."""
_USUAL_PODS = ((2, 29), (8, 58), (48, 234), (math.inf, 737))
"""Pod slots for up to so many cores, as the network interfaces of most types allow."""

MODELLED_LABELS = frozenset(
    [CAPACITY_TYPE, INSTANCE_TYPE, "kubernetes.io/arch", "kubernetes.io/os"]
    + [_PREFIX + name for name in (*_FROM_NAME, "cpu", "memory", "gpu-count", "gpu-name", "gpu-manufacturer")]
)


def labels(instance: InstanceType) -> dict[str, str]:
    size = instance.resources
    return dict(_labels(instance.name, size.get("cpu", 0), size.get("memory", 0), size.get("gpu"), instance.gpu_model))


@lru_cache(maxsize=4096)  # Every check of a scenario goes through the whole catalogue.
def _labels(type_name: str, cpu: float, memory: float, gpu: float | None, gpu_model: str) -> Mapping[str, str]:
    name = _NAME.fullmatch(type_name)
    own = {"cpu": f"{cpu:g}", "memory": str(int(memory // _MI))}
    if name:
        own |= {part: name[part] for part in _FROM_NAME}
    if gpu:
        own |= {"gpu-count": f"{gpu:g}", "gpu-name": gpu_model.lower(), "gpu-manufacturer": "nvidia"}
    is_graviton = bool(name and name["traits"].startswith("g"))
    common = {INSTANCE_TYPE: type_name, "kubernetes.io/arch": "arm64" if is_graviton else "amd64"}
    return common | {"kubernetes.io/os": "linux"} | {_PREFIX + key: value for key, value in own.items()}


def pod_slots(instance: InstanceType) -> int:
    return instance.max_pods or next(pods for most, pods in _USUAL_PODS if instance.resources.get("cpu", 0) <= most)


def system_reserve(instance: InstanceType) -> dict[str, float]:
    cores, millicores = instance.resources.get("cpu", 0), 0
    for band, share in _CPU_RESERVE:
        millicores += int(min(cores, band) * 1000 * share)
        cores -= min(cores, band)
    hypervisor = math.ceil(instance.resources.get("memory", 0) * 0.075 / _MI)
    kubelet, eviction = 255 + 11 * pod_slots(instance), 100
    return {"cpu": millicores / 1000, "memory": (hypervisor + kubelet + eviction) * _MI}
