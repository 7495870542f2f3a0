"""Stand-ins for single values: a machine's size and price, a boot time, a runtime."""

from collections.abc import Mapping
from contextlib import suppress

from ...formats.found import Data, Found
from ...formats.instance_types import is_estimate
from ...notation.durations import format_duration
from ...notation.quantities import describe_resources, parse_quantity, resource_name

RUNTIME = 1800.0

_GI = 2**30
_BOOT_TIMES = {"karpenter": 60.0, "vertex": 180.0}
_USUAL_BOOT_TIME = 120.0
_PRICES = {"cpu": 0.03, "memory": 0.004 / _GI, "gpu": 1.5}
_USUAL_NODE = {"cpu": 8, "memory": 32 * _GI}


def fill_values(found: Found) -> None:
    """Entries of the open scenario have been filled before, or are as their author wants them."""
    for name in (name for name in found.instance_types if is_estimate(found, name)):
        found.stand_ins += [f"instance_types[{name}].resources", f"instance_types[{name}].price_per_hour"]
    for name, pool in found.pools.items():
        if pool.origin is not None or f"pools[{name}]" in found.stand_ins:
            _fill_pool(pool.data, found)
    for name, job in found.jobs.items():
        if job.origin is not None and "runtime" not in job.data:
            job.data["runtime"] = RUNTIME
            found.stand_ins.append(f"jobs[{name}].runtime")
            found.report.assumed(f"A runtime of {format_duration(RUNTIME)} where the files give none.", name)


def _fill_pool(pool: Data, found: Found) -> None:
    name, kind = pool["name"], found.autoscaler_kind

    def stand_in(field: str, value: object, sentence: str) -> None:
        pool[field] = value
        found.stand_ins.append(f"pools[{name}].{field}")
        found.report.assumed(sentence, name)

    if not (pool.get("resources") or pool.get("machine_type") or kind == "karpenter"):
        stand_in("resources", _USUAL_NODE, f"Nodes of {describe_resources(_USUAL_NODE)} where the files give no size.")
    if "price_per_hour" not in pool and pool.get("resources") and not pool.get("machine_type"):
        rates = f"${_PRICES['cpu']} a core, ${_PRICES['memory'] * _GI:g} a GiB and ${_PRICES['gpu']:.2f} a GPU"
        stand_in("price_per_hour", _price(_amounts(pool)), f"An hourly price of {rates}.")
    if "boot_time" not in pool and kind != "none":
        seconds = _BOOT_TIMES.get(kind, _USUAL_BOOT_TIME)
        stand_in("boot_time", seconds, f"A boot time of {format_duration(seconds)}.")


def _amounts(pool: Data) -> dict[str, float]:
    """A value that is not an amount is left for the scenario to refuse."""
    amounts = {}
    for key, value in pool.get("resources", {}).items():
        with suppress(ValueError):
            amounts[resource_name(key)] = parse_quantity(value, resource_name(key))
    return amounts


def _price(resources: Mapping[str, float]) -> float:
    return min(round(sum(resources.get(name, 0) * price for name, price in _PRICES.items()), 4), 10**9)
