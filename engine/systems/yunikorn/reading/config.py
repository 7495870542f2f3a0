"""YuniKorn's queues.yaml: bare, in a ConfigMap or in Helm values."""

import base64
import difflib
import gzip
import io
import zlib
from dataclasses import replace
from typing import Any

from ....formats import Data, Found, Reader, Value, embedded
from ....formats.file_text import text_of
from ....notation.limits import MAX_FILE_BYTES, MAX_QUEUE_DEPTH
from ....notation.phrases import counted
from ....scenario.model.queues import ROOT
from ..queue_properties import PROPERTIES
from .amounts import amounts, effective, is_in_old_units
from .placement import CONFIGURATION, Placement, read_access, read_rules
from .validation import PARTITION_KEYS, QUEUE_KEYS, RESOURCE_KEYS, SETTINGS, check_config, root_of

DELAY_IN_1_8, DELAY_IN_1_9 = "preemption.quota.delay", "quota.preemption.delay"
OTHER_PARTITIONS = "A scenario has one partition, so the others are left out."

GZIP_KEY = "queues.yaml.gz"
_UNMODELLED_PROPERTIES = ("application.unschedasks.backoff", "application.unschedasks.backoff.delay")
_MILLICORES_AT_LEAST = 1000
_USER_LIMITS = f"{CONFIGURATION} has user or group limits, which are not modelled."


def file_key(settings: dict[Any, Any]) -> str:
    return f"{settings.get('service.policyGroup') or 'queues'}.yaml"


def _path_to_config(document: dict[Any, Any], depth: int = 0) -> tuple[str, ...] | None:
    """Helm values may hold the chart's own under its name, as a parent chart's do."""
    if "kind" in document:
        data = document.get("data")
        return ("data", file_key(data)) if isinstance(data, dict) and file_key(data) in data else None
    partitions = document.get("partitions", document.get("Partitions"))
    is_reply = isinstance(partitions, list) and any(
        isinstance(each, dict) and "capacity" in each for each in partitions
    )
    if partitions is not None and not (is_reply or {"queues", "Queues"} & document.keys()):
        return ()
    if file_key(document) in document:
        return (file_key(document),)
    if "partitions" in str(document.get("configuration", "")):
        return ("configuration",)
    for key in ("yunikornDefaults", "yunikorn") if depth < 2 else ():
        if isinstance(inner := document.get(key), dict) and (path := _path_to_config(inner, depth + 1)):
            return (key, *path)
    return None


def holder_of_config(document: Value) -> Value:
    """The document itself, or the text inside it that holds the configuration."""
    return document.at(*_path_to_config(document.value) or ())


def chosen_partition(config: Value) -> Value:
    """Kubernetes uses only the partition called default."""
    partitions = list(config.field("partitions").required("partitions: [{name: default, queues: [{name: root}]}]"))
    return next((each for each in partitions if each.field("name").text("default").lower() == "default"), partitions[0])


def _read_gzipped(document: Value, found: Found) -> None:
    """YuniKorn allows this for a configuration that is too large for a ConfigMap."""
    holder = document["binaryData"][GZIP_KEY]
    _read_file(replace(holder, value=unzipped(holder)), found)


def unzipped(holder: Value) -> str:
    try:
        with gzip.open(io.BytesIO(base64.b64decode(holder.text()))) as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (ValueError, OSError, EOFError, zlib.error):
        raise holder.refuse("This is not gzip in base64, or it was cut off. Fetch the ConfigMap again.") from None
    return text_of(holder.source.file, content)


def _read_file(holder: Value, found: Found) -> None:
    config, earlier = embedded(holder), dict(found.queues)
    read_config(config, found)
    check_config(config, chosen_partition(config), found.report)
    queues = sum(queue is not earlier.get(path) for path, queue in found.queues.items())
    found.report.read(f"A YuniKorn configuration lists {counted(queues, 'queue')}.", config.source.file)


def read_config(config: Value, found: Found) -> None:
    partition = chosen_partition(config)
    found.report.subjects[CONFIGURATION] = True
    for other in config.field("partitions"):
        if other.location != partition.location:
            found.report.skipped(OTHER_PARTITIONS, other.field("name").text())
    _check_fields(partition, PARTITION_KEYS)
    old_units = is_in_old_units(partition)
    if old_units:
        found.report.assumed(
            "The memory amounts are too small to be bytes, so the file is read in millicores and megabytes, as before "
            "YuniKorn 1.0. Give memory a suffix, such as 500G, to have vcore read as cores.",
            config.source.file,
        )
    if (root := root_of(partition)) is partition:
        _read_children(partition, ROOT, old_units, found)
    else:
        _read_queue(root, ROOT, old_units, found)
    read_rules(partition.field("placementrules"), found)
    if partition.field("limits"):
        found.report.ignored(_USER_LIMITS, "the partition")
    read_node_sort(partition.field("nodesortpolicy"), found)
    preemption = partition.field("preemption")
    if preemption.field("quotapreemptionenabled"):
        found.scheduler["quota_preemption"] = preemption.field("quotapreemptionenabled").flag()
    if not preemption.field("enabled").flag(True):
        switch_off_preemption(preemption, found)


def read_node_sort(policy: Value, found: Found) -> None:
    if kind := policy.field("type").text().lower():
        if kind not in ("fair", "binpacking"):
            raise policy.field("type").refuse("There is no such node sorting policy. Use fair or binpacking.")
        found.scheduler["node_sort"] = kind
    weights = {name: part.quantity() for name, part in policy.field("resourceweights").items()}
    if weights and (weights.keys() != {"vcore", "memory"} or len(set(weights.values())) > 1):
        found.report.ignored(f"{CONFIGURATION} has resourceweights. Here nodes are sorted by CPU and memory alike.")


def add_queue(found: Found, origin: Value, path: str, settings: Data) -> None:
    found.add_queue(origin, {"path": path, **settings})
    found.show_scheduler("yunikorn", "the files hold its queues")


def switch_off_preemption(origin: Value, found: Found) -> None:
    if ROOT not in found.queues:
        add_queue(found, origin, ROOT, {})
    for path, queue in found.queues.items():
        if path == ROOT or "preemption.policy" in queue.data.get("properties", {}):
            queue.data["properties"] = queue.data.get("properties", {}) | {"preemption.policy": "disabled"}
    found.report.read("Preemption is off for the partition, so the root gets preemption.policy: disabled.")


def _read_children(parent: Value, path: str, old_units: bool, found: Found) -> None:
    names = set()
    for child in parent.field("queues"):
        name = child.field("name").required("name: research").text().lower()
        if "." in name:
            raise child.field("name").refuse("A queue's name has no dots. Put the child under its parent's queues.")
        if name in names:
            raise child.field("name").refuse(f"{path} has two queues called {name}. Give each its own name.")
        if path.count(".") >= MAX_QUEUE_DEPTH:
            raise child.refuse(f"The queue tree is too deep. Use {MAX_QUEUE_DEPTH} levels or fewer.")
        names.add(name)
        _read_queue(child, f"{path}.{name}", old_units, found)


def _read_queue(queue: Value, path: str, old_units: bool, found: Found) -> None:
    _check_fields(queue, QUEUE_KEYS)
    settings = _settings(queue, path, old_units, found)
    if settings or path != ROOT:
        add_queue(found, queue, path, settings)
    if queue.field("parent").flag() or queue.field("queues"):
        found.queue_tree.parents.add(path)
    if template := queue.field("childtemplate"):
        _check_fields(template, SETTINGS)
        if path in found.queue_tree.parents:
            found.shared(Placement).templates[path] = _settings(template, path, old_units, found)
        else:
            found.report.warning("YuniKorn ignores a childtemplate on a queue without parent: true.", path)
    if queue.field("limits"):
        found.report.ignored(_USER_LIMITS, path)
    read_access(queue, path, found)
    _read_children(queue, path, old_units, found)


def _settings(holder: Value, path: str, old_units: bool, found: Found) -> Data:
    resources = holder.field("resources")
    _check_fields(resources, RESOURCE_KEYS)
    guaranteed, most = (effective(resources.field(key), path, found.report) for key in RESOURCE_KEYS)
    for limit in (guaranteed, most):
        cores = limit.field("vcore")
        if not limit.field("memory") and cores.text().isdecimal() and cores.quantity() >= _MILLICORES_AT_LEAST:
            unit = "millicores" if old_units else "cores, as it has been since YuniKorn 1.0, and not millicores"
            found.report.assumed(f"A vcore without a suffix is in {unit}.", path)
    settings = {
        "guaranteed": amounts(guaranteed, old_units),
        "max": amounts(most, old_units),
        "max_applications": holder.field("maxapplications").integer(),
        "properties": read_properties(holder.field("properties"), path, found),
    }
    return {name: value for name, value in settings.items() if value}


def read_properties(part: Value, path: str, found: Found) -> dict[str, str]:
    properties = part.texts()
    if DELAY_IN_1_9 in properties:
        properties[DELAY_IN_1_8] = properties.pop(DELAY_IN_1_9)
    elif DELAY_IN_1_8 in properties:
        found.report.assumed(f"YuniKorn is release 1.8, which reads {DELAY_IN_1_8}. Later it is {DELAY_IN_1_9}.", path)
    for name, value in properties.items():
        if name in _UNMODELLED_PROPERTIES:
            found.report.ignored(f"{CONFIGURATION} has the property {name}, which is not modelled.", path)
        elif name not in PROPERTIES or not PROPERTIES[name].accepts(value):
            found.report.skipped("Some queue properties have no effect, in YuniKorn or here.", f"{name}: {value}")
    return properties


def _check_fields(part: Value, known: tuple[str, ...]) -> None:
    """A typo or a wrong indentation would otherwise lose a limit."""
    for key, value in part.items():
        if key.lower() in known:
            continue
        if close := difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.75):
            raise value.refuse(f"YuniKorn has no such field. Did you mean {close[0]}?")
        if key.lower() in (*QUEUE_KEYS, "guaranteed", "max", "vcore", "memory"):
            raise value.refuse("YuniKorn has no such field at this level. Check its indentation.")


def _is_gzipped(document: dict[Any, Any]) -> bool:
    return isinstance(binary := document.get("binaryData"), dict) and GZIP_KEY in binary


READER = Reader(
    "YuniKorn queues.yaml, bare, in a ConfigMap or in Helm values",
    lambda document: _path_to_config(document) is not None,
    lambda document, found: _read_file(holder_of_config(document), found),
)
GZIP_READER = Reader(READER.title, _is_gzipped, _read_gzipped)
