"""Kueue's Configuration: bare, in its ConfigMap or in Helm values."""

from dataclasses import dataclass
from typing import Any, get_args

from ....formats import Data, Found, Reader, Report, Value, embedded
from ....formats.resource_names import KUBERNETES_NAMES
from ....kubernetes.manifests.placement import label_selector
from ..settings import PreemptionStrategy, QuotaCheck, RequeueTimestamp
from .objects import Objects
from .schema import GROUP, NEWEST, check_keys, choice, version_of

KIND, CONFIG_GROUP = "Configuration", f"config.{GROUP}"
SUBJECT = "Kueue's Configuration"
"""How each line on it that stays in the scenario begins, so that a corrected file clears the line."""
NO_WAIT_GATE = "DisableWaitForPodsReady"
STRATEGIES = get_args(PreemptionStrategy)
REQUEUING = {
    "backoff_base": "backoffBaseSeconds",
    "backoff_max": "backoffMaxSeconds",
    "backoff_limit_count": "backoffLimitCount",
}
FRAMEWORKS = {
    "Job": "batch/job",
    "MPIJob": "kubeflow.org/mpijob",
    "JobSet": "jobset.x-k8s.io/jobset",
    "TrainJob": "trainer.kubeflow.org/trainjob",
    **{kind: f"ray.io/{kind.lower()}" for kind in ("RayJob", "RayCluster", "RayService")},
    **{kind: kind.lower() for kind in ("Pod", "Deployment", "StatefulSet")},
}
"""The kinds that the Configuration which comes with Kueue enables, each with the name of its integration."""
OPTIONAL_FRAMEWORKS = {
    **{f"{name}Job": f"kubeflow.org/{name.lower()}job" for name in ("PyTorch", "TF", "XGBoost", "Paddle", "JAX")},
    "SparkApplication": "sparkoperator.k8s.io/sparkapplication",
}

_HOLDERS = (("data", "controller_manager_config.yaml"), ("managerConfig", "controllerManagerConfigYaml"))
_KEYS = (
    *("apiVersion", "kind", "namespace", "manageJobsWithoutQueueName", "managedJobsNamespaceSelector", "integrations"),
    *("waitForPodsReady", "fairSharing", "admissionFairSharing", "resources", "multiKueue", "featureGates"),
    *("objectRetentionPolicies", "visibilityServer", "queueVisibility", "internalCertManagement", "clientConnection"),
    *("webhook", "leaderElection", "metrics", "health", "pprofBindAddress", "controller", "tls"),
)
_NESTED_KEYS = {
    ("waitForPodsReady",): ("enable", "timeout", "recoveryTimeout", "blockAdmission", "requeuingStrategy"),
    ("waitForPodsReady", "requeuingStrategy"): ("timestamp", *REQUEUING.values()),
    ("fairSharing",): ("enable", "preemptionStrategies"),
    ("resources",): ("excludeResourcePrefixes", "quotaCheckStrategy", "transformations", "deviceClassMappings"),
    ("integrations",): ("frameworks", "externalFrameworks", "labelKeysToCopy", "podOptions"),
}
_ANY_LEVEL = {*_KEYS, *(key for keys in _NESTED_KEYS.values() for key in keys)}
_LEFT_OUT = {
    ("multiKueue",): "settings for MultiKueue",
    ("admissionFairSharing",): "admission fair sharing",
    ("resources", "transformations"): "resource transformations",
    ("resources", "deviceClassMappings"): "quota for dynamic resource allocation",
    ("integrations", "podOptions"): "podOptions",
}
_OLD_TIMEOUT, _TIMEOUT = 300.0, 1800.0


@dataclass
class Scope:
    """Which workloads Kueue manages."""

    frameworks: set[str] | None = None
    """`None` while no Configuration says."""
    takes_unlabelled: bool = False
    namespaces: str = "kubernetes.io/metadata.name notin (kube-system,kueue-system)"

    def enables(self, kind: str, *, is_labelled: bool) -> bool:
        """Whoever labels an object of some kind is taken to have enabled that kind."""
        if self.frameworks is None:
            return kind in FRAMEWORKS or (is_labelled and kind in OPTIONAL_FRAMEWORKS)
        return (FRAMEWORKS | OPTIONAL_FRAMEWORKS).get(kind) in self.frameworks


def _path_to_config(document: dict[Any, Any]) -> tuple[str, ...] | None:
    if document.get("kind") == KIND:
        return () if "kueue" in str(document.get("apiVersion")) else None
    for outer, inner in _HOLDERS:
        text = holder.get(inner) if isinstance(holder := document.get(outer), dict) else None
        if CONFIG_GROUP in str(text):  # Other operators use the same names.
            return outer, inner
    inside = _path_to_config(chart) if isinstance(chart := document.get("kueue"), dict) else None
    return ("kueue", *inside) if inside else None


def holder_of_config(document: Value) -> Value:
    return document.at(*_path_to_config(document.value) or ())


def is_old(config: Value) -> bool:
    return version_of(config, CONFIG_GROUP) != NEWEST


def settings_of(document: Value) -> Data:
    """Every setting of the scenario's `admission` that a Configuration holds, even if only by leaving it out."""
    config = embedded(holder_of_config(document))
    fair, resources = config["fairSharing"], config["resources"]
    is_fair = fair["enable"].flag() if is_old(config) else fair.value is not None
    strategies = tuple(choice(each, STRATEGIES) for each in fair["preemptionStrategies"]) if is_fair else ()
    if (
        is_fair
        and (strategies not in (STRATEGIES, STRATEGIES[:1], STRATEGIES[1:]))
        and (strategies or not is_old(config))
    ):
        remedy = f"Use preemptionStrategies: [{', '.join(STRATEGIES)}], or one of those alone."
        raise (fair["preemptionStrategies"] or fair).refuse(f"Kueue would not start with these strategies. {remedy}")
    return {
        "fair_sharing": is_fair,
        "preemption_strategies": strategies or STRATEGIES,
        "quota_check": choice(resources["quotaCheckStrategy"], get_args(QuotaCheck)) or "BlockUndeclared",
        "excluded_resources": with_short_names([each.text() for each in resources["excludeResourcePrefixes"] if each]),
        **_pods_ready(config, is_off=_gates(document, config).get(NO_WAIT_GATE, False)),
    }


def with_short_names(prefixes: list[str]) -> list[str]:
    """A scenario calls nvidia.com/gpu just gpu, which no longer begins with the prefix."""
    short = (name for name, full in KUBERNETES_NAMES.items() if name != full and full.startswith(tuple(prefixes)))
    return list(dict.fromkeys([*prefixes, *short]))


def _pods_ready(config: Value, *, is_off: bool) -> Data:
    wait, old = config["waitForPodsReady"], is_old(config)
    requeuing, recovery = wait["requeuingStrategy"], wait["recoveryTimeout"]
    is_on = not is_off and (wait["enable"].flag() or not old)
    numbers = {name: requeuing[key] for name, key in REQUEUING.items()}
    for part in (part for part in numbers.values() if part.integer() < 0):
        raise part.refuse("Kueue would not start with a negative number here. Use 0 or more.")
    return {
        "pods_ready_timeout": (wait["timeout"].duration() or (_OLD_TIMEOUT if old else _TIMEOUT)) if is_on else "never",
        "recovery_timeout": (recovery.duration() or "never") if recovery else None,
        "block_admission": wait["blockAdmission"].flag(old and is_on),
        "requeue_timestamp": choice(requeuing["timestamp"], get_args(RequeueTimestamp)) or "Eviction",
        "backoff_base": numbers["backoff_base"].integer(60),
        "backoff_max": numbers["backoff_max"].integer(3600) or 0.001,
        "backoff_limit_count": numbers["backoff_limit_count"].integer() if numbers["backoff_limit_count"] else None,
    }


def gates_of_chart(document: Value) -> Value:
    """Helm values give feature gates beside the Configuration."""
    path = _path_to_config(document.value) or ()
    return document.at(*path[:-2], "controllerManager", "featureGates")


def _gates(document: Value, config: Value) -> dict[str, bool]:
    of_chart = {each["name"].text(): each["enabled"].flag() for each in gates_of_chart(document)}
    return {name: part.flag() for name, part in config["featureGates"].items()} | of_chart


def _check(config: Value, report: Report) -> None:
    for section in ("fairSharing", "waitForPodsReady"):
        if not is_old(config) and "enable" in config[section]:
            raise config[section]["enable"].refuse(f"Kueue would not start, because {NEWEST} has no enable. Remove it.")
        if is_old(config) and config[section] and "enable" not in config[section]:
            report.warning(f"In a v1beta1 Configuration, {section} has no effect without enable: true.")
    for path, known in {(): _KEYS, **_NESTED_KEYS}.items():
        check_keys(config.at(*path), known, report, _ANY_LEVEL)


def _read(document: Value, found: Found) -> None:
    config, objects, report = embedded(holder_of_config(document)), found.shared(Objects), found.report
    _check(config, report)
    settings_of(document)
    if objects.configuration is not None:
        report.skipped("An object is given twice, and only the last is used.", SUBJECT)
    objects.configuration = document
    objects.documents.append(document)
    report.subjects[SUBJECT] = True
    for what in (what for path, what in _LEFT_OUT.items() if config.at(*path)):
        report.ignored(f"{SUBJECT} has {what}, which the simulation leaves out.")
    for gate in (gate for gate in _gates(document, config) if gate != NO_WAIT_GATE):
        report.ignored(f"{SUBJECT} sets feature gates. Here all but {NO_WAIT_GATE} have their defaults.", gate)
    scope, selector = found.shared(Scope), config["managedJobsNamespaceSelector"]
    scope.frameworks = {each.text() for each in config["integrations"]["frameworks"]} or {FRAMEWORKS["Job"]}
    if not scope.frameworks.isdisjoint(("deployment", "statefulset", "leaderworkerset.x-k8s.io/leaderworkerset")):
        scope.frameworks.add(FRAMEWORKS["Pod"])
    scope.takes_unlabelled = config["manageJobsWithoutQueueName"].flag()
    usual = Scope.namespaces.replace("kueue-system", config["namespace"].text("kueue-system"))
    scope.namespaces = usual if selector.value is None else label_selector(selector)
    report.read(f"{SUBJECT} gives the admission settings, and says which workloads of this import Kueue manages.")


READER = Reader(
    f"{SUBJECT}, bare, in a ConfigMap or in Helm values", lambda document: _path_to_config(document) is not None, _read
)
