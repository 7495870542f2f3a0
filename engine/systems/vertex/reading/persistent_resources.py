"""A Vertex AI `persistentResource`, as the REST API, gcloud or the Python client spells it."""

import re
from typing import Any

from ....formats import Data, Found, Reader, Refusals, Value
from ....formats.instance_types import named_type
from ....notation.errors import quote, suggest
from ....notation.phrases import counted
from ...ray.reading.clusters import RAY_CLUSTER, set_cluster
from .accelerators import attached_accelerators

DEFAULT_MACHINE = "n1-standard-16"

_POOL_KEYS = {
    "": ("id", "machineSpec", "diskSpec", "replicaCount", "usedReplicaCount", "autoscalingSpec"),
    "autoscalingSpec": ("minReplicaCount", "maxReplicaCount"),
    "machineSpec": (
        *("machineType", "acceleratorType", "acceleratorCount", "tpuTopology", "reservationAffinity"),
        *("gpuPartitionSize", "multihostGpuNodeCount", "minGpuDriverVersion"),
    ),
}
_KEYS = ("resourcePools", "persistentResource", "persistentResources")


def _snake_case(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def _field(part: Value, *keys: str) -> Value:
    """Protocol buffers take both spellings of a field."""
    for key in keys:
        part = part[_snake_case(key) if _snake_case(key) in part else key]
    return part


def _recognises(document: dict[Any, Any]) -> bool:
    return any(key in document or _snake_case(key) in document for key in _KEYS)


def _read(document: Value, found: Found) -> None:
    listed = list(_field(document, "persistentResources"))
    for resource in listed or [_field(document, "persistentResource") or document]:
        _read_resource(resource, found)


def _read_resource(resource: Value, found: Found) -> None:
    runtime = _field(resource, "resourceRuntimeSpec")
    if "raySpec" not in runtime and "ray_spec" not in runtime:
        message = "This has no raySpec, so it is not a Ray cluster. To simulate its pools as one, add raySpec: {} here."
        raise runtime.refuse(message)
    listed = _field(resource, "resourcePools").required("a list of pools, the head's first")
    pools = {
        pool["id"].text(f"worker-pool{index}" if index else "head-node"): pool for index, pool in enumerate(listed)
    }
    named = _field(runtime, "raySpec", "headNodeResourcePoolId")
    if (head_id := named.text(next(iter(pools)))) not in pools:
        raise named.refuse(f"There is no pool {quote(head_id)}. {suggest(head_id, pools)}")
    is_auto = any(_field(pool, "autoscalingSpec") for pool in pools.values())
    head, head_marks = _machine(pools[head_id], head_id, found)
    like_head: Data | None = {"machine_type": head["machine_type"]}
    added = 0
    for name, pool in sorted(pools.items(), key=lambda each: each[0] != head_id):
        _check_keys(pool, _refusals(found, name))
        (machine, marks), heads = _machine(pool, name, found), int(name == head_id)
        if heads and not _field(pool, "autoscalingSpec") and _field(pool, "replicaCount").integer(1) <= 1:
            continue
        # The scenario takes the first pool of the head's machine type to hold the head, and its limits to count it.
        is_merged = machine == like_head
        like_head = None if is_merged else like_head
        sizes = _limits(pool, name, is_merged - heads, found) if is_auto else {"initial": _replicas(pool) - heads}
        name = found.add_pool(pool, {"name": name, **machine, **sizes})
        found.stand_ins += [f"pools[{name}].{field}" for field in marks]
        added += 1
    settings = {"kind": "vertex", "mode": "auto" if is_auto else "manual", "vpc_peering": bool(resource["network"])}
    name = _field(resource, "displayName").text() or resource["name"].text().rpartition("/")[2]
    set_cluster(found, resource, name, settings | {"head_machine_type": head["machine_type"]})
    if "machine_type" in head_marks:
        found.stand_ins.append("autoscaler.head_machine_type")
    if "accelerator_count" in head:
        found.report.ignored(f"{RAY_CLUSTER}'s head has attached GPUs, which are neither used nor paid for here.")
    found.report.read(f"A Ray cluster on Vertex AI has {counted(added, 'worker pool')}.", resource.source.file)
    found.report.assumed("Prices are Compute Engine's, not Vertex AI's own.")
    if resource["network"] and not is_auto:
        found.report.assumed("The cluster was created at its present size, which sets its ceiling under VPC peering.")


def _replicas(pool: Value) -> int:
    return _field(pool, "replicaCount").integer(1)


def _limits(pool: Value, name: str, extra: int, found: Found) -> Data:
    if spec := _field(pool, "autoscalingSpec"):
        least = _field(spec, "minReplicaCount").integer()
        most = _field(spec, "maxReplicaCount").required("a count above minReplicaCount").integer()
        refusals = _refusals(found, name)
        if least == most:
            refusals.add("a pool's minReplicaCount must be below its maxReplicaCount")
        elif not least <= _field(pool, "replicaCount").integer(least) <= most:
            refusals.add("a pool's replicaCount must be between its minReplicaCount and maxReplicaCount")
    else:
        least = most = _replicas(pool)
    initial = _field(pool, "replicaCount").integer(least)
    least, most, initial = (max(count + extra, 0) for count in (least, most, initial))
    if least == most:
        found.report.assumed("A pool of fixed size beside autoscaled ones may grow by one node.", name)
        most += 1
    return {"min": least, "max": most, "initial": min(initial, most) if initial > least else None}


def _machine(pool: Value, name: str, found: Found) -> tuple[Data, list[str]]:
    """The pool's fields that say what its nodes are, and which of them are made up."""
    spec = _field(pool, "machineSpec")
    spelt = _field(spec, "machineType").text(DEFAULT_MACHINE).lower()
    instance = named_type(found, spec, spelt)
    marks = ["machine_type"] if instance is None else []
    if instance is None:
        found.report.assumed(f"{DEFAULT_MACHINE} stands in for a machine type that the catalogue lacks.", spelt)
        instance = named_type(found, spec, DEFAULT_MACHINE)
    assert instance, "the default is in the catalogue"
    kind, count = _field(spec, "acceleratorType"), _field(spec, "acceleratorCount").integer()
    accelerators = attached_accelerators(kind, count, instance, _refusals(found, name))
    if "price_per_hour" in accelerators:
        marks.append("price_per_hour")
    return {"machine_type": instance.name, **accelerators}, marks


def _refusals(found: Found, pool: str) -> Refusals:
    return Refusals(found.report, "Vertex AI would refuse the cluster", pool)


def _check_keys(pool: Value, refusals: Refusals) -> None:
    for key, known in _POOL_KEYS.items():
        refusals.check_keys(_field(pool, key) if key else pool, [*known, *map(_snake_case, known)])


VERTEX = Reader("Vertex AI persistentResource", _recognises, _read)
