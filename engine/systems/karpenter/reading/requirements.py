"""A NodePool's requirements, adjusted to the catalogue so that the pool always has something to buy."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import get_args

from ....formats import Found, Value
from ....formats.instance_types import add_estimate, estimate, known_types
from ....machines import aws
from ....machines.catalogue import InstanceType
from ....notation.errors import quote, suggest
from ....notation.phrases import counted
from ..requirements import holds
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
_FAMILY, _CATEGORY, _SIZE = (AWS_PREFIX + name for name in ("family", "category", "size"))
_SIZES = ("large", "xlarge", *(f"{multiple}xlarge" for multiple in (2, 4, 8, 12, 16, 24, 48)))
_MOST_ESTIMATES = 60
_MOST_CANDIDATES = 600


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


def fitted(tests: Sequence[Requirement], origin: Value, pool: str, found: Found) -> list[Requirement]:
    """Estimates are added only where the catalogue has nothing to offer, since every pool can then buy them."""
    known = [each for each in known_types(found).values() if each.cloud == "aws"]
    kept = list(tests)
    if not _allowed(known, kept):
        candidates = list(_candidates(tests, {each.name for each in known}))
        kept = []
        for test in tests:
            if _allowed([*known, *candidates], [*kept, test]):
                kept.append(test)
            else:
                found.report.ignored("A requirement that no known type meets is dropped.", f"{pool}: {test.key}")
        for guess in [] if _allowed(known, kept) else _allowed(candidates, kept)[:_MOST_ESTIMATES]:
            add_estimate(found, origin, guess)
            known.append(guess)
    allowed = _allowed(known, kept)
    _report(kept, known, pool, found)
    types = counted(len(allowed), "instance type")
    found.report.assumed("Karpenter can buy only the catalogue's types, not all of the cloud's.", f"{pool}: {types}")
    return [_without_unmet_min(test, allowed, pool, found) for test in kept]


def _allowed(types: Iterable[InstanceType], tests: Sequence[Requirement]) -> list[InstanceType]:
    judged = [test for test in tests if test.key in aws.MODELLED_LABELS]
    markets = [{aws.CAPACITY_TYPE: market} for market in ("spot", "on-demand")]

    def is_allowed(labels: dict[str, str]) -> bool:
        return any(all(holds(test, labels | market) for test in judged) for market in markets)

    return [each for each in types if is_allowed(aws.labels(each))]


def _named(tests: Sequence[Requirement], key: str) -> list[str]:
    return [value.lower() for test in tests if test.key == key and test.operator == "In" for value in test.values]


def _candidates(tests: Sequence[Requirement], known: set[str]) -> Iterator[InstanceType]:
    is_arm = _named(tests, "kubernetes.io/arch") == ["arm64"]
    generations = _named(tests, f"{AWS_PREFIX}generation") or ["8"]
    families = _named(tests, _FAMILY) or [
        f"{category}{generation}{'g' if is_arm else 'i' if category in 'cmr' else ''}"
        for category, generation in product((_named(tests, _CATEGORY) or ["c", "m", "r"])[:20], generations[:10])
    ]
    sized = (f"{family}.{size}" for family, size in product(families, _named(tests, _SIZE) or _SIZES))
    names = dict.fromkeys(islice(_named(tests, aws.INSTANCE_TYPE) or sized, _MOST_CANDIDATES))
    guesses = (estimate(name) for name in names if name not in known)
    return (guess for guess in guesses if guess and guess.cloud == "aws")


def _report(tests: Sequence[Requirement], known: Sequence[InstanceType], pool: str, found: Found) -> None:
    labels = [aws.labels(each) for each in known]
    for key in (aws.INSTANCE_TYPE, _FAMILY, _CATEGORY):
        present = {each.get(key) for each in labels}
        for value in (value for value in _named(tests, key) if value not in present):
            found.report.ignored("The catalogue lacks some types. Add them to instance_types.", f"{pool}: {value}")
    for of in (f"{pool}: {test.key}" for test in tests if test.key not in aws.MODELLED_LABELS and "/" in test.key):
        found.report.ignored("A requirement on a label that the catalogue lacks rules out no instance type.", of)
        found.report.shareable.add(of)
    if "reserved" in _named(tests, aws.CAPACITY_TYPE):
        found.report.ignored("Capacity reservations are not modelled.", pool)


def _without_unmet_min(test: Requirement, allowed: Sequence[InstanceType], pool: str, found: Found) -> Requirement:
    if not test.min_values or test.key not in aws.MODELLED_LABELS or test.key == aws.CAPACITY_TYPE:
        return test
    if test.min_values <= len({labels[test.key] for labels in map(aws.labels, allowed) if test.key in labels}):
        return test
    found.report.ignored("A minValues is dropped, because the catalogue has too few types.", f"{pool}: {test.key}")
    return test.model_copy(update={"min_values": None})
