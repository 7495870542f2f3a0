"""An instance type as a Kubernetes node: its capacity, its pod slots, and what is left for pods."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ..notation.quantities import parse_quantity
from . import aws
from .instance_type import ARCH, GI, MI, InstanceType
from .labels import type_labels

PODS = "pods"
STORAGE = "ephemeral-storage"
EVICTION_SIGNALS = {"memory.available": "memory", "nodefs.available": STORAGE}
"""The hard eviction thresholds that take room from pods, and the resource of each."""

_MAX_PODS = 110
_USUAL_AWS_PODS = ((2, 29), (8, 58), (48, 234), (math.inf, 737))
"""Pod slots for up to so many cores, as the network interfaces of most types allow."""
_VM_MEMORY_OVERHEAD = 0.075
_GRAVITON_MIB = 64
_CPU_RESERVE = ((1, 0.06), (1, 0.01), (2, 0.005), (math.inf, 0.0025))
"""The share that is kept of the first core, the second, the next two and the rest."""
_GKE_MEMORY_RESERVE = ((4, 0.25), (4, 0.2), (8, 0.1), (112, 0.06), (math.inf, 0.02))
"""The share that is kept of the first 4Gi, the next 4Gi and so on."""
_DISK_GIB = {"aws": 20, "gcp": 100, "azure": 128, "other": 100}


@dataclass(frozen=True)
class Kubelet:
    """How a node is set up. What is not given has the cloud's default."""

    max_pods: int | None = None
    pods_per_core: int | None = None
    kube_reserved: Mapping[str, float] = field(default_factory=dict)
    system_reserved: Mapping[str, float] = field(default_factory=dict)
    eviction_hard: Mapping[str, str] = field(default_factory=dict)
    disk_gib: float | None = None
    uses_instance_store: bool = False
    reserves_for_max_pods: bool = False
    """On AWS, whether memory is reserved for `max_pods` slots, and not for those that the network interfaces allow."""


def pod_slots(instance: InstanceType, kubelet: Kubelet | None = None) -> int:
    cores = instance.resources.get("cpu", 0)
    if kubelet and kubelet.max_pods is not None:
        slots = kubelet.max_pods
    elif instance.max_pods or instance.cloud != "aws":
        slots = instance.max_pods or _MAX_PODS
    else:
        slots = next(pods for most, pods in _USUAL_AWS_PODS if cores <= most)
    return min(slots, kubelet.pods_per_core * math.ceil(cores)) if kubelet and kubelet.pods_per_core else slots


def disk(instance: InstanceType, kubelet: Kubelet | None = None) -> float:
    """The bytes of ephemeral storage."""
    local_gb = instance.labels.get(f"{aws.PREFIX}local-nvme", "")
    if kubelet and kubelet.uses_instance_store and local_gb.isdecimal():
        return int(local_gb) * 10**9
    return round(((kubelet and kubelet.disk_gib) or _DISK_GIB[instance.cloud]) * GI)


def extras(instance: InstanceType, asked: Collection[str], kubelet: Kubelet | None = None) -> dict[str, float]:
    """What a node has beside its nominal size: pod slots, and those of its devices and its disk that are asked for."""
    offered: dict[str, float] = {name: amount for name, amount in instance.devices.items() if name in asked}
    if STORAGE in asked:
        offered[STORAGE] = disk(instance, kubelet)
    return offered | {PODS: pod_slots(instance, kubelet)}


def memory_overhead(instance: InstanceType) -> float:
    """What the hypervisor and the kernel keep of the nominal memory, so that it is not in the node's capacity."""
    if instance.cloud not in ("aws", "gcp"):
        return 0
    is_graviton = instance.cloud == "aws" and (instance.labels.get(ARCH) or type_labels(instance)[ARCH]) == "arm64"
    fixed = _GRAVITON_MIB if is_graviton else 0
    return (fixed + math.ceil((instance.resources.get("memory", 0) / MI - fixed) * _VM_MEMORY_OVERHEAD)) * MI


def reserve(instance: InstanceType, kubelet: Kubelet, capacity: Mapping[str, float]) -> dict[str, float]:
    """What of the capacity is not allocatable."""
    kept = {**_usual_kube_reserved(instance, kubelet), **kubelet.kube_reserved}
    for name, amount in kubelet.system_reserved.items():
        kept[name] = kept.get(name, 0) + amount
    thresholds = {"memory.available": "100Mi", "nodefs.available": "10%"} if instance.cloud in ("aws", "gcp") else {}
    for signal, threshold in {**thresholds, **kubelet.eviction_hard}.items():
        if (name := EVICTION_SIGNALS.get(signal, "")) in capacity:
            amount, percent = parse_threshold(threshold)
            kept[name] = kept.get(name, 0) + amount + math.ceil(capacity[name] * percent / 100)
    return kept


@lru_cache(maxsize=64)
def parse_threshold(text: str) -> tuple[float, float]:
    """The bytes or the percentage of an eviction threshold; the other is 0. Raises `ValueError`."""
    if not text.endswith("%"):
        return parse_quantity(text, "memory"), 0
    if not 0 <= (percent := float(text[:-1])) <= 100:
        raise ValueError(text)
    return 0, percent % 100  # 100% switches the threshold off.


def _usual_kube_reserved(instance: InstanceType, kubelet: Kubelet) -> dict[str, float]:
    if instance.cloud not in ("aws", "gcp"):
        return {}
    cpu = _in_bands(instance.resources.get("cpu", 0), _CPU_RESERVE, 1000) / 1000
    if instance.cloud == "aws":
        slots = pod_slots(instance, kubelet if kubelet.reserves_for_max_pods else None)
        return {"cpu": cpu, "memory": (255 + 11 * slots) * MI, STORAGE: GI}
    gib, disk_gib = instance.resources.get("memory", 0) / GI, disk(instance, kubelet) / GI
    mib = _in_bands(gib, _GKE_MEMORY_RESERVE, 1024) if gib >= 1 else 255
    return {"cpu": cpu, "memory": mib * MI, STORAGE: round(min(disk_gib / 2, 0.35 * disk_gib + 6, 100) * GI)}


@lru_cache(maxsize=512)
def _in_bands(amount: float, bands: tuple[tuple[float, float], ...], unit: int) -> int:
    """In parts of a whole, such as millicores, rounded down in each band."""
    total = 0
    for width, share in bands:
        total += int(min(amount, width) * unit * share)
        amount -= min(amount, width)
    return total
