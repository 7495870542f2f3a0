"""What is watched, and how a system adds to it. It subclasses `Watching` in the `watching` module of its folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from ...formats import Value
from ...importing.node_groups import GROUP_LABELS, OLD_INSTANCE_TYPE, SPOT_LABELS
from ...kubernetes.manifests.objects import SPARK_APPLICATION, Identity
from ...kubernetes.manifests.pods import ROLE_LABELS, Pod
from ...machines.aws import INSTANCE_TYPE
from ...machines.instance_type import ARCH, OS
from ...registry import Part, parts
from ...scenario.model.pods import HOSTNAME, ZONE
from ..entries import Document
from . import kubernetes_shapes as shapes
from .shapes import Shape

_KUBERNETES_GROUPS = ("", "apps", "batch", "policy", "scheduling.k8s.io", "node.k8s.io")


@dataclass(frozen=True, eq=False)
class Watched:
    kind: str
    resource: str
    """As kubectl spells it in full, such as jobs.batch."""
    fields: Mapping[str, Shape]
    """What to keep beside the metadata."""
    is_namespaced: bool = True
    name: str = ""
    """Only the objects of this name are read, in whichever namespace they are."""
    sets_queues: bool = False
    """Whether it decides which queues there are, or which of them a pod goes to."""
    prepare: Callable[[Document], Document] | None = None
    """For what has to be unpacked before it can be trimmed."""

    @property
    def plural(self) -> str:
        return self.resource.partition(".")[0]

    @property
    def group(self) -> str:
        return self.resource.partition(".")[2]

    @property
    def is_custom(self) -> bool:
        return self.group not in _KUBERNETES_GROUPS

    @property
    def title(self) -> str:
        return f"{self.resource}/{self.name}" if self.name else self.resource

    def covers(self, key: str) -> bool:
        return key.startswith(f"{self.kind}/") and (not self.name or key.endswith(f"/{self.name}"))


class Verdict(NamedTuple):
    """What a system says of a whole workload, in an object of its own."""

    owners: tuple[str, ...]
    """The UIDs of the objects that it is about: pods, or what makes them."""
    message: str
    """Why it waits. Empty if it does not."""
    is_preempted: bool = False
    preemptor: str = ""
    """The UID of the object for which it is preempted."""
    is_deactivated: bool = False


class Held(NamedTuple):
    """The pods that a workload wants, and may not create yet."""

    owner: str
    """Its UID."""
    pods: tuple[tuple[Value, int], ...]
    """Each Pod or Job that says what they are like, with their number. Empty once it wants no more."""


class WholeWorkload(NamedTuple):
    """What an admission's object says of work whose own controller a backtest cannot replay."""

    uid: str
    owner: Identity
    """The object that its pods or Jobs belong to."""
    is_finished: bool
    marks: Mapping[str, str]
    """The labels that would send a Job to its queue."""
    sizes: Mapping[str, int]
    """The number of its pods, by role."""
    later_roles: tuple[str, ...] = ()
    """Those of its pods that its controller makes only once the others are ready. They do not wait for admission."""


class Watching(Part):
    module = "watching"

    kinds: tuple[Watched, ...] = ()
    labels: tuple[str, ...] = ()
    """The labels that it reads. Others are kept only if a selector looks at them."""
    annotations: Mapping[str, Shape] = {}
    queue_keys: tuple[str, ...] = ()
    """Those of its labels and annotations by which a pod, or its owner, names a queue."""
    domains: tuple[str, ...] = ()
    """Its keys are under these domains, and are not anonymised."""
    facts: tuple[str, ...] = ()
    """How the keys of labels begin whose values describe a machine, and are not anonymised."""
    words: str = ""
    """The words in names and values to which it gives a meaning, and those of its messages. They stay as well."""
    draining_taints: tuple[str, ...] = ()
    """The keys of the taints that it puts on a node which it is about to remove."""
    blind_spot: str = ""
    """What a recording cannot show of a cluster that runs it."""
    chart_note: str = ""
    """How the charts of such a cluster differ from a simulation's. Unlike a blind spot, it bears on no figure."""
    unseen_work: str = ""
    """Set if a recording lacks the work that drives its objects. A backtest then replays their pods, and says this."""
    admits: bool = False
    """Whether it suspends and resumes the workloads that name one of its queues."""

    def queue_marks(self, metadata: Value) -> dict[str, str]:
        """The labels that would send a Job to the queue of the object with this metadata."""
        marks = {key: (metadata["labels"][key] or metadata["annotations"][key]).text() for key in self.queue_keys}
        return {key: text for key, text in marks.items() if text}

    def is_placeholder(self, pod: Pod) -> bool:
        return False

    def held(self, document: Value) -> Held | None:
        """Is given each object but pods and nodes. With `None`, those held so far go on waiting."""
        return None

    def verdict(self, document: Value) -> Verdict | None:
        """Is given the same objects."""
        return None

    def whole_workload(self, document: Value) -> WholeWorkload | None:
        """Is given the same objects. `None` also for one that a later one has replaced."""
        return None

    def owned_pod_fields(self, owner_kind: str) -> dict[str, str]:
        """A backtest imports an operator's pods as bare ones. These settings of their jobs make up for that."""
        return {}

    def launched_node(self, document: Value) -> str | None:
        """For an object by which it asks the cloud for a node: that node's name, which is empty until it registers."""
        return None

    def to_import(self, documents: list[Document]) -> list[Document]:
        """Leaves out those of its own objects that only tell what happened, or that others override."""
        return documents


_MACHINE_LABELS = (INSTANCE_TYPE, OLD_INSTANCE_TYPE, ARCH, OS, ZONE, "topology.kubernetes.io/region", *SPOT_LABELS)

PODS = Watched("Pod", "pods", shapes.POD)
NODES = Watched("Node", "nodes", shapes.NODE, is_namespaced=False)
NAMESPACES = Watched("Namespace", "namespaces", {}, is_namespaced=False, sets_queues=True)


class _Kubernetes(Watching):
    kinds = (
        *(PODS, NODES, NAMESPACES),
        Watched("Service", "services", shapes.SERVICE),
        Watched("ResourceQuota", "resourcequotas", shapes.QUOTA),
        Watched("LimitRange", "limitranges", shapes.LIMIT_RANGE),
        *(
            Watched(kind, f"{kind.lower()}s.apps", shapes.WORKLOAD)
            for kind in ("Deployment", "StatefulSet", "DaemonSet")
        ),
        Watched("Job", "jobs.batch", shapes.JOB),
        Watched("PodDisruptionBudget", "poddisruptionbudgets.policy", shapes.BUDGET),
        Watched("PriorityClass", "priorityclasses.scheduling.k8s.io", shapes.PRIORITY_CLASS, is_namespaced=False),
        Watched("RuntimeClass", "runtimeclasses.node.k8s.io", shapes.RUNTIME_CLASS, is_namespaced=False),
    )
    labels = (
        *(HOSTNAME, *_MACHINE_LABELS, *GROUP_LABELS),
        *("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"),
        *("pod-template-hash", "controller-revision-hash", *ROLE_LABELS, SPARK_APPLICATION),
    )
    facts = (*_MACHINE_LABELS, "beta.kubernetes.io/", "nvidia.com/gpu.", "cloud.google.com/gke-accelerator")
    words = "disruptiontarget job name controller uid launcher chief ps"

    def held(self, document: Value) -> Held | None:
        if document["kind"].text() != "Job":
            return None
        spec, status, uid = document["spec"], document["status"], document["metadata"]["uid"].text()
        if any(each["status"].flag() for each in status["conditions"]):
            return Held(uid, ())
        at_once = spec["parallelism"].integer(1)
        left = spec["completions"].integer(at_once) - status["succeeded"].integer()
        return Held(uid, ((document, min(at_once, left)),)) if spec["suspend"].flag() else None


@cache
def watchings() -> tuple[Watching, ...]:
    return _Kubernetes(), *parts(Watching)


@cache
def watched_kinds() -> tuple[Watched, ...]:
    return tuple(kind for each in watchings() for kind in each.kinds)


def cluster_role() -> dict[str, Any]:
    """The least that lets a watch see everything."""
    resources: dict[tuple[str, str], list[str]] = {}
    for each in watched_kinds():
        resources.setdefault((each.group, each.plural if each.name else ""), []).append(each.name or each.plural)
    rules = [
        {"apiGroups": [group], **({"resources": [plural], "resourceNames": names} if plural else {"resources": names})}
        for (group, plural), names in resources.items()
    ]
    return {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": "scalescope-watch"},
        "rules": [rule | {"verbs": ["list", "watch"]} for rule in rules],
    }
