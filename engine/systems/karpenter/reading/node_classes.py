"""Node classes, which say on which cloud a NodePool's nodes are and how much of each is left for pods."""

from ....formats import Data, Found, Reader, Value
from ....formats.importers import of_kind
from ....machines.kubelet import EVICTION_SIGNALS, STORAGE
from .requirements import is_unfilled

_CLOUDS_BY_KIND = {
    **dict.fromkeys(("EC2NodeClass", "AWSNodeTemplate"), "aws"),
    **{"GCENodeClass": "gcp", "AKSNodeClass": "azure"},
}
_CLOUDS_BY_DOMAIN = {
    **dict.fromkeys(("karpenter.k8s.aws", "eks.amazonaws.com"), "aws"),
    **{"karpenter.k8s.gcp": "gcp", "karpenter.azure.com": "azure"},
}
_RESERVABLE = ("cpu", "memory", STORAGE)


class NodeClasses:
    """The node classes of one import, and the name of each pool's."""

    def __init__(self) -> None:
        self.by_name: dict[str, Data] = {}
        self.of_pool: dict[str, str] = {}


def node_fields(node: Value, pool: str, found: Found) -> Data:
    """What a NodePool's own template says of its nodes. Before v1 the kubelet's settings stood there."""
    reference = node["nodeClassRef"] or node["providerRef"]
    found.shared(NodeClasses).of_pool[pool] = reference["name"].text()
    cloud = _cloud(reference, node["requirements"])
    kubelet = _kubelet(node["kubelet"] or node["kubeletConfiguration"], found)
    return kubelet if cloud == "aws" else {"cloud": cloud, **kubelet}


def apply_node_classes(found: Found) -> None:
    classes = found.shared(NodeClasses)
    for pool, name in classes.of_pool.items():
        if pool in found.pools and name in classes.by_name:
            found.pools[pool].data.update(classes.by_name[name] | found.pools[pool].data)
        elif pool in found.pools:
            found.report.assumed("A NodePool's node class is not in the files, so its nodes have the defaults.", pool)
    if not classes.of_pool:
        for name in classes.by_name:
            found.report.ignored("A node class is read only together with the NodePools that use it.", name)


def _cloud(reference: Value, requirements: Value) -> str:
    """A NodePool that names no kind of node class is on the cloud whose labels it requires, or else on AWS."""
    kind, group = reference["kind"].text(), (reference["group"] or reference["apiVersion"]).text().partition("/")[0]
    if cloud := _CLOUDS_BY_KIND.get(kind) or _CLOUDS_BY_DOMAIN.get(group):
        return cloud
    if kind and not is_unfilled(kind):
        return "other"
    domains = (each["key"].text().partition("/")[0] for each in requirements)
    return next((_CLOUDS_BY_DOMAIN[domain] for domain in domains if domain in _CLOUDS_BY_DOMAIN), "aws")


def _kubelet(kubelet: Value, found: Found) -> Data:
    def filled(part: Value) -> bool:
        if part and is_unfilled(str(part.value)):
            found.report.ignored("A kubelet setting that holds a template's placeholder is left out.", part.path)
            return False
        return bool(part)

    def reserved(amounts: Value) -> dict[str, float]:
        return {name: part.quantity(name) for name, part in amounts.items() if name in _RESERVABLE and filled(part)}

    thresholds = kubelet["evictionHard"].items()
    fields: Data = {
        "pods_per_core": filled(kubelet["podsPerCore"]) and kubelet["podsPerCore"].integer(),
        "kube_reserved": reserved(kubelet["kubeReserved"]),
        "system_reserved": reserved(kubelet["systemReserved"]),
        "eviction_hard": {key: part.text() for key, part in thresholds if key in EVICTION_SIGNALS and filled(part)},
    }
    slots = {"max_pods": kubelet["maxPods"].integer()} if filled(kubelet["maxPods"]) else {}
    return slots | {name: value for name, value in fields.items() if value}


def _disk_gib(spec: Value, family: str) -> float:
    """The volume that holds ephemeral storage. 0 if the node class leaves it to the default."""
    volumes = list(spec["blockDeviceMappings"])
    device = "/dev/xvdb" if family == "bottlerocket" else "/dev/xvda"
    chosen = [each for each in volumes if each["rootVolume"].flag()]
    chosen += volumes[-1:] if family == "custom" else [each for each in volumes if each["deviceName"].text() == device]
    sizes = [*(each["ebs"]["volumeSize"] for each in chosen), spec["ephemeralStorage"]["size"]]
    if size := next((each for each in sizes if each and not is_unfilled(str(each.value))), None):
        return size.quantity("memory") / 2**30
    boot_disks = [each["sizeGiB"] for each in spec["disks"] if each["boot"].flag()]
    return next((each.integer() for each in (*boot_disks, spec["osDiskSizeGB"]) if each), 0)


def _read(document: Value, found: Found) -> None:
    name, spec = document["metadata"]["name"].text("default"), document["spec"]
    aliases = (each["alias"].text().partition("@")[0] for each in spec["amiSelectorTerms"])
    family = (spec["amiFamily"].text() or next(filter(None, aliases), "")).lower()
    fields: Data = {
        "max_pods": spec["maxPods"].integer(),
        "disk_gib": _disk_gib(spec, family),
        "instance_store": spec["instanceStorePolicy"].text() == "RAID0",
        "ami_family": family == "bottlerocket" and "Bottlerocket",
    }
    kubelet = _kubelet(spec["kubelet"] or spec["kubeletConfiguration"], found)
    found.shared(NodeClasses).by_name[name] = {key: value for key, value in fields.items() if value} | kubelet
    found.report.read("A node class gives its NodePools their pod slots, reserves and disk.", name)
    found.report.skipped("A node class's networks and user data are not modelled.", name)
    if family.startswith("windows"):
        found.report.ignored("Windows nodes are not modelled, so these are Linux nodes.", name)


NODE_CLASSES = Reader("Karpenter EC2NodeClass, GCENodeClass or AKSNodeClass", of_kind(*_CLOUDS_BY_KIND), _read)
