"""Changing values in YAML or JSON text while every other character stays.

Loading and dumping would keep the comments, but not the indentation, the spacing or where lines break. So ruamel.yaml
only finds the values and spells the new ones, and those are spliced into the text.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...notation.yaml_text import read_yaml
from .edited_data import Embedded, aligned, is_same, renamed_keys
from .yaml_nodes import Node, roots
from .yaml_output import block, inline

_MERGE = "<<"


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Slot(NamedTuple):
    """An entry of a mapping or list as it is to be: kept, removed (no `entry`) or added (no `span`)."""

    span: tuple[int, int] | None
    entry: dict[Any, Any] | list[Any] | None
    """A collection of this entry alone."""
    splices: list[_Splice] | None = None
    """`None` if a kept entry has to be written anew."""


def patched(text: str, old: Sequence[Any], new: Sequence[Any]) -> str:
    """`old` is the data of each document in the text, and `new` what it is to be. Raises `YAMLError`."""
    splices: list[_Splice] = []
    for root, before, after in zip(roots(text), old, new, strict=False):
        editor = _Editor(text, root)
        inner = editor.edit(root, before, after)
        splices += [editor.whole(root, after)] if inner is None else inner
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], replacement]
        done = end
    return "".join(pieces) + text[done:]


def patched_json(text: str, old: Sequence[Any], new: Sequence[Any]) -> str:
    """As `patched`, for JSON documents that follow each other, which together are no YAML."""
    pieces, done = [], 0
    for before, after in zip(old, new, strict=True):
        start = len(text) - len(text[done:].lstrip())
        end = json.JSONDecoder().raw_decode(text, start)[1]
        pieces += [
            text[done:start],
            text[start:end] if is_same(before, after) else patched(text[start:end], [before], [after]),
        ]
        done = end
    return "".join(pieces) + text[done:]


class _Editor:
    """It goes through one document in order, so it meets an anchor before its aliases."""

    def __init__(self, text: str, root: Node) -> None:
        self._text = text
        self._is_json = root.style == "flow"
        self._anchors: dict[str | None, Any] = {}
        """What the anchors that remain will hold."""

    def edit(self, node: Node, old: Any, new: Any) -> list[_Splice] | None:
        """`None` if the node has to be written anew."""
        if node.kind == "alias":
            return [] if node.anchor in self._anchors and is_same(self._anchors[node.anchor], new) else None
        if node.kind == "scalar":
            splices = self._scalar(node, old, new)
        elif not isinstance(new, dict if node.kind == "mapping" else list):
            return None
        else:
            slots = self._mapping(node, old, new) if isinstance(new, dict) else self._list(node, old, new)
            splices = None if slots is None else self._rearranged(node, slots)
        if node.anchor and splices is not None:
            self._anchors[node.anchor] = new
        return splices

    def whole(self, root: Node, new: Any) -> _Splice:
        spelt = self._inline(new) if self._is_json else self._indented(block(new), self._column(root.start))
        return _Splice(root.start, root.end, spelt)

    def _scalar(self, node: Node, old: Any, new: Any) -> list[_Splice] | None:
        if is_same(old, new):
            return []
        if isinstance(new, Embedded):
            inner = [read_yaml(old)], [new]
            if node.style == "|":  # Indented as it stands, the block is YAML too.
                start = self._line_end(node.start)
                return [_Splice(start, node.end, patched(self._text[start : node.end], *inner))]
            new = patched(old, *inner)
        if isinstance(new, dict | list) or node.start == node.end or node.style in ("|", ">"):
            return None
        if isinstance(new, str) and node.style == "'" and new.isprintable():
            spelt = "'{}'".format(new.replace("'", "''"))
        else:
            spelt = self._inline(new, as_json=node.style == '"')
        return [_Splice(node.start, node.end, f"&{node.anchor} {spelt}" if node.anchor else spelt)]

    def _mapping(self, node: Node, old: dict[Any, Any], new: dict[Any, Any]) -> list[_Slot] | None:
        every = [(self._key(key, old), key, value) for key, value in node.pairs()]
        last = {name: key for name, key, _ in every}
        pairs = [pair for pair in every if pair[1] is last[pair[0]]]  # Of a repeated key, the last counts.
        renamed = renamed_keys(old, new)
        own = {renamed.get(name, name) for name, _, _ in pairs} & new.keys()
        if pairs and not own and _MERGE not in last:
            return None
        slots, inherited = [], {}
        for name, label, value in pairs:
            key, span = renamed.get(name, name), (label.start, value.end)
            if key in own:
                splices = self.edit(value, old[name], new[key])
                if splices is not None and key != name:
                    splices.append(_Splice(label.start, label.end, self._inline(key)))
                slots.append((key, _Slot(span, {key: new[key]}, splices)))
            elif key == _MERGE and (merged := self._merged(value)) is not None and merged.keys() <= new.keys():
                inherited = merged
                slots.append((key, _Slot(span, {}, [])))
            else:
                slots.append((key, _Slot(span, None)))
        following: dict[Any, list[_Slot]] = {}
        previous = slots[-1][0] if slots else None
        for key, value in new.items():
            if key in own:
                previous = key
            elif key not in inherited or not is_same(inherited[key], value):
                following.setdefault(previous, []).append(_Slot(None, {key: value}))
        return [each for key, slot in slots for each in (slot, *following.pop(key, ()))] + following.get(None, [])

    def _key(self, key: Node, old: dict[Any, Any]) -> Any:
        return key.value if key.value in old or key.value == _MERGE else read_yaml(key.value)

    def _merged(self, node: Node) -> dict[Any, Any] | None:
        aliases = node.children if node.kind == "list" else [node]
        if any(each.kind != "alias" or each.anchor not in self._anchors for each in aliases):
            return None
        return {key: value for each in reversed(aliases) for key, value in self._anchors[each.anchor].items()}

    def _list(self, node: Node, old: list[Any], new: list[Any]) -> list[_Slot] | None:
        order = list(aligned(old, new))
        if order and (order[0][0] is None or not new):
            return None
        slots = []
        for before, after in order:
            entry = None if after is None else [new[after]]
            if before is None:
                slots.append(_Slot(None, entry))
                continue
            item = node.children[before]
            span = (item.start if node.style == "flow" else self._dash(node, before), item.end)
            slots.append(_Slot(span, entry, self.edit(item, old[before], entry[0]) if entry else None))
        return slots

    def _dash(self, node: Node, index: int) -> int:
        """Only blanks, comments and the list's anchor come between one entry's end and the next one's dash."""
        position = node.children[index - 1].end if index else node.start
        while self._text[position] != "-":
            is_skipped = self._text[position] in "#&!"
            position = self._line_end(position) if is_skipped else position + 1
        return position

    def _rearranged(self, node: Node, slots: list[_Slot]) -> list[_Splice] | None:
        if slots and not any(slot.span and slot.entry is not None for slot in slots):
            return None
        return self._in_brackets(slots) if node.style == "flow" else self._in_lines(slots)

    def _in_lines(self, slots: list[_Slot]) -> list[_Splice]:
        splices, column, line_end = [], 0, 0
        for span, entry, inner in slots:
            if span is None:
                splices.append(_Splice(line_end, line_end, self._indented(f"\n{block(entry)}", column)))
                continue
            column, line_end = self._column(span[0]), self._line_end(span[1])
            if entry is not None:
                splices += [_Splice(*span, self._indented(block(entry), column))] if inner is None else inner
            elif self._starts_line(span[0]):
                splices.append(_Splice(span[0] - column - 1, line_end, ""))
            else:
                splices.append(_Splice(*span, ""))
        return splices

    def _in_brackets(self, slots: list[_Slot]) -> list[_Splice]:
        spans = [slot.span for slot in slots if slot.span]
        if not spans:
            return []
        first = spans[0][0]
        comma = self._indented(",\n", self._column(first)) if self._starts_line(first) else ", "
        is_quoted = self._text[first] == '"'
        kept = next(span for span, entry, _ in slots if span and entry is not None)
        splices, end = [_Splice(first, kept[0], "")], kept[1]
        for span, entry, inner in slots:
            if span is None:
                splices.append(_Splice(end, end, comma + self._inline(entry, as_json=is_quoted)[1:-1]))
            elif entry is not None:
                splices += [_Splice(*span, self._inline(entry, as_json=is_quoted)[1:-1])] if inner is None else inner
            elif span > kept:
                splices.append(_Splice(end, span[1], ""))
            end = max(end, span[1]) if span else end
        return splices

    def _inline(self, value: Any, *, as_json: bool = False) -> str:
        return json.dumps(value, ensure_ascii=False) if as_json or self._is_json else inline(value)

    def _indented(self, lines: str, column: int) -> str:
        return lines.replace("\n", "\n" + " " * column)

    def _column(self, position: int) -> int:
        return position - self._text.rfind("\n", 0, position) - 1

    def _starts_line(self, position: int) -> bool:
        start = position - self._column(position)
        return start > 0 and not self._text[start:position].strip()

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end
