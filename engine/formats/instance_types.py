"""Instance types that the catalogue lacks: a size from what the name says, and a price from the nearest known type."""

import re
from collections.abc import Mapping

from ..machines.catalogue import InstanceType, catalogue
from ..scenario.model.scenario import Scenario
from .found import Entry, Found
from .values import Value

_GI = 2**30
_AWS = re.compile(r"(?P<family>(?P<category>[a-z]{1,4})\d[a-z0-9-]{0,12})\.(?P<size>[a-z0-9-]{1,16})")
_AWS_MULTIPLE = re.compile(r"(?:metal-)?([1-9]\d{0,2})?xl(?:arge)?")
_AWS_SMALL = {"nano": 0.125, "micro": 0.25, "small": 0.5, "medium": 1, "large": 2, "metal": 96}
"""Cores; for a burstable type, the share by which its memory goes."""
_AWS_GIB_PER_CORE = {"a": 2, "c": 2, "d": 8, "gr": 8, "i": 8, "inf": 4, "p": 12, "r": 8, "x": 16, "z": 8}
_AWS_GPUS = {48: 4, 96: 4, 192: 8}
"""In the g families, by cores. Other sizes have one."""
_GCP = re.compile(r"(?P<family>[a-z]\d[a-z]?)-(?P<kind>[a-z]+)-(?P<number>[1-9]\d{0,3})(?P<gpus>g)?(?:-[a-z]+)?")
_GCP_CUSTOM = re.compile(
    r"(?:(?P<family>[a-z]\d[a-z]?)-)?custom-(?P<cores>[1-9]\d{0,2})-(?P<mib>[1-9]\d{2,7})(?:-ext)?"
)
_GCP_GIB_PER_CORE = {"standard": 4, "highmem": 8, "highcpu": 1, "megamem": 15, "ultramem": 24}
_N1_GIB_PER_CORE = {"standard": 3.75, "highmem": 6.5, "highcpu": 0.9}
_G2_CORES_PER_GPU = 12
_WEIGHTS = {"cpu": 0.034, "memory": 0.004 / _GI, "gpu": 0.6}
"""Rough hourly prices, which only weigh the resources against each other."""


def known_types(found: Found) -> dict[str, InstanceType]:
    """The catalogue, with the open scenario's types and those of this import."""
    added = {name: InstanceType.model_validate(entry.data) for name, entry in found.instance_types.items()}
    return {**catalogue(found.opened or Scenario()), **added}


def named_type(found: Found, origin: Value, name: str) -> InstanceType | None:
    """An estimate is added to the scenario. `None` if the name says nothing."""
    if known := known_types(found).get(name):
        return known
    if guess := estimate(name):
        add_estimate(found, origin, guess)
    return guess


def add_estimate(found: Found, origin: Value, guess: InstanceType) -> None:
    found.instance_types[guess.name] = Entry(guess.model_dump(exclude_defaults=True), origin)
    found.stand_ins += [f"instance_types[{guess.name}].{field}" for field in ("resources", "price_per_hour")]
    sentence = "The catalogue lacks an instance type, so its size and price are estimated from its name"
    found.report.assumed(f"{sentence}. Correct them under instance_types.", guess.name)


def estimate(name: str) -> InstanceType | None:
    cloud, size = ("aws", _aws_size(name)) if "." in name else ("gcp", _gcp_size(name))
    if not size:
        return None
    family = _family(name)

    def distance(other: InstanceType) -> tuple[bool, bool, bool, float]:
        differs = ("gpu" in other.resources) != ("gpu" in size), _family(other.name) != family, other.name[0] != name[0]
        return *differs, abs(_rough_price(other.resources) - _rough_price(size))

    nearest = min((each for each in catalogue(Scenario()).values() if each.cloud == cloud), key=distance)
    price = round(nearest.price_per_hour * _rough_price(size) / _rough_price(nearest.resources), 4)
    model = nearest.gpu_model if _family(nearest.name) == family else ""
    return InstanceType(name=name, cloud=nearest.cloud, resources=size, price_per_hour=price, gpu_model=model)


def _family(name: str) -> str:
    return name.partition("." if "." in name else "-")[0]


def _rough_price(size: Mapping[str, float]) -> float:
    return sum(weight * size.get(name, 0) for name, weight in _WEIGHTS.items())


def _size_of_similar(prefix: str) -> dict[str, float]:
    return next((each.resources for name, each in catalogue(Scenario()).items() if name.startswith(prefix)), {})


def _aws_size(name: str) -> dict[str, float]:
    if not (parts := _AWS.fullmatch(name)):
        return {}
    multiple, category = _AWS_MULTIPLE.fullmatch(parts["size"]), parts["category"]
    if not (cores := 4 * int(multiple[1] or 1) if multiple else _AWS_SMALL.get(parts["size"], 0)):
        return {}
    similar = _size_of_similar(f"{parts['family']}.") if category != "t" else {}
    per_core = similar["memory"] / similar["cpu"] if similar else _AWS_GIB_PER_CORE.get(category, 4) * _GI
    size = {"cpu": max(cores, 2 if category == "t" else 1), "memory": round(cores * per_core)}
    if category == "p":
        size["gpu"] = min(max(round(cores * (similar["gpu"] / similar["cpu"] if similar else 1 / 12)), 1), 16)
    elif category in ("g", "gr"):
        size["gpu"] = _AWS_GPUS.get(int(cores), 1)
    return size


def _gcp_size(name: str) -> dict[str, float]:
    if parts := _GCP_CUSTOM.fullmatch(name):
        size: dict[str, float] = {"cpu": int(parts["cores"]), "memory": int(parts["mib"]) * 2**20}
    elif not (parts := _GCP.fullmatch(name)):
        return {}
    elif parts["gpus"]:
        like = _size_of_similar(f"{parts['family']}-{parts['kind']}-") or _size_of_similar(f"{parts['family']}-")
        return {key: round(each * int(parts["number"]) / like["gpu"]) for key, each in like.items() if "gpu" in like}
    else:
        per_core = (_N1_GIB_PER_CORE if parts["family"] == "n1" else {}).get(parts["kind"])
        if not (per_core := per_core or _GCP_GIB_PER_CORE.get(parts["kind"])):
            return {}
        size = {"cpu": int(parts["number"]), "memory": round(int(parts["number"]) * per_core * _GI)}
    if parts["family"] == "g2":
        size["gpu"] = size["cpu"] // _G2_CORES_PER_GPU if size["cpu"] % (2 * _G2_CORES_PER_GPU) == 0 else 1
    return size
