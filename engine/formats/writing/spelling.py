"""Amounts, names and machines as outside formats want them."""

import re
from collections.abc import Mapping

from ...machines.catalogue import InstanceType, catalogue
from ...machines.instance_type import ARCH
from ...machines.labels import type_labels
from ...notation.quantities import format_quantity, parse_quantity
from ...scenario.model.scenario import Scenario

_USUAL_EFFECT = "NoSchedule"
TAINT_EFFECTS = (_USUAL_EFFECT, "PreferNoSchedule", "NoExecute")


def taint_parts(taint: str) -> tuple[str, str, str]:
    """The key, value and effect."""
    named, _, effect = taint.partition(":")
    key, _, value = named.partition("=")
    return key, value, next((each for each in TAINT_EFFECTS if each.lower() == effect.lower()), effect or _USUAL_EFFECT)


def taint_text(key: str, value: str, effect: str = "") -> str:
    is_usual = effect.lower() in ("", _USUAL_EFFECT.lower())
    return key + (f"={value}" if value else "") + ("" if is_usual else f":{effect}")


def quantity(amount: float, resource: str, old: object = None) -> int | str:
    """In Kubernetes' notation with whole digits, and in the unit of the old value if that is exact."""
    if amount != int(amount):
        return f"{max(round(amount * 1000), 1)}m"
    suffix = old.lstrip("0123456789. ") if isinstance(old, str) else ""
    if amount and re.fullmatch("[kMGTPE]|[KMGTPE]i", suffix) and not amount % (unit := parse_quantity(f"1{suffix}")):
        return f"{int(amount // unit)}{suffix}"
    spelt = format_quantity(int(amount), resource)
    return spelt if isinstance(spelt, str) else int(spelt)


def cluster_name(scenario: Scenario) -> str:
    """The scenario's name as a short DNS label, which every system accepts."""
    words = re.findall("[a-z0-9]+", scenario.name.lower())
    return "-".join(words).lstrip("0123456789-")[:30].rstrip("-") or "cluster"


def cheapest_type(scenario: Scenario, cloud: str, size: Mapping[str, float]) -> InstanceType | None:
    """Of the x86 machines that have at least this CPU, memory and GPU."""
    types = catalogue(scenario)
    suitable = (
        each
        for each in types.of_cloud(cloud)
        if type_labels(each)[ARCH] == "amd64"
        and not types.is_retired(each.name)
        and all(each.resources.get(key, 0) >= size.get(key, 0) for key in ("cpu", "memory", "gpu"))
    )
    return min(suitable, key=lambda each: each.price_per_hour, default=None)
