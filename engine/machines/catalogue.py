"""The instance catalogue: the types that ship with the product, and those that a scenario adds."""

import csv
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal, Protocol

from ..notation.fields import Lower, Name, Price, Resources, Section, Text, Whole, rare_setting, setting
from ..shipped_data import DATA

_ACCELERATOR = "gcp-accelerator"


class InstanceType(Section):
    """A machine that a pool can name, or that an autoscaler can choose."""

    name: Annotated[Name, Lower] = setting(
        "Name", "The type's name, such as g5.xlarge. Its family and size labels are read from it."
    )
    resources: Resources = setting("Resources", "The nominal size, before anything is reserved for the system.")
    price_per_hour: Price = setting("Price per hour", "The on-demand price.")
    cloud: Annotated[Literal["aws", "gcp"], Lower] = setting(
        "Cloud", "The cloud that sells it. An autoscaler that is tied to a cloud uses only that cloud's types.", "aws"
    )
    gpu_model: Text = rare_setting("GPU model", "The GPU's name, such as A10G, which requirements can match.", "")
    max_pods: Whole | None = rare_setting(
        "Pod slots",
        "The most pods on a node; the memory reserved for the system grows with it. Empty means the usual number for "
        "its size.",
        None,
        ge=1,
    )


class HasInstanceTypes(Protocol):
    @property
    def instance_types(self) -> tuple[InstanceType, ...]: ...


def catalogue(scenario: HasInstanceTypes) -> Mapping[str, InstanceType]:
    return _shipped_types() | {each.name: each for each in scenario.instance_types}


@cache
def accelerator_prices() -> dict[str, float]:
    """What one GPU adds to the hourly price of an n1 machine, by Google Cloud's name for it."""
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
