"""The tables of instance types that ship with the product. A row becomes a type only when it is asked for."""

import csv
from collections.abc import Mapping
from functools import cache

from ..shipped_data import DATA
from .aws import PREFIX
from .instance_type import ARCH, GI, MI, InstanceType

PRICE_DATES = (
    "Built-in prices are list prices in US dollars: AWS's in us-east-1 on 2026-07-20, and Google Cloud's in "
    "us-central1 on 2026-07-30."
)
CREDIT = (
    "AWS's figures are from the project aws/karpenter-provider-aws, with sizes as of 2026-08-21, and Google Cloud's "
    "from Cyclenerd/google-cloud-pricing-cost-calculator. Both are under Apache-2.0."
)

_RETIRED = "aws-retired-types.csv"
_TABLES = {"aws": ("aws-instance-types.csv", _RETIRED), "gcp": ("gcp-machine-types.csv",)}
_ALLOCATABLE = "allocatable:"
_NOT_DEVICES = ("cpu", "memory", "pods", "nvidia.com/gpu")


@cache
def _table(file: str) -> tuple[list[str], dict[str, str]]:
    """The header, and each row's line by its name. No cell of these files holds a comma."""
    header, *lines = (DATA / file).read_text(encoding="utf-8").splitlines()
    return header.split(","), {line.partition(",")[0]: line for line in lines}


def names(cloud: str = "") -> list[str]:
    files = _TABLES.get(cloud, ()) if cloud else [file for files in _TABLES.values() for file in files]
    return [name for file in files for name in _table(file)[1]]


def is_retired(name: str) -> bool:
    """Whether the cloud no longer lists the type, which is kept for the scenarios that name it."""
    return name in _table(_RETIRED)[1]


def find(name: str) -> InstanceType | None:
    files = _TABLES["aws" if "." in name else "gcp"]
    return next((_type(file, name) for file in files if name in _table(file)[1]), None)


@cache
def _type(file: str, name: str) -> InstanceType:
    header, lines = _table(file)
    cells = lines[name].split(",")
    return _gcp_type(dict(zip(header, cells, strict=True))) if file in _TABLES["gcp"] else _aws_type(file, cells)


@cache
def _aws_columns(file: str) -> tuple[Mapping[str, int], list[tuple[str, int]], list[tuple[str, int]]]:
    """Where each column is, and where the labels and the devices are."""
    places = {column: index for index, column in enumerate(_table(file)[0])}
    labels = [(PREFIX + key.removeprefix("instance-"), at) for key, at in places.items() if key.startswith("instance-")]
    offered = [(key.removeprefix(_ALLOCATABLE), at) for key, at in places.items() if key.startswith(_ALLOCATABLE)]
    return places, [(ARCH, places["arch"]), *labels], [each for each in offered if each[0] not in _NOT_DEVICES]


def _aws_type(file: str, cells: list[str]) -> InstanceType:
    at, labels, devices = _aws_columns(file)
    size: dict[str, float] = {"cpu": int(cells[at["instance-cpu"]]), "memory": int(cells[at["instance-memory"]]) * MI}
    if gpus := cells[at["allocatable:nvidia.com/gpu"]]:
        size["gpu"] = int(gpus)
    return InstanceType.model_construct(
        name=cells[0],
        resources=size,
        price_per_hour=float(cells[at["price_per_hour"]]),
        cloud="aws",
        gpu_model=cells[at["instance-gpu-name"]].upper(),
        max_pods=int(cells[at["allocatable:pods"]]),
        spot_price_per_hour=None,
        devices={name: int(cells[index]) for name, index in devices if cells[index]},
        labels={key: cells[index] for key, index in labels if cells[index]},
    )


def _gcp_type(row: Mapping[str, str]) -> InstanceType:
    size = {"cpu": float(row["cpu"]), "memory": round(float(row["memory_gib"]) * GI), "gpu": float(row["gpu"])}
    return InstanceType.model_construct(
        name=row["name"],
        resources={name: amount if amount % 1 else int(amount) for name, amount in size.items() if amount},
        price_per_hour=float(row["price_per_hour"]),
        cloud="gcp",
        gpu_model=row["gpu_model"],
        max_pods=None,
        spot_price_per_hour=float(row["spot_price_per_hour"]) if row["spot_price_per_hour"] else None,
        devices={},
        labels={},
    )


@cache
def accelerator_prices() -> dict[str, float]:
    """What one GPU adds to the hourly price of an n1 machine, by Google Cloud's name for it."""
    with (DATA / "gcp-accelerators.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: float(row["price_per_hour"]) for row in csv.DictReader(file)}
