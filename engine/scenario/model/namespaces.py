"""The Kubernetes objects that limit the pods of a namespace: PodDisruptionBudgets and ResourceQuotas."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from ...notation.errors import BrokenRules, quote
from ...notation.fields import Name, Resources, Section, Text, setting
from .pods import DEFAULT_NAMESPACE, SelectorText


def _number_or_percentage(text: str) -> str:
    match = re.fullmatch(r"([0-9]{1,9}) ?(%?)", text.strip())
    if not match or (match[2] and int(match[1]) > 100):
        raise ValueError(f"{quote(text)} is not a number of pods. Use a whole number, or a percentage up to 100%.")
    return f"{int(match[1])}{match[2]}"


PodsOrPercentage = Annotated[Text, AfterValidator(_number_or_percentage)]


def in_pods(amount: str, replicas: int) -> int:
    """Percentages round up."""
    return -(-int(amount[:-1]) * replicas // 100) if amount.endswith("%") else int(amount)


class PodDisruptionBudget(Section):
    """Limits how many of the pods that it selects a drain may evict at once. Preemption tries to respect it."""

    name: Name = setting("Name", "How the budget appears in answers.")
    namespace: Name = setting("Namespace", "The namespace of the pods.", DEFAULT_NAMESPACE)
    selector: SelectorText = setting("Pod selector", "The labels of the pods, such as app=web, or * for all pods.")
    min_available: PodsOrPercentage | None = setting(
        "Min available", "How many must stay: a number, or a percentage.", None
    )
    max_unavailable: PodsOrPercentage | None = setting(
        "Max unavailable", "Or how many may be missing: a number, or a percentage.", None
    )

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if self.min_available is not None and self.max_unavailable is not None:
            raise BrokenRules([(("max_unavailable",), "A budget takes min_available or this, not both. Clear one.")])
        return self


class ResourceQuota(Section):
    """A pod that would take its namespace past this is not created, so no scheduler or autoscaler sees it."""

    name: Name = setting("Name", "How the quota appears in answers.")
    namespace: Name = setting("Namespace", "The namespace that it limits.", DEFAULT_NAMESPACE)
    hard: Resources = setting("Hard limits", "The most that the namespace's pods may request. pods counts them.", {})
    limits: Resources = setting(
        "Hard limits on limits", "The most that the pods' own limits may add up to, as in limits.cpu.", {}
    )
