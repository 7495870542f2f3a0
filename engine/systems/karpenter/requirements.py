"""Karpenter's requirements, as tests on a node's labels."""

import operator
from collections.abc import Mapping

from .settings import Requirement

COMPARISONS = {"Gt": operator.gt, "Lt": operator.lt, "Gte": operator.ge, "Lte": operator.le}


def holds(requirement: Requirement, labels: Mapping[str, str]) -> bool:
    value, test = labels.get(requirement.key), requirement.operator
    if test in ("In", "NotIn"):
        return (value is not None and value.lower() in map(str.lower, requirement.values)) == (test == "In")
    if test in ("Exists", "DoesNotExist"):
        return (value is not None) == (test == "Exists")
    try:
        return bool(COMPARISONS[test](int(value or ""), int(requirement.values[0])))
    except (ValueError, IndexError):
        return False
