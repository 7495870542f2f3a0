"""What a recording keeps for Karpenter: NodePools, node classes, NodeClaims, and its labels and annotations."""

from ...formats import Value
from ...live.entries import Document
from ...live.trimming.kinds import Watched, Watching
from ...live.trimming.kubernetes_shapes import REQUIREMENT, TAINT, TEMPLATE_METADATA
from ...live.trimming.shapes import Shape, amounts, conditions, entries, name, plain, plain_fields
from ...machines.aws import PREFIX
from .reading.node_pools import BOOT_TIME, DO_NOT_DISRUPT

_KUBELET: Shape = {
    **plain_fields("maxPods podsPerCore"),
    **{"kubeReserved": amounts, "systemReserved": amounts, "evictionHard": entries(plain, plain)},
}
_NODE: Shape = {
    "requirements": REQUIREMENT,
    "taints": TAINT,
    "startupTaints": TAINT,
    "nodeClassRef": {"name": name, **plain_fields("group kind apiVersion")},
    "kubelet": _KUBELET,
    **plain_fields("expireAfter terminationGracePeriod"),
}
_NODE_POOL: Shape = {
    "template": {"metadata": TEMPLATE_METADATA, "spec": _NODE},
    "disruption": {
        "budgets": plain_fields("nodes reasons schedule duration"),
        **plain_fields("consolidationPolicy consolidateAfter expireAfter"),
    },
    "limits": amounts,
    **plain_fields("weight replicas"),
}
_NODE_CLASS: Shape = {
    "kubelet": _KUBELET,
    "amiSelectorTerms": {"alias": plain},
    "blockDeviceMappings": {"ebs": {"volumeSize": plain}, **plain_fields("deviceName rootVolume")},
    "ephemeralStorage": {"size": plain},
    "disks": plain_fields("boot sizeGiB"),
    **plain_fields("amiFamily instanceStorePolicy maxPods osDiskSizeGB"),
}
_NODE_CLASSES = {"EC2": "karpenter.k8s.aws", "AKS": "karpenter.azure.com", "GCE": "karpenter.k8s.gcp"}
_CLAIM_STATUS: Shape = {"nodeName": name, "conditions": conditions("Launched", "Registered", "Initialized")}


class KarpenterWatching(Watching):
    kinds = (
        Watched("NodePool", "nodepools.karpenter.sh", {"spec": _NODE_POOL}, is_namespaced=False),
        Watched("NodeClaim", "nodeclaims.karpenter.sh", {"status": _CLAIM_STATUS}, is_namespaced=False),
        *(
            Watched(f"{cloud}NodeClass", f"{cloud.lower()}nodeclasses.{group}", {"spec": _NODE_CLASS}, False)
            for cloud, group in _NODE_CLASSES.items()
        ),
    )
    annotations = plain_fields(
        f"{DO_NOT_DISRUPT} {BOOT_TIME} karpenter.sh/do-not-evict karpenter.sh/do-not-consolidate"
    )
    domains = ("karpenter.sh", *_NODE_CLASSES.values())
    facts = (PREFIX, "karpenter.k8s.gcp/instance-", "karpenter.azure.com/sku-", "eks.amazonaws.com/instance-")
    draining_taints = ("karpenter.sh/disrupted", "karpenter.sh/disruption")

    def launched_node(self, document: Value) -> str | None:
        return document["status"]["nodeName"].text() if document["kind"].text() == "NodeClaim" else None

    def to_import(self, documents: list[Document]) -> list[Document]:
        """A NodeClaim only tells when its node was launched."""
        return [each for each in documents if each.get("kind") != "NodeClaim"]
