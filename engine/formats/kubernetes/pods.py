"""From a pod's metadata and spec to a job: its queue, priority, gang and the nodes that it may run on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...scenario.durations import parse_duration
from ...scenario.queues import DEFAULT_QUEUE
from ..parts import Part
from ..placement import queue_path
from ..reading import Data, Found, PriorityClass
from .applications import YUNIKORN, declared_gang
from .requests import pod_requests

_BUILT_IN_CLASSES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_USUAL_GRACE_SECONDS = 30.0
_GIVEN_TO_EVERY_POD = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


def identity(document: Part) -> tuple[str, str, str]:
    return document["kind"].text(), namespace_of(document), document["metadata"]["name"].text()


def namespace_of(owner: Part) -> str:
    return owner["metadata"]["namespace"].text("default")


def name_of(owner: Part) -> str:
    metadata = owner["metadata"]
    return metadata["name"].text() or metadata["generateName"].text().rstrip("-") or owner["kind"].text().lower()


def add_pods(
    found: Found,
    *,
    owner: Part,
    template: Part,
    name: str,
    count: int,
    application: str,
    driver: bool = False,
    gang: bool = False,
    runtime: float | str | None = None,
) -> str:
    """For an operator's object, which hands its own labels down to its pods. Gives the job's name."""
    job = pod_job(found, name, owner, [template["metadata"], owner["metadata"]], template["spec"])
    job |= {"count": count, "runtime": runtime, "driver": driver, "gang": job["gang"] or gang or None}
    job["resources"] = pod_requests(template["spec"], name, found.report)
    return found.add_job(template, job | {"application": job["application"] or application})


def pod_job(found: Found, name: str, owner: Part, metadata: Sequence[Part], spec: Part, queue: str = "") -> Data:
    """All but its size and length. The first of `metadata` that has a label or annotation counts."""

    def first(*places: tuple[str, str]) -> str:
        values = (each[section][key].text() for each in metadata for section, key in places)
        return next(filter(None, values), "")

    named = first(("labels", f"{YUNIKORN}queue"), ("annotations", f"{YUNIKORN}queue"), ("labels", "queue"))
    application = first(
        ("labels", f"{YUNIKORN}app-id"),
        ("annotations", f"{YUNIKORN}app-id"),
        ("labels", "applicationId"),
        ("labels", "spark-app-selector"),
    )
    _report_unmodelled(spec, name, found)
    rank, allowed = _priority_class(spec, found), first(("annotations", f"{YUNIKORN}allow-preemption"))
    is_protected = first(("annotations", "cluster-autoscaler.kubernetes.io/safe-to-evict")) == "false"
    shield = first(("annotations", "karpenter.sh/do-not-disrupt"), ("annotations", "karpenter.sh/do-not-evict"))
    return {
        "name": name,
        "queue": _placed(queue or named, namespace_of(owner), name, found),
        "application": application or None,
        "gang": declared_gang(metadata[0]["annotations"], name, found),
        "priority": spec["priority"].whole(rank.value),
        "preemptible": {"true": True, "false": False}.get(allowed, rank.preemptible),
        "can_preempt": spec["preemptionPolicy"].text() != "Never" if spec["preemptionPolicy"] else rank.can_preempt,
        "grace_period": spec["terminationGracePeriodSeconds"].duration(_USUAL_GRACE_SECONDS),
        "safe_to_evict": not is_protected,
        "do_not_disrupt": _shield(shield),
        "tolerations": list(dict.fromkeys(_tolerations(spec["tolerations"]))),
        "label_selector": _required_affinity(spec, name, found) | spec["nodeSelector"].texts(),
    }


def application_of(document: Part, name: str) -> str:
    """Objects in two namespaces can have one name."""
    return f"{document['metadata']['namespace'].text()}/{name}".removeprefix("/")


def _placed(named: str, namespace: str, name: str, found: Found) -> str:
    placement = found.placement
    if path := placement.place(named, namespace):
        if named and path != queue_path(named):
            found.report.read(
                "Placement rules send some workloads to another queue than they name.", f"{name} to {path}"
            )
        elif not named and placement.rules is None and path != DEFAULT_QUEUE:
            found.report.assumed("With no queue named, a workload goes to its namespace's, as by default.", name)
        return path
    path = placement.create(queue_path(named))
    message = "YuniKorn would reject some workloads, for which no placement rule finds a queue. Here they get one."
    found.report.differs(message, f"{name} in {path}")
    return path


def _priority_class(spec: Part, found: Found) -> PriorityClass:
    name = spec["priorityClassName"].text()
    if name in found.priority_classes:
        return found.priority_classes[name]
    if name and name not in _BUILT_IN_CLASSES and not spec["priority"]:
        found.report.assumed("A PriorityClass that is not among the files has priority 0.", name)
    return PriorityClass(_BUILT_IN_CLASSES.get(name, 0))


def _shield(annotation: str) -> bool | float:
    """Karpenter takes no notice of a value that is neither true nor a duration."""
    with suppress(ValueError):
        return parse_duration(annotation)
    return annotation == "true"


def _tolerations(tolerations: Part) -> Iterator[str]:
    for each in tolerations:
        key, value = each["key"].text("*"), each["value"].text()
        if key not in _GIVEN_TO_EVERY_POD:
            yield f"{key}={value}" if value and each["operator"].text() != "Exists" else key


def _condition(test: Part) -> str:
    values = ",".join(map(Part.text, test["values"]))
    return f"!in({values})" if test["operator"].text() == "NotIn" else f"in({values})"


def _required_affinity(spec: Part, name: str, found: Found) -> dict[str, str]:
    """A selector can say one term of `In` and `NotIn`."""
    affinity = spec["affinity"]
    terms = list(affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"])
    tests = list(terms[0]["matchExpressions"]) if len(terms) == 1 else []
    selector = {
        test["key"].text(): _condition(test)
        for test in tests
        if test["operator"].text() in ("In", "NotIn") and test["values"]
    }
    is_whole = len(selector) == len(tests) and (tests or not terms)
    if (
        not is_whole
        or affinity.others(["nodeAffinity"])
        or affinity["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"]
    ):
        found.report.ignored("Affinity and anti-affinity, except one required term of In and NotIn on nodes.", name)
    return selector


def _report_unmodelled(spec: Part, name: str, found: Found) -> None:
    unmodelled = {
        "topologySpreadConstraints": "Topology spread constraints.",
        "resourceClaims": "Devices that are asked for through resource claims.",
        "schedulingGates": "Scheduling gates.",
    }
    for key, what in unmodelled.items():
        if spec[key]:
            found.report.ignored(what, name)
