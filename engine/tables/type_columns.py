"""Which column of a list of instance types holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..formats.values import refuse_file
from ..machines.aws import MODELLED_LABELS, PREFIX
from ..machines.instance_type import ARCH
from ..notation.errors import quote
from .columns import TIMES, likely_columns
from .table import Table

MEMORY_UNITS = {
    spelt: 1024**power
    for power, letter in enumerate("kmgt", 1)
    for spelt in (letter, f"{letter}i", f"{letter}b", f"{letter}ib")
} | {"b": 1, "bytes": 1}
"""Clouds write GB for 2^30 bytes."""
HOURS = {"month": 730, "monthly": 730, "mo": 730, "day": 24, "daily": 24, "year": 8760, "yearly": 8760}
"""In each period that a price may be for, other than an hour."""

_HEADERS = {
    "name": "apiname armskuname instancetype machinetype vmsize skuname sku type instance machine flavor name",
    "cpu": "instancecpu cpu cpus vcpu vcpus cores cpucores numberofcores virtualcpus",
    "gpu": "allocatablenvidiacomgpu nvidiacomgpu gpu gpus gpucount numgpus acceleratorcount instancegpucount",
    "gpu_model": "gpumodel gpuname gputype acceleratorname instancegpuname",
    "max_pods": "allocatablepods maxpods pods podslots",
    "cloud": "cloud provider cloudprovider",
}
_MEMORY = {"memory", "mem", "ram"}
_PRICE = {"price", "prices", "pricing", "cost", "usd", "hourly", "ondemand", "demand", "spot", "preemptible", "$"}
_OTHER_PRICE = {"reserved", "savings", "windows", "rhel", "sles", "discount", "commitment", "interrupt", "frequency"}
_OF_NODES = {"hostname", "host", "node", "nodename", "pool", "sn", "job", "jobid", "jobname"}
_WORDS = re.compile(r"[A-Z]?[a-z]+(?:i?B\b)?|[A-Z]+(?:iB)?(?![a-z])|\d+|\$")
_ALLOCATABLE = "allocatable:"
_FROM_OTHER_FIELDS = {f"{PREFIX}cpu", f"{PREFIX}memory"}


@dataclass
class TypeColumns:
    fields: dict[str, int] = field(default_factory=dict)
    """The positions of name, cpu, memory, gpu, gpu_model, max_pods, cloud, price and spot_price."""
    labels: dict[str, int] = field(default_factory=dict)
    devices: dict[str, int] = field(default_factory=dict)
    memory_unit: int | None = None
    """The bytes that a bare number stands for, if the header says."""

    def unread(self, headers: Sequence[str]) -> list[str]:
        read = {*self.fields.values(), *self.labels.values(), *self.devices.values()}
        return [header for at, header in enumerate(headers) if header and at not in read]


def words_of(header: str) -> list[str]:
    spaced = re.sub(r"(?i)(?<![a-z])([kmgt])i?b(?![a-z])|(?-i:([KMGT])i?B)", r" \1\2b ", header[:100])
    return [word.lower() for word in _WORDS.findall(spaced)]


def _squeezed(header: str) -> str:
    return re.sub(r"[^a-z0-9]", "", header.casefold())


def lists_instance_types(headers: Sequence[str]) -> bool:
    """It has names and prices, and nothing that only a trace or a list of nodes has."""
    squeezed = set(map(_squeezed, headers))
    is_priced = any(_prices(headers, spot=spot) for spot in (False, True))
    is_of_work = not likely_columns(headers).keys().isdisjoint((*TIMES, "queue", "priority"))
    is_of_nodes = not squeezed.isdisjoint((*_OF_NODES, "count", "nodes", "nodecount", "replicas", "quantity"))
    return is_priced and not squeezed.isdisjoint(_HEADERS["name"].split()) and not (is_of_work or is_of_nodes)


def _prices(headers: Sequence[str], *, spot: bool) -> list[int]:
    """Those for an hour, if there are any."""
    found = {
        at: words
        for at, words in enumerate(set(words_of(header)) for header in headers)
        if words & _PRICE and not words & _OTHER_PRICE and bool(words & {"spot", "preemptible"}) == spot
    }
    return [at for at, words in found.items() if words.isdisjoint(HOURS)] or list(found)


def type_columns(table: Table) -> TypeColumns:
    """Raises `ScenarioError` if the names or the prices cannot be told."""
    headers, columns = table.header.cells, TypeColumns()
    places = {_squeezed(header): at for at, header in reversed(list(enumerate(headers)))}
    for name, spellings in _HEADERS.items():
        if found := [places[each] for each in spellings.split() if each in places]:
            columns.fields[name] = found[0]
    for at, header in enumerate(headers):
        words, key = words_of(header), re.sub(r"[\s_]+", "-", header.strip().lower())
        is_memory = _MEMORY.intersection(words) and not {"gpu", "allocatable", "per", "accelerator"}.intersection(words)
        if is_memory and "memory" not in columns.fields:
            columns.fields["memory"] = at
            unit = next((word for word in words if word in MEMORY_UNITS), "mi" if header == "instance-memory" else "")
            columns.memory_unit = MEMORY_UNITS.get(unit)
        if key.startswith(_ALLOCATABLE):
            if (device := key.removeprefix(_ALLOCATABLE)) not in (
                "cpu",
                "memory",
            ) and at not in columns.fields.values():
                columns.devices[device] = at
        elif label := _label(header, key):
            columns.labels[label] = at
    for name, spot in (("price", False), ("spot_price", True)):
        if len(prices := _prices(headers, spot=spot)) > 1:
            both = " and ".join(quote(headers[at]) for at in prices[:2])
            raise refuse_file(table.file, f"The columns {both} both seem to be prices. Keep one.", table.header.line)
        columns.fields |= dict.fromkeys([name], prices[0]) if prices else {}
    if "name" not in columns.fields or columns.fields.keys().isdisjoint(("price", "spot_price")):
        message = "A list of instance types needs the columns name and price, and for new types cpu and memory_gib."
        raise refuse_file(table.file, f"{message} Name its columns so.", table.header.line)
    return columns


def _label(header: str, key: str) -> str:
    if key in ("arch", "architecture"):
        return ARCH
    if key.startswith("label:"):
        return header.partition(":")[2].strip()
    label = PREFIX + key.removeprefix("instance-")
    return label if key.startswith("instance-") and label in MODELLED_LABELS - _FROM_OTHER_FIELDS else ""
