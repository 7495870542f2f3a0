"""A setting path in words, and a change of settings as an instruction that gives the old and the new values."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ...notation.durations import format_duration, parse_duration
from ...notation.fields import FOR_PEOPLE
from ...notation.phrases import uncapitalised
from ...notation.quantities import format_quantity, parse_quantity
from ...registry import parts
from ..checks.validation import entry_name, section_in
from ..model.actions import ACTIONS, Resize
from ..model.pool_machines import machines
from ..model.scenario import Scenario, gang_of
from .paths import assign, get_setting
from .problem_places import entry_noun
from .switching import is_switch
from .system_part import NO_LIMIT, Editing

_NOUNS = {
    "pools.min": "minimum size",
    "pools.max": "maximum size",
    "pools.initial": "starting size",
    "pools.resources": "node size",
    "ray_clusters.pools.min": "minReplicas",
    "ray_clusters.pools.max": "maxReplicas",
    "ray_clusters.pools.initial": "starting replicas",
    "ray_clusters.pools.resources.*": "{} offer",
    "ray_clusters.autoscaler.kind": "autoscaler",
    "ray_clusters.autoscaler.version": "autoscaler version",
    "ray_clusters.autoscaler.idle_timeout": "idle timeout",
    "ray_clusters.autoscaler.head.*": "head's {} offer",
    "ray_job.shutdown_after_job_finishes": "shutdownAfterJobFinishes setting",
    "jobs.at": "arrival time",
    "jobs.count": "number of asks",
    "jobs.resources": "requests",
    "jobs.gang": "gang scheduling",
    "jobs.on_preempt": "response to preemption",
    "jobs.max_unavailable": "pod disruption budget (max unavailable)",
    "jobs.placement_group": "placement group strategy",
    "jobs.completions": "number of completions",
    "jobs.other_scheduler": "missing scheduler",
    "jobs.node_name": "pinned node",
    "jobs.stuck": "reason for being stuck",
    "jobs.running_on": "pods that already run",
    "running_on.*": "number of pods already on {}",
    "nodes.resources": "allocatable resources",
    "nodes.resources.*": "allocatable {}",
    "node_affinity.selector": "selector",
    "topology_spread.selector": "selector",
    "topology_spread.when_unsatisfiable": "whenUnsatisfiable setting",
    "topology_spread.min_domains": "minimum number of domains",
    "pod_affinity.selector": "selector",
    "pod_anti_affinity.selector": "selector",
    "disruption_budgets.selector": "selector",
    "disruption_budgets.min_available": "minimum of available pods",
    "disruption_budgets.max_unavailable": "maximum of unavailable pods",
    "hard.*": "{} limit",
    "hard.pods": "limit on pods",
    "repeat.every": "time between submissions",
    "repeat.pattern": "pattern of submissions",
    "repeat.times": "number of submissions",
    "repeat.until": "end of submissions",
    "repeat.peak": "busiest time of day",
    "runtime.distribution": "runtime distribution",
    "runtime.mean": "mean runtime",
    "runtime.stddev": "standard deviation of the runtime",
    "runtime.min": "shortest runtime",
    "runtime.max": "longest runtime",
    "children.count": "number of nested tasks",
    "children.resources": "nested tasks' requests",
    "children.runtime": "nested tasks' runtime",
    "queues.max": "limit",
    "queues.max_applications": "limit on applications",
    "actions.max": "limit",
    "actions.max_applications": "limit on applications",
    "actions.at": "time",
    "actions.lasts": "duration",
    "actions.to": "number of nodes",
    "actions.count": "number of nodes",
    "autoscaler.interval": "time between the autoscaler's passes",
    "autoscaler.max_workers": "maximum size of the cluster",
    "faults.demand_lag": "lag with which the autoscaler sees demand",
    "faults.extra_overhead": "overhead that the autoscaler overlooks",
    "faults.missing_overhead": "overhead that the autoscaler imagines",
    "resources.*": "{} request",
    "pools.resources.*": "{} count per node",
    "children.resources.*": "nested tasks' {} request",
    "instance_types.resources.*": "{} count",
    "labels.*": "{} label",
    "label_selector.*": "{} selector",
    "properties.*": "{}",
}
"""Keyed by the last few fields of a path, with `.*` or `.KEY` for a key of a mapping. Systems add their own.

Any other field goes by its title, and any other key stands before the noun of its mapping.
"""

_RESOURCE_WORDS = {"cpu": "CPU", "gpu": "GPU", "nodes": "node"}
_LIMITS = ("max", "max_workers", "max_applications", "max_unavailable")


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
    """An instruction in lower case, such as `raise the GPU guarantee of root.research from 24 to 72`."""
    return ", and ".join(_instruction(scenario, path, value) for path, value in settings.items())


def _instruction(scenario: Scenario, path: str, value: object) -> str:
    setting, name = _setting(scenario, path), setting_name(scenario, path)
    old, new = (_in_force(scenario, setting, each) for each in (get_setting(scenario, path), value))
    before, after = (_magnitude(setting, each) for each in (old, new))
    if _in_words(old) == _in_words(new) or (before is not None and before == after):
        return f"keep {name} at {_in_words(old)}"
    verb = "change" if before is None or after is None else "raise" if after > before else "lower"
    return f"{verb} {name} from {_in_words(old)} to {_in_words(new)}"


def _setting(scenario: Scenario, path: str) -> _Setting:
    value: Any = scenario.model_dump(mode="json", include={re.split(r"[.\[]", path)[0].strip()}, context=FOR_PEOPLE)
    model: type[BaseModel] | None = Scenario
    steps: list[str] = []
    owners: list[str] = []
    noun, key, entry, title = "", None, "", ""
    for step in assign(value, path, ""):
        value = value[step]
        if isinstance(step, int):
            owners.insert(0, _entry_words(steps[-1], title, step, value))
            noun, entry = "", entry or entry_name(value)
            model = ACTIONS.get(value.get("do", ""), model) if isinstance(value, dict) else model
        elif model and step in model.model_fields:
            field = model.model_fields[step]
            steps.append(step)
            is_toggle = isinstance(field.default, bool)  # Its title is seldom a noun.
            title = f'"{field.title}" setting' if is_toggle else uncapitalised(field.title or step)
            known = _noun(".".join(steps[-3:]), ".".join(steps[-2:]))
            noun = "number of pods" if (model, step) == (Resize, "to") else known or title
            model = section_in(field.annotation)
        else:
            noun, key = (step, None) if model else (_key_noun(steps, noun, step), step)
    return _Setting(tuple(steps), key, entry, noun, " of ".join(owners))


def _entry_words(within: str, title: str, position: int, entry: Any) -> str:
    title = "Jobs" if within == "jobs" else title  # A Ray cluster calls its list Tasks.
    if within == "queues":
        return entry_name(entry) or "a queue"
    if within == "actions" and isinstance(entry, dict):
        target = next((f" for {entry[name]}" for name in ("queue", "pool", "job", "node") if entry.get(name)), "")
        when = f" at {entry['at']}" if entry["at"] else ""
        return f"the {entry['do']} action{target}{when}"
    if isinstance(entry, dict) and "key" in entry:
        return f"the {entry['key']} {title.removesuffix('s')}"
    return f"{entry_noun(title).removeprefix('named ')} {entry_name(entry) or position + 1}"


def _noun(*names: str) -> str:
    """The noun for the first of these that has one."""
    tables = [_NOUNS, *(part.nouns for part in parts(Editing))]
    return next((nouns[name] for name in names for nouns in tables if name in nouns), "")


def _key_noun(steps: list[str], noun: str, key: str) -> str:
    pattern = _noun(f"{steps[-1]}.{key}", *(f"{'.'.join(steps[-last:])}.*" for last in (3, 2, 1))) or f"{{}} {noun}"
    if key == "memory":
        pattern = pattern.replace(" count", "")
    return pattern.replace("{}", key if "label" in steps[-1] else _RESOURCE_WORDS.get(key, key))


def _in_force(scenario: Scenario, setting: _Setting, value: object) -> object:
    """The value itself, or what applies while the setting is empty."""
    if value is not None:
        return NO_LIMIT if (setting.steps[-1:], value) == (("max_applications",), 0) else value
    pool = next((pool for pool in scenario.pools if pool.name == setting.entry), None)
    match setting.steps:
        case ("pools", "initial") if pool:
            return max(pool.min, len(pool.nodes))
        case ("pools", "resources") if pool and pool.machine_type and setting.key:
            return format_quantity(machines(scenario, pool)[0].nominal.get(setting.key, 0), setting.key)
        case ("autoscaler", "interval"):
            return format_duration(scenario.autoscaler.model_copy(update={"interval": None}).pass_interval)
        case ("scheduler", "kind"):
            return scenario.scheduler_kind
        case ("jobs", "gang"):
            members = (jobs for jobs in scenario.applications() if any(job.name == setting.entry for job in jobs))
            return bool(gang_of(next(members, [])))
        case ("jobs", "runtime", _):
            return None
        case ("jobs", "completions"):
            return next((job.count for job in scenario.jobs if job.name == setting.entry), None)
        case ("disruption_budgets", _):
            return None
        case ("resource_quotas", _) if setting.key:
            return NO_LIMIT
        case (*_, "guaranteed") if setting.key:
            return 0
        case (*_, last) if last in _LIMITS:
            return NO_LIMIT
    values = (part.value_if_unset(scenario, setting.steps, setting.entry, setting.key) for part in parts(Editing))
    return next(filter(None, values), None)


def _magnitude(setting: _Setting, value: object) -> float | None:
    """A number to compare by, for values that can be raised and lowered."""
    if value in (NO_LIMIT, "never", "forever"):
        return float("inf")
    if isinstance(value, bool) or not isinstance(value, int | float | str) or is_switch(".".join(setting.steps)):
        return None
    is_amount = setting.key is not None and setting.steps[-1] != "properties"
    with suppress(ValueError):
        return float(str(value).removesuffix("%"))
    with suppress(ValueError):
        return parse_quantity(value) if is_amount else parse_duration(value)
    return None


def _in_words(value: object) -> str:
    match value:
        case None:
            return "unset"
        case bool():
            return "on" if value else "off"
        case int() | float():
            return f"{int(value):,}" if value == int(value) else str(value)
        case list() | tuple():
            return ", ".join(map(_in_words, value)) or "none"
        case dict():
            parts = (f"{name}: {_in_words(each)}" for name, each in value.items() if each not in (None, [], {}))
            return f"{{{', '.join(parts)}}}" if value else "none"
    return str(value)
