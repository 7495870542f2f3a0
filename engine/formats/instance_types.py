"""The instance types that an import can name: the catalogue's, its own, and Google Cloud's custom machine types."""

import re

from ..machines import shipped
from ..machines.catalogue import Catalogue, InstanceType, catalogue
from ..machines.instance_type import MI
from ..scenario.model.scenario import Scenario
from .found import Entry, Found
from .values import Value

SPOT_PRICES = "Spot nodes cost Google Cloud's spot price, or else the on-demand price less autoscaler.spot_discount."

_CUSTOM = re.compile(r"(?:(?P<family>[a-z]\d[a-z]?)-)?custom-(?P<cores>[1-9]\d{0,2})-(?P<mib>[1-9]\d{2,7})(?:-ext)?")


class Cloudless:
    """The types of one import whose cloud their table does not give."""

    def __init__(self) -> None:
        self.names: list[str] = []


class _Known:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.types: Catalogue | None = None


def known_types(found: Found) -> Catalogue:
    """The catalogue, with the open scenario's types and those of this import."""
    opened, known = found.opened or Scenario(), found.shared(_Known)
    if not (entries := list(found.instance_types.values())):
        return catalogue(opened)
    if known.types is None or entries != known.entries:
        added = [InstanceType.model_validate(entry.data) for entry in entries]
        known.entries, known.types = entries, Catalogue([*opened.instance_types, *added])
    return known.types


def named_type(found: Found, origin: Value, name: str) -> InstanceType | None:
    """A custom machine type is added to the scenario. `None` for any other name that is not known."""
    if known := known_types(found).get(name):
        return known
    if custom := _custom_type(name):
        found.instance_types[name] = Entry(custom.model_dump(exclude_defaults=True), origin)
        found.stand_ins.append(f"instance_types[{name}].price_per_hour")
        found.report.assumed("A custom machine type is priced like its family's cores and memory.", name)
    return custom


def _custom_type(name: str) -> InstanceType | None:
    """Its name states its size. Two listed types of its family with the same cores give the prices of the parts."""
    if not (parts := _CUSTOM.fullmatch(name)):
        return None
    standard, highmem = (shipped.find(f"{parts['family'] or 'n1'}-{shape}-8") for shape in ("standard", "highmem"))
    if not standard or not highmem or "gpu" in standard.resources:
        return None
    more_memory = highmem.resources["memory"] - standard.resources["memory"]
    per_byte = (highmem.price_per_hour - standard.price_per_hour) / more_memory
    per_core = (standard.price_per_hour - per_byte * standard.resources["memory"]) / standard.resources["cpu"]
    size: dict[str, float] = {"cpu": int(parts["cores"]), "memory": int(parts["mib"]) * MI}
    price = round(per_core * size["cpu"] + per_byte * size["memory"], 4)
    return InstanceType(name=name, cloud="gcp", resources=size, price_per_hour=price)
