"""The Kubernetes objects that limit the pods of a namespace: PodDisruptionBudgets and ResourceQuotas."""

from ...notation.fields import Name, Resources, Section, Text, setting
from .pods import DEFAULT_NAMESPACE, SelectorText


class PodDisruptionBudget(Section):
    """Limits how many of the pods that it selects a drain may evict at once. Preemption tries to respect it."""

    name: Name = setting("Name", "How the budget appears in answers.")
    namespace: Name = setting("Namespace", "The namespace of the pods.", DEFAULT_NAMESPACE)
    selector: SelectorText = setting("Pod labels", "The labels of the pods, such as app=web, or * for all pods.")
    min_available: Text | None = setting("Min available", "How many must stay: a number, or a percentage.", None)
    max_unavailable: Text | None = setting(
        "Max unavailable", "Or how many may be missing: a number, or a percentage.", None
    )


class ResourceQuota(Section):
    """A pod that would take its namespace past this is not created, so no scheduler or autoscaler sees it."""

    name: Name = setting("Name", "How the quota appears in answers.")
    namespace: Name = setting("Namespace", "The namespace that it limits.", DEFAULT_NAMESPACE)
    hard: Resources = setting("Hard limits", "The most that the namespace's pods may request. pods counts them.", {})
