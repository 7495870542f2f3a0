"""One answer that goes through the layers of a cluster, as links that can each be asked about in turn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

_MOST_SUBJECTS = 8


class Layer(StrEnum):
    """From the top down."""

    TASKS = "tasks"
    WORKERS = "workers"
    PODS = "pods"
    ADMISSION = "admission"
    SCHEDULER = "scheduler"
    AUTOSCALER = "autoscaler"
    BOOT = "boot"
    STARTUP = "startup"


class Subject(NamedTuple):
    """What can be asked about. The kind is one of `SUBJECTS`."""

    kind: str
    name: str


def qualified(cluster: str, name: str) -> str:
    """The name by which a child cluster's pool or node is asked about. The root cluster has no name."""
    return f"{cluster}/{name}" if cluster else name


def subjects(kind: str, names: Iterable[str], cluster: str = "") -> tuple[Subject, ...]:
    return tuple(Subject(kind, qualified(cluster, name)) for name in dict.fromkeys(names))[:_MOST_SUBJECTS]


@dataclass(frozen=True, slots=True)
class Link:
    layer: Layer
    system: str
    """Who decides there, such as Kueue."""
    code: str
    text: str
    """Whole sentences, with users' names in them."""
    about: tuple[Subject, ...] = ()
    is_cause: bool = False

    def as_cause(self) -> "Link":
        return replace(self, is_cause=True)

    def to_data(self) -> dict[str, Any]:
        named = {"layer": self.layer.value, "system": self.system, "code": self.code, "text": self.text}
        return named | {"about": [each._asdict() for each in self.about], "is_cause": self.is_cause}


@dataclass(frozen=True, slots=True)
class Chain:
    lead: str
    """The one cause that matters, in a sentence or two."""
    links: tuple[Link, ...]
    """Exactly one of them is the cause."""

    def after(self, *links: Link) -> "Chain":
        return Chain(self.lead, (*links, *self.links))

    def before(self, *links: Link) -> "Chain":
        return Chain(self.lead, (*self.links, *links))

    def to_data(self) -> dict[str, Any]:
        return {"lead": self.lead, "links": [link.to_data() for link in self.links]}
