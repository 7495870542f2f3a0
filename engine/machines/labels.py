"""The labels that a Kubernetes node has from its instance type, on any cloud."""

import re
from functools import cache, lru_cache

from . import aws
from .aws import CAPACITY_TYPE, INSTANCE_TYPE
from .catalogue import Catalogue
from .instance_type import ARCH, MI, OS, InstanceType

_GCP_PREFIX = "karpenter.k8s.gcp/instance-"
_GCP_FROM_NAME = ("category", "generation", "family", "shape", "size")
_GCP_NAME = re.compile(
    r"(?P<family>(?P<category>[a-z]+)(?P<generation>\d+)[a-z]*)-(?P<shape>[a-z]+)(?:-(?P<size>[^-]+).*)?"
)
_GCP_ARM = ("a4x", "c4a", "n4a", "t2a")
_GCP_GPUS = {
    "A100": "nvidia-tesla-a100",
    "A100-80GB": "nvidia-a100-80gb",
    "H100-80GB": "nvidia-h100-80gb",
    "L4": "nvidia-l4",
    "RTX6000": "nvidia-rtx-pro-6000",
}
_AZURE_PREFIX = "karpenter.azure.com/sku-"
_AZURE_NAME = re.compile(
    r"standard_(?P<series>[a-z]+)(?P<cores>\d+(?:-\d+)?)(?P<traits>[a-z]*)"
    r"(?P<accelerator>_(?!v\d+$)[a-z0-9]+)?(?:_v(?P<version>\d+))?"
)
_ON_EVERY_CLOUD = frozenset((CAPACITY_TYPE, INSTANCE_TYPE, ARCH, OS))
_KEYS = {
    "aws": aws.MODELLED_LABELS,
    "gcp": {_GCP_PREFIX + name for name in (*_GCP_FROM_NAME, "cpu", "memory", "gpu-count", "gpu-name")},
    "azure": {_AZURE_PREFIX + name for name in ("name", "family", "version", "cpu", "memory", "gpu-count", "gpu-name")},
}


def type_labels(instance: InstanceType) -> dict[str, str]:
    if instance.cloud == "aws":
        return aws.labels(instance)
    of_cloud = _gcp(instance) if instance.cloud == "gcp" else _azure(instance) if instance.cloud == "azure" else {}
    return {INSTANCE_TYPE: instance.name, OS: "linux", ARCH: "amd64"} | of_cloud | instance.labels


@cache
def type_label_keys(cloud: str) -> frozenset[str]:
    """The labels whose value, or absence, a node of that cloud has from its type and its capacity type."""
    return _ON_EVERY_CLOUD.union(_KEYS.get(cloud, ()))


@lru_cache(maxsize=64)
def label_values(types: Catalogue, cloud: str, key: str) -> tuple[str, ...]:
    """The values that the cloud's types have for a label, with numbers in order of size."""
    values = {labels[key] for labels in map(type_labels, types.of_cloud(cloud)) if key in labels}
    return tuple(sorted(values, key=lambda value: (int(value) if value.isdecimal() else 0, value)))


def _size(instance: InstanceType, gpu_name: str) -> dict[str, str]:
    size = instance.resources
    own = {"cpu": f"{size.get('cpu', 0):g}", "memory": str(int(size.get("memory", 0) // MI))}
    return own | ({"gpu-count": f"{size['gpu']:g}", "gpu-name": gpu_name} if size.get("gpu") else {})


def _gcp(instance: InstanceType) -> dict[str, str]:
    own = _size(instance, _GCP_GPUS.get(instance.gpu_model, instance.gpu_model.lower()))
    if name := _GCP_NAME.fullmatch(instance.name):
        own |= {part: name[part] or name["shape"] for part in _GCP_FROM_NAME}
    arch = "arm64" if own.get("family") in _GCP_ARM else "amd64"
    return {ARCH: arch} | {_GCP_PREFIX + key: value for key, value in own.items()}


def _azure(instance: InstanceType) -> dict[str, str]:
    """Labels are case-sensitive and a type's name is kept in small letters, so Azure's spelling is put back."""
    own, spelt, arch = _size(instance, instance.gpu_model), instance.name, "amd64"
    if name := _AZURE_NAME.fullmatch(instance.name):
        series, version = name["series"].upper(), f"_v{name['version']}" if name["version"] else ""
        spelt = f"Standard_{series}{name['cores']}{name['traits']}{(name['accelerator'] or '').upper()}{version}"
        own |= {"family": series[0], "version": name["version"] or "1"}
        arch = "arm64" if "p" in name["traits"] else "amd64"
    own["name"] = spelt = instance.labels.get(INSTANCE_TYPE, spelt)
    return {INSTANCE_TYPE: spelt, ARCH: arch} | {_AZURE_PREFIX + key: value for key, value in own.items()}
