"""From a pod's metadata and spec to a job: its queue, priority, gang and the nodes that it may run on."""

from collections.abc import Sequence
from contextlib import suppress

from ...formats.found import Data, Found, PriorityClass
from ...formats.values import Value
from ...notation.durations import parse_duration
from .applications import POD, YUNIKORN, PodMetadata
from .requests import pod_requests
from .tolerations import tolerations

_BUILT_IN_CLASSES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_USUAL_GRACE_SECONDS = 30.0


def identity(document: Value) -> tuple[str, str, str]:
    return document["kind"].text(), namespace_of(document), document["metadata"]["name"].text()


def namespace_of(owner: Value) -> str:
    return owner["metadata"]["namespace"].text("default")


def name_of(owner: Value) -> str:
    metadata = owner["metadata"]
    return metadata["name"].text() or metadata["generateName"].text().rstrip("-") or owner["kind"].text().lower()


def as_metadata(labels: Value) -> Value:
    """Operators hand down their objects' labels, and not their annotations."""
    return Value({"labels": labels.value}, labels.source, labels.location[:-1])


def add_pods(
    found: Found,
    *,
    owner: Value,
    template: Value,
    name: str,
    count: int,
    application: str,
    driver: bool = False,
    gang: bool = False,
    members: int | None = None,
    runtime: float | str | None = None,
) -> str:
    """For an operator's object, which hands its own labels down to its pods. Gives the job's name.

    With `gang` the operator writes the task groups, and `members` is the minMember if that is not `count`.
    """
    job = pod_job(
        found, name, owner, [template["metadata"], as_metadata(owner["metadata"]["labels"])], template["spec"]
    )
    job |= {"count": count, "runtime": runtime, "driver": driver, "gang": gang or None}
    job["gang_members"] = members if gang and members != count else None
    job["resources"] = pod_requests(template["spec"], name, found.report)
    return found.add_job(template, job | {"application": job["application"] or application})


def pod_job(found: Found, name: str, owner: Value, metadata: Sequence[Value], spec: Value) -> Data:
    """All but its size, length and queue. The first of `metadata` that has a label or annotation counts."""

    def part(*places: tuple[str, str]) -> Value:
        values = [each[section][key] for section, key in places for each in metadata]
        return next(filter(None, values), values[0])

    def first(*places: tuple[str, str]) -> str:
        return part(*places).text()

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
        POD: PodMetadata(
            namespace_of(owner),
            named,
            first(("annotations", f"{YUNIKORN}task-group-name")),
            first(("annotations", f"{YUNIKORN}schedulingPolicyParameters")),
            part(("annotations", f"{YUNIKORN}task-groups")),
            owner["metadata"]["creationTimestamp"].text(),
        ),
        "application": application or None,
        "priority": spec["priority"].whole(rank.value),
        "preemptible": {"true": True, "false": False}.get(allowed, rank.preemptible),
        "can_preempt": spec["preemptionPolicy"].text() != "Never" if spec["preemptionPolicy"] else rank.can_preempt,
        "grace_period": spec["terminationGracePeriodSeconds"].duration(_USUAL_GRACE_SECONDS),
        "safe_to_evict": not is_protected,
        "do_not_disrupt": _shield(shield),
        "tolerations": tolerations(spec["tolerations"]),
        "label_selector": _required_affinity(spec, name, found) | spec["nodeSelector"].texts(),
    }


def application_of(document: Value, name: str) -> str:
    """Objects in two namespaces can have one name."""
    return f"{document['metadata']['namespace'].text()}/{name}".removeprefix("/")


def _priority_class(spec: Value, found: Found) -> PriorityClass:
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


def _condition(test: Value) -> str:
    values = ",".join(map(Value.text, test["values"]))
    return f"!in({values})" if test["operator"].text() == "NotIn" else f"in({values})"


def _required_affinity(spec: Value, name: str, found: Found) -> dict[str, str]:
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


def _report_unmodelled(spec: Value, name: str, found: Found) -> None:
    unmodelled = {
        "topologySpreadConstraints": "Topology spread constraints.",
        "resourceClaims": "Devices that are asked for through resource claims.",
        "schedulingGates": "Scheduling gates.",
    }
    for key, what in unmodelled.items():
        if spec[key]:
            found.report.ignored(what, name)
