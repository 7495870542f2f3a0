"""Reads a KubeSchedulerConfiguration, bare or in a ConfigMap, and the profile that a pod names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from ...formats import Data, Found, Importer, Reader, Refusals, Value, embedded
from ...kubernetes.manifests.pods import Manifests, Pod, PodReader
from ...notation.quantities import resource_name
from ...scenario.model.pods import ZONE
from ...scenario.model.scenario import Scenario
from .settings import BALANCE, DEFAULT_PROFILE, DEFAULT_WEIGHTS, FIT, POD_AFFINITY, SPREAD, Profile

KIND = "KubeSchedulerConfiguration"
PREEMPTION = "DefaultPreemption"
BACKOFFS = {"initial_backoff": ("podInitialBackoffSeconds", 1), "max_backoff": ("podMaxBackoffSeconds", 10)}

_SUBJECT = f"The {KIND}"
_NAMES_ITS_KIND = re.compile(rf"""\bkind["']?\s*:\s*["']?{KIND}\b""")
_FILTERS = ("NodeUnschedulable", "NodeName", "NodePorts", *(name for name in DEFAULT_WEIGHTS if name != BALANCE))
_OTHER_PLUGINS = (
    *("PrioritySort", "SchedulingGates", "DefaultBinder", "ImageLocality", "DynamicResources", PREEMPTION),
    *("VolumeBinding", "VolumeRestrictions", "VolumeZone", "NodeVolumeLimits"),
)
_KNOWN_PLUGINS = {*_FILTERS, *DEFAULT_WEIGHTS, *_OTHER_PLUGINS}
_READ_ARGS = {
    FIT: ("scoringStrategy",),
    BALANCE: ("resources",),
    SPREAD: ("defaultingType", "defaultConstraints"),
    POD_AFFINITY: ("hardPodAffinityWeight",),
}
_CONSTRAINT_KEYS = ("topologyKey", "maxSkew", "whenUnsatisfiable")
_ALWAYS_SCORED = 100
"""kube-scheduler looks at every node until this many have passed its filters."""


@dataclass
class _Profiles:
    others: dict[str, Data] = field(default_factory=dict)
    """All but the default one, by name."""


def _key_of_config(document: dict[Any, Any]) -> Any:
    data = document.get("data") if document.get("kind") == "ConfigMap" else None
    files = data.items() if isinstance(data, dict) else ()
    return next((key for key, file in files if _NAMES_ITS_KIND.search(str(file))), None)  # An export makes it data.


def holder_of_config(document: Value) -> Value:
    """The document itself, or the text inside it that holds the configuration."""
    key = _key_of_config(document.value)
    return document if key is None else document["data"][key]


def name_of_profile(profile: Value) -> str:
    return profile["schedulerName"].text(DEFAULT_PROFILE)


def args_of(profile: Value, plugin: str) -> Value:
    """An empty value if the profile does not configure the plugin."""
    configured = (each["args"] for each in profile["pluginConfig"] if each["name"].text() == plugin)
    return next(configured, Value(None, profile.source, profile.location))


def _read(document: Value, found: Found) -> None:
    config, report = embedded(holder_of_config(document)), found.report
    report.subjects[_SUBJECT] = True
    refusals = Refusals(report, f"kube-scheduler would refuse the {KIND}")
    found.show_scheduler("kube-scheduler", f"the files have a {KIND}")
    found.scheduler |= {name: _backoff(config[key], default) for name, (key, default) in BACKOFFS.items()}
    if found.scheduler["max_backoff"] < found.scheduler["initial_backoff"]:
        raise config["podInitialBackoffSeconds"].refuse("This is above podMaxBackoffSeconds. Lower it, or raise that.")
    if config["extenders"]:
        report.ignored(f"{_SUBJECT} has extenders, whose filters and scores are not modelled.")
    profiles, others = list(config["profiles"]) or [Value({}, config.source)], found.shared(_Profiles).others
    names = [name_of_profile(each) for each in profiles]
    if len(set(names)) < len(names):
        refusals.add("two profiles have the same schedulerName")
    for name, profile in zip(names, profiles, strict=True):
        settings = _profile(profile, refusals.about(name))
        for sentence, of in _left_out(profile):
            report.ignored(f"{_SUBJECT} {sentence}", of)
        if name == DEFAULT_PROFILE:
            found.scheduler |= {key: value for key, value in settings.items() if key != "name"}
        else:
            others[name] = settings
        report.read(f"{_SUBJECT} gives the scheduler's profiles.", f"{name}: {settings['scoring_strategy']}")
    found.scheduler["profiles"] = list(others.values())
    found.shared(Manifests).scheduler_names.update(others)
    if DEFAULT_PROFILE not in names:
        report.assumed(f"Pods that name no scheduler use {DEFAULT_PROFILE}, which shares a queue with these profiles.")


def _backoff(seconds: Value, default: int) -> int:
    if seconds.integer(default) < 1:
        raise seconds.refuse("A backoff is at least 1 second. Use 1 or more.")
    return seconds.integer(default)


def _profile(profile: Value, refusals: Refusals) -> Data:
    """Every setting, so that one which the file leaves out replaces that of an open scenario."""
    strategy, spread = args_of(profile, FIT)["scoringStrategy"], args_of(profile, SPREAD)
    shape = strategy["requestedToCapacityRatio"]["shape"]
    weights = {resource_name(each["name"].text()): each["weight"].integer() or 1 for each in strategy["resources"]}
    scores = {name: weight_of(profile, name) for name in DEFAULT_WEIGHTS}
    settings = {
        "name": name_of_profile(profile),
        "scoring_strategy": strategy["type"].text("LeastAllocated"),
        "resource_weights": weights,
        "score_shape": {each["utilization"].integer(): each["score"].integer() for each in shape},
        "plugin_weights": {name: weight for name, weight in scores.items() if weight != DEFAULT_WEIGHTS[name]},
        "balanced_resources": [each["name"].text() for each in args_of(profile, BALANCE)["resources"]],
        "hard_pod_affinity_weight": args_of(profile, POD_AFFINITY)["hardPodAffinityWeight"].integer(1),
        "defaulting_type": spread["defaultingType"].text("System"),
        "default_constraints": [_constraint(each) for each in spread["defaultConstraints"]],
        "preemption": _entry_at(profile, "postFilter", PREEMPTION) is not None,
    }
    if settings["default_constraints"] and settings["defaulting_type"] == "System":
        refusals.add("defaultConstraints need defaultingType: List")
        settings["defaulting_type"] = "List"
    if settings["scoring_strategy"] == "RequestedToCapacityRatio" and not shape:
        refusals.add("RequestedToCapacityRatio needs a shape")
    try:
        return Profile.model_validate(settings).model_dump(mode="json")
    except ValidationError as error:
        first = error.errors()[0]
        title = Profile.model_fields[str(first["loc"][0])].title
        problem = first["msg"].removeprefix("Value error, ").removesuffix(".")
        raise profile.refuse(f"{title} of this profile: {problem}, not {first['input']}. Correct it.") from None


def _constraint(entry: Value) -> Data:
    return {
        "topology_key": entry["topologyKey"].required(ZONE).text(),
        "max_skew": entry["maxSkew"].required("maxSkew: 1").integer(),
        "when_unsatisfiable": entry["whenUnsatisfiable"].required("ScheduleAnyway").text(),
    }


def weight_of(profile: Value, plugin: str) -> int:
    """0 if its score is off. A plugin that is enabled by name without a weight has 1, and not its default."""
    if (entry := _entry_at(profile, "score", plugin)) is None:
        return 0
    return (entry["weight"].integer() or 1) if entry else DEFAULT_WEIGHTS[plugin]


def _entry_at(profile: Value, point: str, plugin: str) -> Value | None:
    """What enables a plugin at an extension point: an entry, an empty value if it is on by default, or else None."""
    for plugins in (profile["plugins"][point], profile["plugins"]["multiPoint"]):
        if entry := next((each for each in plugins["enabled"] if each["name"].text() == plugin), None):
            return entry
        if any(each["name"].text() in (plugin, "*") for each in plugins["disabled"]):
            return None
    return Value(None, profile.source)


def _left_out(profile: Value) -> Iterator[tuple[str, str]]:
    for name in (name for name in _FILTERS if _entry_at(profile, "filter", name) is None):
        yield "switches filters off, but the simulation applies them all.", name
    for plugins in profile["plugins"].values():
        for name in (each["name"].text() for each in plugins["enabled"]):
            if name not in _KNOWN_PLUGINS:
                yield "enables plugins that are not modelled.", name
    for entry in profile["pluginConfig"]:
        name = entry["name"].text()
        for key in entry["args"].other_keys(("apiVersion", "kind", *_READ_ARGS.get(name, ()))):
            if name not in _OTHER_PLUGINS and entry["args"][key].value is not False:
                yield "gives plugins arguments that are not modelled.", f"{name}.{key}"
    for constraint in args_of(profile, SPREAD)["defaultConstraints"]:
        for key in constraint.other_keys(_CONSTRAINT_KEYS):
            yield "gives plugins arguments that are not modelled.", f"{SPREAD}.defaultConstraints.{key}"


READER = Reader(
    f"{KIND}, bare or in a ConfigMap",
    lambda document: document.get("kind") == KIND or _key_of_config(document) is not None,
    _read,
)


class KubeSchedulerImporter(Importer):
    readers = (READER,)
    guide = "kube-scheduler", f"Its {KIND}, or the ConfigMap that holds it, if you have changed its defaults"

    def check_scenario(self, scenario: Scenario, found: Found) -> None:
        nodes = sum(pool.initial_nodes for pool in scenario.pools)
        if scenario.scheduler_kind == "kube-scheduler" and nodes > _ALWAYS_SCORED:
            found.report.assumed(
                f"kube-scheduler scores every node here. With over {_ALWAYS_SCORED} nodes the real one scores only a "
                "sample, unless percentageOfNodesToScore is 100, so it may choose a node with a lower score."
            )


class KubeSchedulerPodReader(PodReader):
    def job_fields(self, pod: Pod, found: Found) -> Data:
        name = pod.spec["schedulerName"].text()
        return {"profile": name} if name in found.shared(_Profiles).others else {}
