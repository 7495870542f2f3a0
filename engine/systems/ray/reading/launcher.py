"""The Ray cluster launcher's YAML: with node types, or in the old form with `head_node` and `worker_nodes`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....formats import Data, Found, Reader, Value
from ....formats.instance_types import SPOT_PRICES
from ....formats.resource_names import counted_only
from ....notation.errors import quote, suggest
from ....notation.phrases import counted
from . import clusters
from .clusters import RAY_CLUSTER, RAY_NAMES, declared_resources, is_marker, release
from .launcher_schema import check_schema
from .node_configs import WITHOUT_LOOKUP, NodeConfig, read_node_config

NODE_TYPES = "available_node_types"
OLD_POOL = "worker"

_DEFAULT_MAX_WORKERS = 2
_DEFAULT_CONFIGS = {"aws": {"InstanceType": "m5.large"}, "gcp": {"machineType": "n1-standard-2"}}
_DEFAULT_HEADS = ("ray.head.default", "ray_head_default")
_LAUNCHER_KEYS = ("cluster_name", "max_workers", "head_node_type", "auth")
_RESOURCE_FLAG = re.compile(r"--(?:num-cpus|num-gpus|resources|memory)\b")
_V2_FLAG = re.compile(r"\bRAY_enable_autoscaler_v2=[\"']?(\w+)")
_IMAGE = re.compile(r"(?:^|/)ray(?:-ml|-llm)?:(.+)")
_FIRST_WITH_V2 = (2, 50)


@dataclass(frozen=True)
class NodeType:
    name: str
    entry: Value
    """Where its counts are: in the old form, the whole document."""
    config: Value
    declared: Value


def _recognises(document: dict[Any, Any]) -> bool:
    has_nodes = any(key in document for key in ("provider", "head_node", "worker_nodes"))
    return NODE_TYPES in document or (has_nodes and any(key in document for key in _LAUNCHER_KEYS))


def has_old_nodes(document: Value) -> bool:
    """A file with neither these nor node types has the provider's default nodes, or lists its hosts."""
    return not document[NODE_TYPES] and any(key in document for key in ("head_node", "worker_nodes"))


def head_type(document: Value) -> NodeType:
    if not document[NODE_TYPES]:
        return _old_type(_DEFAULT_HEADS[0], document, "head_node")
    types, named = dict(document[NODE_TYPES].items()), document["head_node_type"]
    usual = next((name for name in _DEFAULT_HEADS if name in types), None)
    if (name := named.text() or usual or named.required("the name of one of the node types").text()) not in types:
        raise named.refuse(f"There is no node type {quote(name)}. {suggest(name, types)}")
    return _node_type(name, types[name], document["head_node"])


def worker_type(document: Value, entry: Value) -> NodeType:
    if not document[NODE_TYPES]:
        return _old_type(OLD_POOL, document, "worker_nodes")
    return _node_type(str(entry.location[-1]), entry, document["worker_nodes"])


def _node_type(name: str, entry: Value, shared: Value) -> NodeType:
    """Ray 1.x lays a type's `node_config` over `head_node` or `worker_nodes`."""
    config = entry.required("node_config: {InstanceType: m5.large}")["node_config"]
    merged = {key: part.value for key, part in shared.items() + config.items()}
    return NodeType(name, entry, Value(merged, config.source, config.location), entry["resources"])


def _old_type(name: str, document: Value, key: str) -> NodeType:
    config = document[key]
    default = Value(_DEFAULT_CONFIGS.get(document["provider"]["type"].text()), config.source, config.location)
    return NodeType(name, document, config or default, config["resources"])


def _read(document: Value, found: Found) -> None:
    head, hosts = head_type(document), len(list(document["provider"]["worker_ips"]))
    most = document["max_workers"].integer(hosts or _DEFAULT_MAX_WORKERS)
    if not (document["max_workers"] or hosts):
        found.report.assumed(f"The file has no max_workers, so it is {most}, Ray's default.")
    entries = [entry for _, entry in document[NODE_TYPES].items()] or [document]
    pools = 0
    for worker in (worker_type(document, entry) for entry in entries):
        counts = _counts(worker.entry, 0 if worker.name == head.name else most, hosts)
        if counts["max"] or counts["min"] or worker.name != head.name:
            _add_pool(document, worker, counts, found)
            pools += 1
    minutes = document["idle_timeout_minutes"]
    settings = {
        "kind": "ray",
        "version": _version(document, pools, found),
        "max_workers": min(most, hosts or most),
        "idle_timeout": 60 * minutes.quantity() if minutes else 300,
        **_speed(document),
        **_head(document, head, found),
    }
    clusters.set_cluster(found, document, document["cluster_name"].text(), settings)
    found.report.read(f"A Ray launcher file has {counted(pools, 'worker type')}.", document.source.file)
    for clause in _not_modelled(document):
        found.report.ignored(f"{RAY_CLUSTER} {clause}.")
    _report_unread(document, str(settings["version"]), found)
    check_schema(document, settings["version"] == "v2" or (_image_release(document) or ()) >= (2, 0), found.report)


def _counts(entry: Value, most: int, hosts: int) -> Data:
    """A cluster of listed hosts keeps them all by default, and can have no more."""
    least, most = entry["min_workers"].integer(hosts), entry["max_workers"].integer(most)
    if hosts:
        most = min(most, hosts)
        least = min(least, most)
    initial = min(entry["initial_workers"].integer(), most)
    return {"min": least, "max": most, "initial": initial if initial > least else None}


def implied_resources(document: Value, node_type: NodeType, found: Found) -> dict[str, float]:
    """What a node type has if it declares nothing. A zero overrides the size of its machine type.

    The head is always up, so it offers what Ray detects on it.
    """
    detected = read_node_config(node_type.config, node_type.name, found).resources
    is_looked_up = document["provider"]["type"].text() not in WITHOUT_LOOKUP or not document[NODE_TYPES]
    if is_looked_up or node_type.name == head_type(document).name:
        return detected
    return {"cpu": 0} | {name: amount if is_marker(name) else 0 for name, amount in detected.items()}


def _resources(document: Value, node_type: NodeType, found: Found) -> dict[str, float]:
    effect = "is a custom resource that ordinary tasks do not ask for"
    declared = counted_only(node_type.declared, RAY_NAMES, "In a Ray node type", effect, node_type.name, found.report)
    return implied_resources(document, node_type, found) | declared_resources(declared)


def _report_undeclared(worker: NodeType, node: NodeConfig, resources: dict[str, float], found: Found) -> None:
    for name, key in RAY_NAMES.items():
        if resources.get(name) == 0 and key not in worker.declared and (name == "cpu" or name in node.resources):
            # Nearly every file leaves memory out, and few tasks ask for it.
            say = found.report.skipped if name == "memory" else found.report.ignored
            reason = "on this provider Ray adds nodes only for what is declared, though a running node would offer it"
            say(f"A node type's resources lack its machine's {key}, so that is left out: {reason}.", worker.name)


def _add_pool(document: Value, worker: NodeType, counts: Data, found: Found) -> None:
    node, entry = read_node_config(worker.config, worker.name, found), worker.entry
    resources = _resources(document, worker, found)
    _report_undeclared(worker, node, resources, found)
    pool = {
        "name": worker.name,
        "resources": resources,
        "machine_type": node.machine_type,
        "price_per_hour": node.price_per_hour if node.has_attached_gpus else None,
        "spot": node.is_spot,
        "labels": entry["labels"].texts(),
        "idle_timeout": entry["idle_timeout_s"].duration() if entry["idle_timeout_s"] else None,
        "priority": entry["priority"].integer(),
    }
    name = clusters.add_pool(entry, pool | counts, found)
    if node.is_spot and node.machine_type:
        found.report.assumed(SPOT_PRICES, name)


def _head(document: Value, head: NodeType, found: Found) -> Data:
    node = read_node_config(head.config, head.name, found)
    resources = clusters.with_cpus(_resources(document, head, found), "autoscaler.head", "the head", found)
    if node.price_per_hour is None:
        found.report.ignored(clusters.NO_HEAD_PRICE)
    if document[NODE_TYPES] and head.entry["labels"]:
        found.report.ignored(f"{RAY_CLUSTER}'s head has labels, which are not modelled.")
    return {"head": resources, "head_price_per_hour": node.price_per_hour}


def _speed(document: Value) -> Data:
    speed, fraction = document["upscaling_speed"], document["target_utilization_fraction"]
    return {
        "upscaling_speed": speed.quantity() if speed else None if fraction else 1.0,
        "target_utilization_fraction": fraction.quantity() if fraction else None,
    }


def _image_release(document: Value) -> tuple[int, int] | None:
    image = _IMAGE.search((document["docker"]["head_image"] or document["docker"]["image"]).text())
    return release(image[1]) if image else None


def _version(document: Value, pools: int, found: Found) -> str:
    """A file does not name its Ray release, but its image may, and its keys narrow it down."""
    is_old_form = has_old_nodes(document)
    old_keys = [key for key in ("head_node", "worker_nodes", "target_utilization_fraction") if document[key]]
    if flag := _V2_FLAG.search(" ".join(str(each.value) for each in document["head_start_ray_commands"])):
        version, sign = "v2" if flag[1].lower() in ("1", "true") else "v1", "the head's start command"
    elif number := _image_release(document):
        version = "v2" if number >= _FIRST_WITH_V2 else "v1" if number > (1, 3) else "1.3" if number > (1, 0) else "1.0"
        sign = "the Docker image's tag"
    elif is_old_form or old_keys or document["provider"]["type"].text() == "kubernetes":
        version = "1.0" if is_old_form and not document["upscaling_speed"] else "1.3"
        sign = "keys that only old releases take"
    else:
        version, sign = "v2", "what `ray up` starts today"
    version = "1.3" if version == "1.0" and pools != 1 else version
    found.report.assumed(f"The version of Ray's autoscaler is {version}, going by {sign}.")
    return version


def _not_modelled(document: Value) -> Iterator[str]:
    commands = (each for key in ("head_start_ray_commands", "worker_start_ray_commands") for each in document[key])
    if any(_RESOURCE_FLAG.search(str(each.value)) for each in commands):
        yield "has flags such as --num-cpus in its start commands. Here only the node types' resources count"
    if document["autoscaling_mode"].text("default") != "default":
        yield "sets autoscaling_mode, which makes old releases scale up faster and is not modelled"
    provider = document["provider"]
    if provider["type"].text() in ("aws", "azure") and provider["cache_stopped_nodes"].flag(True):
        yield "has cache_stopped_nodes on, so a stopped node would restart sooner. Here every node takes the boot time"


def _report_unread(document: Value, version: str, found: Found) -> None:
    """What Ray ignores too."""
    for key in ("min_workers", "initial_workers"):
        if document[NODE_TYPES] and document[key].integer():
            found.report.skipped(f"The top-level {key} has no effect. Each node type's own min_workers is used.")
    for name, entry in document[NODE_TYPES].items() if version != "v2" else ():
        for key in (key for key in ("idle_timeout_s", "priority") if entry[key]):
            found.report.skipped(f"A node type's {key} has no effect, because only autoscaler v2 reads it.", name)


LAUNCHER = Reader("Ray cluster launcher YAML", _recognises, _read)
