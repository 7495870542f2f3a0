"""What a job can say when its asks are Kubernetes pods: their controller, their labels and where they may run."""

from functools import partial
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator

from ...notation.fields import Duration, Name, Resources, Section, Text, Whole, Words, any_case, rare_setting, setting
from ...notation.host_ports import check_host_ports
from ...notation.label_selectors import format_selector, parse_selector
from ...notation.limits import MAX_ASKS, MAX_NODES
from ...registry import Feature

DEFAULT_NAMESPACE = "default"
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
NODE_NAME = "metadata.name"
"""In node affinity, the key that stands for the node's name, as in `matchFields`."""
DAEMON_SET_TOLERATIONS = (
    *(f"node.kubernetes.io/{key}:NoExecute" for key in ("not-ready", "unreachable")),
    *(f"node.kubernetes.io/{key}-pressure:NoSchedule" for key in ("disk", "memory", "pid")),
    "node.kubernetes.io/unschedulable:NoSchedule",
)
"""Kubernetes adds these to every DaemonSet's pods."""

Controller = Literal["Deployment", "StatefulSet", "Job", "DaemonSet"]
FailureAction = Literal["Count", "Ignore", "FailJob"]
PodManagement = Literal["OrderedReady", "Parallel"]
WhenUnsatisfiable = Literal["DoNotSchedule", "ScheduleAnyway"]
InclusionPolicy = Annotated[Literal["Honor", "Ignore"], any_case("Honor", "Ignore")]
SelectorText = Annotated[Text, AfterValidator(lambda text: format_selector(parse_selector(text)))]

pod_setting = partial(rare_setting, only=(Feature.PODS,))

RULE_LISTS = ("node_affinity", "topology_spread", "pod_affinity", "pod_anti_affinity")
CONTROLLER_SETTINGS = {
    **dict.fromkeys(("completions", "backoff_limit", "pod_failure_policy", "suspend"), "Job"),
    "pod_management_policy": "StatefulSet",
}
"""The settings that only one controller reads, each with that controller."""

_WEIGHT = "A weight from 1 to 100 makes this a preference. Empty means required."
_PODS = "The labels of the pods that count, such as app=web, or * for all pods. Empty means this job's own pods."
_TOPOLOGY_KEY = f"Nodes with the same value of this label form one domain, such as {ZONE} or {HOSTNAME}."


class NodeAffinityTerm(Section):
    """A node must match one of a job's required terms. Each preferred term that it matches adds to its score."""

    selector: SelectorText = setting("Node labels", "What the node's labels must match, such as zone in (a,b), !spot.")
    weight: Whole | None = setting("Weight", _WEIGHT, None, ge=1, le=100)


class PodAffinityTerm(Section):
    """Keeps a job's pods in the same domain as other pods or, as anti-affinity, out of it."""

    topology_key: Name = setting("Topology key", _TOPOLOGY_KEY, HOSTNAME)
    selector: SelectorText | None = setting("Pod selector", _PODS, None)
    namespaces: Words = setting(
        "Namespaces", "Where those pods are, or * for all namespaces. Empty means this job's namespace.", ()
    )
    weight: Whole | None = setting("Weight", _WEIGHT, None, ge=1, le=100)


class SpreadConstraint(Section):
    """A topology spread constraint, which keeps the numbers of pods in the domains close to each other."""

    topology_key: Name = setting("Topology key", _TOPOLOGY_KEY, ZONE)
    max_skew: Whole = setting(
        "Max skew", "How many more pods a domain may have than the emptiest.", 1, ge=1, le=MAX_ASKS
    )
    when_unsatisfiable: Annotated[WhenUnsatisfiable, any_case(*get_args(WhenUnsatisfiable))] = setting(
        "When unsatisfiable", "With DoNotSchedule the pod waits. ScheduleAnyway is only a preference.", "DoNotSchedule"
    )
    selector: SelectorText | None = setting("Pod selector", _PODS, None)
    min_domains: Whole | None = rare_setting(
        "Min domains", "With fewer domains than this, the emptiest counts as having no pods.", None, ge=1, le=MAX_NODES
    )
    node_affinity_policy: InclusionPolicy = rare_setting(
        "Node affinity policy", "With Honor, only nodes that match the pod's selector and affinity count.", "Honor"
    )
    node_taints_policy: InclusionPolicy = rare_setting(
        "Node taints policy", "With Honor, only nodes whose taints the pod tolerates count.", "Ignore"
    )


class PodSettings(Section):
    namespace: Name = pod_setting("Namespace", "The namespace of the job's pods.", DEFAULT_NAMESPACE)
    labels: dict[Text, Text] = pod_setting(
        "Pod labels", "The pods' labels, which spread constraints, pod affinity and disruption budgets select.", {}
    )
    limits: Resources = pod_setting(
        "Limits of a pod", "Each pod's limits. Resource quotas read them, and a Ray pod offers them to Ray.", {}
    )
    controller: Annotated[Controller, any_case(*get_args(Controller))] | None = pod_setting(
        "Controller",
        "The kind of workload that creates and replaces the pods. A DaemonSet has one on each node that it selects. "
        "Empty means that all pods are created at once, and that a lost pod is replaced once it has gone.",
        None,
    )
    completions: Whole | None = pod_setting(
        "Completions",
        "For a Job: how many pods must succeed. The job's count is its parallelism. Empty means the count.",
        None,
        ge=0,
        le=MAX_ASKS,
    )
    backoff_limit: Whole = pod_setting(
        "Backoff limit", "For a Job: it fails once more pods than this have failed or been preempted.", 6, ge=0
    )
    pod_failure_policy: Annotated[FailureAction, any_case(*get_args(FailureAction))] | None = pod_setting(
        "Pod failure policy",
        "For a Job that has one: what it does about a pod that is preempted or evicted. The pod then fails only once "
        "it has gone. Ignore spares the backoff limit, but not the delay.",
        None,
    )
    suspend: bool = pod_setting("Suspended", "For a Job: it creates no pods until a resume action.", False)
    pod_management_policy: Annotated[PodManagement, any_case(*get_args(PodManagement))] = pod_setting(
        "Pod management policy",
        "For a StatefulSet: with OrderedReady, a pod is created only once all those before it are ready.",
        "OrderedReady",
    )
    startup_time: Duration = pod_setting(
        "Start-up time", "How long a pod holds its resources before it starts work, as when it pulls its image.", 0.0
    )
    node_affinity: tuple[NodeAffinityTerm, ...] = pod_setting(
        "Node affinity", "Which nodes the pods require or prefer.", ()
    )
    topology_spread: tuple[SpreadConstraint, ...] = pod_setting(
        "Topology spread constraints", "How evenly the pods must be spread over zones, nodes or other domains.", ()
    )
    pod_affinity: tuple[PodAffinityTerm, ...] = pod_setting("Pod affinity", "Which pods these must run beside.", ())
    pod_anti_affinity: tuple[PodAffinityTerm, ...] = pod_setting(
        "Pod anti-affinity", "Which pods these must stay away from.", ()
    )
    default_spread_selector: SelectorText | None = rare_setting(
        "Default spreading counts",
        "The labels of the pods that the scheduler's default spreading keeps apart, such as those that a Service "
        "selects. Empty means the job's own pods if it is a Deployment or StatefulSet, and otherwise none.",
        None,
        only=(Feature.NODE_SCORES,),
    )
    scored_requests: Resources = rare_setting(
        "Requests for scoring",
        "When it scores nodes, the scheduler counts 100m of cpu and 200Mi of memory for each container that requests "
        "none. Give the pod's sums here if it has several containers. Empty means that it has one.",
        {},
        only=(Feature.NODE_SCORES,),
    )
    unstated_requests: Words = rare_setting(
        "Requests that a container omits",
        "cpu or memory, if one of the pod's containers requests none, as a sidecar often does. A resource quota that "
        "limits it then refuses the pod, whatever the other containers request.",
        (),
        only=(Feature.PODS,),
    )
    host_ports: Annotated[Words, AfterValidator(check_host_ports)] = pod_setting(
        "Host ports", "The ports that each pod takes on its node, such as 8080, 53/UDP or 10.0.0.1:443.", ()
    )
    scheduling_gates: Words = pod_setting(
        "Scheduling gates", "The scheduler never tries a pod that has one of these. Nothing here removes them.", ()
    )
    other_scheduler: Name | None = pod_setting(
        "Another scheduler", "The schedulerName of a scheduler that is not there, so the pods stay pending.", None
    )
    node_name: Name | None = pod_setting("Node name", "The pods bypass the scheduler and go to this node.", None)
    running_on: dict[Name, Whole] = pod_setting(
        "Running on", "How many of the pods are already on each named node at 0s, as in a dump of a cluster.", {}
    )
    stuck: Text | None = pod_setting(
        "Stuck because",
        "A reason such as ImagePullBackOff. The pods then hold their resources on a node, but never run.",
        None,
    )

    def uses(self, setting: str) -> bool:
        """Whether the job's controller takes any notice of that setting."""
        if setting == "count":
            return self.controller != "DaemonSet"
        return CONTROLLER_SETTINGS.get(setting, self.controller) == self.controller
