"""A scenario takes several names for a resource, but each real system counts it under one alone."""

from collections.abc import Mapping
from dataclasses import replace

from ..notation.quantities import resource_name
from .report import Report
from .values import Value

KUBERNETES_NAMES = {"cpu": "cpu", "memory": "memory", "gpu": "nvidia.com/gpu"}
YUNIKORN_NAMES = KUBERNETES_NAMES | {"cpu": "vcore"}
RAY_NAMES = {"cpu": "CPU", "memory": "memory", "gpu": "GPU"}


def counted_entries(resources: Value, names: Mapping[str, str]) -> dict[str, tuple[str, object]]:
    """The key and value of each resource that is under the system's own name, which `names` gives."""
    entries = ((resource_name(key), key, part.value) for key, part in resources.items())
    return {name: (key, value) for name, key, value in entries if names.get(name, key) == key}


def counted_only(resources: Value, names: Mapping[str, str], where: str, effect: str, of: str, report: Report) -> Value:
    """Leaves out, and reports, those under another name than the system's own."""
    kept = dict(counted_entries(resources, names).values())
    for key in (key for key, _ in resources.items() if key not in kept):
        right = names[resource_name(key)]
        report.differs(f"{where}, {key} {effect}: the resource is called {right}. It is left out here too.", of)
    return replace(resources, value=kept)
