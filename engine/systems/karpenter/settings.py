"""Karpenter's settings: those of a NodePool, and those of the controller."""

from typing import Annotated, Literal, get_args

from pydantic import PlainValidator

from ...notation.durations import format_duration, parse_duration
from ...notation.fields import (
    Duration,
    Listed,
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
    setting,
    spelt,
)
from ...registry import SystemSettings

KARPENTER = ("autoscaler:karpenter",)

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]
ConsolidationPolicy = Literal["WhenEmptyOrUnderutilized", "WhenEmpty", "Balanced"]
DisruptionReason = Literal["Empty", "Underutilized", "Drifted"]

NODES = "nodes"
"""In a pool's limits, the number of its nodes."""
REGISTRATION_SECONDS = 900.0
"""How long a node has to join."""

DurationOrNever = Annotated[float | Literal["never"], duration_or("never", "To switch it off"), SpeltDuration]


class Requirement(Section):
    """A test on a node's labels that an instance type must pass."""

    key: Text = setting("Label", "Such as karpenter.k8s.aws/instance-family or karpenter.sh/capacity-type.")
    operator: Annotated[Operator, any_case(*get_args(Operator))] = setting("Test", "How it is tested.", "In")
    values: Words = setting("Values", "The values to compare with.", ())
    min_values: Whole | None = setting(
        "Min values",
        "A launch must leave the cloud this many values of the label to choose from.",
        None,
        rare=True,
        ge=1,
        le=50,
    )


class Budget(Section):
    """A limit on how many of a pool's nodes consolidation may take at once."""

    nodes: Text = setting("Nodes", "A count, or a percentage of the pool, rounded up. 0 blocks consolidation.", "10%")
    reasons: Annotated[tuple[Annotated[DisruptionReason, any_case(*get_args(DisruptionReason))], ...], Listed] = (
        setting("Reasons", "The removals that it limits. Empty: all.", ())
    )
    schedule: Text | None = setting(
        "Schedule", "Cron, for when it starts to apply. 0s is midnight on Monday 1 January. Empty: always.", None
    )
    duration: Period | None = setting("Duration", "How long it applies after each start.", None)


class NodePoolSettings(SystemSettings):
    section = "pool"

    requirements: tuple[Requirement, ...] = setting(
        "Requirements",
        "Which instance types it may buy. With none on karpenter.sh/capacity-type, spot is allowed.",
        (),
        only=KARPENTER,
    )
    weight: Whole | None = setting(
        "Weight", "The pool of highest weight that can hold a pod is used.", None, only=KARPENTER, ge=1, le=100
    )
    limits: Resources = setting(
        "Limits",
        "The most capacity that its nodes may add up to, whatever is asked of them. nodes limits their number.",
        {},
        only=KARPENTER,
    )
    consolidation_policy: Annotated[ConsolidationPolicy, any_case(*get_args(ConsolidationPolicy))] = setting(
        "Consolidation",
        "WhenEmpty removes only empty nodes. The others also move pods to fewer or cheaper nodes; Balanced only when "
        "the saving is worth the disruption.",
        "WhenEmptyOrUnderutilized",
        only=KARPENTER,
    )
    consolidate_after: DurationOrNever = setting(
        "Consolidate after", "How long no pod must have come to or left a node, or never.", 0.0, only=KARPENTER
    )
    budgets: tuple[Budget, ...] = setting(
        "Disruption budgets", "The smallest one that applies counts. Empty: 10%.", (), only=KARPENTER, rare=True
    )
    expire_after: DurationOrNever = setting(
        "Expire after", "A node of this age is drained, or never.", 720 * 3600.0, only=KARPENTER, rare=True
    )
    termination_grace_period: Duration | None = setting(
        "Longest drain", "After this, a draining node goes whatever still runs on it.", None, only=KARPENTER, rare=True
    )
    do_not_disrupt: bool = setting(
        "Do not disrupt", "Shields all its nodes from consolidation.", False, only=KARPENTER, rare=True
    )

    def timers(self) -> list[float]:
        waits = (self.consolidate_after, self.termination_grace_period, *(each.duration for each in self.budgets))
        return [wait for wait in waits if isinstance(wait, float)]


class KarpenterSettings(SystemSettings):
    section = "autoscaler"

    spot_discount: Number = setting(
        "Spot discount",
        "The share of the on-demand price that spot saves. The catalogue has no spot prices, so this is your estimate.",
        0.6,
        only=KARPENTER,
        ge=0,
        le=1,
    )
    daemonset_overhead: Resources = setting(
        "DaemonSet overhead", "What DaemonSets ask for on every node.", {}, only=KARPENTER
    )
    system_reserve: bool = setting(
        "System reserve",
        "Take AWS's reserve for the system off the CPU and memory of catalogue machines.",
        True,
        only=KARPENTER,
        rare=True,
    )
    batch_idle: Period = setting(
        "Batch idle time",
        "A batch of pending pods closes after this long without a new one.",
        1.0,
        only=KARPENTER,
        rare=True,
    )
    batch_max: Period = setting(
        "Longest batch", "A batch closes this long after it opened.", 10.0, only=KARPENTER, rare=True
    )
    spot_to_spot: bool = setting(
        "Spot to spot", "Whether a spot node may be replaced by a cheaper spot node.", False, only=KARPENTER, rare=True
    )
    interruption_queue: bool = setting(
        "Interruption queue",
        "Whether Karpenter hears a spot interruption's notice, and drains the node at once.",
        True,
        only=KARPENTER,
        rare=True,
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


def _spell_flag_or_duration(value: bool | float) -> bool | str:
    return value if isinstance(value, bool) else format_duration(value)


class KarpenterJobSettings(SystemSettings):
    section = "job"
    after = "grace_period"

    do_not_disrupt: Annotated[
        bool | float,
        PlainValidator(_flag_or_duration, json_schema_input_type=bool | str),
        spelt(_spell_flag_or_duration),
    ] = setting(
        "Do not disrupt",
        "true shields its node from consolidation while it runs; a duration does so for that long from its start.",
        False,
        only=KARPENTER,
        rare=True,
    )

    def timers(self) -> list[float]:
        return [float(self.do_not_disrupt)]
