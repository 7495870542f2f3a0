"""The instance catalogue: the types that ship with the product, and those that a scenario adds."""

import csv
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal, Protocol

from ..notation.fields import Lower, Name, Number, Resources, Section, Text, Whole, setting
from ..shipped_data import DATA

_ACCELERATOR = "gcp-accelerator"


class InstanceType(Section):
    """A machine that a pool can name, or that Karpenter can choose."""

    name: Annotated[Name, Lower] = setting("Name", "Such as g5.xlarge. Karpenter reads the family and size from it.")
    resources: Resources = setting("Resources", "Its nominal size, before any reserve for the system.")
    price_per_hour: Number = setting("Price per hour", "On demand.", ge=0, le=10**9)
    cloud: Annotated[Literal["aws", "gcp"], Lower] = setting(
        "Cloud", "Karpenter chooses among aws types, and Vertex AI takes gcp types.", "aws"
    )
    gpu_model: Text = setting("GPU model", "Such as A10G, for requirements to test.", "", rare=True)
    max_pods: Whole | None = setting(
        "Pod slots",
        "The system's memory reserve grows with them. Empty: what is usual for its size.",
        None,
        rare=True,
        ge=1,
    )


class HasInstanceTypes(Protocol):
    @property
    def instance_types(self) -> tuple[InstanceType, ...]: ...


def catalogue(scenario: HasInstanceTypes) -> Mapping[str, InstanceType]:
    return _shipped_types() | {each.name: each for each in scenario.instance_types}


@cache
def accelerator_prices() -> dict[str, float]:
    """What one GPU adds to the hourly price of an n1 machine, by its Vertex AI name."""
    return {row["name"]: float(row["price_per_hour"]) for row in _rows() if row["cloud"] == _ACCELERATOR}


@cache
def _shipped_types() -> dict[str, InstanceType]:
    types = {}
    for row in _rows():
        if row["cloud"] != _ACCELERATOR:
            resources = {"cpu": row["cpu"], "memory": f"{row['memory_gib']}Gi"}
            if row["gpu"] != "0":
                resources["gpu"] = row["gpu"]
            named = {field: row[field] for field in ("name", "cloud", "gpu_model", "price_per_hour")}
            types[row["name"]] = InstanceType.model_validate({"resources": resources, **named})
    return types


def _rows() -> list[dict[str, str]]:
    with (DATA / "instance-types.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
