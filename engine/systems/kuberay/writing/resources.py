"""Changing what a group's pods offer to Ray."""

import json
import math
from collections.abc import Mapping

from ....formats import Value
from ....formats.writing import changed_keys, put, quantity
from ....notation.quantities import resource_name
from ...ray.writing.clusters import ray_name
from ..reading import worker_groups
from ..reading.worker_groups import CONTAINER_KEYS, container_amounts, custom_param, ray_container


def state_offer(group: Value, name: str, amount: float | None) -> None:
    """It goes beside the group's other stated amounts, since KubeRay refuses resources beside start parameters."""
    whole = None if amount is None else math.ceil(amount)
    if group["resources"]:
        put(
            group.value,
            ["resources", _own_key(group, name) or ray_name(name)],
            whole if whole is None else str(quantity(whole, name)),
        )
    elif param := worker_groups.START_PARAMS.get(name):
        group.value["rayStartParams"] = group["rayStartParams"].value or {}
        put(group.value["rayStartParams"], [param], None if whole is None else str(whole))
    else:
        _put_custom(group, name, whole)


def _own_key(group: Value, name: str) -> str | None:
    return next((key for key, _ in group["resources"].items() if resource_name(key) == name), None)


def tune_resources(group: Value, before: Mapping[str, float], wanted: Mapping[str, float]) -> None:
    """Each amount is changed where Ray reads it from, and in the container too if that said the same."""
    now = worker_groups.ray_resources(group)
    for name, amount in changed_keys(dict(before), {"cpu": 0, **wanted}).items():
        if name == "cpu" and not amount:
            state_offer(group, name, 0)
        elif amount or now.get(name):
            param = group["rayStartParams"][worker_groups.START_PARAMS.get(name, "")]
            is_overridden = _own_key(group, name) or param or name in custom_param(group)
            limit = next((part.quantity(name) for each, part in container_amounts(group) if each == name), None)
            if name in CONTAINER_KEYS and (not is_overridden or not amount or limit in (now.get(name), None)):
                _tune_container(group, name, amount or None)
            if is_overridden or name not in CONTAINER_KEYS:
                state_offer(group, name, amount)


def _tune_container(group: Value, name: str, amount: float | None) -> None:
    """A request that was below the limit stays, unless the limit falls below it."""
    container = ray_container(group)
    found = [part for each, part in container_amounts(group) if each == name]
    least = min(found[0].quantity(name), amount or 0) if found else 0
    places = {part.location[-2:]: part.value for part in found if part.quantity(name) >= least}
    for place, old in (places or {(side, CONTAINER_KEYS[name]): "" for side in ("limits", "requests")}).items():
        spelt = None if amount is None else quantity(amount, name, old)
        put(container.value, ["resources", *place], str(spelt) if spelt and isinstance(old, str) else spelt)


def _put_custom(group: Value, name: str, amount: int | None) -> None:
    custom = dict(custom_param(group).value)
    put(custom, [name], amount)
    group.value["rayStartParams"] = group["rayStartParams"].value or {}
    put(group.value["rayStartParams"], ["resources"], json.dumps(json.dumps(custom)) if custom else None)
