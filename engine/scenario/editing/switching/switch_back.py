"""Putting back what a switch set aside. Whatever the user has changed since then stays as they left it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from pydantic import ValidationError

from ....notation.fields import Section
from ...model.cluster import Pool
from ...model.pool_machines import machines
from ...model.scenario import Scenario, Slider
from ..machine_choice import machine_fields
from ..set_aside import AdaptedPool, SetAside, position_among_all
from ..update_references import renumber
from .adapt_pools import Origin, under

_Entry = TypeVar("_Entry")


def restored(scenario: Scenario, aside: SetAside) -> tuple[Scenario, dict[str, Origin]]:
    """Also returns each pool's origin. The scenario is not validated, since its autoscaler may refuse what is back."""
    records = {each.now.name: each for each in aside.adapted_pools}
    pools, origins = [], {}
    for pool in scenario.pools:
        back, origins[pool.name] = _pool(scenario, pool, records.get(pool.name))
        pools.append(back)
    for each in aside.pools.values():
        record = records.get(each.name)
        origins[each.name] = _origin(record) if record else Origin.of(scenario)
    sliders = {"sliders": [slider.model_dump(mode="json") for slider in scenario.sliders]}
    for kind in ("pools", "actions"):
        named = {**sliders, "pools": [{"name": pool.name} for pool in pools]}
        renumber(named, (kind,), partial(position_among_all, set_aside=list(getattr(aside, kind))))
    settings = aside.adapted_autoscaler
    fields = _untouched(scenario.autoscaler, settings.was, settings.now) if settings else {}
    parts = {
        "autoscaler": scenario.autoscaler.model_copy(update=fields),
        "pools": _inserted(pools, aside.pools),
        "actions": _inserted(scenario.actions, aside.actions),
        "sliders": _inserted([Slider.model_validate(each) for each in sliders["sliders"]], aside.sliders),
    }
    return scenario.model_copy(update=parts), origins


def _inserted(entries: Sequence[_Entry], others: Mapping[int, _Entry]) -> tuple[_Entry, ...]:
    together = list(entries)
    for position in sorted(others):
        together.insert(min(max(position, 0), len(together)), others[position])
    return tuple(together)


def _origin(record: AdaptedPool) -> Origin:
    return Origin(record.under, record.mode, record.machine_under)


def _untouched(section: Section, was: Section, now: Section) -> dict[str, Any]:
    """The earlier value of each field that the switch changed and nobody has changed since."""
    return {name: value for name, value in was if value != getattr(now, name) == getattr(section, name)}


def _pool(scenario: Scenario, pool: Pool, record: AdaptedPool | None) -> tuple[Pool, Origin]:
    if record is None:
        return pool, Origin.of(scenario)
    was, now, origin = record.was, record.now, _origin(record)
    fields = _untouched(pool, was, now) | {"labels": _labels(pool.labels, was.labels, now.labels)}
    is_another_machine = any(getattr(pool, name) != getattr(now, name) for name in machine_fields())
    if is_another_machine or not machines(under(scenario, origin.machine_kind), pool.model_copy(update=fields)):
        for name in (*machine_fields(), "price_per_hour", "spot"):
            fields.pop(name, None)
        origin = origin._replace(machine_kind=scenario.autoscaler.kind)
    try:
        return Pool.model_validate(dict(pool) | fields), origin
    except ValidationError:  # The earlier min or max is on the wrong side of one that has been set since.
        return Pool.model_validate(dict(pool) | fields | {"min": pool.min, "max": pool.max}), origin


def _labels(labels: Mapping[str, str], was: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    merged = {key: was.get(key) if labels.get(key) == now.get(key) else labels.get(key) for key in (*was, *labels)}
    return {key: value for key, value in merged.items() if value is not None}
