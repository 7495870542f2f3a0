"""What a recording keeps for YuniKorn: its queue configuration, and its labels and annotations."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...formats import Found
from ...kubernetes.manifests.pods import Pod
from ...live.entries import Document
from ...live.trimming.kinds import Watched, Watching
from ...live.trimming.kubernetes_shapes import PLACEMENT
from ...live.trimming.shapes import Context, Leaf, Shape, amounts, embedded, entries, keep, name, plain, plain_fields
from ...live.values import value_of
from ...notation.errors import ScenarioError
from .reading.applications import PLACEHOLDER_KEYS, YuniKornPodReader
from .reading.config import GZIP_KEY, file_key, unzipped
from .reading.placement import PREFIX

_CONFIGS, _DEFAULTS, _FILE = "yunikorn-configs", "yunikorn-defaults", "queues.yaml"
_PROPERTIES = (
    *(f"application.{each}" for each in ("sort.policy", "sort.priority")),
    *(f"application.unschedasks.{each}" for each in ("backoff", "backoff.delay")),
    *("preemption.delay", "preemption.policy", "preemption.quota.delay", "quota.preemption.delay"),
    *("priority.offset", "priority.policy"),
)


def _any_case(shape: Mapping[str, Shape]) -> Leaf:
    def leaf(value: Any, context: Context) -> Any:
        lowered = {str(key).lower(): each for key, each in value.items()} if isinstance(value, dict) else None
        return keep(lowered, shape, context)

    return leaf


def _property(key: Any, context: Context) -> Any:
    return key if str(key).lower() in _PROPERTIES else None


_PEOPLE: dict[str, Shape] = {"users": name, "groups": name}
_LIMITS = _any_case({**_PEOPLE, "maxresources": amounts, "maxapplications": plain})
_SETTINGS: dict[str, Shape] = {
    "resources": _any_case({"guaranteed": amounts, "max": amounts}),
    "maxapplications": plain,
    "properties": entries(_property, plain),
}
_QUEUE = {**_SETTINGS, "childtemplate": _any_case(_SETTINGS), "parent": plain, "limits": _LIMITS}
_QUEUE |= {"name": name, "submitacl": name, "adminacl": name, "queues": _any_case(_QUEUE)}
_RULE: dict[str, Shape] = {
    **plain_fields("name create"),
    "value": name,
    "filter": _any_case({"type": plain, **_PEOPLE}),
}
_RULE["parent"] = _any_case(_RULE)
_PARTITION: dict[str, Shape] = {
    "name": name,
    "queues": _any_case(_QUEUE),
    "placementrules": _any_case(_RULE),
    "limits": _LIMITS,
    "preemption": _any_case(plain_fields("enabled quotapreemptionenabled")),
    "nodesortpolicy": _any_case({"type": plain, "resourceweights": amounts}),
}
_CONFIGURATION = embedded(_any_case({"partitions": _any_case(_PARTITION)}))


def _data(data: Any, context: Context) -> Any:
    text = keep(data.get(file_key(data)), _CONFIGURATION, context) if isinstance(data, dict) else None
    return text and {_FILE: text}


def _unpacked(document: Document) -> Document:
    with suppress(ScenarioError):
        if holder := value_of(document)["binaryData"][GZIP_KEY]:
            return document | {"data": {_FILE: unzipped(holder)}}
    return document


class YuniKornWatching(Watching):
    kinds = tuple(
        Watched("ConfigMap", "configmaps", {"data": _data}, name=each, sets_queues=True, prepare=_unpacked)
        for each in (_CONFIGS, _DEFAULTS)
    )
    queue_keys = (f"{PREFIX}queue", "queue")
    labels = (*queue_keys, f"{PREFIX}app-id", "applicationId", "spark-app-selector", *PLACEHOLDER_KEYS)
    annotations = {
        **{PREFIX + key: name for key in ("queue", "app-id", "task-group-name", "parentqueue")},
        **{PREFIX + key: plain for key in ("allow-preemption", "schedulingPolicyParameters", "namespace.maxApps")},
        **{f"{PREFIX}namespace.max.{key}": plain for key in ("cpu", "memory")},
        **{f"{PREFIX}namespace.{key}": embedded(amounts) for key in ("quota", "guaranteed")},
        **dict.fromkeys(PLACEHOLDER_KEYS, plain),
        f"{PREFIX}task-groups": embedded({"name": name, "minMember": plain, "minResource": amounts, **PLACEMENT}),
    }
    domains = ("yunikorn.apache.org",)
    words = "yunikorn namespace parentqueue request is waiting for cluster resources become queue"
    blind_spot = "YuniKorn does not mark the pods that it preempts, so they count as deleted, and not as preempted."

    def is_placeholder(self, pod: Pod) -> bool:
        return bool(YuniKornPodReader().why_left_out(pod, Found()))

    def to_import(self, documents: list[Document]) -> list[Document]:
        """The queues in yunikorn-configs replace those that the Helm chart puts in yunikorn-defaults."""
        configs, defaults = ([each for each in documents if _is_named(each, own)] for own in (_CONFIGS, _DEFAULTS))
        unused = defaults if any(each.get("data") for each in configs) else []
        return [each for each in documents if each not in unused]


def _is_named(document: Document, own: str) -> bool:
    metadata = document.get("metadata")
    return document.get("kind") == "ConfigMap" and isinstance(metadata, dict) and metadata.get("name") == own
