"""The settings of Kueue, of its ClusterQueues and cohorts, and of the jobs that it admits."""

from typing import Annotated, Literal, get_args

from ...notation.fields import (
    Duration,
    Listed,
    Name,
    Number,
    Period,
    Priority,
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

DEFAULT_FLAVOR = "default-flavor"
"""The flavor of the quota that a queue states without naming one. It need not be listed."""
OUTSIDE_LIMIT_RANGE = "a container is outside the namespace's LimitRange"
ALL_NAMESPACES = "*"
QUOTA_FIELDS = ("nominal_quota", "borrowing_limit", "lending_limit")
PODS_READY_FIELDS = (
    *("recovery_timeout", "requeue_timestamp", "backoff_base", "backoff_max", "backoff_limit_count", "block_admission"),
)
"""Those that have an effect only with a `pods_ready_timeout`."""

StopPolicy = Literal["None", "Hold", "HoldAndDrain"]
QueueingStrategy = Literal["BestEffortFIFO", "StrictFIFO"]
WithinClusterQueue = Literal["Never", "LowerPriority", "LowerOrNewerEqualPriority"]
ReclaimWithinCohort = Literal["Never", "LowerPriority", "Any"]
BorrowWithinCohort = Literal["Never", "LowerPriority"]
Fungibility = Literal["MayStopSearch", "TryNextFlavor"]
Preference = Literal["BorrowingOverPreemption", "PreemptionOverBorrowing"]
PreemptionStrategy = Literal["LessThanOrEqualToFinalShare", "LessThanInitialShare"]
RequeueTimestamp = Literal["Eviction", "Creation"]
QuotaCheck = Literal["BlockUndeclared", "IgnoreUndeclared"]

_StopPolicy = Annotated[StopPolicy, any_case(*get_args(StopPolicy))]
_Fungibility = Annotated[Fungibility, any_case(*get_args(Fungibility))]
_Strategies = Annotated[tuple[Annotated[PreemptionStrategy, any_case(*get_args(PreemptionStrategy))], ...], Listed]
_Timeout = Annotated[float | Literal["never"], duration_or("never", "For no timeout"), SpeltDuration]

_NOMINAL = "The quota that is the queue's own. A cohort's is shared by its members, on top of theirs."
_BORROWING = "The most that it may use beyond its nominal quota. A resource that is not named has no limit."
_LENDING = "The most of its quota that others may borrow. Of a resource that is not named, they may borrow all."
_STOP = "Hold admits nothing more. HoldAndDrain also evicts what is admitted."


class ResourceFlavor(Section):
    """A kind of node for which queues have quota, such as a GPU model or spot capacity."""

    name: Name = setting("Name", "The name by which queues give quota in this flavor.")
    node_labels: dict[Text, Text] = setting(
        "Node labels", "The labels of its nodes. Admitted pods get them as a node selector.", {}
    )
    node_taints: Words = setting(
        "Node taints", "Only workloads that tolerate these get the flavor. Write each as key=value:Effect.", ()
    )
    tolerations: Words = setting("Tolerations", "The tolerations that admitted pods get.", ())


class FlavorQuota(Section):
    """A queue's quota in one flavor. Flavors that name the same resources form one resource group."""

    name: Name = setting("Flavor", "One of the flavors under admission.")
    nominal_quota: Resources = setting("Nominal quota", _NOMINAL)
    borrowing_limit: Resources = setting("Borrowing limit", _BORROWING, {})
    lending_limit: Resources = setting("Lending limit", _LENDING, {})


class LocalQueue(Section):
    """A namespace's way into a ClusterQueue. Jobs need none to be listed."""

    name: Name = setting("Name", "What the label kueue.x-k8s.io/queue-name says.")
    namespace: Name = setting("Namespace", "The namespace whose jobs use it.", "default")
    stop_policy: _StopPolicy = setting("Stop policy", _STOP, "None")


class KueueSettings(SystemSettings):
    section = "admission"

    flavors: tuple[ResourceFlavor, ...] = setting("Resource flavors", "The kinds of node that quota is given for.", ())
    fair_sharing: bool = setting(
        "Fair sharing", "Share what can be borrowed by the queues' weights, in admission and in preemption.", False
    )
    preemption_strategies: _Strategies = rare_setting(
        "Preemption strategies",
        "With fair sharing: when a borrower may preempt another, in the order in which the rules are tried.",
        get_args(PreemptionStrategy),
    )
    pods_ready_timeout: _Timeout = setting(
        "Wait for pods ready",
        "A workload whose pods are not all ready this long after its admission is evicted. With never, "
        "waitForPodsReady is off.",
        1800.0,
    )
    recovery_timeout: _Timeout | None = rare_setting(
        "Recovery timeout",
        "How long a workload that was ready may lack a ready pod, or never. Empty means the wait for pods ready.",
        None,
    )
    block_admission: bool = rare_setting(
        "Block admission", "Admit nothing while the pods of an admitted workload are not all ready.", False
    )
    requeue_timestamp: Annotated[RequeueTimestamp, any_case(*get_args(RequeueTimestamp))] = rare_setting(
        "Requeue timestamp", "The time by which a workload is ordered after its pods were not ready.", "Eviction"
    )
    backoff_base: Duration = rare_setting(
        "First requeue backoff", "The wait after the first timeout. It doubles with each further one.", 60.0
    )
    backoff_max: Period = rare_setting("Longest requeue backoff", "The backoff doubles up to this.", 3600.0)
    backoff_limit_count: Whole | None = rare_setting(
        "Requeue limit", "After this many requeues, a timeout deactivates the workload. Empty means never.", None, ge=0
    )
    quota_check: Annotated[QuotaCheck, any_case(*get_args(QuotaCheck))] = rare_setting(
        "Resources without quota",
        "With BlockUndeclared, a workload that requests a resource for which its queue has no quota is never admitted. "
        "With IgnoreUndeclared, that request is not counted.",
        "BlockUndeclared",
    )
    excluded_resources: Words = rare_setting(
        "Excluded resources", "Requests for resources whose names start with one of these are not counted.", ()
    )

    def timers(self) -> list[float]:
        timeouts = [each for each in (self.pods_ready_timeout, self.recovery_timeout) if isinstance(each, float)]
        return [*timeouts, self.backoff_max] if getattr(self, "kind", "") == "kueue" else []


class KueueQueueSettings(SystemSettings):
    """A listed queue with none below it is a ClusterQueue. Any other is a cohort; the root only if it says so."""

    section = "queue"

    nominal_quota: Resources = setting("Nominal quota", f"{_NOMINAL} For several flavors, use flavors instead.", {})
    borrowing_limit: Resources = setting("Borrowing limit", _BORROWING, {})
    lending_limit: Resources = setting("Lending limit", _LENDING, {})
    flavors: tuple[FlavorQuota, ...] = setting(
        "Quota by flavor", "Its quota in each flavor, in the order in which they are tried.", ()
    )
    queueing_strategy: Annotated[QueueingStrategy, any_case(*get_args(QueueingStrategy))] = setting(
        "Queueing strategy",
        "With StrictFIFO, a workload that cannot be admitted blocks those behind it.",
        "BestEffortFIFO",
    )
    within_cluster_queue: Annotated[WithinClusterQueue, any_case(*get_args(WithinClusterQueue))] = setting(
        "Preempt within the queue", "Which of the queue's own workloads a waiting one may preempt.", "Never"
    )
    reclaim_within_cohort: Annotated[ReclaimWithinCohort, any_case(*get_args(ReclaimWithinCohort))] = setting(
        "Reclaim within the cohort", "Which workloads of queues that borrow a waiting one may preempt.", "Never"
    )
    borrow_within_cohort: Annotated[BorrowWithinCohort, any_case(*get_args(BorrowWithinCohort))] = rare_setting(
        "Preempt while borrowing",
        "Whether a workload that has to borrow may preempt in other queues. Fair sharing ignores this.",
        "Never",
    )
    max_priority_threshold: Priority | None = rare_setting(
        "Max priority threshold", "The highest priority that a workload may preempt while borrowing.", None
    )
    when_can_borrow: _Fungibility = rare_setting(
        "When it can borrow", "Whether to look at further flavors when one fits by borrowing.", "MayStopSearch"
    )
    when_can_preempt: _Fungibility = rare_setting(
        "When it can preempt", "Whether to look at further flavors when one fits by preempting.", "TryNextFlavor"
    )
    flavor_preference: Annotated[Preference, any_case(*get_args(Preference))] | None = rare_setting(
        "Flavor preference",
        "What to choose when every flavor needs borrowing or preemption. Empty means borrowing.",
        None,
    )
    weight: Number = rare_setting(
        "Fair sharing weight", "With twice the weight, it may borrow twice as much for the same share.", 1.0, ge=0
    )
    stop_policy: _StopPolicy = rare_setting("Stop policy", _STOP, "None")
    namespaces: Words = rare_setting(
        "Namespaces", "The namespaces whose workloads it admits, or * for all. Empty means none.", (ALL_NAMESPACES,)
    )
    local_queues: tuple[LocalQueue, ...] = rare_setting("LocalQueues", "The LocalQueues that point to it.", ())
    object_name: Name | None = rare_setting(
        "Name in Kubernetes", "The ClusterQueue's or Cohort's name. Empty means the last part of the path.", None
    )
    is_cohort: bool = rare_setting(
        "Is a cohort", "Makes a cohort of the root, or of a queue with none below it.", False
    )
    missing: bool = rare_setting(
        "Does not exist", "LocalQueues point to this ClusterQueue, but there is none, so their workloads wait.", False
    )


class KueueQueueChange(SystemSettings):
    section = "set_queue"

    nominal_quota: Resources | None = setting("Nominal quota", "The queue's new nominal quota.", None)
    borrowing_limit: Resources | None = setting("Borrowing limit", "Its new borrowing limit; {} removes it.", None)
    lending_limit: Resources | None = setting("Lending limit", "Its new lending limit; {} removes it.", None)
    flavors: tuple[FlavorQuota, ...] | None = setting("Quota by flavor", "These replace all of its flavors.", None)
    weight: Number | None = rare_setting("Fair sharing weight", "Its new weight.", None, ge=0)
    stop_policy: _StopPolicy | None = setting("Stop policy", _STOP, None)
    local_queues: tuple[LocalQueue, ...] | None = rare_setting(
        "LocalQueues", "These replace all of its LocalQueues.", None
    )


class KueueJobSettings(SystemSettings):
    section = "job"
    after = "priority"
    facts = (
        "workload_priority",
        "local_queue",
        "pod_by_pod",
        "elastic",
        "counted_requests",
        "admitted_flavors",
        "created_ago",
        "admitted_ago",
    )

    workload_priority: Priority | None = setting(
        "Workload priority",
        "The value of its WorkloadPriorityClass, which Kueue reads and the scheduler does not. Empty means the "
        "priority.",
        None,
    )
    local_queue: Name | None = rare_setting(
        "LocalQueue",
        "Its LocalQueue. If its queue lists none of this name in the job's namespace, the job waits. Empty means the "
        "first that is listed for the namespace, if any is.",
        None,
    )
    bypasses_kueue: bool = rare_setting(
        "Bypasses Kueue",
        "Its pods go straight to the scheduler and use no quota. So do those of a DaemonSet, and of a job that names "
        "no queue while there is no ClusterQueue root.default.",
        False,
    )
    pod_by_pod: bool = rare_setting(
        "Admitted pod by pod", "Each pod is a workload of its own, as a Deployment's always is.", False
    )
    elastic: bool = rare_setting(
        "Elastic",
        "When it grows, the pods that it has run on while the new ones wait for quota. Any other workload is stopped "
        "and queued again when its size changes.",
        False,
    )
    counted_requests: Resources = rare_setting(
        "Requests that Kueue counts",
        "Give the template's here if an operator adds containers that Kueue does not see. Empty means the requests.",
        {},
    )
    inadmissible: Text | None = rare_setting(
        "Never admitted because", "A reason that keeps it out of its queue, such as a missing priority class.", None
    )
    breaks_limit_range: bool = rare_setting(
        "Breaks a LimitRange", "It is queued but never admitted, so at the head it blocks a StrictFIFO queue.", False
    )
    admitted_flavors: dict[Name, Name] = rare_setting(
        "Admitted in flavors",
        "For a workload that is already admitted at 0s, as in a dump: the flavor of each resource. One with running "
        "pods is admitted even without this, in the flavors that match their nodes.",
        {},
    )
    created_ago: Duration = rare_setting(
        "Age at the start", "For a job that is there at 0s: how long before that its workload was created.", 0.0
    )
    admitted_ago: Duration = rare_setting(
        "Admitted before the start", "For a workload that is already admitted: how long before 0s that was.", 0.0
    )
