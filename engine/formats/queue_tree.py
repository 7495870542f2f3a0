"""The queue paths that an import knows of, and those that it creates for work whose queue no file lists."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from ..scenario.model.queues import DEFAULT_QUEUE, ROOT, lineage

_NOT_IN_A_NAME = re.compile(r"[^a-z0-9_:#/@-]")
_LONGEST_NAME = 64


@dataclass
class QueueTree:
    is_configured: bool = False
    """Whether a scheduler's queue configuration is among the files."""
    parents: set[str] = field(default_factory=lambda: {ROOT})
    created: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The queues that no configuration lists, each with any settings that it has been given."""
    _by_last_name: dict[str, list[str]] = field(default_factory=dict)

    def add(self, path: str) -> None:
        self.parents.update(lineage(path)[1:])
        if path not in (alike := self._by_last_name.setdefault(last_name(path), [])):
            alike.append(path)

    def exists(self, path: str) -> bool:
        return path in self.parents or path in self._by_last_name.get(last_name(path), ())

    def create(self, path: str, **settings: Any) -> str:
        if not self.exists(path):
            self.created[path] = settings
            self.add(path)
        return path

    def by_label(self, label: str) -> str:
        """The queue for a trace's label: the one leaf of that name, or else a new one."""
        path = queue_path(label)
        alike = [each for each in self._by_last_name.get(path.removeprefix("root."), ()) if each not in self.parents]
        return alike[0] if len(alike) == 1 else self.create(path)


def last_name(path: str) -> str:
    return path.rpartition(".")[2]


def queue_path(label: str) -> str:
    """The valid queue path that is nearest to a free-form label."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", label) if not unicodedata.combining(each))
    names = [_NOT_IN_A_NAME.sub("_", name)[:_LONGEST_NAME] for name in letters.strip().lower().split(".") if name]
    return ".".join(names if names[:1] == [ROOT] else [ROOT, *names]) if names else DEFAULT_QUEUE
