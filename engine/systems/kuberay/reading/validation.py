"""What Kubernetes, the KubeRay operator, Kueue or Ray's autoscaler refuses in a Ray cluster."""

from ....formats import Found, Refusals, Report, Value
from ....kubernetes.manifests.objects import is_dumped
from .dumps import ELASTIC, has_finished, has_run
from .objects import cluster_name_of, cluster_spec, group_name, job_spec
from .operator_rules import cluster_faults, first_fault, group_faults
from .worker_groups import START_PARAMS, ray_resources, replicas

QUEUE_LABEL = "kueue.x-k8s.io/queue-name"

_MOST_POD_SETS = 18
_SPEC_KEYS = (
    *("headGroupSpec", "workerGroupSpecs", "rayVersion", "enableInTreeAutoscaling", "autoscalerOptions", "suspend"),
    *("upgradeStrategy", "authOptions", "managedBy", "headServiceAnnotations", "gcsFaultToleranceOptions"),
    *("historyServerOptions", "networkPolicy", "tlsOptions"),
)
_GROUP_KEYS = ("template", "rayStartParams", "resources", "labels")
_HEAD_KEYS = (*_GROUP_KEYS, "headService", "enableIngress", "ingressOptions", "serviceType")
_WORKER_NUMBERS = ("replicas", "minReplicas", "maxReplicas", "numOfHosts", "idleTimeoutSeconds", "priority")
_WORKER_KEYS = (*_GROUP_KEYS, *_WORKER_NUMBERS, "groupName", "suspend", "scaleStrategy")
_OPTION_KEYS = (
    *("version", "upscalingMode", "idleTimeoutSeconds", "resources", "image", "imagePullPolicy", "securityContext"),
    *("env", "envFrom", "volumeMounts", "command", "args"),
)


def gets_pods(document: Value, found: Found) -> bool:
    """Raises `ScenarioError` for a manifest that the operator refuses. In a dump, one object does not stop the rest."""
    if has_finished(document) or not (fault := first_fault(document)):
        return True
    refusals = Refusals(found.report, f"KubeRay would refuse the {document['kind'].text()}")
    if has_run(document, found):  # Another release of the operator has accepted it.
        refusals.add(fault.reason)
        return True
    if not is_dumped(document):
        raise fault.place.refuse(f"{refusals.subject} and create no pods, because {fault.reason}. {fault.remedy}")
    sentence = f"KubeRay creates no pods for a Ray cluster, so it is left out: {fault.reason}."
    found.report.warning(sentence, cluster_name_of(document))
    return False


def check_cluster(document: Value, spec: Value, names: list[str], report: Report) -> None:
    """`names` are those that the head and the worker groups have in the scenario."""
    kind, head = document["kind"].text(), spec["headGroupSpec"]
    refusals = Refusals(report, f"KubeRay would refuse the {kind}")
    for fault in cluster_faults(document, spec):
        refusals.add(fault.reason)
    checks_keys = not document["apiVersion"].text().endswith("v1alpha1")  # That version had other keys.
    if checks_keys:
        refusals.check_keys(spec, _SPEC_KEYS)
        refusals.check_keys(spec["autoscalerOptions"], _OPTION_KEYS)
    _check_autoscaler(spec, refusals)
    for group, of in zip((head, *spec["workerGroupSpecs"]), names, strict=True):
        if checks_keys:
            refusals.about(of).check_keys(group, _HEAD_KEYS if group is head else _WORKER_KEYS)
        _check_group(group, spec, refusals.about(of))


def check_for_kueue(document: Value, refusals: Refusals, found: Found) -> None:
    """Beside Kueue's queues, the first two leave no way to run it."""
    spec, job = cluster_spec(document), job_spec(document)
    names = [group["groupName"].text() for group in spec["workerGroupSpecs"]]
    reasons = []
    if spec["enableInTreeAutoscaling"].flag() and document["metadata"]["annotations"][ELASTIC].text() != "true":
        reasons.append((spec["enableInTreeAutoscaling"], f'autoscaling needs the annotation {ELASTIC}: "true"'))
    if job and not job["shutdownAfterJobFinishes"].flag():
        reasons.append((job["shutdownAfterJobFinishes"], "it needs shutdownAfterJobFinishes: true"))
    for place, reason in reasons:
        if found.admission_policy.kind == "kueue":
            raise place.refuse(f"{refusals.subject}, because {reason}. Add that.")
        refusals.add(reason)
    for group in spec["workerGroupSpecs"]:
        if (given := group["replicas"].integer()) != (kept := replicas(group)["initial"]):
            sentence = "Kueue counts a group's replicas as written, but KubeRay keeps its pods between its min and max."
            found.report.warning(f"{sentence} Make them agree.", f"{group_name(group)}: {given}, not {kept}")
    if len(names) >= _MOST_POD_SETS:
        refusals.add(f"it may have at most {_MOST_POD_SETS - 1} worker groups")
    if "head" in names:
        refusals.add("no worker group may be named head")


def _check_autoscaler(spec: Value, refusals: Refusals) -> None:
    options = spec["autoscalerOptions"]
    if options["upscalingMode"].text("Default") not in ("Default", "Aggressive", "Conservative"):
        refusals.add("upscalingMode must be Default, Aggressive or Conservative")
    refusals.check_numbers(options, ["idleTimeoutSeconds"])


def _check_group(group: Value, spec: Value, refusals: Refusals) -> None:
    for key in ("rayStartParams", "resources", "labels"):
        refusals.check_texts(group[key].values(), f"every value under {key}")
    refusals.check_numbers(group, _WORKER_NUMBERS)
    for fault in group_faults(group, spec):
        refusals.add(fault.reason)
    if spec["enableInTreeAutoscaling"].flag():
        _check_amounts(group, Refusals(refusals.report, "Ray's autoscaler would fail to start", refusals.of))


def _check_amounts(group: Value, refusals: Refusals) -> None:
    params = group["rayStartParams"]
    for key in (key for key in START_PARAMS.values() if not params[key].text("0").isdecimal()):
        refusals.add(f"{key} in rayStartParams must be a whole number without a unit")
    if group["template"]["spec"]["containers"] and "cpu" not in ray_resources(group):
        refusals.add("a group gives its CPUs neither as num-cpus nor as its container's limit or request")
