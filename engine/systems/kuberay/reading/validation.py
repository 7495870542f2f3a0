"""What Kubernetes, the KubeRay operator, Kueue or Ray's autoscaler refuses in a Ray cluster."""

import re

from ....formats import Found, Refusals, Report, Value
from ...ray.reading.clusters import FIRST_WITH_PRIORITY, release
from .objects import cluster_spec, group_name, job_spec
from .worker_groups import START_PARAMS, names_v2, ray_resources, replicas, v2_keys, v2_variable

QUEUE_LABEL, ELASTIC = "kueue.x-k8s.io/queue-name", "kueue.x-k8s.io/elastic-job"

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
_NAME = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?")
_LONGEST_NAMES = {"RayCluster": 53, "RayJob": 47, "RayService": 47, "RayCronJob": 36}


def check_cluster(document: Value, spec: Value, names: list[str], report: Report) -> None:
    """`names` are those that the head and the worker groups have in the scenario."""
    kind, head = document["kind"].text(), spec["headGroupSpec"]
    refusals = Refusals(report, f"KubeRay would refuse the {kind}")
    name, longest = document["metadata"]["name"].text("ray"), _LONGEST_NAMES[kind]
    if not _NAME.fullmatch(name) or len(name) > longest:
        refusals.add(f"its name must be up to {longest} lower-case letters, digits and dashes, starting with a letter")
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
            sentence = "Kueue counts a group's replicas as written, even outside its min and max. Here it counts those"
            found.report.warning(f"{sentence} that run. Make them agree.", f"{group_name(group)}: {given}, not {kept}")
    if len(names) >= _MOST_POD_SETS:
        refusals.add(f"it may have at most {_MOST_POD_SETS - 1} worker groups")
    if "head" in names:
        refusals.add("no worker group may be named head")


def _check_autoscaler(spec: Value, refusals: Refusals) -> None:
    options, variable = spec["autoscalerOptions"], v2_variable(spec)
    if options["upscalingMode"].text("Default") not in ("Default", "Aggressive", "Conservative"):
        refusals.add("upscalingMode must be Default, Aggressive or Conservative")
    refusals.check_numbers(options, ["idleTimeoutSeconds"])
    if not spec["enableInTreeAutoscaling"].flag():
        if variable:
            refusals.add("RAY_enable_autoscaler_v2 is set without enableInTreeAutoscaling")
    elif options["version"] and variable is not None:
        refusals.add("it has both autoscalerOptions.version and the variable RAY_enable_autoscaler_v2")


def _check_group(group: Value, spec: Value, refusals: Refusals) -> None:
    params = group["rayStartParams"]
    for key in ("rayStartParams", "resources", "labels"):
        refusals.check_texts(group[key].values(), f"every value under {key}")
    refusals.check_numbers(group, _WORKER_NUMBERS)
    if group["resources"] and any(params[key] for key in (*START_PARAMS.values(), "resources")):
        refusals.add("a group gives its size both under resources and in rayStartParams")
    if "labels" in params:
        refusals.add("labels belong in the group's own labels, and not in rayStartParams")
    is_v2 = spec["autoscalerOptions"]["version"].text() == "v2"
    for key in v2_keys(group):
        if not names_v2(spec):
            refusals.add(f"a worker group's {key} needs autoscalerOptions.version: v2")
    if group["priority"].integer() and (release(spec["rayVersion"].text()) or (0, 0)) < FIRST_WITH_PRIORITY:
        refusals.add("a worker group's priority needs a rayVersion of 2.56.0 or later")
    if spec["enableInTreeAutoscaling"].flag():
        if group["suspend"].flag():
            refusals.add("a worker group cannot be suspended while the autoscaler is on")
        if is_v2 and group["template"]["spec"]["restartPolicy"].text("Never") != "Never":
            refusals.add("under autoscaler v2 a pod's restartPolicy must be Never")
        _check_amounts(group, Refusals(refusals.report, "Ray's autoscaler would fail to start", refusals.of))


def _check_amounts(group: Value, refusals: Refusals) -> None:
    params = group["rayStartParams"]
    for key in (key for key in START_PARAMS.values() if not params[key].text("0").isdecimal()):
        refusals.add(f"{key} in rayStartParams must be a whole number without a unit")
    if group["template"]["spec"]["containers"] and "cpu" not in ray_resources(group):
        refusals.add("a group gives its CPUs neither as num-cpus nor as its container's limit or request")
