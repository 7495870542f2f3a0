"""Every place in a scenario's plain data that names a pool, a node, an instance type, a job, a queue or an entry."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...machines.aws import INSTANCE_TYPE
from ...notation.errors import Location, quote, refuse
from ...notation.label_selectors import format_selector, parse_selector
from ...notation.selectors import check_condition, read_condition
from ...registry import parts
from ..checks.validation import entry_name
from ..model.child_clusters import SECTION
from ..model.pods import HOSTNAME, NODE_NAME
from ..model.queues import DEFAULT_QUEUE
from .system_part import Editing

Data = dict[str, Any]

_FIELDS = {
    "pools": ("pool",),
    "nodes": ("node", "node_name"),
    "jobs": ("job", "in_group"),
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


def references(data: Data, kind: str, within: Location = ()) -> Iterator[Reference]:
    """`kind` is the name of a list, such as pools. `within` is the location of the section that has the list."""
    yield from _outside_paths(_cluster(data, within), kind)
    yield from in_slider_paths(data, kind, within)


def child_name(data: Data, within: Location) -> str:
    """Of the child cluster that a location leads into. Empty if it leads into none."""
    return entry_name(data[SECTION][within[1]]) if within[:1] == (SECTION,) else ""


def _cluster(data: Data, within: Location) -> Data:
    """The cluster that has this location, with its own sliders. A child's pools may have the names of its parent's."""
    sliders = data.get("sliders", ())
    if name := child_name(data, within):
        own = [each for each in sliders if re.match(rf"{SECTION}{step(name, within[1])}\.", each["path"])]
        return dict(data[SECTION][within[1]], sliders=own)
    return data | {"sliders": [each for each in sliders if not each["path"].startswith(SECTION)]}


def _outside_paths(data: Data, kind: str) -> Iterator[Reference]:
    if kind == "queues":
        for queue in data.get("scheduler", {}).get("queues", ()):
            yield Reference(f"queue {queue['path']}", queue, "path", [queue["path"]])
        for job in data.get("jobs", ()):
            yield Reference(f"job {job['name']}", job, "queue", [job.get("queue") or DEFAULT_QUEUE])
    sections = [(f"pool {pool['name']}", pool) for pool in data.get("pools", ())]
    sections += [(f"the {action['do']} action at {action['at']}", action) for action in data.get("actions", ())]
    sections += [(f"job {job['name']}", job) for job in data.get("jobs", ()) if kind != "queues"]
    sections += _named_nodes(data)
    fields = (*_FIELDS.get(kind, ()), *(field for part in parts(Editing) for field in part.names_of.get(kind, ())))
    for part in parts(Editing) if kind == "instance_types" else ():
        for field, user in part.instance_type_settings.items():
            sections.append((user, data.get("autoscaler", {})))
            fields += (field,)
    for field in fields:
        yield from (_in_field(user, each, field, field, kind) for user, each in sections if each.get(field))
        yield from (_in_field(*value, field, kind) for value in _slider_values(data, rf"(?<!children)\.{field}"))
    labels = {"pools": [part.pool_name_label for part in parts(Editing)], "instance_types": [INSTANCE_TYPE]}
    for label in filter(None, labels.get(kind, ())):
        yield from in_labels(data, label)
    if kind == "nodes":
        yield from _nodes_in_rules(data)
    if kind == "pools":
        listed = {node["name"] for _, node in _named_nodes(data)}
        yield from (_by_pool(reference, listed) for reference in _outside_paths(data, "nodes"))


def _named_nodes(data: Data) -> list[tuple[str, Data]]:
    return [(f"node {node['name']}", node) for pool in data.get("pools", ()) for node in pool.get("nodes", ())]


def _nodes_in_rules(data: Data) -> Iterator[Reference]:
    for job in data.get("jobs", ()):
        if job.get("running_on"):
            yield _in_keys(f"the running pods of job {job['name']}", job, "running_on")
    for label in (HOSTNAME, NODE_NAME):
        yield from in_labels(data, label)
    yield from _in_paths(data, r"jobs(?:\[[^\]]+\]|\.[^.\[]+)\.", "running_on")


def _by_pool(reference: Reference, listed: set[str]) -> Reference:
    """A node that no pool lists is named after its pool, so a reference to it is one to the pool."""
    pieces = [name.rpartition("-") for name in reference.names]
    pools = [pool if number.isdecimal() and f"{pool}-{number}" not in listed else "" for pool, _, number in pieces]

    def spell(names: list[str]) -> object:
        return reference.spell([(new or old) + dash + end for new, (old, dash, end) in zip(names, pieces, strict=True)])

    return replace(reference, names=pools, spell=spell)


def in_labels(data: Data, label: str) -> Iterator[Reference]:
    """Every value that a selector, a requirement or a pool gives for this label."""
    for job in data.get("jobs", ()):
        if label in job.get("label_selector", ()):
            yield from _in_condition(f"the label selector of job {job['name']}", job["label_selector"], label)
        for term in job.get("node_affinity", ()):
            yield from _in_selector(f"the node affinity of job {job['name']}", term, "selector", label)
    for value in _slider_values(data, r"\.node_affinity\W+\d+\W+selector"):
        yield from _in_selector(*value, label)
    for user, node in _named_nodes(data):
        if label in node.get("labels", ()):
            yield Reference(f"a label of {user}", node["labels"], label, [str(node["labels"][label])])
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


def in_slider_paths(data: Data, kind: str, within: Location = ()) -> Iterator[Reference]:
    before = ""
    holder: Any = data
    for each in within if kind != "queues" else ():
        holder = holder[each] if isinstance(each, int) else holder.get(each, {})
        before += step(entry_name(holder) or each, each) if isinstance(each, int) else rf"\.?{each}"
    return _in_paths(data, rf"{before}\." if before else r"(?:scheduler\.)?", kind)


def _in_paths(data: Data, before: str, kind: str) -> Iterator[Reference]:
    """`before` is a pattern for the part of the path before the list."""
    for slider in data.get("sliders", ()):
        if match := re.fullmatch(rf"({before}{kind})(?:\[([^\]]+)\]|\.([^.\[]+))(.*)", slider["path"]):
            name = in_stored_case((match[2] or match[3]).strip(), kind)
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
    return Reference(user, holder, key, [in_stored_case(str(holder[key]), kind)])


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


def _in_selector(user: str, holder: Any, key: str | int, label: str) -> Iterator[Reference]:
    """The values that a selector in kubectl's notation gives for this label."""
    try:
        selector = parse_selector(str(holder[key]))
    except ValueError:  # It has just been typed, or is a slider's value, and is checked later.
        return

    def spell(names: list[str]) -> str:
        if invalid := [name for name in names if re.search(r"[\s,=!<>()]", name)]:
            remedy = "Use a name without spaces, commas or any of = ! < > ( )."
            raise refuse("", f"{quote(invalid[0])} cannot be written in {user}. {remedy}")
        new = iter(names)
        return format_selector(
            each._replace(values=tuple(next(new) for _ in each.values)) if each.key == label else each
            for each in parse_selector(str(holder[key]))
        )

    if values := [value for each in selector if each.key == label for value in each.values]:
        yield Reference(user, holder, key, values, spell)


def _in_keys(user: str, holder: Any, key: str) -> Reference:
    return Reference(user, holder, key, [*holder[key]], lambda new: dict(zip(new, holder[key].values(), strict=True)))


def _between(before: str, after: str) -> Callable[[list[str]], str]:
    return lambda names: f"{before}{names[0]}{after}"


def in_stored_case(name: str, kind: str) -> str:
    return name.lower() if kind in _LOWER_CASE else name
