"""Label selectors, written `v`, `!v`, `in(a,b)` or `!in(a,b)`, and tolerations of taints."""

import re
from collections.abc import Iterable, Mapping, Sequence

from .errors import quote
from .taints import untolerated

_CONDITION = re.compile(r"(!?)(?:in\(([^()]+)\)|([^!(),]*))", re.IGNORECASE)


def check_condition(condition: str) -> str:
    if not _CONDITION.fullmatch(condition.strip()):
        raise ValueError(f"{quote(condition)} is not a condition. Use a, !a, in(a,b) or !in(a,b).")
    return condition.strip()


def read_condition(condition: str) -> tuple[bool, list[str]]:
    """Whether it is a negation, and its values."""
    match = _CONDITION.fullmatch(condition)
    assert match, "conditions are checked when the scenario is read"
    negated, several, one = match.groups()
    return bool(negated), [value.strip() for value in (several or one).split(",")]


def matches(selector: Mapping[str, str], labels: Mapping[str, str]) -> bool:
    """Whether all conditions hold. A missing label satisfies a negation."""
    for label, condition in selector.items():
        negated, values = read_condition(condition)
        if (labels.get(label) in values) == negated:
            return False
    return True


def tolerates(tolerations: Sequence[str], taints: Iterable[str]) -> bool:
    """Whether none of the taints shuts such an ask out."""
    return not untolerated(tolerations, taints)
