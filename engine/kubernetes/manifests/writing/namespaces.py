"""Changing PodDisruptionBudgets and ResourceQuotas."""

from ....formats import Value
from ....formats.resource_names import KUBERNETES_NAMES
from ....formats.writing import changed_keys, put, quantity
from ....scenario.model.namespaces import PodDisruptionBudget, ResourceQuota
from ..namespaces import quota_resource
from .rules import label_selector


def tune_budget(document: Value, before: PodDisruptionBudget, budget: PodDisruptionBudget) -> None:
    if before.selector != budget.selector:
        put(document.value, ["spec", "selector"], label_selector(budget.selector))
    for field, key in (("min_available", "minAvailable"), ("max_unavailable", "maxUnavailable")):
        if (text := getattr(budget, field)) != getattr(before, field):
            put(document.value, ["spec", key], int(text) if text and text.isdecimal() else text)


def tune_quota(document: Value, before: ResourceQuota, quota: ResourceQuota) -> None:
    for side, old, new in (("requests", before.hard, quota.hard), ("limits", before.limits, quota.limits)):
        for name, amount in changed_keys(old, new).items():
            usual = name if name == "pods" else f"{side}.{KUBERNETES_NAMES.get(name, name)}"
            entries = document["spec"]["hard"].items()
            own = {
                key: part.value
                for key, part in entries
                if key == usual or (side == "requests" and quota_resource(key) == name)
            }
            for key, value in (own or {usual: None}).items():
                put(document.value, ["spec", "hard", key], None if amount is None else quantity(amount, name, value))
