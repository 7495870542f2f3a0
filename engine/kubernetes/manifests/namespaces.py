"""Namespaces, their Services, and what limits their pods: PodDisruptionBudgets, ResourceQuotas and LimitRanges."""

from ...formats import Entry, Found, Reader, Value
from ...notation.quantities import resource_name
from .objects import name_of, namespace_of, of_kubernetes
from .placement import label_selector
from .pods import Manifests

_WITHOUT_PREFIX = ("cpu", "memory", "ephemeral-storage", "pods", "hugepages-")


def _read_namespace(document: Value, found: Found) -> None:
    found.report.read("Namespaces give their labels to namespace selectors.", name_of(document))


def _read_service(document: Value, found: Found) -> None:
    selectors = found.shared(Manifests).service_selectors.setdefault(namespace_of(document), [])
    selectors.append(document["spec"]["selector"].texts())
    found.report.read("Services say which pods the scheduler spreads by default.", name_of(document))


def _read_budget(document: Value, found: Found) -> None:
    name, namespace, spec = name_of(document), namespace_of(document), document["spec"]
    is_old = document["apiVersion"].text().endswith("v1beta1")
    if spec["selector"].value is None or (is_old and not spec["selector"]):
        found.report.warning("A PodDisruptionBudget without a selector protects no pods. It is left out.", name)
        return
    budget = {
        "name": name,
        "namespace": namespace,
        "selector": label_selector(spec["selector"]),
        "min_available": spec["minAvailable"].text() or None,
        "max_unavailable": spec["maxUnavailable"].text() or None,
    }
    found.disruption_budgets[namespace, name] = Entry(budget, document)
    found.report.read("PodDisruptionBudgets limit evictions.", name)


def quota_resource(key: str) -> str:
    """The resource whose requests an entry of `hard` limits. Empty for an entry on anything else."""
    key = "pods" if key == "count/pods" else key
    is_request = key.startswith(("requests.", *_WITHOUT_PREFIX)) and key != "requests.storage"
    return resource_name(key.removeprefix("requests.")) if is_request else ""


def _read_quota(document: Value, found: Found) -> None:
    name, namespace, spec = name_of(document), namespace_of(document), document["spec"]
    if spec["scopes"] or spec["scopeSelector"]:
        found.report.ignored("ResourceQuotas that apply only to a scope, such as a priority, are left out.", name)
        return
    hard: dict[str, float] = {}
    limits: dict[str, float] = {}
    for key, part in spec["hard"].items():
        if resource := quota_resource(key):
            amount = part.quantity(resource)
            hard[resource] = min(amount, hard.get(resource, amount))
        elif key.startswith("limits."):
            resource = resource_name(key.removeprefix("limits."))
            limits[resource] = part.quantity(resource)
    if hard or limits:
        quota = {"name": name, "namespace": namespace, "hard": hard, "limits": limits}
        found.resource_quotas[namespace, name] = Entry(quota, document)
        found.report.read("ResourceQuotas limit what their namespaces' pods request.", name)


def _read_limit_range(document: Value, found: Found) -> None:
    entries = found.shared(Manifests).limit_ranges.setdefault(namespace_of(document), [])
    entries += (each for each in document["spec"]["limits"] if each["type"].text() == "Container")
    found.report.read(
        "LimitRanges give their default requests to the workloads of this import only.", name_of(document)
    )


_TITLE = "Namespaces, PodDisruptionBudgets, ResourceQuotas and LimitRanges"
READERS = (
    Reader(_TITLE, of_kubernetes("Namespace"), _read_namespace),
    Reader(_TITLE, of_kubernetes("PodDisruptionBudget"), _read_budget),
    Reader(_TITLE, of_kubernetes("ResourceQuota"), _read_quota),
    Reader(_TITLE, of_kubernetes("LimitRange"), _read_limit_range),
    Reader(_TITLE, of_kubernetes("Service"), _read_service, stands_alone=False),
)
