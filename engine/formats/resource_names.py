"""A scenario takes several names for a resource, but each real system counts it under one alone."""

from collections.abc import Mapping
from dataclasses import replace

from ..scenario.quantities import resource_name
from .parts import Part
from .report import Report


def counted_only(resources: Part, names: Mapping[str, str], where: str, effect: str, of: str, report: Report) -> Part:
    """Leaves out, and reports, those under another name than the system's own, which `names` gives."""
    kept = {}
    for key, part in resources.items():
        if (right := names.get(resource_name(key), key)) == key:
            kept[key] = part.value
        else:
            report.differs(f"{where}, {key} {effect}: the resource is called {right}. It is left out here too.", of)
    return replace(resources, value=kept)
