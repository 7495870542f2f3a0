"""The settings that a NodePool has from its node class: its cloud, and how its nodes are set up."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator

from ...machines.instance_type import Cloud
from ...machines.kubelet import Kubelet, parse_threshold
from ...notation.errors import quote
from ...notation.fields import Lower, Number, Resources, Text, Whole, any_case, rare_setting
from ...registry import SystemSettings

AmiFamily = Literal["AmazonLinux", "Bottlerocket"]


def _threshold(text: str) -> str:
    try:
        parse_threshold(text)
    except ValueError:
        raise ValueError(f"{quote(text)} is not a threshold. Write an amount like 500Mi, or 0% to 100%.") from None
    return text


class NodeClassSettings(SystemSettings):
    section = "pool"

    cloud: Annotated[Cloud, Lower] = rare_setting(
        "Cloud",
        "The cloud whose instance types Karpenter buys. Azure and other clouds need types of your own.",
        "aws",
    )
    pods_per_core: Whole | None = rare_setting(
        "Pods per core", "The kubelet's podsPerCore, which lowers the pod slots of small nodes.", None, ge=1
    )
    kube_reserved: Resources = rare_setting(
        "Reserved for Kubernetes", "The kubelet's kubeReserved. Each amount replaces the cloud's default.", {}
    )
    system_reserved: Resources = rare_setting(
        "Reserved for the system", "The kubelet's systemReserved, which is kept from pods as well.", {}
    )
    eviction_hard: dict[Text, Annotated[Text, AfterValidator(_threshold)]] = rare_setting(
        "Hard eviction thresholds",
        "The kubelet's evictionHard. memory.available (100Mi) and nodefs.available (10%) are kept from pods.",
        {},
    )
    disk_gib: Number | None = rare_setting(
        "Disk in GiB",
        "The volume that holds ephemeral storage. Empty means 20 on AWS, 128 on Azure and 100 elsewhere.",
        None,
        gt=0,
        le=10**6,
    )
    instance_store: bool = rare_setting(
        "Use the instance store", "A type's local NVMe disks hold ephemeral storage, as with the policy RAID0.", False
    )
    ami_family: Annotated[AmiFamily, any_case(*get_args(AmiFamily))] = rare_setting(
        "AMI family",
        "Bottlerocket reserves memory for max_pods slots and ignores pods_per_core. Amazon Linux reserves it for the "
        "type's own slots.",
        "AmazonLinux",
    )

    def kubelet(self, max_pods: int | None) -> Kubelet:
        is_bottlerocket = self.ami_family == "Bottlerocket"
        return Kubelet(
            max_pods=max_pods,
            pods_per_core=None if is_bottlerocket else self.pods_per_core,
            kube_reserved=self.kube_reserved,
            system_reserved=self.system_reserved,
            eviction_hard=self.eviction_hard,
            disk_gib=self.disk_gib,
            uses_instance_store=self.instance_store,
            reserves_for_max_pods=is_bottlerocket,
        )
