"""From a pod's metadata and spec to a job, and how a system reads its own labels and annotations on a pod."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...formats import Data, Found, Value
from ...registry import Part, parts

_BUILT_IN_CLASSES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_DEFAULT_GRACE_SECONDS = 30.0
_TOLERATED_BY_EVERY_POD = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_NOT_MODELLED = {
    "topologySpreadConstraints": "Topology spread constraints are not modelled.",
    "resourceClaims": "Devices that pods ask for through resource claims are not modelled.",
    "schedulingGates": "Scheduling gates are not modelled.",
}


@dataclass(frozen=True)
class Pod:
    """A pod, or a template of pods."""

    name: str
    owner: Value
    """The object in the file: the Pod itself, or what makes it."""
    metadata: Sequence[Value]
    """Each place that its labels and annotations come from. The first that has a key counts."""
    spec: Value

    def label(self, key: str) -> Value:
        return self._first("labels", key)

    def annotation(self, key: str) -> Value:
        return self._first("annotations", key)

    def _first(self, section: str, key: str) -> Value:
        values = [each[section][key] for each in self.metadata]
        return next(filter(None, values), values[0])

    @property
    def created(self) -> str:
        """A timestamp, which sorts as text. Empty for a pod that has yet to be created."""
        return self.owner["metadata"]["creationTimestamp"].text()


class PodReader(Part):
    module = "reading"

    def job_fields(self, pod: Pod, found: Found) -> Data:
        """The job's settings that the system's labels and annotations give."""
        return {}

    def read_later(self, pod: Pod) -> object:
        """What else the system will read from `Manifests.pods`. Pods that differ in it never become one job."""
        return None

    def why_left_out(self, pod: Pod) -> str:
        """For a pod that the system itself makes, and so the simulation too: a sentence for the report."""
        return ""

    def read_daemon_set(self, pod: Pod, found: Found) -> None:
        """For the chosen autoscaler only."""
        found.report.ignored("DaemonSets are not modelled, though they take some room on every node.", pod.name)


@dataclass
class Manifests:
    """What the readers of Kubernetes objects keep during one import."""

    objects: set[tuple[str, str, str]] = field(default_factory=set)
    """The `identity` of every object that will be read."""
    priority_classes: dict[str, Value] = field(default_factory=dict)
    """The global default, if there is one, is under the empty name too."""
    pods: dict[str, Pod] = field(default_factory=dict)
    """By the name of a job: its template, or its oldest pod."""
    job_of_alike: dict[str, str] = field(default_factory=dict)
    """The job that has taken in the pods of each owner and shape."""


def identity(document: Value) -> tuple[str, str, str]:
    return document["kind"].text(), namespace_of(document), document["metadata"]["name"].text()


def namespace_of(owner: Value) -> str:
    return owner["metadata"]["namespace"].text("default")


def name_of(owner: Value) -> str:
    metadata = owner["metadata"]
    return metadata["name"].text() or metadata["generateName"].text().rstrip("-") or owner["kind"].text().lower()


def application_of(document: Value, name: str) -> str:
    """Objects in two namespaces can have one name."""
    return f"{document['metadata']['namespace'].text()}/{name}".removeprefix("/")


def as_metadata(labels: Value) -> Value:
    """Operators pass their objects' labels on to the pods, but not their annotations."""
    return Value({"labels": labels.value}, labels.source, labels.location[:-1])


def add_pods(found: Found, origin: Value, pod: Pod, job: Data) -> str:
    """Gives the job's name."""
    name = found.add_job(origin, job)
    found.shared(Manifests).pods[name] = pod
    return name


def pod_job(pod: Pod, found: Found) -> Data:
    """All of a job but its resources, count and runtime."""
    spec = pod.spec
    for key, sentence in _NOT_MODELLED.items():
        if spec[key]:
            found.report.ignored(sentence, pod.name)
    job = {
        "name": pod.name,
        "priority": _priority(pod, found),
        "grace_period": spec["terminationGracePeriodSeconds"].duration(_DEFAULT_GRACE_SECONDS),
        "tolerations": tolerations(spec["tolerations"]),
        "label_selector": _required_affinity(pod, found) | spec["nodeSelector"].texts(),
    }
    for system in parts(PodReader):
        job |= system.job_fields(pod, found)
    return job


def priority_class(pod: Pod, found: Found) -> Value:
    """An empty value if it is not among the files."""
    name = pod.spec["priorityClassName"].text()
    return found.shared(Manifests).priority_classes.get(name) or Value(None, pod.spec.source)


def _priority(pod: Pod, found: Found) -> int:
    name, value = pod.spec["priorityClassName"].text(), pod.spec["priority"] or priority_class(pod, found)["value"]
    if name and not value and name not in _BUILT_IN_CLASSES:
        found.report.assumed("A PriorityClass that is not among the files has priority 0.", name)
    return value.integer(_BUILT_IN_CLASSES.get(name, 0))


def tolerations(listed: Value) -> list[str]:
    found = {}
    for each in listed:
        key, value = each["key"].text("*"), each["value"].text()
        if key not in _TOLERATED_BY_EVERY_POD:
            found[f"{key}={value}" if value and each["operator"].text() != "Exists" else key] = True
    return list(found)


def _required_affinity(pod: Pod, found: Found) -> dict[str, str]:
    """A label selector can express one term of `In` and `NotIn`."""
    affinity = pod.spec["affinity"]
    terms = list(affinity.at("nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"))
    tests = list(terms[0]["matchExpressions"]) if len(terms) == 1 else []
    selector = {}
    for test in tests:
        if (operator := {"In": "in", "NotIn": "!in"}.get(test["operator"].text())) and test["values"]:
            selector[test["key"].text()] = f"{operator}({','.join(map(Value.text, test['values']))})"
    is_whole = len(selector) == len(tests) and (tests or not terms)
    is_preferring = affinity["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"]
    if not is_whole or is_preferring or affinity.other_keys(["nodeAffinity"]):
        sentence = "Affinity and anti-affinity are not modelled, except one required node term of In and NotIn."
        found.report.ignored(sentence, pod.name)
    return selector
