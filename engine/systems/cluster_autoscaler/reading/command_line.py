"""Finding Cluster Autoscaler's flags in its Deployment or its Helm values."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....formats import Value
from ..flags import AUTO_DISCOVERY, FLAGS, NODES

_PROGRAM = re.compile(r"(?:^|[/\s])cluster-autoscaler(?:-(?:amd64|arm64))?(?:$|[:@\s])")
_RELEASE = re.compile(r"(?:^|:)v?1\.(\d{1,3})\.\d")
_CHART = "cluster-autoscaler"
_CHART_KEYS = ("autoDiscovery", "autoscalingGroups", "autoscalingGroupsnamePrefix", "expanderPriorities")


@dataclass(frozen=True)
class Given:
    """One flag of the command line."""

    name: str
    text: str | None
    """None for a flag that has no value."""
    place: Value
    """The word or the entry that holds it."""
    value_place: Value | None = None
    """The next word, where the value follows a space."""
    is_scripted: bool = False
    """It is part of a shell command."""


def is_autoscaler_workload(document: dict[Any, Any], kind: str = "Deployment") -> bool:
    spec: Any = document if document.get("kind") == kind else None
    for key in ("spec", "containers") if kind == "Pod" else ("spec", "template", "spec", "containers"):
        spec = spec.get(key) if isinstance(spec, dict) else None
    return isinstance(spec, list) and any(map(_runs_autoscaler, spec))


def _runs_autoscaler(container: object) -> bool:
    if not isinstance(container, dict):
        return False
    command = container.get("command")
    program = command[0] if isinstance(command, list) and command else ""
    return any(_PROGRAM.search(str(each)[:1000]) for each in (container.get("image"), program))


def is_helm_values(document: dict[Any, Any]) -> bool:
    """They may stand under the chart's name, as in an umbrella chart."""
    values = document[_CHART] if isinstance(document.get(_CHART), dict) else document
    flags = values.get("extraArgs")
    has_own_flag = isinstance(flags, dict) and any(_flag_name(key) in FLAGS for key in flags)
    return "kind" not in document and (has_own_flag or any(key in values for key in _CHART_KEYS))


def helm_values(document: Value) -> Value:
    return document[_CHART] if isinstance(document[_CHART].value, dict) else document


def container_of(document: Value) -> Value:
    spec = document["spec"] if document["kind"].text() == "Pod" else document.at("spec", "template", "spec")
    return next(each for each in spec["containers"] if _runs_autoscaler(each.value))


def minor_release(document: Value) -> int | None:
    """33 for release 1.33. None if the image's tag does not say."""
    tag = container_of(document)["image"] if "kind" in document else helm_values(document)["image"]["tag"]
    return int(release[1]) if (release := _RELEASE.search(tag.text())) else None


def flags_of(document: Value) -> list[Given]:
    """In the order of the command line, where the last value of a flag counts."""
    if "kind" in document:
        container = container_of(document)
        return list(_in_words([*container["command"], *container["args"]]))
    values = helm_values(document)
    return [*_node_groups_in_values(values), *_extra_args(values["extraArgs"]), *_in_words(list(values["customArgs"]))]


def _flag_name(key: object) -> str:
    """The chart drops what follows an underscore, so that a flag can be given twice."""
    return str(key).partition("_")[0]


def _extra_args(flags: Value) -> Iterator[Given]:
    for key, part in sorted(flags.items(), key=lambda entry: entry[0]):
        yield Given(_flag_name(key), None if part.value is None else part.text(), part)


def _node_groups_in_values(values: Value) -> Iterator[Given]:
    def sizes(group: Value) -> tuple[int, int]:
        return group["minSize"].integer(), group["maxSize"].required("maxSize: 10").integer()

    for group in values["autoscalingGroups"]:
        words = (*sizes(group), group["instanceType"].text(), group["name"].required("name: workers").text())
        yield Given(NODES, ":".join(str(word) for word in words if word != ""), group)
    for group in values["autoscalingGroupsnamePrefix"]:
        least, most = sizes(group)
        yield Given(AUTO_DISCOVERY, f"mig:namePrefix={group['name'].text()},min={least},max={most}", group)
    discovery = values["autoDiscovery"]
    if discovery["clusterName"] or discovery["labels"] or discovery["namespace"]:
        yield Given(AUTO_DISCOVERY, "", discovery)


def _in_words(parts: list[Value]) -> Iterator[Given]:
    words = [word for part in parts for word in _split(part)]
    for (word, place, is_scripted), following in zip(words, [*words[1:], None], strict=False):
        if not word.startswith("--") or word == "--":
            continue
        name, equals, text = word[2:].partition("=")
        is_switch = name in FLAGS and FLAGS[name].is_switch
        if not (equals or is_switch) and following and not following[0].startswith("--"):
            yield Given(name, following[0], place, following[1], is_scripted)
        else:
            yield Given(name, text if equals else None, place, None, is_scripted)


def _split(part: Value) -> list[tuple[str, Value, bool]]:
    text = part.text()
    if text.startswith("-") or " --" not in text.replace("\n", " "):
        return [(text, part, False)]
    try:
        return [(word, part, True) for word in shlex.split(text.replace("\\\n", " "), comments=True)]
    except ValueError:
        raise part.refuse("A quote in this command is never closed. Close it, or remove it.") from None
