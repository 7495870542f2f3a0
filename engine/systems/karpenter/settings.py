"""Karpenter's settings: those of a NodePool, and those of the controller."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, PlainValidator

from ...machines.instance_type import Cloud
from ...machines.kubelet import Kubelet, parse_threshold
from ...notation.durations import parse_duration
from ...notation.errors import quote
from ...notation.fields import (
    Duration,
    Listed,
    Lower,
    Number,
    Period,
    Resources,
    Section,
    SpeltDuration,
    Text,
    Whole,
    Words,
    any_case,
    duration_or,
    rare_setting,
    setting,
)
from ...registry import SystemSettings

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]
ConsolidationPolicy = Literal["WhenEmptyOrUnderutilized", "WhenEmpty", "Balanced"]
AmiFamily = Literal["AmazonLinux", "Bottlerocket"]
DisruptionReason = Literal["Empty", "Underutilized", "Drifted"]

NODES = "nodes"
"""In a pool's limits, the number of its nodes."""
REGISTRATION_SECONDS = 900.0
"""How long a node has to join."""

DurationOrNever = Annotated[float | Literal["never"], duration_or("never", "To switch it off"), SpeltDuration]


class Requirement(Section):
    """A condition on a label, which an instance type must meet."""

    key: Text = setting("Label", "The label's name, such as karpenter.k8s.aws/instance-family.")
    operator: Annotated[Operator, any_case(*get_args(Operator))] = setting(
        "Operator", "How the label is compared.", "In"
    )
    values: Words = setting("Values", "The values to compare with.", ())
    min_values: Whole | None = rare_setting(
        "Min values", "Each launch must let the cloud choose among this many values of the label.", None, ge=1, le=50
    )


class Budget(Section):
    """A limit on how many of a pool's nodes consolidation may remove at once."""

    nodes: Text = setting(
        "Nodes", "A count, or a percentage of the pool that is rounded up. 0 blocks consolidation.", "10%"
    )
    reasons: Annotated[tuple[Annotated[DisruptionReason, any_case(*get_args(DisruptionReason))], ...], Listed] = (
        setting("Reasons", "The disruption reasons that the budget applies to. Empty means all.", ())
    )
    schedule: Text | None = setting(
        "Schedule",
        "A cron schedule for when the budget starts to apply; 0s is midnight on Monday 1 January. Empty means always.",
        None,
    )
    duration: Period | None = setting("Duration", "How long the budget applies after each start.", None)


class NodePoolSettings(SystemSettings):
    section = "pool"

    requirements: tuple[Requirement, ...] = setting(
        "Requirements",
        "Which instance types Karpenter may buy. Spot is allowed unless a requirement on karpenter.sh/capacity-type "
        "rules it out.",
        (),
    )
    weight: Whole | None = setting(
        "Weight", "Karpenter uses the pool with the highest weight that can hold a pod.", None, ge=1, le=100
    )
    limits: Resources = setting(
        "Limits",
        "The most capacity that the pool's nodes may add up to, whether pods use it or not. The key nodes limits "
        "their number.",
        {},
    )
    consolidation_policy: Annotated[ConsolidationPolicy, any_case(*get_args(ConsolidationPolicy))] = setting(
        "Consolidation",
        "WhenEmpty removes only empty nodes. The others also move pods to fewer or cheaper nodes, and Balanced does "
        "so only when the saving is worth the disruption.",
        "WhenEmptyOrUnderutilized",
    )
    consolidate_after: DurationOrNever = setting(
        "Consolidate after", "How long a node must go without pod changes before it is consolidated, or never.", 0.0
    )
    budgets: tuple[Budget, ...] = rare_setting(
        "Disruption budgets",
        "How many nodes may be consolidated at once. The strictest active budget counts. An empty list sets no limit.",
        (Budget(),),
    )
    expire_after: DurationOrNever = rare_setting(
        "Expire after", "The age at which a node is drained, or never.", 720 * 3600.0
    )
    termination_grace_period: Duration | None = rare_setting(
        "Termination grace period", "After draining this long, a node is terminated even if pods still run on it.", None
    )
    do_not_disrupt: bool = rare_setting("Do not disrupt", "None of the pool's nodes is consolidated.", False)
    do_not_disrupt_nodes: Words = rare_setting(
        "Nodes marked do-not-disrupt", "The nodes that have this annotation themselves. They are not consolidated.", ()
    )
    startup_taints: Words = rare_setting(
        "Start-up taints",
        "Taints that a new node has until its boot time ends. Pods need not tolerate them to get a node.",
        (),
    )
    max_pods: Whole | None = rare_setting(
        "Max pods", "The kubelet's maxPods. Empty means each instance type's own number of pod slots.", None, ge=0
    )
    managed: bool = rare_setting(
        "Is a NodePool",
        "Switch this off for nodes that no NodePool owns. Karpenter counts their room, but never adds or removes one.",
        True,
    )

    def timers(self) -> list[float]:
        waits = (self.consolidate_after, self.termination_grace_period, *(each.duration for each in self.budgets))
        return [wait for wait in waits if isinstance(wait, float)]


def _threshold(text: str) -> str:
    try:
        parse_threshold(text)
    except ValueError:
        raise ValueError(f"{quote(text)} is not a threshold. Write an amount like 500Mi, or 0% to 100%.") from None
    return text


class NodeClassSettings(SystemSettings):
    """What a NodePool has from its node class: its cloud, and how its nodes are set up."""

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


class KarpenterSettings(SystemSettings):
    section = "autoscaler"

    daemonset_overhead: Resources = setting("DaemonSet overhead", "What DaemonSets request on every node.", {})
    system_reserve: bool = rare_setting(
        "System reserve",
        "Subtract what the cloud reserves for the system from the CPU and memory of the catalogue's machines.",
        True,
    )
    batch_idle: Period = rare_setting(
        "Batch idle time", "A batch of pending pods closes after this long without a new one.", 1.0
    )
    batch_max: Period = rare_setting(
        "Longest batch", "A batch of pending pods closes this long after it opened, at the latest.", 10.0
    )
    spot_to_spot: bool = rare_setting(
        "Spot to spot", "Whether a spot node may be replaced by a cheaper spot node.", False
    )
    preference_policy: Annotated[Literal["Respect", "Ignore"], any_case("Respect", "Ignore")] = rare_setting(
        "Preference policy",
        "With Respect, preferred affinity and ScheduleAnyway spread count as required until a pod has nowhere to go.",
        "Respect",
    )
    min_values_policy: Annotated[Literal["Strict", "BestEffort"], any_case("Strict", "BestEffort")] = rare_setting(
        "Min values policy",
        "With BestEffort, a node is bought even if a requirement's min values are not met.",
        "Strict",
    )
    interruption_queue: bool = rare_setting(
        "Interruption queue",
        "Whether Karpenter receives spot interruption notices, and so drains the node at once.",
        True,
    )

    def timers(self) -> list[float]:
        return [self.batch_max]


def _flag_or_duration(value: object) -> bool | float:
    if str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    try:
        return parse_duration(value)
    except ValueError as error:
        raise ValueError(f"{error} Or write true or false.") from None


_FlagOrDuration = Annotated[
    bool | float, PlainValidator(_flag_or_duration, json_schema_input_type=bool | str), SpeltDuration
]


class KarpenterJobSettings(SystemSettings):
    section = "job"
    after = "grace_period"

    do_not_disrupt: _FlagOrDuration = rare_setting(
        "Do not disrupt",
        "With true, a pod's node is not consolidated while the pod runs. A duration protects it for that long after "
        "the pod starts.",
        False,
    )

    def timers(self) -> list[float]:
        return [float(self.do_not_disrupt)]
