"""Where a scenario's plain data names a pool, a job or a queue: renaming carries these along; they block removal."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from . import fingerprints
from .errors import quote
from .queues import DEFAULT_QUEUE

NOUNS = {"pools": "pool", "jobs": "job", "queues": "queue", "actions": "action", "sliders": "slider"}


@dataclass(frozen=True)
class _Mention:
    """`holder[key]` is `before + name + after`."""

    user: str
    holder: Any
    key: str | int
    name: str
    before: str = ""
    after: str = ""

    def write(self, name: str) -> None:
        self.holder[self.key] = f"{self.before}{name}{self.after}"


def rename(data: dict[str, Any], kind: str, names: Mapping[str, str]) -> None:
    """Point what uses an old name at its new one. `kind` is pools, jobs or queues; a queue takes its children along."""

    def renamed(name: str) -> str:
        old = max((old for old in names if _is_within(kind, name, old)), key=len, default=None)
        return name if old is None else names[old] + name[len(old) :]

    for mention in _mentions(data, kind):
        if (name := renamed(mention.name)) != mention.name:
            mention.write(name)
    for checkpoint in _expectations(data):
        if kind in checkpoint:
            checkpoint[kind] = {renamed(name): figures for name, figures in checkpoint[kind].items()}
    if "stand_ins" in data:
        data["stand_ins"] = fingerprints.renamed(data["stand_ins"], kind, names)


def users(data: dict[str, Any], kind: str, *names: str) -> list[str]:
    """What would be left pointing at nothing if the entry with these names went, in words."""
    mentions = _mentions(data, kind)
    return list(dict.fromkeys(m.user for m in mentions if any(_is_within(kind, m.name, name) for name in names)))


def forget(data: dict[str, Any], kind: str, name: str, position: int | None) -> None:
    """After a removal: drop what was expected of the entry, and renumber sliders that pick a later one by position."""
    for checkpoint in _expectations(data):
        checkpoint.get(kind, {}).pop(name, None)
    names = {entry.get("name") for entry in data.get(kind, ())}
    for mention in _in_sliders(data, kind):
        by_position = mention.name.isdecimal() and mention.name not in names
        if by_position and position is not None and int(mention.name) > position:
            mention.write(str(int(mention.name) - 1))


def _expectations(data: dict[str, Any]) -> list[dict[str, Any]]:
    return [part for checkpoint in data.get("expect", ()) for part in (checkpoint, checkpoint.get("summary", {}))]


def _is_within(kind: str, name: str, other: str) -> bool:
    return name == other or (kind == "queues" and name.startswith(f"{other}."))


def _mentions(data: dict[str, Any], kind: str) -> Iterator[_Mention]:
    noun = NOUNS[kind]
    if kind == "queues":
        for queue in data.get("scheduler", {}).get("queues", ()):
            yield _Mention(f"queue {queue['path']}", queue, "path", queue["path"])
        for job in data.get("jobs", ()):
            yield _Mention(f"job {job['name']}", job, "queue", job.get("queue") or DEFAULT_QUEUE)
    for action in data.get("actions", ()):
        user = f"the {action['do']} action at {action['at']}"
        if noun in action:
            yield _Mention(user, action, noun, action[noun])
        if kind == "pools" and "node" in action:
            pool, dash, number = action["node"].rpartition("-")
            yield _Mention(user, action, "node", pool, after=dash + number)
    yield from _in_sliders(data, kind)


def _in_sliders(data: dict[str, Any], kind: str) -> Iterator[_Mention]:
    for slider in data.get("sliders", ()):
        user = f"the slider {quote(slider['label'])}"
        if match := re.fullmatch(rf"((?:scheduler\.)?{kind})(?:\[([^\]]+)\]|\.([^.\[]+))(.*)", slider["path"]):
            name = (match[2] or match[3]).strip()
            yield _Mention(
                user, slider, "path", name.lower() if kind == "queues" else name, f"{match[1]}[", f"]{match[4]}"
            )
        if slider["path"].endswith(f".{NOUNS[kind]}"):
            for index, stop in enumerate(slider["values"]):
                yield _Mention(user, slider["values"], index, str(stop))
