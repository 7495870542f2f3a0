"""Any setting path in words, and a change of settings as an order with the old and the new values."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ...notation.durations import format_duration, parse_duration
from ...notation.errors import Location
from ...notation.fields import FOR_PEOPLE
from ...notation.quantities import format_quantity, parse_quantity
from ...systems.yunikorn.queue_properties import PROPERTIES, inherited, value_of
from ..checks.validation import entry_name, section_in
from ..model.actions import ACTIONS
from ..model.pool_machines import machines
from ..model.queues import lineage
from ..model.scenario import Scenario, gang_of
from .paths import assign, get_setting

_NOUNS = {
    "pools.min": "minimum size",
    "pools.max": "maximum size",
    "pools.initial": "starting size",
    "pools.resources": "node size",
    "pools.accelerator_count": "number of accelerators",
    "pools.spot": "use of spot machines",
    "pools.consolidation_policy": "consolidation policy",
    "pools.consolidate_after": "wait before consolidation",
    "pools.expire_after": "node lifetime",
    "pools.termination_grace_period": "termination grace period",
    "pools.do_not_disrupt": "do-not-disrupt mark",
    "budgets.nodes": "size",
    "requirements.min_values": "minimum number of values",
    "jobs.at": "arrival time",
    "jobs.count": "number of asks",
    "jobs.resources": "requests",
    "jobs.driver": "driver mark",
    "jobs.gang": "gang scheduling",
    "jobs.preemptible": "preemptible mark",
    "jobs.can_preempt": "permission to preempt",
    "jobs.on_preempt": "response to preemption",
    "jobs.safe_to_evict": "safe-to-evict mark",
    "jobs.do_not_disrupt": "do-not-disrupt mark",
    "jobs.max_unavailable": "pod disruption budget (max unavailable)",
    "jobs.placement_group": "placement group strategy",
    "jobs.keeps_result": "keeping of stored results",
    "repeat.every": "time between submissions",
    "repeat.pattern": "pattern of submissions",
    "repeat.times": "number of submissions",
    "repeat.until": "end of submissions",
    "repeat.peak": "busiest time of day",
    "repeat.swing": "daily swing",
    "runtime.distribution": "runtime distribution",
    "runtime.mean": "mean runtime",
    "runtime.stddev": "standard deviation of the runtime",
    "runtime.min": "shortest runtime",
    "runtime.max": "longest runtime",
    "children.count": "number of nested tasks",
    "children.resources": "nested tasks' requests",
    "children.runtime": "nested tasks' runtime",
    "children.wait": "wait for nested tasks",
    "queues.max": "limit",
    "queues.max_applications": "limit on applications",
    "actions.max": "limit",
    "actions.max_applications": "limit on applications",
    "actions.at": "time",
    "actions.lasts": "duration",
    "actions.to": "number of nodes",
    "actions.count": "number of nodes",
    "scheduler.bugs": "replayed YuniKorn faults",
    "scheduler.quota_preemption": "use of quota preemption",
    "autoscaler.version": "version of Ray's autoscaler",
    "autoscaler.head": "head node's size",
    "autoscaler.interval": "time between the autoscaler's passes",
    "autoscaler.idle_timeout": "autoscaler's idle timeout",
    "autoscaler.max_workers": "maximum size of the cluster",
    "autoscaler.mode": "scaling mode",
    "autoscaler.vpc_peering": "use of VPC peering",
    "autoscaler.spot_to_spot": "use of spot-to-spot consolidation",
    "autoscaler.scale_down_enabled": "removal of unneeded nodes",
    "autoscaler.scale_down_unneeded_time": "scale-down unneeded time",
    "autoscaler.scale_down_delay_after_add": "scale-down delay after a scale-up",
    "autoscaler.scale_down_delay_after_delete": "scale-down delay after a removal",
    "autoscaler.scale_down_utilization_threshold": "scale-down utilisation threshold",
    "autoscaler.scale_down_gpu_utilization_threshold": "scale-down GPU utilisation threshold",
    "autoscaler.max_scale_down_parallelism": "number of nodes removed at once",
    "autoscaler.max_drain_parallelism": "number of nodes drained at once",
    "autoscaler.max_nodes_per_scaleup": "number of nodes added at once",
    "autoscaler.enforce_node_group_min_size": "enforcement of the pools' minimum sizes",
    "autoscaler.expendable_pods_priority_cutoff": "priority below which pods are expendable",
    "faults.demand_lag": "lag with which the autoscaler sees demand",
    "faults.extra_overhead": "overhead that the autoscaler overlooks",
    "faults.missing_overhead": "overhead that the autoscaler imagines",
    "faults.show_over_quota": "showing of over-quota asks to the autoscaler",
    "faults.ignore_pending_groups": "idle removal of nodes that pending groups need",
}
"""By the field and the step that holds it. Any other field's title reads well enough in a sentence."""

_KEY_NOUNS = {
    "resources": "{} request",
    "limits": "{} limit",
    "labels": "{} label",
    "label_selector": "{} selector",
    "pools.resources": "{} count per node",
    "children.resources": "nested tasks' {} request",
    "instance_types.resources": "{} count",
    "head": "head node's {} count",
}
"""For one key of a mapping. Otherwise the key goes before the mapping's own noun."""

_PROPERTY_NOUNS = {"application.sort.priority": "sorting by priority"}
_RESOURCE_WORDS = {"cpu": "CPU", "gpu": "GPU", "nodes": "node"}
_ENTRY_NOUNS = {"pools": "pool", "jobs": "job", "instance_types": "instance type", "budgets": "disruption budget"}
_LIMITS = ("max", "limits", "max_workers", "max_applications", "max_unavailable")
_NO_LIMIT = "no limit"


@dataclass(frozen=True)
class _Setting:
    steps: tuple[str, ...]
    """The names of the fields on the way to it, without list entries or a mapping's key."""
    key: str | None
    """Within a mapping, such as a resource or a property."""
    entry: str
    """The name of the first list entry on the way, such as the pool's."""
    noun: str
    owner: str


def setting_name(scenario: Scenario, path: str) -> str:
    """Such as `the GPU guarantee of root.research`. Raises `ScenarioError` for a path that leads nowhere."""
    setting = _setting(scenario, path)
    return " of ".join(filter(None, [setting.noun and f"the {setting.noun}", setting.owner]))


def describe_change(scenario: Scenario, settings: Mapping[str, object]) -> str:
    """An order in lower case, such as `raise the GPU guarantee of root.research from 24 to 72`."""
    return ", and ".join(_order(scenario, path, value) for path, value in settings.items())


def _order(scenario: Scenario, path: str, value: object) -> str:
    setting, name = _setting(scenario, path), setting_name(scenario, path)
    old, new = (_in_force(scenario, setting, each) for each in (get_setting(scenario, path), value))
    before, after = (_magnitude(setting, each) for each in (old, new))
    if _spelt(old) == _spelt(new) or (before is not None and before == after):
        return f"keep {name} at {_spelt(old)}"
    verb = "change" if before is None or after is None else "raise" if after > before else "lower"
    return f"{verb} {name} from {_spelt(old)} to {_spelt(new)}"


def _setting(scenario: Scenario, path: str) -> _Setting:
    data = scenario.model_dump(mode="json", include={re.split(r"[.\[]", path)[0].strip()}, context=FOR_PEOPLE)
    location = assign(data, path, "")
    model: type[BaseModel] | None = Scenario
    steps: list[str] = []
    owners: list[str] = []
    noun, key, entry = "", None, ""
    for step, value in _walk(data, location):
        if isinstance(step, int):
            owners.insert(0, _entry_words(steps[-1], step, value))
            noun, entry = "", entry or entry_name(value)
            model = ACTIONS.get(value.get("do", ""), model) if isinstance(value, dict) else model
        elif model and step in model.model_fields:
            field = model.model_fields[step]
            steps.append(step)
            noun = _NOUNS.get(".".join(steps[-2:])) or _in_a_sentence(field.title or step)
            model = section_in(field.annotation)
        else:
            noun, key = (step, None) if model else (_key_noun(steps, noun, step), step)
    return _Setting(tuple(steps), key, entry, noun, " of ".join(owners))


def _walk(data: Any, location: Location) -> Iterator[tuple[str | int, Any]]:
    for step in location:
        data = data[step]
        yield step, data


def _entry_words(within: str, position: int, entry: Any) -> str:
    if within == "queues":
        return entry_name(entry) or "a queue"
    if within == "actions" and isinstance(entry, dict):
        target = next((f" for {entry[name]}" for name in ("queue", "pool", "job", "node") if entry.get(name)), "")
        when = f" at {entry['at']}" if entry["at"] else ""
        return f"the {entry['do']} action{target}{when}"
    if within == "requirements" and isinstance(entry, dict):
        return f"the {entry['key']} requirement"
    return f"{_ENTRY_NOUNS.get(within, within.removesuffix('s'))} {entry_name(entry) or position + 1}"


def _key_noun(steps: list[str], noun: str, key: str) -> str:
    if steps[-1] == "properties":
        return _PROPERTY_NOUNS.get(key) or (_in_a_sentence(PROPERTIES[key].title) if key in PROPERTIES else key)
    pattern = _KEY_NOUNS.get(".".join(steps[-2:])) or _KEY_NOUNS.get(steps[-1]) or f"{{}} {noun}"
    if key == "memory":
        pattern = pattern.replace(" count", "")
    return pattern.replace("{}", key if "label" in steps[-1] else _RESOURCE_WORDS.get(key, key))


def _in_a_sentence(title: str) -> str:
    """A first word with capitals of its own, such as GPU or DaemonSet, keeps them."""
    return title if any(letter.isupper() for letter in title.split()[0][1:]) else title[0].lower() + title[1:]


def _in_force(scenario: Scenario, setting: _Setting, value: object) -> object:
    """What applies where a setting is left empty."""
    if value is not None:
        return _NO_LIMIT if (setting.steps[-1:], value) == (("max_applications",), 0) else value
    pool = next((pool for pool in scenario.pools if pool.name == setting.entry), None)
    match setting.steps:
        case ("pools", "initial") if pool:
            return pool.min
        case ("pools", "idle_timeout"):
            return format_duration(scenario.autoscaler.idle_timeout)
        case ("pools", "resources") if pool and pool.machine_type and setting.key:
            return format_quantity(machines(scenario, pool)[0].size.get(setting.key, 0), setting.key)
        case ("autoscaler", "interval"):
            return format_duration(scenario.autoscaler.model_copy(update={"interval": None}).pass_interval)
        case ("scheduler", "kind"):
            return scenario.scheduler_kind
        case ("scheduler", "queues", "properties") if setting.key in PROPERTIES:
            tree = scenario.queue_tree()
            ancestors = (tree[path].properties for path in reversed(lineage(setting.entry)[1:]) if path in tree)
            return value_of(setting.key, inherited(ancestors)) or None
        case ("jobs", "gang"):
            members = (jobs for jobs in scenario.applications() if any(job.name == setting.entry for job in jobs))
            return bool(gang_of(next(members, [])))
        case ("jobs", "runtime", _):
            return None
        case (*_, "guaranteed") if setting.key:
            return 0
        case (*_, last) if last in _LIMITS:
            return _NO_LIMIT
    return None


def _magnitude(setting: _Setting, value: object) -> float | None:
    """For values that can be raised and lowered."""
    if value in (_NO_LIMIT, "never", "forever"):
        return float("inf")
    if isinstance(value, bool) or not isinstance(value, int | float | str) or setting.steps[-1:] == ("version",):
        return None
    is_amount = setting.key is not None and setting.steps[-1] != "properties"
    with suppress(ValueError):
        return float(str(value).removesuffix("%"))
    with suppress(ValueError):
        return parse_quantity(value) if is_amount else parse_duration(value)
    return None


def _spelt(value: object) -> str:
    match value:
        case None:
            return "unset"
        case bool():
            return "on" if value else "off"
        case int() | float():
            return f"{int(value):,}" if value == int(value) else str(value)
        case list() | tuple():
            return ", ".join(map(_spelt, value)) or "none"
        case dict():
            parts = (f"{name}: {_spelt(each)}" for name, each in value.items() if each not in (None, [], {}))
            return f"{{{', '.join(parts)}}}" if value else "none"
    return str(value)
