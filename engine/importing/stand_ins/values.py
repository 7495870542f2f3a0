"""Stand-ins for single values: a machine's size and price, a boot time, a runtime."""

from contextlib import suppress

from ...formats import Data, Found
from ...formats.found import STAND_IN_RUNTIME
from ...formats.importers import StandIns
from ...notation.durations import format_duration
from ...notation.quantities import describe_resources, parse_quantity, resource_name
from ...registry import Feature
from ...scenario.model.child_clusters import SECTION

_GI = 2**30
_PRICES = {"cpu": 0.03, "memory": 0.004 / _GI, "gpu": 1.5}
_USUAL_NODE = {"cpu": 8, "memory": 32 * _GI}


def fill_values(found: Found) -> None:
    """Entries of the open scenario have been filled before, or are as their author wants them."""
    for name, pool in found.pools.items():
        if pool.origin is not None or f"pools[{name}]" in found.stand_ins:
            _fill_pool(pool.data, found)
    jobs = [("", job.data) for job in found.jobs.values() if job.origin is not None]
    for name, child in found.children.items():
        jobs += ((f"{SECTION}[{name}].", job) for job in child.data.get("jobs", ()) if job.get("runtime", "") is None)
    for start, job in jobs:
        if job.get("runtime") is None:
            job["runtime"] = STAND_IN_RUNTIME
            found.stand_ins.append(f"{start}jobs[{job['name']}].runtime")
            found.report.assumed(f"A job with no runtime runs for {format_duration(STAND_IN_RUNTIME)}.", job["name"])


def _fill_pool(pool: Data, found: Found) -> None:
    name = pool["name"]

    def stand_in(field: str, value: object, sentence: str) -> None:
        pool[field] = value
        found.stand_ins.append(f"pools[{name}].{field}")
        found.report.assumed(sentence, name)

    if not (pool.get("resources") or pool.get("machine_type") or found.autoscaler_has(Feature.MACHINE_CHOICE)):
        stand_in("resources", _USUAL_NODE, f"A node with no size has {describe_resources(_USUAL_NODE)}.")
    if "price_per_hour" not in pool and pool.get("resources") and not pool.get("machine_type"):
        rates = f"${_PRICES['cpu']} a core, ${_PRICES['memory'] * _GI:g} a GiB and ${_PRICES['gpu']:.2f} a GPU"
        stand_in("price_per_hour", _price(pool), f"A node with no price costs {rates} by the hour.")
    if "boot_time" not in pool and found.autoscaler_has(Feature.AUTOSCALER):
        seconds = StandIns.of(found.node_autoscaler).boot_time
        stand_in("boot_time", seconds, f"A new node takes {format_duration(seconds)} to boot.")


def _price(pool: Data) -> float:
    """A value that is not an amount is left for the scenario to refuse."""
    amounts = {}
    for key, value in pool.get("resources", {}).items():
        with suppress(ValueError):
            amounts[resource_name(key)] = parse_quantity(value, resource_name(key))
    return min(round(sum(amounts.get(name, 0) * price for name, price in _PRICES.items()), 4), 10**9)
