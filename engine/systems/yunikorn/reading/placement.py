"""Which queue a pod goes to: YuniKorn's placement rules and access lists, and what a Namespace says of its queue."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ....formats import Data, Found, Reader, Value, embedded
from ....formats.queue_tree import QueueTree, queue_path
from ....kubernetes.manifests.objects import name_of
from ....notation.phrases import counted
from ....scenario.model.queues import DEFAULT_QUEUE, ROOT, lineage

PREFIX = "yunikorn.apache.org/"
"""How YuniKorn's labels and annotations begin."""
CONFIGURATION = "The queue configuration"
"""How each line on it that stays in the scenario begins, so that a corrected file clears the line."""

_MOST_PARENT_RULES = 20
_TAGS = ("namespace", "namespace.parentqueue")
_NONE_OPEN = "YuniKorn would reject every application, because no queue has a submitacl or an adminacl"
_CLOSED = "YuniKorn would reject the applications of a queue that has no submitacl or adminacl on it or above it"


@dataclass(frozen=True)
class Rule:
    name: str
    """`provided`, `tag` or `fixed`. Any other never matches."""
    value: str = ""
    create: bool = False
    parent: Rule | None = None


_WITHOUT_A_CONFIGURATION = (
    Rule("provided", create=True),
    Rule("tag", "namespace", create=True, parent=Rule("tag", "namespace.parentqueue", create=True)),
    Rule("tag", "namespace", create=True),
)
"""A pod goes to the queue that it names, or else to its namespace's."""


@dataclass
class Placement:
    rules: tuple[Rule, ...] = _WITHOUT_A_CONFIGURATION
    templates: dict[str, Data] = field(default_factory=dict)
    """For a parent, the settings of the leaves that are created below it."""
    namespaces: dict[str, tuple[str, Data]] = field(default_factory=dict)
    """The parent and the settings of the queue that is created for each."""
    access: dict[str, bool] | None = None
    """For each queue with an access list, whether that lets everybody in. `None` while no configuration says."""

    def place(self, tree: QueueTree, named: str, namespace: str) -> str | None:
        """The leaf for a pod that names this queue, or no queue. `None` if YuniKorn would reject the pod."""
        parent, settings = self.namespaces.get(namespace, ("", {}))
        tags = dict(zip(_TAGS, (namespace, parent), strict=True))
        paths = [_apply(rule, tree, named, tags) for rule in self.rules]
        paths.append(DEFAULT_QUEUE if tree.exists(DEFAULT_QUEUE) else None)
        if not (leaves := [path for path in paths if path and path not in tree.parents]):
            return None
        # A rule whose queue lets nobody in passes the pod on. If all do, the import reports the closed queue.
        path = next(filter(self.admits, leaves), leaves[0])
        nearest = next(each for each in lineage(path) if tree.exists(each))
        is_below_a_leaf = tree.is_configured and nearest != path and nearest not in tree.parents
        return None if is_below_a_leaf else tree.create(path, **settings)

    def admits(self, path: str) -> bool:
        """Whether anybody at all may submit to the queue."""
        return self.access is None or any(each in self.access for each in lineage(path))


def _apply(rule: Rule, tree: QueueTree, named: str, tags: Mapping[str, str]) -> str | None:
    value = {"provided": named, "tag": tags.get(rule.value.lower(), ""), "fixed": rule.value}.get(rule.name, "")
    if not value:
        return None
    if value.lower().startswith("root.") or (rule.name == "fixed" and value.lower() == ROOT):
        path = queue_path(value)
    elif parent := _apply(rule.parent, tree, named, tags) if rule.parent else ROOT:
        path = queue_path(f"{parent}.{value if rule.name == 'fixed' else value.replace('.', '_dot_')}")
    else:
        return None
    return path if rule.create or tree.exists(path) else None


def read_rules(rules: Value, found: Found) -> None:
    """As a configuration or a REST reply spells them."""
    listed = tuple(_rule(rule, found, 0) for rule in rules if rule.field("name").text() != "recovery")
    found.shared(Placement).rules, found.queue_tree.is_configured = listed or (Rule("provided"),), True
    if listed:
        found.report.read(f"The import applies {counted(len(listed), 'placement rule')}, to its own workloads only.")


def _rule(rule: Value, found: Found, depth: int) -> Rule:
    name = rule.field("name").required("name: tag").text().lower()
    if name not in ("provided", "tag", "fixed", "user"):
        raise rule.field("name").refuse("There is no such placement rule. Use provided, tag, fixed or user.")
    if depth > _MOST_PARENT_RULES:
        raise rule.refuse(f"This placement rule has more than {_MOST_PARENT_RULES} parents. Use fewer.")
    settings, chosen = rule.field("parameters") or rule, rule.field("filter")
    names_people = any(chosen.field(key) for key in ("users", "groups", "userList", "groupList", "userExp", "groupExp"))
    if names_people or name == "user":
        found.report.ignored(f"{CONFIGURATION} has placement rules for users or groups. Here a workload has neither.")
    if (kind := chosen.field("type").text()) != "deny" and kind.lower() == "deny":
        found.report.warning("YuniKorn treats a filter's type as allow, unless it is deny in lower case.")
    if names_people != (kind == "deny"):
        return Rule("")
    parent = rule.field("parent", "parentRule")
    value = settings.field("value", "tagName", "queue").text()
    if name == "tag" and value and value.lower() not in _TAGS:
        found.report.warning("A tag rule never matches, because a pod's labels are not tags. Use namespace.", value)
    return Rule(name, value, settings.field("create").flag(), _rule(parent, found, depth + 1) if parent else None)


def read_access(queue: Value, path: str, found: Found) -> None:
    """A queue takes work only if it or a queue above it lets the user in. Parents must be read first."""
    lists = [text for key in ("submitacl", "adminacl") if (text := queue.field(key).text())]
    placement = found.shared(Placement)
    access = placement.access = placement.access or {}
    access.pop(path, None)
    if lists:
        access[path] = any("*" in text.split() for text in lists)
        if not any(map(access.get, lineage(path))):
            found.report.ignored(f"{CONFIGURATION} limits who may submit. Here anybody may.", path)


def report_closed_queues(paths: Iterable[str], found: Found) -> None:
    placement = found.shared(Placement)
    if placement.access is not None:
        found.report.subjects |= {_NONE_OPEN: True, _CLOSED: True}
    if placement.access == {}:
        found.report.caveat(f'{_NONE_OPEN}. Here they run, as they would with submitacl: "*" on the root.')
        return
    for path in (path for path in paths if not placement.admits(path)):
        found.report.caveat(f"{_CLOSED}. Here they run.", path)


def _read_namespace(document: Value, found: Found) -> None:
    name, annotations = name_of(document), document["metadata"]["annotations"]
    older = {key: annotations[f"{PREFIX}namespace.max.{key}"] for key in ("cpu", "memory")}
    quota = embedded(annotations[f"{PREFIX}namespace.quota"]).resources()
    settings = {
        "max": quota or {key: amount.quantity(key) for key, amount in older.items() if amount},
        "guaranteed": embedded(annotations[f"{PREFIX}namespace.guaranteed"]).resources(),
        "max_applications": annotations[f"{PREFIX}namespace.maxApps"].integer(),
    }
    parent = annotations[f"{PREFIX}parentqueue"].text()
    found.shared(Placement).namespaces[name] = parent, {key: value for key, value in settings.items() if value}
    found.show_scheduler("yunikorn", "a Namespace has its annotations")
    found.report.read("Namespaces give the settings of the queues that are created for their pods.", name)


def _is_annotated_namespace(document: dict[Any, Any]) -> bool:
    metadata = document.get("metadata") if document.get("kind") == "Namespace" else None
    annotations = metadata.get("annotations") if isinstance(metadata, dict) else None
    return isinstance(annotations, dict) and any(str(key).startswith(PREFIX) for key in annotations)


NAMESPACE_READER = Reader("Namespaces with YuniKorn's annotations", _is_annotated_namespace, _read_namespace)
