"""The settings of Karpenter's controller, from its Deployment, one of its pods, or its Helm values."""

import re
from typing import Any

from ....formats import Data, Found, Reader, Value
from ....kubernetes.manifests.pods import Manifests
from ....notation.errors import quote
from .requirements import is_unfilled

DURATIONS = {"batchIdleDuration": "batch_idle", "batchMaxDuration": "batch_max"}
POLICIES = {"preferencePolicy": "preference_policy", "minValuesPolicy": "min_values_policy"}
QUEUE, SPOT_TO_SPOT = "interruptionQueue", "spotToSpotConsolidation"

_CHOICES = {"preferencePolicy": ("Respect", "Ignore"), "minValuesPolicy": ("Strict", "BestEffort")}
_IMAGE = re.compile(r"karpenter(/controller)?[:@]|karpenter/controller$")


def _fields(settings: dict[str, Value], found: Found) -> Data:
    """`settings` has the Helm chart's names."""
    fields: Data = {"kind": "karpenter"}
    for name, value in settings.items():
        if not value or name not in (*DURATIONS, *POLICIES):
            continue
        if is_unfilled(value.text()):
            found.report.ignored("A controller setting that holds a template's placeholder is left out.", name)
        elif name in DURATIONS:
            fields[DURATIONS[name]] = value.duration()
        elif value.text() in _CHOICES[name]:
            fields[POLICIES[name]] = value.text()
        else:
            raise value.refuse(f"Karpenter refuses {quote(value.text())} here. Use {' or '.join(_CHOICES[name])}.")
    return fields


def _is_helm_values(document: dict[Any, Any]) -> bool:
    settings = document.get("settings")
    keys = (*DURATIONS, *POLICIES, QUEUE, "featureGates")
    return "kind" not in document and isinstance(settings, dict) and any(key in settings for key in keys)


def _read_helm_values(document: Value, found: Found) -> None:
    settings = document["settings"]
    fields = _fields(dict(settings.items()), found)
    fields["spot_to_spot"] = settings["featureGates"][SPOT_TO_SPOT].flag()
    fields["interruption_queue"] = bool(settings[QUEUE].text())
    found.set_autoscaler(document, fields)
    found.report.read(f"Karpenter's batching, policies and spot settings are read from {document.source.file}.")


def read_controller(found: Found) -> None:
    """Its pods are imported like any others."""
    if found.node_autoscaler.kind != "karpenter":
        return
    for key, document in found.shared(Manifests).objects.items():
        if key.kind in ("Deployment", "Pod"):
            spec = document["spec"] if key.kind == "Pod" else document.at("spec", "template", "spec")
            for container in spec["containers"]:
                if _IMAGE.search(container["image"].text()):
                    found.set_autoscaler(document, _from_environment(container["env"], found))
                    found.report.read("Karpenter's batching, policies and spot settings are read from its controller.")
                    return


def _from_environment(entries: Value, found: Found) -> Data:
    variables = {each["name"].text(): each for each in entries}
    names = {name: re.sub("(?=[A-Z])", "_", name).upper() for name in (*DURATIONS, *POLICIES)}
    fields = _fields({name: variables[key]["value"] for name, key in names.items() if key in variables}, found)
    gates = variables["FEATURE_GATES"]["value"].text() if "FEATURE_GATES" in variables else ""
    queue = variables.get("INTERRUPTION_QUEUE")
    return fields | {
        "spot_to_spot": "spottospotconsolidation=true" in gates.lower().replace(" ", "").split(","),
        "interruption_queue": bool(queue and (queue["value"].text() or queue["valueFrom"])),
    }


HELM_VALUES = Reader("Karpenter Helm values", _is_helm_values, _read_helm_values)
