"""A NodePool's requirements, under today's label names."""

import re
from typing import get_args

from ....formats import Value
from ....machines import aws
from ....notation.errors import quote, suggest
from ..settings import Operator, Requirement

AWS_PREFIX = "karpenter.k8s.aws/instance-"
AUTO_MODE_PREFIX = "eks.amazonaws.com/instance-"
"""EKS Auto Mode has the same labels under this name."""

_OLDER_PREFIXES = {
    AUTO_MODE_PREFIX: AWS_PREFIX,
    "karpenter.k8s.aws/instance.": AWS_PREFIX,
    "beta.kubernetes.io/instance-type": aws.INSTANCE_TYPE,
    "beta.kubernetes.io/": "kubernetes.io/",
}
_TEMPLATE = re.compile(r"[$<{%]")


def is_unfilled(text: str) -> bool:
    """No label has these characters, so the text is a template's placeholder."""
    return bool(_TEMPLATE.search(text))


def label_key(key: str) -> str:
    return next((new + key.removeprefix(old) for old, new in _OLDER_PREFIXES.items() if key.startswith(old)), key)


def requirement_of(entry: Value) -> Requirement | None:
    """`None` if it holds a placeholder."""
    key = entry["key"].required("key: karpenter.sh/capacity-type").text()
    listed = entry["values"]
    values = listed.as_list()
    if is_unfilled(key) or any(is_unfilled(str(value.value)) for value in values):
        return None
    operators = {each.lower(): each for each in get_args(Operator)}
    if (operator := entry["operator"].text("In")).lower() not in operators:
        raise entry["operator"].refuse(f"{quote(operator)} is not an operator. {suggest(operator, operators.values())}")
    if not 0 <= (least := entry["minValues"].integer()) <= 50:
        raise entry["minValues"].refuse(f"Karpenter refuses a minValues of {least}. Use 1 to 50.")
    fields = {"key": label_key(key), "operator": operator, "values": [value.text() for value in values]}
    return Requirement.model_validate(fields | {"min_values": least or None})
