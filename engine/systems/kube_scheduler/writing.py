"""kube-scheduler's KubeSchedulerConfiguration."""

from collections.abc import Iterable
from typing import Any

from ...formats import Data, Value
from ...formats.writing import DataFormat, Draft, put
from ...formats.writing.draft import Equivalents, opened_for_editing
from ...formats.writing.untuned import Untuned
from ...notation.fields import Section
from ...notation.quantities import resource_name
from ...scenario.model.scenario import Scenario
from .reading import BACKOFFS, KIND, PREEMPTION, READER, args_of, holder_of_config, name_of_profile, weight_of
from .settings import (
    BALANCE,
    DEFAULT_PROFILE,
    FIT,
    POD_AFFINITY,
    SPREAD,
    KubeSchedulerSettings,
    Profile,
    ProfileSettings,
    kubernetes_name,
    profiles_of,
)


def _meaning(profile: ProfileSettings) -> Data:
    """Its settings, with the defaults spelt out and without those that it does not use."""
    return {name: getattr(profile, name) for name in ProfileSettings.model_fields} | {
        "resource_weights": profile.weighted_resources,
        "score_shape": profile.shape_points if profile.scoring_strategy == "RequestedToCapacityRatio" else [],
        "plugin_weights": profile.weights,
        "balanced_resources": profile.resources_to_balance,
        "default_constraints": profile.default_constraints if profile.defaulting_type == "List" else (),
    }


class KubeSchedulerEquivalents(Equivalents):
    def normalised(self, section: Section) -> Data:
        if not isinstance(section, KubeSchedulerSettings):
            return {}
        return _meaning(section) | {"profiles": {each.name: _meaning(each) for each in section.profiles}}


class ConfigurationFile(DataFormat):
    key, title, file_name, scheduler = "kube-scheduler", KIND, "kube-scheduler-config.yaml", "kube-scheduler"
    reader = READER

    def blank(self, scenario: Scenario) -> list[Data]:
        profiles = [{"schedulerName": DEFAULT_PROFILE}]
        return [{"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": KIND, "profiles": profiles}]

    def without_untuned(self, untuned: Untuned) -> Scenario:
        scheduler = untuned.reset(untuned.scenario.scheduler, untuned.file.scheduler)
        return untuned.scenario.model_copy(update={"scheduler": scheduler})

    def tune(self, draft: Draft) -> None:
        *earlier, document = draft.objects
        if earlier:
            raise document.refuse(f"This is the second {KIND} in the file. Keep one.")
        config = opened_for_editing(document, holder_of_config(document))
        now, wanted = (KubeSchedulerSettings.of(each) for each in (draft.read().scheduler, draft.wanted.scheduler))
        for name, (key, _) in BACKOFFS.items():
            if getattr(now, name) != getattr(wanted, name):
                put(config.value, [key], max(round(getattr(wanted, name)), 1))
        before, after = profiles_of(now), profiles_of(wanted)
        entries = {name_of_profile(each): each.value for each in config["profiles"]} or {DEFAULT_PROFILE: {}}
        for name, profile in after.items():
            old = _meaning(before.get(name) or Profile(name=name))
            changed = [setting for setting, value in _meaning(profile).items() if value != old[setting]]
            if changed or name not in before:
                entry = entries.setdefault(name, {"schedulerName": name})
                _tune_profile(Value(entry, config.source), profile, changed)
        if (kept := {name: entry for name, entry in entries.items() if name in after}) != {DEFAULT_PROFILE: {}}:
            for name, entry in kept.items() if len(kept) > 1 else ():  # Only a sole profile may go without a name.
                entry.setdefault("schedulerName", name)
            put(config.value, ["profiles"], list(kept.values()) or None)
        if draft.is_new:
            draft.notes.append(
                "Pass this file to kube-scheduler with --config, after adding its clientConnection. Where the control "
                "plane is managed for you, run a second scheduler with it, under another schedulerName."
            )


def _tune_profile(entry: Value, profile: ProfileSettings, changed: list[str]) -> None:
    meaning, strategy = _meaning(profile), args_of(entry, FIT)["scoringStrategy"]
    shape = [{"utilization": used, "score": score} for used, score in meaning["score_shape"]]
    constraints = [
        {"maxSkew": each.max_skew, "topologyKey": each.topology_key, "whenUnsatisfiable": each.when_unsatisfiable}
        for each in meaning["default_constraints"]
    ]
    weighted = _resources(strategy["resources"], profile.weighted_resources.items())
    balanced = _resources(args_of(entry, BALANCE)["resources"], ((name, 1) for name in profile.resources_to_balance))
    places: dict[str, tuple[str, list[str], Any]] = {
        "scoring_strategy": (FIT, ["scoringStrategy", "type"], profile.scoring_strategy),
        "resource_weights": (FIT, ["scoringStrategy", "resources"], weighted),
        "score_shape": (FIT, ["scoringStrategy", "requestedToCapacityRatio", "shape"], shape or None),
        "balanced_resources": (BALANCE, ["resources"], balanced),
        "hard_pod_affinity_weight": (POD_AFFINITY, ["hardPodAffinityWeight"], profile.hard_pod_affinity_weight),
        "defaulting_type": (SPREAD, ["defaultingType"], profile.defaulting_type),
        "default_constraints": (SPREAD, ["defaultConstraints"], constraints or None),
    }
    for name, (plugin, path, value) in places.items():
        # kube-scheduler refuses a scoringStrategy that has no type.
        if name in changed or (name == "scoring_strategy" and "resource_weights" in changed):
            put(_listed(entry.value, ["pluginConfig"], plugin), ["args", *path], value)
    for plugin, weight in profile.weights.items():
        if weight != weight_of(entry, plugin):
            _switch(entry, "score", plugin, {"weight": weight} if weight else None)
    if "preemption" in changed:
        _switch(entry, "postFilter", PREEMPTION, {} if profile.preemption else None)


def _resources(present: Value, weights: Iterable[tuple[str, int]]) -> list[Data]:
    """Resources keep the names that they have in the file."""
    names = {resource_name(each["name"].text()): each["name"].text() for each in present}
    return [{"name": names.get(name, kubernetes_name(name)), "weight": weight} for name, weight in weights]


def _switch(profile: Value, point: str, plugin: str, fields: Data | None) -> None:
    """Enables the plugin with those fields, or with None disables it."""
    wanted, other = ("disabled", "enabled") if fields is None else ("enabled", "disabled")
    others = [each.value for each in profile["plugins"][point][other] if each["name"].text() != plugin]
    put(profile.value, ["plugins", point, other], others or None)
    _listed(profile.value, ["plugins", point, wanted], plugin).update(fields or {})


def _listed(profile: Data, path: list[str], name: str) -> Data:
    """The entry of that name in one of the profile's lists. It is added if it is missing."""
    holder = profile
    for key in path[:-1]:
        holder[key] = holder.get(key) or {}
        holder = holder[key]
    holder[path[-1]] = holder.get(path[-1]) or []
    entries: list[Data] = holder[path[-1]]
    if not any(each.get("name") == name for each in entries):
        entries.append({"name": name})
    return next(each for each in entries if each.get("name") == name)
