"""Keeping references right, in a scenario's plain data, when an entry is renamed or removed."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ...notation.errors import Location
from ...notation.phrases import numbered
from ..checks.validation import entry_name
from ..model.child_clusters import SECTION
from ..model.queues import is_at_or_below
from .find_references import Data, Reference, child_name, in_slider_paths, references
from .set_aside import LISTS, position_among_all, read_set_aside

_QUEUES_FIGURE = re.compile(r"\s*queues\[([^\[\]]+)\](\..*)")


def rename(data: Data, kind: str, names: Mapping[str, str], within: Location = ()) -> None:
    """Point what uses an old name at its new one. `kind` is the name of a list; a queue takes its children along."""

    def renamed(name: str) -> str:
        old = max((old for old in names if _is_within(kind, name, old)), key=len, default=None)
        return name if old is None else names[old] + name[len(old) :]

    _rewrite(references(data, kind, within), renamed)
    child = child_name(data, within)
    for holder, spellings in _expectations(data, kind, child):
        keys = {key: spelling.replace("[]", f"[{renamed(name)}]") or renamed(name) for key, name, spelling in spellings}
        entries = {keys.get(key, key): figures for key, figures in holder.items()}
        holder.clear()
        holder.update(entries)
    _rename_marks(data, f"{SECTION}[{child}].{kind}" if child else kind, renamed)
    if "set_aside" in data and not child:
        if kind == "pools":
            free_pool_names(data, names.values())
        _rename_in_set_aside(_set_aside(data), kind, renamed)


def users(data: Data, kind: str, *names: str, within: Location = ()) -> list[str]:
    """What uses the entries with these names, in words. One cannot be removed while anything does."""
    found = (
        reference
        for reference in references(data, kind, within)
        if any(_is_within(kind, own, name) for own in reference.names for name in names)
    )
    return list(dict.fromkeys(reference.user for reference in found))


def users_of_nodes(data: Data, kind: str, entry: Data) -> list[str]:
    """For a pool: what uses any of its named nodes."""
    names = {node["name"] for node in entry.get("nodes", ())} if kind == "pools" else set()
    return [each.user for each in references(data, "nodes") if not names.isdisjoint(each.names)] if names else []


def users_set_aside(data: Data, kind: str, name: str) -> list[str]:
    """The pools that would use it once the autoscaler is switched back."""
    aside = read_set_aside(data.get("set_aside", {})).as_data()
    pools = [*aside.get("pools", {}).values(), *(each["was"] for each in aside.get("adapted_pools", ()))]
    return [f"{user} as it was before the autoscaler was switched" for user in users({"pools": pools}, kind, name)]


def users_by_position(data: Data, location: Location) -> list[str]:
    """The sliders that pick the list's entry at this location by its position."""
    return [
        reference.user for reference in _by_position(data, location[:-1]) if int(reference.names[0]) == location[-1]
    ]


def expectations_about(data: Data, kind: str, name: str, child: str = "") -> list[str]:
    """The expectations about an entry, in words. `child` names the child cluster that lists it, if one does."""
    found = (
        f"the expectation at {checkpoint['at']}" if "at" in checkpoint else "the expected summary"
        for checkpoint in data.get("expect", ())
        for _, keys in _expectations({"expect": [checkpoint]}, kind, child)
        if any(own == name for _, own, _ in keys)
    )
    return list(dict.fromkeys(found))


def drop_expectations(data: Data, kind: str, name: str, child: str = "") -> None:
    for holder, keys in _expectations(data, kind, child):
        for key in [key for key, own, _ in keys if own == name]:
            del holder[key]


def after_removal(data: Data, kind: str, name: str, position: int | None) -> None:
    """After a removal: drop what was expected of the entry, and renumber sliders that pick a later one by position."""
    drop_expectations(data, kind, name)
    if "set_aside" in data:
        _forget_in_set_aside(data, kind, name, position)
    if position is not None:
        close_gap(data, (kind, position))


def close_gap(data: Data, location: Location) -> None:
    """Renumber the sliders that pick by position, now that the entry at this location is gone."""
    renumber(data, location[:-1], lambda position: position - (position > int(location[-1])))


def renumber(data: Data, where: Location, moved: Callable[[int], int]) -> None:
    _rewrite(_by_position(data, where), lambda position: str(moved(int(position))))


def free_pool_names(data: Data, pools: Iterable[str]) -> None:
    """Rename each pool that is set aside and has one of these names, which pools in use are taking."""
    aside, wanted = _set_aside(data), set(pools)
    own = [pool["name"] for pool in aside.get("pools", {}).values()]
    taken = {*own, *wanted, *(pool["name"] for pool in data.get("pools", ()))}
    names = {name: numbered(name[:240], taken, 2) for name in own if name in wanted}
    _rename_in_set_aside(aside, "pools", lambda name: names.get(name, name))
    _rename_marks(aside, "pools", lambda name: names.get(name, name))


def _rename_marks(data: Data, kind: str, renamed: Callable[[str], str]) -> None:
    """An import's marks are keyed by setting path."""
    entry = re.compile(rf"^((?:scheduler\.)?{re.escape(kind)}\[)([^\[\]]+)")
    for field in data.keys() & {"stand_ins", "untuned"}:
        data[field] = {entry.sub(lambda at: at[1] + renamed(at[2]), path): mark for path, mark in data[field].items()}


def _rewrite(found: Iterable[Reference], renamed: Callable[[str], str]) -> None:
    for reference in list(found):
        if (names := [renamed(name) for name in reference.names]) != list(reference.names):
            reference.write(names)


def _is_within(kind: str, name: str, other: str) -> bool:
    return is_at_or_below(name, other) if kind == "queues" else name == other


def _by_position(data: Data, where: Location) -> Iterator[Reference]:
    """`where` is the location of a list, such as the pools or the requirements of one."""
    *owner, kind = where
    holder: Any = data
    for step in owner:
        holder = holder[step]
    found = in_slider_paths(data, str(kind), tuple(owner))
    names = {entry_name(entry) for entry in holder.get(str(kind), ())}
    return (each for each in found if re.fullmatch("[0-9]{1,9}", each.names[0]) and each.names[0] not in names)


def _expectations(data: Data, kind: str, child: str = "") -> Iterator[tuple[Data, list[tuple[str, str, str]]]]:
    """The expectations' mappings whose keys name entries. Each key comes with that name and the path around it."""
    for checkpoint in data.get("expect", ()):
        summary = checkpoint.get("summary", {})
        owner = checkpoint.get(SECTION, {}).get(child, {}) if child and kind != "jobs" else checkpoint
        for holder in filter(None, (owner.get(kind), summary.get(kind))):
            yield holder, [(key, key.strip().lower() if kind == "queues" else key, "") for key in holder]
        if kind == "queues":
            paths = filter(None, map(_QUEUES_FIGURE.fullmatch, summary))
            yield summary, [(path[0], path[1].strip().lower(), f"queues[]{path[2]}") for path in paths]


def _set_aside(data: Data) -> Data:
    """Validates it first, so that its parts have the same shapes as the scenario's own."""
    aside = data["set_aside"] = read_set_aside(data.get("set_aside", {})).as_data()
    return aside


def _rename_in_set_aside(aside: Data, kind: str, renamed: Callable[[str], str]) -> None:
    entries: dict[str, Any] = {name: list(aside.get(name, {}).values()) for name in LISTS}
    entries["pools"] += [each[when] for each in aside.get("adapted_pools", ()) for when in ("was", "now")]
    translation = aside.get("translation", {})
    entries["actions"] += translation.get("actions", ())
    for each in translation.get("entries", ()):
        if each["place"] == kind:
            each["name"] = renamed(each.get("name", ""))
    entries["jobs"] = aside.get("running_pods", ()) if kind != "queues" else ()
    _rewrite(references(entries, kind), renamed)
    for settings in aside.get("adapted_autoscaler", {}).values():
        _rewrite(references({"autoscaler": settings}, kind), renamed)
    for entry in entries[kind] if kind in ("pools", "jobs") else ():
        entry["name"] = renamed(entry["name"])
    if kind == "queues" and "labels" in aside:  # A queue that the user has renamed keeps its new name.
        aside["labels"] = {path: label for path, label in aside["labels"].items() if renamed(path) == path}
        if not aside["labels"]:
            del aside["labels"]
    if kind == "queues" and "listed_queues" in aside:
        aside["listed_queues"] = [renamed(path) for path in aside["listed_queues"]]


def _forget_in_set_aside(data: Data, kind: str, name: str, position: int | None) -> None:
    aside = _set_aside(data)
    if kind == "pools":
        aside["adapted_pools"] = [each for each in aside.get("adapted_pools", ()) if each["now"]["name"] != name]
    if translation := aside.get("translation"):
        kept = (each for each in translation.get("entries", ()) if (each["place"], each.get("name")) != (kind, name))
        translation["entries"] = list(kept)
    if kind == "jobs":
        aside["running_pods"] = [each for each in aside.get("running_pods", ()) if each["name"] != name]
    if position is not None:
        taken = {int(place): entry for place, entry in aside.get(kind, {}).items()} if kind in LISTS else {}
        gone = position_among_all(position, list(taken))
        if taken:
            aside[kind] = {str(place - (place > gone)): entry for place, entry in taken.items()}
        close_gap({kind: data.get(kind, ()), "sliders": list(aside.get("sliders", {}).values())}, (kind, gone))
    _set_aside(data)
