"""Which queue a workload goes to: YuniKorn's placement rules, and the queues that they create."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..scenario.model.queues import DEFAULT_QUEUE, ROOT, lineage

_NOT_IN_A_NAME = re.compile(r"[^a-z0-9_:#/@-]")
_LONGEST_PART = 64


@dataclass(frozen=True)
class Rule:
    name: str
    """`provided`, `tag` or `fixed`. Any other never matches."""
    value: str = ""
    create: bool = False
    parent: Rule | None = None


_WITHOUT_A_CONFIGURATION = [
    Rule("provided", create=True),
    Rule("tag", "namespace", create=True, parent=Rule("tag", "namespace.parentqueue", create=True)),
    Rule("tag", "namespace", create=True),
]
"""A pod goes to the queue that it names, or else to its namespace's."""


@dataclass(frozen=True)
class Namespace:
    """What a namespace's annotations say of the queue that is created for it."""

    parent_queue: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Placement:
    rules: list[Rule] | None = None
    """`None` while no queue configuration has been read."""
    templates: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For a parent, the settings of the leaves that are created below it."""
    namespaces: dict[str, Namespace] = field(default_factory=dict)
    created: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The settings of queues that no configuration lists."""
    parents: set[str] = field(default_factory=lambda: {ROOT})
    access: dict[str, bool] | None = None
    """For each queue with an access list, whether that lets everybody in. `None` while no configuration says."""
    _by_last_name: dict[str, list[str]] = field(default_factory=dict)

    def know(self, path: str) -> None:
        self.parents.update(lineage(path)[1:])
        if path not in (alike := self._by_last_name.setdefault(path.rpartition(".")[2], [])):
            alike.append(path)

    def exists(self, path: str) -> bool:
        return path in self.parents or path in self._by_last_name.get(path.rpartition(".")[2], ())

    def place(self, named: str, namespace: str) -> str | None:
        """The leaf for a pod that names this queue, or none. `None` if YuniKorn would reject the pod."""
        about = self.namespaces.get(namespace, Namespace())
        tags = {"namespace": namespace, "namespace.parentqueue": about.parent_queue}
        paths = [self._apply(rule, named, tags) for rule in self._rules_in_force()]
        paths.append(DEFAULT_QUEUE if self.exists(DEFAULT_QUEUE) else None)
        leaves = [path for path in paths if path and path not in self.parents]
        # A rule whose queue lets nobody in passes the pod on. If all do, the import reports the closed queue.
        path = next(filter(self.admits, leaves), leaves[0] if leaves else None)
        return None if path is None or self._is_below_a_leaf(path) else self.create(path, about.settings)

    def admits(self, path: str) -> bool:
        """Whether anybody at all may submit to the queue."""
        return self.access is None or any(each in self.access for each in lineage(path))

    def _is_below_a_leaf(self, path: str) -> bool:
        nearest = next(each for each in lineage(path) if self.exists(each))
        return self.rules is not None and nearest != path and nearest not in self.parents

    def by_label(self, label: str) -> str:
        """The queue for a trace's label: the one leaf of that name, or else a new one."""
        path = queue_path(label)
        alike = [each for each in self._by_last_name.get(path.removeprefix("root."), ()) if each not in self.parents]
        return alike[0] if len(alike) == 1 else self.create(path)

    def create(self, path: str, settings: Mapping[str, Any] | None = None) -> str:
        if not self.exists(path):
            template = next((self.templates[each] for each in lineage(path)[1:] if each in self.templates), {})
            self.created[path] = {"path": path, **template, **(settings or {})}
            self.know(path)
        return path

    def _rules_in_force(self) -> list[Rule]:
        return _WITHOUT_A_CONFIGURATION if self.rules is None else self.rules or [Rule("provided")]

    def _apply(self, rule: Rule, named: str, tags: Mapping[str, str]) -> str | None:
        value = {"provided": named, "tag": tags.get(rule.value.lower(), ""), "fixed": rule.value}.get(rule.name, "")
        if not value:
            return None
        if value.lower().startswith("root.") or (rule.name == "fixed" and value.lower() == ROOT):
            path = queue_path(value)
        elif parent := self._apply(rule.parent, named, tags) if rule.parent else ROOT:
            path = queue_path(f"{parent}.{value if rule.name == 'fixed' else value.replace('.', '_dot_')}")
        else:
            return None
        return path if rule.create or self.exists(path) else None


def queue_path(label: str) -> str:
    """The nearest path that YuniKorn allows."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", label) if not unicodedata.combining(each))
    parts = [_NOT_IN_A_NAME.sub("_", part)[:_LONGEST_PART] for part in letters.strip().lower().split(".") if part]
    return ".".join(parts if parts[:1] == [ROOT] else [ROOT, *parts]) if parts else DEFAULT_QUEUE
