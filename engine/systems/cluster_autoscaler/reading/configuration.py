"""Reads Cluster Autoscaler's Deployment, its Helm values and its two ConfigMaps."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ....formats import Data, Found, Reader, Value
from ....formats.documents import embedded
from ....kubernetes.manifests.objects import is_dumped, name_of
from ..flags import AUTO_DISCOVERY, FLAGS, NODES, SYSTEM_POD_TIMEOUT, WITHOUT_BEARING
from .command_line import Given, flags_of, helm_values, is_autoscaler_workload, is_helm_values, minor_release

KIND = "cluster-autoscaler"
NEWER_DEFAULTS_SINCE = 33
"""Release 1.33 made least-waste the default expander, and began to evict old kube-system pods."""

_NODES = re.compile(r"(\d{1,9}):(\d{1,9}):(.+)")
_NAME_PREFIX = re.compile(r"mig:(?=.*namePrefix=([^,]+))(?=.*min=(\d{1,9}))(?=.*max=(\d{1,9}))")
OLD_STATUS = re.compile(r"Name: +(\S+)\s+Health:[^\n]*minSize=(\d{1,9}), maxSize=(\d{1,9})")
_PLACEHOLDER = re.compile(r"\$[({]|\{\{|<[^>]*>")
_PLAIN_FLAG = re.compile(r"[a-z][a-z0-9-]{0,60}")


@dataclass(frozen=True)
class NodeGroup:
    name: str
    """The cloud's name for it."""
    min: int
    max: int
    origin: Value
    machine_type: str = ""
    is_prefix: bool = False
    """It stands for every group whose name begins so."""


@dataclass
class Configuration:
    """What the files of one import say of Cluster Autoscaler's node groups."""

    origin: Value | None = None
    """None unless the files show that it runs."""
    has_flags: bool = False
    groups: dict[str, NodeGroup] = field(default_factory=dict)
    reported: dict[str, NodeGroup] = field(default_factory=dict)
    """The groups in its status ConfigMap."""
    discovers: bool = False
    priorities: list[tuple[int, Value]] = field(default_factory=list)
    """Each of the priority expander's patterns, with its priority."""


def read_flags(document: Value, found: Found) -> None:
    if "kind" in document and not document["spec"]["replicas"].integer(1):
        found.report.skipped("Cluster Autoscaler is scaled to 0 replicas, so it is left out.")
        return
    if _gives_way(document, found):
        return
    configuration, settings = found.shared(Configuration), _defaults_of_release(document, found)
    configuration.origin, configuration.has_flags = document, True
    for flag in flags_of(document):
        if _PLACEHOLDER.search(flag.text or "") and (flag.name in FLAGS or flag.name == NODES):
            found.report.ignored("Flags that hold a template's placeholder are left out.", f"--{flag.name}")
        elif flag.name in FLAGS:
            _read_setting(flag, settings, found)
        elif flag.name in (NODES, AUTO_DISCOVERY):
            _read_group(flag, configuration)
        elif flag.name not in WITHOUT_BEARING:
            found.report.ignored("Some flags of Cluster Autoscaler are not modelled.", f"--{flag.name}")
            if _PLAIN_FLAG.fullmatch(flag.name):
                found.report.shareable.add(f"--{flag.name}")
    if "kind" not in document:
        _read_priorities(helm_values(document)["expanderPriorities"], found)
    found.set_autoscaler(document, {"kind": KIND, **settings})
    found.report.read(f"The autoscaler is Cluster Autoscaler, with the flags in {document.source.file}.")


def _gives_way(document: Value, found: Found) -> bool:
    """A real cluster may run two autoscalers, and its dump must still import."""
    if not (is_dumped(document) and found.autoscaler and found.autoscaler.data["kind"] != KIND):
        return False
    title = found.node_autoscaler.title
    found.report.ignored(
        f"Cluster Autoscaler runs beside {title}. Only {title} is simulated, so node groups are fixed."
    )
    return True


def _defaults_of_release(document: Value, found: Found) -> Data:
    if (minor_release(document) or NEWER_DEFAULTS_SINCE) >= NEWER_DEFAULTS_SINCE:
        return {}
    found.report.read("Before release 1.33 the default expander is random, and kube-system pods are never evicted.")
    return {"expander": ["random"], FLAGS[SYSTEM_POD_TIMEOUT].field: "never"}


def _read_setting(given: Given, settings: Data, found: Found) -> None:
    flag = FLAGS[given.name]
    text = "true" if given.text is None and flag.is_switch else given.text
    if not text:
        raise given.place.refuse(f"--{given.name} has no value. Write it as --{given.name}=VALUE, or leave it out.")
    value = replace(given.place, value=text).read(flag.parse)
    settings[flag.field] = [*settings.get(flag.field, ()), value] if flag.is_list else value
    if given.name == "expander" and "grpc" in text.split(","):
        found.report.ignored("The grpc expander is not modelled, so it prefers no pool.")


def _read_group(flag: Given, configuration: Configuration) -> None:
    if flag.name == AUTO_DISCOVERY:
        if sized := _NAME_PREFIX.match(flag.text or ""):
            configuration.groups[sized[1]] = NodeGroup(sized[1], int(sized[2]), int(sized[3]), flag.place, "", True)
        else:
            configuration.discovers = True
        return
    group = parse_nodes(flag)
    configuration.groups[group.name] = group


def parse_nodes(flag: Given) -> NodeGroup:
    if not (parts := _NODES.fullmatch(flag.text or "")) or int(parts[1]) > int(parts[2]):
        raise flag.place.refuse("A node group is MIN:MAX:NAME, with a min up to its max. Write it like 1:10:workers.")
    # Some clouds put the machine type and the region before the name.
    words = [parts[3]] if "://" in parts[3] else parts[3].split(":")
    return NodeGroup(words[-1], int(parts[1]), int(parts[2]), flag.place, words[0].lower() if words[1:] else "")


def _read_priorities(part: Value, found: Found) -> None:
    for key, patterns in embedded(part).items():
        priority = replace(patterns, value=key).integer()
        found.shared(Configuration).priorities += [(priority, each) for each in patterns.as_list()]


def _read_priority_map(document: Value, found: Found) -> None:
    _read_priorities(document["data"]["priorities"].required("priorities: |\n  10: ['.*']"), found)


def _read_status(document: Value, found: Found) -> None:
    """Since release 1.30 the status is YAML. It shows the autoscaler where the cloud runs it, as on GKE and AKS."""
    if _gives_way(document, found):
        return
    configuration, status = found.shared(Configuration), document["data"]["status"]
    sizes = [(name, int(least), int(most)) for name, least, most in OLD_STATUS.findall(status.text())]
    if not sizes and "\nnodeGroups:" in f"\n{status.text()}":
        groups = [(each["name"].text(), each["health"]) for each in embedded(status)["nodeGroups"]]
        sizes = [(name, health["minSize"].integer(), health["maxSize"].integer()) for name, health in groups]
    configuration.reported |= {name: NodeGroup(name, least, most, document) for name, least, most in sizes}
    configuration.origin = configuration.origin or document
    found.set_autoscaler(document, {"kind": KIND})
    found.report.read("Cluster Autoscaler's status gives the sizes of its node groups.", name_of(document))


def _is_config_map(document: dict[Any, Any], name: str) -> bool:
    metadata = document.get("metadata")
    return document.get("kind") == "ConfigMap" and isinstance(metadata, dict) and metadata.get("name") == name


# As workloads they are read after the NodePools, if there are any.
_TITLE = "Cluster Autoscaler's Deployment, Helm values or ConfigMaps"
FLAGS_READER = Reader(
    _TITLE, lambda document: is_autoscaler_workload(document) or is_helm_values(document), read_flags, is_workload=True
)
READERS = (
    FLAGS_READER,
    Reader(_TITLE, lambda each: _is_config_map(each, "cluster-autoscaler-status"), _read_status, is_workload=True),
    Reader(_TITLE, lambda each: _is_config_map(each, "cluster-autoscaler-priority-expander"), _read_priority_map),
)
