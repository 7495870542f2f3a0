"""A pod or a template of pods, how a system reads its own marks on one, and what the readers of manifests share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...formats import Data, Found, Reader, Value
from ...registry import Part
from ...scenario.model.pods import DEFAULT_NAMESPACE
from .objects import Identity, controller_of, name_of, namespace_of, of_one_kind

NAMESPACE_NAME = "kubernetes.io/metadata.name"
JOB_SET_ROLE, REPLICA_TYPE = "jobset.sigs.k8s.io/replicatedjob-name", "training.kubeflow.org/replica-type"
ROLE_LABELS = ("spark-role", JOB_SET_ROLE, REPLICA_TYPE, "training.kubeflow.org/job-role")
"""By these an operator tells the pods of one workload apart."""


@dataclass(frozen=True)
class Pod:
    """A pod, or a template of pods."""

    name: str
    owner: Value
    """The object in the file: the Pod itself, or what makes it."""
    metadata: Sequence[Value]
    """Each place that its labels and annotations come from. The first that has a key counts."""
    spec: Value
    added_labels: Mapping[str, str] = field(default_factory=dict)
    """Those that the controller gives the pods of a template."""

    def label(self, key: str) -> Value:
        return self._first("labels", key)

    def annotation(self, key: str) -> Value:
        return self._first("annotations", key)

    def _first(self, section: str, key: str) -> Value:
        values = [each[section][key] for each in self.metadata]
        return next(filter(None, values), values[0])

    @cached_property
    def labels(self) -> dict[str, str]:
        own = {key: value for each in reversed(self.metadata) for key, value in each["labels"].texts().items()}
        return own | {key: value for key, value in self.added_labels.items() if key not in own}

    @cached_property
    def namespace(self) -> str:
        return namespace_of(self.owner)

    @cached_property
    def made_by(self) -> str:
        """The kind of its direct controller, such as ReplicaSet or SparkApplication. Empty for a bare Pod."""
        kind = self.owner["kind"].text()
        if kind == "Pod":
            return controller.kind if (controller := controller_of(self.owner)) else ""
        return {"Deployment": "ReplicaSet", "CronJob": "Job"}.get(kind, kind)

    @property
    def created(self) -> str:
        """A timestamp, which sorts as text. Empty for a pod that has yet to be created."""
        return self.owner["metadata"]["creationTimestamp"].text()


class PodReader(Part):
    module = "reading"

    from_other_objects: tuple[str, ...] = ()
    """The settings of a job that, under this admission, its own manifest cannot give without the system's objects."""
    workloads: tuple[Reader, ...] = ()
    """The readers that give the jobs of the system's own kinds of workload, when an export reads one again."""

    def job_fields(self, pod: Pod, found: Found) -> Data:
        """The job's settings that the system's labels and annotations give."""
        return {}

    def role(self, pod: Pod) -> str:
        """For a listed pod: what sets it apart among its owner's pods, which goes into the name of its job."""
        return ""

    def read_later(self, pod: Pod) -> object:
        """What else the system will read from `Manifests.pods`. Pods that differ in it never become one job."""
        return None

    def keeps(self, pod: Pod, found: Found) -> bool:
        """For a listed pod: whether the reader of its owner will count it, so that it is no job of its own."""
        return False

    def why_left_out(self, pod: Pod, found: Found) -> str:
        """For a listed pod that the system itself makes, and so the simulation too: a sentence for the report."""
        return ""


@dataclass(frozen=True, slots=True)
class DumpedPod:
    """What a dump says of one pod, to be compared with the simulation."""

    name: str
    job: str
    node: str
    """Empty if it is pending."""
    message: str
    """Why Kubernetes has not placed it, or has not started it."""
    is_terminating: bool = False
    has_preempted: bool = False


@dataclass
class Manifests:
    """What the readers of Kubernetes objects keep during one import."""

    objects: dict[Identity, Value] = field(default_factory=dict)
    """Every object that will be read."""
    priority_classes: dict[str, Value] = field(default_factory=dict)
    """The global default, if there is one, is under the empty name too."""
    runtime_classes: dict[str, Value] = field(default_factory=dict)
    limit_ranges: dict[str, list[Value]] = field(default_factory=dict)
    """By namespace: the entries that are for containers."""
    outside_limit_range: dict[str, str] = field(default_factory=dict)
    """By the name of a job: why its pods would be refused. An admission takes out those that it holds for that."""
    service_selectors: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    """By namespace."""
    scheduler_names: set[str] = field(default_factory=set)
    """The further values of schedulerName that the files' scheduler answers to."""
    pods: dict[str, Pod] = field(default_factory=dict)
    """By the name of a job: its template, or its oldest pod."""
    finished: set[Identity] = field(default_factory=set)
    """Workloads that have ended, and may have left pods running."""
    with_listed_pods: set[Identity] = field(default_factory=set)
    """The workloads whose pods are among the files. Those pods count, and not their templates."""
    dumped_pods: list[DumpedPod] = field(default_factory=list)
    namespace_of_name: dict[str, str] = field(default_factory=dict)

    @cached_property
    def namespaces(self) -> dict[str, dict[str, str]]:
        """The labels of each namespace that any object names."""
        labels = {name_of(each): each["metadata"]["labels"].texts() for each in of_one_kind("Namespace", self.objects)}
        names = dict.fromkeys([*labels, *(key.namespace for key in self.objects)])
        return {name: labels.get(name, {}) | {NAMESPACE_NAME: name} for name in names}


def job_name(namespace: str, name: str, found: Found) -> str:
    """Where workloads in several namespaces have one name, the later ones are called NAMESPACE/NAME."""
    taken = found.shared(Manifests).namespace_of_name
    if not taken and found.opened:
        taken |= {job.name: job.namespace for job in found.opened.jobs if job.namespace != DEFAULT_NAMESPACE}
    return name if taken.setdefault(name, namespace) == namespace else f"{namespace}/{name}"


def application_of(document: Value, name: str) -> str:
    """Objects in two namespaces can have one name."""
    return f"{document['metadata']['namespace'].text()}/{name}".removeprefix("/")


def as_metadata(labels: Value) -> Value:
    """Operators pass their objects' labels on to the pods, but not their annotations."""
    return Value({"labels": labels.value}, labels.source, labels.location[:-1])


def priority_class(pod: Pod, found: Found) -> Value:
    """An empty value if it is not among the files."""
    name = pod.spec["priorityClassName"].text()
    return found.shared(Manifests).priority_classes.get(name) or Value(None, pod.spec.source)


def runtime_class(pod: Pod, found: Found) -> Value:
    """An empty value if it is not among the files."""
    name = pod.spec["runtimeClassName"].text()
    return found.shared(Manifests).runtime_classes.get(name) or Value(None, pod.spec.source)
