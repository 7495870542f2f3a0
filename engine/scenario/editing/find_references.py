"""Every place in a scenario's plain data that names a pool, an instance type, a job, a queue or a list's entry."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...machines.aws import INSTANCE_TYPE
from ...notation.errors import quote, refuse
from ...notation.selectors import check_condition, read_condition
from ...registry import parts
from ..model.queues import DEFAULT_QUEUE
from .system_part import Editing

Data = dict[str, Any]

_FIELDS = {
    "pools": ("pool", "node"),
    "jobs": ("job",),
    "queues": ("queue",),
    "instance_types": ("machine_type", "instance_types"),
}
"""The fields that hold a name of each kind, in whichever section."""
_LOWER_CASE = ("queues", "instance_types")


@dataclass(frozen=True)
class Reference:
    user: str
    """What holds the reference, in words, such as `job train`."""
    holder: Any
    key: str | int
    names: Sequence[str]
    spell: Callable[[list[str]], object] = "".join
    """Turns new names into the value that is written to the holder."""

    def write(self, names: list[str]) -> None:
        self.holder[self.key] = self.spell(names)


def references(data: Data, kind: str) -> Iterator[Reference]:
    """`kind` is the name of a list, such as pools."""
    if kind == "queues":
        for queue in data.get("scheduler", {}).get("queues", ()):
            yield Reference(f"queue {queue['path']}", queue, "path", [queue["path"]])
        for job in data.get("jobs", ()):
            yield Reference(f"job {job['name']}", job, "queue", [job.get("queue") or DEFAULT_QUEUE])
    sections = [(f"pool {pool['name']}", pool) for pool in data.get("pools", ())]
    sections += [(f"the {action['do']} action at {action['at']}", action) for action in data.get("actions", ())]
    fields = _FIELDS.get(kind, ())
    for part in parts(Editing) if kind == "instance_types" else ():
        for field, user in part.instance_type_settings.items():
            sections.append((user, data.get("autoscaler", {})))
            fields += (field,)
    for field in fields:
        yield from (_in_field(user, each, field, field, kind) for user, each in sections if each.get(field))
        yield from (_in_field(*value, field, kind) for value in _slider_values(data, rf"\.{field}"))
    labels = {"pools": [part.pool_name_label for part in parts(Editing)], "instance_types": [INSTANCE_TYPE]}
    for label in filter(None, labels.get(kind, ())):
        yield from in_labels(data, label)
    yield from in_slider_paths(data, kind)


def in_labels(data: Data, label: str) -> Iterator[Reference]:
    """Every value that a selector, a requirement or a pool gives for this label."""
    for job in data.get("jobs", ()):
        if label in job.get("label_selector", ()):
            yield from _in_condition(f"the label selector of job {job['name']}", job["label_selector"], label)
    for value in _slider_values(data, rf"\.(?:label_selector|labels)\[{re.escape(label)}\]"):
        yield from _in_condition(*value)
    lists = [name for part in parts(Editing) for name in part.requirement_lists]
    for place, pool in enumerate(data.get("pools", ())):
        if label in pool.get("labels", ()):
            yield Reference(f"a label of pool {pool['name']}", pool["labels"], label, [str(pool["labels"][label])])
        for name in lists:
            for row, requirement in enumerate(pool.get(name, ())):
                if requirement["key"] == label and requirement.get("values"):
                    yield _in_list(f"a requirement of pool {pool['name']}", requirement, "values")
                    ending = rf"pools{step(pool['name'], place)}\.{name}{step(row)}\.values"
                    yield from (_in_list(*value) for value in _slider_values(data, ending))


def in_slider_paths(data: Data, kind: str, within: str = r"(?:scheduler\.)?") -> Iterator[Reference]:
    """`within` is a pattern for the part of the path before the list."""
    for slider in data.get("sliders", ()):
        if match := re.fullmatch(rf"({within}{kind})(?:\[([^\]]+)\]|\.([^.\[]+))(.*)", slider["path"]):
            name = _in_stored_case((match[2] or match[3]).strip(), kind)
            yield Reference(_slider(slider), slider, "path", [name], _between(f"{match[1]}[", f"]{match[4]}"))


def step(*names: object) -> str:
    """A pattern for the step of a setting path that picks an entry by any of these."""
    either = "|".join(re.escape(str(name)) for name in names)
    return rf"(?:\[(?:{either})\]|\.(?:{either}))"


def _slider_values(data: Data, ending: str) -> Iterator[tuple[str, list[Any], int]]:
    for slider in data.get("sliders", ()):
        if re.search(f"{ending}$", slider["path"]):
            yield from ((_slider(slider), slider["values"], index) for index in range(len(slider["values"])))


def _slider(slider: Data) -> str:
    return f"the slider {quote(slider['label'])}"


def _in_field(user: str, holder: Any, key: str | int, field: str, kind: str) -> Reference:
    if field == "instance_types":
        return _in_list(user, holder, key)
    if field == "node":
        pool, dash, number = str(holder[key]).rpartition("-")
        return Reference(user, holder, key, [pool], _between("", dash + number))
    return Reference(user, holder, key, [_in_stored_case(str(holder[key]), kind)])


def _in_list(user: str, holder: Any, key: str | int) -> Reference:
    """A list of instance types or of their labels' values, which may be written in one line."""
    is_list = isinstance(holder[key], list)
    names = holder[key] if is_list else str(holder[key]).split(",")
    return Reference(user, holder, key, [str(name).strip().lower() for name in names], list if is_list else ",".join)


def _in_condition(user: str, holder: Any, key: str | int) -> Iterator[Reference]:
    try:
        condition = check_condition(str(holder[key]))
    except ValueError:  # A slider's values are checked only when they are used.
        return
    negated, values = read_condition(condition)

    def spell(names: list[str]) -> str:
        if invalid := [name for name in names if re.search("[!(),]", name)]:
            raise refuse("", f"{quote(invalid[0])} cannot be written in {user}. Use a name without ! ( ) or commas.")
        listed = ",".join(names)
        return ("!" if negated else "") + (f"in({listed})" if "(" in condition else listed)

    yield Reference(user, holder, key, values, spell)


def _between(before: str, after: str) -> Callable[[list[str]], str]:
    return lambda names: f"{before}{names[0]}{after}"


def _in_stored_case(name: str, kind: str) -> str:
    return name.lower() if kind in _LOWER_CASE else name
