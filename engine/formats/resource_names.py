"""A scenario takes several names for a resource, but each real system counts it under one alone."""

from collections.abc import Mapping
from dataclasses import replace

from ..notation.quantities import resource_name
from .report import Report
from .values import Value

KUBERNETES_NAMES = {"cpu": "cpu", "memory": "memory", "gpu": "nvidia.com/gpu"}

_NOT_MODELLED = ("ephemeral-storage", "attachable-volumes-")


def schedulable(resources: Mapping[str, float]) -> dict[str, float]:
    """Without disks, which catalogue machines and stand-ins do not have, and without what is zero."""
    return {name: amount for name, amount in resources.items() if amount and not name.startswith(_NOT_MODELLED)}


def counted_entries(resources: Value, names: Mapping[str, str]) -> dict[str, tuple[str, object]]:
    """The key and value of each resource that is under the system's own name, which `names` gives."""
    entries = ((resource_name(key), key, part.value) for key, part in resources.items())
    return {name: (key, value) for name, key, value in entries if names.get(name, key) == key}


def counted_only(resources: Value, names: Mapping[str, str], where: str, effect: str, of: str, report: Report) -> Value:
    """Leaves out, and reports, those under another name than the system's own."""
    kept = dict(counted_entries(resources, names).values())
    for key in (key for key, _ in resources.items() if key not in kept):
        right = names[resource_name(key)]
        report.warning(f"{where}, {key} {effect}, because the resource is called {right}. It is left out.", of)
    return replace(resources, value=kept)
